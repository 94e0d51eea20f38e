//! Moves a witness out of its module's namespace, and into a test's.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{Expr, ExprContext, Stmt};
use ruff_text_size::Ranged;
use silu_semantic::stubs::{self, Entity};
use silu_syntax::names::{How, bound_in, mentioned_by, mentioned_in};
use silu_syntax::shapes::is_name;
use silu_syntax::{ParsedFile, parse, parse_annotation};

use super::Module;

/// What a test calls its own things.
const RESERVED: [&str; 7] = ["caught", "io", "load", "monkeypatch", "no_crash", "pytest", "sorted"];

/// The places where a witness names something of its module.
pub struct Naming<'w> {
    text: &'w str,
    places: Vec<(Range<usize>, Use)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    Bind,
    /// `globals()`
    Namespace,
}

impl<'w> Naming<'w> {
    pub fn of(text: &'w str, module: Module) -> Self {
        let (witness, module) = (parsed(Module::Text(text)), parsed(module));
        let [witness, module] = [&witness, &module].map(|it| it.as_ref().map_or(&[][..], ParsedFile::body));
        let mut globals = BTreeSet::from_iter(bound_in(module).bindings.iter().map(|it| it.name));
        let statements = mentioned_in(module).blocks.into_iter().flatten().filter_map(Stmt::as_global_stmt);
        globals.extend(statements.flat_map(|it| &it.names).map(|name| name.as_str()));
        let own = bound_in(witness).bindings;
        let is_modules = |name: &str| match own.iter().find(|it| it.name == name).map(|it| it.how) {
            Some(How::Declare | How::Def(_)) => false,
            Some(_) => globals.contains(name),
            None => globals.contains(name) || !is_builtin(name),
        };
        let mut finder = Finder { is_modules: &is_modules, hidden: Vec::new(), places: Vec::new() };
        finder.visit_body(witness);
        finder.places.sort_by_key(|place| place.0.start);
        Self { text, places: finder.places }
    }

    /// Whether importing the names would not do.
    pub fn needs_module(&self) -> bool {
        self.places.iter().any(|(range, how)| *how != Use::Read || RESERVED.contains(&&self.text[range.clone()]))
    }

    pub fn module_names(&self) -> Vec<&str> {
        BTreeSet::from_iter(self.places.iter().map(|place| &self.text[place.0.clone()])).into_iter().collect()
    }

    /// For the module itself.
    pub fn free_name(&self) -> String {
        let mut candidates = (0..).map(|count| format!("module{}", "_".repeat(count)));
        let words = || self.text.split(|it: char| !it.is_alphanumeric() && it != '_');
        candidates.find(|name| words().all(|word| word != name)).expect("there is no end to them")
    }

    /// The witness, with the module's names as attributes of this variable.
    pub fn qualified(&self, holder: &str) -> String {
        let mut text = self.text.to_string();
        for (range, how) in self.places.iter().rev() {
            match how {
                Use::Namespace => text.replace_range(range.clone(), &format!("vars({holder})")),
                Use::Read | Use::Bind => text.insert_str(range.start, &format!("{holder}.")),
            }
        }
        text
    }
}

struct Finder<'f, 'a> {
    is_modules: &'f dyn Fn(&str) -> bool,
    /// The parameters of the lambdas around.
    hidden: Vec<&'a str>,
    places: Vec<(Range<usize>, Use)>,
}

impl<'a> Visitor<'a> for Finder<'_, 'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Call(call) if is_name(&call.func, "globals") => {
                self.places.push((call.range().into(), Use::Namespace))
            }
            Expr::Name(name) if (self.is_modules)(&name.id) && !self.hidden.contains(&name.id.as_str()) => {
                self.places.push((name.range.into(), if name.ctx == ExprContext::Load { Use::Read } else { Use::Bind }))
            }
            Expr::Lambda(lambda) => {
                let outer = self.hidden.len();
                self.hidden.extend(lambda.parameters.iter().flat_map(|all| all.iter()).map(|it| it.name().as_str()));
                walk_expr(self, expr);
                self.hidden.truncate(outer);
            }
            _ => walk_expr(self, expr),
        }
    }
}

fn parsed(module: Module) -> Option<ParsedFile> {
    match module {
        Module::File(file) => parse(file, &silu_syntax::read(file).ok()?).ok(),
        Module::Text(text) => parse(Path::new("source.si"), text).ok(),
    }
}

pub fn is_builtin(name: &str) -> bool {
    !name.contains('.') && (name == "__import__" || stubs::entity(name).is_some_and(|entity| entity != Entity::Module))
}

pub fn is_identifier(name: &str) -> bool {
    parse_annotation(name).is_some_and(|expr| is_name(&expr, name))
}

/// Whether this `repr` is source for an equal value, wherever it stands.
pub fn is_plain_value(text: &str) -> bool {
    parse_annotation(text).is_some_and(|expr| mentioned_by(&expr).names.is_empty() && !text.contains("..."))
}

/// CPython's own `import` would not find those.
pub fn imports_silu_files(file: &Path) -> bool {
    let Some(module) = parsed(Module::File(file)) else { return false };
    let is_silu = |name: &str| file.with_file_name(name.replace('.', "/")).with_extension("si").is_file();
    mentioned_in(module.body()).imports.into_iter().any(|stmt| match stmt {
        Stmt::Import(import) => import.names.iter().any(|alias| is_silu(&alias.name)),
        Stmt::ImportFrom(import) => import.module.as_deref().is_some_and(is_silu),
        _ => false,
    })
}
