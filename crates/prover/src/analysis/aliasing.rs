//! Which container types may be views of one object, and what outside code can get to.
//!
//! Each container type has stores of its own. Two types are *partners* when one object may be seen under both, and a
//! write under one then havocs that object under the other.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use silu_ir::{Construction, FunctionId, GlobalId, Op, Program, Reach, RecordId, Stmt, Type};

use super::{Analysis, Constants, Objects, Store, types_within};

/// Wrappers can hold themselves. Types that agree this far down are taken to agree.
const MAX_DEPTH: usize = 6;

/// What the whole program's casts and outside calls give away.
#[derive(Hash)]
pub struct Aliasing {
    /// From one container type to another.
    casts: BTreeSet<(Type, Type)>,
    /// The types inside whatever is cast, or comes of a cast.
    recast: BTreeSet<Type>,
    /// Those that outside code can get to. A record stands for its family.
    shared: BTreeSet<Type>,
    pub has_casts: bool,
}

/// The stores that one function and its callees can read. No other needs to be havocked.
#[derive(Default)]
pub struct Footing {
    pub stores: BTreeSet<Store>,
    partners: BTreeMap<Type, Vec<Type>>,
}

impl Aliasing {
    pub fn new(program: &Program, constants: &Constants) -> Self {
        let (mut casts, mut recast, mut handed, mut has_casts) = (BTreeSet::new(), Vec::new(), BTreeSet::new(), false);
        for function in &program.functions {
            function.walk(&mut |stmt| match stmt {
                Stmt::Assign { op: Op::Outside(outside), args, dest } => {
                    let types = Vec::from_iter(args.iter().map(|arg| function.type_of(arg)));
                    // Whoever gave an object may still hold it.
                    if outside.reach != Reach::Nothing || types.iter().any(has_opaque_items) {
                        handed.insert(function.locals[dest.index()].ty.clone());
                    }
                    handed.extend(types.into_iter().filter(|_| outside.reach != Reach::Nothing));
                }
                Stmt::Assign { op: Op::Cast, args, dest } => {
                    let (from, to) = (function.type_of(&args[0]), function.locals[dest.index()].ty.clone());
                    has_casts = true;
                    if from.is_opaque() || to.is_opaque() {
                        handed.extend([from.clone(), to.clone()]);
                    } else if from.is_container() {
                        // Its items are cast with it.
                        handed.extend(has_opaque_items(&to).then(|| from.clone()));
                        casts.insert((from.clone(), to.clone()));
                    } else {
                        return;
                    }
                    recast.extend([from, to]);
                }
                _ => {}
            });
        }
        let exposed = (0..).map(RecordId).zip(&program.records).filter(|(_, record)| record.is_exposed);
        handed.extend(exposed.map(|(id, _)| Type::Record(id)));
        let variables = (0..).map(GlobalId).zip(&program.globals).filter(|(id, _)| !constants.values.contains_key(id));
        handed.extend(variables.map(|(_, global)| global.ty.clone()));
        let shared = loop {
            let (shared, count) = (types_within(program, &handed), handed.len());
            let is_shared = |(from, to): &&(Type, Type)| shared.contains(from) || shared.contains(to);
            handed.extend(casts.iter().filter(is_shared).flat_map(|(from, to)| [from.clone(), to.clone()]));
            if handed.len() == count {
                break shared;
            }
        };
        let by_family = |ty| if let Type::Record(record) = ty { Type::Record(program[record].family) } else { ty };
        let shared = shared.into_iter().map(by_family).collect();
        Self { recast: types_within(program, &recast), casts, shared, has_casts }
    }

    /// Whether the project's own code may hold such a value under another type, such as `Any`.
    pub fn is_recast(&self, ty: &Type) -> bool {
        self.recast.contains(ty)
    }
}

impl Footing {
    pub fn new(analysis: &Analysis, root: FunctionId) -> Self {
        let program = analysis.program;
        let (mut containers, mut stores) = (BTreeSet::new(), BTreeSet::new());
        for function in analysis.graph.reachable([root]).into_iter().map(|id| &program[id]) {
            containers.extend(function.locals.iter().map(|local| &local.ty).filter(|ty| ty.is_container()));
            function.walk(&mut |stmt| {
                if let Stmt::Assign { op: Op::Field(field), args, .. } = stmt
                    && let Type::Record(record) = function.type_of(&args[0])
                {
                    stores.insert(Store::field(program, record, *field));
                }
            });
        }
        let covariant = stores.iter().filter_map(|store| match store {
            Store::Field(record, 0) if program[*record].construction == (Construction::Wrapper { copies: false }) => {
                Some(&program[*record].fields[0].ty)
            }
            _ => None,
        });
        let covariant: BTreeSet<&Type> = covariant.collect();
        let Aliasing { casts, recast, .. } = &analysis.aliasing;
        let is_seen_as = |a: &Type, b: &Type| {
            let is_loose = has_opaque_items(b) || (recast.contains(a) && recast.contains(b));
            (is_loose && Comparison { program, overlap: true }.items(a, b, 0))
                || (covariant.contains(b) && Comparison { program, overlap: false }.items(a, b, 0))
                || casts.contains(&(a.clone(), b.clone()))
        };
        let mut partners: BTreeMap<Type, Vec<Type>> = BTreeMap::new();
        for (index, &a) in containers.iter().enumerate() {
            for &b in containers.iter().take(index).filter(|b| discriminant(**b) == discriminant(a)) {
                if is_seen_as(a, b) || is_seen_as(b, a) {
                    partners.entry(a.clone()).or_default().push(b.clone());
                    partners.entry(b.clone()).or_default().push(a.clone());
                }
            }
        }
        stores.extend(containers.into_iter().flat_map(|ty| Store::of_object(program, ty)));
        stores.extend(analysis.footprint(root).globals.iter().map(|global| Store::Global(*global)));
        Self { stores, partners }
    }

    pub fn has_partners(&self) -> bool {
        !self.partners.is_empty()
    }

    pub fn partners(&self, ty: &Type) -> &[Type] {
        self.partners.get(ty).map_or(&[], Vec::as_slice)
    }

    /// The same part of an object under each other type that it may have.
    pub fn partner_stores(&self, store: &Store) -> Vec<Store> {
        match store {
            Store::Shape(ty) => self.partners(ty).iter().cloned().map(Store::Shape).collect(),
            Store::Items(ty) => self.partners(ty).iter().cloned().map(Store::Items).collect(),
            Store::Field(..) | Store::Global(_) => Vec::new(),
        }
    }

    /// Whether code with this reach may change the store for an object that exists already.
    pub fn is_reached(&self, analysis: &Analysis, store: &Store, reach: Reach) -> bool {
        let shared = &analysis.aliasing.shared;
        match (reach, store) {
            (Reach::Nothing, _) => false,
            (_, Store::Global(global)) => !analysis.constants.values.contains_key(global),
            (Reach::Everything, _) => true,
            (Reach::Shared, Store::Shape(ty) | Store::Items(ty)) => {
                shared.contains(ty) || self.partners(ty).iter().any(|partner| shared.contains(partner))
            }
            (Reach::Shared, Store::Field(family, field)) => {
                let record = &analysis.program[*family];
                let is_stable = match record.construction {
                    Construction::Wrapper { .. } => record.fields[*field].is_stable,
                    _ => record.fields[*field].is_stable && analysis.objects == Objects::Constructed,
                };
                !is_stable && shared.contains(&Type::Record(*family))
            }
        }
    }
}

/// At any depth, short of the fields of a record.
fn has_opaque_items(ty: &Type) -> bool {
    match ty {
        Type::List(item) | Type::Set(item) => has_opaque_items(item),
        Type::Dict(key, value) => has_opaque_items(key) || has_opaque_items(value),
        Type::Tuple(parts) | Type::Union(parts) => parts.iter().any(has_opaque_items),
        _ => ty.is_opaque(),
    }
}

/// Asks whether one type is a subtype of another, or with `overlap` whether some value has both. It errs towards yes.
struct Comparison<'p> {
    program: &'p Program,
    overlap: bool,
}

impl Comparison<'_> {
    fn items(&self, sub: &Type, sup: &Type, depth: usize) -> bool {
        match (sub, sup) {
            (Type::Dict(key, value), Type::Dict(other_key, other_value)) => {
                self.types(key, other_key, depth) && self.types(value, other_value, depth)
            }
            _ => sub.item().zip(sup.item()).is_some_and(|(sub, sup)| self.types(sub, sup, depth)),
        }
    }

    fn types(&self, sub: &Type, sup: &Type, depth: usize) -> bool {
        let fits = |sub: &Type| {
            let fits = |sup| self.member(sub, sup, depth + 1) || (self.overlap && self.member(sup, sub, depth + 1));
            sup.members().iter().any(fits)
        };
        depth > MAX_DEPTH || if self.overlap { sub.members().iter().any(fits) } else { sub.members().iter().all(fits) }
    }

    fn member(&self, sub: &Type, sup: &Type, depth: usize) -> bool {
        let (inner_sub, inner_sup) = (self.contents(sub), self.contents(sup));
        match (sub, sup) {
            _ if sub == sup || sub.is_opaque() || sup.is_opaque() => true,
            (Type::Bool, Type::Int | Type::Float) | (Type::Int, Type::Float) => true,
            (Type::Choice(_), Type::Bool | Type::Int | Type::Float | Type::Str | Type::Bytes | Type::Choice(_)) => true,
            (Type::Tuple(items), Type::Tuple(others)) => {
                items.len() == others.len() && items.iter().zip(others.iter()).all(|(a, b)| self.types(a, b, depth))
            }
            (Type::Tuple(items), Type::Record(_)) => {
                inner_sup.item().is_some_and(|wanted| items.iter().all(|item| self.types(item, wanted, depth)))
            }
            (Type::Record(a), Type::Record(b)) | (Type::Class(a), Type::Class(b)) if inner_sup == sup => {
                let [a, b] = [a, b].map(|record| &self.program[*record]);
                a.instances.iter().any(|class| b.instances.contains(class)) || (a.is_builtin() && b.is_builtin())
            }
            // A class of the project may be a `Sequence`, a `tuple` or a `dict` too.
            (Type::Record(_), _) if inner_sub == sub => inner_sup.is_container() || matches!(sup, Type::Tuple(_)),
            _ if inner_sup != sup || discriminant(inner_sub) == discriminant(sup) => {
                self.items(inner_sub, inner_sup, depth)
            }
            _ => false,
        }
    }

    /// The container in a wrapper, or the type itself.
    fn contents<'t>(&'t self, ty: &'t Type) -> &'t Type {
        match ty {
            Type::Record(record) if matches!(self.program[*record].construction, Construction::Wrapper { .. }) => {
                &self.program[*record].fields[0].ty
            }
            _ => ty,
        }
    }
}
