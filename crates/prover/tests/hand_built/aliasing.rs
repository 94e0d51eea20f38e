//! One container under two types, and keys that are not plain.

use silu_ir::{Construction, Effect, Field, Op, Type};

use crate::builder::*;

fn optional_int() -> Type {
    union([Type::Int, Type::None])
}

#[test]
fn lists_alias_only_where_their_items_overlap() {
    let after_clearing =
        |other| Module::new().try_out(&[list(Type::Int), list(other)], |f, a| f.keeps_items(&a[1], |f| f.clear(&a[0])));
    assert_eq!(after_clearing(Type::Str), "ok");
    assert_eq!(after_clearing(optional_int()), "ok");
    assert_eq!(after_clearing(Type::Any), "xs = [0]; f(xs, xs)");
}

#[test]
fn a_sequence_may_be_a_list_of_a_subtype() {
    let after_clearing = |item| {
        let mut module = Module::new();
        let sequence = module.class("Sequence", None, &[Field::plain("contents", list(optional_int()))]);
        module.0.records[0].construction = Construction::Wrapper { copies: false };
        module.0.records[0].spelling = "{}".into();
        module.try_out(&[list(item), Type::Record(sequence), Type::Int], |f, a| {
            let seen = f.op(Op::Field(0), &[&a[1]], list(optional_int()));
            f.keeps_items(&seen, |f| f.repeat(&a[2], |f| f.clear(&a[0])));
        })
    };
    assert_eq!(after_clearing(Type::Str), "ok");
    assert_eq!(after_clearing(Type::Int), "xs = [0]; f(xs, xs, 1)");
}

#[test]
fn a_cast_keeps_the_items_until_one_side_writes() {
    let first_is_an_int = |writes| {
        Module::new().try_out(&[Type::Int], |f, a| {
            let narrow = f.op(Op::NewList, &[&int(1)], list(Type::Int));
            let wide = f.op(Op::Cast, &[&narrow], list(optional_int()));
            f.when(&flag(writes), |f| {
                f.repeat(&a[0], |f| {
                    let (again, two) =
                        (f.op(Op::Cast, &[&narrow], list(optional_int())), f.op(Op::Wrap, &[&int(2)], optional_int()));
                    f.effect(Effect::SetItem, &[&again, &int(0), &two]);
                })
            });
            let item = f.op(Op::Item, &[&wide, &int(0)], optional_int());
            let holds = f.op(Op::Holds(Type::Int), &[&item], Type::Bool);
            f.when(&flag(!writes), |f| f.assert(&holds));
            let item = f.op(Op::Item, &[&narrow, &int(0)], Type::Int);
            f.assert_differs(&item, &int(2));
        })
    };
    assert_eq!(first_is_an_int(false), "ok");
    assert_eq!(first_is_an_int(true), "f(1)");
}

#[test]
fn an_item_of_the_wrong_type_stops_the_interpreter() {
    let outcome = Module::new().try_out(&[], |f, _| {
        let anything = f.op(Op::Cast, &[&NONE], Type::Any);
        let loose = f.op(Op::NewList, &[&anything], list(Type::Any));
        let ints = f.op(Op::Cast, &[&loose], list(Type::Int));
        let item = f.op(Op::Item, &[&ints, &int(0)], Type::Int);
        f.assert_differs(&item, &int(0));
    });
    assert!(outcome.ends_with("depends on a value whose behaviour is not known"), "{outcome}");
}

#[test]
fn keys_are_equal_as_python_has_it() {
    let is_absent = |key: Type, added: silu_ir::Operand| {
        Module::new().try_out(&[], |f, _| {
            let set = f.op(Op::NewTable, &[], Type::Set(key.clone().into()));
            let (added, one) = (f.op(Op::Wrap, &[&added], key.clone()), f.op(Op::Wrap, &[&int(1)], key));
            f.effect(Effect::Put, &[&set, &added]);
            let found = f.op(Op::Contains, &[&set, &one], Type::Bool);
            let absent = f.not(&found);
            f.assert(&absent);
        })
    };
    assert_eq!(is_absent(optional_int(), NONE), "ok");
    assert_eq!(is_absent(union([Type::Bool, Type::Int]), flag(true)), "f()");
}

#[test]
fn unused_leaves_do_not_tell_keys_apart() {
    let outcome = Module::new().try_out(&[Type::Set(optional_int().into()), optional_int()], |f, a| {
        let (none, is_none) =
            (f.op(Op::Wrap, &[&NONE], optional_int()), f.op(Op::Holds(Type::None), &[&a[1]], Type::Bool));
        f.effect(Effect::Put, &[&a[0], &none]);
        let found = f.op(Op::Contains, &[&a[0], &a[1]], Type::Bool);
        f.when(&is_none, |f| f.assert(&found));
    });
    assert_eq!(outcome, "ok");
}

#[test]
fn a_new_object_can_be_a_key() {
    let mut module = Module::new();
    let class = Type::Record(module.class("C", None, &[]));
    let outcome = module.try_out(&[], |f, _| {
        let (set, object) =
            (f.op(Op::NewTable, &[], Type::Set(class.clone().into())), f.op(Op::NewRecord, &[], class.clone()));
        f.effect(Effect::Put, &[&set, &object]);
        f.op(Op::KeyAt, &[&set, &int(0), &int(0)], class);
        f.assert(&flag(false));
    });
    assert_eq!(outcome, "f()");
}
