//! A suite made ready for judging: its settings resolved and its checker built.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::checker::Checker;
use crate::build::{Builder, SandboxPolicy};
use crate::model::{Comparison, LanguageSettings, ProgramSpec, Protocol, Settings};
use crate::puzzles::{self, Puzzle};
use crate::run::Runner;
use crate::suite::{Case, CaseRules, Suite};
use crate::text::{file_identity, show_path};

pub(crate) struct Problem {
    pub suite: Suite,
    /// The user's flags over the suite's own.
    pub settings: Settings,
    pub puzzle: Option<&'static Puzzle>,
    flags: Settings,
    pub(super) checker: Option<Checker>,
    pub(super) interactor: Option<Checker>,
}

impl Problem {
    /// `languages` are the user's own rows, which a suite may override in turn.
    pub(crate) fn new(
        suite: Suite,
        flags: &Settings,
        languages: &std::collections::BTreeMap<String, LanguageSettings>,
        builder: &Builder,
        runner: &Runner,
    ) -> Result<Self> {
        let in_suite = || format!("suite {}", suite.name);
        let puzzle = suite.settings.puzzle.as_deref().map(puzzles::puzzle).transpose();
        let puzzle = puzzle.with_context(|| show_path(&suite.root.join("problem.toml")))?;
        let defaults = Settings {
            time_limit: puzzle.map(|puzzle| puzzle.time_limit),
            memory_limit: puzzle.map(|puzzle| puzzle.memory_limit),
            languages: languages.clone(),
            ..Settings::default()
        };
        let settings = flags.clone().over(suite.settings.clone().over(defaults));
        let prepare = |role, spec: &Option<ProgramSpec>| {
            spec.as_ref()
                .map(|spec| Checker::new(role, spec, &settings, builder, runner))
                .transpose()
        };
        let checker = prepare("checker", &settings.checker).with_context(in_suite)?;
        let interactor = prepare("interactor", &settings.interactor).with_context(in_suite)?;
        let uses_files = settings.input_file.is_some() || settings.output_file.is_some();
        ensure!(
            !uses_files || interactor.is_none(),
            "an interactor talks through the standard streams; drop the input and output files"
        );
        let is_manager = interactor.as_ref().is_some_and(|it| it.protocol == Protocol::Cms);
        ensure!(
            !is_manager || checker.is_none(),
            "a cms interactor scores by itself; drop the checker"
        );
        Ok(Self { flags: flags.clone(), suite, settings, puzzle, checker, interactor })
    }

    /// The solver that is judged when the user names no program.
    pub(crate) fn builtin(&self) -> Result<ProgramSpec> {
        let Some(puzzle) = self.puzzle else {
            bail!(
                "suite {} has no built-in solver; name a program after it, or set `puzzle` in its problem.toml",
                self.suite.name
            );
        };
        Ok(ProgramSpec::Builtin(puzzle.solvers[0].name.to_owned()))
    }

    /// An interactor decides by itself, so its cases need no answer.
    pub(crate) fn is_interactive(&self) -> bool {
        self.interactor.is_some()
    }

    /// The user asked for a comparison, but a checker or an interactor decides instead.
    pub(crate) fn ignores_comparison_flags(&self) -> bool {
        let Settings { compare, abs_tolerance, rel_tolerance, ignore_case, .. } = self.flags;
        let is_asked =
            compare.is_some() || abs_tolerance.or(rel_tolerance).is_some() || ignore_case.is_some();
        is_asked && (self.checker.is_some() || self.is_interactive())
    }

    pub(super) fn comparison(&self, rules: Option<&CaseRules>) -> Comparison {
        match rules {
            Some(rules) => self
                .flags
                .clone()
                .over(rules.settings.clone().over(self.settings.clone()))
                .comparison(),
            None => self.settings.comparison(),
        }
    }
}

/// What programs may see while `suites` are judged. `named` are the files that commands name.
pub(crate) fn policy(
    suites: &[Suite],
    is_isolated: bool,
    allow_read: &[PathBuf],
    named: &[PathBuf],
) -> Result<SandboxPolicy> {
    let mut policy = SandboxPolicy { is_isolated, ..SandboxPolicy::default() };
    policy.secret = suites.iter().flat_map(|suite| suite.secret.iter().cloned()).collect();
    let is_case_file = |path: &Path| {
        // Looking at every case is slow, so it is done only for a file that lies among them.
        let is_among_cases = path.canonicalize().is_ok_and(|real| {
            real.is_file() && real.ancestors().take(2).any(|place| policy.secret.contains(place))
        });
        let mut files = suites.iter().flat_map(|suite| &suite.cases).flat_map(Case::files);
        let own = file_identity(path);
        is_among_cases && files.any(|file| file_identity(file) == own)
    };
    for path in allow_read {
        path.metadata().with_context(|| format!("--allow-read {}", show_path(path)))?;
        ensure!(
            !is_case_file(path),
            "--allow-read {}: programs cannot be allowed to read a case file",
            show_path(path)
        );
    }
    policy.case_files = named.iter().filter(|path| is_case_file(path)).cloned().collect();
    policy.allow_read = allow_read.to_vec();
    if is_isolated {
        crate::sandbox::Access::check(allow_read, &policy.secret)?;
    }
    Ok(policy)
}
