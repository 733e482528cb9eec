//! What opens when a failure is chosen. It stays data until then, so a large page loads quickly.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

use crate::files::text::names::source_place;
use crate::files::{decode_any, visible};
use crate::model::units::count;
use crate::model::{CaseResult, Detail, Diff, Excerpt, Explanation, Run, Verdict};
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
    /// The names and pieces of each run's sources, by the run's address.
    #[serde(skip)]
    sources: HashMap<usize, Vec<(String, usize)>>,
}

#[derive(Serialize)]
struct EvidenceView {
    /// What names it in the page's address, where its title does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    title: String,
    about: String,
    pieces: Vec<usize>,
    /// What is shown beside those. The one with a marked line comes first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sources: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    marked_line: Option<u64>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Piece {
    Message {
        headline: String,
        hints: Vec<String>,
    },
    Note {
        text: String,
    },
    Code {
        label: &'static str,
        text: String,
    },
    Source {
        name: String,
        lines: Vec<String>,
        cut: bool,
    },
    /// A file that is no text, with its path from the page.
    File {
        name: String,
        path: String,
    },
    /// Each opens another view.
    Links {
        label: String,
        links: Vec<(usize, String)>,
    },
    Excerpt {
        label: String,
        first_line: u64,
        lines: Vec<String>,
        cut: bool,
    },
    Diff {
        label: String,
        lines: Vec<ShownLine>,
        cut: bool,
    },
    Play {
        summary: String,
        frames: Vec<(String, String)>,
    },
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
        let place = self.add(&title, run.verdict.description(), vec![message]);
        self.put_sources_beside(place, run, run.message.as_deref());
        Some(place)
    }

    pub(super) fn add_case(&mut self, run: &Run, case: &CaseResult) -> usize {
        let address = std::ptr::from_ref(case).addr();
        if let Some(&place) = self.cases.get(&address) {
            return place;
        }
        let hints = case.hints().map(|hint| visible(hint).into()).collect();
        let mut pieces = vec![Piece::Message { headline: visible(case.headline()).into(), hints }];
        pieces.extend(description(case));
        let rerun = run.rerun_command(case);
        pieces
            .extend(rerun.map(|line| Piece::Code { label: "rerun", text: visible(&line).into() }));
        if let Some(detail) = &case.detail {
            let command =
                |line: &String| Piece::Code { label: "command", text: block(line.lines()) };
            pieces.extend(detail.command.iter().map(command));
            pieces.extend(input(detail));
            pieces.extend(detail.diffs().map(difference));
            pieces.extend(phrases::traces(detail).map(|(label, text)| excerpt(label, text)));
            pieces.extend(detail.explanation.iter().map(play));
        } else if !case.ran() && (run.message.is_some() || case.verdict == Verdict::Ce) {
            pieces.extend(run_message(run));
        } else {
            pieces.push(Piece::Note { text: why_no_evidence(case) });
        }
        let about = format!("{}: {}", run.title(), phrases::measures(case));
        let place = self.add(&format!("{} {}", case.verdict, case.name), &about, pieces);
        self.cases.insert(address, place);
        self.views[place].address =
            Some(visible(&format!("{}, {}", case.name, run.title())).into());
        let said = if case.verdict == Verdict::Ce {
            run.message.as_deref()
        } else {
            case.message.as_deref()
        };
        self.put_sources_beside(place, run, said);
        place
    }

    /// Returns the view and the name of each file. The run's later views show them too.
    pub(super) fn add_sources<'a>(
        &mut self,
        run: &Run,
        folder: &str,
        files: impl Iterator<Item = (&'a str, &'a [u8])>,
    ) -> Vec<(usize, String)> {
        let mut views = Vec::new();
        for (path, bytes) in files {
            let shown = decode_any(&bytes[..bytes.len().min(MOST_SOURCE_BYTES)]);
            let name = visible(path).into_owned();
            let piece = if shown.contains('\0') || shown.starts_with("%PDF") {
                Piece::File { name: name.clone(), path: format!("{folder}/{path}") }
            } else {
                let (lines, cut) =
                    (shown.lines().map(shown_line).collect(), bytes.len() > MOST_SOURCE_BYTES);
                Piece::Source { name: name.clone(), lines, cut }
            };
            let view = self.add(path, &run.title(), vec![piece]);
            let own = self.sources.entry(std::ptr::from_ref(run).addr()).or_default();
            own.push((path.to_owned(), self.views[view].pieces[0]));
            views.push((view, name));
        }
        views
    }

    /// The place of a view that shows a case, and leads to each of its `failures`.
    pub(super) fn add_failures_of_case(
        &mut self,
        title: &str,
        failures: &[(&Run, &CaseResult)],
    ) -> usize {
        let link = |&(run, case): &(&Run, &CaseResult)| {
            (
                self.add_case(run, case),
                visible(&format!("{} {}", case.verdict, run.program)).into_owned(),
            )
        };
        let links = Piece::Links {
            label: "who failed it".into(),
            links: failures.iter().map(link).collect(),
        };
        let about = failures.first().and_then(|(_, case)| description(case));
        let given = failures.iter().find_map(|(_, case)| input(case.detail.as_ref()?));
        let pieces = [about, given, Some(links)].into_iter().flatten().collect();
        self.add(title, &format!("failed by {}", count(failures.len(), "student")), pieces)
    }

    /// Marks the first line of the run's sources that the message names.
    fn put_sources_beside(&mut self, view: usize, run: &Run, message: Option<&str>) {
        let Some(own) = self.sources.get(&std::ptr::from_ref(run).addr()) else { return };
        let places = message.unwrap_or_default().lines().filter_map(source_place);
        let marked = places.into_iter().find_map(|(file, line)| {
            let is_named =
                |name: &str| Path::new(file).ends_with(name) || Path::new(name).ends_with(file);
            Some((own.iter().position(|(name, _)| is_named(name))?, line))
        });
        let view = &mut self.views[view];
        view.sources = own.iter().map(|(_, piece)| *piece).collect();
        if let Some((at, line)) = marked {
            view.sources[..=at].rotate_right(1);
            view.marked_line = Some(line);
        }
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
        self.views.push(EvidenceView {
            title,
            about,
            pieces,
            sources: Vec::new(),
            marked_line: None,
            address: None,
        });
        self.views.len() - 1
    }
}

fn description(case: &CaseResult) -> Option<Piece> {
    Some(Piece::Note { text: format!("It tests: {}", visible(case.description.as_ref()?)) })
}

fn input(detail: &Detail) -> Option<Piece> {
    let file = detail.input_file.as_ref().map(|file| format!(", from {}", visible(file)));
    Some(excerpt(&format!("input{}", file.unwrap_or_default()), detail.input.as_ref()?))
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

fn excerpt(label: &str, &Excerpt { first_line, ref text, cut }: &Excerpt) -> Piece {
    Piece::Excerpt {
        label: label.to_owned(),
        first_line,
        lines: text.lines().map(shown_line).collect(),
        cut,
    }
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
