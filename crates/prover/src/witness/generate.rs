//! Inputs made without a solver: small values, the program's own constants and their neighbours, and edge cases.
//! The seed is fixed, so every run tries the same ones.

use std::collections::BTreeSet;

use fastrand::Rng;
use num_bigint::BigInt;
use silu_interp::{Action, ActionKind, Datum, Object, TableKind};
use silu_ir::{Constant, Integers, MAX_INT_DIGITS, Operand, Passing, RecordId, Type};

use super::makers::{Slot, settle_fields, slots};
use super::{Input, Root, Subject, text_datum};

/// Each breaks some common assumption about digits, case, space or width.
const ODD_CHARACTERS: &str = "²ßİé٣ \t\n-+_.,0aZ😀";
const ODD_FLOATS: [f64; 14] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 0.1, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e-200, 5e-324, 1e16, 1e300, f64::MAX];
const MAX_OBJECTS: usize = 4_000;
/// Calls of constructors nest no deeper than they must from here on.
const RECIPE_DEPTH: usize = 4;
const MAX_CHANGES: usize = 5;
/// What an `Any` holds, besides the types that the function looks for in it.
const SIMPLE_TYPES: [Type; 7] = [Type::None, Type::Int, Type::Int, Type::Str, Type::Str, Type::Bool, Type::Float];

pub struct Generator<'a> {
    subject: &'a Subject<'a>,
    rng: Rng,
    ints: Vec<BigInt>,
    floats: Vec<f64>,
    texts: Vec<Vec<char>>,
    /// Texts that a pattern matches or a parser takes, which chance would hardly put together.
    samples: Vec<Vec<char>>,
    /// Roughly the largest length and magnitude to make.
    size: usize,
    input: Input,
    /// What this input already holds, for it to hold again: equal keys and aliases.
    made: Vec<(Type, Datum)>,
    /// When set, every choice tends to the same value, which makes the long uniform inputs that reach deep states.
    is_uniform: bool,
    /// When set, one call after another tends to get the same keys.
    echoes: bool,
}

impl<'a> Generator<'a> {
    pub fn new(subject: &'a Subject<'a>) -> Self {
        let (mut ints, mut floats, mut texts) = (BTreeSet::new(), Vec::from(ODD_FLOATS), BTreeSet::new());
        let analysis = subject.analysis;
        let mut note = |constant: &Constant| match constant {
            Constant::Int(value) => drop(ints.insert(BigInt::from(*value))),
            Constant::BigInt(value) => drop(ints.insert((**value).clone())),
            Constant::Float(value) => floats.push(*value),
            Constant::Str(text) if text.len() <= 64 => drop(texts.insert(text.to_vec())),
            _ => {}
        };
        let earlier = subject.globals.changers.iter().map(|it| analysis.program.targets[*it].function);
        let reached = analysis
            .graph
            .reachable(subject.makers.functions(false).into_iter().chain(earlier).chain([subject.function]));
        for &id in reached.iter().filter(|id| !analysis.program[**id].is_library()) {
            analysis.program[id].walk(&mut |stmt| {
                stmt.operands()
                    .iter()
                    .filter_map(|it| if let Operand::Constant(constant) = it { Some(constant) } else { None })
                    .for_each(&mut note);
            });
        }
        for global in &analysis.footprint(subject.function).globals {
            let inside = match analysis.constants.values.get(global) {
                Some(Datum::Object(index)) => analysis.constants.objects.0[*index].contents(),
                datum => Vec::from_iter(datum),
            };
            note(&Constant::Int(inside.len() as i64));
            inside
                .into_iter()
                .take(40)
                .filter_map(|it| if let Datum::Scalar(constant) = it { Some(constant) } else { None })
                .for_each(&mut note);
        }
        let (ints, texts) = (ints.into_iter().collect(), Vec::from_iter(texts));
        let samples = super::samples::samples(analysis.program, &reached, &texts);
        Self {
            subject,
            rng: Rng::with_seed(1),
            ints,
            floats,
            texts,
            samples,
            size: 0,
            input: Input::default(),
            made: Vec::new(),
            is_uniform: false,
            echoes: false,
        }
    }

    pub fn input(&mut self, size: usize) -> Input {
        self.start(Input::default(), size);
        self.input.values = (0..self.subject.roots.len()).map(|index| self.root(index)).collect();
        std::mem::take(&mut self.input)
    }

    /// The same input with one root made anew, which often keeps a precondition that chance would not meet.
    pub fn variation(&mut self, input: &Input, size: usize) -> Input {
        self.start(input.clone(), size);
        if !input.values.is_empty() {
            let index = self.rng.usize(..input.values.len());
            self.input.values[index] = self.root(index);
        }
        std::mem::take(&mut self.input)
    }

    fn start(&mut self, input: Input, size: usize) {
        (self.input, self.size, self.is_uniform) = (input, size, size > 8 && self.rng.bool());
        self.made.clear();
        self.echoes = false;
    }

    fn root(&mut self, index: usize) -> Option<Datum> {
        let (root, ty) = &self.subject.roots[index];
        match root {
            Root::Global(global) if self.subject.globals.unsettable.contains(global) && self.rng.u8(..4) == 0 => None,
            Root::Stdin => {
                let lines = (0..self.length(0)).flat_map(|_| {
                    [if self.rng.bool() { self.int().to_string().chars().collect() } else { self.text(1) }, vec!['\n']]
                });
                Some(text_datum(lines.flatten().filter(|c| *c != '\r').collect(), ty))
            }
            Root::CommandLine => {
                let words = (0..=self.length(0)).map(|_| self.datum(&Type::Str, 1)).collect();
                Some(self.input.objects.add(Object::List(words)))
            }
            Root::Parameter(0)
                if let (Some(classes), Type::Record(_) | Type::Class(_)) = (self.subject.direct_receivers(), ty) =>
            {
                Some(self.one_of(&classes, ty, 0))
            }
            Root::Parameter(index) => {
                Some(self.argument(&slots(&self.subject.analysis.program[self.subject.function])[*index], 0))
            }
            Root::Global(_) => Some(self.datum(ty, 0)),
            Root::Call(_) => (self.rng.u8(..5) < 2).then(|| self.datum(ty, 0)),
        }
    }

    fn argument(&mut self, slot: &Slot, depth: usize) -> Datum {
        match slot.passing {
            _ if slot.default.is_some() && (depth > RECIPE_DEPTH || self.rng.u8(..4) == 0) => Datum::Absent,
            Passing::Rest | Passing::Keywords => {
                // Nothing else can hold the tuple or the dict.
                let others = std::mem::take(&mut self.made);
                let datum = self.datum(slot.ty, depth);
                self.made = others;
                datum
            }
            Passing::Position | Passing::Either | Passing::Keyword => self.datum(slot.ty, depth),
        }
    }

    fn datum(&mut self, ty: &Type, depth: usize) -> Datum {
        let is_crowded = depth > 8 || self.input.objects.0.len() > MAX_OBJECTS;
        let is_alike = self.is_uniform && depth > 0 || self.echoes;
        let repeats = is_crowded || self.rng.u8(..20) < if is_alike && !ty.is_reference() { 19 } else { 3 };
        if repeats && !self.made.is_empty() {
            let start = self.rng.usize(..self.made.len());
            let nearby = self.made.iter().cycle().skip(start).take(if is_crowded { self.made.len() } else { 16 });
            if let Some((_, datum)) =
                nearby.into_iter().find(|made| made.0 == *ty || self.subject.footing.partners(ty).contains(&made.0))
            {
                return datum.clone();
            }
        }
        let (program, makers) = (self.subject.analysis.program, &self.subject.makers);
        let datum = match ty {
            _ if makers.rank(ty).is_none() => return Datum::Absent,
            Type::Choice(choice) => {
                Datum::Scalar(Constant::Member(*choice, self.rng.u32(..program[*choice].members.len() as u32)))
            }
            Type::Outside(outside) => self.input.objects.add(Object::Outside(Some(*outside))),
            Type::Any => {
                let tested =
                    self.rng.choice(&makers.tested).filter(|ty| depth <= RECIPE_DEPTH && makers.rank(ty).is_some());
                let simple = &SIMPLE_TYPES[self.rng.usize(..SIMPLE_TYPES.len())];
                let ty = tested.filter(|ty| !ty.is_opaque() && self.rng.bool()).unwrap_or(simple);
                return self.datum(ty, depth + 1);
            }
            Type::Record(record) | Type::Class(record) => return self.one_of(&program[*record].instances, ty, depth),
            Type::Dynamic => unreachable!("a function with dynamic values is skipped"),
            Type::None => Datum::NONE,
            Type::Bool => Datum::Scalar(Constant::Bool(self.rng.bool())),
            Type::Int => Datum::Scalar(Constant::integer(self.int())),
            Type::Float => Datum::Scalar(Constant::Float(self.float())),
            Type::Str | Type::Bytes => text_datum(self.text(depth), ty),
            Type::Tuple(items) => Datum::Tuple(items.iter().map(|item| self.datum(item, depth)).collect()),
            Type::Union(members) => {
                let stops = members.contains(&Type::None) && (depth > self.size.min(6) || self.rng.u8(..4) == 0);
                let member = &members[self.rng.usize(..members.len())];
                let is_costly = makers.rank(member).is_none_or(|rank| rank > 0 && depth > RECIPE_DEPTH);
                let member = if is_costly { &members[makers.simplest(members)] } else { member };
                return if stops { Datum::NONE } else { self.datum(member, depth) };
            }
            Type::List(_) | Type::Dict(..) | Type::Set(_) => return self.container(ty, depth),
        };
        self.made.push((ty.clone(), datum.clone()));
        datum
    }

    /// The object is known before its contents are made, so that they can refer back to it.
    fn reserve(&mut self, ty: &Type) -> usize {
        let datum = self.input.objects.add(Object::List(Vec::new()));
        self.made.push((ty.clone(), datum));
        self.input.objects.0.len() - 1
    }

    fn container(&mut self, ty: &Type, depth: usize) -> Datum {
        let (index, makers) = (self.reserve(ty), &self.subject.makers);
        let (item, value) =
            (ty.item().expect("it is a container"), if let Type::Dict(_, value) = ty { &**value } else { &Type::None });
        let count = match makers.rank(item).zip(makers.rank(value)) {
            Some((0, 0)) => self.length(depth),
            Some(_) if depth <= RECIPE_DEPTH => self.length(depth).min(200),
            Some(_) | None => 0,
        };
        self.input.objects.0[index] = if let Type::List(_) = ty {
            Object::List((0..count).map(|_| self.datum(item, depth + 1)).collect())
        } else {
            let mut entries: Vec<(Datum, Datum)> = Vec::new();
            for _ in 0..count.min(200) {
                let key = self.datum(item, depth + 1);
                let value = if let Type::Dict(..) = ty { self.datum(value, depth + 1) } else { Datum::NONE };
                let is_nan = matches!(key, Datum::Scalar(Constant::Float(key)) if key.is_nan());
                if !is_nan && entries.iter().all(|entry| entry.0 != key) {
                    entries.push((key, value));
                }
            }
            Object::Table(TableKind::of(ty), entries)
        };
        Datum::Object(index)
    }

    /// One of the classes, or an instance of one.
    fn one_of(&mut self, classes: &[RecordId], ty: &Type, depth: usize) -> Datum {
        let (program, makers) = (self.subject.analysis.program, &self.subject.makers);
        let classes = if let Type::Class(_) = ty { classes.to_vec() } else { makers.makeable(classes) };
        let class = match classes[..] {
            [] => return Datum::Absent,
            [simplest, ..] if classes.len() == 1 || depth > RECIPE_DEPTH => simplest,
            _ => classes[self.rng.usize(..classes.len())],
        };
        if let Type::Class(_) = ty {
            return Datum::Scalar(Constant::Class(class));
        }
        if !makers.is_given_by_fields(class) {
            return self.recipe(class, ty, depth);
        }
        let (index, record) = (self.reserve(ty), &program[class]);
        let is_optional = |flag: Option<usize>| flag.is_some() && depth > RECIPE_DEPTH;
        let fields = record
            .fields
            .iter()
            .map(|it| if is_optional(it.flag) { Datum::Absent } else { self.datum(&it.ty, depth + 1) });
        let mut fields: Vec<Datum> = fields.collect();
        settle_fields(record, &mut fields);
        self.input.objects.0[index] = Object::Record(class, fields);
        Datum::Object(index)
    }

    fn recipe(&mut self, class: RecordId, ty: &Type, depth: usize) -> Datum {
        let (program, makers) = (self.subject.analysis.program, &self.subject.makers);
        let mut actions = vec![self.action(class, ActionKind::Construct, depth)];
        let index = self.reserve(ty);
        let changes = makers.changes(class);
        if !changes.is_empty() && depth < RECIPE_DEPTH && self.rng.u8(..3) > 0 {
            let mut kind = changes[0];
            self.echoes = self.rng.bool();
            for turn in 0..self.rng.usize(..=self.size.min(MAX_CHANGES)) {
                // Doing one thing again and again is how a container fills up or runs dry.
                kind = if turn > 0 && !self.echoes && self.rng.bool() {
                    kind
                } else {
                    changes[self.rng.usize(..changes.len())]
                };
                actions.push(self.action(class, kind, depth));
            }
        }
        let fits =
            |field: &usize| makers.can_tie(class, *field) && program[class].fields[*field].ty.members().contains(ty);
        if let Some(field) = self.rng.choice(Vec::from_iter((0..program[class].fields.len()).filter(fits)))
            && self.rng.u8(..12) == 0
        {
            actions.push(Action { kind: ActionKind::Tie(field), arguments: vec![Datum::Object(index)] });
        }
        self.input.objects.0[index] = Object::Recipe(class, actions);
        Datum::Object(index)
    }

    fn action(&mut self, class: RecordId, kind: ActionKind, depth: usize) -> Action {
        let slots = self.subject.makers.slots(class, kind);
        Action { kind, arguments: slots.iter().map(|slot| self.argument(slot, depth + 1)).collect() }
    }

    fn length(&mut self, depth: usize) -> usize {
        let limit = if depth == 0 || (depth == 1 && self.size <= 8) { self.size } else { self.size.min(4) };
        match self.near_constant().and_then(|near| usize::try_from(near).ok()) {
            Some(near) if depth == 0 && near <= 8 * limit && self.rng.u8(..3) == 0 => near,
            _ => self.rng.usize(..=limit),
        }
    }

    fn near_constant(&mut self) -> Option<BigInt> {
        Some(self.rng.choice(&self.ints)? + self.rng.i8(-1..=2))
    }

    fn int(&mut self) -> BigInt {
        let size = self.size as i64;
        let value = match self.rng.u8(..32) {
            0..=7 if let Some(near) = self.near_constant() => near,
            8 if let Some(near) = self.near_constant() => -near,
            9 if size > 1 => {
                (BigInt::from(if self.rng.bool() { 1 } else { -1 })
                    << self.rng.choice([8, 16, 31, 32, 62, 63, 64, 100, 1100]).unwrap_or(0))
                    - self.rng.u8(..2)
            }
            10 if size > 1 && self.rng.bool() => BigInt::from(10).pow(MAX_INT_DIGITS as u32),
            11..=16 => self.rng.i64(-size - 1..=0).into(),
            _ => self.rng.i64(0..=size + 1).into(),
        };
        match self.subject.analysis.program.integers {
            Integers::Signed64 => value.clamp(i64::MIN.into(), i64::MAX.into()),
            Integers::Unbounded => value,
        }
    }

    fn float(&mut self) -> f64 {
        let known = self.floats[self.rng.usize(..self.floats.len())];
        match self.rng.u8(..8) {
            0 => -known,
            1 => known.next_up(),
            2 => known.next_down(),
            3 | 4 => self.rng.i64(-4 * self.size as i64..=4 * self.size as i64) as f64 / 2.0,
            _ => known,
        }
    }

    fn text(&mut self, depth: usize) -> Vec<char> {
        if !self.samples.is_empty() && self.rng.bool() {
            let count = if self.rng.u8(..4) == 0 { 2 } else { 1 };
            let picked = Vec::from_iter((0..count).map(|_| self.samples[self.rng.usize(..self.samples.len())].clone()));
            return picked.join(&if self.rng.bool() { ' ' } else { '\n' });
        }
        if self.size > 1
            && self.rng.u8(..6) == 0
            && let Some(known) = self.rng.choice(&self.texts)
        {
            return known.clone();
        }
        let (length, mut text, mut piece) = (self.length(depth), Vec::new(), Vec::new());
        while text.len() < length {
            if piece.is_empty() || !self.is_uniform {
                let known = self.rng.choice(&self.texts).filter(|known| !known.is_empty());
                piece = match (self.rng.u8(..10), known) {
                    (0..=2, Some(known)) => known.clone(),
                    (3..=4, Some(known)) => vec![known[self.rng.usize(..known.len())]],
                    (5, _) => vec![self.rng.digit(10)],
                    (6, _) => vec![self.rng.char(' '..='~')],
                    _ => Vec::from_iter(self.rng.choice(Vec::from_iter(ODD_CHARACTERS.chars()))),
                };
            }
            text.extend(&piece);
        }
        text
    }
}
