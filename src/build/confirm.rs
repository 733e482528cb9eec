//! Believing a compile error only when the machine is shown to work.

use anyhow::bail;

use super::source_program::SourceProgram;
use super::{BuildFailure, Builder, Built, Fault};
use crate::model::{Ending, Facts};
use crate::run::Runner;

const MOST_ATTEMPTS: usize = 3;

/// What compilers say when a part of them was killed, or the system refused them something. A
/// trivial program needs so little that it may compile all the same.
const MACHINE_SIGNS: [&str; 14] = [
    "signal terminated program",
    "terminated with signal",
    "signal: killed",
    "signal: terminated",
    "SIGKILL",
    "No space left on device",
    "no space left on device",
    "Disk quota exceeded",
    "Too many open files",
    "Resource temporarily unavailable",
    "Cannot allocate memory",
    "virtual memory exhausted",
    "out of memory",
    "insufficient memory",
];

/// Whether a compiler that broke none of the judge's limits failed through something outside it.
pub(super) fn blames_machine(facts: &Facts, output: &str, sources: &[&[u8]]) -> bool {
    use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM};
    // Compilers quote the source, whose words are no evidence.
    let is_quoted =
        |sign: &str| sources.iter().any(|it| memchr::memmem::find(it, sign.as_bytes()).is_some());
    // A crash of the compiler's own is the same on every machine.
    let has_crashed = output.contains("Segmentation fault");
    matches!(facts.ending, Ending::Signalled(SIGHUP | SIGINT | SIGKILL | SIGQUIT | SIGTERM))
        || MACHINE_SIGNS
            .iter()
            .any(|sign| output.contains(sign) && !is_quoted(sign) && !has_crashed)
}

impl Builder {
    /// Repeats `attempt` until it succeeds or has failed twice, with a trivial program compiling
    /// in between. `known` is a failure that was confirmed just now, and needs no second witness.
    pub(super) fn confirmed<T>(
        &self,
        program: Option<&SourceProgram>,
        known: Option<&BuildFailure>,
        runner: &Runner,
        attempt: impl Fn() -> Built<T>,
    ) -> Built<T> {
        let (mut attempts, mut rejections) = (0, 0);
        loop {
            let failure = match attempt()? {
                Ok(built) => return Ok(Ok(built)),
                Err(failure) => failure,
            };
            if failure.fault == Fault::Setup {
                return Ok(Err(failure));
            }
            attempts += 1;
            rejections += usize::from(failure.fault != Fault::Judge);
            if rejections == 2 || known.is_some_and(|known| known.message == failure.message) {
                return Ok(Err(failure));
            }
            if attempts == MOST_ATTEMPTS {
                let headline =
                    "the machine kept the compiler from finishing; see `casejudge doctor`";
                bail!("{headline}\n{}", failure.message);
            }
            if let Some(program) = program
                && let Err(BuildFailure { message, .. }) = self.compile_trivial(program, runner)?
            {
                bail!(
                    "the compiler for {} fails even on an empty program; check its installation \
                     and flags, or try --allow-read PATH or --no-sandbox\n{message}",
                    program.language.name
                );
            }
        }
    }

    /// Compiles the trivial program now, whatever the cache holds. It passes where none is known.
    pub(super) fn compile_trivial(&self, program: &SourceProgram, runner: &Runner) -> Built<()> {
        let Some(trivial) = program.trivial() else { return Ok(Ok(())) };
        self.run_compile_command(&trivial, &[], None, runner, |_, _| Ok(()))
    }
}
