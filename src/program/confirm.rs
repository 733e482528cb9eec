//! Believing a compile error only when the machine is shown to work.

use anyhow::Result;

use super::compile::{self, LIMITS};
use super::source_program::SourceProgram;
use super::{BuildError, BuildFailure, Builder, Fault, Sources, java};
use crate::check::phrases::build_failures::SIGNS_OF_STRAIN;
use crate::exec::Runner;
use crate::exec::sandbox::{self, Level, Shortage};
use crate::model::Diagnostic;

const MOST_ATTEMPTS: usize = 3;

impl BuildFailure {
    /// Whether the compiler says that it ran short of something. It may also just quote the `sources`.
    pub(super) fn tells_of_strain(&self, sources: &Sources) -> bool {
        let output = self.message.to_string();
        SIGNS_OF_STRAIN.iter().any(|sign| output.contains(sign) && !sources.mention(sign))
    }

    /// A control has shown that the machine lacks `what`.
    pub(super) fn of_lack(what: &str, output: Diagnostic) -> Self {
        let message =
            Diagnostic::from(format!("it needs something that this machine lacks: {what}"));
        let message = message.hint(Diagnostic::for_operator(Self::OFFLINE)).hint(output);
        Self { fault: Fault::Setup, message }
    }

    /// A control has shown that the machine lacks something that a build file declares.
    pub(super) fn of_lacking_dependency(output: Diagnostic) -> Self {
        let said = output.for_students();
        let first = said.lines().next().unwrap_or_default();
        Self::of_lack(&format!("a dependency that it declares ({first})"), output)
    }

    pub(super) const OFFLINE: &str =
        "builds are offline; install or download it first, or see --allow-read";
}

/// Repeats `attempt` on the `sources` until it succeeds or has failed twice, with the trivial
/// program of `control` compiling in between. `known` is a failure that was confirmed just now,
/// and needs no second witness.
pub(super) fn confirmed<T>(
    builder: &Builder,
    (sources, control): (&Sources, Option<&SourceProgram>),
    known: Option<&BuildFailure>,
    runner: &Runner,
    attempt: impl Fn() -> Result<T, BuildError>,
) -> Result<T, BuildError> {
    let (mut attempts, mut rejections) = (0, 0);
    loop {
        let kills_before = sandbox::out_of_memory_kills();
        let mut failure = match attempt() {
            Ok(built) => return Ok(built),
            Err(error) => error.into_failure()?,
        };
        if failure.fault == Fault::Setup {
            return Err(failure.into());
        }
        let is_strained = failure.tells_of_strain(sources);
        let cause = match shortage(builder, is_strained)? {
            Some(shortage) => Some(shortage.to_string()),
            None => (sandbox::out_of_memory_kills() != kills_before)
                .then(|| "the system killed a process for want of memory".to_owned()),
        };
        if let Some(cause) = cause {
            let message = failure.message.hint(Diagnostic::for_operator(cause));
            failure = BuildFailure { fault: Fault::Judge, message };
        }
        attempts += 1;
        rejections += usize::from(failure.fault != Fault::Judge);
        let needed = if is_strained { MOST_ATTEMPTS } else { 2 };
        if rejections == needed || known.is_some_and(|known| known.message == failure.message) {
            return Err(failure.into());
        }
        if attempts == MOST_ATTEMPTS {
            let headline = "the machine kept the compiler from finishing; see `casejudge doctor`";
            return Err(Diagnostic::from(headline).hint(failure.message).into());
        }
        if let Some(program) = control
            && let Err(error) = compile_trivial(builder, program, runner)
        {
            let compiler = format!("the compiler for {}", program.language.name);
            return Err(fails_on_nothing(&compiler, error.into_failure()?.message).into());
        }
    }
}

/// Returns what the machine is measured to give builds too little of.
fn shortage(builder: &Builder, is_suspected: bool) -> Result<Option<Shortage>> {
    if !is_suspected {
        return Ok(None);
    }
    let level = if builder.policy.is_isolated { sandbox::protection()?.level } else { Level::None };
    Ok(sandbox::shortages(&LIMITS, level).into_iter().next())
}

/// Compiles the trivial program now, whatever the cache holds. It passes where none is known.
pub(super) fn compile_trivial(
    builder: &Builder,
    program: &SourceProgram,
    runner: &Runner,
) -> Result<(), BuildError> {
    let Some(trivial) = program.trivial() else { return Ok(()) };
    compile::run_compile_command(builder, &trivial, &[], None, runner, |_, _| Ok(()))
}

/// Where a Java project declares libraries that were not found, compiles its imports by
/// themselves. Returns the failure that is the machine's, if even they fail.
pub(super) fn lack_of_jars(
    builder: &Builder,
    program: &SourceProgram,
    runner: &Runner,
) -> Result<Option<BuildFailure>> {
    if !program.sources.may_lack_libraries {
        return Ok(None);
    }
    let mut sources = program.sources.clone();
    let is_source = |name: &std::path::Path| name.extension() == Some("java".as_ref());
    let texts = program.sources.texts().filter(|(name, _)| is_source(name));
    let texts = Vec::from_iter(texts.map(|(_, text)| String::from_utf8_lossy(text)));
    let own = Vec::from_iter(texts.iter().map(|text| java::outline(text).package));
    let imported = texts.iter().flat_map(|text| java::imported_packages(text));
    let foreign = imported.filter(|name| name.ends_with('.') && !name.starts_with("java."));
    let imports =
        foreign.filter(|name| !own.contains(name)).map(|name| format!("import {name}*;\n"));
    sources.files.retain(|name, _| !is_source(name));
    sources.units = vec!["Imports.java".into()];
    sources.files.insert(sources.units[0].clone(), String::from_iter(imports).into());
    let control = program.with(program.language.clone(), sources);
    let built = compile::run_compile_command(builder, &control, &[], None, runner, |_, _| Ok(()));
    let failure = built.err().map(BuildError::into_failure).transpose()?;
    Ok(failure.map(|failure| BuildFailure::of_lacking_dependency(failure.message)))
}

pub(super) fn fails_on_nothing(tool: &str, output: Diagnostic) -> anyhow::Error {
    let headline = format!(
        "{tool} fails even on an empty program; check its installation and flags, or try \
         --allow-read PATH or --no-sandbox"
    );
    Diagnostic::from(headline).hint(output).into()
}
