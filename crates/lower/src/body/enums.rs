//! Enums. A member is its position, and its name and value are looked up from that.

use silu_ir::{CheckKind, ChoiceId, Constant, Op, Operand};
use silu_semantic::{ClassId, ClassKind, Known, Member};

use super::Body;
use super::call::Call;
use super::emit::{Failure, Value};
use crate::catalog::ChoiceKind;
use crate::fault::{Fault, Lowering};
use crate::records::{EnumMember, EnumValue};
use crate::ty::Ty;
use crate::wrappers::{Interface, Wrapper};

impl<'a> Body<'_, 'a> {
    /// The choice that stands for the enum, and its members.
    fn enum_table(&mut self, class: ClassId) -> Lowering<(ChoiceId, Vec<EnumMember<'a>>)> {
        let refusal = || {
            Fault::unsupported(
                self.span,
                format!("the enum '{}', with such members or methods,", self.world.project[class].name),
            )
        };
        let members = self.world.enum_values(class).ok_or_else(refusal)?;
        Ok((self.world.slots.catalog.choice(ChoiceKind::Enum(class)), members))
    }

    /// In order, without aliases, and of flags without combinations.
    pub(super) fn enum_members(&mut self, class: ClassId) -> Lowering<Vec<Value>> {
        let (is_flag, all) = (self.world.project.is_flag(class), self.all_members(class)?);
        Ok((0u32..).zip(all).filter(|it| !is_flag || it.0.is_power_of_two()).map(|it| it.1).collect())
    }

    pub(super) fn all_members(&mut self, class: ClassId) -> Lowering<Vec<Value>> {
        let (choice, members) = self.enum_table(class)?;
        let member =
            |position| Value { operand: Operand::Constant(Constant::Member(choice, position)), ty: Ty::Enum(class) };
        Ok((0..members.len() as u32).map(member).collect())
    }

    pub(super) fn enum_member(&mut self, class: ClassId, name: &str) -> Lowering<Value> {
        match self.enum_table(class)?.1.iter().position(|member| member.0.contains(&name)) {
            Some(position) => Ok(self.all_members(class)?.swap_remove(position)),
            None => self.unsupported(format!("`{}.{name}`", self.world.project[class].name)),
        }
    }

    /// What `each` gives for the position that the value has among the first `count` of its choice.
    pub(super) fn by_position(
        &mut self,
        value: &Value,
        choice: ChoiceId,
        count: usize,
        mut each: impl FnMut(&mut Self, usize) -> Lowering<Value>,
    ) -> Lowering<Value> {
        if let Operand::Constant(Constant::Member(_, position)) = value.operand {
            return each(self, position as usize);
        }
        let arms = (0..count).map(|position| self.arm(|body| each(body, position))).collect::<Lowering<Vec<_>>>()?;
        let (arms, result) = self.join_arms(arms)?;
        self.labelled(|body, done| {
            for (position, arm) in arms.into_iter().enumerate() {
                let member = Value {
                    operand: Operand::Constant(Constant::Member(choice, position as u32)),
                    ty: value.ty.clone(),
                };
                let is_this = if position + 1 == count {
                    Value::bool(true)
                } else {
                    body.op(Op::Same, &[value, &member], Ty::Bool)
                };
                body.when(&is_this, |body| {
                    body.place(arm);
                    body.exit(done);
                    Ok(())
                })?;
            }
            Ok(())
        })?;
        Ok(result)
    }

    pub(super) fn enum_value(&mut self, class: ClassId, member: &Value) -> Lowering<Value> {
        let ((choice, members), file) = (self.enum_table(class)?, self.world.project[class].file);
        if self.world.project.is_flag(class) {
            return Ok(self.flag_bits(member));
        }
        self.by_position(member, choice, members.len(), |body, position| match members[position].1 {
            EnumValue::Int(number) => Ok(Value::int(number)),
            EnumValue::Unique => body.outside_value(&silu_semantic::Hint::unknown_object()),
            EnumValue::LowerName => Ok(Value::text(&members[position].0[0].to_lowercase())),
            EnumValue::Literal(literal) => body.in_file(file, |body| body.expr(literal)),
        })
    }

    fn enum_name(&mut self, class: ClassId, member: &Value) -> Lowering<Value> {
        let (choice, members) = self.enum_table(class)?;
        if self.world.project.is_flag(class) {
            return self.flag_name(class, member);
        }
        self.by_position(member, choice, members.len(), |_, position| Ok(Value::text(members[position].0[0])))
    }

    pub(super) fn enum_attribute(&mut self, class: ClassId, member: &Value, name: &str) -> Lowering<Value> {
        match (self.world.project.member(class, name), name) {
            (Some(Member::Variable(_)), _) => self.enum_member(class, name),
            (Some(found), _) => self.read_member(member, name, &found),
            (None, "value" | "_value_") => self.enum_value(class, member),
            (None, "name" | "_name_") => self.enum_name(class, member),
            (None, "__class__") => self.class_value(class),
            (None, _)
                if let Some(position) =
                    self.world.enum_fields(class).and_then(|all| all.iter().position(|it| *it == name)) =>
            {
                let value = self.enum_value(class, member)?;
                if matches!(value.ty, Ty::Tuple(_)) { self.tuple_item(&value, position) } else { Ok(value) }
            }
            (None, _) if self.world.project[class].kind == ClassKind::Enum(None) => self.no_attribute(&member.ty, name),
            (None, _) => self.unsupported(format!("`{}.{name}`", self.world.project[class].name)),
        }
    }

    /// `str`, or with `is_repr` the `repr`, of a member whose class has no method for that.
    pub(super) fn enum_text(&mut self, class: ClassId, member: &Value, is_repr: bool) -> Lowering<Value> {
        let (info, value) = (&self.world.project[class], self.enum_value(class, member)?);
        if self.world.project.is_flag(class) {
            let name = self.flag_name(class, member)?;
            return self.library("flag_text", &[Value::text(&info.def.name), name, value, Value::bool(is_repr)]);
        }
        let is_value = info.kind == ClassKind::Enum(Some(Known::StrEnum)) || self.world.project.is_int_enum(class);
        if is_value && !is_repr {
            return self.str(&value);
        }
        let mut parts = vec![
            Value::text(&format!("{}{}.", if is_repr { "<" } else { "" }, info.def.name)),
            self.enum_name(class, member)?,
        ];
        if is_repr {
            parts.extend([Value::text(": "), self.repr(&value)?, Value::text(">")]);
        }
        Ok(self.concatenate(parts))
    }

    /// `Colour(value)`
    pub(super) fn enum_by_value(&mut self, class: ClassId, call: &Call<'a>) -> Lowering<Value> {
        let ([wanted], []) = self.arguments(call, &self.world.project[class].def.name, ["value"], [])?;
        let (wanted, members) = (self.argument(&wanted)?, self.all_members(class)?);
        let failure = |body: &mut Self| {
            let detail = body.detail(|body| {
                let parts = vec![
                    body.repr(&wanted)?,
                    Value::text(&format!(" is not a valid {}", body.world.project[class].def.name)),
                ];
                Ok(body.concatenate(parts))
            })?;
            Ok(Failure::detailed(CheckKind::Value, detail).summary("no member has this value"))
        };
        let matches = |body: &mut Self, member: &Value| {
            let is_member = if wanted.ty.member_like(&member.ty).is_some() {
                body.identical(&wanted, member)?
            } else {
                Value::bool(false)
            };
            body.or(&is_member, |body| body.enum_value(class, member).and_then(|value| body.equal(&value, &wanted)))
        };
        self.first_match(class, members.into_iter().map(|it| (it.clone(), it)).collect(), matches, failure)
    }

    /// `Colour.__members__`
    pub(super) fn members_by_name(&mut self, class: ClassId) -> Lowering<Value> {
        if !self.world.is_closed() || self.world.project.is_flag(class) {
            return self.unsupported("`__members__`");
        }
        let dict = self.op(Op::NewTable, &[], Ty::Dict(Ty::Str.into(), Ty::Enum(class).into()));
        for (name, _) in self.world.project.enum_members(class) {
            self.enum_member(class, name).and_then(|member| self.put(&dict, Value::text(name), Some(member)))?;
        }
        Ok(self.enclose(Wrapper::View(Interface::Mapping), &dict))
    }

    /// `Colour[name]`
    pub(super) fn enum_by_name(&mut self, class: ClassId, wanted: &Value) -> Lowering<Value> {
        let members = self.enum_table(class)?.1.into_iter().zip(self.all_members(class)?);
        let named = members
            .flat_map(|((names, _), member)| names.into_iter().map(move |name| (Value::text(name), member.clone())));
        let failure = |body: &mut Self| Ok(Failure::detailed(CheckKind::Key, body.detail(|body| body.repr(wanted))?));
        self.first_match(class, named.collect(), |body, name| body.equal(name, wanted), failure)
    }

    fn first_match(
        &mut self,
        class: ClassId,
        candidates: Vec<(Value, Value)>,
        matches: impl Fn(&mut Self, &Value) -> Lowering<Value>,
        failure: impl Fn(&mut Self) -> Lowering<Failure>,
    ) -> Lowering<Value> {
        let result = self.temporary(Ty::Enum(class));
        self.labelled(|body, done| {
            for (key, member) in &candidates {
                let is_this = matches(body, key)?;
                body.when(&is_this, |body| {
                    body.op_into(&result, Op::Copy, &[member]);
                    body.exit(done);
                    Ok(())
                })?;
            }
            failure(body).map(|failure| body.check(&Value::bool(false), failure))
        })?;
        Ok(result)
    }
}
