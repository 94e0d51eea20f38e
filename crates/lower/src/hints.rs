//! From what an annotation says to a type, and back.

use std::rc::Rc;

use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;
use silu_ir::{Constant, FileId, Span};
use silu_semantic::{ClassId, ClassKind, Context, Hint, Known, Member, library};
use silu_syntax::span_in;

use crate::fault::{Fault, Lowering};
use crate::slots::LOOSE;
use crate::ty::Ty;
use crate::world::{Mode, World, dynamic};
use crate::wrappers::{Interface, Wrapper, factory};

const UNMODELLED: &str = silu_ir::OutsideType::UNMODELLED;

/// Where an annotation stands.
#[derive(Clone, Copy)]
pub struct Site<'s> {
    pub span: Span,
    /// What is annotated, for messages.
    pub what: &'s str,
    pub type_arguments: &'s [(&'s str, Ty)],
    /// The project's own functions may be stored there, so a `Callable` is a slot that widens to admit them.
    pub takes_functions: bool,
}

impl<'s> Site<'s> {
    pub fn of(file: FileId, annotation: &Expr, what: &'s str) -> Self {
        Self { span: span_in(file, annotation.range()), what, type_arguments: &[], takes_functions: false }
    }
}

pub fn is_builtin_class(class: Known) -> bool {
    use Known::{Bool, Bytes, Dict, Float, Int, List, Object, Set, Str, Tuple};
    matches!(class, Int | Float | Bool | Str | Bytes | List | Dict | Set | Tuple | Object)
}

/// Whether values of many types meet the hint, so that knowing the actual one says more.
pub fn is_vague(hint: &Hint) -> bool {
    hint.any_part(&|part| match part {
        Hint::Any | Hint::Variable(..) | Hint::Receiver | Hint::Literal(_) | Hint::Members(..) => true,
        Hint::Outside(name, arguments) => match Known::named(name) {
            Some(Known::List | Known::Dict | Known::Set | Known::Tuple | Known::Type) => arguments.is_empty(),
            _ => name.starts_with("typing.") || name.starts_with("re."),
        },
        _ => false,
    })
}

pub fn is_callable(hint: &Hint) -> bool {
    matches!(hint, Hint::Outside(name, _) if name == Known::CallableType.name())
}

pub fn is_unmodelled(ty: &Ty) -> bool {
    matches!(ty, Ty::Outside(_, hint) if matches!(&**hint, Hint::Outside(name, _) if name == UNMODELLED))
}

impl<'a> World<'a> {
    pub fn annotation(&mut self, expr: &Expr, context: Context<'a>, site: Site) -> Lowering<Ty> {
        self.ty_of(&self.project.hint(expr, context), site)
    }

    /// For the prover, which has a type for every hint.
    pub fn open_ty(&mut self, hint: &Hint) -> Ty {
        let site = Site {
            span: self.routine(self.main).span,
            what: "this value",
            type_arguments: &[],
            takes_functions: false,
        };
        self.ty_of(hint, site).unwrap_or(Ty::Any)
    }

    /// What a place may hold once code that is not modelled has stored to it.
    pub fn unmodelled(&mut self, cause: Fault) -> Ty {
        let Ty::Outside(id, _) = self.slots.catalog.outside(Hint::named(UNMODELLED)) else {
            unreachable!("it is outside")
        };
        let known = self.causes.iter().position(|it| it.span == cause.span && it.message == cause.message);
        let index = known.unwrap_or_else(|| {
            self.causes.push(cause);
            self.causes.len() - 1
        });
        // The cause is no part of the type's shape, so a slot keeps the first that it meets.
        let hint = Hint::Outside(UNMODELLED.into(), vec![Hint::Literal(vec![Constant::Int(index as i64)])]);
        Ty::any_of(vec![Ty::Outside(id, hint.into()), Ty::None])
    }

    /// The code that a value of the unmodelled type comes from, unless that was lost in a builtin.
    pub fn cause_of(&self, ty: &Ty) -> Option<&Fault> {
        let Ty::Outside(_, hint) = ty else { return None };
        let [Hint::Literal(values)] = hint.parts() else { return None };
        if let [Constant::Int(index)] = values[..] { self.causes.get(index as usize) } else { None }
    }

    pub fn ty_of(&mut self, hint: &Hint, site: Site) -> Lowering<Ty> {
        let parts =
            |world: &mut Self| hint.parts().iter().map(|part| world.ty_of(part, site)).collect::<Lowering<Vec<_>>>();
        if let Some(inferred) = self.inferred_ty(hint, site) {
            return inferred;
        }
        Ok(match hint {
            Hint::None | Hint::Never => Ty::None,
            Hint::Variable(name, _) if let Some((_, ty)) = site.type_arguments.iter().find(|it| it.0 == name) => {
                ty.clone()
            }
            Hint::Variable(_, bound) => return self.ty_of(bound, site),
            Hint::Any | Hint::Receiver => return self.any(site),
            _ if *hint == Hint::unknown_object() && !self.is_open() => return self.any(site),
            Hint::Tuple(_) => Ty::Tuple(parts(self)?.into()),
            Hint::Union(members) if site.takes_functions && self.is_open() && members.iter().any(is_callable) => {
                let (slot, given) = (self.slots.fresh(), self.ty_of(hint, Site { takes_functions: false, ..site })?);
                self.slots.widen(&slot, &given);
                slot
            }
            Hint::Union(members) => {
                let is_literal = |it: &&Hint| matches!(it, Hint::Literal(_));
                let mut types = members
                    .iter()
                    .filter(|it| !is_literal(it))
                    .map(|it| self.ty_of(it, site))
                    .collect::<Lowering<Vec<_>>>()?;
                let values =
                    members.iter().flat_map(|it| if let Hint::Literal(values) = it { &values[..] } else { &[] });
                types.extend(self.literals(&Vec::from_iter(values.cloned())));
                return self.union_of(&types, site);
            }
            Hint::Literal(values) => return self.union_of(&self.literals(values), site),
            // A witness could pick another member, so this is only said to be some value.
            Hint::Members(..) if self.is_open() => self.slots.catalog.outside(Hint::unknown_object()),
            Hint::Members(class, _) => Ty::Enum(*class),
            Hint::Class(class, arguments) => match self.project[*class].kind {
                ClassKind::Enum(_) if self.enum_values(*class).is_some() => Ty::Enum(*class),
                ClassKind::Enum(_) if self.is_open() => self.slots.catalog.outside(Hint::named(UNMODELLED)),
                ClassKind::Protocol if self.is_open() => self.slots.catalog.outside(hint.clone()),
                ClassKind::Enum(_) | ClassKind::Protocol => return self.any(site),
                ClassKind::Plain | ClassKind::NamedTuple | ClassKind::TypedDict => {
                    Ty::Object(*class, arguments[..].into())
                }
            },
            Hint::Type(instance) => match self.ty_of(instance, site) {
                Ok(Ty::Object(class, _)) if self.project[class].kind == ClassKind::Plain => Ty::Class(class),
                _ if self.is_open() => {
                    self.slots.catalog.outside(Hint::Outside("type".into(), vec![(**instance).clone()]))
                }
                _ => return self.any(site),
            },
            Hint::Outside(..) if site.takes_functions && self.is_open() && is_callable(hint) => {
                let (slot, given) = (self.slots.fresh(), self.slots.catalog.outside(hint.clone()));
                self.slots.widen(&slot, &given);
                slot
            }
            Hint::Outside(name, _) if let Some(class) = self.model_of(name) => Ty::object(class),
            Hint::Outside(name, _) if name == "Source" && library::contains(site.span.file) => parts(self)?.remove(0),
            Hint::Outside(name, _) => {
                let arguments = parts(self);
                match arguments.and_then(|arguments| self.builtin_ty(name, &arguments, site)) {
                    Ok(Some(ty)) => ty,
                    Err(fault) if !self.is_open() || !self.is_python(site.span.file) && fault.is_type_error() => {
                        return Err(fault);
                    }
                    _ if self.is_open() => self.slots.catalog.outside(hint.clone()),
                    _ => {
                        return Err(Fault::unsupported(
                            site.span,
                            format!("the type `{}` of {}", self.text(site.span), site.what),
                        ));
                    }
                }
            }
        })
    }

    fn any(&self, site: Site) -> Lowering<Ty> {
        match self.mode {
            Mode::Static | Mode::Closed => Err(dynamic(site.span, site.what)),
            Mode::Dynamic => Ok(Ty::Dynamic),
            Mode::Open => Ok(Ty::Any),
        }
    }

    /// One type for each class among the values.
    fn literals(&self, values: &[Constant]) -> Vec<Ty> {
        let of_class = |class: Ty| {
            let alike = Vec::from_iter(values.iter().filter(|it| Ty::of(it) == class).cloned());
            (!alike.is_empty()).then(|| if self.is_open() { Ty::Literal(alike.into()) } else { class })
        };
        [Ty::Bool, Ty::Int, Ty::Str, Ty::Bytes].into_iter().filter_map(of_class).collect()
    }

    /// Nothing for a class that has no model.
    fn builtin_ty(&mut self, name: &str, arguments: &[Ty], site: Site) -> Lowering<Option<Ty>> {
        let in_library = library::contains(site.span.file);
        let stand_in = if name == "range" { "range_" } else { name };
        if self.is_dynamic()
            && (in_library || name == "range")
            && let Some(class) = self.library_class(stand_in)
        {
            return Ok(Some(Ty::object(class)));
        }
        let Some(class) = Known::named(if in_library && matches!(name, "Items" | "Rest") { "list" } else { name })
        else {
            return match crate::body::is_undefined(name) && !self.is_python(site.span.file) {
                true => Err(Fault::type_error(site.span, format!("the type '{name}' is not defined"))),
                false => Ok(None),
            };
        };
        let interface = Interface::named(class);
        let is_container =
            interface.is_some() || matches!(class, Known::List | Known::Set | Known::Dict | Known::Tuple);
        let is_loose =
            arguments.is_empty() || arguments.iter().any(|it| self.slots.any_part(it, |ty| *ty == Ty::Dynamic));
        let unknown = [Ty::Any, Ty::Any];
        let arguments = match class {
            Known::Tuple if self.is_dynamic() => return Ok(Some(Ty::Dynamic)),
            // Such a place takes a container of any type, which could not be converted without a copy.
            _ if is_container && self.is_dynamic() && !in_library && (is_loose || interface.is_some()) => {
                return Ok(Some(LOOSE));
            }
            _ if interface.is_some_and(|it| it != Interface::Sequence) && !self.is_open() => {
                return self.any(site).map(Some);
            }
            Known::Dict | Known::Mapping | Known::MutableMapping if arguments.is_empty() => {
                self.any(site).map(|_| &unknown[..])?
            }
            _ if is_container && arguments.is_empty() => self.any(site).map(|_| &unknown[..1])?,
            _ => arguments,
        };
        let is_open = self.has_unions();
        let mut table = |key: &Ty, value: Option<&Ty>| {
            let key = self.key_type(key, site.span)?;
            Ok::<_, Fault>(value.map_or(Ty::Set(key.clone()), |value| Ty::Dict(key, Rc::new(value.clone()))))
        };
        Ok(Some(match (class, arguments) {
            (Known::Int, []) => Ty::Int,
            (Known::Float, []) => Ty::Float,
            (Known::Bool, []) => Ty::Bool,
            (Known::Str, []) => Ty::Str,
            (Known::Bytes, []) => Ty::Bytes,
            (Known::List, [item]) => Ty::list(item.clone()),
            (Known::Set, [key]) => table(key, None)?,
            (Known::Dict, [key, value]) => table(key, Some(value))?,
            (Known::Tuple, [item]) => Wrapper::Tuple.of(Ty::list(item.clone())),
            (Known::Deque, [item]) => Wrapper::Deque.of(Ty::list(item.clone())),
            (Known::FrozenSet, [key]) => Wrapper::FrozenSet.of(table(key, None)?),
            (Known::Counter, [key]) => Wrapper::Counter.of(table(key, Some(&Ty::Int))?),
            (Known::DefaultDict, [key, value]) if let Some(index) = factory(value.builtin_name()) => {
                Wrapper::DefaultDict(index).of(table(key, Some(value))?)
            }
            (Known::OrderedDict, [key, value]) if is_open => Wrapper::OrderedDict.of(table(key, Some(value))?),
            (Known::Mapping | Known::MutableMapping, [key, value]) if let Some(it) = interface => {
                Wrapper::View(it).of(table(key, Some(value))?)
            }
            (Known::AbstractSet | Known::MutableSet, [key]) if let Some(it) = interface => {
                Wrapper::View(it).of(table(key, None)?)
            }
            (Known::Mapping | Known::MutableMapping, _) => return Ok(None),
            (_, [item]) if let Some(interface) = interface => Wrapper::View(interface).of(Ty::list(item.clone())),
            (Known::RawBuffer, [cell]) if self.options.allows_raw => {
                Ty::list(self.union_of(&[cell.clone(), Ty::None], site)?)
            }
            (Known::RawBytes, []) if self.options.allows_raw => crate::body::byte_buffer(),
            _ if is_builtin_class(class) => {
                return Err(Fault::type_error(site.span, format!("wrong number of type arguments for '{name}'")));
            }
            _ => return Ok(None),
        }))
    }

    pub fn union_of(&mut self, members: &[Ty], site: Site) -> Lowering<Ty> {
        let union = members[1..].iter().fold(members[0].clone(), |union, member| self.slots.join(&union, member));
        match union {
            _ if members.contains(&LOOSE) => Ok(LOOSE),
            Ty::Dynamic if !self.is_dynamic() => Err(dynamic(site.span, site.what)),
            // Two containers of one kind gave an `Any`, which stands for one of them and not for every value.
            Ty::Union(all) if all.contains(&Ty::Any) && !members.iter().any(|it| it.members().contains(&Ty::Any)) => {
                let other = self.slots.catalog.outside(Hint::unknown_object());
                Ok(Ty::any_of(
                    all.iter().filter(|it| **it != Ty::Any && **it != other).cloned().chain([other.clone()]).collect(),
                ))
            }
            _ => Ok(union),
        }
    }

    /// The type, unless it is known to be one that cannot be a key.
    pub fn key_type(&mut self, key: &Ty, span: Span) -> Lowering<Rc<Ty>> {
        if self.is_closed() {
            return Ok(Rc::new(key.clone()));
        }
        let is_wide = self.is_open();
        let is_key = match self.slots.read(key) {
            None | Some(Ty::Int | Ty::Bool | Ty::Str) => true,
            Some(Ty::Dynamic) => self.is_dynamic(),
            Some(Ty::Any) => self.is_open(),
            Some(Ty::Tuple(items)) if items.iter().any(|it| self.is_keyed_by_value(it)) => false,
            Some(object @ (Ty::Object(..) | Ty::Wrapper(..))) if self.is_keyed_by_value(&object) => true,
            Some(Ty::Tuple(items)) => {
                items.iter().try_for_each(|item| self.key_type(item, span).map(drop)).map(|()| true)?
            }
            Some(Ty::Float | Ty::Bytes | Ty::Literal(_) | Ty::Class(_)) => is_wide,
            Some(Ty::Enum(class)) => self.is_hashed_by_identity(class),
            Some(Ty::Object(class, _)) => self.is_hashed_by_identity(class) && is_wide,
            // Members that can equal each other would be different keys.
            Some(Ty::Union(members)) => {
                let is_apart = |it: &Ty| matches!(it, Ty::Str | Ty::Bytes | Ty::None | Ty::Int | Ty::Literal(_));
                self.is_open()
                    && members.iter().all(is_apart)
                    && !members.iter().any(|it| it.shape() == Ty::Bool.shape())
            }
            Some(_) => false,
        };
        if is_key {
            Ok(Rc::new(key.clone()))
        } else {
            Err(Fault::unsupported(span, format!("a key of type {}", self.type_name(key))))
        }
    }

    /// Whether two objects of the type can be one key.
    pub fn is_keyed_by_value(&mut self, ty: &Ty) -> bool {
        if self.is_frozen_collection(ty) {
            return self.is_open();
        }
        let Some(Ty::Object(class, _)) = self.slots.read(ty) else { return false };
        self.is_open() && !self.is_hashed_by_identity(class) && self.project[class].kind != ClassKind::TypedDict
    }

    /// Whether the type is a frozenset, or a tuple of any length, of ints and strings.
    fn is_frozen_collection(&mut self, ty: &Ty) -> bool {
        let Some(Ty::Wrapper(Wrapper::Tuple | Wrapper::FrozenSet, contents)) = self.slots.read(ty) else {
            return false;
        };
        !self.slots.any_part(contents.parts()[0], |it| !matches!(it, Ty::Int | Ty::Str | Ty::Bytes | Ty::Tuple(_)))
    }

    /// Whether the type is a tuple, a frozenset or a frozen dataclass whose parts always have a hash.
    pub fn has_derived_hash(&mut self, ty: &Ty) -> bool {
        if self.is_frozen_collection(ty) {
            return true;
        }
        let (Some(Ty::Object(class, _)), project) = (self.slots.read(ty), self.project) else { return false };
        let is_derived = match project[class].dataclass {
            Some(options) => options.frozen && project.member(class, "__eq__") == Some(Member::Derived(class)),
            None => project[class].kind == ClassKind::NamedTuple && project.member(class, "__eq__").is_none(),
        };
        let is_unhashable = |ty: &Ty| {
            !matches!(
                ty,
                Ty::Bool
                    | Ty::Int
                    | Ty::Float
                    | Ty::Str
                    | Ty::Bytes
                    | Ty::None
                    | Ty::Literal(_)
                    | Ty::Enum(_)
                    | Ty::Tuple(_)
                    | Ty::Union(_)
            )
        };
        is_derived
            && project[class].descendants.len() == 1
            && project.member(class, "__hash__").is_none()
            && project.data_fields(class).iter().all(|field| {
                self.field(class, field.name)
                    .and_then(|it| it.ty.ok())
                    .is_some_and(|ty| !self.slots.any_part(&ty, is_unhashable))
            })
    }

    pub fn is_hashed_by_identity(&self, class: ClassId) -> bool {
        self.project.instances(class).into_iter().all(|it| {
            matches!(self.project[it].kind, ClassKind::Plain | ClassKind::Enum(_))
                && ["__eq__", "__hash__"].iter().all(|name| self.project.member(it, name).is_none())
        })
    }

    /// In `counts: dict[str, int] = defaultdict(int)` the value says more than the annotation, which is in `body`.
    pub fn with_class_of_value(&self, annotated: Ty, annotation: &Expr, file: FileId, body: &[Stmt]) -> Ty {
        let wrapper = || {
            let Ty::Dict(_, value) = &annotated else { return None };
            let all = silu_syntax::names::mentioned_in(body).annotations;
            let assign = all.into_iter().find(|assign| std::ptr::eq(&*assign.annotation, annotation))?;
            self.dict_made_by(file, assign.value.as_deref()?, value)
        };
        wrapper().map_or(annotated.clone(), |wrapper| wrapper.of(annotated))
    }

    /// The subclass of `dict` that the expression makes, for values of this type.
    pub fn dict_made_by(&self, file: FileId, expr: &Expr, values: &Ty) -> Option<Wrapper> {
        let call = expr.as_call_expr()?;
        match self.project.known(file, &call.func)? {
            Known::Counter if *values == Ty::Int => Some(Wrapper::Counter),
            Known::OrderedDict if self.has_unions() => Some(Wrapper::OrderedDict),
            Known::DefaultDict => {
                factory(self.project.known(file, call.arguments.args.first()?)?.name()).map(Wrapper::DefaultDict)
            }
            _ => None,
        }
    }

    /// As far as the type is known.
    pub fn hint_of(&mut self, ty: &Ty) -> Hint {
        let Some(ty) = self.slots.read(ty) else { return Hint::Any };
        let parts = Vec::from_iter(ty.parts().into_iter().map(|part| self.hint_of(part)));
        match &ty {
            Ty::None => Hint::None,
            Ty::Tuple(_) => Hint::Tuple(parts),
            Ty::Union(_) => Hint::union(parts),
            _ if let Some(name) = self.modelled(&ty) => Hint::named(name),
            Ty::Object(class, arguments) => Hint::Class(*class, arguments.to_vec()),
            Ty::Enum(class) => Hint::Class(*class, Vec::new()),
            Ty::Class(class) => Hint::Type(Hint::Class(*class, Vec::new()).into()),
            Ty::Literal(values) => Hint::Literal(values.to_vec()),
            Ty::Wrapper(Wrapper::Counter, _) => {
                Hint::Outside(Known::Counter.name().into(), parts[0].parts()[..1].into())
            }
            Ty::Wrapper(wrapper, _) => Hint::Outside(wrapper.class().name().into(), parts[0].parts().into()),
            Ty::Outside(_, hint) => (**hint).clone(),
            Ty::Tracked(id, _) => self.hint_of_tracked(&self.slots.catalog.tracked[id.0].0.clone(), &parts[0]),
            Ty::Generator(..) | Ty::NotImplemented | Ty::Any | Ty::Dynamic | Ty::Slot(_) => Hint::Any,
            Ty::Bool | Ty::Int | Ty::Float | Ty::Str | Ty::Bytes | Ty::List(_) | Ty::Dict(..) | Ty::Set(_) => {
                Hint::Outside(ty.builtin_name().into(), parts)
            }
        }
    }

    pub fn hint_name(&self, hint: &Hint) -> String {
        match hint {
            Hint::Outside(name, _) => name.trim_start_matches("typing.").into(),
            Hint::Class(class, _) => self.project[*class].name.clone(),
            _ => "object".into(),
        }
    }
}
