//! `--reuse`, and judging with or without it.

use anyhow::Result;

use super::exit::note;
use super::live::{Live, Notes};
use super::setup::Setup;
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
        if builder.policy.is_loosened() {
            note("nothing is reused, as programs may read files that the judge cannot follow");
            return Ok(None);
        }
        Records::in_cache(builder).map(Some)
    }
}

impl Setup {
    /// Judges what the records lack, or everything if there are none. `label` heads the progress.
    pub(super) fn judge(
        &self,
        label: &str,
        notes: Notes,
        jobs: &[Job<'_>],
        options: &Options,
    ) -> Result<Vec<Run>> {
        let builder = &self.builder;
        // A record holds only excerpts of a failure's output, and none of a pass.
        let Some(records) = self.records.as_ref().filter(|_| !options.keep_whole) else {
            return Ok(judge::judge_all(jobs, builder, options, &Live::new(label, jobs, notes)));
        };
        let mut batch = Batch::new(records);
        for job in jobs {
            let key = store::key(&job.recipe, &job.recipe.names(), job.problem, builder)?;
            batch.add(key, job.clone(), options)?;
        }
        batch.judge(builder, options, &Live::new(label, &batch.jobs, notes))
    }

    /// Judges programs whose failures are nothing to remark on. An interruption is an error.
    pub(super) fn judge_quietly(
        &self,
        label: &str,
        jobs: &[Job<'_>],
        options: &Options,
    ) -> Result<Vec<Run>> {
        let runs = self.judge(label, Notes::Never, jobs, options)?;
        options.cancel.check()?;
        Ok(runs)
    }
}
