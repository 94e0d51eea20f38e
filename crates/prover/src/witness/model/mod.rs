//! Reads an input out of a model. What the model leaves open gets the plainest value that fits.

mod objects;

use std::collections::BTreeMap;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use silu_interp::{Datum, Object, TableKind};
use silu_ir::{Constant, Program, Type};
use silu_smt::{Interval, Model, ModelValue, Node, Op, SymbolId, Term};

use super::{Input, Root, Subject, text_datum};
use crate::analysis::Store;
use crate::exec::heap::Part;
use crate::exec::layout::{part_range, width};
use crate::exec::{Executor, Inputs};

/// An input with more items than this in all is not built. A shared text or list counts each time that it occurs.
const MAX_ITEMS: usize = 200_000;
/// Nor is one whose objects lie deeper inside each other.
const MAX_DEPTH: usize = 5_000;
const ITEMS_PER_RECIPE: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Head {
    Symbol(SymbolId),
    TextLength,
    TextCode,
}

/// An application's arguments after the first, and its result.
type Row = (Vec<ModelValue>, ModelValue);
type Leaves = [Option<ModelValue>];

/// Ways to read one model, for when the first gives objects that cannot be built.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Plain,
    /// What the model leaves open is not zero or empty, which a constructor may refuse.
    NonEmpty,
    /// An object gets the class whose methods can set the most of its fields, whatever class the model has.
    FreeClasses,
}

struct Reader<'r, 'a, 'g> {
    subject: &'r Subject<'r>,
    reading: Reading,
    /// The objects whose contents are being read. Each says whether it is a recipe.
    unfinished: BTreeMap<usize, bool>,
    executor: &'r mut Executor<'a, 'g>,
    /// By function and first argument.
    rows: FxHashMap<(Head, Option<ModelValue>), Vec<Row>>,
    texts: FxHashMap<BigInt, Vec<char>>,
    objects: FxHashMap<(Type, Option<ModelValue>), Datum>,
    input: Input,
    items_left: usize,
}

/// The model must have its applications, and the conditions of the executor's reads. Nothing if the input is too large.
pub fn from_model(
    subject: &Subject,
    executor: &mut Executor,
    inputs: &Inputs,
    model: &Model,
    reading: Reading,
) -> Option<Input> {
    let (rows, texts, objects, unfinished) = Default::default();
    let mut reader = Reader {
        subject,
        reading,
        unfinished,
        executor,
        rows,
        texts,
        objects,
        input: Input::default(),
        items_left: MAX_ITEMS,
    };
    model.applications.iter().for_each(|application| reader.note(model, *application));
    for (root, ty) in &subject.roots {
        let datum = match root {
            Root::Parameter(0)
                if let (Some(classes), Type::Record(_) | Type::Class(_)) = (subject.direct_receivers(), ty) =>
            {
                Some(reader.one_of(&classes, ty, reader.leaf(inputs.arguments[0][0]).as_ref())?)
            }
            Root::Parameter(index) => Some(reader.root(ty, &inputs.arguments[*index])?),
            Root::CommandLine => Some(reader.root(ty, inputs.command_line.as_slice())?),
            Root::Call(_) => None,
            Root::Global(global) => {
                match inputs.globals.iter().find(|input| input.0 == *global) {
                    // Only a constructor reads it.
                    None => Some(reader.plain(ty)?),
                    Some((_, _, is_set))
                        if reader.leaf(*is_set) == Some(ModelValue::Bool(false))
                            && subject.globals.unsettable.contains(global) =>
                    {
                        None
                    }
                    Some((_, value, _)) => Some(reader.root(ty, value)?),
                }
            }
            Root::Stdin => {
                let mut text = Vec::new();
                for (_, read) in reader.executor.reads.clone().into_iter().filter(|(reached, _)| model.holds(*reached))
                {
                    if text.last().is_some_and(|last| *last != '\n') {
                        text.push('\n');
                    }
                    text.extend(reader.text(reader.leaf(read).as_ref())?.into_iter().filter(|c| *c != '\r'));
                }
                Some(text_datum(text, ty))
            }
        };
        reader.input.values.push(datum);
    }
    Some(reader.input)
}

/// Asks that the lengths in a model like this one be at most `length`, and with `plain` that all else be ordinary too.
pub fn small_model_conditions(executor: &mut Executor, model: &Model, length: usize, plain: bool) -> Vec<Term> {
    let lengths = executor.cells.all.iter().filter(|cell| matches!(cell.part, Part::Length));
    let lengths: Vec<_> = lengths.map(|cell| executor.terms.symbol_of(cell.initial)).collect();
    let terms = &mut executor.terms;
    let ranges = model.applications.iter().filter_map(|&term| match terms.node(term) {
        Node::Op(Op::TextLength, _) => Some((term, Interval::new(0, length as i128))),
        Node::Apply(symbol, _) if lengths.contains(&Some(*symbol)) => Some((term, Interval::new(0, length as i128))),
        Node::Op(Op::TextCode, _) => Some((term, if plain { Interval::new(32, 126) } else { Interval::new(0, 255) })),
        Node::Apply(..) if plain && terms.range(term) == crate::exec::heap::INT64 => {
            Some((term, Interval::new(-1000, 1000)))
        }
        _ => None,
    });
    ranges.collect::<Vec<_>>().into_iter().map(|(term, range)| terms.within(term, range)).collect()
}

impl Reader<'_, '_, '_> {
    fn note(&mut self, model: &Model, application: Term) {
        let terms = &self.executor.terms;
        let head = match terms.node(application) {
            Node::Apply(symbol, _) => Head::Symbol(*symbol),
            Node::Op(Op::TextLength, _) => Head::TextLength,
            Node::Literal(codes) => {
                self.texts.insert(
                    model.int(application).clone(),
                    codes.iter().filter_map(|code| char::from_u32(*code)).collect(),
                );
                return;
            }
            _ => Head::TextCode,
        };
        let mut arguments = terms.children(application).map(|argument| model.value(argument).clone());
        self.rows
            .entry((head, arguments.next()))
            .or_default()
            .push((arguments.collect(), model.value(application).clone()));
    }

    fn get(&self, head: Head, first: Option<&ModelValue>, rest: &[ModelValue]) -> Option<ModelValue> {
        self.rows.get(&(head, first.cloned()))?.iter().find(|row| row.0 == rest).map(|row| row.1.clone())
    }

    fn leaf(&self, symbol: Term) -> Option<ModelValue> {
        self.get(Head::Symbol(self.executor.terms.symbol_of(symbol)?), None, &[])
    }

    fn root(&mut self, ty: &Type, symbols: &[Term]) -> Option<Datum> {
        self.datum(ty, &Vec::from_iter(symbols.iter().map(|symbol| self.leaf(*symbol))))
    }

    fn heads(&mut self, store: Store) -> Vec<Head> {
        let cells = self.executor.cells_of(&store);
        cells
            .iter()
            .filter_map(|cell| self.executor.terms.symbol_of(self.executor.cell(*cell).initial))
            .map(Head::Symbol)
            .collect()
    }

    fn count(&mut self, length: Option<ModelValue>, default: usize) -> Option<usize> {
        let count = if let Some(ModelValue::Int(length)) = length { usize::try_from(length).ok()? } else { default };
        self.items_left = self.items_left.checked_sub(count)?;
        Some(count)
    }

    /// One value for each position. A position that the model does not mention repeats the one before it.
    fn by_position(&self, head: Head, owner: Option<&ModelValue>, count: usize) -> Vec<Option<ModelValue>> {
        let rows = self.rows.get(&(head, owner.cloned())).into_iter().flatten();
        let position = |row: &Row| {
            if let [ModelValue::Int(at)] = &row.0[..] { usize::try_from(at).ok() } else { None }
        };
        let known: BTreeMap<usize, &ModelValue> =
            rows.filter_map(|row| Some((position(row).filter(|at| *at < count)?, &row.1))).collect();
        (0..count)
            .map(|at| known.range(..=at).next_back().or(known.first_key_value()).map(|entry| (*entry.1).clone()))
            .collect()
    }

    fn datum(&mut self, ty: &Type, leaves: &Leaves) -> Option<Datum> {
        let first = leaves.first().and_then(Option::as_ref);
        let (program, makers) = (self.subject.analysis.program, &self.subject.makers);
        Some(match (ty, first) {
            _ if makers.rank(ty).is_none() => Datum::Absent,
            (Type::Int | Type::Float | Type::Str, None) if self.reading == Reading::NonEmpty => {
                numbered_key(program, ty, 1)
            }
            (Type::None, _) => Datum::NONE,
            (Type::Bool, _) => Datum::Scalar(Constant::Bool(first == Some(&ModelValue::Bool(true)))),
            (Type::Int, Some(ModelValue::Int(value))) => Datum::Scalar(Constant::integer(value.clone())),
            (Type::Int, _) => Datum::Scalar(Constant::Int(0)),
            (Type::Float, Some(ModelValue::Float(bits))) => Datum::Scalar(Constant::Float(f64::from_bits(*bits))),
            (Type::Float, _) => Datum::Scalar(Constant::Float(0.0)),
            (Type::Str | Type::Bytes, _) => text_datum(self.text(first)?, ty),
            (Type::Tuple(items), _) => Datum::Tuple(
                items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| self.datum(item, &leaves[part_range(ty, index)]))
                    .collect::<Option<_>>()?,
            ),
            (Type::Union(members), _) => {
                let index = if let Some(ModelValue::Int(tag)) = first {
                    usize::try_from(tag).ok()?
                } else {
                    makers.simplest(members)
                };
                self.datum(members.get(index)?, &leaves[part_range(ty, index)])?
            }
            (Type::Choice(choice), _) => {
                let position = small(first).filter(|position| (*position as usize) < program[*choice].members.len());
                Datum::Scalar(Constant::Member(*choice, position.unwrap_or(0)))
            }
            (Type::Record(record) | Type::Class(record), _) => self.one_of(&program[*record].instances, ty, first)?,
            (Type::Outside(outside), _) => self.input.objects.add(Object::Outside(Some(*outside))),
            (Type::Any, _) => self.any(leaves)?,
            (Type::List(_) | Type::Dict(..) | Type::Set(_), _) => self.object(ty, first)?,
            (Type::Dynamic, _) => unreachable!("a function with dynamic values is skipped"),
        })
    }

    /// A value of which the model says nothing.
    fn plain(&mut self, ty: &Type) -> Option<Datum> {
        self.datum(ty, &vec![None; width(ty)])
    }

    /// No constructor can be handed a container that holds the object being made, so another takes its place.
    fn item(&mut self, ty: &Type, leaves: &Leaves) -> Option<Datum> {
        match self.datum(ty, leaves)? {
            Datum::Object(index) if self.unfinished.get(&index) == Some(&true) => self.plain(ty),
            datum => Some(datum),
        }
    }

    fn text(&mut self, identity: Option<&ModelValue>) -> Option<Vec<char>> {
        let character = |code: &BigInt| u32::try_from(code).ok().map(|code| char::from_u32(code).unwrap_or('\u{E000}'));
        let number = match identity {
            Some(ModelValue::Int(number)) if *number >= BigInt::ZERO => return Some(vec![character(number)?]),
            Some(ModelValue::Int(number)) if *number < BigInt::from(-1) => number,
            _ => return Some(Vec::new()),
        };
        if let Some(known) = self.texts.get(number) {
            self.items_left = self.items_left.checked_sub(known.len())?;
        } else {
            let count = self.count(self.get(Head::TextLength, identity, &[]), 2)?;
            let codes = self.by_position(Head::TextCode, identity, count).into_iter();
            let mut text: Vec<char> = codes
                .map(|code| if let Some(ModelValue::Int(code)) = code { character(&code) } else { Some('a') })
                .collect::<Option<_>>()?;
            // Different numbers stand for different texts.
            for replacement in 'a'..='z' {
                if self.texts.values().any(|other| *other == text) {
                    *text.last_mut()? = replacement;
                }
            }
            self.texts.insert(number.clone(), text);
        }
        self.texts.get(number).cloned()
    }

    /// A record type stands for exactly that class.
    fn object(&mut self, ty: &Type, reference: Option<&ModelValue>) -> Option<Datum> {
        let is_recipe = matches!(ty, Type::Record(class) if !self.subject.makers.is_given_by_fields(*class));
        let identity = (ty.clone(), reference.cloned());
        if let Some(known) = self.objects.get(&identity).filter(|_| reference.is_some() || !is_recipe) {
            if let Datum::Object(index) = known
                && let Object::List(items) = &self.input.objects.0[*index]
            {
                self.items_left = self.items_left.checked_sub(items.len())?;
            }
            return Some(known.clone());
        }
        if self.unfinished.len() > MAX_DEPTH {
            return None;
        }
        self.items_left = self.items_left.checked_sub(if is_recipe { ITEMS_PER_RECIPE } else { 1 })?;
        let (index, datum) = (self.input.objects.0.len(), self.input.objects.add(Object::List(Vec::new())));
        self.objects.insert(identity.clone(), datum.clone());
        self.unfinished.insert(index, is_recipe);
        self.input.objects.0[index] = match ty {
            Type::Record(class) if is_recipe => self.recipe(*class, reference)?,
            Type::Record(class) => self.fields(*class, reference)?,
            Type::List(item) => {
                let length = self.heads(Store::Shape(ty.clone()))[0];
                let count = self.count(self.get(length, reference, &[]), 0)?;
                let columns = Vec::from_iter(
                    self.heads(Store::Items(ty.clone()))
                        .into_iter()
                        .map(|head| self.by_position(head, reference, count)),
                );
                Object::List(
                    (0..count)
                        .map(|at| self.item(item, &Vec::from_iter(columns.iter().map(|column| column[at].clone()))))
                        .collect::<Option<_>>()?,
                )
            }
            _ => Object::Table(TableKind::of(ty), self.entries(ty, reference)?),
        };
        self.unfinished.remove(&index);
        if reference.is_none() {
            // Only while it is being built does an unmentioned object stand for others, which closes any cycle of types.
            self.objects.remove(&identity);
        }
        Some(datum)
    }

    fn entries(&mut self, ty: &Type, table: Option<&ModelValue>) -> Option<Vec<(Datum, Datum)>> {
        let (shape, values, key_type) =
            (self.heads(Store::Shape(ty.clone())), self.heads(Store::Items(ty.clone())), ty.item()?);
        let mentioned = self.rows.get(&(shape[1], table.cloned())).cloned().unwrap_or_default();
        let (version, order) = (self.get(shape[2], table, &[]), self.executor.order_function(ty));
        let order = Head::Symbol(self.executor.terms.symbol_of(order)?);
        let (mut placed, mut taken) = (BTreeMap::new(), Vec::new());
        for (key, is_present) in mentioned {
            taken.push(self.datum(key_type, &Vec::from_iter(key.iter().cloned().map(Some)))?);
            if let (ModelValue::Bool(true), Some(ModelValue::Int(ordinal))) =
                (is_present, self.get(order, version.as_ref(), &key))
            {
                let value = Vec::from_iter(values.iter().map(|head| self.get(*head, table, &key)));
                placed.insert(usize::try_from(ordinal).ok()?, (taken.last()?.clone(), value));
            }
        }
        let count = self.count(self.get(shape[0], table, &[]), 0)?;
        let value_type = if let Type::Dict(_, value) = ty { value } else { &Type::None };
        let program = self.subject.analysis.program;
        let mut spare_keys = (0..count + taken.len())
            .map(|number| numbered_key(program, key_type, number))
            .filter(|key| !taken.contains(key));
        let entries = (0..count).map(|ordinal| {
            let (key, value) =
                placed.remove(&ordinal).or_else(|| Some((spare_keys.next()?, vec![None; width(value_type)])))?;
            Some((key, self.item(value_type, &value)?))
        });
        entries.collect()
    }
}

/// Absent where there is no such key to hand.
fn numbered_key(program: &Program, ty: &Type, number: usize) -> Datum {
    match ty {
        Type::Tuple(items) => Datum::Tuple(items.iter().map(|item| numbered_key(program, item, number)).collect()),
        Type::Bool => Datum::Scalar(Constant::Bool(number % 2 == 1)),
        Type::Str => Datum::Scalar(Constant::text(&format!("k{number}"))),
        Type::Float => Datum::Scalar(Constant::Float(number as f64)),
        Type::Bytes => text_datum(format!("k{number}").chars().collect(), ty),
        Type::Int | Type::Any => Datum::Scalar(Constant::Int(number as i64)),
        Type::Union(members) => numbered_key(program, &members[0], number),
        Type::Choice(choice) => {
            Datum::Scalar(Constant::Member(*choice, (number % program[*choice].members.len()) as u32))
        }
        _ => Datum::Absent,
    }
}

fn small(value: Option<&ModelValue>) -> Option<u32> {
    if let Some(ModelValue::Int(value)) = value { u32::try_from(value).ok() } else { None }
}
