//! `copy.copy` and `copy.deepcopy`, in a program that is run.

use silu_ir::{Effect, Op, Type};
use silu_semantic::{ClassId, Member};

use super::Body;
use super::call::Call;
use super::emit::Value;
use super::iterate::Iteration;
use crate::fault::Lowering;
use crate::helpers::{Helper, Hidden};
use crate::ty::Ty;
use crate::wrappers::Wrapper;

impl<'a> Body<'_, 'a> {
    pub(super) fn copied(&mut self, call: &Call<'a>, is_deep: bool) -> Lowering<Value> {
        let ([original], []) = self.arguments(call, "copy", ["x"], [])?;
        let original = self.argument(&original)?;
        if !is_deep {
            return self.by_member("copy", &original, Ty::Dynamic, |body, it| body.shallow_copy(&it, "__copy__"));
        }
        let (copy, forget) = (self.deep_copy(&original)?, self.world.helper(Helper::ForgetCopies, &Type::None));
        self.emit_call(forget, &[], Ty::None);
        Ok(copy)
    }

    /// `hook` is the special method that would do it instead.
    fn shallow_copy(&mut self, original: &Value, hook: &str) -> Lowering<Value> {
        let project = self.world.project;
        match &original.ty {
            Ty::Wrapper(Wrapper::Tuple, _) => {
                let items = self.contents(original);
                self.shallow_copy(&items, hook).map(|items| self.enclose(Wrapper::Tuple, &items))
            }
            Ty::List(_) | Ty::Dict(..) | Ty::Set(_) | Ty::Wrapper(..) => {
                self.call_method(original, "copy", &Call::default())
            }
            Ty::Object(..) => self.by_class(
                original,
                |_, class| class,
                |body, class, object| match project.member(*class, hook) {
                    Some(Member::Method(def)) if hook == "__copy__" => body.call_on(&object, def, &Call::default()),
                    Some(_) => body.unsupported(format!("`{hook}`")),
                    None if project[*class].outside_bases().next().is_some() => {
                        body.unsupported("copying such an object")
                    }
                    None => {
                        let copy = body.blank(*class);
                        body.copy_fields(*class, &object, &copy, false, |_, value| Ok(value))?;
                        Ok(body.op(Op::Cast, &[&copy], original.ty.clone()))
                    }
                },
            ),
            _ => Ok(original.clone()),
        }
    }

    fn deep_copy(&mut self, original: &Value) -> Lowering<Value> {
        match self
            .world
            .slots
            .any_part(&original.ty, |ty| ty.is_reference() || ty.is_wrapper() || ty.is_box() || *ty == Ty::Dynamic)
        {
            true => self.call_helper(Helper::DeepCopy, original, original.ty.clone()),
            false => Ok(original.clone()),
        }
    }

    /// The body of [`Helper::DeepCopy`]. An object that is met again gives the copy that it gave before.
    pub(super) fn deep_copy_by_member(&mut self, original: &Value) -> Lowering<Value> {
        if matches!(original.ty, Ty::Union(_) | Ty::Dynamic) {
            return self.by_member("deepcopy", original, Ty::Dynamic, |body, it| body.deep_copy(&it));
        }
        if let Ty::Tuple(_) = original.ty {
            let items =
                self.tuple_items(original)?.iter().map(|it| self.deep_copy(it)).collect::<Lowering<Vec<_>>>()?;
            return Ok(self.new_tuple(&items));
        }
        // The classes of a family are one type here, since one object may be met as several of them.
        let family = if let Ty::Object(class, _) = original.ty {
            Ty::object(self.world.project[class].family)
        } else {
            original.ty.clone()
        };
        let cast = |body: &mut Self, value: &Value, ty: &Ty| {
            if value.ty == *ty { value.clone() } else { body.op(Op::Cast, &[value], ty.clone()) }
        };
        let (key, ty) =
            (self.world.resolve(&family, self.span, "this value")?, Ty::Dict(Ty::Int.into(), family.clone().into()));
        let copies = self.hidden_value(Hidden::Copies(key), ty.clone(), |body| Ok(body.op(Op::NewTable, &[], ty)))?;
        let identity = self.op(Op::Hash, &[original], Ty::Int);
        let is_known = self.has_key(&copies, &identity);
        self.when(&is_known, |body| {
            let copy = body.lookup(&copies, &identity).map(|copy| cast(body, &copy, &original.ty))?;
            body.return_value(copy)
        })?;
        let copy = self.shallow_copy(original, "__deepcopy__")?;
        let noted = cast(self, &copy, &family);
        self.effect(Effect::Put, &[&copies, &identity, &noted]);
        match copy.ty {
            Ty::Object(..) => {
                self.by_class(&copy, |_, class| class, |body, class, copy| body.deepen_fields(*class, &copy))?
            }
            _ => self.deepen_items(original, &copy)?,
        };
        Ok(copy)
    }

    fn deepen_fields(&mut self, class: ClassId, copy: &Value) -> Lowering<Value> {
        self.copy_fields(class, copy, copy, true, |body, value| body.deep_copy(&value)).map(|()| Value::none())
    }

    fn deepen_items(&mut self, original: &Value, copy: &Value) -> Lowering<Value> {
        let (source, target) = (self.contents(original), self.contents(copy));
        if !source
            .ty
            .parts()
            .into_iter()
            .any(|it| self.world.slots.any_part(it, |ty| ty.can_change() || *ty == Ty::Dynamic))
        {
            return Ok(Value::none());
        }
        self.call_method(&target, "clear", &Call::default())?;
        let mut items = self.open_value(&source)?;
        if let (Ty::Dict(..), Iteration::Table { view, .. }) = (&source.ty, &mut items) {
            *view = super::View::Items;
        }
        self.for_each(&items, &mut |body, item| body.deep_copy(&item).and_then(|it| body.add(&target, it)))?;
        Ok(Value::none())
    }

    /// The body of [`Helper::ForgetCopies`].
    pub(super) fn forget_copies(&mut self) -> Lowering<Value> {
        self.with_each_hidden(
            |it| matches!(it, Hidden::Copies(_)),
            |body, copies| {
                body.effect(Effect::ClearTable, &[&copies]);
                Ok(())
            },
        )
    }
}
