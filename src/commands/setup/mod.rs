//! From what a command was asked to suites that are ready to be judged.

mod live;
pub(crate) mod usual_suite;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

pub(crate) use self::live::{Live, Notes};
use super::make;
use super::verify::{DerivedLimit, LIMIT_FOR_TIMING};
use crate::exec::{Cancel, Runner};
use crate::formats::{self, DiscoveryOptions, EmptySuite};
use crate::judge::store::{self, Batch, Records};
use crate::judge::{self, Job, Options, Problem, control};
use crate::model::units::show_duration;
use crate::model::{Limits, Run};
use crate::program::{self, Builder, Recipe, SandboxPolicy, plan};
use crate::report::console::{Warnings, note, print_error};
use crate::settings::{Layer, ProgramSettings, ProgramSpec};
use crate::suite::{self, Discovered, Procedure, Refused, Suite};

/// What a command adds to the judging flags.
#[derive(Default)]
pub(crate) struct Request<'a> {
    /// The programs that it will judge.
    pub programs: &'a [ProgramSpec],
    /// Further paths to keep from programs. They hold no cases.
    pub private: &'a [&'a Path],
    /// What the user's flags state.
    pub settings: Layer,
    pub if_empty: EmptySuite,
    pub missing_files: MissingFiles,
    /// A case's file may stand for the suite.
    pub takes_case: bool,
    /// Derive the time limit wherever the format defines it so.
    pub derives_unstated_limit: bool,
    /// Judge only what changed since the last time.
    pub reuse: bool,
    /// It checks or writes the answers itself, so it takes those that are out of date too.
    pub tends_answers: bool,
    /// Students get what it makes, so no program may be able to read a hidden test.
    pub is_for_students: bool,
    /// It gives marks, so it takes the exercises that have no cases too.
    pub keeps_manual: bool,
}

/// How the user wants programs to be run, whatever the command.
pub(crate) struct Running<'a> {
    /// Derive the time limit from the suite's right programs.
    pub derives_limit: bool,
    pub subprocess: bool,
    pub is_isolated: bool,
    pub allow_read: &'a [PathBuf],
    pub jobs: Option<std::num::NonZeroUsize>,
    pub filter: &'a [String],
    pub settings_from: Option<&'a Path>,
    pub format: Option<&'static str>,
}

/// What to do about the files that a suite's recipe names, and that do not exist.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum MissingFiles {
    #[default]
    Generated,
    Left,
}

/// Suites that are ready to be judged, and the means to judge them.
pub(crate) struct Setup {
    pub problems: Vec<Problem>,
    pub builder: Builder,
    pub options: Options,
    /// The suites that cannot be judged. Their errors have been printed.
    pub refused: Vec<Refused>,
    /// The name of each suite and its number of cases, before `--filter`.
    pub suites_found: Vec<(String, usize)>,
    /// By the suite's name.
    pub derived_limits: HashMap<String, DerivedLimit>,
    /// Earlier results, if they are to be reused.
    pub records: Option<Records>,
    /// The user named one case by its file.
    pub is_one_case: bool,
    pub warnings: Warnings,
    /// The suite of `--settings-from`, whose checker may lie in an unpacked zip.
    _settings_suite: Option<Suite>,
}

/// What turns a suite into a problem.
struct Preparer<'a> {
    request: &'a Request<'a>,
    flags: &'a Layer,
    defaults: Layer,
    runner: Runner,
    /// With `-t auto`, the suites with all their cases, so that a rerun of one gets the same limit.
    to_time: Option<Vec<Suite>>,
}

impl Setup {
    pub(crate) fn new(
        path: &Path,
        request: &Request<'_>,
        running: &Running<'_>,
        warnings: &Warnings,
        cancel: &Cancel,
    ) -> Result<Self> {
        let flags = &request.settings;
        let has_limits = flags.time_limit.is_some() || flags.memory_limit.is_some();
        let (is_isolated, allow_read) = (running.is_isolated, running.allow_read.to_vec());
        let for_tests = SandboxPolicy { is_isolated, allow_read, ..SandboxPolicy::default() };
        let lister = program::Lister::new(for_tests, user_settings()?, cancel.clone());
        let options = DiscoveryOptions {
            lister: Some(&lister),
            skipped: request.private,
            if_empty: request.if_empty,
            keeps_manual: request.keeps_manual,
            format: running.format,
            flags: Some(flags),
            has_limits: has_limits || running.settings_from.is_some(),
        };
        let case_folder =
            request.takes_case.then(|| formats::folder_of_case(path, options)).flatten();
        let mut found = formats::discover(case_folder.unwrap_or(path), options)?;
        let has_limits = has_limits || running.format.is_some();
        let other = running.settings_from.map(|path| settings_suite(path, has_limits));
        let other = other.transpose().context("--settings-from")?;
        if let Some(other) = &other {
            found.suites.iter_mut().for_each(|suite| suite.take_settings_of(other));
        }
        warnings.add_all(&found.warnings);
        // This comes before any case is left out, as those are secret all the same.
        let policy = sandbox_policy(&found, request, running)?;
        refuse_unclear_comparisons(&mut found, flags)?;
        let to_time = running.derives_limit.then(|| found.suites.clone());
        if case_folder.is_some() {
            formats::keep_case(&mut found, path)?;
        }
        let suites_found =
            found.suites.iter().map(|suite| (suite.name.clone(), suite.cases.len())).collect();
        let refused = std::mem::take(&mut found.refused);
        refused.iter().for_each(|suite| print_error(&suite.reason));
        if !running.filter.is_empty() {
            suite::filter(&mut found, running.filter)?;
            warnings.add_all(&found.warnings);
        }
        let mut builder = Builder::new(policy)?;
        builder.subprocess = running.subprocess;
        let mut setup = Setup {
            problems: Vec::new(),
            records: request.reuse.then(|| reusable_records(&builder)).transpose()?.flatten(),
            warnings: warnings.clone(),
            builder,
            options: Options::new(running.jobs, cancel.clone()),
            refused,
            suites_found,
            derived_limits: HashMap::new(),
            is_one_case: case_folder.is_some(),
            _settings_suite: other,
        };
        let (defaults, runner) = (user_settings()?, Runner::new(cancel.clone()));
        Preparer { request, flags, defaults, runner, to_time }.add(found.suites, &mut setup)?;
        Ok(setup)
    }

    /// Plans a program that the user named, and says what the resolver left out or doubts.
    pub(crate) fn plan(&self, spec: &ProgramSpec, problem: &Problem) -> Result<Recipe> {
        self.plan_with(spec, &problem.settings.programs)
    }

    pub(crate) fn plan_with(
        &self,
        spec: &ProgramSpec,
        settings: &ProgramSettings,
    ) -> Result<Recipe> {
        let recipe = plan::of_spec(&self.builder, spec, settings)?;
        recipe.notes.iter().for_each(|text| note(&format!("{spec}: {text}")));
        recipe.doubt.iter().for_each(|doubt| self.warnings.add(&format!("{spec}: {doubt}")));
        Ok(recipe)
    }

    /// The one suite of a command that takes no more.
    pub(crate) fn only_problem(&self, command: &str) -> Result<&Problem> {
        let ([problem], []) = (&self.problems[..], &self.refused[..]) else {
            let names = self.problems.iter().map(|problem| problem.suite.name.as_str());
            let names = Vec::from_iter(names.chain(self.refused.iter().map(|suite| &*suite.name)))
                .join(", ");
            anyhow::bail!("{command} takes one suite, but found {names}; name the folder of one");
        };
        Ok(problem)
    }

    /// Judges what the records lack, or everything if there are none. `label` heads the progress.
    pub(crate) fn judge(
        &self,
        label: &str,
        notes: Notes,
        jobs: &[Job<'_>],
        options: &Options,
    ) -> Result<Vec<Run>> {
        let Self { builder, warnings, .. } = self;
        // A record holds only excerpts of a failure's output, and none of a pass.
        let Some(records) =
            self.records.as_ref().filter(|_| !options.keep_whole && options.repeat == 1)
        else {
            return Ok(judge::judge_all(
                jobs,
                builder,
                options,
                &Live::new(label, jobs, notes, warnings),
            ));
        };
        let mut batch = Batch::new(records);
        for job in jobs {
            let key = store::key(&job.recipe, &job.recipe.names(), job.problem, builder)?;
            batch.add(key, job.clone(), options)?;
        }
        batch.judge(builder, options, &Live::new(label, &batch.jobs, notes, warnings))
    }

    /// Judges programs whose failures are nothing to remark on. An interruption is an error.
    pub(crate) fn judge_quietly(
        &self,
        label: &str,
        jobs: &[Job<'_>],
        options: &Options,
    ) -> Result<Vec<Run>> {
        let runs = self.judge(label, Notes::Never, jobs, options)?;
        options.cancel.check()?;
        Ok(runs)
    }

    /// Derives a suite's time limit, and says what it is.
    fn derive_limit(&self, problem: &Problem) -> Result<DerivedLimit> {
        let judge =
            |jobs: &[Job<'_>], options: &Options| self.judge_quietly("timing", jobs, options);
        let warn = |warning: &str| self.warnings.add(warning);
        let derived = crate::commands::verify::derive_limit(
            problem,
            &self.builder,
            &self.options,
            &judge,
            warn,
        )?;
        let (name, limit) = (&problem.suite.name, show_duration(derived.limit));
        note(&format!("the time limit of {name} is {limit}: {}", derived.basis));
        Ok(derived)
    }
}

fn sandbox_policy(
    found: &Discovered,
    request: &Request<'_>,
    running: &Running<'_>,
) -> Result<SandboxPolicy> {
    let named: Vec<PathBuf> = request.programs.iter().flat_map(program::files_named).collect();
    let mut policy =
        judge::sandbox_policy(&found.suites, running.is_isolated, running.allow_read, &named)?;
    request.private.iter().for_each(|path| policy.hide(path));
    found.refused.iter().for_each(|suite| policy.hide(&suite.root));
    Ok(policy)
}

fn reusable_records(builder: &Builder) -> Result<Option<Records>> {
    if builder.policy.is_loosened() {
        note("nothing is reused, as programs may read files that the judge cannot follow");
        return Ok(None);
    }
    Records::in_cache(builder).map(Some)
}

/// Reads `~/.config/casejudge/languages.toml`.
pub(crate) fn user_settings() -> Result<Layer> {
    let folder = crate::files::path_in("XDG_CONFIG_HOME")
        .or(std::env::home_dir().map(|home| home.join(".config")));
    let file =
        folder.map(|folder| folder.join("casejudge/languages.toml")).filter(|file| file.exists());
    let language =
        file.map(|file| crate::formats::read_languages(&file)).transpose()?.unwrap_or_default();
    Ok(Layer { language, ..Layer::default() })
}

impl Preparer<'_> {
    /// A suite that cannot be prepared is refused, unless it is the only one.
    fn add(&self, suites: Vec<Suite>, setup: &mut Setup) -> Result<()> {
        let is_alone = suites.len() == 1 && setup.refused.is_empty();
        for suite in suites {
            let (name, root) = (suite.name.clone(), suite.root.clone());
            match self.time_limit(&suite, setup).and_then(|limit| self.problem(suite, limit, setup))
            {
                Ok(problem) => setup.problems.push(problem),
                Err(error) if is_alone || self.runner.cancel.is_set() => return Err(error),
                Err(reason) => {
                    print_error(&reason);
                    setup.refused.push(Refused { name, root, reason });
                }
            }
        }
        for problem in &setup.problems {
            if problem.has_checker() && self.flags.states_comparison() {
                let name = &problem.suite.name;
                setup.warnings.add(&format!(
                    "a checker or interactor judges {name}, so the comparison flags do not"
                ));
            }
            setup.warnings.add_all(&control::try_checker(problem, &self.runner)?);
        }
        Ok(())
    }

    /// Returns the limit that stands in the place of the flag's, and derives one where that is due.
    fn time_limit(&self, suite: &Suite, setup: &mut Setup) -> Result<Option<Duration>> {
        let (stated, is_auto) = (self.flags.time_limit, self.to_time.is_some());
        let lacks_limit = stated.or(suite.settings.time_limit).is_none()
            && suite.checks.timing.defines_limit
            && self.request.missing_files == MissingFiles::Generated;
        if suite.procedure == Procedure::OutputOnly || !(is_auto || lacks_limit) {
            return Ok(stated);
        }
        if !is_auto && !self.request.derives_unstated_limit {
            let (name, usual) = (&suite.name, show_duration(Limits::DEFAULT.time));
            setup.warnings.add(&format!(
                "{name} states no time limit, so it is {usual}; -t auto derives one"
            ));
            return Ok(stated);
        }
        let whole =
            self.to_time.iter().flatten().find(|other| other.name == suite.name).unwrap_or(suite);
        let timed = self.problem(whole.clone(), Some(LIMIT_FOR_TIMING), setup)?;
        match setup.derive_limit(&timed) {
            Ok(derived) => {
                let limit = derived.limit;
                setup.derived_limits.insert(suite.name.clone(), derived);
                Ok(Some(limit))
            }
            Err(error) if is_auto || self.runner.cancel.is_set() => Err(error),
            Err(error) => {
                setup.warnings.add(&format!("{error:#}"));
                Ok(stated)
            }
        }
    }

    fn problem(
        &self,
        mut suite: Suite,
        time_limit: Option<Duration>,
        setup: &mut Setup,
    ) -> Result<Problem> {
        suite.settings.folder.get_or_insert_with(|| suite.root.clone());
        let flags = Layer { time_limit, ..self.flags.clone() };
        let mut problem =
            Problem::new(suite, &flags, &self.defaults, &setup.builder, &self.runner)?;
        problem.check_provided()?;
        if self.request.is_for_students {
            problem.guard_against_students()?;
        }
        if self.request.missing_files == MissingFiles::Generated {
            make::fill_from_cache(&mut problem, &mut setup.builder, &setup.options)?;
        }
        if !problem.generated.is_empty() {
            judge::check_default_comparison(&problem.suite, &flags)?;
        }
        if !self.request.tends_answers {
            make::check_answers(&problem, self.request.programs, &setup.builder, &setup.options)?;
        }
        Ok(problem)
    }
}

/// It comes before any case is left out, since a suite's cases only tell together.
fn refuse_unclear_comparisons(found: &mut Discovered, flags: &Layer) -> Result<()> {
    let is_alone = found.suites.len() == 1 && found.refused.is_empty();
    for suite in std::mem::take(&mut found.suites) {
        match judge::check_default_comparison(&suite, flags) {
            Ok(()) => found.suites.push(suite),
            Err(error) if is_alone => return Err(error),
            Err(reason) => {
                found.refused.push(Refused { name: suite.name, root: suite.root, reason })
            }
        }
    }
    Ok(())
}

fn settings_suite(path: &Path, has_limits: bool) -> Result<Suite> {
    let options =
        DiscoveryOptions { if_empty: EmptySuite::Allowed, has_limits, ..Default::default() };
    let mut found = formats::discover(path, options)?;
    let only = found.suites.pop().filter(|_| found.suites.is_empty() && found.refused.is_empty());
    only.context("it takes one suite, but found several; name the folder of one")
}
