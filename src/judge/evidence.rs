//! What is kept of a failed case for the reports.

use super::attempt::Attempt;
use super::{LoadedCase, Problem};
use crate::build::Program;
use crate::check::{Symptoms, hints};
use crate::model::{Detail, Diagnostic, Excerpt, Verdict};
use crate::text::{Content, excerpt};

const INPUT_LINES: usize = 12;
const OUTPUT_LINES: usize = 8;
const STDERR_LINES: usize = 10;
const TRANSCRIPT_LINES: usize = 20;

/// Returns the message with its hints, and the excerpts.
pub(super) fn evidence(
    attempt: Attempt,
    problem: &Problem,
    program: &Program,
    case: &LoadedCase<'_>,
) -> (Diagnostic, Detail) {
    let Attempt { execution, ruling, diff, transcript } = attempt;
    let filled = |content: &&Content| content.len() > 0;
    let stderr = Some(&execution.stderr)
        .filter(filled)
        .map(|stderr| excerpt::tail(stderr.reader(), STDERR_LINES))
        .map(|it| Excerpt { text: program.restore_paths(&it.text), ..it });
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
    let headline = ruling.message.clone().unwrap_or(ruling.verdict.description().into());
    let message = hints(&ruling, &symptoms).into_iter().fold(headline, Diagnostic::hint);
    let explanation =
        (ruling.verdict == Verdict::Wa).then(|| problem.explain(&case.input)).flatten();
    let detail = Detail {
        input: Some(excerpt::head(case.input.reader(), INPUT_LINES)),
        output: execution
            .output(&case.answer_channel)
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
