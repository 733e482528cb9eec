//! Running a program again on each input that the checker makes from its last output.

use anyhow::Result;

use super::Worker;
use super::attempt::{Attempt, CaseRun};
use crate::check::Ruling;
use crate::model::{Diagnostic, Verdict};

impl Worker<'_> {
    /// Returns the last pass. Each has the whole limits and a fresh working folder, so the program
    /// carries nothing from one to the next.
    pub(super) fn all_passes(&self, run: CaseRun<'_>) -> Result<Attempt> {
        let (case, mut attempt) = (run.case, self.attempt(run)?);
        let mut pass = 1;
        while let Some(next) = attempt.ruling.next_pass.take() {
            if pass == case.most_passes {
                let message = format!("the checker asks for more than {pass} passes");
                return Ok(Attempt { ruling: Ruling::new(Verdict::Je, message), ..attempt });
            }
            pass += 1;
            let earlier = attempt.execution.facts;
            attempt = self.attempt(CaseRun { case: &case.in_pass(next), ..run })?;
            // A failure keeps its own figures, which its message and the checks of the machine go by.
            let facts = &mut attempt.execution.facts;
            if !attempt.ruling.is_rejection() {
                (facts.cpu, facts.wall) =
                    (facts.cpu.max(earlier.cpu), facts.wall.max(earlier.wall));
                facts.memory = facts.memory.max(earlier.memory);
            }
        }
        if let Some(message) = attempt.ruling.message.take_if(|_| case.most_passes > 1) {
            attempt.ruling.message = Some(Diagnostic::from(format!("pass {pass}: ")).then(message));
        }
        Ok(attempt)
    }
}
