//! `grades.csv`. It holds no measured times, so the same work always gives the same bytes.

use anyhow::Result;

use super::Graded;
use super::sheet::escape_formulas;
use crate::model::summary::show_mark;
use crate::model::units::without_trailing_zeros;

const COLUMNS: [&str; 11] = [
    "student",
    "id",
    "score",
    "max_score",
    "verdict",
    "late",
    "passed",
    "total",
    "note",
    "files",
    "feedback",
];
/// These come last, where a mark can differ from the judged one.
const CHANGE_COLUMNS: [&str; 6] =
    ["judged_score", "handed_in", "days_late", "late_penalty", "added", "comment"];
/// Without it, Excel reads the file in the system's legacy encoding.
const BOM: &str = "\u{feff}";

pub(super) fn render(class: &[Graded<'_>], shows_changes: bool) -> Result<Vec<u8>> {
    let mut table =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::from(BOM));
    let parts = class.iter().take(1).flat_map(parts).map(|(title, _)| escape_formulas(&title));
    let changes = CHANGE_COLUMNS.into_iter().filter(|_| shows_changes).map(str::to_owned);
    table.write_record(COLUMNS.map(str::to_owned).into_iter().chain(parts).chain(changes))?;
    for graded in class {
        let cells = row(graded).map(|cell| escape_formulas(&cell)).into_iter();
        let cells = cells.chain(self::parts(graded).into_iter().map(|(_, cell)| cell));
        table.write_record(
            cells.chain(change_cells(graded).into_iter().filter(|_| shows_changes)),
        )?;
    }
    Ok(table.into_inner()?)
}

fn points(earned: Option<f64>, most: f64) -> String {
    earned.map(|earned| show_mark(earned, most)).unwrap_or_default()
}

fn row(graded: &Graded<'_>) -> [String; COLUMNS.len()] {
    let Graded { student, exercises, grade } = graded;
    let if_judged =
        |count: usize| grade.judged_score.map(|_| count.to_string()).unwrap_or_default();
    let mut files = Vec::new();
    for name in exercises.iter().flat_map(|exercise| exercise.submission.names()) {
        files.extend((exercises.len() == 1 || !files.contains(&name)).then_some(name));
    }
    let is_late = grade.days_late.map(|days| days > 0).or(student.timing.is_late);
    [
        student.name.clone(),
        student.id.clone(),
        points(grade.score, grade.max_score),
        without_trailing_zeros(grade.max_score, 2),
        graded.verdict().to_string(),
        is_late.map_or("", |is_late| if is_late { "yes" } else { "no" }).to_owned(),
        if_judged(graded.runs().map(|run| run.passed).sum()),
        if_judged(exercises.iter().map(|exercise| exercise.problem.suite.cases.len()).sum()),
        graded.note(),
        files.join(" "),
        super::feedback::path(student),
    ]
}

/// Returns the title and the cell of each exercise, if there are several, and then of each group.
fn parts(graded: &Graded<'_>) -> Vec<(String, String)> {
    let has_several = graded.exercises.len() > 1;
    let mut parts = Vec::new();
    for exercise in graded.grade.exercises.iter().filter(|_| has_several) {
        let name = exercise.name.as_str();
        let is_taken = COLUMNS.contains(&name) || CHANGE_COLUMNS.contains(&name);
        let title = if is_taken { format!("exercise {name}") } else { name.to_owned() };
        parts.push((title, points(exercise.score, exercise.max_score)));
    }
    for exercise in &graded.exercises {
        let run = &exercise.run;
        let start = if has_several { format!("{} ", run.suite) } else { String::new() };
        parts.extend(run.groups.iter().map(|group| {
            let score = if run.missing { Some(0.0) } else { group.score };
            (format!("{start}group {}", group.name), points(score, group.points))
        }));
    }
    parts
}

fn change_cells(Graded { grade, .. }: &Graded<'_>) -> [String; CHANGE_COLUMNS.len()] {
    let unless_zero =
        |points: f64| if points == 0.0 { String::new() } else { without_trailing_zeros(points, 2) };
    [
        points(grade.judged_score, grade.max_score),
        grade.handed_in.clone().unwrap_or_default(),
        grade.days_late.map(|days| days.to_string()).unwrap_or_default(),
        unless_zero(grade.late_penalty),
        unless_zero(grade.added),
        escape_formulas(&grade.comments.join("; ").replace('\n', " ").replace('\r', "")),
    ]
}
