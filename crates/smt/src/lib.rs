//! Terms that simplify as they are built, and a Z3 process that decides them. Internal to Silu: no stable API.
//!
//! The solver only ever sees quantifier-free formulas over uninterpreted functions and arithmetic. Maps, text and
//! universal facts are reduced to those here, always in the direction that keeps `Unsatisfiable` true.

mod arith;
mod float;
mod ground;
mod horn;
mod interval;
mod logic;
mod map;
mod overrun;
mod print;
mod process;
mod sexp;
mod solver;
mod substitute;
mod term;
mod text;

pub use arith::Linear;
pub use horn::Horn;
pub use interval::Interval;
pub use process::kill_all_solvers;
pub use solver::{Answer, Matching, Model, ModelValue, Query, Reason, Solver, Theory, Version, probe};
pub use substitute::Substitution;
pub use term::{Node, Op, Sort, Symbol, SymbolId, Term, Terms};
pub use text::CODE_POINTS;

pub use overrun::unless_overrun;
