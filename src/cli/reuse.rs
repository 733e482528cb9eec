//! `--reuse`, and judging with or without it.

use anyhow::Result;

use super::exit::note;
use super::live::Live;
use crate::build::Builder;
use crate::judge::{self, Job, Options};
use crate::model::Run;
use crate::store::{self, Batch, Records};

#[derive(Clone, Copy, Default, clap::Args)]
pub(super) struct ReuseFlag {
    /// Judge only what changed since the last time
    #[arg(help_heading = "Running", long)]
    reuse: bool,
}

impl ReuseFlag {
    pub(super) fn records(self, builder: &Builder) -> Result<Option<Records>> {
        if !self.reuse {
            return Ok(None);
        }
        if !builder.policy.is_isolated || !builder.policy.allow_read.is_empty() {
            note("nothing is reused, as programs may read files that the judge cannot follow");
            return Ok(None);
        }
        Records::in_cache(builder).map(Some)
    }
}

/// Judges what the records lack, or everything if there are none. `live` shows the progress.
pub(super) fn judge(
    jobs: &[Job<'_>],
    records: Option<&Records>,
    builder: &Builder,
    options: &Options,
    live: impl for<'a> FnOnce(&'a [Job<'a>]) -> Live<'a>,
) -> Result<Vec<Run>> {
    // A record holds only excerpts of a failure's output, and none of a pass.
    let Some(records) = records.filter(|_| !options.keep_whole) else {
        return Ok(judge::judge_all(jobs, builder, options, &live(jobs)));
    };
    let mut batch = Batch::new(records);
    for job in jobs {
        // The cache is this machine's, so an upgrade of a tool can and must count.
        let names = [job.recipe.names(), vec![job.recipe.digest_of_tools()]].concat();
        batch.add(store::key(&job.recipe, &names, job.problem, builder)?, job.clone(), options)?;
    }
    batch.judge(builder, options, &live(&batch.jobs))
}

/// Judges programs whose failures are nothing to remark on. An interruption is an error.
pub(super) fn judge_quietly(
    label: &str,
    jobs: &[Job<'_>],
    records: Option<&Records>,
    builder: &Builder,
    options: &Options,
) -> Result<Vec<Run>> {
    let runs =
        judge(jobs, records, builder, options, |it| Live::new(label, it, false).without_notes())?;
    options.cancel.check()?;
    Ok(runs)
}
