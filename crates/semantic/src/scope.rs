//! Every statement that binds each name of a module or a class body, and whether that statement runs.

use ruff_python_ast::{self as ast, CmpOp, Expr, Stmt, UnaryOp};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;
use silu_ir::FileId;
use silu_syntax::names::{Bind, How, bound_by, bound_in, imported_name, mentioned_in};
use silu_syntax::shapes::{is_literal, is_name, listed_strings, mangled};

use crate::{Class, ClassId, Def};

/// The version whose behaviour Silu has.
const PYTHON: [u64; 2] = [3, 11];

#[derive(Default)]
pub struct Scope<'a> {
    /// In source order. In a class the names are mangled.
    pub names: FxHashMap<String, Vec<Definition<'a>>>,
    /// Each `from m import *`.
    pub stars: Vec<(&'a ast::StmtImportFrom, Place)>,
    /// Every `def` here, and in the classes here.
    pub defs: Vec<(Def<'a>, Place)>,
}

#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub kind: Kind<'a>,
    pub stmt: TextRange,
    pub place: Place,
}

impl Definition<'_> {
    pub fn always_binds(&self) -> bool {
        self.place == Place::Always && !matches!(self.kind, Kind::Annotate(_))
    }
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Def(&'a ast::StmtFunctionDef),
    Class(ClassId),
    Import(&'a ast::Alias),
    ImportFrom(&'a ast::StmtImportFrom, &'a ast::Alias),
    /// The name gets the value of this expression, which binds nothing itself.
    Value(&'a Expr),
    /// It gives no value.
    Annotate(&'a Expr),
    TypeAlias(&'a ast::StmtTypeAlias),
    /// A class or an import, in a function that declares the name `global`.
    DeclareInFunction,
    Assign,
    Delete,
}

/// When a statement runs. One inside another takes the later of the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Always,
    Sometimes,
    /// When a function that declares the name `global` is called.
    InFunction,
    /// Under `if __name__ == "__main__":`.
    InMain,
    /// Under `if TYPE_CHECKING:`.
    Typing,
    /// Only on another version of Python.
    Never,
}

struct Builder<'a, 'c> {
    file: FileId,
    class: Option<(ClassId, &'a str)>,
    classes: &'c mut Vec<Class<'a>>,
    scope: Scope<'a>,
}

impl<'a> Scope<'a> {
    /// Adds the module's classes to `classes`.
    pub fn of_module(file: FileId, body: &'a [Stmt], classes: &mut Vec<Class<'a>>) -> Self {
        let mut builder = Builder { file, class: None, classes, scope: Self::default() };
        if crate::library::contains(file) {
            body.iter().filter(|stmt| stmt.is_class_def_stmt()).for_each(|stmt| builder.stmt(stmt, Place::Always));
            return builder.scope;
        }
        let first_class = builder.classes.len();
        builder.body(body, Place::Always);
        let seen = Vec::from_iter(builder.classes[first_class..].iter().map(|class| class.def.range));
        for stmt in mentioned_in(body).definitions {
            let bound = bound_in(match stmt {
                Stmt::FunctionDef(def) => &def.body,
                Stmt::ClassDef(class) => &class.body,
                _ => continue,
            });
            for bind in bound.bindings.iter().filter(|bind| bound.globals.contains(bind.name)) {
                builder.define(bind.name, kind_of(bind), bind.range, Place::InFunction);
            }
            // A class inside a function has no name here, but it may be a subclass of one that has.
            if let Stmt::ClassDef(class) = stmt
                && !seen.contains(&class.range)
            {
                builder.class(class, Place::InFunction);
            }
        }
        builder.scope
    }

    pub fn definitions(&self, name: &str) -> &[Definition<'a>] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }
}

fn kind_of<'a>(bind: &Bind<'a>) -> Kind<'a> {
    match bind.how {
        How::Annotate(annotation) => Kind::Annotate(annotation),
        How::Delete => Kind::Delete,
        How::Assign | How::Walrus | How::Def(_) => Kind::Assign,
        How::Declare => Kind::DeclareInFunction,
    }
}

impl<'a> Builder<'a, '_> {
    fn define(&mut self, name: &str, kind: Kind<'a>, stmt: TextRange, place: Place) {
        let name = mangled(self.class.map(|class| class.1), name);
        self.scope.names.entry(name).or_default().push(Definition { kind, stmt, place });
    }

    fn body(&mut self, body: &'a [Stmt], place: Place) {
        body.iter().for_each(|stmt| self.stmt(stmt, place));
    }

    fn stmt(&mut self, stmt: &'a Stmt, place: Place) {
        let (range, sometimes) = (stmt.range(), place.max(Place::Sometimes));
        let mut nested: Vec<&'a [Stmt]> = Vec::new();
        match stmt {
            Stmt::Import(import) => {
                return import
                    .names
                    .iter()
                    .for_each(|it| self.define(imported_name(it), Kind::Import(it), range, place));
            }
            Stmt::ImportFrom(import) if import.names[0].name.as_str() == "*" => {
                return self.scope.stars.push((import, place));
            }
            Stmt::ImportFrom(import) => {
                let define = |it| self.define(imported_name(it), Kind::ImportFrom(import, it), range, place);
                return import.names.iter().for_each(define);
            }
            Stmt::ClassDef(class) => {
                let id = self.class(class, place);
                return self.define(&class.name, Kind::Class(id), range, place);
            }
            Stmt::TypeAlias(alias) if let Expr::Name(name) = &*alias.name => {
                return self.define(&name.id, Kind::TypeAlias(alias), range, place);
            }
            Stmt::If(branching) => return self.branches(branching, place),
            Stmt::For(looping) => nested.extend([&looping.body[..], &looping.orelse]),
            Stmt::While(looping) => nested.extend([&looping.body[..], &looping.orelse]),
            Stmt::With(with) => nested.push(&with.body),
            Stmt::Match(matching) => nested.extend(matching.cases.iter().map(|case| &case.body[..])),
            Stmt::Try(attempt) => {
                nested.push(&attempt.body);
                nested.extend(attempt.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(it)| &it.body[..]));
                nested.extend([&attempt.orelse[..], &attempt.finalbody]);
            }
            _ => {}
        }
        let values = plain_values(stmt);
        let is_nested = |bind: &&Bind| nested.iter().copied().flatten().any(|it| it.range().contains_range(bind.range));
        for bind in bound_in(std::slice::from_ref(stmt)).bindings.iter().filter(|bind| !is_nested(bind)) {
            let kind = match (bind.how, values.iter().find(|(target, _)| target.range() == bind.range)) {
                (How::Def(def), _) => {
                    self.scope
                        .defs
                        .push((Def { file: self.file, syntax: def, class: self.class.map(|it| it.0) }, place));
                    Kind::Def(def)
                }
                (How::Assign, Some((_, value))) => Kind::Value(value),
                _ => kind_of(bind),
            };
            let is_sure = nested.is_empty() && !matches!(bind.how, How::Walrus);
            self.define(bind.name, kind, range, if is_sure { place } else { sometimes });
        }
        nested.into_iter().for_each(|body| self.body(body, sometimes));
    }

    fn branches(&mut self, branching: &'a ast::StmtIf, mut place: Place) {
        let others = branching.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        for (test, body) in std::iter::once((Some(&*branching.test), &branching.body[..])).chain(others) {
            for bind in test.into_iter().flat_map(|test| bound_by(test).bindings) {
                self.define(bind.name, Kind::Assign, bind.range, place.max(Place::Sometimes));
            }
            let [taken, passed] = test.map_or([Place::Always, Place::Never], sides_of);
            self.body(body, place.max(taken));
            place = place.max(passed);
        }
    }

    fn class(&mut self, def: &'a ast::StmtClassDef, place: Place) -> ClassId {
        let id = ClassId(self.classes.len() as u32);
        let outer = self.class.map(|(outer, _)| (outer, self.classes[outer.index()].name.clone()));
        self.classes.push(Class::new(id, self.file, def, outer, place));
        let mut inner =
            Builder { file: self.file, class: Some((id, &def.name)), classes: self.classes, scope: Scope::default() };
        inner.body(&def.body, Place::Always);
        let mut scope = inner.scope;
        let globals = bound_in(&def.body).globals;
        scope.names.retain(|name, _| !globals.contains(name.as_str()));
        if place != Place::InFunction {
            self.scope.defs.extend(scope.defs.iter().map(|(def, inner)| (*def, place.max(*inner))));
        }
        self.classes[id.index()].scope = scope;
        id
    }
}

/// The names that an assignment binds, each with the expression that alone gives its value. All of them, or none.
pub fn plain_values(stmt: &Stmt) -> Vec<(&Expr, &Expr)> {
    let pairs: Vec<(&Expr, &Expr)> = match stmt {
        Stmt::AnnAssign(assign) => assign.value.iter().map(|value| (&*assign.target, &**value)).collect(),
        Stmt::Assign(assign) => match (&assign.targets[..], &*assign.value) {
            ([Expr::Tuple(names)], Expr::Tuple(values)) if names.len() == values.len() => {
                names.iter().zip(values).collect()
            }
            (targets, value) if targets.len() == 1 || is_literal(value) || value.is_name_expr() => {
                targets.iter().map(|name| (name, value)).collect()
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    let is_plain = |(target, value): &(&Expr, &Expr)| {
        target.is_name_expr() && bound_by(value).bindings.is_empty() && !value.is_starred_expr()
    };
    if pairs.iter().all(is_plain) { pairs } else { Vec::new() }
}

/// When the body under this test runs, and when what follows its `else` does.
pub fn sides_of(test: &Expr) -> [Place; 2] {
    let is_member = |expr: &Expr, module: &str, name: &str| {
        expr.as_attribute_expr()
            .is_some_and(|it| it.attr.as_str() == name && (module.is_empty() || is_name(&it.value, module)))
    };
    match test {
        _ if is_name(test, "TYPE_CHECKING") || is_member(test, "", "TYPE_CHECKING") => [Place::Typing, Place::Always],
        Expr::UnaryOp(negation) if negation.op == UnaryOp::Not => match sides_of(&negation.operand) {
            [Place::InMain, _] => [Place::Sometimes; 2],
            [taken, passed] => [passed, taken],
        },
        Expr::Compare(compare) if let ([op], [right]) = (&*compare.ops, &*compare.comparators) => {
            let is_main = |expr: &Expr| expr.as_string_literal_expr().is_some_and(|it| it.value.to_str() == "__main__");
            let sides = [&*compare.left, right];
            let is_version = match &*compare.left {
                // Under the other operators, the start of the version differs from the whole.
                Expr::Subscript(start) => {
                    is_member(&start.value, "sys", "version_info")
                        && is_first_two(&start.slice)
                        && matches!(op, CmpOp::GtE | CmpOp::Lt)
                }
                whole => is_member(whole, "sys", "version_info"),
            };
            match version_test(*op, right).filter(|_| is_version) {
                Some(true) => [Place::Always, Place::Never],
                Some(false) => [Place::Never, Place::Always],
                None if *op == CmpOp::Eq
                    && sides.iter().any(|it| is_name(it, "__name__"))
                    && sides.into_iter().any(is_main) =>
                {
                    [Place::InMain, Place::Sometimes]
                }
                None => [Place::Sometimes; 2],
            }
        }
        _ => [Place::Sometimes; 2],
    }
}

fn version_test(op: CmpOp, version: &Expr) -> Option<bool> {
    let numbers = version.as_tuple_expr()?.iter().map(|it| it.as_number_literal_expr()?.value.as_int()?.as_u64());
    let numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
    // `sys.version_info` is longer than the tuple that it is compared with, so it is the greater when they start alike.
    let is_later = (numbers.len() <= 2 || numbers[..2] != PYTHON).then(|| PYTHON[..] >= numbers[..])?;
    match op {
        CmpOp::Gt | CmpOp::GtE => Some(is_later),
        CmpOp::Lt | CmpOp::LtE => Some(!is_later),
        _ => None,
    }
}

fn is_first_two(index: &Expr) -> bool {
    let is_two = |bound: &Expr| bound.as_number_literal_expr().and_then(|it| it.value.as_int()?.as_u64()) == Some(2);
    index
        .as_slice_expr()
        .is_some_and(|it| it.lower.is_none() && it.step.is_none() && it.upper.as_deref().is_some_and(is_two))
}

/// Whether every run of the statements that gets to their end has bound the name.
pub fn surely_binds(body: &[Stmt], name: &str) -> bool {
    body.iter().any(|stmt| match stmt {
        Stmt::Raise(_) => true,
        Stmt::If(branching) => {
            let others = branching.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
            let mut clauses = std::iter::once((Some(&*branching.test), &branching.body[..])).chain(others);
            let settled = clauses.find_map(|(test, body)| match test.map_or([Place::Always; 2], sides_of) {
                [Place::Typing | Place::Never, _] => None,
                [Place::Always, _] => Some(surely_binds(body, name)),
                _ => (!surely_binds(body, name)).then_some(false),
            });
            settled.unwrap_or(false)
        }
        Stmt::Try(attempt) => {
            let mut handlers = attempt.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(it)| &it.body);
            (surely_binds(&attempt.body, name) || surely_binds(&attempt.orelse, name))
                && handlers.all(|handler| surely_binds(handler, name))
        }
        Stmt::For(_) | Stmt::While(_) | Stmt::With(_) | Stmt::Match(_) => false,
        _ => {
            let bindings = bound_in(std::slice::from_ref(stmt)).bindings;
            bindings.iter().any(|it| it.name == name && matches!(it.how, How::Assign | How::Def(_) | How::Declare))
        }
    })
}

/// The strings in a literal `__all__`.
pub fn listed_in_all(body: &[Stmt]) -> Option<Vec<&str>> {
    body.iter()
        .flat_map(plain_values)
        .find(|(target, _)| is_name(target, "__all__"))
        .and_then(|it| listed_strings(it.1))
}
