//! What is kept of a failed case for the reports.

use std::path::PathBuf;

use super::attempt::{Attempt, CaseRun, Transcript};
use super::{LoadedCase, puzzle};
use crate::check::compare::{compare, holds_typed_input};
use crate::check::trace::Finding;
use crate::check::{Symptoms, hints, sought_names, symptom};
use crate::exec::Execution;
use crate::files::text::excerpt;
use crate::files::text::names::source_place;
use crate::files::{Content, read_start};
use crate::model::units::KIB;
use crate::model::{Channel, Detail, Diagnostic, Ending, Excerpt, OtherDiff, Symptom, Verdict};
use crate::program::{Program, Recipe};
use crate::suite::Part;

const INPUT_LINES: usize = 12;
const OUTPUT_LINES: usize = 8;
const STDERR_LINES: usize = 10;
const TRANSCRIPT_LINES: usize = 20;
/// How many of the words in its complaints are looked up on disk.
const MOST_NAMES: usize = 50;
/// Nobody types a longer session into a terminal.
const LONGEST_SESSION: u64 = 64 * KIB;

/// Returns the message with its hints, and the excerpts.
pub(super) fn evidence(
    attempt: &Attempt,
    fault: Option<Finding<'_>>,
    CaseRun { problem, program, case, .. }: CaseRun<'_>,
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
        .map(|excerpt| Excerpt { text: program.restore_paths(&excerpt.text), ..excerpt });
    let (opened_input, opened_output) =
        program.recipe.sources().map(|sources| sources.opened_files()).unwrap_or_default();
    let start = excerpt::head(execution.stderr.reader(), usize::MAX);
    let expects_a_file = case.channels().iter().any(|channel| matches!(channel, Channel::File(_)));
    let printed = (ruling.verdict == Verdict::Re)
        .then(|| excerpt::head(execution.stdout.reader(), usize::MAX));
    let last_words = stderr.as_ref().map_or("", |stderr| &stderr.text);
    let symptoms = Symptoms {
        unseen_stderr: &start.text,
        unseen_stdout: printed.as_ref().map_or("", |printed| &printed.text),
        is_diagnosed: fault.is_some(),
        has_right_output: ruling.verdict == Verdict::Re
            && !problem.has_checker()
            && only_the_exit_code_is_wrong(execution, case),
        has_void_main: program.recipe.has_void_main(),
        answer_holds_input: diff.is_some() && answer_holds_input(execution, case),
        facts: &execution.facts,
        stderr: last_words,
        is_isolated: program.runnable.level().is_some_and(|level| level.is_sandbox()),
        is_stuck: transcript.as_ref().is_some_and(|transcript| !transcript.was_flowing),
        sought_outside: sought_names(last_words)
            .chain(opened_input)
            .take(MOST_NAMES)
            .any(|name| exists_outside(name, program)),
        unserved_input: opened_input.filter(|_| case.invocation.files.is_empty()),
        unserved_output: opened_output.filter(|_| !expects_a_file && execution.stdout.len() == 0),
    };
    let headline = ruling.message.clone().unwrap_or(ruling.verdict.description().into());
    let hints = hints(ruling, &symptoms).into_iter().chain(case.advice_on(&Part::Invocation));
    let diagnosis = fault.as_ref().map(|fault| program.restore_paths(&fault.to_string()).into());
    let message = hints.chain(diagnosis).fold(headline, Diagnostic::hint);
    let explanation =
        (ruling.verdict == Verdict::Wa).then(|| puzzle::explain(problem, &case.input)).flatten();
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
            .filter(|transcript| transcript.text.len() > 0)
            .map(last_exchanges),
        diff,
        other_diffs,
        stderr: stderr.filter(|_| !shows_stderr),
        explanation,
        diagnosed: fault.is_some(),
        ..Detail::default()
    };
    if problem.settings.programs.assembly.as_submitted || !case.tests().is_empty() {
        // Those tests lie in the students' own repositories, or run apart from the hidden ones.
        return (message, detail);
    }
    screened(message, detail, execution, &program.recipe)
}

/// Adds the students' versions, without what a trace or an assertion quotes of provided files.
fn screened(
    message: Diagnostic,
    detail: Detail,
    execution: &Execution,
    recipe: &Recipe,
) -> (Diagnostic, Detail) {
    if recipe.provided_names().next().is_none() {
        return (message, detail);
    }
    let screen = |text: &str| recipe.screen(text).unwrap_or_else(|| text.to_owned());
    let mut shown = detail.clone();
    // What is compared is the case's own business, unless a trace has got into it.
    let streams = [&execution.stdout, &execution.stderr];
    let has_trace =
        recipe.provided_names().any(|name| streams.iter().any(|stream| stream.contains(name)));
    let diffs =
        shown.diff.iter_mut().chain(shown.other_diffs.iter_mut().map(|other| &mut other.diff));
    let compared =
        diffs.map(|diff| &mut diff.actual).chain(&mut shown.output).chain(&mut shown.transcript);
    for excerpt in compared.filter(|_| has_trace).chain(&mut shown.stderr) {
        excerpt.text = screen(&excerpt.text);
    }
    let message = if has_trace {
        Diagnostic::split(&message.to_string(), screen(&message.for_students()).trim_end())
    } else {
        message
    };
    let for_students = (shown != detail).then(|| Box::new(shown));
    (message, Detail { for_students, ..detail })
}

/// Whether the name is that of a path on this machine, or of a module beside the program that was
/// not given to it.
fn exists_outside(name: &str, program: &Program) -> bool {
    let own = program.recipe.files();
    let is_left_out = |path: PathBuf| path.exists() && !own.contains(&path);
    if name.starts_with('/') {
        return is_left_out(name.into());
    }
    let is_beside = |file: &PathBuf| {
        let module = file.with_file_name(name.trim_start_matches("./"));
        let source = module.with_extension(file.extension().unwrap_or_default());
        module.extension().is_none() && is_left_out(source)
    };
    own.iter().any(is_beside)
}

fn last_exchanges(Transcript { text, cutoff, .. }: &Transcript) -> Excerpt {
    match cutoff.as_ref().and_then(|cutoff| cutoff.apply(text).ok()) {
        Some(heard) => excerpt::tail(heard, TRANSCRIPT_LINES),
        None => excerpt::tail(text.reader(), TRANSCRIPT_LINES),
    }
}

fn only_the_exit_code_is_wrong(execution: &Execution, case: &LoadedCase<'_>) -> bool {
    let is_met = |(channel, expected): &(Channel, std::sync::Arc<Content>)| {
        let compared =
            execution.output(channel).map(|content| compare(expected, content, &case.comparison));
        matches!(compared, Some(Ok(None)))
    };
    // A program that fails at once prints nothing too.
    let has_printed =
        execution.output(&case.answer_channel).is_some_and(|content| content.len() > 0);
    matches!(execution.facts.ending, Ending::Exited(1..))
        && has_printed
        && !case.expectation.outputs.is_empty()
        && case.expectation.outputs.iter().all(is_met)
}

fn answer_holds_input(execution: &Execution, case: &LoadedCase<'_>) -> bool {
    let text = |content: Option<&Content>| {
        String::from_utf8(
            content.filter(|content| content.len() <= LONGEST_SESSION)?.to_vec().ok()?,
        )
        .ok()
    };
    let texts =
        [case.answer().map(|content| &**content), Some(&execution.stdout), Some(&*case.input)];
    let [Some(answer), Some(output), Some(input)] = texts.map(text) else { return false };
    holds_typed_input(&answer, &output, &input)
}

/// Puts all that the program wrote in the place of the excerpts.
pub(super) fn with_whole_streams(
    detail: Detail,
    Attempt { execution, transcript, .. }: &Attempt,
    CaseRun { program, case, .. }: CaseRun<'_>,
) -> Detail {
    let whole = |content: &Content| excerpt::whole(content.reader());
    let stderr = Some(whole(&execution.stderr)).filter(|excerpt| !excerpt.text.is_empty());
    Detail {
        // In an interaction, the transcript holds the output.
        output: execution.output(&case.answer_channel).filter(|_| transcript.is_none()).map(whole),
        stderr: stderr
            .map(|excerpt| Excerpt { text: program.restore_paths(&excerpt.text), ..excerpt }),
        transcript: transcript.as_ref().map(|transcript| whole(&transcript.text)),
        whole: true,
        ..detail
    }
}

pub(super) fn symptom(
    Attempt { execution, ruling, misses, .. }: &Attempt,
    case: &LoadedCase<'_>,
) -> Symptom {
    const MOST_COMPARED: u64 = 256 * KIB;
    let text = |content: &Content| {
        String::from_utf8_lossy(
            &read_start(content.cleaned_reader(), MOST_COMPARED).unwrap_or_default(),
        )
        .into_owned()
    };
    let compared = misses.iter().find_map(|miss| {
        let Part::Output(channel) = &miss.part else { return None };
        let channel = if *channel == Channel::Stdout { &case.answer_channel } else { channel };
        case.expectation.on(channel).zip(execution.output(channel))
    });
    let said = ruling.headline();
    match (ruling.verdict, compared) {
        (Verdict::Wa, Some((answer, output))) => symptom::of_output(&text(answer), &text(output)),
        // Its further lines have the values, and then the student's own source.
        (Verdict::Wa, None) => {
            let message = ruling.message.as_ref().map(ToString::to_string).unwrap_or_default();
            let lines = message.lines().take_while(|line| source_place(line).is_none());
            symptom::of_text(&format!("{said} {}", String::from_iter(lines)))
        }
        (Verdict::Re, _) => {
            let last_words =
                format!("{said}\n{}", excerpt::tail(execution.stderr.reader(), 50).text);
            symptom::of_text(symptom::error_name(&last_words).unwrap_or(&said))
        }
        (verdict, _) => symptom::of_text(verdict.code()),
    }
}
