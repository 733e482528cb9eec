//! What is kept of a failed case for the reports.

use super::attempt::Attempt;
use super::{LoadedCase, Problem};
use crate::build::Program;
use crate::check::{Symptoms, hints};
use crate::model::{Channel, Detail, Diagnostic, Excerpt, OtherDiff, Verdict};
use crate::suite::Part;
use crate::text::{Content, excerpt};

const INPUT_LINES: usize = 12;
const OUTPUT_LINES: usize = 8;
const STDERR_LINES: usize = 10;
const TRANSCRIPT_LINES: usize = 20;

/// Returns the message with its hints, and the excerpts.
pub(super) fn evidence(
    attempt: &Attempt,
    problem: &Problem,
    program: &Program,
    case: &LoadedCase<'_>,
) -> (Diagnostic, Detail) {
    let Attempt { execution, ruling, misses, transcript } = attempt;
    let shows_stderr = misses.iter().any(|miss| miss.part == Part::Output(Channel::Stderr));
    let (mut diff, mut other_diffs) = (None, Vec::new());
    for miss in misses {
        match (&miss.part, miss.diff.clone()) {
            (Part::Output(Channel::Stdout), found) => diff = found,
            (Part::Output(channel), Some(diff)) => {
                other_diffs.push(OtherDiff { output: channel.to_string(), diff })
            }
            _ => {}
        }
    }
    let filled = |content: &&Content| content.len() > 0;
    let stderr = Some(&execution.stderr)
        .filter(filled)
        .map(|stderr| excerpt::tail(stderr.reader(), STDERR_LINES))
        .map(|it| Excerpt { text: program.restore_paths(&it.text), ..it });
    let (opened_input, opened_output) =
        program.recipe.sources().map(|sources| sources.opened_files()).unwrap_or_default();
    let start = excerpt::head(execution.stderr.reader(), usize::MAX);
    let expects_a_file = case.channels().iter().any(|it| matches!(it, Channel::File(_)));
    let symptoms = Symptoms {
        unseen_stderr: &start.text,
        facts: &execution.facts,
        stderr: stderr.as_ref().map_or("", |stderr| &stderr.text),
        is_isolated: program.runnable.level().is_some_and(|level| level.is_sandbox()),
        is_interactive: problem.is_interactive(),
        unserved_input: opened_input.filter(|_| case.invocation.files.is_empty()),
        unserved_output: opened_output.filter(|_| !expects_a_file && execution.stdout.len() == 0),
    };
    let headline = ruling.message.clone().unwrap_or(ruling.verdict.description().into());
    let hints = hints(ruling, &symptoms).into_iter().chain(case.advice_on(&Part::Invocation));
    let message = hints.fold(headline, Diagnostic::hint);
    let explanation =
        (ruling.verdict == Verdict::Wa).then(|| problem.explain(&case.input)).flatten();
    // An empty input says nothing where the case has arguments or files instead.
    let shown_input = Some(&case.input).filter(|input| input.len() > 0 || case.is_plain());
    let detail = Detail {
        command: case.command_line(program.recipe.names().first().map_or("program", |name| name)),
        input: shown_input.map(|input| excerpt::head(input.reader(), INPUT_LINES)),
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
        other_diffs,
        stderr: stderr.filter(|_| !shows_stderr),
        explanation,
        whole: false,
    };
    (message, detail)
}

/// Puts all that the program wrote in the place of the excerpts.
pub(super) fn with_whole_streams(
    detail: Detail,
    Attempt { execution, transcript, .. }: &Attempt,
    program: &Program,
    case: &LoadedCase<'_>,
) -> Detail {
    let whole = |content: &Content| excerpt::whole(content.reader());
    let stderr = Some(whole(&execution.stderr)).filter(|it| !it.text.is_empty());
    Detail {
        // In an interaction, the transcript holds the output.
        output: execution.output(&case.answer_channel).filter(|_| transcript.is_none()).map(whole),
        stderr: stderr.map(|it| Excerpt { text: program.restore_paths(&it.text), ..it }),
        transcript: transcript.as_ref().map(whole),
        whole: true,
        ..detail
    }
}
