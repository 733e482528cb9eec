//! One failed case with all its evidence.

use unicode_width::UnicodeWidthStr;

use super::layout::{clip, clip_name, safe_line, wrap, wrap_beside};
use super::style::{self, BOLD, DIM, HINT, paint, unstyled};
use super::{draw_diff, draw_explanation};
use crate::model::{CaseResult, Detail, Excerpt, Verdict};
use crate::report::phrases;

const WIDTH_IN_FILES: usize = 100;
const INDENT: &str = "  ";
const QUOTE: &str = "        │ ";

/// Draws lines of at most `width` columns. Only commands are left whole, to be pasted.
pub(crate) fn draw_failure(case: &CaseResult, width: usize) -> String {
    let mut drawing = draw_rule(case.verdict, &case.name, &phrases::measures(case), width);
    drawing.extend(
        case.description.iter().map(|text| wrap_beside(&paint(HINT, "  tests: "), text, width)),
    );
    if case.message.is_some() {
        let headline = wrap(case.headline(), width.saturating_sub(INDENT.len()));
        drawing.extend(headline.iter().map(|line| format!("{INDENT}{}\n", paint(BOLD, line))));
    }
    for hint in case.hints().filter(|hint| !hint.trim().is_empty()) {
        // An indented line, such as one of source, belongs to the hint before it.
        drawing += &match hint.strip_prefix("    ") {
            Some(quoted) => wrap_beside(&paint(DIM, QUOTE), &quoted.replace('\t', " "), width),
            None => wrap_beside(&paint(HINT, "  hint: "), hint, width),
        };
    }
    if let Some(detail) = &case.detail {
        drawing += &draw_detail(detail, width.saturating_sub(INDENT.len()));
    }
    drawing
}

/// Like [`draw_failure`], for a file.
pub(crate) fn plain_failure(case: &CaseResult) -> String {
    unstyled(&draw_failure(case, WIDTH_IN_FILES))
}

/// Like [`draw_message`], for a file.
pub(crate) fn plain_message(message: &str, most: usize) -> String {
    unstyled(&draw_message(message, most, WIDTH_IN_FILES))
}

/// `── WA edge/2 ────── wrong answer, 1 ms ──`
pub(crate) fn draw_rule(verdict: Verdict, name: &str, remark: &str, width: usize) -> String {
    let room =
        width.saturating_sub("── ".width() + verdict.code().len() + " ".len() + " ──".width());
    let name = clip_name(name, room);
    let left = room.saturating_sub(name.width());
    let label = format!("{} {}", paint(style::of_verdict(verdict), verdict), paint(BOLD, name));
    let (rule, below) = match left.checked_sub(remark.width() + 4) {
        Some(spare) => (format!("{} {remark} ──", "─".repeat(spare + 2)), String::new()),
        None => ("─".repeat(left + 2), wrap_beside(INDENT, remark, width)),
    };
    format!("{} {label} {}\n{below}", paint(DIM, "──"), paint(DIM, rule))
}

/// Draws the first `most` lines of a compiler's output or of a judge error.
pub(crate) fn draw_message(message: &str, most: usize, width: usize) -> String {
    let wrapped = |line: &str| wrap(&line.replace('\t', "    "), width.saturating_sub(4));
    let lines: Vec<String> = message.lines().flat_map(wrapped).collect();
    let bar = paint(DIM, "  │");
    let mut drawing: String =
        lines.iter().take(most).map(|line| format!("{bar} {line}\n")).collect();
    if lines.len() > most {
        let rest = paint(DIM, format_args!("… {} more", lines.len() - most));
        drawing += &format!("{bar} {rest}\n");
    }
    drawing
}

fn draw_detail(detail: &Detail, width: usize) -> String {
    let mut sections = Vec::new();
    let lines = |text: &String| text.lines().map(|line| format!("{}\n", safe_line(line))).collect();
    sections.extend(detail.command.iter().map(|command| ("command", lines(command))));
    sections.extend(detail.input.iter().map(|input| ("input", draw_excerpt(input, Some(width)))));
    let diffs = Vec::from_iter(detail.diffs());
    sections.extend(diffs.iter().map(|(label, diff)| (label.as_str(), draw_diff(diff, width))));
    let traces = phrases::traces(detail);
    let most = (!detail.whole).then_some(width);
    sections.extend(traces.map(|(label, text)| (label, draw_excerpt(text, most))));
    let explanation = detail.explanation.iter();
    sections.extend(explanation.map(|why| ("explanation", draw_explanation(why, width))));
    sections
        .extend(detail.rerun.iter().map(|command| ("rerun", format!("{}\n", safe_line(command)))));
    let mut drawing = String::new();
    for (label, body) in sections {
        drawing += &format!("\n{INDENT}{}\n", paint(HINT, format_args!("{}:", safe_line(label))));
        for line in body.lines() {
            drawing += &format!("{}{line}\n", if line.is_empty() { "" } else { INDENT });
        }
    }
    drawing
}

/// Without a `width`, no line is cut.
fn draw_excerpt(excerpt: &Excerpt, width: Option<usize>) -> String {
    let last = excerpt.first_line.saturating_add(excerpt.text.lines().count() as u64);
    let digits = last.to_string().len().max(3);
    let gutter = |number: &str| paint(DIM, format_args!("{number:>digits$} │"));
    let mut drawing = String::new();
    for (number, line) in (excerpt.first_line..=last).zip(excerpt.text.lines()) {
        let room = width.map_or(usize::MAX, |width| width.saturating_sub(digits + 3));
        let line = clip(&line.replace('\t', "    "), room);
        drawing += &format!("{} {line}\n", gutter(&number.to_string()));
    }
    if excerpt.cut || excerpt.text.is_empty() {
        let remark = if excerpt.cut { "…" } else { "(empty)" };
        drawing += &format!("{} {}\n", gutter(""), paint(DIM, remark));
    }
    drawing
}
