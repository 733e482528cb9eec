//! `grades.csv`. It holds no times, so the same work always gives the same bytes.

use anyhow::Result;

use super::Mark;
use crate::model::summary::show_mark;
use crate::model::units::without_trailing_zeros;
use crate::text::visible;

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
/// Without it, Excel reads the file in the system's legacy encoding.
const BOM: &str = "\u{feff}";

pub(super) fn render(marks: &[Mark<'_>]) -> Result<Vec<u8>> {
    let mut table =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::from(BOM));
    let groups = marks.iter().take(1).flat_map(|mark| &mark.run.groups);
    let groups = groups.map(|group| escape_formulas(&format!("group {}", group.name)));
    table.write_record(COLUMNS.map(str::to_owned).into_iter().chain(groups))?;
    for mark in marks {
        table.write_record(row(mark).iter().map(|cell| escape_formulas(cell)))?;
    }
    Ok(table.into_inner()?)
}

fn row(mark: &Mark<'_>) -> Vec<String> {
    let Mark { student, run, submission } = mark;
    let points =
        |earned: Option<f64>, most| earned.map(|it| show_mark(it, most)).unwrap_or_default();
    let if_marked = |count: usize| run.score.map(|_| count.to_string()).unwrap_or_default();
    let mut row = vec![
        student.name.clone(),
        student.id.clone(),
        points(run.score, run.max_score),
        without_trailing_zeros(run.max_score, 2),
        run.verdict.to_string(),
        student.is_late.map_or("", |is_late| if is_late { "yes" } else { "no" }).to_owned(),
        if_marked(run.passed),
        if_marked(run.total),
        mark.note(),
        submission.names().join(" "),
        super::feedback::path(student),
    ];
    row.extend(run.groups.iter().map(|group| points(group.score, group.points)));
    row
}

/// An apostrophe goes wherever a spreadsheet could see a formula begin: at the start, and after a
/// semicolon, which divides cells in much of the world.
fn escape_formulas(cell: &str) -> String {
    const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let escape = |part: &str| {
        let start = part.trim_start_matches(|it: char| it.is_whitespace() || it == '"');
        if start.starts_with(FORMULA_STARTS) { format!("'{part}") } else { part.to_owned() }
    };
    Vec::from_iter(visible(cell).split(';').map(escape)).join(";")
}
