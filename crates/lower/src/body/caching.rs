//! `functools.cache` and `lru_cache`, in a program that is run. For the prover, see [`crate::caches`].

use ruff_python_ast::Expr;
use ruff_text_size::{Ranged, TextRange};
use silu_ir::{FunctionId, Op};
use silu_semantic::{Def, Known};

use super::Body;
use super::call::Call;
use super::emit::Value;
use super::exceptions::{Code, Way};
use crate::fault::Lowering;
use crate::helpers::Hidden;
use crate::ty::Ty;
use crate::world::Source;

const DEFAULT_BOUND: i64 = 128;
const UNBOUNDED: i64 = -1;

impl<'w, 'a> Body<'w, 'a> {
    pub(super) fn cached_def(&self, function: FunctionId) -> Option<Def<'a>> {
        let Source::Def(def) = self.world.routine(function).source else { return None };
        (!self.world.is_open() && self.world.project.traits(def).is_cached).then_some(def)
    }

    /// The results by their arguments, and the counts of hits and misses.
    pub(super) fn cache_ty(&mut self, function: FunctionId) -> Ty {
        if !self.world.helpers.caches.contains_key(&function) {
            let result = self.world.routine(function).signature.as_ref().map_or(Ty::None, |it| it.result.clone());
            let entries = Ty::Dict(self.world.slots.fresh().into(), result.into());
            self.world.helpers.caches.insert(function, Ty::Tuple([entries, Ty::list(Ty::Int)].into()));
        }
        self.world.helpers.caches[&function].clone()
    }

    /// A nested function's cache is a variable of the one around it, under a name that no source can spell.
    pub(super) fn cache_variable(&self, def: Def<'a>) -> (&'a str, TextRange) {
        let range = TextRange::new(def.syntax.decorator_list[0].start(), def.syntax.name.end());
        (&self.world.project.files[def.file.0 as usize].text[range], range)
    }

    pub(super) fn new_cache(&mut self, function: FunctionId) -> Value {
        let (ty, zero) = (self.cache_ty(function), Value::int(0));
        let entries = self.op(Op::NewTable, &[], ty.parts()[0].clone());
        let counts = self.op(Op::NewList, &[&zero, &zero], Ty::list(Ty::Int));
        self.new_tuple(&[entries, counts])
    }

    /// The entries, the counts and the bound.
    fn cache_of(&mut self, function: FunctionId, def: Def<'a>) -> Lowering<[Value; 3]> {
        let cache = match self.world.routine(function).nesting.parent {
            Some(owner) => self.read_enclosing(owner, self.cache_variable(def).0)?,
            None => {
                let ty = self.cache_ty(function);
                self.hidden_value(Hidden::Cache(function), ty, |body| Ok(body.new_cache(function)))?
            }
        };
        Ok([self.tuple_item(&cache, 0)?, self.tuple_item(&cache, 1)?, self.cache_bound(def)?])
    }

    fn cache_bound(&mut self, def: Def<'a>) -> Lowering<Value> {
        let project = self.world.project;
        let bounded = def.syntax.decorator_list.iter().find_map(|it| {
            let call = it.expression.as_call_expr();
            (project.known(def.file, call.map_or(&it.expression, |it| &it.func)) == Some(Known::LruCache))
                .then_some(call)
        });
        match bounded.map(|call| call.and_then(|it| it.arguments.find_argument_value("maxsize", 0))) {
            None | Some(Some(Expr::NoneLiteral(_))) => Ok(Value::int(UNBOUNDED)),
            Some(None) => Ok(Value::int(DEFAULT_BOUND)),
            Some(Some(bound)) => {
                let bound = self.in_file(def.file, |body| body.outside_function(|body| body.expr(bound)))?;
                self.library("at_least_zero", &[bound])
            }
        }
    }

    /// Runs the function's code, unless its cache has a result for these arguments.
    pub(super) fn through_cache(&mut self, def: Def<'a>, arguments: &[Value], run: Code<'_, 'w, 'a>) -> Lowering<()> {
        let (key, ty) = (self.new_tuple(arguments), self.cache_ty(self.id));
        let keys = ty.parts()[0].parts()[0];
        let key = self.hand_over(key, keys)?;
        self.world.key_type(keys, self.span)?;
        let [entries, counts, bound] = self.cache_of(self.id, def)?;
        let recall = self.arm(|body| {
            let is_known = body.library("is_cached", &[entries.clone(), counts.clone(), key.clone()])?;
            body.when(&is_known, |body| {
                body.library("recalled", &[entries.clone(), key.clone(), bound.clone()])
                    .and_then(|it| body.return_value(it))
            })
        });
        // The result's type may have to come from the code first.
        match recall {
            Ok(recall) => self.place(recall),
            Err(fault) => self.record_fault(fault),
        }
        self.intercepting(run, &mut |body, way| {
            let Way::Return(Some(result)) = way else { unreachable!("a function's code ends in a `return`") };
            body.library("remember", &[entries.clone(), key.clone(), result.clone(), bound.clone()])?;
            body.return_value(result)
        })
    }

    /// `cache_info` or `cache_clear`. Nothing for any other method, or for a function that has no cache.
    pub(super) fn cache_method(
        &mut self,
        function: FunctionId,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Lowering<Value>> {
        let def = self.cached_def(function).filter(|_| matches!(name, "cache_info" | "cache_clear"))?;
        self.world.demand(function);
        Some(
            self.arguments(call, name, [], [])
                .and_then(|_| self.cache_of(function, def))
                .and_then(|it| self.library(name, &it)),
        )
    }
}
