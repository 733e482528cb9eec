//! Finding the columns that matter. Headers may be in any language, so the cells' shape counts too.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::GradebookOptions;
use super::sheet::Sheet;
use crate::grade::intake::{Class, Layout};
use crate::model::units::is_number;

/// Where the name of a plain file or a Blackboard user may be found, in lower case.
const OTHER_IDS: [&str; 8] = [
    "id",
    "sis user id",
    "sis login id",
    "integration id",
    "id number",
    "username",
    "student id",
    "email address",
];

struct Columns<'a> {
    sheet: &'a Sheet,
    header: usize,
    /// Moodle's first column, with cells like `Participant 12`.
    participants: Option<usize>,
}

/// Where to join and what to fill.
pub(super) struct Target {
    /// Each student's row, with its id as [`plain_id`] gives it.
    pub rows: Vec<(usize, String)>,
    pub column: usize,
    pub title: String,
    pub most: f64,
    /// The column of ids, where a Moodle download is joined on its participants.
    pub participants: Option<usize>,
    pub has_decimal_comma: bool,
}

pub(super) fn find(sheet: &Sheet, class: &Class, options: &GradebookOptions) -> Result<Target> {
    let header = sheet.header().context("it is empty; export the gradebook again")?;
    ensure!(header + 1 < sheet.rows.len(), "it has a header only; export the gradebook again");
    let mut columns = Columns { sheet, header, participants: None };
    columns.participants = columns.all().find(|&column| columns.holds_participants(column));
    let id = match &options.id {
        Some(wish) => columns.named(wish, "--gradebook-id")?,
        None => columns.of_ids(class)?,
    };
    let rows = columns.ids(id);
    let first = rows.first().context("it lists no student; export the gradebook again")?.0;
    let column = match &options.column {
        Some(wish) => columns.named(wish, "--gradebook-column")?,
        None => columns.of_marks(first)?,
    };
    let title = columns.title(column).to_owned();
    ensure!(column != id, "{title:?} holds the ids; name the column for the marks");
    let stated = columns.maximum(column, first).unwrap_or_default();
    let most = options.most.or(number(stated).filter(|&most| most > 0.0)).with_context(|| {
        format!("it gives no clear maximum for {title:?}; say it with --gradebook-max POINTS")
    })?;
    let is_decimal = |cell: &&str| number(cell).is_some() && cell.contains(['.', ',']);
    let cells = sheet.rows.iter().flatten().map(|cell| cell.trim());
    let example = [stated].into_iter().chain(cells).find(is_decimal).unwrap_or_default();
    let has_decimal_comma = example.rfind(',') > example.rfind('.');
    let participants =
        columns.participants.filter(|&it| it == id && class.layout == Layout::Moodle);
    Ok(Target { rows, column, title, most, participants, has_decimal_comma })
}

impl Columns<'_> {
    fn all(&self) -> std::ops::Range<usize> {
        0..self.sheet.rows[self.header].len()
    }

    fn title(&self, column: usize) -> &str {
        self.sheet.cell(self.header, column)
    }

    /// The cells below the header that are not empty, with their rows.
    fn cells(&self, column: usize) -> impl Iterator<Item = (usize, &str)> {
        let rows = self.header + 1..self.sheet.rows.len();
        rows.map(move |row| (row, self.sheet.cell(row, column))).filter(|(_, it)| !it.is_empty())
    }

    fn listed(&self, columns: impl Iterator<Item = usize>) -> String {
        let entry = |column| format!("\n{:>3}  {}", column + 1, self.title(column));
        columns.map(entry).collect()
    }

    /// By its header, by Canvas's header without the number, or by its position.
    fn named(&self, wish: &str, flag: &str) -> Result<usize> {
        let wanted = wish.trim().to_lowercase();
        let by = |name: fn(&str) -> Option<&str>| {
            let fits =
                |it: &usize| name(self.title(*it)).is_some_and(|it| it.to_lowercase() == wanted);
            Some(Vec::from_iter(self.all().filter(fits))).filter(|found| !found.is_empty())
        };
        let position = self.all().filter(|column| wanted == (column + 1).to_string());
        match by(|title| Some(title)).or(by(assignment)).unwrap_or(position.collect())[..] {
            [column] => Ok(column),
            [] => bail!("{flag} {wish:?} names none of its columns:{}", self.listed(self.all())),
            ref several => bail!(
                "{flag} {wish:?} names several columns; give the number of one:{}",
                self.listed(several.iter().copied())
            ),
        }
    }

    /// Only the first column that has a header, as names and logins can end in numbers too.
    fn holds_participants(&self, column: usize) -> bool {
        let prefixes = Vec::from_iter(self.cells(column).map(|(_, cell)| participant(cell)));
        let first = prefixes.first().copied().flatten().map(|(prefix, _)| prefix);
        let alike = prefixes.iter().flatten().filter(|(prefix, _)| Some(*prefix) == first).count();
        let is_canvas = self.all().any(|column| self.title(column).eq_ignore_ascii_case("id"));
        let is_first = (0..column).all(|before| self.title(before).is_empty());
        alike * 2 > prefixes.len()
            && !is_canvas
            && (is_first || self.title(column).eq_ignore_ascii_case("identifier"))
    }

    fn ids(&self, column: usize) -> Vec<(usize, String)> {
        let is_email = self.title(column).to_lowercase().contains("mail");
        let id = |(row, cell): (usize, &str)| {
            let id = if self.participants == Some(column) { participant(cell)?.1 } else { cell };
            Some((row, plain_id(id.split('@').next().filter(|_| is_email).unwrap_or(id))))
        };
        self.cells(column).filter_map(id).collect()
    }

    /// A system's download carries that system's own ids, which any other column matches by chance.
    fn of_ids(&self, class: &Class) -> Result<usize> {
        let titled = |titles: &[&str]| {
            let fits = |it: &usize| titles.contains(&self.title(*it).to_lowercase().as_str());
            Vec::from_iter(self.all().filter(fits))
        };
        let wanted: HashSet<_> = class.students.iter().map(|it| plain_id(&it.id)).collect();
        let matches =
            |&it: &usize| self.ids(it).iter().filter(|(_, id)| wanted.contains(id)).count();
        let mut candidates = match class.layout {
            Layout::Moodle => Vec::from_iter(self.participants),
            Layout::Canvas => titled(&["id"]),
            _ => self.participants.into_iter().chain(titled(&OTHER_IDS)).collect(),
        };
        if candidates.is_empty() && class.layout != Layout::Moodle && self.participants.is_none() {
            // Translated headers. Ids stand before the first assignment.
            let before = self.all().take_while(|&it| assignment(self.title(it)).is_none());
            candidates = before.filter(|it| matches(it) * 2 > wanted.len()).collect();
        }
        let most = candidates.iter().map(matches).max().unwrap_or(0);
        candidates.retain(|column| matches(column) == most);
        let joins = |it| self.ids(it).into_iter().filter(|(_, id)| wanted.contains(id));
        match candidates[..] {
            [first, ..] if candidates.iter().all(|&it| joins(it).eq(joins(first))) => Ok(first),
            _ => bail!(
                "cannot tell which column holds the ids of {}; name it with --gradebook-id:{}",
                class.layout,
                self.listed(self.all())
            ),
        }
    }

    fn of_marks(&self, first_student: usize) -> Result<usize> {
        let is_grade = |&it: &usize| self.title(it).eq_ignore_ascii_case("grade");
        let is_assignment = |&column: &usize| {
            // Totals have `(read only)` where an assignment has its points.
            assignment(self.title(column)).is_some()
                && self.maximum(column, first_student).is_none_or(|it| !it.starts_with(['(', '（']))
        };
        // Moodle puts the maximum right after the grade, and no other number after that.
        let is_before_maximum = |&column: &usize| {
            self.constant(column + 1).is_some()
                && self.constant(column + 2).is_none()
                && self.cells(column).all(|(_, cell)| number(cell).is_some())
        };
        let mut candidates = Vec::from_iter(self.all().filter(is_grade));
        if self.participants.is_none() {
            candidates = self.all().filter(is_assignment).collect();
        } else if candidates.is_empty() {
            candidates = self.all().filter(is_before_maximum).collect();
        }
        match candidates[..] {
            [column] => return Ok(column),
            [] => candidates.extend(self.all()),
            _ => {}
        }
        bail!(
            "cannot tell which column is for these marks; give its name or number with \
             --gradebook-column:{}",
            self.listed(candidates.into_iter())
        )
    }

    /// Canvas has it in the last row above the students, and Moodle in a column of its own.
    fn maximum(&self, column: usize, first_student: usize) -> Option<&str> {
        if self.participants.is_none() {
            let above = self.cells(column).take_while(|&(row, _)| row < first_student);
            let is_points = |&(row, _): &(usize, &str)| self.is_nobody(row);
            return above.filter(is_points).last().map(|(_, cell)| cell);
        }
        let is_titled = |&it: &usize| self.title(it).eq_ignore_ascii_case("maximum grade");
        self.constant(self.all().find(is_titled).unwrap_or(column + 1))
    }

    /// A student who merely lacks the id that is joined on has some other.
    fn is_nobody(&self, row: usize) -> bool {
        let ids = self.all().filter(|&it| self.title(it).eq_ignore_ascii_case("id"));
        ids.into_iter().all(|column| self.sheet.cell(row, column).is_empty())
    }

    /// The number that every participant has in this column.
    fn constant(&self, column: usize) -> Option<&str> {
        let rows = self.ids(self.participants?);
        let first = self.sheet.cell(rows.first()?.0, column);
        let is_same =
            |(row, _): &(usize, String)| number(self.sheet.cell(*row, column)) == number(first);
        (number(first).is_some() && rows.iter().all(is_same)).then_some(first)
    }
}

/// The title in Canvas's `Lab 1 (4021)`.
fn assignment(header: &str) -> Option<&str> {
    let (title, id) = header.strip_suffix(')')?.rsplit_once('(')?;
    id.parse::<u64>().is_ok().then_some(title.trim())
}

/// The word and the number of `Participant 12`.
fn participant(cell: &str) -> Option<(&str, &str)> {
    let word = cell.trim_end_matches(|character: char| character.is_ascii_digit());
    let is_word = !word.is_empty() && !word.contains(|character: char| character.is_ascii_digit());
    (is_word && word != cell).then(|| (word.trim(), &cell[word.len()..]))
}

/// An id, less what a spreadsheet adds to numbers or drops from them.
pub(super) fn plain_id(id: &str) -> String {
    let id = id.trim();
    let bare = id.trim_start_matches(['\'', '=']).trim_matches('"');
    let bare = bare.strip_suffix(".0").unwrap_or(bare);
    bare.parse::<u128>().map_or_else(|_| id.to_lowercase(), |number| number.to_string())
}

/// With a decimal point or comma. `1,000` could be either, so it is no number.
pub(super) fn number(cell: &str) -> Option<f64> {
    let (whole, decimals) = cell.rsplit_once(['.', ',']).unwrap_or((cell, "0"));
    let thousands = if cell[whole.len()..].starts_with('.') { ',' } else { '.' };
    let whole = whole.replace([thousands, ' ', '\u{a0}', '\u{202f}'], "");
    let is_clear = is_number(&whole) && is_number(decimals) && decimals.len() != 3;
    is_clear.then(|| format!("{whole}.{decimals}").parse().ok())?
}
