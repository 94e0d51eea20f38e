//! The arena of terms. Equal terms are one node, so comparing handles compares structure.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use hashbrown::HashTable;
use num_bigint::BigInt;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Interval;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub(crate) u32);

/// Ordered by age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub(crate) u32);

/// A map has the sort of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Int,
    Float,
    /// A sequence of code points.
    Text,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Bool(bool),
    Int(BigInt),
    /// The bits of an `f64`, with one NaN for all.
    Float(u64),
    /// Text of any length but one.
    Literal(Rc<[u32]>),
    /// With fewer arguments than the symbol takes, this is a map.
    Apply(SymbolId, Rc<[Term]>),
    /// Terms in order, each with its nonzero coefficient, and a constant.
    Sum(Rc<[(Term, BigInt)]>, BigInt),
    Op(Op, Rc<[Term]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Not,
    And,
    Or,
    Ite,
    /// On floats, equality of bits. On ints, (sum, constant) as in `AtMost`.
    Equal,
    /// (sum, constant), where the sum has no constant, no common factor and a positive first coefficient.
    AtMost,
    /// (variable, body)
    ForAll,
    Product,
    FloorDiv,
    FloorMod,
    /// (map, key, value)
    Store,
    /// (body): the map from [`Term::POSITION`] to the body.
    Lambda,
    /// (low, high, inside, outside): the map that is `inside` for the keys between those constants, and else `outside`.
    Patch,
    /// (code point)
    Char,
    /// (length, map of code points)
    Text,
    TextLength,
    TextCode,
    FloatEqual,
    FloatLess,
    FloatAtMost,
    /// Whether two NaNs are one object.
    FloatSame,
    FloatNegate,
    FloatAbs,
    FloatAdd,
    FloatMul,
    FloatDiv,
    FloatSqrt,
    FloatFloor,
    /// Rounds an int to the nearest float.
    ToFloat,
    /// The largest int that is not above a finite float.
    FloorToInt,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub sort: Sort,
    pub arity: usize,
    pub range: Interval,
    /// Its value is tried in universal facts that offer no better clue.
    pub is_position: bool,
    /// Holds of every application: (parameters, fact).
    pub axiom: Option<(Rc<[Term]>, Term)>,
}

impl Node {
    /// Roughly what it takes in an arena, whose tables grow by doubling.
    fn bytes(&self) -> usize {
        let of_int = |value: &BigInt| value.bits() as usize / 8;
        2 * size_of::<Entry>()
            + match self {
                Node::Bool(_) | Node::Float(_) => 0,
                Node::Int(value) => of_int(value),
                Node::Literal(codes) => size_of_val(&**codes),
                Node::Apply(_, args) | Node::Op(_, args) => size_of_val(&**args),
                Node::Sum(parts, constant) => {
                    parts.iter().map(|part| size_of_val(part) + of_int(&part.1)).sum::<usize>() + of_int(constant)
                }
            }
    }
}

impl Symbol {
    pub fn new(sort: Sort, arity: usize, range: Interval) -> Self {
        Self { sort, arity, range, is_position: false, axiom: None }
    }
}

struct Entry {
    node: Node,
    sort: Sort,
    range: Interval,
    newest: Option<SymbolId>,
    weight: u32,
}

pub struct Terms {
    /// Tells this arena from all others, whose handles mean other things.
    pub(crate) identity: u64,
    entries: Vec<Entry>,
    /// Each with its node's hash. The table is read for every term that is built, so it is kept small.
    interned: HashTable<(u32, Term)>,
    symbols: Vec<Symbol>,
    pub meter: crate::overrun::Meter,
    /// Without that, the solver is told of a single NaN, which it finds easier.
    pub(crate) tells_nans_apart: bool,
    /// Results of the operations that recurse through a term.
    pub(crate) memo: FxHashMap<(Memo, Term, Term), Term>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Memo {
    Select,
    Length,
    Code,
    TextEqual,
    Instance,
    Lemma,
    Abstraction,
}

impl Default for Terms {
    fn default() -> Self {
        static ARENAS: AtomicU64 = AtomicU64::new(0);
        let identity = ARENAS.fetch_add(1, Ordering::Relaxed);
        let mut terms = Self {
            identity,
            entries: Vec::new(),
            interned: HashTable::new(),
            symbols: Vec::new(),
            memo: FxHashMap::default(),
            meter: Default::default(),
            tells_nans_apart: false,
        };
        terms.intern(Node::Bool(false), Sort::Bool, Interval::ALL);
        terms.intern(Node::Bool(true), Sort::Bool, Interval::ALL);
        terms.fresh(Sort::Int, Interval::ALL);
        terms
    }
}

/// The table reads both the highest and the lowest bits of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);
    /// The variable that every lambda binds. Sharing it makes equal lambdas one term.
    pub const POSITION: Term = Term(2);

    pub fn as_bool(self) -> Option<bool> {
        (self <= Term::TRUE).then_some(self == Term::TRUE)
    }
}

impl From<bool> for Term {
    fn from(value: bool) -> Self {
        Term(value.into())
    }
}

impl Terms {
    pub fn size(&self) -> usize {
        self.entries.len()
    }

    pub fn node(&self, term: Term) -> &Node {
        &self.entries[term.0 as usize].node
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.entries[term.0 as usize].sort
    }

    pub fn range(&self, term: Term) -> Interval {
        self.entries[term.0 as usize].range
    }

    /// Its size as a tree, with nothing shared.
    pub fn weight(&self, term: Term) -> u32 {
        self.entries[term.0 as usize].weight
    }

    /// Whether the term has a symbol that is not older than `first`.
    pub fn mentions_since(&self, term: Term, first: SymbolId) -> bool {
        self.entries[term.0 as usize].newest >= Some(first)
    }

    /// The id that the next symbol will get.
    pub fn next_symbol(&self) -> SymbolId {
        SymbolId(self.symbols.len() as u32)
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }

    /// A new symbol, applied to nothing yet.
    pub fn declare(&mut self, symbol: Symbol) -> Term {
        let id = self.next_symbol();
        self.symbols.push(symbol);
        self.application(id, Rc::new([]))
    }

    pub fn fresh(&mut self, sort: Sort, range: Interval) -> Term {
        self.declare(Symbol::new(sort, 0, range))
    }

    /// States a fact that holds for every value of the parameters. Queries get it for each application that they have.
    pub fn axiomatize(&mut self, function: Term, parameters: &[Term], fact: Term) {
        let id = self.symbol_of(function).expect("only a symbol has an axiom");
        self.symbols[id.0 as usize].axiom = Some((parameters.into(), fact));
    }

    pub fn symbol_of(&self, term: Term) -> Option<SymbolId> {
        if let Node::Apply(id, _) = self.node(term) { Some(*id) } else { None }
    }

    pub(crate) fn application(&mut self, id: SymbolId, args: Rc<[Term]>) -> Term {
        let Symbol { sort, range, .. } = *self.symbol(id);
        self.intern(Node::Apply(id, args), sort, range)
    }

    /// The operands, if the term is this operation.
    pub fn operands<const N: usize>(&self, term: Term, op: Op) -> Option<[Term; N]> {
        match self.node(term) {
            Node::Op(found, args) if *found == op => (**args).try_into().ok(),
            _ => None,
        }
    }

    pub fn children(&self, term: Term) -> impl Iterator<Item = Term> {
        let (plain, weighted): (&[Term], &[(Term, BigInt)]) = match self.node(term) {
            Node::Apply(_, args) | Node::Op(_, args) => (args, &[]),
            Node::Sum(parts, _) => (&[], parts),
            Node::Bool(_) | Node::Int(_) | Node::Float(_) | Node::Literal(_) => (&[], &[]),
        };
        plain.iter().copied().chain(weighted.iter().map(|part| part.0))
    }

    /// Visits each distinct subterm once, going inside those for which `visit` returns true.
    pub fn walk(&self, roots: impl IntoIterator<Item = Term>, mut visit: impl FnMut(Term) -> bool) {
        let (mut seen, mut pending) = (FxHashSet::default(), Vec::from_iter(roots));
        while let Some(term) = pending.pop() {
            self.meter.count(1);
            if seen.insert(term) && visit(term) {
                pending.extend(self.children(term));
            }
        }
    }

    /// The symbols in the term that are not older than `first`, oldest first.
    pub fn symbols_since(&self, term: Term, first: SymbolId) -> Vec<SymbolId> {
        let mut found = Vec::new();
        self.walk([term], |inner| {
            found.extend(self.symbol_of(inner).filter(|id| *id >= first));
            self.mentions_since(inner, first)
        });
        found.sort();
        found.dedup();
        found
    }

    /// An operation as it stands, with no simplification.
    pub(crate) fn raw(&mut self, op: Op, args: &[Term], sort: Sort, range: Interval) -> Term {
        self.intern(Node::Op(op, args.into()), sort, range)
    }

    pub(crate) fn predicate(&mut self, op: Op, args: &[Term]) -> Term {
        self.raw(op, args, Sort::Bool, Interval::ALL)
    }

    pub(crate) fn intern(&mut self, node: Node, sort: Sort, range: Interval) -> Term {
        let bytes = node.bytes();
        self.meter.handle(bytes);
        let hash = FxBuildHasher.hash_one(&node) as u32;
        let is_same = |it: &(u32, Term)| it.0 == hash && *self.node(it.1) == node;
        if let Some((_, term)) = self.interned.find(spread(hash), is_same) {
            return *term;
        }
        self.meter.keep(bytes);
        let term = Term(self.entries.len() as u32);
        self.interned.insert_unique(spread(hash), (hash, term), |it| spread(it.0));
        self.entries.push(Entry { node, sort, range, newest: None, weight: 1 });
        let inherited = self.children(term).filter_map(|child| self.entries[child.0 as usize].newest);
        self.entries[term.0 as usize].newest = inherited.chain(self.symbol_of(term)).max();
        self.entries[term.0 as usize].weight =
            self.children(term).fold(1, |sum, child| sum.saturating_add(self.weight(child)));
        term
    }

    pub(crate) fn remember(&mut self, key: (Memo, Term, Term), compute: impl FnOnce(&mut Self) -> Term) -> Term {
        self.meter.handle(size_of_val(&key));
        if let Some(known) = self.memo.get(&key) {
            return *known;
        }
        let result = compute(self);
        self.memo.insert(key, result);
        result
    }
}
