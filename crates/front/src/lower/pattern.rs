//! `match`, and the `isinstance` tests that class patterns share.

use ruff_python_ast::{self as ast, Expr, Operator, Pattern, Singleton};
use ruff_text_size::Ranged;
use silu_ir::{Comparison, Label, Op, RecordId};

use super::Body;
use super::dynamic::Outline;
use super::emit::Value;
use crate::annotation::is_builtin_class;
use crate::fault::{Fault, Lowering};
use crate::scope::Binding;
use crate::slots::Role;
use crate::ty::Ty;
use crate::wrappers::Wrapper;

/// Names are bound only once the whole pattern has matched.
type Captures<'a> = Vec<(&'a str, Value)>;

#[derive(Clone, Debug)]
enum Class {
    Builtin(String),
    Record(RecordId),
}

impl<'a> Body<'_, 'a> {
    pub(super) fn match_stmt(&mut self, matching: &'a ast::StmtMatch) -> Lowering<()> {
        let subject = self.expr(&matching.subject)?;
        let subject = self.snapshot(subject);
        self.labelled(|body, done| {
            matching.cases.iter().try_for_each(|case| {
                body.labelled(|body, next| {
                    let mut captures = Vec::new();
                    body.pattern(&case.pattern, &subject, next, &mut captures)?;
                    if body.flow.is_reachable() {
                        captures.into_iter().try_for_each(|(name, value)| body.store_name(name, value))?;
                        if let Some(guard) = &case.guard {
                            let passes = body.condition(guard)?;
                            body.exit_unless(&passes, next, Some(body.span_of(guard.range())))?;
                        }
                        body.stmts(&case.body);
                        body.exit(done);
                    }
                    Ok(())
                })
            })
        })
    }

    /// Leaves through `mismatch` unless the subject matches.
    fn pattern(
        &mut self,
        pattern: &'a Pattern,
        subject: &Value,
        mismatch: Label,
        captures: &mut Captures<'a>,
    ) -> Lowering<()> {
        if !self.flow.is_reachable() {
            return Ok(());
        }
        self.at(pattern.range(), |body| {
            let matches = match pattern {
                Pattern::MatchValue(literal) => {
                    body.expr(&literal.value).and_then(|value| body.equal(subject, &value))?
                }
                Pattern::MatchSingleton(singleton) => match singleton.value {
                    Singleton::None => body.holds(subject, &Ty::None),
                    value => body.identical(subject, &Value::bool(value == Singleton::True))?,
                },
                Pattern::MatchAs(capture) => {
                    capture.pattern.iter().try_for_each(|inner| body.pattern(inner, subject, mismatch, captures))?;
                    captures.extend(capture.name.iter().map(|name| (name.as_str(), subject.clone())));
                    return Ok(());
                }
                Pattern::MatchOr(choice) => return body.alternatives(&choice.patterns, subject, mismatch, captures),
                Pattern::MatchClass(class) => return body.class_pattern(class, subject, mismatch, captures),
                Pattern::MatchSequence(sequence)
                    if matches!(&subject.ty, Ty::Tuple(items) if items.len() == sequence.patterns.len())
                        && !sequence.patterns.iter().any(Pattern::is_match_star) =>
                {
                    let mut pairs = sequence.patterns.iter().zip(body.tuple_items(subject)?);
                    return pairs.try_for_each(|(inner, item)| body.pattern(inner, &item, mismatch, captures));
                }
                Pattern::MatchSequence(sequence) => {
                    return body.sequence_pattern(&sequence.patterns, subject, mismatch, captures);
                }
                Pattern::MatchStar(star) => {
                    captures.extend(star.name.iter().map(|name| (name.as_str(), subject.clone())));
                    return Ok(());
                }
                Pattern::MatchMapping(_) => return body.unsupported("a mapping pattern"),
            };
            body.exit_unless(&matches, mismatch, Some(body.span))
        })
    }

    fn sequence_pattern(
        &mut self,
        patterns: &'a [Pattern],
        subject: &Value,
        mismatch: Label,
        captures: &mut Captures<'a>,
    ) -> Lowering<()> {
        let classes = ["list", "tuple", "range"].map(|name| Class::Builtin(name.into()));
        let is_sequence = self.is_of_class(subject, classes.into())?;
        self.exit_unless(&is_sequence, mismatch, Some(self.span))?;
        if !self.flow.is_reachable() {
            return Ok(());
        }
        let (subject, star) = (self.without_none(subject.clone()), patterns.iter().position(Pattern::is_match_star));
        let (needed, length) =
            (Value::int((patterns.len() - usize::from(star.is_some())) as i64), self.length_of(&subject)?);
        let fits =
            self.test(&needed, if star.is_some() { Comparison::LessOrEqual } else { Comparison::Equal }, &length);
        self.exit_unless(&fits, mismatch, Some(self.span))?;
        if !self.flow.is_reachable() {
            return Ok(());
        }
        let items = self.unpack(&subject, patterns.len(), star)?;
        patterns.iter().zip(items).try_for_each(|(inner, item)| self.pattern(inner, &item, mismatch, captures))
    }

    fn alternatives(
        &mut self,
        patterns: &'a [Pattern],
        subject: &Value,
        mismatch: Label,
        captures: &mut Captures<'a>,
    ) -> Lowering<()> {
        let slot = self.site(Role::Variable);
        let holder = self.temporary(slot.clone());
        let mut names = Vec::new();
        self.labelled(|body, matched| {
            for pattern in patterns {
                body.labelled(|body, next| {
                    let mut found = Vec::new();
                    body.pattern(pattern, subject, next, &mut found)?;
                    if body.flow.is_reachable() {
                        found.sort_by_key(|capture| capture.0);
                        let values: Vec<Value>;
                        (names, values) = found.into_iter().unzip();
                        let tuple = body.new_tuple(&values);
                        let tuple = body.hand_over(tuple, &slot)?;
                        body.op_into(&holder, Op::Copy, &[&tuple]);
                        body.exit(matched);
                    }
                    Ok(())
                })?;
            }
            body.exit(mismatch);
            Ok(())
        })?;
        if !self.flow.is_reachable() {
            self.locals[holder.local().index()].1 = Ty::None;
            return Ok(());
        }
        let holder = Value { ty: self.known(&slot, "this pattern")?, ..holder };
        captures.extend(names.into_iter().zip(self.tuple_items(&holder)?));
        Ok(())
    }

    fn class_pattern(
        &mut self,
        pattern: &'a ast::PatternMatchClass,
        subject: &Value,
        mismatch: Label,
        captures: &mut Captures<'a>,
    ) -> Lowering<()> {
        let matches = self.is_instance(subject, &pattern.cls)?;
        self.exit_unless(&matches, mismatch, Some(self.span))?;
        let ast::PatternArguments { patterns, keywords, .. } = &pattern.arguments;
        if patterns.len() + keywords.len() == 0 || !self.flow.is_reachable() {
            return Ok(());
        }
        let Some(Binding::Class(record)) = self.top_level(&pattern.cls) else {
            // `case int(n)` matches the subject as a whole.
            let ([inner], []) = (&patterns[..], &keywords[..]) else {
                return self.unsupported("a pattern with these arguments for a builtin class");
            };
            return self.pattern(inner, subject, mismatch, captures);
        };
        let (instance, class) = (self.unwrap(subject, &Ty::Record(record)), &self.world.classes[record.index()]);
        if patterns.len() > if class.is_dataclass { class.fields.len() } else { 0 } {
            return self.type_error(format!("too many positional patterns for '{}'", class.name));
        }
        let named = keywords.iter().map(|keyword| match class.field(&keyword.attr) {
            Some(field) => Ok((field, &keyword.pattern)),
            None => self.type_error(format!("'{}' has no field '{}'", class.name, keyword.attr)),
        });
        for (field, inner) in patterns.iter().enumerate().map(Ok).chain(named).collect::<Lowering<Vec<_>>>()? {
            let value = self.field_at(&instance, record, field)?;
            self.pattern(inner, &value, mismatch, captures)?;
        }
        Ok(())
    }

    pub(super) fn is_instance(&mut self, value: &Value, classes: &'a Expr) -> Lowering<Value> {
        let mut found = Vec::new();
        self.classes_in(classes, &mut found, 0)?;
        self.is_of_class(value, found)
    }

    fn is_of_class(&mut self, value: &Value, classes: Vec<Class>) -> Lowering<Value> {
        if value.is_dynamic() {
            let outline = Outline::on_first(format!("isinstance {classes:?}"), Ty::Bool);
            return self.outlined(outline, &[value], move |body, held| body.is_of_class(&held[0], classes.clone()));
        }
        if matches!(value.ty.members()[0], Ty::Wrapper(Wrapper::Sequence, _)) {
            return self.unsupported("asking for the class of a `Sequence`");
        }
        let is_of = |member: &Ty, class: &Class| match class {
            Class::Record(record) => *member == Ty::Record(*record),
            Class::Builtin(name) => {
                let own = self.world.stands_for(member).unwrap_or(member.builtin_name());
                let is_dict = matches!(member, Ty::Wrapper(wrapper, _) if wrapper.is_dict());
                name == "object" || name == own || (name == "dict" && is_dict) || (name == "int" && *member == Ty::Bool)
            }
        };
        let found = classes.iter().flat_map(|class| value.ty.members().iter().filter(move |it| is_of(it, class)));
        let found: Vec<&Ty> = found.collect();
        if value.ty.members().iter().all(|member| found.contains(&member)) {
            return Ok(Value::bool(true));
        }
        found
            .iter()
            .try_fold(Value::bool(false), |so_far, member| self.or(&so_far, |body| Ok(body.holds(value, member))))
    }

    fn classes_in(&mut self, classes: &'a Expr, found: &mut Vec<Class>, depth: usize) -> Lowering<()> {
        let class = match (classes, self.top_level(classes)) {
            (Expr::NoneLiteral(_), _) if depth > 0 => Class::Builtin("NoneType".into()),
            (Expr::Tuple(classes), _) => {
                return classes.iter().try_for_each(|it| self.classes_in(it, found, depth + 1));
            }
            (Expr::BinOp(union), _) if union.op == Operator::BitOr => {
                return [&union.left, &union.right]
                    .into_iter()
                    .try_for_each(|it| self.classes_in(it, found, depth + 1));
            }
            (_, Some(Binding::Alias(file, aliased))) if depth < 20 => {
                let span = self.span;
                let inside = |body: &mut Self| body.outside_function(|body| body.classes_in(aliased, found, depth + 1));
                return self.in_file(file, inside).map_err(|fault| Fault { span, ..fault });
            }
            (_, Some(Binding::Class(record))) => {
                self.world.usable_class(record, self.span).map(|_| Class::Record(record))?
            }
            (_, Some(Binding::Builtin(name))) if is_builtin_class(&name) || name == "range" => Class::Builtin(name),
            _ => return self.unsupported("a test for anything but builtin classes and records"),
        };
        found.push(class);
        Ok(())
    }
}
