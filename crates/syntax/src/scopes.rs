//! Lambdas and generator expressions as the `def`s that CPython makes of them, so that later stages know one kind of
//! function.

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Expr, Stmt, StmtFunctionDef};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;

/// By the range of the expression.
#[derive(Default)]
pub struct Scopes(pub FxHashMap<TextRange, StmtFunctionDef>);

impl Visitor<'_> for Scopes {
    fn visit_expr(&mut self, expr: &Expr) {
        let def = match expr {
            Expr::Lambda(lambda) => Some(("<lambda>", of_lambda(lambda))),
            Expr::Generator(generator) => Some(("<genexpr>", of_generator(generator))),
            _ => None,
        };
        if let Some((name, mut def)) = def {
            (def.name, def.range) = (ast::Identifier::new(name, expr.range()), expr.range());
            self.0.insert(expr.range(), def);
        }
        walk_expr(self, expr);
    }
}

/// The statement that the text is, for its parts to be replaced.
pub fn template(text: &str) -> Stmt {
    ruff_python_parser::parse_module(text).expect("a template parses").into_syntax().body.remove(0)
}

fn of_lambda(lambda: &ast::ExprLambda) -> StmtFunctionDef {
    let mut def = template("def f(): return").expect_function_def_stmt();
    let returned = def.body[0].as_return_stmt_mut().expect("the template returns");
    (returned.value, returned.range) = (Some(lambda.body.clone()), lambda.body.range());
    lambda.parameters.iter().for_each(|parameters| def.parameters.clone_from(parameters));
    def
}

/// Its one parameter is what the first clause walks.
fn of_generator(generator: &ast::ExprGenerator) -> StmtFunctionDef {
    const SOURCE: &str = ".0";
    let mut yielding = template("yield").expect_expr_stmt();
    let item = yielding.value.as_yield_expr_mut().expect("the template yields");
    (item.value, item.range, yielding.range) = (Some(generator.elt.clone()), generator.range, generator.range);
    let mut code = Stmt::Expr(yielding);
    for (index, clause) in generator.generators.iter().enumerate().rev() {
        for test in clause.ifs.iter().rev() {
            let mut filter = template("if x: pass").expect_if_stmt();
            (*filter.test, filter.range, filter.body[0]) = (test.clone(), test.range(), code);
            code = Stmt::If(filter);
        }
        let mut turn = template("for x in x: pass").expect_for_stmt();
        (*turn.target, turn.range, turn.is_async, turn.body[0]) =
            (clause.target.clone(), clause.range, clause.is_async, code);
        match &mut *turn.iter {
            Expr::Name(source) if index == 0 => (source.id, source.range) = (SOURCE.into(), clause.iter.range()),
            source => *source = clause.iter.clone(),
        }
        code = Stmt::For(turn);
    }
    let mut def = template("def f(x): pass").expect_function_def_stmt();
    def.parameters.args[0].parameter.name = ast::Identifier::new(SOURCE, generator.generators[0].iter.range());
    def.body[0] = code;
    def
}
