//! Hierarchies, and witnesses that call constructors.

use silu_ir::{
    CheckKind, Choice, ChoiceId, Constant, Construction, DefaultValue, Effect, Field, Invocation, Op, Operand,
    Parameter, Passing, Reach, Receiver, RecordId, Replay, Type,
};

use crate::builder::*;

/// `Base(a)` stores its argument, and `Sub()` stores 1.
fn hierarchy() -> (Module, RecordId, RecordId) {
    let mut module = Module::new();
    let base = module.class("Base", None, &[Field { is_stable: true, ..Field::plain("size", Type::Int) }]);
    let sub = module.class("Sub", Some(base), &[]);
    module.constructor(base, &[Type::Int], |f, object, a| f.effect(Effect::SetField(0), &[object, &a[0]]));
    module.constructor(sub, &[], |f, object, _| f.effect(Effect::SetField(0), &[object, &int(1)]));
    (module, base, sub)
}

fn assert_class(f: &mut Body, object: &Operand, base: RecordId, wanted: RecordId) {
    let class = f.op(Op::ClassOf, &[object], Type::Class(base));
    let holds = f.op(Op::IsClass([wanted].into()), &[&class], Type::Bool);
    f.assert(&holds);
}

#[test]
fn a_class_outlives_a_cast_and_any_havoc() {
    let (mut module, base, sub) = hierarchy();
    let outcome = module.try_out(&[Type::Record(sub), Type::Int], |f, a| {
        let object = f.op(Op::Cast, &[&a[0]], Type::Record(base));
        f.repeat(&a[1], |f| drop(f.outside(Reach::Everything, Replay::Unknown, &[], Type::None)));
        assert_class(f, &object, base, sub);
    });
    assert_eq!(outcome, "ok");
    assert_eq!(module.try_out(&[Type::Record(base)], |f, a| assert_class(f, &a[0], base, base)), "f(Sub())");
}

#[test]
fn a_family_shares_its_fields() {
    let (mut module, base, sub) = hierarchy();
    let outcome = module.try_out(&[Type::Record(base), Type::Record(sub), Type::Int], |f, a| {
        f.effect(Effect::SetField(0), &[&a[0], &int(5)]);
        f.repeat(&a[2], |f| {
            let object = f.op(Op::Cast, &[&a[1]], Type::Record(base));
            f.effect(Effect::SetField(0), &[&object, &int(0)]);
        });
        let size = f.op(Op::Field(0), &[&a[0]], Type::Int);
        f.assert_differs(&size, &int(0));
    });
    assert_eq!(outcome, "obj = Sub(); f(obj, obj, 1)");
}

#[test]
fn a_model_is_mapped_to_constructors_and_setters() {
    let (mut module, base, sub) = hierarchy();
    let needs_large_size = |f: &mut Body, a: &[Operand]| {
        let size = f.op(Op::Field(0), &[&a[0]], Type::Int);
        let doubled = f.op(Op::Int(silu_ir::IntOp::Add), &[&size, &size], Type::Int);
        f.assert_differs(&doubled, &int(24_690));
    };
    assert_eq!(module.try_out(&[Type::Record(base)], needs_large_size), "f(Base(12345))");
    let outcome = module.try_out(&[Type::Record(sub)], needs_large_size);
    assert!(outcome.ends_with("needs a state of `Sub` that no calls were found to build"), "{outcome}");

    let setter = module.function("set", &[Type::Record(sub), Type::Int], |f, a| {
        f.effect(Effect::SetField(0), &[&a[0], &a[1]]);
        NONE
    });
    module.0.records[sub.index()].changers.push((setter, Invocation::Setter("size".into())));
    assert_eq!(module.try_out(&[Type::Record(sub)], needs_large_size), "obj = Sub(); obj.size = 12345; f(obj)");
}

#[test]
fn a_cycle_is_tied_through_a_public_field() {
    let is_its_own_next = |name| {
        let (mut module, next) = (Module::new(), union([Type::Record(RecordId(0)), Type::None]));
        let node = module.class("Node", None, &[Field::plain(name, next.clone())]);
        module.0.records[0].construction = Construction::Dataclass;
        module.try_out(&[Type::Record(node)], |f, a| {
            let (found, own) = (f.op(Op::Field(0), &[&a[0]], next.clone()), f.op(Op::Wrap, &[&a[0]], next));
            let same = f.op(Op::Same, &[&found, &own], Type::Bool);
            let differs = f.not(&same);
            f.assert(&differs);
        })
    };
    assert_eq!(is_its_own_next("next"), "obj = Node(None); obj.next = obj; f(obj)");
    assert!(is_its_own_next("_next").starts_with("unknown"));
}

#[test]
fn a_flag_starts_false_and_a_typed_dict_may_lack_its_key() {
    let mut module = Module::new();
    let fields = [
        Field::plain("town", Type::Str),
        Field { flag: Some(2), ..Field::plain("code", Type::Int) },
        Field::plain("has_code", Type::Bool),
    ];
    let address = Type::Record(module.class("Address", None, &fields));
    module.0.records[0].construction = Construction::TypedDict(vec![0, 1]);
    let outcome = module.try_out(std::slice::from_ref(&address), |f, a| {
        let has_code = f.op(Op::Field(2), &[&a[0]], Type::Bool);
        f.check(CheckKind::Key, &has_code);
    });
    assert_eq!(outcome, "f({\"town\": \"\"})");
    let outcome = module.try_out(&[], |f, _| {
        let object = f.op(Op::NewRecord, &[], address);
        let has_code = f.op(Op::Field(2), &[&object], Type::Bool);
        let lacks_code = f.not(&has_code);
        f.assert(&lacks_code);
    });
    assert_eq!(outcome, "ok");
}

#[test]
fn a_constant_table_of_choices_is_complete_or_not() {
    let with_members = |count| {
        let (mut module, stage) = (Module::new(), Type::Choice(ChoiceId(0)));
        module.0.choices.push(Choice { name: "Stage".into(), members: vec!["Stage.A".into(), "Stage.B".into()] });
        let ty = Type::Set(stage.clone().into());
        let known = module.global("KNOWN", |f| {
            let set = f.op(Op::NewTable, &[], ty.clone());
            (0..count)
                .for_each(|it| f.effect(Effect::Put, &[&set, &Operand::Constant(Constant::Member(ChoiceId(0), it))]));
            set
        });
        module.try_out(&[stage], |f, a| {
            f.outside(Reach::Shared, Replay::Returns(Constant::None), &[], Type::None);
            let set = f.op(Op::Global(known), &[], ty);
            let found = f.op(Op::Contains, &[&set, &a[0]], Type::Bool);
            f.check(CheckKind::Key, &found);
        })
    };
    assert_eq!(with_members(2), "ok");
    assert_eq!(with_members(1), "f(Stage.B)");
}

#[test]
fn a_call_follows_the_signature() {
    let mut module = Module::new();
    module.0.outside_types.push(silu_ir::OutsideType { name: "Lock".into(), example: None });
    let lock = union([Type::Outside(silu_ir::OutsideId(0)), Type::None]);
    let parameters = [Type::Int, list(Type::Int), lock, Type::Int, Type::Dict(Type::Str.into(), Type::Int.into())];
    let function = module.function("f", &parameters, |f, a| {
        let margin = f.op(Op::Contains, &[&a[4], &Operand::Constant(Constant::text("margin"))], Type::Bool);
        let has_rest = f.has_items(&a[1]);
        f.when(&margin, |f| f.when(&has_rest, |f| f.assert_differs(&a[3], &int(2))));
        NONE
    });
    let defaults = [Some(Constant::Int(0)), None, Some(Constant::None), Some(Constant::Int(7)), None];
    let passings = [Passing::Either, Passing::Rest, Passing::Keyword, Passing::Keyword, Passing::Keywords];
    let signature = passings
        .into_iter()
        .zip(defaults)
        .map(|(passing, it)| Parameter { passing, default: it.map(DefaultValue::Constant) });
    module.0.functions[function.index()].signature = signature.collect();
    assert_eq!(module.outcome(function), "f(0, 0, d=2, margin=0)");
}

#[test]
fn a_method_is_verified_for_its_receivers() {
    let (mut module, base, sub) = hierarchy();
    let mut with_sub = |is_direct: Option<bool>| {
        let subclass = is_direct.map(|is_direct| Receiver { class: sub, is_direct });
        module.1 = Invocation::Property("size".into());
        module.2 = subclass.into_iter().chain([Receiver { class: base, is_direct: true }]).collect();
        module.try_out(&[Type::Record(base)], |f, a| assert_class(f, &a[0], base, base))
    };
    assert_eq!(with_sub(None), "ok");
    assert_eq!(with_sub(Some(true)), "Sub().size");
    assert!(with_sub(Some(false)).starts_with("unknown"));
}

#[test]
fn a_class_is_called_unless_no_source_can() {
    let (mut module, base, sub) = hierarchy();
    let mut invoked_as = |invocation| {
        (module.1, module.2) = (invocation, vec![Receiver { class: sub, is_direct: true }]);
        module.try_out(&[Type::Class(base), Type::Int], |f, a| f.assert_differs(&a[1], &int(2)))
    };
    assert_eq!(invoked_as(Invocation::Construct), "Sub(2)");
    assert!(invoked_as(Invocation::None("it is decorated".into())).ends_with("has no witness: it is decorated"));
}
