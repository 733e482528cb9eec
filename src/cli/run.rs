//! `casejudge run`

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

use super::call::Call;
use super::exit::{Exit, StrictFlag};
use super::judging::{self, JudgingFlags};
use super::outputs::{OutputFlags, Outputs};
use super::{programs, update, watch};
use crate::commands::setup::{Notes, Request, Setup, usual_suite};
use crate::files::show_path;
use crate::judge::{self, Job, Options, Problem, puzzle};
use crate::model::{CaseResult, Identity, Rerun, Results, Run, Shard, Verdict};
use crate::program::{NotHandedIn, Recipe};
use crate::settings::ProgramSpec;
use crate::suite::Refused;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge run tests.zip solution.cpp
  casejudge run ./my-tool
  casejudge run tests -c 'python3 sol.py' -t 1.5s --tolerance 1e-6
  casejudge run cases/flood fast.rs slow.py --html report.html")]
#[command(mut_args = super::short_help::only(&[
    "command", "watch", "update", "time-limit", "memory-limit",
    "tolerance", "checker", "filter", "html", "verbose",
]))]
pub(super) struct Args {
    /// A folder or a zip of cases, or the input of one case [default: ./tests, ./test or .]
    #[arg(value_name = "SUITE", required_unless_present = "commands")]
    first: Option<PathBuf>,
    #[arg(skip)]
    suite: PathBuf,
    /// An executable, a source file, a folder of sources or builtin:NAME [default: the suite's built-in solver]
    #[arg(value_name = "PROGRAM")]
    programs: Vec<PathBuf>,
    /// A command to judge, split as a shell would but run without one
    #[arg(short = 'c', long = "command", value_name = "WORDS")]
    commands: Vec<String>,
    /// Stop a program at its first failure
    #[arg(long)]
    fail_fast: bool,
    /// Run each case N times; one whose verdict varies fails as flaky
    #[arg(long, value_name = "N", default_value = "1", hide_default_value = true)]
    repeat: NonZeroUsize,
    /// Judge again whenever a program or a case is saved
    #[arg(long)]
    watch: bool,
    /// First write the program's outputs as the answers, where those are missing or differ
    #[arg(long, conflicts_with_all = ["watch", "shard"])]
    update: bool,
    /// Judge only part K of N; `casejudge report` merges the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    strict: StrictFlag,
    #[command(flatten)]
    judging: JudgingFlags,
    #[command(flatten)]
    diagnosis: judging::DiagnosisFlag,
    #[command(flatten)]
    reuse: judging::ReuseFlag,
    #[command(flatten)]
    outputs: OutputFlags,
}

/// The cases that failed, each as its suite's name and its own.
type Failures = HashSet<(String, String)>;

pub(super) fn execute(mut args: Args, call: &Call) -> Result<Exit> {
    let is_alone = args.programs.is_empty() && args.commands.is_empty();
    args.programs.extend(args.first.take_if(|first| is_alone && usual_suite::is_program(first)));
    args.suite = args.first.take().unwrap_or_else(usual_suite::find);
    let outputs = args.outputs.prepare(&call.warnings)?;
    let cancel = call.listen()?;
    let specs = programs::specs(&args.programs, &args.commands);
    outputs.check_for_students(specs.len(), &args.judging, &call.warnings)?;
    if args.update {
        let request = Request {
            programs: &specs,
            takes_case: true,
            tends_answers: true,
            ..Request::default()
        };
        update::write_answers(&args.judging.set_up(&args.suite, request, call)?, &specs)?;
    }
    if !args.watch {
        let judged = args.judge(&specs, &Failures::new(), &outputs, call, &mut |_| {});
        let results = outputs.or_report_failure(judged)?;
        return Ok(args.strict.apply(outputs.deliver(&results)?, &call.warnings));
    }
    let shown = show_path(&args.suite);
    ensure!(args.suite.exists(), "{shown} does not exist; name a folder or a zip of cases");
    let mut failures = Failures::new();
    watch::repeat(&args.suite, &args.programs, &cancel, |watch_files| {
        call.warnings.clear();
        let results = args.judge(&specs, &failures, &outputs, call, watch_files)?;
        // A compile error says nothing about the cases, so the last failures still go first.
        if results.runs.iter().all(|run| run.verdict != Verdict::Ce) {
            failures.clear();
            for run in &results.runs {
                let failed = run.cases.iter().filter(|case| case.verdict.is_failure());
                failures.extend(failed.map(|case| (run.suite.clone(), case.name.to_string())));
            }
        }
        outputs.deliver(&results)
    })
}

impl Args {
    /// Runs the cases of `first` before the others. Calls `note_files` with the jobs before judging.
    fn judge(
        &self,
        specs: &[ProgramSpec],
        first: &Failures,
        outputs: &Outputs,
        call: &Call,
        note_files: &mut dyn FnMut(&[Job<'_>]),
    ) -> Result<Results> {
        let request = Request {
            programs: specs,
            takes_case: true,
            reuse: self.reuse.reuse,
            tends_answers: self.update,
            is_for_students: outputs.is_for_students(),
            ..Request::default()
        };
        let setup = self.judging.set_up(&self.suite, request, call)?;
        let (jobs, unjudged) = self.jobs(&setup, specs, first, outputs)?;
        note_files(&jobs);
        let identify = |job: &Job<'_>| {
            self.shard.map(|_| judge::identity::of_run(job.problem, &job.recipe)).transpose()
        };
        let identities = jobs.iter().map(identify).collect::<Result<Vec<_>>>()?;

        let options = Options {
            fail_fast: self.fail_fast,
            repeat: self.repeat.get(),
            keep_whole: setup.is_one_case,
            baseline: outputs.baseline(),
            ..self.diagnosis.apply(&setup.options)
        };
        let notes = match (self.outputs.quiet, self.watch) {
            (true, _) => Notes::Never,
            (_, true) => Notes::AtOnce,
            _ => Notes::InLongRuns,
        };
        let mut runs = setup.judge("judging", notes, &jobs, &options)?;
        let names = programs::names(specs);
        for (run, identity) in runs.iter_mut().zip(identities) {
            if run.cases.iter().any(CaseResult::went_wrong) {
                let program =
                    names.iter().position(|name| *name == run.program).map(|at| &specs[at]);
                let is_alone = setup.suites_found.len() == 1;
                let prefix = if is_alone { String::new() } else { format!("{}/", run.suite) };
                let mut command = programs::rerun_command(call, &self.suite, program);
                command
                    .extend((self.repeat.get() > 1).then(|| format!(" --repeat {}", self.repeat)));
                run.set_rerun(Rerun { command, prefix });
            }
            if identity.is_some() {
                run.identity = identity;
                run.withhold_score();
            }
        }
        runs.extend(unjudged);
        runs.extend(setup.refused.iter().flat_map(|suite| self.refused_runs(suite, specs)));
        let (interrupted, warnings) = (call.cancel.is_set(), call.warnings.all());
        Ok(Results { shard: self.shard, interrupted, warnings, ..Results::new(runs) })
    }

    /// Returns a run without cases for each program, so that no report passes over the suite.
    fn refused_runs(&self, suite: &Refused, specs: &[ProgramSpec]) -> Vec<Run> {
        let names = if specs.is_empty() { vec!["builtin".into()] } else { programs::names(specs) };
        let run = |program| Run {
            verdict: Verdict::Je,
            message: Some(format!("{:#}", suite.reason)),
            identity: self.shard.map(|_| Identity::default()),
            ..Run::new(suite.name.clone(), program)
        };
        names.into_iter().map(run).collect()
    }

    /// Also returns a run for each exercise for which a submission has no program.
    fn jobs<'a>(
        &self,
        setup: &'a Setup,
        specs: &[ProgramSpec],
        first: &Failures,
        outputs: &Outputs,
    ) -> Result<(Vec<Job<'a>>, Vec<Run>)> {
        let (mut jobs, mut unjudged) = (Vec::new(), Vec::new());
        let has_several = setup.problems.len() > 1;
        for problem in &setup.problems {
            let suite = &problem.suite;
            let mut cases: Vec<usize> = (0..suite.cases.len())
                .filter(|&index| self.shard.is_none_or(|shard| shard.holds(index)))
                .collect();
            if !first.is_empty() {
                cases.sort_by_cached_key(|&index| {
                    !first.contains(&(suite.name.clone(), suite.cases[index].name.to_string()))
                });
            }
            if outputs.is_for_students() {
                problem.put_hidden_last(&mut cases);
            }
            let specs = if specs.is_empty() { &[puzzle::builtin(problem)?] } else { specs };
            for (spec, name) in specs.iter().zip(programs::names(specs)) {
                let recipe = match spec {
                    ProgramSpec::Path(path) if outputs.is_for_students() => {
                        plan_submission(setup, path, problem)
                    }
                    _ => match setup.plan(spec, problem) {
                        // The other exercises of an assignment are still worth a report.
                        Err(error) if has_several && error.is::<NotHandedIn>() => Err(error),
                        recipe => Ok(recipe?),
                    },
                };
                match recipe {
                    Ok(recipe) => jobs.push(Job { problem, name, recipe, cases: cases.clone() }),
                    Err(error) => unjudged.push(Run {
                        identity: self.shard.map(|_| Identity::default()),
                        ..judge::job::run_without_program(problem, &name, &error)
                    }),
                }
            }
        }
        Ok((jobs, unjudged))
    }
}

/// Plans what a student handed in. A link is not followed, as it could lead to the reference.
fn plan_submission(setup: &Setup, path: &Path, problem: &Problem) -> Result<Recipe> {
    let spec = ProgramSpec::Path(path.to_owned());
    let name = spec.short_name();
    ensure!(path.symlink_metadata().is_ok(), "there is no {name}; hand it in under that name");
    let mut entries = WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    if let Some(link) = entries.find(|entry| entry.path_is_symlink()) {
        bail!("{} is a link; hand in the file itself", link.file_name().display());
    }
    let mut settings = problem.settings.programs.clone();
    settings.assembly.is_a_students = true;
    let recipe = setup.plan_with(&spec, &settings)?;
    recipe.doubt.clone().map_or(Ok(recipe), |doubt| bail!("{doubt}"))
}
