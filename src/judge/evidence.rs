//! What is kept of a failed case for the reports.

use super::attempt::Attempt;
use super::{LoadedCase, Problem};
use crate::build::Program;
use crate::check::{Symptoms, hints};
use crate::model::{Detail, Verdict};
use crate::text::{Content, excerpt};

const INPUT_LINES: usize = 12;
const OUTPUT_LINES: usize = 8;
const STDERR_LINES: usize = 10;
const TRANSCRIPT_LINES: usize = 20;

/// The message with its hints, and the excerpts.
pub(super) fn evidence(
    attempt: Attempt,
    problem: &Problem,
    program: &Program,
    case: &LoadedCase<'_>,
) -> (String, Detail) {
    let Attempt { execution, ruling, diff, transcript } = attempt;
    let filled = |content: &&Content| content.len() > 0;
    let stderr = Some(&execution.stderr)
        .filter(filled)
        .map(|stderr| excerpt::tail(stderr.reader(), STDERR_LINES));
    let (opened_input, opened_output) =
        program.recipe.sources().map(|sources| sources.opened_files()).unwrap_or_default();
    let start = excerpt::head(execution.stderr.reader(), usize::MAX);
    let symptoms = Symptoms {
        unseen_stderr: &start.text,
        facts: &execution.facts,
        stderr: stderr.as_ref().map_or("", |stderr| &stderr.text),
        is_isolated: program.runnable.level().is_some_and(|level| level.is_sandbox()),
        is_interactive: problem.is_interactive(),
        unserved_input: opened_input.filter(|_| problem.settings.input_file.is_none()),
        unserved_output: opened_output
            .filter(|_| problem.settings.output_file.is_none() && execution.stdout.len() == 0),
    };
    let message =
        [Vec::from_iter(ruling.message.clone()), hints(&ruling, &symptoms)].concat().join("\n");
    let explanation = match (problem.puzzle, &case.input) {
        (Some(puzzle), Content::Memory(board)) if ruling.verdict == Verdict::Wa => {
            (puzzle.explain)(board).ok()
        }
        _ => None,
    };
    let detail = Detail {
        input: Some(excerpt::head(case.input.reader(), INPUT_LINES)),
        output: Some(&execution.stdout)
            .filter(|output| diff.is_none() && filled(output))
            .map(|output| excerpt::head(output.reader(), OUTPUT_LINES)),
        transcript: transcript
            .as_ref()
            .filter(filled)
            .map(|transcript| excerpt::tail(transcript.reader(), TRANSCRIPT_LINES)),
        rerun: None,
        diff,
        stderr,
        explanation,
    };
    (message, detail)
}
