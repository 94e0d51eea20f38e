//! What the flags and settings of `silu verify` ask for.

use silu::{Error, FunctionReport, VerifyOptions};

use crate::arguments::{OptionalCheck, Verify};
use crate::baseline::Baseline;
use crate::exclusions::Exclusions;

pub struct Job {
    pub options: VerifyOptions,
    pub exclusions: Exclusions,
    pub baseline: Option<Baseline>,
}

impl Job {
    pub fn new(arguments: &Verify) -> Result<Self, Error> {
        let mut options = VerifyOptions::default();
        options.functions.clone_from(&arguments.bounds.functions);
        options.unroll = arguments.bounds.unroll as usize;
        options.timeout = arguments.bounds.timeout;
        options.check_overflow = arguments.check.contains(&OptionalCheck::Overflow);
        options.check_raise = arguments.check.contains(&OptionalCheck::Raise);
        options.assume_leading_asserts = arguments.assume_leading_asserts;
        options.isolated = arguments.isolated;
        options.explain = arguments.explain;
        options.cache = !arguments.no_cache;
        options.jobs = arguments.jobs.map_or(0, usize::from);
        options.transcripts.clone_from(&arguments.transcripts);
        if arguments.update_baseline && arguments.baseline.is_none() {
            return Err(Error::Usage("--update-baseline needs --baseline FILE, or `baseline` in [tool.silu]".into()));
        }
        let baseline = arguments.baseline.as_ref().map(|path| Baseline::read(path, arguments.update_baseline));
        let exclusions = Exclusions::new(&arguments.exclude, &arguments.exclude_from)?;
        Ok(Self { options, exclusions, baseline: baseline.transpose()? })
    }

    /// The report, with what the baseline accepts marked as ignored.
    pub fn judged(&self, function: &FunctionReport) -> FunctionReport {
        let mut function = function.clone();
        self.baseline.iter().for_each(|baseline| _ = baseline.accept(&mut function));
        function
    }
}
