//! What the names that a file imports mean in it, and how the entry file would name what other files define.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashSet;
use silu_ir::{FileId, GlobalId};

use crate::modules::{KNOWN_MODULES, Module, Modules};
use crate::names::{Bind, How, bound_in, imported_name, mentioned_in};
use crate::scope::{Binding, Binds};
use crate::world::World;

/// What `from math import *` and `from typing import *` bind in CPython 3.11.
const MATH_NAMES: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist e \
    erf erfc exp exp2 expm1 fabs factorial floor fmod frexp fsum gamma gcd hypot inf isclose isfinite isinf isnan \
    isqrt lcm ldexp lgamma log log10 log1p log2 modf nan nextafter perm pi pow prod radians remainder sin sinh sqrt \
    tan tanh tau trunc ulp";
const TYPING_NAMES: &str = "AbstractSet Annotated Any AnyStr AsyncContextManager AsyncGenerator AsyncIterable \
    AsyncIterator Awaitable BinaryIO ByteString Callable ChainMap ClassVar Collection Concatenate Container \
    ContextManager Coroutine Counter DefaultDict Deque Dict Final ForwardRef FrozenSet Generator Generic Hashable IO \
    ItemsView Iterable Iterator KeysView List Literal LiteralString Mapping MappingView Match MutableMapping \
    MutableSequence MutableSet NamedTuple Never NewType NoReturn NotRequired Optional OrderedDict ParamSpec \
    ParamSpecArgs ParamSpecKwargs Pattern Protocol Required Reversible Self Sequence Set Sized SupportsAbs \
    SupportsBytes SupportsComplex SupportsFloat SupportsIndex SupportsInt SupportsRound TYPE_CHECKING Text TextIO \
    Tuple Type TypeAlias TypeGuard TypeVar TypeVarTuple TypedDict Union Unpack ValuesView assert_never assert_type \
    cast clear_overloads dataclass_transform final get_args get_origin get_overloads get_type_hints is_typeddict \
    no_type_check no_type_check_decorator overload reveal_type runtime_checkable";

/// A name that an import statement binds.
struct Imported<'a> {
    name: &'a str,
    binding: Binding<'a>,
    stmt: TextRange,
    by_star: bool,
}

/// `from m import x` gives the importer a variable of its own, which starts with the value that `m.x` has then.
#[derive(Clone, Copy)]
pub struct Copied<'a> {
    pub source: GlobalId,
    pub name: &'a str,
    pub by_star: bool,
}

/// By id: each name, and how code in the entry file's namespace would write it.
pub struct Spellings<'a> {
    pub globals: Vec<Vec<(&'a str, String)>>,
    pub classes: Vec<Vec<(&'a str, String)>>,
}

impl<'a> World<'a> {
    /// What `module.name` means.
    pub fn member(&self, module: &str, name: &str) -> Binding<'a> {
        let inner = format!("{module}.{name}");
        let file = self.modules.file_of(module).filter(|file| self.scope(*file).may_bind(name));
        match file {
            Some(file) => self.lookup(file, name),
            None if self.modules.contains(&inner) => Binding::Module(inner),
            None => Binding::Refused(format!("the module '{module}' has no attribute '{name}'")),
        }
    }

    /// Declares the names that top-level imports bind. Those that become variables are left in `binds` as assigned.
    pub fn declare_imports(
        &mut self,
        file: FileId,
        module: &'a Module,
        binds: &mut Binds<'a>,
        rebound: &FxHashSet<&str>,
    ) {
        let mut statements: Vec<&Stmt> = module.parsed.body().iter().collect();
        if self.is_dynamic {
            let nested = mentioned_in(module.parsed.body())
                .imports
                .into_iter()
                .filter(|it| !module.runs.contains_key(&it.range()));
            statements.extend(nested.filter(|stmt| imports_known_modules(stmt)));
        }
        let all: Vec<Imported> = statements.into_iter().flat_map(|it| self.imported_by(file, module, it)).collect();
        let mut seen = FxHashSet::default();
        for name in all.iter().map(|it| it.name).filter(|name| seen.insert(*name)) {
            if rebound.contains(name) {
                binds.add(Bind::from_outside(name), false);
            }
            let imports: Vec<&Imported> = all.iter().filter(|it| it.name == name).collect();
            let (first, last) = (imports[0], imports[imports.len() - 1]);
            let is_own = |bind: &&Bind| !imports.iter().any(|it| it.stmt.contains_range(bind.range));
            let own: Vec<Bind> = binds.of(name).filter(is_own).copied().collect();
            let is_uniform = imports.iter().all(|it| it.binding == last.binding);
            let is_variable = |it: &&Imported| matches!(it.binding, Binding::Global(_));
            let stays_same = match last.binding {
                Binding::Global(global) => is_uniform && self.globals[global.index()].initializer.is_some(),
                _ => is_uniform || imports[..imports.len() - 1].iter().all(|it| it.by_star),
            };
            let (binding, at) = match own[..] {
                [] if stays_same => (last.binding.clone(), if is_uniform { first } else { last }),
                [Bind { how: How::Def(_) | How::Declare, range, .. }]
                    if imports.iter().all(|it| it.by_star) && range.start() >= last.stmt.end() =>
                {
                    continue;
                }
                // As in `from math import *` and then `e = 1`. The prover would have to allow for either value.
                [_, ..]
                    if self.is_dynamic
                        && imports.iter().all(|it| it.by_star && !is_variable(it))
                        && own.iter().all(|it| it.range.start() >= last.stmt.end()) =>
                {
                    continue;
                }
                _ if imports.iter().all(is_variable) => {
                    imports.iter().for_each(|import| self.declare_copy(file, import, binds));
                    continue;
                }
                _ => {
                    binds.add(Bind { name, range: last.stmt, how: How::Declare }, true);
                    (Binding::Refused(format!("'{name}' is bound more than once")), last)
                }
            };
            let offset = if module.runs.contains_key(&at.stmt) { at.stmt.start().into() } else { 0 };
            self.scope_mut(file).bindings.insert(name, (binding, offset));
        }
    }

    fn declare_copy(&mut self, file: FileId, import: &Imported<'a>, binds: &mut Binds<'a>) {
        let Imported { name, binding: Binding::Global(source), stmt, by_star } = *import else { return };
        binds.remove_within(name, stmt);
        binds.add(Bind { name, range: stmt, how: How::Assign }, !by_star || self.globals[source.index()].stays_set);
        self.scope_mut(file).copies.entry(stmt).or_default().push(Copied { source, name, by_star });
    }

    fn imported_by(&mut self, file: FileId, module: &'a Module, stmt: &'a Stmt) -> Vec<Imported<'a>> {
        let refusal = |alias: &ast::Alias| module.refusals.get(&alias.range).cloned().map(Binding::Refused);
        let imported = |name, binding, by_star| Imported { name, binding, stmt: stmt.range(), by_star };
        match stmt {
            Stmt::Import(import) => Vec::from_iter(import.names.iter().map(|alias| {
                let bound = if alias.asname.is_some() { alias.name.as_str() } else { imported_name(alias) };
                let kind = if self.modules.is_known(bound) { Binding::Builtin } else { Binding::Module };
                imported(imported_name(alias), refusal(alias).unwrap_or(kind(bound.into())), false)
            })),
            Stmt::ImportFrom(import) => {
                let source = module.source_of(import).unwrap_or_default();
                let member = |world: &Self, name: &str| match world.modules.is_known(&source) {
                    true => Binding::Builtin(format!("{source}.{name}")),
                    false => world.member(&source, name),
                };
                if import.names[0].name.as_str() != "*" {
                    let meaning = |alias: &ast::Alias| refusal(alias).unwrap_or_else(|| member(self, &alias.name));
                    return import.names.iter().map(|it| imported(imported_name(it), meaning(it), false)).collect();
                }
                let Some(names) = self.exported_by(&source).filter(|_| refusal(&import.names[0]).is_none()) else {
                    let spelled = ".".repeat(import.level as usize) + import.module.as_deref().unwrap_or("");
                    self.scope_mut(file).wildcard = Some((spelled, stmt.start().into()));
                    return Vec::new();
                };
                names.into_iter().map(|name| imported(name, member(self, name), true)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The names that `from module import *` binds, where that is known.
    fn exported_by(&self, module: &str) -> Option<Vec<&'a str>> {
        let file = match module {
            "math" => return Some(MATH_NAMES.split(' ').collect()),
            "typing" => return Some(TYPING_NAMES.split(' ').collect()),
            _ => self.modules.file_of(module)?,
        };
        let scope = self.scope(file);
        if let Some((binding, _)) = scope.bindings.get("__all__") {
            let body = self.modules.get(file)?.parsed.body();
            let is_fixed = matches!(binding, Binding::Global(all) if self.globals[all.index()].initializer.is_some())
                && !mentioned_in(body).read_names.contains("__all__");
            return listed_in_all(body).filter(|_| is_fixed);
        }
        let mut names: Vec<&str> = scope.bindings.keys().copied().filter(|name| !name.starts_with('_')).collect();
        names.sort_unstable();
        scope.wildcard.is_none().then_some(names)
    }

    /// The top-level names of every global and class. The entry file's come first.
    pub fn spellings(&self) -> Spellings<'a> {
        let sorted = |file| {
            let mut bindings: Vec<_> = self.scope(file).bindings.iter().map(|(name, it)| (*name, &it.0)).collect();
            bindings.sort_unstable_by_key(|(name, _)| *name);
            bindings
        };
        let (entry, in_entry) = (self.modules.entry(), sorted(self.modules.entry()));
        let mut all =
            Spellings { globals: vec![Vec::new(); self.globals.len()], classes: vec![Vec::new(); self.classes.len()] };
        for (file, module) in self.modules.iter().rev() {
            let prefix = match in_entry.iter().find(|it| matches!(it.1, Binding::Module(name) if *name == module.name))
            {
                _ if file == entry => String::new(),
                Some((name, _)) => format!("{name}."),
                None => format!("__import__(\"sys\").modules[\"{}\"].", module.name),
            };
            for (name, binding) in sorted(file) {
                match binding {
                    Binding::Global(global) => all.globals[global.index()].push((name, format!("{prefix}{name}"))),
                    Binding::Class(record) => all.classes[record.index()].push((name, format!("{prefix}{name}"))),
                    _ => {}
                }
            }
        }
        all
    }
}

/// Such an import runs no code, so inside another statement it can count as one at the top of the file. The prover
/// does not take that step, since the name may be used where the import has not run.
pub fn imports_known_modules(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Import(import) => import.names.iter().all(|alias| KNOWN_MODULES.contains(&alias.name.as_str())),
        Stmt::ImportFrom(import) => {
            import.level == 0 && import.module.as_deref().is_some_and(|module| KNOWN_MODULES.contains(&module))
        }
        _ => false,
    }
}

/// The strings in a literal `__all__`.
pub fn listed_in_all(body: &[Stmt]) -> Option<Vec<&str>> {
    let value = body.iter().find_map(|stmt| {
        let (target, value) = match stmt {
            Stmt::Assign(assign) => (&assign.targets[0], &*assign.value),
            Stmt::AnnAssign(assign) => (&*assign.target, assign.value.as_deref()?),
            _ => return None,
        };
        target.as_name_expr().is_some_and(|name| name.id == "__all__").then_some(value)
    })?;
    let (Expr::List(ast::ExprList { elts: items, .. }) | Expr::Tuple(ast::ExprTuple { elts: items, .. })) = value
    else {
        return None;
    };
    items.iter().map(|item| Some(item.as_string_literal_expr()?.value.to_str())).collect()
}

/// Each `x` in an assignment to `m.x`, where `m` may be a module. That rebinds a name of another file.
pub fn assigned_from_outside(modules: &Modules) -> FxHashSet<&str> {
    let mut assigned = FxHashSet::default();
    let bodies = || modules.iter().map(|(_, module)| module.parsed.body()).filter(|_| modules.has_imported_files());
    // Pooled over all files, since `import *` passes modules on.
    let bindings = bodies().flat_map(|body| bound_in(body).bindings);
    let declared: FxHashSet<&str> = bindings.filter(|it| matches!(it.how, How::Declare)).map(|it| it.name).collect();
    for stored in bodies().flat_map(|body| mentioned_in(body).stored_attributes) {
        let mut root = &*stored.value;
        while let Expr::Attribute(attribute) = root {
            root = &attribute.value;
        }
        if root.as_name_expr().is_some_and(|name| declared.contains(name.id.as_str())) {
            assigned.insert(stored.attr.as_str());
        }
    }
    assigned
}
