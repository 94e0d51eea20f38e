//! The variables of modules and classes, and the hidden ones that hold default arguments.

use ruff_python_ast::Expr;
use ruff_text_size::Ranged;
use rustc_hash::{FxHashMap, FxHashSet};
use silu_ir::{FileId, FunctionId, GlobalId, Origin};
use silu_semantic::{Access, ClassId, Context, Unit, Variable};
use silu_syntax::span_in;

use crate::fault::{Fault, Lowering};
use crate::hints::is_callable;
use crate::hints::{Site, is_vague};
use crate::horizon::State;
use crate::signature::{DefaultValue, Signature};
use crate::ty::Ty;
use crate::world::{Source, World};
use crate::wrappers::{Interface, Wrapper};
use silu_semantic::Def;
use silu_semantic::Hint;

#[derive(Default)]
pub struct Globals<'a> {
    pub entries: Vec<Global>,
    /// What the initializers compute.
    pub values: Vec<&'a Expr>,
    ids: FxHashMap<Variable, GlobalId>,
    /// What the names of functions with the project's own decorators hold.
    decorated: FxHashMap<Def<'a>, GlobalId>,
    /// The defaults of data fields that no class attribute holds, by the class that declares them.
    pub field_defaults: FxHashMap<(ClassId, &'a str), DefaultValue<'a>>,
    environment: Option<GlobalId>,
    /// The names and attributes that code which is not understood does more with than look into.
    pub named_unseen: FxHashSet<String>,
    /// The class attributes that are assigned through a class held in a variable.
    pub rebound_unseen: FxHashSet<String>,
}

pub struct Global {
    pub name: String,
    /// Nothing for one that holds a default argument.
    pub variable: Option<Variable>,
    pub ty: Lowering<Ty>,
    pub initializer: Option<FunctionId>,
    pub stays_set: bool,
    pub is_default: bool,
    /// All the code that may bind or change it has been demanded.
    has_its_users: bool,
}

impl<'a> World<'a> {
    pub fn global(&mut self, variable: &Variable) -> GlobalId {
        if let Some(id) = self.globals.ids.get(variable) {
            return *id;
        }
        let Variable { file, class, ref name } = *variable;
        let bindings = self.project.bindings(variable, file == self.entry);
        let context = class.map_or(Context::of_file(file), |class| Context::of_class(self.project, class));
        let declared = bindings.annotation.and_then(|it| Some((it, self.project.declared(it, context)?)));
        let ty = match declared {
            Some((_, silu_semantic::Hint::Type(_)))
                if self.ignores_annotations(file) && self.is_open() && bindings.is_set_on_import =>
            {
                Ok(self.slots.fresh())
            }
            // The value says more.
            Some((_, hint))
                if self.ignores_annotations(file)
                    && bindings.only_value.is_some_and(|(value, _)| says_more(value, &hint)) =>
            {
                Ok(self.slots.fresh())
            }
            Some((annotation, hint)) => {
                // A table of functions holds only those that the project puts in.
                let is_closed = self.is_open() && bindings.only_value.is_some_and(|it| is_filled_display(it.0));
                let own = [("<function>", if is_closed { self.slots.fresh() } else { Ty::None })];
                let as_own = |part: &Hint| {
                    (is_closed && is_callable(part)).then(|| Hint::Variable(own[0].0.into(), Hint::Any.into()))
                };
                let hint = self.with_receiver(&hint, class).substitute(&as_own);
                let what = format!("'{name}'");
                let ty = self.ty_of(
                    &hint,
                    Site { takes_functions: true, type_arguments: &own, ..Site::of(file, annotation, &what) },
                );
                let body = class.map_or(self.project.body(file), |class| &self.project[class].def.body);
                let is_fixed = bindings.only_value.is_some() && self.has_unions();
                ty.map(|ty| if is_fixed { self.with_class_of_value(ty, annotation, file, body) } else { ty })
            }
            None => Ok(self.slots.fresh()),
        };
        let id = self.add_global(name.clone(), Some(variable.clone()), ty.clone(), bindings.stays_set);
        self.globals.ids.insert(variable.clone(), id);
        self.globals.entries[id.index()].is_default =
            bindings.only_value.is_some() && class.is_some_and(|it| self.project.data_field(it, name).is_some());
        bindings.only_value.into_iter().for_each(|(value, _)| self.add_initializer(id, file, class, value));
        if let (true, true, Ok(ty)) = (bindings.is_reflected, self.is_open(), &ty) {
            let span = span_in(file, bindings.only_value.map_or(Default::default(), |it| it.0.range()));
            let unknown =
                self.unmodelled(Fault::unsupported(span, format!("setting '{name}' through a computed name")));
            self.slots.widen(ty, &unknown);
        }
        id
    }

    /// A global that no source can name.
    pub fn hidden_global(
        &mut self,
        name: String,
        ty: Ty,
        (file, class): (FileId, Option<ClassId>),
        value: &'a Expr,
    ) -> GlobalId {
        let id = self.add_global(name, None, Ok(ty), true);
        self.add_initializer(id, file, class, value);
        id
    }

    /// A number that stands for all that the environment holds. Outside code may change it.
    pub fn environment(&mut self) -> GlobalId {
        if self.globals.environment.is_none() {
            self.globals.environment = Some(self.add_global("os.environ".into(), None, Ok(Ty::Int), true));
        }
        self.globals.environment.expect("it was just made")
    }

    /// The global that holds what the function's decorators make of it.
    pub fn decorated(&mut self, def: Def<'a>) -> GlobalId {
        if !self.globals.decorated.contains_key(&def) {
            let (name, ty) = (self.project.name_of(def), self.slots.fresh());
            let global = self.add_global(name.clone(), None, Ok(ty.clone()), true);
            let id =
                self.add_routine(format!("<{name}>"), Origin::Initializer(global), def.span(), Source::Decorated(def));
            self.routine_mut(id).signature = Ok(Signature::of(Vec::new(), ty));
            self.globals.entries[global.index()].initializer = Some(id);
            self.globals.decorated.insert(def, global);
        }
        self.globals.decorated[&def]
    }

    pub fn add_global(
        &mut self,
        name: String,
        variable: Option<Variable>,
        ty: Lowering<Ty>,
        stays_set: bool,
    ) -> GlobalId {
        self.globals.entries.push(Global {
            name,
            variable,
            ty,
            initializer: None,
            stays_set,
            is_default: false,
            has_its_users: false,
        });
        GlobalId(self.globals.entries.len() as u32 - 1)
    }

    fn add_initializer(&mut self, global: GlobalId, file: FileId, class: Option<ClassId>, value: &'a Expr) {
        let entry = &self.globals.entries[global.index()];
        let (name, signature) = (format!("<{}>", entry.name), entry.ty.clone().map(|ty| Signature::of(Vec::new(), ty)));
        let source = Source::Value(self.globals.values.len());
        let id = self.add_routine(name, Origin::Initializer(global), span_in(file, value.range()), source);
        self.globals.values.push(value);
        (self.routine_mut(id).signature, self.routine_mut(id).class) = (signature, class);
        self.globals.entries[global.index()].initializer = Some(id);
    }

    /// The global's type. Asking for it demands the code that decides that type, and whether it is a constant.
    pub fn global_type(&mut self, global: GlobalId) -> Lowering<Ty> {
        let Global { ref variable, ref ty, initializer, has_its_users, .. } = self.globals.entries[global.index()];
        let (variable, ty) = (variable.clone(), ty.clone()?);
        initializer.into_iter().for_each(|id| _ = self.demand(id));
        let can_change = Ty::can_change;
        let Some(variable) = variable.filter(|_| !has_its_users && self.is_open()) else { return Ok(ty) };
        let is_inferred = self.slots.is_open(&ty);
        if !self.slots.any_part(&ty, can_change) && (initializer.is_some() || !is_inferred) {
            return Ok(ty);
        }
        self.globals.entries[global.index()].has_its_users = self.slots.any_part(&ty, can_change);
        // Looking into one of these changes it.
        let inner = self.slots.read(&ty).filter(|ty| {
            !matches!(
                ty,
                Ty::Wrapper(Wrapper::DefaultDict(_) | Wrapper::View(Interface::Iterator | Interface::Iterable), _)
            )
        });
        let inner = inner.map(|ty| if ty.is_wrapper() { ty.parts()[0].clone() } else { ty });
        let is_flat = inner.is_some_and(|ty| {
            !matches!(ty, Ty::Object(..) | Ty::Tracked(..))
                && !ty.parts().into_iter().any(|it| self.slots.any_part(it, can_change))
        });
        let matters = |access| match access {
            Access::Store(_) | Access::Delete => initializer.is_none() && is_inferred,
            Access::Change | Access::Escape => true,
            Access::Inspect => !is_flat,
            Access::Import => false,
        };
        let uses = self.project.uses_of(&variable).into_iter().map(|it| it.1).filter(|it| matters(it.access));
        let mut units = Vec::from_iter(uses.map(|it| (it.unit, it.access.binds())));
        units.extend(initializer.is_none().then_some((Unit::Module(variable.file), true)));
        units.into_iter().for_each(|(unit, binds)| self.demand_decider(unit, State::Global(global), binds));
        Ok(ty)
    }

    pub fn declared_global(&self, variable: &Variable) -> Option<GlobalId> {
        self.globals.ids.get(variable).copied()
    }
}

/// Whether a constant's type is better inferred from this value than taken from its annotation. A display needs the
/// annotation for its items.
fn says_more(value: &Expr, hint: &silu_semantic::Hint) -> bool {
    let is_display = matches!(value, Expr::List(_) | Expr::Dict(_) | Expr::Set(_));
    silu_syntax::shapes::is_literal(value) || (is_vague(hint) && !is_display)
}

fn is_filled_display(value: &Expr) -> bool {
    value.as_dict_expr().is_some_and(|it| !it.is_empty()) || value.as_list_expr().is_some_and(|it| !it.is_empty())
}
