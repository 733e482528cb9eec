//! Running a solver on the judge's own thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use rustix::time::{ClockId, clock_gettime};

use super::Execution;
use crate::files::Content;

type Solve = dyn Fn(&[u8]) -> Result<String> + Send + Sync;

/// A solver that is a Rust function from an input to its output.
#[derive(Clone)]
pub(crate) struct Function(pub Arc<Solve>);

impl Function {
    /// An error or a panic in the function is a judge error, and ends only this run.
    pub(crate) fn run(&self, input: &Content) -> Result<Execution> {
        let large;
        let input = match input {
            Content::Memory(bytes) => bytes,
            _ => {
                large = input.to_vec()?;
                &large
            }
        };
        let (cpu_before, started) = (thread_cpu_time(), Instant::now());
        let output = catch_unwind(AssertUnwindSafe(|| self.0(input)));
        let (wall, cpu) = (started.elapsed(), thread_cpu_time().saturating_sub(cpu_before));
        let output = output.map_err(|panic| {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let message = formatted.or(panic.downcast_ref::<&str>().copied());
            anyhow!("the solver panicked: {}", message.unwrap_or("no message"))
        })??;
        Ok(Execution::without_process(Content::Memory(output.into_bytes()), cpu.min(wall), wall))
    }
}

fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
