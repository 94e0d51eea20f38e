//! `match`, and the `isinstance` tests that class patterns share.

use ruff_python_ast::{self as ast, Expr, Operator, Pattern, Singleton};
use ruff_text_size::Ranged;
use silu_ir::{Label, Op};

use super::Body;
use super::emit::Value;
use crate::annotation::is_builtin_class;
use crate::fault::{Fault, Lowering};
use crate::scope::Binding;
use crate::slots::Role;
use crate::ty::Ty;

/// Names are bound only once the whole pattern has matched.
type Captures<'a> = Vec<(&'a str, Value)>;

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
                Pattern::MatchValue(literal) => body.expr(&literal.value).and_then(|value| body.equal(subject, &value))?,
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
                    if matches!(&subject.ty, Ty::Tuple(items) if items.len() == sequence.patterns.len()) =>
                {
                    let mut pairs = sequence.patterns.iter().zip(body.tuple_items(subject)?);
                    return pairs.try_for_each(|(inner, item)| body.pattern(inner, &item, mismatch, captures));
                }
                Pattern::MatchSequence(_) | Pattern::MatchStar(_) => return body.unsupported("a sequence pattern"),
                Pattern::MatchMapping(_) => return body.unsupported("a mapping pattern"),
            };
            body.exit_unless(&matches, mismatch, Some(body.span))
        })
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
            return self.unsupported("a pattern with arguments for a builtin class");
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
        self.members_in(&value.ty, classes, &mut found, 0)?;
        if value.ty.members().iter().all(|member| found.contains(member)) {
            return Ok(Value::bool(true));
        }
        found
            .iter()
            .try_fold(Value::bool(false), |so_far, member| self.or(&so_far, |body| Ok(body.holds(value, member))))
    }

    /// Collects the members of `ty` that are instances of `classes`.
    fn members_in(&mut self, ty: &Ty, classes: &'a Expr, found: &mut Vec<Ty>, depth: usize) -> Lowering<()> {
        let inner: Vec<&Expr> = match (classes, self.top_level(classes)) {
            (Expr::NoneLiteral(_), _) if depth > 0 => {
                found.extend(ty.member_like(&Ty::None).cloned());
                Vec::new()
            }
            (Expr::Tuple(classes), _) => classes.iter().collect(),
            (Expr::BinOp(union), _) if union.op == Operator::BitOr => vec![&union.left, &union.right],
            (_, Some(Binding::Alias(file, aliased))) if depth < 20 => {
                let span = self.span;
                let inside =
                    |body: &mut Self| body.outside_function(|body| body.members_in(ty, aliased, found, depth + 1));
                return self.in_file(file, inside).map_err(|fault| Fault { span, ..fault });
            }
            (_, Some(Binding::Class(record))) => {
                found.extend(ty.member_like(&self.world.usable_class(record, self.span)?).cloned());
                Vec::new()
            }
            (_, Some(Binding::Builtin(name))) if is_builtin_class(&name) => {
                let is_member = |member: &&Ty| {
                    name == "object" || name == member.builtin_name() || (name == "int" && **member == Ty::Bool)
                };
                found.extend(ty.members().iter().filter(is_member).cloned());
                Vec::new()
            }
            _ => return self.unsupported("a test for anything but builtin classes and records"),
        };
        inner.into_iter().try_for_each(|class| self.members_in(ty, class, found, depth + 1))
    }
}
