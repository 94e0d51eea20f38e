//! Lowers an operation once for each case that a value may be in: each member of a union, or each group of classes that
//! behave alike. A case that the operation does not apply to becomes a check.

use std::rc::Rc;

use silu_ir::{CheckKind, Op, Type};
use silu_semantic::{ClassId, ClassKind, Member};

use super::Body;
use super::emit::{Arm, Failure, Value};
use crate::fault::{Fault, FaultKind, Lowering};
use crate::ty::Ty;
use crate::world::World;

/// Who would object to a value of the wrong type.
#[derive(Clone, Copy, PartialEq)]
pub enum Objector {
    /// An annotation, which CPython ignores.
    Annotation,
    Builtin,
    /// An operator that both operands have declined.
    Operator,
}

enum Case {
    Member(Ty),
    Classes(Vec<ClassId>),
}

impl<'a> Body<'_, 'a> {
    /// Applies `operation` to the member that the value holds.
    pub(super) fn dispatch(
        &mut self,
        value: &Value,
        operation: impl FnMut(&mut Self, Value) -> Lowering<Value>,
    ) -> Lowering<Value> {
        self.dispatch_as(value, Objector::Builtin, operation)
    }

    pub(super) fn dispatch_as(
        &mut self,
        value: &Value,
        objector: Objector,
        mut operation: impl FnMut(&mut Self, Value) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let value = &if value.ty.is_box() { self.loaded(value.clone()) } else { value.clone() };
        // The operations that a dynamic value has go through shared functions.
        if value.is_dynamic() {
            return self.unsupported("this use of a value that has no single type");
        }
        let mut apply = |body: &mut Self, member: Value| {
            let ty = member.ty.clone();
            operation(body, member)
                .map_err(|fault| if objector == Objector::Builtin { body.doubt_refusal(&ty, fault) } else { fault })
        };
        let Ty::Union(members) = &value.ty else { return apply(self, value.clone()) };
        let cases = Vec::from_iter(members.iter().cloned().map(Case::Member));
        self.split(value, &cases, objector, &mut |body, index| {
            let held = body.unwrap(value, &members[index]);
            apply(body, held)
        })
    }

    /// As `dispatch`, where an object's class either has each of these special methods or lacks it. One that lacks them
    /// all is given as the builtin or outside value that it also is, if any.
    pub(super) fn dispatch_on(
        &mut self,
        value: &Value,
        methods: &[&str],
        mut operation: impl FnMut(&mut Self, Value) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let project = self.world.project;
        let is_in_place = matches!(methods, [first, second] if first.strip_prefix("__i") == second.strip_prefix("__"));
        let is_own = |class, name: &&str| !matches!(project.member(class, name), None | Some(Member::Outside(_)));
        let key = |_: &mut World<'a>, class: ClassId| {
            let outside = methods.iter().find_map(|name| match project.member(class, name) {
                Some(Member::Outside(base)) => Some(project.outside_base(class, &base)),
                _ => None,
            });
            (Vec::from_iter(methods.iter().map(|name| is_own(class, name))), outside)
        };
        self.dispatch(value, |body, member| match member.ty {
            _ if methods.iter().any(|name| body.generic_method(&member, name).is_some()) => operation(body, member),
            Ty::Object(..) | Ty::Enum(_) => body.by_class(&member, key, |body, (own, outside), object| {
                let plain = match outside {
                    _ if own.contains(&true) => object,
                    // An in-place operator gives the object back, and not the value within it.
                    Some(base) if is_in_place => body.as_outside(&object, base.clone())?,
                    Some(base) => body.as_base(&object, base.clone())?,
                    None => body.as_builtin(object)?,
                };
                let ty = plain.ty.clone();
                operation(body, plain).map_err(|fault| body.doubt_refusal(&ty, fault))
            }),
            _ => body.for_special(member, methods[0]).and_then(|member| operation(body, member)),
        })
    }

    /// As `dispatch_on`, for the right operand. A method of the left one gets a named tuple or a member of an enum as it is.
    pub(super) fn dispatch_beside(
        &mut self,
        (left, method): (&Value, &str),
        (right, reflected): (&Value, &str),
        mut operation: impl FnMut(&mut Self, Value, Value) -> Lowering<Value>,
    ) -> Lowering<Value> {
        if !self.world.has_unions() || !self.has_special(left, method) {
            return self.dispatch_on(right, &[reflected], |body, right| operation(body, right.clone(), right));
        }
        self.dispatch(right, |body, given| {
            body.dispatch_on(&given, &[reflected], |body, plain| {
                let is_converted = plain.ty.shape() != given.ty.shape();
                operation(body, if is_converted { given.clone() } else { plain.clone() }, plain)
            })
        })
    }

    /// The classes that an object or a class value may have here.
    pub(super) fn classes_of(&self, value: &Value) -> Rc<[ClassId]> {
        let narrowed = value.operand.local().and_then(|local| self.narrowed.get(&local)).cloned();
        match (&value.ty, narrowed) {
            (_, Some(classes)) => classes,
            (Ty::Class(class), _) if value.operand.local().is_some() => {
                self.world.project[*class].descendants[..].into()
            }
            (Ty::Class(class) | Ty::Enum(class), _) => [*class].into(),
            (Ty::Object(class, _), _) => self.world.project.instances(*class).into(),
            _ => [].into(),
        }
    }

    /// Applies `operation` once for each key that the value's possible classes have.
    pub(super) fn by_class<K: PartialEq>(
        &mut self,
        value: &Value,
        mut key: impl FnMut(&mut World<'a>, ClassId) -> K,
        mut operation: impl FnMut(&mut Self, &K, Value) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let mut groups: Vec<(K, Vec<ClassId>)> = Vec::new();
        for &class in self.classes_of(value).iter() {
            let key = key(self.world, class);
            match groups.iter_mut().find(|group| group.0 == key) {
                Some(group) => group.1.push(class),
                None => groups.push((key, vec![class])),
            }
        }
        if let [(key, _)] = &groups[..] {
            return operation(self, key, value.clone());
        }
        // The last group needs no test.
        groups.sort_by_key(|group| group.1.len());
        let cases = Vec::from_iter(groups.iter().map(|group| Case::Classes(group.1.clone())));
        self.split(value, &cases, Objector::Builtin, &mut |body, index| {
            let narrowed = body.narrow_to(value, &groups[index].1);
            operation(body, &groups[index].0, narrowed)
        })
    }

    /// The same value, known to have one of these classes.
    pub(super) fn narrow_to(&mut self, value: &Value, classes: &[ClassId]) -> Value {
        let narrowed = self.copy(value);
        self.narrowed.insert(narrowed.local(), classes.into());
        narrowed
    }

    /// Whether the object, or the class value, has one of the classes that pass the test.
    pub(super) fn has_class(&mut self, value: &Value, test: impl Fn(ClassId) -> bool) -> Value {
        let all = self.classes_of(value);
        let passing = Vec::from_iter(all.iter().copied().filter(|class| test(*class)));
        if passing.is_empty() || passing.len() == all.len() {
            return Value::bool(!passing.is_empty());
        }
        let mut records = Vec::from_iter(passing.into_iter().map(|class| self.world.slots.catalog.class(class)));
        records.sort();
        let class = if let Ty::Object(class, _) = value.ty {
            self.op(Op::ClassOf, &[value], Ty::Class(class))
        } else {
            value.clone()
        };
        self.op(Op::IsClass(records.into()), &[&class], Ty::Bool)
    }

    fn is_in(&mut self, value: &Value, case: &Case) -> Value {
        match case {
            Case::Member(member) => self.is_member(value, member),
            Case::Classes(classes) => self.has_class(value, |class| classes.contains(&class)),
        }
    }

    fn split(
        &mut self,
        value: &Value,
        cases: &[Case],
        objector: Objector,
        operation: &mut dyn FnMut(&mut Self, usize) -> Lowering<Value>,
    ) -> Lowering<Value> {
        let (mut kept, mut arms, mut refused, mut doubts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (index, case) in cases.iter().enumerate() {
            self.split_depth += 1;
            let arm = self.arm(|body| operation(body, index));
            self.split_depth -= 1;
            match arm {
                Ok(arm) => {
                    kept.push(case);
                    arms.push(arm);
                }
                Err(fault @ Fault { kind: FaultKind::Inapplicable(class), .. }) => refused.push((case, class, fault)),
                Err(fault)
                    if self.world.is_closed() && matches!(fault.kind, FaultKind::Mismatch | FaultKind::Arguments) =>
                {
                    refused.push((case, "TypeError", fault))
                }
                Err(fault) if self.world.is_open() && fault.kind != FaultKind::Undecided => doubts.push((case, fault)),
                Err(fault) => return Err(fault),
            }
        }
        // Where CPython runs the code, an attribute that no case has is a crash like any other.
        let is_crash = self.world.is_open()
            && self.world.is_python(self.span.file)
            && self.split_depth == 0
            && doubts.is_empty()
            && refused.iter().all(|it| it.1 == "AttributeError");
        if arms.is_empty() && !is_crash {
            return Err(if doubts.is_empty() { refused.swap_remove(0).2 } else { doubts.swap_remove(0).1 });
        }
        for (case, class, fault) in refused {
            let (holds, is_none) = (self.is_in(value, case), matches!(case, Case::Member(Ty::None)));
            let (usable, failure) = (self.not(&holds), Failure::refusal(is_none, class, &fault.message));
            self.check(
                &usable,
                if objector == Objector::Annotation || fault.kind == FaultKind::Mismatch {
                    failure.silu_only()
                } else {
                    failure
                },
            );
        }
        for (case, fault) in doubts {
            let holds = self.is_in(value, case);
            self.when(&holds, |body| {
                match fault.kind {
                    // As where a union is handed over.
                    FaultKind::Mismatch if body.world.ignores_annotations(body.span.file) => {
                        let failure =
                            Failure::refusal(matches!(case, Case::Member(Ty::None)), "TypeError", &fault.message);
                        body.check(&Value::bool(false), failure.silu_only())
                    }
                    _ => body.record_fault(fault),
                }
                Ok(())
            })?;
        }
        if arms.is_empty() {
            self.end_run();
            return Ok(self.temporary(Ty::Any));
        }
        if arms.len() == 1 {
            return Ok(self.place(arms.remove(0)));
        }
        let (mut arms, result) = self.join_arms(arms)?;
        let mut rest: Arm<()> = arms.pop().expect("there are several arms");
        for (arm, case) in arms.into_iter().zip(kept).rev() {
            rest = self.arm(|body| {
                let holds = body.is_in(value, case);
                body.place_if(&holds, arm, rest, None);
                Ok(())
            })?;
        }
        self.place(rest);
        Ok(result)
    }

    /// A refusal is a certain failure only for a type all of whose operations are known.
    fn doubt_refusal(&mut self, ty: &Ty, fault: Fault) -> Fault {
        let is_known = match ty {
            Ty::Wrapper(wrapper, _) if !wrapper.is_view() => fault.kind == FaultKind::Inapplicable("AttributeError"),
            Ty::Wrapper(..) | Ty::Generator(..) | Ty::Tracked(..) | Ty::Outside(..) | Ty::Any | Ty::NotImplemented => {
                false
            }
            Ty::Class(_) => fault.kind == FaultKind::Inapplicable("AttributeError"),
            Ty::Object(class, _) => self.world.project[*class].kind != ClassKind::TypedDict,
            _ => true,
        };
        // Inference gives a place members that this operation may never meet.
        let is_one_case = self.world.is_closed() && (self.split_depth > 0 || matches!(ty, Ty::Generator(..)));
        match fault.kind {
            FaultKind::Inapplicable(_) if !is_known && !self.is_outlined() && !is_one_case => {
                Fault::unsupported(fault.span, format!("this use of a {}", self.world.type_name(ty)))
            }
            _ => fault,
        }
    }

    /// Whether a union or a dynamic value has exactly this member.
    pub(super) fn is_member(&mut self, value: &Value, member: &Ty) -> Value {
        // Should the type still be open, the local that holds the value reports it.
        let member = self.world.slots.resolve(member).unwrap_or(Type::Any);
        self.op(Op::Holds(member), &[value], Ty::Bool)
    }

    /// Whether the value is of this member of its type. A value of `Any` is asked only whether it is `None`.
    pub(super) fn holds(&mut self, value: &Value, member: &Ty) -> Value {
        let is_member = match value.ty.member_like(member).or(value.is_dynamic().then_some(member)) {
            Some(member) if matches!(value.ty, Ty::Union(_) | Ty::Dynamic) => self.is_member(value, member),
            found => Value::bool(found.is_some()),
        };
        if *member != Ty::None || !value.ty.members().contains(&Ty::Any) {
            return is_member;
        }
        let in_any = self.or(&is_member, |body| {
            let is_any = body.holds(value, &Ty::Any);
            body.and(&is_any, |body| {
                let any = body.unwrap(value, &Ty::Any);
                Ok(body.op(Op::IsInstance(Type::None), &[&any], Ty::Bool))
            })
        });
        in_any.expect("bools have a type")
    }

    /// The member that the value is known to hold.
    pub(super) fn unwrap(&mut self, value: &Value, member: &Ty) -> Value {
        match value.ty {
            Ty::Union(_) | Ty::Dynamic if *member == Ty::None => Value::none(),
            Ty::Union(_) | Ty::Dynamic => self.op(Op::Unwrap, &[value], member.clone()),
            _ => value.clone(),
        }
    }

    /// The value with `None` taken out of its type, where it is known not to be `None`.
    pub(super) fn without_none(&mut self, value: Value) -> Value {
        match value.ty.members() {
            [member, Ty::None] => self.unwrap(&value, member),
            [members @ .., Ty::None] if members.len() > 1 && self.world.has_unions() => {
                let narrower = Ty::any_of(members.into());
                let converted = self.arm(|body| body.hand_over(value.clone(), &narrower));
                converted.map_or(value, |arm| self.place(arm))
            }
            _ => value,
        }
    }
}

impl Failure {
    /// Of an operation on a value that does not have it.
    pub fn refusal(is_none: bool, class: &str, message: &str) -> Self {
        let kind = match class {
            _ if is_none => CheckKind::None,
            "AttributeError" => CheckKind::Attribute,
            "ValueError" => CheckKind::Value,
            _ => CheckKind::Type,
        };
        Failure::new(kind, message).class(class)
    }
}
