//! `re`, on patterns that are known before the program runs. Any other pattern is outside code.
//!
//! The prover does not look into a search. It knows that one gives the same result each time, and what
//! [`silu_pattern`] says of each group. The methods of a pattern are in `library/patterns.si`.

use std::sync::Arc;

use ruff_python_ast::{Expr, FStringPart, InterpolatedStringElement, Operator};
use silu_ir::{CheckKind, Comparison, Constant, FileId, Meaning, Op, Operand, Outside, Pure, Replay, Search};
use silu_pattern::{Anchor, Pattern, Piece, Refusal};
use silu_semantic::Binding;

use super::Body;
use super::call::{Arg, Call};
use super::emit::{Failure, Value};
use crate::fault::{Fault, Lowering};
use crate::tracked::Tracked;
use crate::ty::Ty;

/// Each function of the module, with the position of its `flags`.
const FUNCTIONS: [(&str, usize); 9] = [
    ("compile", 1),
    ("search", 2),
    ("match", 2),
    ("fullmatch", 2),
    ("findall", 2),
    ("finditer", 2),
    ("split", 3),
    ("sub", 4),
    ("subn", 4),
];
const FLAGS: [(&str, &str, u32); 6] = [
    ("I", "IGNORECASE", 2),
    ("M", "MULTILINE", 8),
    ("S", "DOTALL", 16),
    ("U", "UNICODE", 32),
    ("X", "VERBOSE", 64),
    ("A", "ASCII", 256),
];
const MATCH_METHODS: [&str; 6] = ["group", "groups", "groupdict", "start", "end", "span"];
/// A match is a tuple with three items for each.
const MAX_GROUPS: usize = 40;
/// Constants can be made of each other.
const MAX_DEPTH: usize = 8;

impl<'a> Body<'_, 'a> {
    /// Nothing unless it is a function of `re` on a pattern that is known.
    pub(super) fn call_regex(&mut self, name: &str, call: &Call<'a>) -> Option<Lowering<Value>> {
        let (method, position) = *FUNCTIONS.iter().find(|it| name.strip_prefix("re.") == Some(it.0))?;
        let mut rest = Some(call.clone()).filter(|call| self.world.is_open() && !call.is_spread())?;
        let by_name = rest.keywords.extract_if(.., |it| it.0 == "flags").next().map(|it| it.1);
        let flags =
            by_name.or_else(|| (rest.positional.len() == position + 1).then(|| rest.positional.remove(position)));
        let flags = flags.map_or(Some(0), |it| if let Arg::Expr(flags) = it { self.flags(flags) } else { None })?;
        let Arg::Expr(source) = (!rest.positional.is_empty()).then(|| rest.positional.remove(0))? else { return None };
        let pattern = match self.known_text(None, source, 0).map(|text| Pattern::parse(&text, flags)) {
            Some(Ok(pattern)) if pattern.groups().len() <= MAX_GROUPS => {
                self.track(Tracked::Pattern(pattern.into()), &Value::none())
            }
            Some(Err(Refusal::Invalid(why))) => {
                return Some(Err(Fault::outside(self.span, format!("the pattern is not valid: {why}"))));
            }
            Some(_) => return None,
            None => {
                let compiled = self.arm(|body| body.expr(source)).ok()?;
                let is_known =
                    matches!(self.world.tracked(&compiled.value.ty), Some(Tracked::Pattern(_))) && flags == 0;
                is_known.then(|| self.place(compiled))?
            }
        };
        match method {
            "compile" => (rest.positional.is_empty() && rest.keywords.is_empty()).then_some(Ok(pattern)),
            _ => Some(self.regex_method(&pattern, method, &rest)),
        }
    }

    fn flags(&mut self, expr: &'a Expr) -> Option<u32> {
        match (expr, self.top_level(expr)) {
            (Expr::BinOp(both), _) if both.op == Operator::BitOr => {
                Some(self.flags(&both.left)? | self.flags(&both.right)?)
            }
            (_, Some(Binding::Outside(name))) if name.starts_with("re.") => {
                FLAGS.iter().find(|it| [it.0, it.1].contains(&name.rsplit('.').next().unwrap_or(""))).map(|it| it.2)
            }
            _ => expr.as_number_literal_expr()?.value.as_int()?.as_u64()?.try_into().ok(),
        }
    }

    /// The text of a literal, or of what is joined from literals and constants. With a file, the expression stands at
    /// the top level of that.
    fn known_text(&mut self, file: Option<FileId>, expr: &'a Expr, depth: usize) -> Option<String> {
        let (project, deeper) = (self.world.project, Some(depth + 1).filter(|it| *it < MAX_DEPTH)?);
        match expr {
            // The parser turns an escaped surrogate into U+FFFD.
            Expr::StringLiteral(literal) => Some(literal.value.to_string()).filter(|it| !it.contains('\u{FFFD}')),
            Expr::BinOp(both) if both.op == Operator::Add => {
                Some(self.known_text(file, &both.left, depth)? + &self.known_text(file, &both.right, depth)?)
            }
            Expr::FString(string) => {
                let mut text = String::new();
                for part in &string.value {
                    let FStringPart::FString(inner) = part else {
                        text += &part.as_literal()?.value;
                        continue;
                    };
                    for element in &inner.elements {
                        text += &match element {
                            InterpolatedStringElement::Literal(literal) => literal.value.to_string(),
                            InterpolatedStringElement::Interpolation(field) => {
                                let is_bare = field.format_spec.is_none()
                                    && field.conversion.is_none()
                                    && field.debug_text.is_none();
                                self.known_text(file, &field.expression, deeper).filter(|_| is_bare)?
                            }
                        };
                    }
                }
                Some(text)
            }
            _ => match file.map_or_else(|| self.top_level(expr), |file| project.lookup_path(file, expr))? {
                Binding::Variable(variable) if variable.class.is_none() => {
                    self.known_text(Some(variable.file), project.bindings(&variable, true).only_value?.0, deeper)
                }
                _ => None,
            },
        }
    }

    pub(super) fn is_regex_method(&self, owner: &Value, name: &str) -> bool {
        match self.world.tracked(&owner.ty) {
            Some(Tracked::Pattern(_)) => FUNCTIONS[1..].iter().any(|it| it.0 == name),
            Some(Tracked::Match(_)) => MATCH_METHODS.contains(&name),
            _ => false,
        }
    }

    pub(super) fn regex_method(&mut self, receiver: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        let outside = |body: &mut Self| body.blurred(receiver).and_then(|it| body.opaque_method(&it, name, call));
        match self.world.tracked(&receiver.ty) {
            _ if !self.is_regex_method(receiver, name) || call.is_spread() => outside(self),
            Some(Tracked::Match(pattern)) => self.match_method(&pattern, receiver, name, call),
            _ => self.modelled_or(
                &format!("re.Pattern.{name}"),
                |body| body.pattern_method(receiver, name, call),
                outside,
            ),
        }
    }

    fn pattern_method(&mut self, pattern: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        let mut call = call.clone();
        // The groups that a replacement names are known here, and not in the library.
        if let ("sub" | "subn", Some(Arg::Expr(written)), Some(Tracked::Pattern(parsed))) =
            (name, call.positional.first(), self.world.tracked(&pattern.ty))
            && let Some(replacement) = self.known_text(None, written, 0)
        {
            let Ok(pieces) = parsed.template(&replacement) else {
                self.leave_open(
                    &Fault::outside(self.span, "the replacement may not be valid for the pattern"),
                    Replay::Unknown,
                );
                return Ok(self.temporary(if name == "sub" { Ty::Str } else { Ty::Tuple([Ty::Str, Ty::Int].into()) }));
            };
            call.positional[0] = Arg::Value(self.track(Tracked::Template(pieces), &Value::none()));
        }
        let function = silu_semantic::library::function(&format!("pattern__{name}")).expect("the library has each");
        self.call_generic(function, &call.on(pattern))
    }

    /// `_matched(search, pattern, text, number)`
    pub(super) fn matched(&mut self, search: &str, arguments: &[Arg<'a>]) -> Lowering<Value> {
        let values = arguments.iter().map(|it| self.argument(it)).collect::<Lowering<Vec<_>>>()?;
        let Some(Tracked::Pattern(pattern)) = self.world.tracked(&values[0].ty) else {
            unreachable!("the library passes a pattern")
        };
        let search = match search {
            "search" => Search::First(Anchor::Search),
            "match" => Search::First(Anchor::Match),
            "fullmatch" => Search::First(Anchor::FullMatch),
            "nth" => Search::Nth,
            _ => Search::Count,
        };
        let what = format!("the pattern {}", Constant::text(pattern.source()));
        let outside = Outside {
            replay: Replay::Pure(Pure::Pattern(pattern.clone(), search)),
            ..self.described(&what, Meaning::Result)
        };
        let groups =
            Ty::Tuple(std::iter::repeat_n([Ty::Int, Ty::Int, Ty::Str], pattern.groups().len()).flatten().collect());
        let spans = self.op(
            Op::Outside(outside.into()),
            &Vec::from_iter(&values[1..]),
            if search == Search::Count { Ty::Int } else { groups },
        );
        let is_found = match search {
            Search::Count => return Ok(spans),
            Search::Nth => Value::bool(true),
            Search::First(anchor) => {
                let is_found = self.is_set(&spans, 0)?;
                if pattern.always_matches(anchor) {
                    self.assume(|body| {
                        body.truth(&values[2]).and_then(|is_late| body.or(&is_late, |_| Ok(is_found.clone())))
                    })?;
                }
                is_found
            }
        };
        let found = |body: &mut Self| {
            body.assume(|body| body.facts(&pattern, &values[1], &spans))?;
            Ok(body.track(Tracked::Match(pattern.clone()), &spans))
        };
        self.choose(&is_found, found, |_| Ok(Value::none()))
    }

    fn is_set(&mut self, spans: &Value, group: usize) -> Lowering<Value> {
        self.tuple_item(spans, 3 * group).map(|start| self.test(&Value::int(0), Comparison::LessOrEqual, &start))
    }

    fn facts(&mut self, pattern: &Pattern, subject: &Value, spans: &Value) -> Lowering<Value> {
        let (items, mut facts) = (self.tuple_items(spans)?, Vec::new());
        let any_set = |body: &mut Self, groups: &[usize]| {
            groups
                .iter()
                .try_fold(Value::bool(false), |so_far, group| body.or(&so_far, |body| body.is_set(spans, *group)))
        };
        for (group, span) in pattern.groups().iter().zip(items.chunks(3)) {
            let lengths = [group.shortest as i64, group.longest.map_or(-1, |it| it as i64)].map(Value::int);
            let numerals = [group.suits_int, group.suits_hex, group.suits_float, group.is_unsigned].map(Value::bool);
            let (span_value, lengths, numerals) =
                (self.new_tuple(span), self.new_tuple(&lengths), self.new_tuple(&numerals));
            let mut holds = self.library("is_group", &[subject.clone(), span_value, lengths, numerals])?;
            if let Some(choices) = &group.choices {
                let is_choice = choices.iter().try_fold(Value::bool(false), |so_far, choice| {
                    self.or(&so_far, |body| Ok(body.test(&span[2], Comparison::Equal, &Value::text(choice))))
                })?;
                holds = self.and(&holds, |_| Ok(is_choice))?;
            }
            if group.is_optional {
                let (is_unset, is_implied) =
                    (self.test(&span[0], Comparison::Equal, &Value::int(-1)), any_set(self, &group.implied_by)?);
                holds = self.choose(&is_unset, |body| Ok(body.not(&is_implied)), |_| Ok(holds))?;
            }
            facts.push(holds);
        }
        for groups in pattern.one_is_set() {
            facts.push(any_set(self, &groups)?);
        }
        facts.into_iter().try_fold(Value::bool(true), |so_far, fact| self.and(&so_far, |_| Ok(fact)))
    }

    /// Nothing, after a check that fails, if the pattern has no such group.
    fn group_index(&mut self, pattern: &Pattern, group: &Value) -> Lowering<Option<usize>> {
        let groups = pattern.groups();
        let index = match &group.operand {
            Operand::Constant(Constant::Int(index)) => usize::try_from(*index).ok().filter(|it| *it < groups.len()),
            Operand::Constant(Constant::Str(name)) => {
                groups.iter().position(|it| it.name == Some(name.iter().collect()))
            }
            _ => return self.unsupported("a group of a match that is not a literal"),
        };
        self.check(
            &Value::bool(index.is_some()),
            Failure::new(CheckKind::Index, "no such group").summary("the pattern has no such group"),
        );
        Ok(index)
    }

    pub(super) fn group(&mut self, pattern: &Pattern, found: &Value, group: &Value) -> Lowering<Value> {
        match self.group_index(pattern, group)? {
            Some(index) => self.text_or_default(pattern, found, index, &Value::none()),
            None => Ok(Value::text("")),
        }
    }

    fn text_or_default(&mut self, pattern: &Pattern, found: &Value, index: usize, default: &Value) -> Lowering<Value> {
        let spans = self.held(found)?;
        let is_set = if pattern.groups()[index].is_optional { self.is_set(&spans, index)? } else { Value::bool(true) };
        self.choose(&is_set, |body| body.tuple_item(&spans, 3 * index + 2), |_| Ok(default.clone()))
    }

    fn all_groups(&mut self, pattern: &Pattern, found: &Value, default: &Value) -> Lowering<Vec<Value>> {
        (1..pattern.groups().len()).map(|index| self.text_or_default(pattern, found, index, default)).collect()
    }

    fn match_method(&mut self, pattern: &Arc<Pattern>, found: &Value, name: &str, call: &Call<'a>) -> Lowering<Value> {
        if name == "group" && call.positional.len() > 1 && call.keywords.is_empty() {
            let groups =
                call.positional.iter().map(|it| self.argument(it).and_then(|it| self.group(pattern, found, &it)));
            return groups.collect::<Lowering<Vec<_>>>().map(|texts| self.new_tuple(&texts));
        }
        let takes_default = matches!(name, "groups" | "groupdict");
        let ([], [given]) = self.arguments(call, name, [], [if takes_default { "default" } else { "" }])?;
        let given =
            self.argument(&given.unwrap_or(Arg::Value(if takes_default { Value::none() } else { Value::int(0) })))?;
        match name {
            "group" => self.group(pattern, found, &given),
            "groups" => self.all_groups(pattern, found, &given).map(|texts| self.new_tuple(&texts)),
            "groupdict" => {
                let (texts, dict) =
                    (self.all_groups(pattern, found, &given)?, self.empty(super::Container::Dict, &Ty::None));
                let named = pattern.groups()[1..]
                    .iter()
                    .zip(texts)
                    .filter_map(|(group, text)| Some((group.name.as_ref()?, text)));
                named
                    .into_iter()
                    .try_for_each(|(name, text)| self.put(&dict, Value::text(name), Some(text)))
                    .map(|()| dict)
            }
            _ => {
                let (index, spans) = (self.group_index(pattern, &given)?.unwrap_or(0), self.held(found)?);
                let (start, end) = (self.tuple_item(&spans, 3 * index)?, self.tuple_item(&spans, 3 * index + 1)?);
                let is_set =
                    if pattern.groups()[index].is_optional { self.is_set(&spans, index)? } else { Value::bool(true) };
                let end = self.choose(&is_set, |_| Ok(end), |_| Ok(Value::int(-1)))?;
                Ok(match name {
                    "start" => start,
                    "end" => end,
                    _ => self.new_tuple(&[start, end]),
                })
            }
        }
    }

    /// `_found(match)`: what `findall` lists for it.
    pub(super) fn found(&mut self, found: &Value) -> Lowering<Value> {
        let Some(Tracked::Match(pattern)) = self.world.tracked(&found.ty) else {
            unreachable!("the library passes a match")
        };
        match &self.all_groups(&pattern, found, &Value::text(""))?[..] {
            [] => self.group(&pattern, found, &Value::int(0)),
            [only] => Ok(only.clone()),
            several => Ok(self.new_tuple(several)),
        }
    }

    /// `_expanded(match, replacement)`: what `sub` puts in its place.
    pub(super) fn expanded(&mut self, found: &Value, replacement: &'a Expr) -> Lowering<Value> {
        let replacement = self.expr(replacement)?;
        self.dispatch(&replacement, |body, replacement| {
            match (body.world.tracked(&found.ty), body.world.tracked(&replacement.ty)) {
                (Some(Tracked::Match(pattern)), Some(Tracked::Template(pieces))) => {
                    let texts = pieces.iter().map(|piece| match piece {
                        Piece::Text(text) => Ok(Value::text(text)),
                        Piece::Group(index) => body.text_or_default(&pattern, found, *index, &Value::text("")),
                    });
                    texts.collect::<Lowering<_>>().map(|texts| body.concatenate(texts))
                }
                _ if replacement.ty == Ty::Str => Ok(replacement),
                _ => {
                    let text = body.call_value(&replacement, &Call::of(std::slice::from_ref(found)), true)?;
                    body.text_or(text, Value::text(""))
                }
            }
        })
    }
}
