//! `match`.

use ruff_python_ast::{self as ast, Pattern, Singleton};
use ruff_text_size::Ranged;
use silu_ir::{Comparison, Label, Op};
use silu_semantic::{Binding, ClassId, ClassKind, Member};

use super::Body;
use super::call::Call;
use super::emit::Value;
use super::instances::Class;
use super::subscript::Index;
use crate::fault::Lowering;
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
                Pattern::MatchMapping(mapping) if !body.world.is_open() => {
                    return body.mapping_pattern(mapping, subject, mismatch, captures);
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
        if subject
            .ty
            .members()
            .iter()
            .any(|it| it.is_opaque() || matches!(it, Ty::Wrapper(wrapper, _) if wrapper.is_view()))
        {
            return self.unsupported("a sequence pattern on such a value");
        }
        let names = if self.world.has_unions() {
            &["list", "tuple", "range", "collections.deque"][..]
        } else {
            &["list", "tuple", "range"]
        };
        let classes = Vec::from_iter(names.iter().map(|name| Class::Outside(name.to_string())));
        let is_sequence = self.is_of_class(subject, classes)?;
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

    fn mapping_pattern(
        &mut self,
        pattern: &'a ast::PatternMatchMapping,
        subject: &Value,
        mismatch: Label,
        captures: &mut Captures<'a>,
    ) -> Lowering<()> {
        let is_mapping = self.is_of_class(subject, vec![Class::Outside("dict".into())])?;
        self.exit_unless(&is_mapping, mismatch, Some(self.span))?;
        let mut keys = Vec::new();
        for (key, inner) in pattern.keys.iter().zip(&pattern.patterns) {
            if !self.flow.is_reachable() {
                return Ok(());
            }
            let key = self.expr(key)?;
            let is_there = self.compare(&key, ast::CmpOp::In, subject)?;
            self.exit_unless(&is_there, mismatch, Some(self.span))?;
            keys.push(Index::Item(key));
            if self.flow.is_reachable() {
                let value = self.get_item(subject, &keys[keys.len() - 1])?;
                self.pattern(inner, &value, mismatch, captures)?;
            }
        }
        if let Some(name) = pattern.rest.as_ref().filter(|_| self.flow.is_reachable()) {
            let rest = self.call_on_value(subject, "copy", &Call::default())?;
            keys.iter().try_for_each(|key| self.delete_item(&rest, key))?;
            captures.push((name.as_str(), rest));
        }
        Ok(())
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
        if let Some(Binding::Alias(_, ast::Expr::BinOp(_) | ast::Expr::Subscript(_), _)) = self.top_level(&pattern.cls)
        {
            self.check(
                &Value::bool(false),
                super::emit::Failure::new(silu_ir::CheckKind::Type, "called match pattern must be a type"),
            );
            self.exit(mismatch);
            return Ok(());
        }
        if !matches!(self.top_level(&pattern.cls), Some(Binding::Class(_) | Binding::Outside(_))) {
            return self.unsupported("a class pattern of anything but a class");
        }
        let matches = self.is_instance(subject, &pattern.cls)?;
        self.exit_unless(&matches, mismatch, Some(self.span))?;
        let ast::PatternArguments { patterns, keywords, .. } = &pattern.arguments;
        if patterns.len() + keywords.len() == 0 || !self.flow.is_reachable() {
            return Ok(());
        }
        let Some(Binding::Class(class)) = self.top_level(&pattern.cls) else {
            // `case int(n)` matches the subject as a whole.
            let ([inner], []) = (&patterns[..], &keywords[..]) else {
                return self.unsupported("a pattern with these arguments for a builtin class");
            };
            return self.pattern(inner, subject, mismatch, captures);
        };
        let positional = self.match_args(class)?;
        if patterns.len() > positional.len() {
            return self.type_error(format!("too many positional patterns for '{}'", self.world.project[class].name));
        }
        let ty = if matches!(self.world.project[class].kind, ClassKind::Enum(_)) {
            Ty::Enum(class)
        } else {
            Ty::object(class)
        };
        let instance = self.hand_over(subject.clone(), &ty)?;
        let named = keywords.iter().map(|keyword| (keyword.attr.as_str(), &keyword.pattern));
        for (name, inner) in positional.into_iter().zip(patterns).chain(named) {
            // A missing attribute only makes the pattern fail.
            let project = self.world.project;
            let is_sure = |it: ClassId| project.member(it, name).is_some() || self.world.built(it).sure.contains(name);
            if !project.instances(class).into_iter().all(is_sure) {
                return self.type_error(format!("'{}' has no field '{name}'", self.world.project[class].name));
            }
            let value = self.get_attribute(&instance, name)?;
            self.pattern(inner, &value, mismatch, captures)?;
        }
        Ok(())
    }

    /// The attributes that a class pattern's positional arguments stand for.
    fn match_args(&self, class: ClassId) -> Lowering<Vec<&'a str>> {
        let project = self.world.project;
        match project.member(class, "__match_args__") {
            Some(Member::Variable(variable))
                if let Some(names) = project
                    .bindings(&variable, false)
                    .only_value
                    .and_then(|it| silu_syntax::shapes::listed_strings(it.0)) =>
            {
                Ok(names)
            }
            Some(_) => self.unsupported("a computed `__match_args__`"),
            None if project[class].dataclass.is_some_and(|it| !it.match_args) => Ok(Vec::new()),
            None => Ok(project
                .data_fields(class)
                .iter()
                .filter(|it| it.in_init && !it.is_keyword_only)
                .map(|it| it.name)
                .collect()),
        }
    }
}
