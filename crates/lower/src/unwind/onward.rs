//! What becomes of an exception that has been caught: testing its class, and sending it on.

use super::Kinds;
use super::carrier;
use super::rewrite::Handler;
use super::rewrite::Rewriter;
use super::sites::{Ending, KIND_STRIDE, Kind, KindId, SiteId};
use crate::build::{self, copy, int, truth, when};
use crate::marks::{Mark, Passing};
use crate::raised::Part;
use silu_ir::{
    Block, Check, CheckKind, Comparison, Constant, Meaning, Op, Operand, Outside, Reach, Replay, Span, Stmt, Type,
};

impl<'r, 'u, 'a> Rewriter<'r, 'u, 'a> {
    /// Raises an exception again. It is from the first site of one of the pairs, and goes on as the second.
    pub(super) fn send_on(&mut self, code: &mut Block, exception: &Operand, moves: &[(SiteId, SiteId)]) {
        let number = self.number_of(code, exception);
        let mut taken = vec![Kinds::new(); self.handlers.len()];
        for &(from, to) in moves {
            let (site, old) = (self.unwinder.sites.all[to].clone(), self.unwinder.sites.number(from));
            let handler = self.handlers.iter().rposition(|it| it.catches.contains(&site.kind));
            if let Some(index) = handler.filter(|_| from == to) {
                taken[index].insert(site.kind);
                self.arrivals.entry(self.handlers[index].exception).or_default().insert(to);
            } else if handler.is_some() || site.ending.check().is_some() {
                let is_this = build::equals(&mut self.function, code, &number, old);
                let kind = self.unwinder.sites.kinds[site.kind].clone();
                let outcome =
                    self.jump(kind, || site.ending.clone(), None).unwrap_or_else(|| self.ending(&site.ending));
                code.push(when(is_this, outcome));
            }
        }
        let mut left = moves.len();
        for (index, kinds) in taken.iter().enumerate().filter(|it| !it.1.is_empty()) {
            let Handler { exception: local, exit, .. } = self.handlers[index];
            // A run has one site of each kind.
            left -= kinds.len();
            if left == 0 && self.is_run() {
                return code.extend([copy(local, exception.clone()), Stmt::Exit(exit)]);
            }
            let is_taken = self.is_among(code, &number, kinds);
            code.push(when(is_taken, vec![copy(local, exception.clone()), Stmt::Exit(exit)]));
        }
        if let Some(callee) = self.unwinder.carrier.as_ref().map(|it| it.end).filter(|_| left > 0) {
            code.push(Stmt::Call {
                dest: self.temporary(Type::None),
                callee,
                args: vec![exception.clone()],
                span: self.original.span,
            });
        }
        code.push(Stmt::Halt(int(1)));
    }

    pub(super) fn ending(&mut self, ending: &Ending) -> Block {
        let mut code = Vec::new();
        if let Some(check) = ending.check() {
            let condition = match ending {
                Ending::StaysOpen(_) => self.undecided(&mut code, check.span, &check.summary),
                Ending::Fails(_) | Ending::Leaves => truth(false),
            };
            code.push(Stmt::Check(Check { condition, ..check.clone() }.into()));
        }
        code.push(Stmt::Halt(int(1)));
        code
    }

    fn undecided(&mut self, code: &mut Block, span: Span, what: &str) -> Operand {
        let outside = Outside {
            what: what.into(),
            span,
            reach: Reach::Nothing,
            replay: Replay::Unknown,
            is_assumed: false,
            meaning: Meaning::Ignorance,
        };
        self.op(code, Op::Outside(outside.into()), Vec::new(), Type::Bool)
    }

    fn is_among(&mut self, code: &mut Block, number: &Operand, kinds: &Kinds) -> Operand {
        let found = self.temporary(Type::Bool);
        code.push(copy(found, truth(false)));
        for run in Vec::from_iter(kinds.iter().map(|kind| *kind as i64)).chunk_by(|a, b| a + 1 == *b) {
            let (low, high) = (run[0] * KIND_STRIDE, (run[run.len() - 1] + 1) * KIND_STRIDE);
            let less = Op::Compare(Comparison::Less);
            let is_above = self.op(code, less.clone(), vec![int(low), number.clone()], Type::Bool);
            code.push(when(
                is_above,
                vec![Stmt::Assign { dest: found, op: less, args: vec![number.clone(), int(high)] }],
            ));
        }
        Operand::Local(found)
    }

    pub(super) fn matches(&mut self, code: &mut Block, operands: &[Operand], test: Mark) {
        let (result, classes) = (operands[0].local().expect("a test has a local"), self.classes(&operands[2..]));
        let kinds = match operands[1].local().and_then(|local| self.arrivals.get(&local)) {
            Some(sites) => sites.iter().map(|site| self.unwinder.sites.all[*site].kind).collect(),
            None => self.unwinder.all_kinds(),
        };
        let mut answer = |kind: KindId| match (test, self.answer(kind, &classes), &self.unwinder.sites.kinds[kind]) {
            (Mark::IsExactly, Some(true), Kind { class, is_exact }) => is_exact.then(|| *class == classes[0]),
            (_, answer, _) => answer,
        };
        let [sure, possible] = [Some(true), None]
            .map(|wanted| Kinds::from_iter(kinds.iter().copied().filter(|kind| answer(*kind) == wanted)));
        if sure == kinds {
            return code.push(copy(result, truth(true)));
        }
        let number = self.number_of(code, &operands[1]);
        let (is_sure, is_possible, mut guess) =
            (self.is_among(code, &number, &sure), self.is_among(code, &number, &possible), Vec::new());
        code.push(copy(result, is_sure));
        if !possible.is_empty() && !self.is_run() {
            let guessed = self.undecided(&mut guess, self.original.span, "the class of an exception from outside");
            guess.push(copy(result, guessed));
            code.push(when(is_possible, guess));
        }
    }

    pub(super) fn reraise(&mut self, code: &mut Block, operands: &[Operand]) {
        let (classes, is) = (self.classes(&operands[2..]), |passing: Passing| operands[1] == int(passing as i64));
        let sites = operands[0].local().and_then(|local| self.arrivals.get(&local)).cloned().unwrap_or_default();
        let of_kind = |this: &mut Self, kind| this.unwinder.sites.site(kind, Ending::Leaves);
        let sites = match operands[1] {
            _ if is(Passing::Any) => self.unwinder.all_kinds().into_iter().map(|kind| of_kind(self, kind)).collect(),
            _ if is(Passing::Converted) && self.is_run() && !sites.is_empty() => {
                let kind = self.unwinder.sites.kind(Kind::exactly("RuntimeError"));
                let (site, text) = (of_kind(self, kind), |text| Operand::Constant(Constant::text(text)));
                let parts = [
                    (Part::Number, int(self.unwinder.sites.number(site))),
                    (Part::ClassName, text("RuntimeError")),
                    (Part::Message, text("generator raised StopIteration")),
                ];
                code.extend(parts.map(|(part, value)| carrier::set(&operands[0], part, value)));
                return self.send_on(code, &operands[0], &[(site, site)]);
            }
            _ => sites,
        };
        let mut moves = Vec::new();
        for id in sites {
            let site = self.unwinder.sites.all[id].clone();
            if is(Passing::Converted) {
                let kind = self.unwinder.sites.kind(Kind::exactly("RuntimeError"));
                moves.push((
                    id,
                    self.unwinder.sites.site(kind, site.ending.with_check(|it| it.class = "RuntimeError".into())),
                ));
            } else if is(Passing::Excused) {
                let excuse =
                    |it: &mut Check| (it.kind, it.summary) = (CheckKind::Raise, format!("raises {}", it.class).into());
                moves.push((id, self.unwinder.sites.site(site.kind, site.ending.with_check(excuse))));
            } else if is(Passing::Any) || self.answer(site.kind, &classes) != Some(is(Passing::Others)) {
                moves.push((id, id));
            }
        }
        self.send_on(code, &operands[0], &moves);
    }
}
