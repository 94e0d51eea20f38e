//! The clauses of comprehensions and generator expressions.

use super::Body;
use super::emit::Value;
use super::iterate::Iteration;
use super::variables::Meaning;
use crate::fault::Lowering;
use ruff_python_ast::Comprehension;
use ruff_text_size::Ranged;
use silu_syntax::names::bound_by;

impl<'a> Body<'_, 'a> {
    /// Runs `each` for every combination that the clauses produce, with their variables in scope.
    pub(super) fn in_comprehension(
        &mut self,
        first: &Iteration<'a>,
        clauses: &'a [Comprehension],
        each: &mut dyn FnMut(&mut Self) -> Lowering<()>,
    ) -> Lowering<()> {
        let scope = self.comprehension_scope(clauses);
        self.clauses(first, clauses, &scope, each)
    }

    pub(super) fn open_clause(&mut self, clause: &'a Comprehension) -> Lowering<Iteration<'a>> {
        if clause.is_async { self.open_async(&clause.iter) } else { self.open_forwards(&clause.iter) }
    }

    pub(super) fn comprehension_scope(&mut self, clauses: &'a [Comprehension]) -> Vec<(&'a str, Meaning<'a>)> {
        let variables = clauses
            .iter()
            .flat_map(|clause| bound_by(&clause.target).bindings)
            .map(|bind| (bind.name, Meaning::Variable(self.add_inner_variable(bind.name, bind.range))));
        variables.collect()
    }

    /// Binds the clause's target to the item, and runs `passed` if its conditions hold.
    pub(super) fn filtered(
        &mut self,
        clause: &'a Comprehension,
        item: Value,
        passed: impl FnOnce(&mut Self) -> Lowering<()>,
    ) -> Lowering<()> {
        self.labelled(|body, next| {
            body.store(&clause.target, item)?;
            for filter in &clause.ifs {
                let passes = body.condition(filter)?;
                body.exit_unless(&passes, next, Some(body.span_of(filter.range())))?;
            }
            passed(body)
        })
    }

    fn clauses(
        &mut self,
        iteration: &Iteration<'a>,
        clauses: &'a [Comprehension],
        scope: &[(&'a str, Meaning<'a>)],
        each: &mut dyn FnMut(&mut Self) -> Lowering<()>,
    ) -> Lowering<()> {
        let clause = &clauses[0];

        self.name_counters(iteration, &clause.target);
        self.for_each(iteration, &mut |body, item| {
            let depth = body.variables.inner.len();
            body.variables.inner.extend_from_slice(scope);
            let lowered = body.filtered(clause, item, |body| match clauses.get(1) {
                Some(inner) => body.open_clause(inner).and_then(|it| body.clauses(&it, &clauses[1..], &[], each)),
                None => each(body),
            });
            body.variables.inner.truncate(depth);
            lowered
        })
    }
}
