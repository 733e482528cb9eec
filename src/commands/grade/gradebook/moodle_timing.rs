//! What a Moodle worksheet in English tells of when work was handed in.

use jiff::SignedDuration;

use crate::commands::grade::lateness::Timing;
use crate::commands::grade::sheet::columns::Columns;

const UNITS: [(&str, i64); 5] =
    [("sec", 1), ("min", 60), ("hour", 3600), ("day", 86_400), ("year", 365 * 86_400)];

/// The status is a list such as `Submitted for grading - 1 day 3 hours late - Graded`.
pub(super) fn read(columns: Columns<'_>, row: usize) -> Timing {
    let cell = |title| columns.cell_under(title, row);
    // An editor may have changed its dashes and spaces.
    let status = cell("status").replace(['–', '—'], "-").replace('\u{a0}', " ");
    let status = Vec::from_iter(status.split(" - ").map(str::trim));
    let late = status.iter().find_map(|part| part.strip_suffix(" late"));
    let extension = status.iter().find_map(|part| part.strip_prefix("Extension granted until:"));
    let due = extension.unwrap_or(cell("due date")).parse().ok();
    if extension.is_some() && due.is_none() {
        return Timing::default();
    }
    // Without the student's own due date, the time would be held against that of the class.
    let is_due_known = due.is_some() || matches!(cell("due date"), "" | "-");
    let is_submitted = status[0].starts_with("Submitted");
    Timing {
        handed_in: cell("last modified (submission)").parse().ok().filter(|_| is_due_known),
        is_late: (is_submitted || late.is_some()).then_some(late.is_some()),
        late_by: late.and_then(duration),
        due,
    }
}

fn duration(text: &str) -> Option<SignedDuration> {
    let words = Vec::from_iter(text.split_whitespace());
    let seconds = |pair: &[&str]| {
        let (_, unit) =
            UNITS.iter().find(|row| pair.get(1).is_some_and(|own| own.starts_with(row.0)))?;
        Some(i64::from(pair[0].parse::<u16>().ok()?) * unit)
    };
    // Only the two largest units are given, so `1 day` is anything up to a day and an hour.
    let dropped = i64::from(text.contains("day") || text.contains("year"));
    let given = words.chunks(2).map(seconds).sum::<Option<i64>>()?;
    Some(SignedDuration::from_secs(given + dropped))
}
