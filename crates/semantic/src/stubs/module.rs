//! Reads a stub into a table of the names that it binds under CPython 3.11 on Linux.

use std::sync::{LazyLock, OnceLock};

use ruff_python_ast::{BoolOp, CmpOp, Expr, Stmt, StmtClassDef, StmtFunctionDef, StmtImportFrom};
use rustc_hash::FxHashMap;

use super::classes::Lineage;
use super::memo::Memo;

const VERSION: [u8; 2] = [3, 11];
const PLATFORM: &str = "linux";

pub type Scope = FxHashMap<&'static str, Symbol>;

pub struct Module {
    pub name: &'static str,
    pub scope: Scope,
    /// The modules of its `from m import *`.
    pub stars: Vec<String>,
    /// `__all__`
    pub listed: Option<Vec<&'static str>>,
}

pub enum Symbol {
    /// A module, or with `name` something in it. A stub passes on only the imports written `x as x`.
    Import {
        module: String,
        name: Option<&'static str>,
        is_exported: bool,
    },
    Class(Box<Class>),
    /// Its overloads.
    Function(Vec<&'static StmtFunctionDef>),
    Variable {
        annotation: Option<&'static Expr>,
        value: Option<&'static Expr>,
    },
}

pub struct Class {
    pub module: &'static str,
    /// Within the module: `Outer.Inner`.
    pub path: String,
    pub node: &'static StmtClassDef,
    pub scope: Scope,
    pub lineage: OnceLock<Lineage>,
    pub canonical: OnceLock<String>,
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

pub fn load(name: &str) -> Option<&'static Module> {
    static MODULES: Memo<Option<&'static OnceLock<Module>>> = Memo::new();
    let cell = MODULES.get(name, || exists(name).then(|| &*Box::leak(Box::default())))?;
    Some(cell.get_or_init(|| parse(name)))
}

pub fn exists(name: &str) -> bool {
    static FOUND: Memo<bool> = Memo::new();
    FOUND.get(name, || is_current(name) && locate(name).is_some())
}

/// By typeshed's `VERSIONS`, where a submodule that has no line is as old as its package.
fn is_current(name: &str) -> bool {
    static VERSIONS: LazyLock<String> = LazyLock::new(|| read("stdlib/VERSIONS"));
    static CURRENT: LazyLock<FxHashMap<&str, bool>> =
        LazyLock::new(|| VERSIONS.lines().filter_map(version_line).collect());
    match (CURRENT.get(name), name.rsplit_once('.')) {
        (Some(is_current), _) => *is_current,
        (None, Some((package, last))) => {
            let is_identifier = !last.is_empty() && last.chars().all(|c| c.is_alphanumeric() || c == '_');
            is_identifier && last != "__init__" && is_current(package)
        }
        (None, None) => false,
    }
}

/// Reads `name: 3.5-3.13  # comment`.
fn version_line(line: &str) -> Option<(&str, bool)> {
    let (name, range) = line.split('#').next()?.split_once(':')?;
    let (first, last) = range.trim().split_once('-')?;
    let version = |text: &str| -> Option<[u8; 2]> {
        let (major, minor) = text.split_once('.')?;
        Some([major.parse().ok()?, minor.parse().ok()?])
    };
    Some((name, version(first)? <= VERSION && version(last).is_none_or(|last| VERSION <= last)))
}

fn locate(name: &str) -> Option<String> {
    let stem = name.replace('.', "/");
    [format!("stdlib/{stem}.pyi"), format!("stdlib/{stem}/__init__.pyi")]
        .into_iter()
        .find(|path| ty_vendored::file_system().is_file(path.as_str()))
}

fn read(path: &str) -> String {
    ty_vendored::file_system().read_to_string(path).expect("the bundled typeshed is readable")
}

fn parse(name: &str) -> Module {
    let path = locate(name).expect("only a module that exists is parsed");
    let tree = ruff_python_parser::parse_module(&read(&path)).expect("the bundled stubs parse").into_syntax();
    let name: &'static str = String::from(name).leak();
    let package = if path.ends_with("/__init__.pyi") { name } else { parent(name) };
    let mut binder = Binder::new(name, package, String::new());
    binder.bind(&Box::leak(Box::new(tree)).body);
    Module { name, scope: binder.scope, stars: binder.stars, listed: binder.listed }
}

fn parent(module: &str) -> &str {
    module.rsplit_once('.').map_or("", |(parent, _)| parent)
}

/// Collects the names of a module's body or a class's.
struct Binder {
    module: &'static str,
    package: &'static str,
    /// The enclosing classes, each followed by a dot.
    prefix: String,
    scope: Scope,
    stars: Vec<String>,
    listed: Option<Vec<&'static str>>,
}

impl Binder {
    fn new(module: &'static str, package: &'static str, prefix: String) -> Self {
        Binder { module, package, prefix, scope: Scope::default(), stars: Vec::new(), listed: None }
    }

    fn bind(&mut self, body: &'static [Stmt]) {
        for statement in body {
            match statement {
                Stmt::If(branch) => {
                    let mut clauses = branch.elif_else_clauses.iter();
                    if holds(&branch.test) {
                        self.bind(&branch.body);
                    } else if let Some(clause) = clauses.find(|clause| clause.test.as_ref().is_none_or(holds)) {
                        self.bind(&clause.body);
                    }
                }
                Stmt::Import(import) => {
                    for alias in &import.names {
                        let first = alias.name.as_str().split('.').next().unwrap_or_default();
                        let (bound, module) = match &alias.asname {
                            Some(bound) => (bound.as_str(), alias.name.as_str()),
                            None => (first, first),
                        };
                        let is_exported = alias.asname.is_some() && bound == module;
                        self.scope.insert(bound, Symbol::Import { module: module.into(), name: None, is_exported });
                    }
                }
                Stmt::ImportFrom(import) => self.import_from(import),
                Stmt::ClassDef(node) => self.class(node),
                Stmt::FunctionDef(node) => match self.scope.get_mut(node.name.as_str()) {
                    Some(Symbol::Function(overloads)) => overloads.push(node),
                    _ => {
                        self.scope.insert(node.name.as_str(), Symbol::Function(vec![node]));
                    }
                },
                Stmt::Assign(assign) => {
                    assign.targets.iter().for_each(|target| self.assign(target, None, Some(&assign.value)));
                }
                Stmt::AnnAssign(assign) => {
                    self.assign(&assign.target, Some(&assign.annotation), assign.value.as_deref());
                }
                // Stubs augment nothing but `__all__`.
                Stmt::AugAssign(assign) => self.list(&assign.value),
                _ => {}
            }
        }
    }

    fn import_from(&mut self, import: &'static StmtImportFrom) {
        let base = (import.level > 0).then(|| (1..import.level).fold(self.package, |package, _| parent(package)));
        let parts: Vec<&str> = base.into_iter().chain(import.module.as_ref().map(|name| name.as_str())).collect();
        let module = parts.join(".");
        for alias in &import.names {
            let name = alias.name.as_str();
            let bound = alias.asname.as_ref().map_or(name, |bound| bound.as_str());
            let is_exported = alias.asname.is_some() && bound == name;
            if name == "*" {
                self.stars.push(module.clone());
            } else if module == self.module {
                self.scope
                    .insert(bound, Symbol::Import { module: format!("{module}.{name}"), name: None, is_exported });
            } else {
                self.scope.insert(bound, Symbol::Import { module: module.clone(), name: Some(name), is_exported });
            }
        }
    }

    fn class(&mut self, node: &'static StmtClassDef) {
        let path = format!("{}{}", self.prefix, node.name);
        let mut inner = Binder::new(self.module, self.package, format!("{path}."));
        inner.bind(&node.body);
        let (lineage, canonical) = Default::default();
        let class = Class { module: self.module, path, node, scope: inner.scope, lineage, canonical };
        self.scope.insert(node.name.as_str(), Symbol::Class(class.into()));
    }

    fn assign(&mut self, target: &'static Expr, annotation: Option<&'static Expr>, value: Option<&'static Expr>) {
        let Expr::Name(target) = target else { return };
        match (target.id.as_str(), value) {
            ("__all__", Some(names)) => self.list(names),
            (name, _) => {
                self.scope.insert(name, Symbol::Variable { annotation, value });
            }
        }
    }

    fn list(&mut self, names: &'static Expr) {
        let names = elements(names).iter().filter_map(|name| Some(name.as_string_literal_expr()?.value.to_str()));
        self.listed.get_or_insert_default().extend(names);
    }
}

/// Stubs test only `sys.platform` and `sys.version_info`, so the right operand tells which it is.
fn holds(test: &Expr) -> bool {
    match test {
        Expr::BoolOp(test) if test.op == BoolOp::And => test.values.iter().all(holds),
        Expr::BoolOp(test) => test.values.iter().any(holds),
        Expr::Compare(test) => {
            let order = match &test.comparators[0] {
                Expr::StringLiteral(platform) => PLATFORM.cmp(platform.value.to_str()),
                version => {
                    let number = |part: &Expr| part.as_number_literal_expr()?.value.as_int()?.as_u8();
                    VERSION.into_iter().chain([u8::MAX]).cmp(elements(version).iter().filter_map(number))
                }
            };
            match test.ops[0] {
                CmpOp::Eq => order.is_eq(),
                CmpOp::NotEq => order.is_ne(),
                CmpOp::Lt | CmpOp::LtE => order.is_lt(),
                CmpOp::Gt | CmpOp::GtE => order.is_gt(),
                CmpOp::Is | CmpOp::IsNot | CmpOp::In | CmpOp::NotIn => false,
            }
        }
        _ => false,
    }
}

/// The elements of a tuple or a list, or the expression alone.
pub fn elements(expression: &Expr) -> &[Expr] {
    match expression {
        Expr::Tuple(tuple) => &tuple.elts,
        Expr::List(list) => &list.elts,
        _ => std::slice::from_ref(expression),
    }
}

/// `name` for `name`, `a.name`, `name(...)` and `name[...]`. Stubs do not rename decorators, so this identifies one
/// without parsing the module that it comes from.
pub fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => name.id.as_str(),
        Expr::Attribute(attribute) => attribute.attr.as_str(),
        Expr::Call(call) => last_name(&call.func),
        Expr::Subscript(subscript) => last_name(&subscript.value),
        _ => "",
    }
}
