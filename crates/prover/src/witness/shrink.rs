//! Makes a witness small: tries simpler values in each place, and keeps any under which it still fails the same way.

use std::collections::BTreeSet;
use std::ops::Range;

use num_bigint::BigInt;
use num_traits::Signed;
use silu_interp::{Datum, Object};
use silu_ir::{Constant, Passing, RecordId, Type};

use super::makers::{Slot, settle_fields, slots};
use super::{Input, Root, Subject, text_datum};

const MAX_TRIES: usize = 1_500;
const MAX_PLACES: usize = 300;

#[derive(Clone)]
struct Place {
    /// A root, or a position among an object's contents.
    owner: Option<usize>,
    index: usize,
    /// The way down through tuples from there.
    path: Vec<usize>,
}

struct Shrinker<'s, F> {
    subject: &'s Subject<'s>,
    input: Input,
    still_fails: F,
    tries_left: usize,
}

/// `still_fails` may also answer false to end the search, once it has cost enough.
pub fn shrink(subject: &Subject, input: Input, still_fails: impl FnMut(&Input) -> bool) -> Input {
    let mut shrinker = Shrinker { subject, input, still_fails, tries_left: MAX_TRIES };
    for index in (0..subject.roots.len()).filter(|index| matches!(subject.roots[*index].0, Root::Call(_))) {
        shrinker.attempt(|input| input.values[index] = None);
    }
    for _ in 0..4 {
        let before = shrinker.input.clone();
        // Each change can reshape what lies beyond it, so the places are listed afresh.
        for number in 0..MAX_PLACES {
            let Some((place, slot)) =
                shrinker.places(number + 1).into_iter().nth(number).filter(|_| shrinker.tries_left > 0)
            else {
                break;
            };
            shrinker.simplify(&place, slot);
        }
        if shrinker.input == before {
            break;
        }
    }
    shrinker.input
}

fn datum_at<'i>(input: &'i mut Input, place: &Place) -> &'i mut Datum {
    let start = match place.owner.map(|owner| &mut input.objects.0[owner]) {
        None => input.values[place.index].as_mut().expect("only a root that is set is a place"),
        Some(Object::List(items) | Object::Record(_, items)) => &mut items[place.index],
        Some(Object::Recipe(_, actions)) => actions
            .iter_mut()
            .flat_map(|action| &mut action.arguments)
            .nth(place.index)
            .expect("it is among the contents"),
        Some(Object::Outside(_)) => unreachable!("it has no contents"),
        Some(Object::Table(_, entries)) => {
            let (key, value) = &mut entries[place.index / 2];
            if place.index.is_multiple_of(2) { key } else { value }
        }
    };
    place.path.iter().fold(start, |datum, index| {
        if let Datum::Tuple(items) = datum { &mut items[*index] } else { unreachable!("a path leads through tuples") }
    })
}

impl<'s, F: FnMut(&Input) -> bool> Shrinker<'s, F> {
    /// At least the first `wanted` places that can be reached, outermost first.
    fn places(&self, wanted: usize) -> Vec<(Place, Slot<'s>)> {
        let (subject, objects) = (self.subject, &self.input.objects);
        let (program, plain) =
            (subject.analysis.program, |ty| Slot { name: "_", ty, passing: Passing::Position, default: None });
        let own = slots(&program[subject.function]);
        let roots = subject.roots.iter().zip(&self.input.values).enumerate().filter_map(|(index, (root, datum))| {
            let slot = own.get(index).copied().unwrap_or(plain(&root.1));
            Some((Place { owner: None, index, path: Vec::new() }, slot, datum.as_ref()?))
        });
        let mut found: Vec<(Place, Slot, &Datum)> = roots.collect();
        let (mut seen, mut next) = (BTreeSet::new(), 0);
        while let Some((place, slot, datum)) = found.get(next).cloned().filter(|_| found.len() < wanted) {
            next += 1;
            match (datum, objects.member_holding(datum, slot.ty, program).map(|index| &slot.ty.members()[index])) {
                (Datum::Tuple(items), Some(Type::Tuple(types))) => {
                    found.extend(items.iter().zip(types.iter()).enumerate().map(|(index, (item, ty))| {
                        (Place { path: [&place.path[..], &[index]].concat(), ..place }, plain(ty), item)
                    }))
                }
                (Datum::Object(owner), Some(ty)) if seen.insert(*owner) => {
                    let object = &objects.0[*owner];
                    let contents = object.contents().into_iter().zip(subject.makers.content_slots(object, ty));
                    found.extend(contents.take(MAX_PLACES).enumerate().map(|(index, (inner, slot))| {
                        (Place { owner: Some(*owner), index, path: Vec::new() }, slot, inner)
                    }));
                }
                _ => {}
            }
        }
        found.into_iter().map(|(place, slot, _)| (place, slot)).collect()
    }

    fn attempt(&mut self, change: impl FnOnce(&mut Input)) -> bool {
        let Some(left) = self.tries_left.checked_sub(1) else { return false };
        self.tries_left = left;
        let mut changed = self.input.clone();
        change(&mut changed);
        let has_twin_keys = |object: &Object| matches!(object, Object::Table(_, all) if all.len() <= 64 && (1..all.len()).any(|at| all[..at].iter().any(|it| it.0 == all[at].0)));
        let is_better =
            changed != self.input && !changed.objects.0.iter().any(has_twin_keys) && (self.still_fails)(&changed);
        if is_better {
            self.input = changed;
        }
        is_better
    }

    /// Tries the value in this place alone, and then wherever the old one stands, since a key may have to match.
    fn replace(&mut self, place: &Place, new: Datum) -> bool {
        let old = datum_at(&mut self.input, place).clone();
        let mut twins: Vec<Place> = self.places(24).into_iter().map(|found| found.0).collect();
        twins.retain(|twin| matches!(old, Datum::Scalar(_)) && *datum_at(&mut self.input, twin) == old);
        self.attempt(|input| *datum_at(input, place) = new.clone())
            || (twins.len() > 1
                && ![Datum::NONE, Datum::Absent].contains(&new)
                && self.attempt(|input| twins.iter().for_each(|twin| *datum_at(input, twin) = new.clone())))
    }

    /// Takes the first of the candidates that works, stopping at the value that is already there.
    fn prefer(&mut self, place: &Place, candidates: impl IntoIterator<Item = Datum>) -> bool {
        let old = format!("{:?}", datum_at(&mut self.input, place));
        candidates.into_iter().any(|new| format!("{new:?}") == old || self.replace(place, new))
    }

    fn simplify(&mut self, place: &Place, slot: Slot) {
        let admits_none = slot.ty.members().iter().any(|member| matches!(member, Type::None | Type::Any));
        let plainest = slot.default.map(|_| Datum::Absent).into_iter().chain(admits_none.then_some(Datum::NONE));
        if self.prefer(place, plainest) {
            return;
        }
        match datum_at(&mut self.input, place).clone() {
            Datum::Scalar(Constant::Bool(_)) => drop(self.prefer(place, [Datum::Scalar(Constant::Bool(false))])),
            Datum::Scalar(Constant::Int(value)) => self.simplify_int(place, value.into()),
            Datum::Scalar(Constant::BigInt(value)) => self.simplify_int(place, (*value).clone()),
            Datum::Scalar(Constant::Float(value)) => {
                let rounded = (0..4).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
                let power =
                    format!("1e{}", value.abs().log10().round()).parse::<f64>().map(|power| power.copysign(value));
                let candidates = [0.0, 1.0, -1.0, 2.0, 0.5].into_iter().chain(power).chain(rounded);
                self.prefer(place, candidates.map(|value| Datum::Scalar(Constant::Float(value))));
            }
            Datum::Scalar(Constant::Str(text)) => self.simplify_text(place, text.to_vec(), &Type::Str),
            Datum::Scalar(Constant::Bytes(bytes)) => {
                self.simplify_text(place, bytes.iter().map(|byte| char::from(*byte)).collect(), &Type::Bytes)
            }
            Datum::Object(index) => self.simplify_object(place, index),
            Datum::Scalar(Constant::None | Constant::Class(_) | Constant::Member(..))
            | Datum::Tuple(_)
            | Datum::Absent => {}
        }
    }

    fn simplify_int(&mut self, place: &Place, value: BigInt) {
        let datum = |value: BigInt| Datum::Scalar(Constant::integer(value));
        if self.prefer(place, [0, 1, -1, 2].map(|small| datum(small.into()))) {
            return;
        }
        let sign = if value.is_negative() && !self.replace(place, datum(-&value - u8::from(value.bits() == 64))) {
            -1
        } else {
            1
        };
        let (mut too_small, mut enough) = (BigInt::from(1), value.abs());
        if enough.bits() > 128 {
            self.prefer(place, [64, 100, 1024].map(|bits| datum(BigInt::from(sign) << bits)));
            return;
        }
        while &enough - &too_small > BigInt::from(1) {
            let middle: BigInt = (&enough + &too_small) / 2;
            if self.replace(place, datum(&middle * sign)) { enough = middle } else { too_small = middle }
        }
    }

    /// Tries to remove ever smaller parts of something that has `length` of them.
    fn remove_parts(&mut self, mut length: usize, mut remove: impl FnMut(&mut Self, Range<usize>) -> bool) {
        let mut size = length;
        while size > 0 {
            let (mut end, mut failures) = (length, 0);
            while end >= size && failures < 8 {
                if remove(self, end - size..end) {
                    length -= size
                } else {
                    failures += 1
                }
                end -= size;
            }
            size = (size / 2).min(length);
        }
    }

    fn simplify_text(&mut self, place: &Place, mut text: Vec<char>, ty: &Type) {
        let mut adopt = |this: &mut Self, change: &dyn Fn(&mut Vec<char>)| {
            let mut changed = text.clone();
            change(&mut changed);
            let works = changed == text || this.replace(place, text_datum(changed.clone(), ty));
            text = if works { changed } else { std::mem::take(&mut text) };
            works
        };
        let length = |this: &mut Self| match datum_at(&mut this.input, place) {
            Datum::Scalar(Constant::Str(text)) => text.len(),
            Datum::Scalar(Constant::Bytes(bytes)) => bytes.len(),
            _ => 0,
        };
        let before = length(self);
        self.remove_parts(before, |this, part| adopt(this, &|text| drop(text.drain(part.clone()))));
        if !['a', '0'].into_iter().any(|plain| adopt(self, &|text| text.fill(plain))) {
            for at in 0..length(self).min(24) {
                ['a', 'b', '0', '1', 'A', ' ', '²', 'ß', 'é']
                    .into_iter()
                    .any(|plain| adopt(self, &|text| text[at] = plain));
            }
        }
    }

    fn drop_optional_fields(&mut self, index: usize, class: RecordId) {
        let record = &self.subject.analysis.program[class];
        for field in (0..record.fields.len()).filter(|field| record.fields[*field].flag.is_some()) {
            self.attempt(|input| {
                if let Object::Record(_, fields) = &mut input.objects.0[index] {
                    fields[field] = Datum::Absent;
                    settle_fields(record, fields);
                }
            });
        }
    }

    fn simplify_object(&mut self, place: &Place, index: usize) {
        let mut others: Vec<Place> = self.places(MAX_PLACES).into_iter().map(|found| found.0).collect();
        others.retain(|other| *datum_at(&mut self.input, other) == Datum::Object(index));
        let copy = self.input.objects.0[index].clone();
        let is_cyclic = copy.contents().contains(&&Datum::Object(index));
        let separate = |input: &mut Input| *datum_at(input, place) = input.objects.add(copy.clone());
        if others.len() > 1 && others.len() <= 8 && !is_cyclic && self.attempt(separate) {
            return;
        }
        let keeps_name = usize::from(place.owner.is_none() && self.subject.roots[place.index].0 == Root::CommandLine);
        let length = match &self.input.objects.0[index] {
            Object::List(items) => items.len().saturating_sub(keeps_name),
            Object::Table(_, entries) => entries.len(),
            Object::Recipe(_, actions) => actions.len() - 1,
            Object::Record(class, _) => return self.drop_optional_fields(index, *class),
            Object::Outside(_) => 0,
        };
        self.remove_parts(length, |this, part| {
            this.attempt(|input| match &mut input.objects.0[index] {
                Object::List(items) => drop(items.drain(part.start + keeps_name..part.end + keeps_name)),
                Object::Table(_, entries) => drop(entries.drain(part)),
                Object::Recipe(_, actions) => drop(actions.drain(part.start + 1..part.end + 1)),
                Object::Record(..) | Object::Outside(_) => {}
            })
        });
        // A long list reads best, and shrinks fastest, when its items are all alike.
        if let Object::List(items) = &self.input.objects.0[index]
            && let [first, _, _, ..] = &items[..]
        {
            let uniform = Object::List(vec![first.clone(); items.len()]);
            let is_plain = matches!(first, Datum::Scalar(_));
            self.attempt(|input| {
                input.objects.0[index] = if is_plain { uniform } else { input.objects.0[index].clone() }
            });
        }
    }
}
