//! Candidates for a cut that joins two loops: that they have turned equally often, and that a variable of one is
//! equal to a variable of the other.

use silu_ir::Type;
use silu_smt::Term;

use super::features::Variables;
use super::likeness::{Likeness, Purpose};
use super::region::Region;
use crate::exec::layout::Value;
use crate::exec::{Executor, View};

/// Of each loop.
const MAX_VARIABLES: usize = 16;

pub fn propose(executor: &mut Executor, variables: &Variables, index: usize) -> Vec<Region> {
    let views = std::mem::take(&mut executor.cuts[index].views);
    let [first, second] = &views[..] else { panic!("a joint cut has the view from each loop") };
    let own = executor.cuts[index].symbols.clone();
    let may_change = |view: &View| {
        let mut found: Vec<(Type, Value)> = Vec::new();
        for (_, ty, value) in &view.variables {
            let is_known = found.iter().any(|other| other.0 == *ty && other.1 == *value);
            if !is_known && (ty.holds_references() || value.iter().any(|leaf| own.contains(leaf))) {
                found.push((ty.clone(), value.clone()));
            }
        }
        found.truncate(MAX_VARIABLES);
        found
    };
    let (pool, others) = (Vec::from_iter(variables.all()), may_change(second));
    let mut likeness = Likeness::new(executor, [&first.heap, &second.heap], Purpose::Guess(&pool));
    likeness.state(|_| true);
    for (ty, value) in may_change(first) {
        others.iter().filter(|other| other.0 == ty).for_each(|other| likeness.values(&ty, [&value, &other.1]));
    }
    let facts = likeness.facts();

    let is_counter =
        |symbol: &&Term| executor.terms.symbol_of(**symbol).is_some_and(|id| executor.terms.symbol(id).is_position);
    let [turns, other_turns] = Vec::from_iter(own.iter().filter(is_counter).copied())[..] else {
        panic!("each loop counts its turns")
    };
    let mut regions = vec![Region::new(Vec::new(), Term::TRUE)];
    regions[0].formulas.push(executor.terms.equal(turns, other_turns));
    let first_symbol = executor.cuts[index].first_symbol;
    for fact in facts {
        let symbols = [fact.guard, fact.body].map(|term| executor.terms.symbols_since(term, first_symbol)).concat();
        if fact.body == Term::FALSE
            || !own.iter().any(|it| executor.terms.symbol_of(*it).is_some_and(|id| symbols.contains(&id)))
        {
            continue;
        }
        let known = regions.iter().position(|region| region.guard == fact.guard && region.variables == fact.variables);
        regions.extend(known.is_none().then(|| Region::new(fact.variables, fact.guard)));
        let at = known.unwrap_or(regions.len() - 1);
        regions[at].formulas.push(fact.body);
    }
    executor.cuts[index].views = views;
    regions
}
