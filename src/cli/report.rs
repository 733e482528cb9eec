//! `casejudge report`

use std::path::PathBuf;

use super::call::Call;
use super::exit::Exit;
use super::outputs::OutputFlags;
use crate::model::Results;
use crate::report::results::load_together;

const EXAMPLES: &str = "\
Examples:
  casejudge report results.json --html report.html
  casejudge report part*.json --json results.json
  casejudge report new.json --baseline old.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files that --json wrote: every part of a split run, or whole runs to show side by side
    #[arg(required = true, value_name = "RESULTS.json")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    outputs: OutputFlags,
}

pub(super) fn execute(args: Args, call: &Call) -> anyhow::Result<Exit> {
    let outputs = args.outputs.prepare(&call.warnings)?;
    args.files.iter().try_for_each(|path| outputs.protect_results(path))?;
    let loaded = load_together(&args.files, outputs.baseline().as_deref(), |warning| {
        call.warnings.add(warning)
    });
    let results = outputs.or_report_failure(loaded)?;
    outputs.deliver(&Results { warnings: call.warnings.all(), ..results })
}
