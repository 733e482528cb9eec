//! What opens when a failure is chosen. It stays data until then, so a large page loads quickly.

use std::collections::HashMap;

use serde::Serialize;

use crate::files::{decode_any, visible};
use crate::model::{CaseResult, Diff, Excerpt, Explanation, Run, Verdict};
use crate::report::{align, phrases};

const MOST_MESSAGE_LINES: usize = 200;
const MOST_SOURCE_BYTES: usize = 32 * 1024;

#[derive(Default, Serialize)]
pub(super) struct Evidence {
    views: Vec<EvidenceView>,
    /// Many programs fail on the same input in the same way, so each piece is kept once.
    pieces: Vec<Piece>,
    #[serde(skip)]
    places: HashMap<Piece, usize>,
    /// The view of each case by its address, as a page may offer a case in two places.
    #[serde(skip)]
    cases: HashMap<usize, usize>,
}

#[derive(Serialize)]
struct EvidenceView {
    title: String,
    about: String,
    pieces: Vec<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Piece {
    Message { headline: String, hints: Vec<String> },
    Note { text: String },
    Code { label: &'static str, text: String },
    Excerpt { label: &'static str, first_line: u64, lines: Vec<String>, cut: bool },
    Diff { label: String, lines: Vec<ShownLine>, cut: bool },
    Play { summary: String, frames: Vec<(String, String)> },
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct ShownLine {
    side: &'static str,
    number: Option<u64>,
    /// Stretches of text, of which every second one is marked.
    parts: Vec<String>,
    remark: &'static str,
}

impl Evidence {
    /// The place of the view that shows the run's own message, if it has one.
    pub(super) fn add_run(&mut self, run: &Run) -> Option<usize> {
        let message = run_message(run)?;
        let title = format!("{} {}", run.verdict, run.title());
        Some(self.add(&title, run.verdict.description(), vec![message]))
    }

    pub(super) fn add_case(&mut self, run: &Run, case: &CaseResult) -> usize {
        let address = std::ptr::from_ref(case).addr();
        if let Some(&place) = self.cases.get(&address) {
            return place;
        }
        let hints = case.hints().map(|hint| visible(hint).into()).collect();
        let mut pieces = vec![Piece::Message { headline: visible(case.headline()).into(), hints }];
        if let Some(detail) = &case.detail {
            let command =
                |line: &String| Piece::Code { label: "command", text: block(line.lines()) };
            pieces.extend(detail.command.iter().map(command));
            pieces.extend(detail.input.iter().map(|input| excerpt("input", input)));
            pieces.extend(detail.diffs().map(difference));
            pieces.extend(phrases::traces(detail).map(|(label, text)| excerpt(label, text)));
            pieces.extend(detail.explanation.iter().map(play));
        } else if !case.ran() && (run.message.is_some() || case.verdict == Verdict::Ce) {
            pieces.extend(run_message(run));
        } else {
            pieces.push(Piece::Note { text: why_no_evidence(case) });
        }
        let rerun = run.rerun_command(case);
        pieces
            .extend(rerun.map(|line| Piece::Code { label: "rerun", text: visible(&line).into() }));
        let about = format!("{}: {}", run.title(), phrases::measures(case));
        let place = self.add(&format!("{} {}", case.verdict, case.name), &about, pieces);
        self.cases.insert(address, place);
        place
    }

    pub(super) fn add_source(&mut self, run: &Run, name: &str, bytes: &[u8]) -> usize {
        let shown = decode_any(&bytes[..bytes.len().min(MOST_SOURCE_BYTES)]);
        let is_binary = shown.contains('\0');
        let text = if is_binary { "(not text)".to_owned() } else { block(shown.lines()) };
        let is_cut = !is_binary && bytes.len() > MOST_SOURCE_BYTES;
        let label = if is_cut { "the start of the source" } else { "source" };
        self.add(name, &run.title(), vec![Piece::Code { label, text }])
    }

    fn add(&mut self, title: &str, about: &str, pieces: Vec<Piece>) -> usize {
        let place = |piece: Piece| {
            *self.places.entry(piece).or_insert_with_key(|piece| {
                self.pieces.push(piece.clone());
                self.pieces.len() - 1
            })
        };
        let pieces = pieces.into_iter().map(place).collect();
        let [title, about] = [title, about].map(|text| visible(text).into());
        self.views.push(EvidenceView { title, about, pieces });
        self.views.len() - 1
    }
}

fn why_no_evidence(case: &CaseResult) -> String {
    if !case.ran() {
        return "There is no output to show, as no run of the program counted.".to_owned();
    }
    let most = Run::MOST_DETAILS;
    format!("Its input and output are not here, as a run keeps those of {most} failures only.")
}

/// Tabs stay, so that what is copied from the page is what the file holds.
fn shown_line(line: &str) -> String {
    Vec::from_iter(line.split('\t').map(visible)).join("\t")
}

fn block<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(lines.map(shown_line)).join("\n")
}

fn run_message(run: &Run) -> Option<Piece> {
    let lines = phrases::run_message(run)?.lines().take(MOST_MESSAGE_LINES);
    Some(Piece::Code { label: "message", text: block(lines) })
}

fn excerpt(label: &'static str, &Excerpt { first_line, ref text, cut }: &Excerpt) -> Piece {
    Piece::Excerpt { label, first_line, lines: text.lines().map(shown_line).collect(), cut }
}

fn difference((label, diff): (String, &Diff)) -> Piece {
    let line = |row: align::Row| {
        let mut parts = vec![String::new()];
        for glyph in row.glyphs {
            match (parts.len() % 2 == 0, parts.last_mut()) {
                (marked, Some(last)) if marked == glyph.differs => *last += &glyph.shown,
                _ => parts.push(glyph.shown),
            }
        }
        ShownLine { side: row.side.label(), number: row.number, parts, remark: row.remark }
    };
    let legend = if diff.spaces_matter { " (· is a space, ↵ a line end)" } else { "" };
    let label = format!("{}{legend}", visible(&label));
    let lines = align::rows(diff).into_iter().map(line).collect();
    Piece::Diff { label, lines, cut: diff.expected.cut || diff.actual.cut }
}

fn play(explanation: &Explanation) -> Piece {
    let frames = explanation.frames.iter().map(|frame| {
        (visible(&frame.caption).into(), block(frame.rows.iter().map(String::as_str)))
    });
    Piece::Play { summary: block(explanation.summary.lines()), frames: frames.collect() }
}
