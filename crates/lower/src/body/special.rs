//! Special methods: which one an operator runs, and what becomes of its result.

use super::Body;
use super::call::Call;
use super::emit::{Failure, Value};
use crate::catalog::ChoiceKind;
use crate::fault::{Fault, FaultKind, Lowering};
use crate::ty::Ty;
use crate::world::Derived;
use ruff_python_ast::CmpOp;
use silu_ir::{CheckKind, Comparison, Constant, Op, Operand};
use silu_semantic::{ClassId, Member};

impl<'a> Body<'_, 'a> {
    /// Whether the project defines this special method for the value, which has been through `dispatch_on`.
    pub(super) fn has_special(&self, receiver: &Value, name: &str) -> bool {
        let is_own =
            |class: &ClassId| !matches!(self.world.project.member(*class, name), None | Some(Member::Outside(_)));
        match self.world.stands_for(&receiver.ty) {
            _ if self.generic_method(receiver, name).is_some() => true,
            Some(class) => silu_semantic::library::function(&format!("{class}__{name}")).is_some(),
            None => matches!(receiver.ty, Ty::Object(..) | Ty::Enum(_)) && self.classes_of(receiver).iter().any(is_own),
        }
    }

    /// The outside base from which all the object's possible classes have the method.
    pub(super) fn outside_base_with(&self, object: &Value, name: &str) -> Option<silu_semantic::Hint> {
        let (project, classes) = (self.world.project, self.classes_of(object));
        let found = project.member(*classes.first()?, name);
        let Some(Member::Outside(base)) = &found else { return None };
        classes.iter().all(|it| project.member(*it, name) == found).then(|| project.outside_base(classes[0], base))
    }

    /// Calls a special method such as `__len__`, or gives `None` if the receiver has none that takes these arguments.
    pub(super) fn special(&mut self, receiver: &Value, name: &str, arguments: &[Value]) -> Option<Lowering<Value>> {
        if !self.has_special(receiver, name) {
            return None;
        }
        let (call, project) = (Call::of(arguments), self.world.project);
        if let Some(function) = self.generic_method(receiver, name) {
            return Some(self.call_generic(function, &call.on(receiver)));
        }
        let Some(class) = self.world.stands_for(&receiver.ty) else {
            return Some(self.by_class(
                receiver,
                |_, class| project.member(class, name),
                |body, member, object| match member {
                    Some(Member::Derived(owner)) => body.derived_special(*owner, &object, name, arguments),
                    Some(member) => body.call_member(&object, name, member, &call),
                    None => body.unsupported(format!("`{name}`, which only some subclasses have,")),
                },
            ));
        };
        let function = silu_semantic::library::function(&format!("{class}__{name}"))?;
        match self.arm(|body| body.call_generic(function, &call.on(receiver))) {
            Err(fault) if matches!(fault.kind, FaultKind::Inapplicable(_)) => None,
            called => Some(called.map(|arm| self.place(arm))),
        }
    }

    /// What CPython demands of a special method's result.
    pub(super) fn protocol_result(&mut self, result: Value, ty: &Ty) -> Lowering<Value> {
        let result = self.operand_of_type(result, ty)?;
        if *ty == Ty::Int {
            let is_natural = self.test(&Value::int(0), Comparison::LessOrEqual, &result);
            self.check(
                &is_natural,
                Failure::new(CheckKind::Value, "__len__() should return >= 0").summary("negative length"),
            );
        }
        Ok(result)
    }

    /// `__float__` may not return an int.
    pub(super) fn returned_float(&mut self, result: Value) -> Lowering<Value> {
        for number in [Ty::Bool, Ty::Int].iter().filter(|it| result.ty.members().contains(it)) {
            let is_this = self.holds(&result, number);
            let is_other = self.not(&is_this);
            self.check(&is_other, Failure::new(CheckKind::Type, "__float__ returned non-float"));
        }
        let result = self.operand_of_type(result, &Ty::Float)?;
        let may_be_int = self.may_be_int(&result);
        self.when(&may_be_int, |body| {
            body.leave_open(
                &Fault::outside(body.span, "`__float__` may return an int that was stored as a float"),
                silu_ir::Replay::Unknown,
            );
            Ok(())
        })?;
        Ok(result)
    }

    pub(super) fn not_implemented(&mut self) -> Value {
        let choice = self.world.slots.catalog.choice(ChoiceKind::NotImplemented);
        Value { operand: Operand::Constant(Constant::Member(choice, 0)), ty: Ty::NotImplemented }
    }

    /// The left operand's method, or else the right one's reflected method, or else `neither`. Both operands have been
    /// through `dispatch_on`. Nothing if they have no such method.
    pub(super) fn special_of_either(
        &mut self,
        left: &Value,
        [name, reflected]: [&str; 2],
        right: &Value,
        neither: &mut dyn FnMut(&mut Self) -> Lowering<Value>,
    ) -> Option<Lowering<Value>> {
        let project = self.world.project;
        // CPython asks the right operand first when it is of a subclass that has a method of its own for this.
        let goes_first = |class: &ClassId| {
            let lefts = self.classes_of(left);
            lefts.iter().any(|it| {
                it != class
                    && project.is_subclass(*class, *it)
                    && project.member(*class, reflected) != project.member(*it, reflected)
            })
        };
        let is_comparison = !reflected.starts_with("__r");
        // The `__eq__` of a dataclass declines an object of another class, whichever side it is on.
        let is_written = |class: &ClassId| match project.member(*class, reflected) {
            Some(Member::Derived(_)) => reflected != "__eq__",
            member => matches!(member, Some(Member::Method(_))),
        };
        let swaps = Vec::from_iter(
            self.classes_of(right)
                .iter()
                .copied()
                .filter(|it| is_written(it) && (goes_first(it) || is_comparison && self.is_below_any(*it, left))),
        );
        if swaps.is_empty() || !matches!(left.ty, Ty::Object(..)) {
            return self.in_turn([(left, name, right), (right, reflected, left)], neither);
        }
        Some(self.by_class(
            right,
            |_, class| swaps.contains(&class).then_some(class),
            |body, swap, right| {
                let is_below = body.has_class(left, |it| {
                    swap.is_some_and(|class| {
                        it != class
                            && project.is_subclass(class, it)
                            && (is_comparison || project.member(class, reflected) != project.member(it, reflected))
                    })
                });
                let order = [(left, name, &right), (&right, reflected, left)];
                let neither = std::cell::RefCell::new(&mut *neither);
                let attempt = |body: &mut Self, order| {
                    let neither = &mut **neither.borrow_mut();
                    body.in_turn(order, neither).unwrap_or_else(|| neither(body))
                };
                body.choose(&is_below, |body| attempt(body, [order[1], order[0]]), |body| attempt(body, order))
            },
        ))
    }

    /// Whether the class is a proper subclass of one that the object may have.
    pub(super) fn is_below_any(&self, class: ClassId, object: &Value) -> bool {
        self.classes_of(object).iter().any(|it| *it != class && self.world.project.is_subclass(class, *it))
    }

    /// An operand's method. For arithmetic, the reflected one is not asked about an object of its own class.
    fn ask(&mut self, (receiver, name, other): (&Value, &str, &Value), is_second: bool) -> Option<Lowering<Value>> {
        let (ours, theirs) = (self.classes_of(receiver), self.classes_of(other));
        let is_reflected =
            is_second && name.starts_with("__r") && name != "__rshift__" && self.world.modelled(&receiver.ty).is_none();
        let special = |body: &mut Self| body.special(receiver, name, std::slice::from_ref(other));
        if !is_reflected || !self.has_special(receiver, name) || !ours.iter().any(|it| theirs.contains(it)) {
            return special(self);
        }
        if ours.len() == 1 && theirs.len() == 1 {
            return None;
        }
        let classes = self.class_of(receiver).and_then(|ours| Ok((ours, self.class_of(other)?)));
        Some(classes.and_then(|(ours, theirs)| self.identical(&ours, &theirs)).and_then(|is_alike| {
            let declined = |body: &mut Self| Ok(body.not_implemented());
            self.choose(&is_alike, declined, |body| special(body).unwrap_or_else(|| declined(body)))
        }))
    }

    fn in_turn(
        &mut self,
        [first, second]: [(&Value, &str, &Value); 2],
        neither: &mut dyn FnMut(&mut Self) -> Lowering<Value>,
    ) -> Option<Lowering<Value>> {
        let mut then_second = |body: &mut Self| match body.ask(second, true) {
            Some(answer) => body.unless_not_implemented(answer?, neither),
            None => neither(body),
        };
        match self.ask(first, false) {
            Some(answer) => Some(answer.and_then(|answer| self.unless_not_implemented(answer, &mut then_second))),
            None => self.ask(second, true).map(|answer| self.unless_not_implemented(answer?, neither)),
        }
    }

    pub(super) fn unless_not_implemented(
        &mut self,
        answer: Value,
        otherwise: &mut dyn FnMut(&mut Self) -> Lowering<Value>,
    ) -> Lowering<Value> {
        if answer.is_dynamic() && !self.world.project.uses("NotImplemented").is_empty() {
            let declines = self.holds(&answer, &Ty::NotImplemented);
            return self.choose(&declines, otherwise, |_| Ok(answer));
        }
        match answer.ty.member_like(&Ty::NotImplemented) {
            Some(_) => self.dispatch_as(&answer, super::split::Objector::Operator, |body, it| {
                if it.ty == Ty::NotImplemented { otherwise(body) } else { Ok(it) }
            }),
            None => Ok(answer),
        }
    }

    /// A comparison or the `repr` that `@dataclass` or `@total_ordering` gives `owner`.
    fn derived_special(&mut self, owner: ClassId, object: &Value, name: &str, arguments: &[Value]) -> Lowering<Value> {
        let (project, [other]) = (self.world.project, arguments) else {
            return self.call_derived(owner, Derived::Repr, &[object]);
        };
        let op = match name {
            "__eq__" => CmpOp::Eq,
            "__lt__" => CmpOp::Lt,
            "__le__" => CmpOp::LtE,
            "__gt__" => CmpOp::Gt,
            _ => CmpOp::GtE,
        };
        if op != CmpOp::Eq && !project[owner].dataclass.is_some_and(|it| it.order) {
            return self.by_total_ordering(owner, object, op, other);
        }
        if other.ty.is_opaque() {
            return self.unsupported("comparing a dataclass with a value of unknown type");
        }
        let is_alike = match other.ty {
            Ty::Object(class, _) if project.are_related(class, owner) => {
                let classes = [object, other].map(|it| self.class_of(it));
                let [ours, theirs] = classes;
                self.identical(&ours?, &theirs?)?
            }
            _ => Value::bool(false),
        };
        let compare = |body: &mut Self| {
            if op == CmpOp::Eq {
                return body.call_derived(owner, Derived::Equal, &[object, other]);
            }
            let other = if other.ty.shape() == Ty::object(owner).shape() {
                other.clone()
            } else {
                body.op(Op::Cast, &[other], Ty::object(owner))
            };
            let (ours, theirs) = (body.compared_fields(owner, object)?, body.compared_fields(owner, &other)?);
            let (ours, theirs) = (body.new_tuple(&ours), body.new_tuple(&theirs));
            body.compare(&ours, op, &theirs)
        };
        // Unless the other class has a say, declining comes to the same as being unequal.
        let has_say = |class: &ClassId| {
            matches!(project.member(*class, name), Some(Member::Method(_) | Member::Outside(_) | Member::Unmodelled(_)))
        };
        let is_final = op == CmpOp::Eq && !self.classes_of(other).iter().any(has_say);
        self.choose(&is_alike, compare, |body| Ok(if is_final { Value::bool(false) } else { body.not_implemented() }))
    }

    fn by_total_ordering(&mut self, owner: ClassId, object: &Value, op: CmpOp, other: &Value) -> Lowering<Value> {
        let roots = [("__lt__", CmpOp::Lt), ("__le__", CmpOp::LtE), ("__gt__", CmpOp::Gt), ("__ge__", CmpOp::GtE)];
        let root =
            roots.into_iter().find(|it| matches!(self.world.project.member(owner, it.0), Some(Member::Method(_))));
        let Some((name, root)) = root else { return self.unsupported("`total_ordering` without a comparison") };
        let answer = self.special(object, name, std::slice::from_ref(other)).expect("the class has that method")?;
        let (is_less, is_strict) =
            (|op| matches!(op, CmpOp::Lt | CmpOp::LtE), |op| matches!(op, CmpOp::Lt | CmpOp::Gt));
        let derive = |body: &mut Self, answer: Value| {
            let holds = body.truth(&answer)?;
            let holds = if is_less(op) == is_less(root) { holds } else { body.not(&holds) };
            match (is_less(op) != is_less(root) && is_strict(op) != is_strict(root), is_strict(op)) {
                (true, _) => Ok(holds),
                (false, true) => body.and(&holds, |body| body.compare(object, CmpOp::NotEq, other)),
                (false, false) => body.or(&holds, |body| body.compare(object, CmpOp::Eq, other)),
            }
        };
        if answer.is_dynamic() {
            return derive(self, answer);
        }
        self.dispatch(
            &answer,
            |body, answer| if answer.ty == Ty::NotImplemented { Ok(answer) } else { derive(body, answer) },
        )
    }
}
