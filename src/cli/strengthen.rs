//! `casejudge strengthen`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::call::Call;
use super::exit::{Exit, print, print_line};
use super::judging::JudgingFlags;
use crate::commands::grade::GradingFolder;
use crate::commands::setup::Request;
use crate::commands::{strengthen, stress};
use crate::model::units::{count, parse_duration, show_duration};
use crate::report::terminal_width;
use crate::settings::{GeneratorFlags, TrustedFlags};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge strengthen tests --reference solution.py --validator validator.py
  casejudge strengthen lab/marks graded --save lab/marks/found")]
#[command(mut_args = super::short_help::only(&[
    "save", "search-time", "seed", "reference", "validator", "generator", "time-limit",
]))]
pub(super) struct Args {
    /// A folder or a zip of cases
    suite: PathBuf,
    /// Further programs that may be wrong, or a grading folder for its students'
    #[arg(value_name = "PROGRAM")]
    programs: Vec<PathBuf>,
    /// Write the new cases here; nothing is overwritten
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// End within this time
    #[arg(long, value_name = "TIME", value_parser = parse_duration, default_value = "30s")]
    search_time: Duration,
    /// Repeat the search of this seed [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    generator: GeneratorFlags,
    #[command(flatten)]
    trusted: TrustedFlags,
    #[command(flatten)]
    judging: JudgingFlags,
}

pub(super) fn execute(args: Args, call: &Call) -> Result<Exit> {
    let start = Instant::now();
    args.save.iter().try_for_each(|folder| stress::check_folder(folder))?;
    call.listen()?;
    let (classes, named): (Vec<_>, Vec<_>) =
        args.programs.iter().cloned().partition(|path| GradingFolder::is_in(path));
    if !classes.is_empty() {
        args.judging.require_sandbox(&call.warnings)?;
    }
    let request = Request {
        programs: &super::programs::specs(&named, &[]),
        private: &Vec::from_iter(classes.iter().map(PathBuf::as_path)),
        settings: args.generator.layer().over(args.trusted.layer()),
        derives_unstated_limit: true,
        ..Request::default()
    };
    let setup = args.judging.set_up(&args.suite, request, call)?;
    let problem = setup.only_problem("strengthen")?;
    // Small enough for a generator that reads it into 32 bits.
    let seed = args.seed.unwrap_or_else(|| fastrand::u64(1..1_000_000_000));
    let (suite, time) = (&problem.suite, args.search_time);
    let cases = count(suite.cases.len(), "case");
    print_line(&format!(
        "Strengthening {} ({cases}) for up to {}, with --seed {seed}",
        suite.name,
        show_duration(time)
    ))?;
    let request = strengthen::Request { programs: &args.programs, start, time, seed };
    let findings = strengthen::strengthen(problem, &request, &setup)?;
    print(&strengthen::draw(&findings, terminal_width()))?;
    if !findings.has_cases() {
        return Ok(Exit::Passed);
    }
    let lines = match &args.save {
        Some(folder) => strengthen::save(&findings, folder, suite)?,
        None => vec!["Nothing was written; --save DIR keeps the cases.".to_owned()],
    };
    lines.iter().try_for_each(|line| print_line(line).map(drop))?;
    Ok(if findings.has_holes() { Exit::Failed } else { Exit::Passed })
}
