//! From a command's flags to suites that are ready to be judged.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::exit::{note, report_error, warn};
use super::judging::{JudgingFlags, user_settings};
use super::reuse::ReuseFlag;
use super::time_limit::{self, TimeLimit};
use crate::build::{self, Builder, Recipe, SandboxPolicy};
use crate::judge::{self, Options, Problem};
use crate::make;
use crate::model::Limits;
use crate::model::units::show_duration;
use crate::run::{Cancel, Cancelled, Runner};
use crate::settings::{Layer, ProgramSpec};
use crate::store::Records;
use crate::suite::{self, Discovered, DiscoveryOptions, EmptySuite, Procedure, Refused, Suite};
use crate::verify::{DerivedLimit, LIMIT_FOR_TIMING};

/// What a command adds to the judging flags.
#[derive(Default)]
pub(super) struct Request<'a> {
    /// The programs that it will judge.
    pub programs: &'a [ProgramSpec],
    /// Further paths to keep from programs. They hold no cases.
    pub private: &'a [&'a Path],
    /// The settings of its own flags.
    pub settings: Layer,
    pub if_empty: EmptySuite,
    pub missing_files: MissingFiles,
    /// A case's file may stand for the suite.
    pub takes_case: bool,
    /// Derive the time limit wherever the format defines it so.
    pub derives_unstated_limit: bool,
    pub reuse: ReuseFlag,
    /// It checks or writes the answers itself, so it takes those that are out of date too.
    pub tends_answers: bool,
    /// Students get what it makes, so no program may be able to read a hidden test.
    pub is_for_students: bool,
}

/// What to do about the files that a suite's recipe names, and that do not exist.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum MissingFiles {
    #[default]
    Generated,
    Left,
}

/// Suites that are ready to be judged, and the means to judge them.
pub(super) struct Setup {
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

impl JudgingFlags {
    pub(super) fn set_up(
        &self,
        path: &Path,
        request: Request<'_>,
        cancel: &Cancel,
    ) -> Result<Setup> {
        let flags = &self.layer(request.settings.clone())?;
        let has_limits = flags.time_limit.is_some() || flags.memory_limit.is_some();
        let (is_isolated, allow_read) = (!self.no_sandbox, self.allow_read.clone());
        let for_tests = SandboxPolicy { is_isolated, allow_read, ..SandboxPolicy::default() };
        let lister = build::Lister::new(for_tests, user_settings()?, cancel.clone());
        let options = DiscoveryOptions {
            lister: Some(&lister),
            skipped: request.private,
            if_empty: request.if_empty,
            format: self.format,
            flags: Some(flags),
            has_limits: has_limits || self.settings_from.is_some(),
        };
        let case_folder =
            request.takes_case.then(|| suite::folder_of_case(path, options)).flatten();
        let mut found = suite::discover(case_folder.unwrap_or(path), options)?;
        let has_limits = has_limits || self.format.is_some();
        let other = self.settings_from.as_deref().map(|path| settings_suite(path, has_limits));
        let other = other.transpose().context("--settings-from")?;
        if let Some(other) = &other {
            found.suites.iter_mut().for_each(|suite| suite.take_settings_of(other));
        }
        found.warnings.drain(..).for_each(|warning| warn(&warning));
        // This comes before any case is left out, as those are secret all the same.
        let policy = self.sandbox_policy(&found.suites, &found.refused, &request)?;
        refuse_unclear_comparisons(&mut found, flags)?;
        let to_time = (self.time_limit == Some(TimeLimit::Auto)).then(|| found.suites.clone());
        if case_folder.is_some() {
            suite::keep_case(&mut found, path)?;
        }
        let suites_found =
            found.suites.iter().map(|it| (it.name.clone(), it.cases.len())).collect();
        let refused = std::mem::take(&mut found.refused);
        refused.iter().for_each(|suite| _ = report_error(&suite.reason));
        if !self.filter.is_empty() {
            suite::filter(&mut found, &self.filter)?;
            found.warnings.iter().for_each(|warning| warn(warning));
        }
        let mut builder = Builder::new(policy)?;
        builder.subprocess = self.subprocess;
        let mut setup = Setup {
            problems: Vec::new(),
            records: request.reuse.records(&builder)?,
            builder,
            options: Options::new(self.jobs, cancel.clone()),
            refused,
            suites_found,
            derived_limits: HashMap::new(),
            is_one_case: case_folder.is_some(),
            _settings_suite: other,
        };
        let (defaults, runner) = (user_settings()?, Runner::new(cancel.clone()));
        Preparer { request: &request, flags, defaults, runner, to_time }
            .add(found.suites, &mut setup)?;
        Ok(setup)
    }

    fn sandbox_policy(
        &self,
        suites: &[Suite],
        refused: &[Refused],
        request: &Request<'_>,
    ) -> Result<SandboxPolicy> {
        let named: Vec<PathBuf> = request.programs.iter().flat_map(build::files_named).collect();
        let mut policy = judge::sandbox_policy(suites, !self.no_sandbox, &self.allow_read, &named)?;
        request.private.iter().for_each(|path| policy.hide(path));
        refused.iter().for_each(|suite| policy.hide(&suite.root));
        Ok(policy)
    }
}

impl Preparer<'_> {
    /// A suite that cannot be prepared is refused, unless it is the only one.
    fn add(&self, suites: Vec<Suite>, setup: &mut Setup) -> Result<()> {
        let is_alone = suites.len() == 1 && setup.refused.is_empty();
        for suite in suites {
            let (name, root) = (suite.name.clone(), suite.root.clone());
            match self.time_limit(&suite, setup).and_then(|it| self.problem(suite, it, setup)) {
                Ok(problem) => setup.problems.push(problem),
                Err(error) if is_alone || error.is::<Cancelled>() => return Err(error),
                Err(reason) => {
                    report_error(&reason);
                    setup.refused.push(Refused { name, root, reason });
                }
            }
        }
        for problem in &setup.problems {
            if problem.has_checker() && self.flags.states_comparison() {
                let name = &problem.suite.name;
                warn(&format!(
                    "a checker or interactor judges {name}, so the comparison flags do not"
                ));
            }
            problem.try_checker(&self.runner)?.iter().for_each(|warning| warn(warning));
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
            warn(&format!("{name} states no time limit, so it is {usual}; -t auto derives one"));
            return Ok(stated);
        }
        let whole = self.to_time.iter().flatten().find(|it| it.name == suite.name).unwrap_or(suite);
        let timed = self.problem(whole.clone(), Some(LIMIT_FOR_TIMING), setup)?;
        match time_limit::derive(&timed, setup) {
            Ok(derived) => {
                let limit = derived.limit;
                setup.derived_limits.insert(suite.name.clone(), derived);
                Ok(Some(limit))
            }
            Err(error) if is_auto || error.is::<Cancelled>() => Err(error),
            Err(error) => {
                warn(&format!("{error:#}"));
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
            problem.check_tests_apart()?;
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
    let mut found = suite::discover(path, options)?;
    let only = found.suites.pop().filter(|_| found.suites.is_empty() && found.refused.is_empty());
    only.context("it takes one suite, but found several; name the folder of one")
}

impl Setup {
    /// Plans a program that the user named, and says what the resolver left out or doubts.
    pub(super) fn plan(&self, spec: &ProgramSpec, problem: &Problem) -> Result<Recipe> {
        let recipe = self.builder.plan(spec, &problem.settings.programs)?;
        recipe.notes.iter().for_each(|text| note(&format!("{spec}: {text}")));
        recipe.doubt.iter().for_each(|doubt| warn(&format!("{spec}: {doubt}")));
        Ok(recipe)
    }

    /// The one suite of a command that takes no more.
    pub(super) fn only_problem(&self, command: &str) -> Result<&Problem> {
        let ([problem], []) = (&self.problems[..], &self.refused[..]) else {
            let names = self.problems.iter().map(|problem| problem.suite.name.as_str());
            let names =
                Vec::from_iter(names.chain(self.refused.iter().map(|it| &*it.name))).join(", ");
            anyhow::bail!("{command} takes one suite, but found {names}; name the folder of one");
        };
        Ok(problem)
    }
}
