//! `Any`, outside calls and code that is not modelled.

use std::time::{Duration, Instant};

use silu_ir::{Constant, Effect, Field, FunctionId, Op, Operand, OutsideId, OutsideType, Reach, Replay, Type};

use crate::builder::*;

#[test]
fn a_value_comes_back_out_of_any() {
    let outcome = Module::new().try_out(&[Type::Int, Type::Str, Type::Float], |f, a| {
        for (value, ty) in a.iter().zip([Type::Int, Type::Str, Type::Float]) {
            let hidden = f.op(Op::Cast, &[value], Type::Any);
            let (holds, back) =
                (f.op(Op::IsInstance(ty.clone()), &[&hidden], Type::Bool), f.op(Op::Cast, &[&hidden], ty));
            let same = f.op(Op::Same, &[value, &back], Type::Bool);
            f.assert(&holds);
            f.assert(&same);
        }
    });
    assert_eq!(outcome, "ok");
}

#[test]
fn a_wrong_cast_gives_any_value_but_the_same_each_time() {
    let with = |test: fn(&mut Body, [Operand; 2])| {
        Module::new().try_out(&[], |f, _| {
            let hidden = f.op(Op::Cast, &[&NONE], Type::Any);
            let values = [(); 2].map(|()| f.op(Op::Cast, &[&hidden], Type::Int));
            test(f, values);
        })
    };
    let agree = |f: &mut Body, [a, b]: [Operand; 2]| {
        let equal = f.equal(&a, &b);
        f.assert(&equal);
    };
    assert_eq!(with(agree), "ok");
    assert!(with(|f, [a, _]| f.assert_differs(&a, &int(5))).starts_with("unknown"));
}

#[test]
fn a_witness_fills_in_any() {
    let mut module = Module::new();
    let class = module.class("C", None, &[Field::plain("size", Type::Int)]);
    module.constructor(class, &[Type::Int], |f, object, a| f.effect(Effect::SetField(0), &[object, &a[0]]));
    let outcome = module.try_out(&[Type::Any, Type::Any], |f, a| {
        let is_object = f.op(Op::IsInstance(Type::Record(class)), &[&a[0]], Type::Bool);
        let is_text = f.op(Op::IsInstance(Type::Str), &[&a[1]], Type::Bool);
        f.when(&is_object, |f| {
            f.when(&is_text, |f| {
                let (object, text) =
                    (f.op(Op::Cast, &[&a[0]], Type::Record(class)), f.op(Op::Cast, &[&a[1]], Type::Str));
                let (size, length) = (f.op(Op::Field(0), &[&object], Type::Int), f.op(Op::Len, &[&text], Type::Int));
                let (has_text, sum) =
                    (f.has_items(&text), f.op(Op::Int(silu_ir::IntOp::Add), &[&size, &size], Type::Int));
                let is_short = f.equal(&length, &int(1));
                f.when(&has_text, |f| f.when(&is_short, |f| f.assert_differs(&sum, &int(2_468))));
            })
        });
    });
    assert_eq!(outcome, "f(C(1234), \"a\")");
}

#[test]
fn an_outside_type_may_extend_a_builtin() {
    let mut module = Module::new();
    module.0.outside_types.push(OutsideType { name: "Base".into(), example: None });
    let class = Type::Record(module.class("C", None, &[]));
    let mut is_no_dict = |through: Type| {
        module.try_out(&[], |f, _| {
            let object = f.op(Op::NewRecord, &[], class.clone());
            let object = f.op(Op::Cast, &[&object], through);
            let object = f.op(Op::Cast, &[&object], Type::Any);
            let is_dict = f.op(Op::IsInstance(Type::Dict(Type::Any.into(), Type::Any.into())), &[&object], Type::Bool);
            let is_not = f.not(&is_dict);
            f.assert(&is_not);
        })
    };
    assert_eq!(is_no_dict(Type::Any), "ok");
    assert!(is_no_dict(Type::Outside(OutsideId(0))).starts_with("unknown"));
}

#[test]
fn outside_code_changes_only_what_it_can_reach() {
    let after = |reach, handed: usize| {
        Module::new().try_out(&[list(Type::Int), list(Type::Str), Type::Int], |f, a| {
            f.keeps_items(&a[0], |f| {
                f.repeat(&a[2], |f| drop(f.outside(reach, Replay::Unknown, &[&a[handed]], Type::None)))
            });
        })
    };
    assert_eq!(after(Reach::Nothing, 0), "ok");
    assert_eq!(after(Reach::Shared, 1), "ok");
    assert!(after(Reach::Shared, 0).contains("depends on `g()` (line "));
    assert!(after(Reach::Everything, 1).starts_with("unknown"));
}

#[test]
fn a_stable_field_outlives_a_callback() {
    let with = |is_stable| {
        let mut module = Module::new();
        let class = module.class("C", None, &[Field { is_stable, ..Field::plain("size", Type::Int) }]);
        module.try_out(&[], |f, _| {
            let object = f.op(Op::NewRecord, &[&int(1)], Type::Record(class));
            f.outside(Reach::Shared, Replay::Unknown, &[&object], Type::None);
            let size = f.op(Op::Field(0), &[&object], Type::Int);
            f.assert_differs(&size, &int(0));
        })
    };
    assert_eq!(with(true), "ok");
    assert!(with(false).starts_with("unknown"));
}

#[test]
fn a_result_from_outside_may_hold_what_it_was_handed() {
    let outcome = Module::new().try_out(&[], |f, _| {
        let own = f.op(Op::NewList, &[&int(1)], list(Type::Int));
        let result = f.outside(Reach::Nothing, Replay::Unknown, &[&own], list(list(Type::Int)));
        let item = f.op(Op::Item, &[&result, &int(0)], list(Type::Int));
        f.keeps_items(&own, |f| f.clear(&item));
    });
    assert!(outcome.starts_with("unknown"), "{outcome}");
}

#[test]
fn what_is_not_modelled_matters_only_where_it_is_reached() {
    let guarded_by = |second| {
        Module::new().try_out(&[Type::Int, Type::Int], |f, a| {
            let tests = [f.equal(&a[0], &a[1]), f.equal(&a[0], &int(900)), f.equal(&a[1], &int(second))];
            f.when(&tests[0], |f| f.when(&tests[1], |f| f.when(&tests[2], Body::not_modelled)));
        })
    };
    assert_eq!(guarded_by(901), "ok");
    assert_eq!(guarded_by(900), "unknown: code that is not modelled (line 7)");
    let outcome = Module::new().try_out(&[Type::Int], |f, a| {
        f.assert_differs(&a[0], &int(3));
        f.not_modelled();
    });
    assert_eq!(outcome, "f(3)");
}

#[test]
fn a_replayed_value_is_no_constant() {
    let mut module = Module::new();
    let start =
        module.global("START", |f| f.outside(Reach::Nothing, Replay::Returns(Constant::Int(1)), &[], Type::Int));
    let mut differs_from = |value| {
        module.try_out(&[], |f, _| {
            let start = f.op(Op::Global(start), &[], Type::Int);
            f.assert_differs(&start, &int(value));
        })
    };
    assert!(differs_from(0).ends_with("depends on what `START` holds by then"));
    assert_eq!(differs_from(1), "f()");
}

#[test]
fn an_ok_lists_its_assumptions() {
    let mut module = Module::new();
    let limit = module.global("LIMIT", |_| int(3));
    let function = module.function("f", &[], |f, _| {
        f.op(Op::Global(limit), &[], Type::Int);
        f.outside(Reach::Shared, Replay::Unknown, &[], Type::Int)
    });
    let call = "`g()` returns its declared type and changes only what it can reach";
    assert_eq!(
        module.report(function).assumes.iter().map(|assumption| assumption.sentence()).collect::<Vec<_>>(),
        ["annotations hold", call, "constants keep their initial values: LIMIT"]
    );
}

#[test]
fn a_large_recursive_group_is_given_up_at_once() {
    const COUNT: u32 = 1_500;
    let mut module = Module::new();
    let fields = Vec::from_iter((0..300).map(|index| Field::plain(&format!("field{index}"), Type::Int)));
    let class = Type::Record(module.class("C", None, &fields));
    for index in 0..COUNT {
        module.function("f", std::slice::from_ref(&class), |f, a| {
            f.effect(Effect::SetField(index as usize % fields.len()), &[&a[0], &int(0)]);
            [1, 7, 91]
                .into_iter()
                .for_each(|step| drop(f.call(FunctionId(1 + (index + step) % COUNT), &[&a[0]], Type::None)));
            if index == 700 {
                f.not_modelled();
            }
            NONE
        });
    }
    let started = Instant::now();
    assert!(module.outcome(FunctionId(1)).starts_with("unknown: code that is not modelled"));
    assert!(started.elapsed() < Duration::from_secs(5));
}

#[test]
fn a_constant_that_is_handed_over_is_none() {
    let handed_with = |reach| {
        let mut module = Module::new();
        let sizes = module.global("SIZES", |f| f.op(Op::NewList, &[&int(1)], list(Type::Int)));
        module.function("other", &[], |f, _| {
            let sizes = f.op(Op::Global(sizes), &[], list(Type::Int));
            f.outside(reach, Replay::Unknown, &[&sizes], Type::None)
        });
        module.try_out(&[], |f, _| {
            let sizes = f.op(Op::Global(sizes), &[], list(Type::Int));
            let has_items = f.has_items(&sizes);
            f.assert(&has_items);
        })
    };
    assert_eq!(handed_with(Reach::Nothing), "ok");
    assert!(handed_with(Reach::Shared).starts_with("unknown"));
}
