//! Private functions, which are verified for the calls that the project makes.

use std::collections::BTreeSet;
use std::time::Instant;

use silu_ir::{CheckKind, Private, Target};
use silu_smt::Solver;

use super::report::{Finding, Report, Verdict};
use super::{Assumption, Prover, assumptions};
use crate::analysis::Focus;

/// Each may take the whole timeout.
const MAX_RUNS: usize = 6;

impl Prover<'_> {
    /// `alone` is the function's report for all arguments.
    pub(super) fn through_callers(
        &self,
        target: &Target,
        private: &Private,
        alone: &Report,
        solver: &mut Solver,
    ) -> Report {
        let is_settled = match &alone.verdict {
            Verdict::Ok | Verdict::Skipped(..) => true,
            Verdict::Unknown(_, open) => open.iter().any(|site| site.kind == CheckKind::NotModelled),
            Verdict::Abort(_) | Verdict::Bounded(..) => false,
        };
        if is_settled {
            return alone.clone();
        }
        let (analysis, started) = (&self.analysis, Instant::now());
        let (focus, callers) = (
            Focus::new(analysis, target, private.extent),
            private.callers.iter().filter_map(|it| analysis.entrance(*it)),
        );
        let callers = Vec::from_iter(callers);
        let (mut is_proved, mut runs) = (private.is_complete && callers.len() == private.callers.len(), 0..MAX_RUNS);
        let mut findings: Vec<Finding> = Vec::new();
        for caller in &callers {
            let blamed = |report: &Report| match &report.verdict {
                Verdict::Abort(found) => {
                    found.iter().filter(|it| focus.is_to_blame(analysis, caller.function, &it.site)).cloned().collect()
                }
                _ => Vec::new(),
            };
            let listed = self.targets.iter().position(|it| it.span == caller.span && it.function == caller.function);
            let own = listed.map(|index| self.verify_alone(index, solver));
            let is_clear =
                |it: &Report| matches!(it.verdict, Verdict::Ok) && it.accepted.iter().all(|it| !focus.covers(&it.site));
            match own {
                Some(own) if is_clear(own) => {}
                Some(own) if !blamed(own).is_empty() => findings.extend(blamed(own)),
                // Another run could only prove what is already in doubt, or fail where no witness can be written.
                _ if !findings.is_empty() || !is_proved && listed.is_none() || runs.next().is_none() => {
                    is_proved = false
                }
                _ => {
                    let focused = self.decide(caller, Some(&focus), solver);
                    is_proved &= is_clear(&focused);
                    findings.extend(blamed(&focused));
                }
            }
        }
        // A caller that announces the exception is excused, but the callers of that one are not.
        let is_excused = |it: &Report| it.raises.iter().any(|site| private.extent.contains(site.span));
        let reports = self.targets.iter().enumerate().filter(|it| private.callers.contains(&it.1.span));
        if is_proved && Vec::from_iter(reports).iter().any(|it| is_excused(self.verify_alone(it.0, solver))) {
            for (index, other) in self.targets.iter().enumerate() {
                if !analysis.program.access.private.contains_key(&other.span)
                    && focus.is_reached_from(analysis, other.function)
                    && let Verdict::Abort(found) = &self.verify_alone(index, solver).verdict
                {
                    findings.extend(found.iter().filter(|it| private.extent.contains(it.site.span)).cloned());
                }
            }
        }
        findings.sort_by_key(|it| (it.site.span, it.site.kind, it.replay.len()));
        findings.dedup_by_key(|it| (it.site.span, it.site.kind));
        let mut report = Report { time: alone.time + started.elapsed(), ..alone.clone() };
        match &alone.verdict {
            _ if !findings.is_empty() => report.verdict = Verdict::Abort(findings),
            _ if is_proved => {
                let names = BTreeSet::from_iter(callers.iter().map(|it| it.name.clone()));
                (report.verdict, report.leads) = (Verdict::Ok, Default::default());
                report.assumes = assumptions::of_proof(analysis, target);
                report.assumes.push(Assumption::Callers(names.into_iter().collect()));
            }
            Verdict::Abort(found) => {
                let lead = |it: &Finding| format!("if it is called as `{}`", it.replay.replace('\n', "; "));
                let (first, place) = (&found[0].site.summary, analysis.place(found[0].site.span, target.span));
                let reason = format!("{first} ({place}) needs a call that the project was not seen to make");
                report.verdict = Verdict::Unknown(reason, found.iter().map(|it| it.site.clone()).collect());
                report.leads = found.iter().map(|it| (it.site.clone(), lead(it))).collect();
            }
            _ => {}
        }
        report
    }
}
