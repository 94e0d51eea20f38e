//! The meaning of each primitive, as terms. Numbers, strings and containers have modules of their own.

use silu_ir::{Comparison, Constant, Effect, Op, RecordId, Type};
use silu_smt::{Interval, Sort, Symbol, Term};

use super::Executor;
use super::layout::{Value, member_index, member_of, part_range, wrap};
use super::names::Meaning;
use super::state::State;
use crate::analysis::Store;

impl Executor<'_, '_> {
    pub(super) fn constant(&mut self, constant: &Constant) -> Value {
        let term = match constant {
            Constant::None => return [].into(),
            Constant::Bool(value) => Term::from(*value),
            Constant::Int(value) => self.terms.int(*value),
            Constant::BigInt(value) => self.terms.int((**value).clone()),
            Constant::Float(value) => {
                let value = self.terms.float(*value);
                self.as_new_object(value)
            }
            Constant::Str(text) => self.terms.literal(&Vec::from_iter(text.iter().map(|c| u32::from(*c)))),
            Constant::Bytes(bytes) => self.terms.literal(&Vec::from_iter(bytes.iter().map(|byte| u32::from(*byte)))),
            Constant::Class(record) => self.terms.int(record.0),
            Constant::Member(_, position) => self.terms.int(*position),
        };
        [term].into()
    }

    pub(super) fn op(&mut self, op: &Op, args: &[Value], types: &[Type], result: &Type, state: &mut State) -> Value {
        let arg = |index: usize| args[index][0];
        let member = |union: &Type, member: &Type| member_index(union, member).expect("validated IR names a member");
        let term = match op {
            Op::Copy => return args[0].clone(),
            Op::NewTuple => return args.concat().into(),
            Op::TupleItem(index) => return args[0][part_range(&types[0], *index)].into(),
            Op::Wrap => return wrap(&mut self.terms, result, member(result, &types[0]), &args[0]),
            Op::Unwrap => return member_of(&types[0], &args[0], result).expect("validated IR names a member").into(),
            Op::Holds(held) => self.terms.is(arg(0), member(&types[0], held)),
            Op::Not => self.terms.not(arg(0)),
            Op::Compare(comparison) => self.compare(*comparison, arg(0), arg(1)),
            Op::Same => self.same(&types[0], &args[0], &args[1]),

            Op::SameNan => {
                let facts =
                    [self.terms.is_nan(arg(0)), self.terms.is_nan(arg(1)), self.terms.float_same(arg(0), arg(1))];
                self.terms.and(&facts)
            }
            Op::Int(op) => self.int_op(*op, arg(0), arg(1)),
            Op::Fits(op) => {
                let exact = self.int_op(*op, arg(0), arg(1));
                self.terms.within(exact, super::heap::INT64)
            }
            Op::Advance => self.terms.add(arg(0), arg(1)),
            Op::IntDivide => self.int_divide(arg(0), arg(1)),
            Op::BoolToInt => {
                let (one, zero) = (self.terms.int(1), self.terms.int(0));
                self.terms.ite(arg(0), one, zero)
            }
            Op::IntToFloat => self.terms.to_float(arg(0)),
            Op::MixedSign => self.mixed_sign(arg(0), arg(1)),
            Op::IsHuge => self.is_huge(arg(0)),
            Op::Float(op) => self.float_op(*op, arg(0), arg(1)),
            Op::Math(function) => self.math(*function, arg(0)),
            Op::FloatToInt(rounding) => self.round(*rounding, arg(0)),

            Op::Len => self.length(&state.heap, &types[0], arg(0)),
            Op::InBounds => {
                let lowest = self.terms.negate(arg(1));
                let bounds = [self.terms.at_most(lowest, arg(0)), self.terms.less(arg(0), arg(1))];
                self.terms.and(&bounds)
            }
            Op::FromEnd => {
                let from_start = self.terms.at_least(arg(0), 0);
                let (from_start, shifted) =
                    (state.path.simplify(&mut self.terms, from_start), self.terms.add(arg(0), arg(1)));
                self.terms.ite(from_start, arg(0), shifted)
            }
            Op::Item => return self.item(&types[0], arg(0), arg(1), state),
            Op::Slice | Op::Concat | Op::Repeat => self.new_sequence(op, result, &args.concat(), state),
            Op::NewList => {
                let list = self.allocate();
                self.fill_list(&mut state.heap, result, list, args);
                list
            }

            Op::Chr => self.terms.char(arg(0)),
            Op::Ord => self.terms.code_at(arg(0), 0),
            Op::CharIs(class) => self.char_is(*class, arg(0)),
            Op::CharCase(case) => self.char_case(*case, arg(0)),
            Op::Encode | Op::Decode | Op::IsUtf8 => self.transcode(op, arg(0)),
            Op::IntToStr => self.int_to_str(arg(0), arg(1)),
            Op::IsInt | Op::IntTextFits | Op::ParseInt => self.parse_int(op, arg(0), arg(1)),
            Op::IsFloat | Op::ParseFloat => self.parse_float(op, arg(0)),
            Op::FloatToStr(_) => self.float_to_str(op, arg(0), arg(1)),

            Op::NewTable | Op::CopyTable => self.new_table(result, args.first().map(|source| source[0]), state),
            Op::Contains => {
                let key = self.filed_key(&types[0], &args[1]);
                self.contains(&types[0], arg(0), &key, state)
            }
            Op::Lookup => {
                let keys = [args[0].clone(), self.filed_key(&types[0], &args[1])].concat();
                return self.read_all(&state.heap, &Store::Items(types[0].clone()), &keys);
            }
            Op::Version => self.version(&state.heap, &types[0], arg(0)),
            // Slots are the interpreter's business. Here the ordinal alone says which key comes next.
            Op::Seek => self.terms.fresh(Sort::Int, Interval::ALL),
            Op::KeyAt => return self.key_at(&types[0], arg(0), arg(2), state),

            Op::NewRecord => self.new_record(record_of(result), args, state),
            Op::Field(field) => {
                self.assume_invariants_of(record_of(&types[0]), arg(0), *field, state);
                let store = Store::field(self.analysis.program, record_of(&types[0]), *field);
                return self.read_all(&state.heap, &store, &args[0]);
            }
            Op::ClassOf => self.declared_class(&types[0], arg(0), state),
            Op::IsClass(classes) => {
                let class = self.declared_class(&types[0], arg(0), state);
                self.is_among(class, classes)
            }
            Op::Cast if matches!((&types[0], result), (Type::Choice(_), Type::Int) | (Type::Int, Type::Choice(_))) => {
                return self.arbitrary(result, "the bits of a flag");
            }
            Op::Cast => return self.cast(&args[0], &types[0], result, state),
            Op::IsInstance(class) => self.is_instance(&args[0], class),
            Op::Outside(outside) => return self.outside(outside, args, result, state),

            Op::Global(global) => return self.global(&state.heap, *global),
            Op::GlobalIsSet(global) => {
                *self.read_all(&state.heap, &Store::Global(*global), &[]).last().expect("it has that part")
            }
            Op::System(_) | Op::Blank | Op::Hash | Op::Keep | Op::IsSoleHolder => {
                return self.arbitrary(result, "what only a run can tell");
            }
            Op::Arguments => self.command_line(),
            Op::ReadLine | Op::ReadAll => {
                let text = self.arbitrary(
                    &Type::Str,
                    if *op == Op::ReadAll { "sys.stdin.read()" } else { "sys.stdin.readline()" },
                )[0];
                self.reads.push((state.path.condition(), text));
                text
            }
        };
        [if matches!(op, Op::Float(_) | Op::Math(_) | Op::ParseFloat) { self.as_new_object(term) } else { term }].into()
    }

    /// A computed value. If it is NaN, nothing says which object it is.
    pub(super) fn as_new_object(&mut self, value: Term) -> Term {
        if !self.tracks_nans || self.terms.sort(value) != Sort::Float {
            return value;
        }
        let is_nan = self.terms.is_nan(value);
        if is_nan == Term::FALSE {
            return value;
        }
        let other = self.terms.fresh(Sort::Float, Interval::ALL);
        let other_is_nan = self.terms.is_nan(other);
        self.terms.axiomatize(other, &[], other_is_nan);
        self.names.label(other, "math.nan");
        self.terms.ite(is_nan, other, value)
    }

    pub(super) fn effect(&mut self, effect: &Effect, args: &[Value], types: &[Type], state: &mut State) {
        let arg = |index: usize| args[index][0];
        match effect {
            Effect::SetItem => {
                self.write_all(&mut state.heap, &Store::Items(types[0].clone()), &[arg(0), arg(1)], &args[2])
            }
            Effect::Append => self.append(&types[0], arg(0), &args[1], state),
            Effect::Insert => {
                let inserted = (self.terms.int(1), args[2].iter().map(|leaf| self.terms.lambda(*leaf)).collect());
                self.splice(&types[0], arg(0), [arg(1), arg(1)], Some(inserted), state);
            }
            Effect::Delete => self.splice(&types[0], arg(0), [arg(1), arg(2)], None, state),
            Effect::Splice => {
                let inserted = self.contents(&state.heap, &types[0], arg(3));
                self.splice(&types[0], arg(0), [arg(1), arg(2)], Some(inserted), state);
            }
            Effect::Put => {
                let key = self.filed_key(&types[0], &args[1]);
                self.contains(&types[0], arg(0), &key, state);
                self.put(&mut state.heap, &types[0], arg(0), &key, args.get(2).map_or(&[], |value| value));
            }
            Effect::Remove => {
                let key = self.filed_key(&types[0], &args[1]);
                self.set_membership(&mut state.heap, &types[0], arg(0), &key, false)
            }
            Effect::ClearTable => self.clear_table(&mut state.heap, &types[0], arg(0)),
            Effect::SetField(field) => {
                let store = Store::field(self.analysis.program, record_of(&types[0]), *field);
                self.write_all(&mut state.heap, &store, &args[0], &args[1])
            }
            Effect::SetGlobal(global) => {
                self.write_all(&mut state.heap, &Store::Global(*global), &[], &[&args[0][..], &[Term::TRUE]].concat())
            }
            Effect::UnsetGlobal(global) => {
                let value = self.global(&state.heap, *global);
                self.write_all(&mut state.heap, &Store::Global(*global), &[], &[&value[..], &[Term::FALSE]].concat());
            }
            Effect::Write => {}
        }
        if let Some(ty) = types.first().filter(|ty| ty.is_container()) {
            self.havoc_partners(&mut state.heap, &Store::changed_by(self.analysis.program, effect, ty), arg(0));
        }
    }

    fn compare(&mut self, comparison: Comparison, left: Term, right: Term) -> Term {
        match (self.terms.sort(left), comparison) {
            (Sort::Float, Comparison::Equal) => self.float_compare(left, silu_smt::Op::FloatEqual, right),
            (Sort::Float, Comparison::Less) => self.float_compare(left, silu_smt::Op::FloatLess, right),
            (Sort::Float, Comparison::LessOrEqual) => self.float_compare(left, silu_smt::Op::FloatAtMost, right),
            (_, Comparison::Equal) => self.terms.equal(left, right),
            (Sort::Text, Comparison::Less) => self.text_less(left, right),
            (Sort::Text, Comparison::LessOrEqual) => {
                let greater = self.text_less(right, left);
                self.terms.not(greater)
            }
            (_, Comparison::Less) => self.terms.less(left, right),
            (_, Comparison::LessOrEqual) => self.terms.at_most(left, right),
        }
    }

    /// Applies a function that the solver knows only through a lemma, which gets the arguments and the result.
    /// `spelling` is how conditions show it, with `{0}`, `{1}` for the arguments. With the sorts, it identifies
    /// the function.
    pub(super) fn opaque(
        &mut self,
        spelling: &str,
        (sort, range): (Sort, Interval),
        args: &[Term],
        lemma: impl FnOnce(&mut Self, &[Term], Term) -> Term,
    ) -> Term {
        let sorts: Vec<Sort> = args.iter().map(|arg| self.terms.sort(*arg)).collect();
        let identity = format!("{spelling} {sorts:?}");
        let function = self.function_named(&identity, |this| {
            let function = this.terms.declare(Symbol::new(sort, args.len(), range));
            // The lemma may apply the function again.
            this.theory.insert(identity.clone(), function);
            let parameters: Vec<Term> = sorts.iter().map(|sort| this.terms.fresh(*sort, Interval::ALL)).collect();
            let result = this.terms.call(function, &parameters);
            let fact = lemma(this, &parameters, result);
            // A lemma holds on every path, also those that never build this text, where its length may be anything.
            let texts = parameters.iter().zip(&sorts).filter(|(_, sort)| **sort == Sort::Text);
            let exist: Vec<Term> = texts.map(|(text, _)| this.terms.is_real_text(*text)).collect();
            let fact = this.terms.rule(&exist, &[fact]);
            this.terms.axiomatize(function, &parameters, fact);
            this.names.set_meaning(&this.terms, function, Meaning::Function(spelling.into()));
            function
        });
        self.terms.call(function, args)
    }
}

fn record_of(ty: &Type) -> RecordId {
    let Type::Record(record) = ty else { panic!("validated IR has fields in records only") };
    *record
}
