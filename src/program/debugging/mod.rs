//! Building a failed program again, so that it tells where it goes wrong.

pub(super) mod rows;

use std::sync::Arc;
use std::time::Duration;

pub(super) use self::rows::Debugging;
use self::rows::Probe;
use super::compile::WARNINGS;
use super::recipe::RecipeKind;
use super::references::Syntax;
use super::source_program::SourceProgram;
use super::{BuildFailure, Language, Program, Recipe, languages};
use crate::check::trace::{Finding, SAMPLE_END, SAMPLE_START, TraceFormat, TraceReader};
use crate::model::{Diagnostic, Limits};

const SAMPLES: u32 = 32;
const SHORTEST_PERIOD: Duration = Duration::from_millis(5);
const LONGEST_PERIOD: Duration = Duration::from_millis(50);

/// What a rerun is to find.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Search {
    Fault,
    /// A fault, or else the lines where the time goes.
    SlowLines,
}

pub(crate) fn limits_with_checks(own: Limits, time: Duration) -> Limits {
    // Sanitizers need this much beside twice the program's memory.
    const EXTRA_MEMORY: u64 = 256 * crate::model::units::MIB;
    Limits {
        memory: own.memory.saturating_mul(2).saturating_add(EXTRA_MEMORY),
        ..own.with_time(time)
    }
}

impl Recipe {
    /// Returns a reader of what is printed about it, if its language's traces are known.
    pub(crate) fn trace_reader(&self) -> Option<TraceReader<'_>> {
        Some(TraceReader { format: self.debugging()?.trace, files: self.sources()?.own_files() })
    }

    /// Returns the same program with checks and a probe, if its language has any that help `search`.
    pub(crate) fn with_checks(&self, search: Search) -> Option<Self> {
        let program = self.plain_sources().filter(|_| !self.has_checks)?;
        let debugging = program.language.debugging?;
        let can_sample = search == Search::SlowLines && debugging.probe.is_some();
        if debugging.checks.is_empty() && !can_sample {
            return None;
        }
        let mut language = debugging.apply_to(&program.language)?;
        let period = (self.limits.time / SAMPLES).clamp(SHORTEST_PERIOD, LONGEST_PERIOD);
        language.environment.extend([
            ("CASEJUDGE_STACK", self.limits.memory.to_string()),
            ("CASEJUDGE_SAMPLES", if can_sample { SAMPLES } else { 0 }.to_string()),
            ("CASEJUDGE_SAMPLE_MICROSECONDS", period.as_micros().to_string()),
            ("CASEJUDGE_SAMPLE_START", SAMPLE_START.to_owned()),
            ("CASEJUDGE_SAMPLE_END", SAMPLE_END.to_owned()),
        ]);
        let kind = RecipeKind::Source(Arc::new(program.in_language(language)));
        Some(Self {
            has_checks: true,
            toolchains: self.toolchains.clone(),
            ..Self::new(kind, self.limits)
        })
    }

    /// Returns the same program under sanitizers, with the room that they need, if it has any.
    pub(crate) fn with_sanitizers(&self) -> Option<Self> {
        let has_any =
            matches!(self.debugging()?.trace, TraceFormat::Sanitizer) && self.tests.is_none();
        let checked = self.with_checks(Search::Fault).filter(|_| has_any)?;
        Some(Self { limits: limits_with_checks(self.limits, self.limits.time * 3), ..checked })
    }

    /// Whether its `main` returns nothing in a language that takes the exit code from there.
    pub(crate) fn has_void_main(&self) -> bool {
        let is_c = self.plain_sources().is_some_and(|program| program.language.syntax == Syntax::C);
        is_c && self.sources().is_some_and(|sources| sources.mention("void main"))
    }

    /// A project's own build takes no flags from the judge, but its plain sources may build too.
    fn plain_sources(&self) -> Option<&SourceProgram> {
        match &self.kind {
            RecipeKind::Source(program) => Some(program),
            _ => self.fallback.as_ref()?.recipe.plain_sources(),
        }
    }

    fn debugging(&self) -> Option<&'static Debugging> {
        match self.plain_sources() {
            Some(program) => program.language.debugging,
            None => self.sources()?.files.keys().find_map(|file| languages::debugging_of(file)),
        }
    }

    /// Returns advice on a compile error that is common, and that the compiler explains badly.
    pub(super) fn compile_hint(&self, failure: &BuildFailure) -> Option<Diagnostic> {
        self.debugging()?.compile_hint(failure)
    }
}

impl Debugging {
    pub(super) fn compile_hint(&self, failure: &BuildFailure) -> Option<Diagnostic> {
        let output = failure.message.for_students();
        let mut hints = self.compile_hints.iter();
        hints
            .find(|(signs, _)| signs.iter().any(|sign| output.contains(sign)))
            .map(|row| row.1.into())
    }

    /// Returns nothing if the user's own commands leave no place for the checks or the probe.
    fn apply_to(&self, language: &Language) -> Option<Language> {
        let source = match self.probe {
            Some(Probe::Source { name, text }) => Some((name, text)),
            _ => None,
        };
        let mut language = language.with_more(self.checks, source)?;
        if let Some(Probe::Arguments(words)) = self.probe {
            let at = language.run.iter().position(|word| word == "{main}")?;
            if language.is_run_by_a_harness() {
                return None;
            }
            language.run.splice(at..at, words.iter().map(|&word| word.to_owned()));
        }
        let variables = self.environment.iter().map(|&(name, value)| (name, value.to_owned()));
        language.environment.extend(variables);
        Some(language)
    }
}

impl Program {
    /// Returns those warnings of its build that point at a bug.
    pub(crate) fn bug_warnings<'a>(&self, reader: &TraceReader<'a>) -> Vec<Finding<'a>> {
        let kept = self
            .cache_entry
            .as_ref()
            .and_then(|entry| std::fs::read(entry.path.join(WARNINGS)).ok());
        let signs = self.recipe.debugging().map_or(&[][..], |debugging| debugging.bug_warnings);
        reader.warnings(&String::from_utf8_lossy(&kept.unwrap_or_default()), signs)
    }
}
