//! The fields of objects. Each is declared when it is first used, together with the code that decides its type.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use ruff_python_ast::Expr;
use rustc_hash::{FxHashMap, FxHashSet};
use silu_semantic::{Access, Built, ClassId, ClassKind, Context, FieldDefault, Hint, Member, Owner, Unit, Use, stubs};

use crate::fault::{Fault, Lowering};
use crate::hints::Site;
use crate::horizon::State;
use crate::ty::Ty;
use crate::world::World;

#[derive(Clone)]
pub struct Field {
    pub name: String,
    /// Among the fields of its family.
    pub index: usize,
    pub ty: Lowering<Ty>,
    /// The index of the field that says whether an object has this one, unless all surely do.
    pub flag: Option<usize>,
    pub is_stable: bool,
    /// What its annotation says, and the class that has that.
    pub declared: Option<(ClassId, Hint)>,
    /// A slot that is empty for as long as no code is seen to store the field, so that a class's value stands alone.
    pub is_stored: Ty,
    /// Neither reflection nor an outside base may set it.
    pub is_in_sight: bool,
    pub owners: Vec<ClassId>,
}

#[derive(Default)]
pub struct Fields {
    /// By the first class of the family.
    pub of_family: FxHashMap<ClassId, Vec<Field>>,
    found: FxHashMap<(ClassId, String), Option<usize>>,
    built: FxHashMap<ClassId, Rc<Built>>,
    /// The attributes that code which is not understood may store to, and those whose containers it may fill.
    stored_unseen: FxHashMap<String, Vec<Ty>>,
    filled_unseen: FxHashMap<String, Ty>,
    /// By family. See [`World::is_added`].
    added: FxHashMap<(ClassId, String), Ty>,
    /// The attributes that are read on values of unknown type.
    pub read_unseen: FxHashSet<String>,
    /// The classes that the program has as values.
    pub class_values: FxHashSet<ClassId>,
}

impl Fields {
    pub fn is_stored_unseen(&self, name: &str) -> bool {
        self.stored_unseen.contains_key(name)
    }

    pub fn is_used_unseen(&self, name: &str) -> bool {
        self.filled_unseen.contains_key(name) || self.read_unseen.contains(name)
    }
}

impl<'a> World<'a> {
    pub fn built(&mut self, class: ClassId) -> Rc<Built> {
        let is_careful = self.is_beyond_static();
        let built = || match self.project.built(class) {
            Built { early_use: Some(_), .. } if is_careful => Built { sure: Default::default(), early_use: None },
            built => built,
        };
        self.fields.built.entry(class).or_insert_with(|| built().into()).clone()
    }

    /// In a program that is run, the index of the hidden field of an exception, and its builtin base.
    pub fn exception_field(&mut self, class: ClassId) -> Option<(usize, &'a str)> {
        let is_exception = |base: &&str| stubs::is_subclass(base, "BaseException");
        let base = self.project[class].outside_bases().find(is_exception).filter(|_| self.is_beyond_static())?;
        Some((self.hidden_field(class, "<exception>", false, Self::raised_ty).index, base))
    }

    /// A field of the whole family, which no source names.
    pub fn hidden_field(
        &mut self,
        class: ClassId,
        name: &str,
        has_flag: bool,
        ty: impl FnOnce(&mut Self) -> Ty,
    ) -> Field {
        self.field(class, name);
        let family = self.project[class].family;
        if let Some(known) = self.fields.of_family[&family].iter().find(|it| it.name == name) {
            return known.clone();
        }
        let (ty, fields) = (Ok(ty(self)), self.fields.of_family.get_mut(&family).expect("the family was entered"));
        let (index, flag) = (fields.len(), has_flag.then_some(fields.len() + 1));
        let field = Field {
            name: name.into(),
            index,
            ty,
            flag,
            is_stable: false,
            declared: None,
            is_stored: Ty::None,
            is_in_sight: false,
            owners: Vec::new(),
        };
        let flag = flag.map(|index| Field {
            name: format!("{name} is set"),
            index,
            ty: Ok(Ty::Bool),
            flag: None,
            ..field.clone()
        });
        fields.extend([field.clone()].into_iter().chain(flag));
        field
    }

    /// A slot that is empty for as long as no code is seen to give an object of the family an attribute that its class lacks.
    pub fn is_added(&mut self, class: ClassId, name: &str) -> Ty {
        let key = (self.project[class].family, name.into());
        self.fields.added.entry(key).or_insert_with(|| self.slots.fresh_flag()).clone()
    }

    /// In a program that is run, the field for an attribute that code outside the class gives to objects of its family.
    pub fn added_field(&mut self, class: ClassId, name: &str) -> Option<Field> {
        let is_added = self.is_closed().then(|| self.is_added(class, name))?;
        self.slots.read(&is_added)?;
        let field = self.hidden_field(class, &format!("<{name}>"), true, |world| world.slots.fresh());
        self.fields.found.insert((class, name.into()), Some(field.index));
        Some(field)
    }

    /// The index and the type of the hidden field that holds the list, dict, set or string that an instance also is.
    pub fn builtin_field(&mut self, class: ClassId) -> Option<(usize, Ty)> {
        let (project, family) = (self.project, self.project[class].family);
        let base = project[class].outside_bases().find(|it| matches!(*it, "list" | "dict" | "set" | "str"))?;
        if self.is_closed() && base != "str" {
            let field =
                self.hidden_field(class, silu_ir::Field::BUILTIN, false, |world| match (base, world.slots.fresh()) {
                    ("list", item) => Ty::list(item),
                    ("set", key) => Ty::Set(key.into()),
                    (_, key) => Ty::Dict(key.into(), world.slots.fresh().into()),
                });
            return Some((field.index, field.ty.ok()?));
        }
        let is_plain = project[class].kind == ClassKind::Plain
            && ["__missing__", "__new__"]
                .iter()
                .all(|name| !matches!(project.member(class, name), Some(Member::Method(_) | Member::Unmodelled(_))));
        let ty = (is_plain && self.is_open()).then(|| self.open_ty(&project.outside_base(class, base)))?;
        // Any key can be stored by outside code, where the model takes only some.
        if ty.is_opaque() || matches!(&ty, Ty::Dict(key, _) | Ty::Set(key) if **key == Ty::Any) {
            return None;
        }
        let (name, owners) = (
            silu_ir::Field::BUILTIN.to_string(),
            vec![project.ancestors(class).rfind(|it| project[*it].outside_bases().any(|it| it == base))?],
        );
        self.field(class, &name);
        let fields = self.fields.of_family.get_mut(&family).expect("the family was entered");
        let known = fields.iter().position(|it| it.name == name && it.ty.as_ref().is_ok_and(|it| *it == ty));
        let index = known.unwrap_or(fields.len());
        let field = Field {
            name,
            index,
            ty: Ok(ty.clone()),
            flag: None,
            is_stable: true,
            declared: None,
            is_stored: Ty::None,
            is_in_sight: false,
            owners,
        };
        fields.extend(known.is_none().then_some(field));
        Some((index, ty))
    }

    /// The field that an instance of exactly this class may have.
    pub fn field(&mut self, class: ClassId, name: &str) -> Option<Field> {
        let (family, key) = (self.project[class].family, (class, name.to_string()));
        if !self.fields.found.contains_key(&key) {
            // A plain dataclass is made from its fields in order, so those come first.
            if let Entry::Vacant(fields) = self.fields.of_family.entry(family) {
                fields.insert(Vec::new());
                for field in self.project.data_fields(family).into_iter().filter(|it| !it.is_init_only) {
                    self.field(family, field.name);
                }
            }
            let owners = self.project.field_owners(class, name);
            let known = self.fields.of_family[&family]
                .iter()
                .position(|it| it.name == name && it.owners == owners && !owners.is_empty());
            let index = known.or_else(|| (!owners.is_empty()).then(|| self.declare_field(family, name, owners)));
            self.fields.found.insert(key.clone(), index);
        }
        Some(self.fields.of_family[&family][self.fields.found[&key]?].clone())
    }

    fn declare_field(&mut self, family: ClassId, name: &str, owners: Vec<ClassId>) -> usize {
        let project = self.project;
        let classes = Vec::from_iter(owners.iter().flat_map(|owner| project.instances(*owner)));
        let concerns = |it: &&Use| match it.owner {
            Owner::Instance(class) => owners.iter().any(|owner| project.are_related(*owner, class)),
            owner => matches!(owner, Owner::Other(_)),
        };
        let uses = Vec::from_iter(project.uses(name).iter().filter(concerns).copied());
        let stores = Vec::from_iter(uses.iter().filter(|it| it.access.binds()).copied());
        let set_unseen = Vec::from_iter(classes.iter().filter_map(|class| self.set_unseen(*class, name)));
        let is_unseen = !set_unseen.is_empty();
        let (ty, declared) = self.field_type(name, &owners, &stores);
        let is_inferred = declared.as_ref().is_none_or(|(_, hint)| hint.any_part(&crate::hints::is_callable));
        let has_class_value = owners.iter().all(|it| {
            matches!(project.member(*it, name), Some(Member::Variable(_))) && project.data_field(*it, name).is_none()
        });
        let is_stored =
            match has_class_value && !is_unseen && !stores.iter().any(|it| matches!(it.owner, Owner::Instance(_))) {
                true => self.slots.fresh_flag(),
                false => Ty::None,
            };
        let decides = |it: &&Use| match it.access {
            Access::Store(_) | Access::Delete => is_inferred || has_class_value,
            Access::Change => is_inferred,
            Access::Escape => is_inferred && matches!(it.owner, Owner::Instance(_)),
            Access::Inspect | Access::Import => false,
        };
        let place = State::Field(family, self.fields.of_family[&family].len());
        let (storing, changing): (Vec<&Use>, Vec<&Use>) = uses.iter().filter(decides).partition(|it| it.access.binds());
        let is_elsewhere = |it: &Use<'a>| owners.iter().all(|owner| project.is_on_other_class(it, *owner));
        storing.into_iter().filter(|it| !is_elsewhere(it)).for_each(|it| self.demand_decider(it.unit, place, true));
        if let Ok(ty) = &ty {
            self.demand_changers(changing.into_iter().map(|it| it.unit).collect(), place, ty);
        }
        let in_constructor = |it: &Use| matches!((it.owner, it.unit), (Owner::Instance(_), Unit::Def(def)) if matches!(def.syntax.name.as_str(), "__init__" | "__post_init__"));
        let mut starts = ["__init__", "__post_init__"].iter().flat_map(|it| project.uses(it));
        let starts_again =
            starts.any(|it| matches!(it.owner, Owner::Instance(_)) && concerns(&it) && !in_constructor(it));
        let is_stable = !is_unseen
            && !classes.iter().any(|class| project.is_copied_into(*class))
            && !starts_again
            && project[family].kind != ClassKind::TypedDict
            && stores.iter().all(in_constructor);
        let needs_flag = !classes.iter().all(|class| self.built(*class).sure.contains(name));
        let fields = self.fields.of_family.get_mut(&family).expect("the family was entered");
        let (index, name) = (fields.len(), name.to_string());
        let field = Field {
            name,
            index,
            ty,
            flag: needs_flag.then_some(index + 1),
            is_stable,
            declared,
            is_stored,
            is_in_sight: !is_unseen,
            owners,
        };
        let flag = Field {
            name: format!("{} is set", field.name),
            index: index + 1,
            ty: Ok(Ty::Bool),
            flag: None,
            ..field.clone()
        };
        fields.extend([field.clone()].into_iter().chain(needs_flag.then_some(flag)));
        for stored in set_unseen.iter().chain(&self.fields.stored_unseen.get(&field.name).cloned().unwrap_or_default())
        {
            self.open_up(&field, stored);
        }
        if let Some(stored) = self.fields.filled_unseen.get(&field.name).cloned() {
            self.open_items(&field, &stored);
        }
        index
    }

    /// What reflection or an outside base may store in the field.
    fn set_unseen(&mut self, class: ClassId, name: &str) -> Option<Ty> {
        let (project, info) = (self.project, &self.project[class]);
        let declared = info.outside_bases().find_map(|base| stubs::attribute(&Hint::named(base), name));
        let what = match declared {
            _ if project.is_reflected(class) && (!self.is_open() || project.is_reflected_with_types(class)) => {
                format!("setting attributes of '{}' through computed names", info.name)
            }
            _ if let Some(base) = info.outside_bases().find(|base| stubs::entity(base).is_none()) => {
                format!("what the base `{base}` stores")
            }
            None | Some(stubs::Attribute::Value(_)) if project.is_reflected(class) => return Some(Ty::Any),
            Some(stubs::Attribute::Value(hint)) if self.is_open() => return Some(self.open_ty(&hint)),
            Some(_) if !self.is_open() => return None,
            Some(_) => format!("replacing the inherited `{name}`"),
            None => return None,
        };
        Some(self.unmodelled(Fault::unsupported(info.span(), what)))
    }

    fn field_type(
        &mut self,
        name: &str,
        owners: &[ClassId],
        stores: &[Use<'a>],
    ) -> (Lowering<Ty>, Option<(ClassId, Hint)>) {
        let project = self.project;
        let annotations = owners
            .iter()
            .flat_map(|it| project.field_annotations(*it, name).into_iter().map(move |found| (*it, found)));
        let hints = Vec::from_iter(
            annotations.filter_map(|(owner, (expr, context))| Some((owner, expr, project.declared(expr, context)?))),
        );
        let Some(&(owner, annotation, _)) = hints.first() else { return (Ok(self.slots.fresh()), None) };
        let (file, what) = (project[owner].file, format!("field '{name}'"));
        let own_stores = stores.iter().filter(|it| matches!(it.owner, Owner::Instance(_)));
        let values = Vec::from_iter(
            own_stores.map(|it| (it.unit.file(), if let Access::Store(value) = it.access { value } else { None })),
        );
        let takes_none = owners.iter().any(|it| self.is_given_none(*it, name));
        let hint = Hint::union(hints.iter().map(|it| it.2.clone()).chain(takes_none.then_some(Hint::None)));
        let ty = self
            .ty_of(
                &self.with_receiver(&hint, Some(owner)),
                Site { takes_functions: true, ..Site::of(file, annotation, &what) },
            )
            .map(|ty| {
                let made = |(file, value): &(_, Option<&Expr>)| match &ty {
                    Ty::Dict(_, items) => self.dict_made_by(*file, (*value)?, items),
                    _ => None,
                };
                let wrapper = values
                    .first()
                    .and_then(made)
                    .filter(|first| stores.len() == values.len() && values.iter().all(|it| made(it) == Some(*first)));
                self.declared(wrapper.map_or(ty.clone(), |wrapper| wrapper.of(ty)), true, file, None)
            });
        (ty, Some((owner, hint)))
    }

    /// `x: int = None` says less than the code does.
    pub fn is_given_none(&self, class: ClassId, name: &str) -> bool {
        let project = self.project;
        let default = project.data_field(class, name).and_then(|it| it.default);
        let concerns = |it: &Use| match it.owner {
            Owner::Instance(owner) => project.are_related(owner, class),
            Owner::Other(_) => project.names_family(it.unit.file(), class),
            Owner::Class(_) | Owner::None => false,
        };
        self.ignores_annotations(project[class].file)
            && (matches!(default, Some(FieldDefault::Value(Expr::NoneLiteral(_))))
                || project.uses(name).iter().filter(|it| self.stores_none(it)).any(concerns))
    }

    /// Whether the hash reads a field that is assigned again after the object is built.
    pub fn hash_may_change(&self, class: ClassId) -> bool {
        let project = self.project;
        let read = match project.member(class, "__hash__") {
            Some(Member::Method(def)) => {
                let attributes = silu_syntax::names::mentioned_in(def.body()).attributes;
                // One that it assigns itself only remembers the result.
                let is_cache = |name: &str| attributes.iter().any(|it| it.attr.as_str() == name && !it.ctx.is_load());
                Vec::from_iter(attributes.iter().map(|it| it.attr.as_str()).filter(|it| !is_cache(it)))
            }
            _ => project.data_fields(class).iter().map(|it| it.name).collect(),
        };
        let is_frozen =
            project[class].kind == ClassKind::NamedTuple || project[class].dataclass.is_some_and(|it| it.frozen);
        let changes = |it: &Use| match (it.owner, it.unit) {
            (Owner::Instance(owner), Unit::Def(def)) => {
                project.are_related(owner, class)
                    && !matches!(def.syntax.name.as_str(), "__init__" | "__post_init__" | "__setstate__")
            }
            (Owner::Other(_), unit) => project.names_family(unit.file(), class),
            _ => false,
        };
        !is_frozen && read.into_iter().flat_map(|name| project.uses(name)).any(|it| it.access.binds() && changes(it))
    }

    /// Whether the value is `None`, or an optional parameter that nothing tests.
    fn stores_none(&self, store: &Use<'a>) -> bool {
        match (store.access, store.unit, store.owner) {
            (Access::Store(Some(Expr::NoneLiteral(_))), ..) => true,
            (Access::Store(Some(Expr::Name(name))), Unit::Def(def), Owner::Instance(_))
                if let Some(parameter) = def.syntax.parameters.find(&name.id) =>
            {
                let hint = parameter.annotation().map(|it| self.project.hint(it, Context::of_def(def)));
                let is_optional = parameter.default().is_some_and(Expr::is_none_literal_expr)
                    || hint.is_some_and(|it| it.members().contains(&Hint::None));
                is_optional
                    && self
                        .project
                        .uses(&name.id)
                        .iter()
                        .filter(|it| it.unit == store.unit && it.owner == Owner::None)
                        .count()
                        == 1
            }
            _ => false,
        }
    }

    /// With the class in place of `Self`.
    pub fn with_receiver(&self, hint: &Hint, class: Option<ClassId>) -> Hint {
        hint.substitute(&|part| class.filter(|_| *part == Hint::Receiver).map(|class| Hint::Class(class, Vec::new())))
    }

    pub fn store_unseen(&mut self, name: &str, stored: &Ty) {
        let known = self.fields.stored_unseen.entry(name.into()).or_default();
        if !known.contains(stored) {
            known.push(stored.clone());
            self.fields_named(name).iter().for_each(|field| self.open_up(field, stored));
        }
    }

    pub fn fill_unseen(&mut self, name: &str, unknown: &Ty) {
        self.fields.filled_unseen.entry(name.into()).or_insert_with(|| unknown.clone());
        self.fields_named(name).iter().for_each(|field| self.open_items(field, unknown));
    }

    fn fields_named(&self, name: &str) -> Vec<Field> {
        let mut fields = Vec::from_iter(self.fields.of_family.values().flatten().filter(|it| it.name == name).cloned());
        fields.sort_by(|a, b| a.owners.cmp(&b.owners));
        fields
    }

    pub fn open_up(&mut self, field: &Field, stored: &Ty) {
        if self.is_open() {
            self.slots.widen(&field.is_stored, &Ty::None);
            field.ty.iter().for_each(|ty| self.slots.widen(ty, stored));
        }
    }

    pub fn open_items(&mut self, field: &Field, stored: &Ty) {
        field.ty.iter().for_each(|ty| self.slots.widen_items(ty, stored));
    }
}
