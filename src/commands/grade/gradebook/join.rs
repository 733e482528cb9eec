//! Finding the column of ids, and so each student's row.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};

use super::brightspace;
use super::kind::GradebookKind;
use super::names::row_has_name;
use crate::commands::grade::intake::{Class, Layout, Student};
use crate::commands::grade::sheet::columns::{Columns, assignment_name};
use crate::commands::grade::sheet::normal_id;
use crate::commands::grade::sheet::numbers::split_prefix;
use crate::model::summary::frequencies;
use crate::model::units::abridged_list;

/// The headers under which a plain file's name or a Blackboard user is looked for, in lower case.
pub(super) const ID_TITLES: [&str; 9] = [
    "orgdefinedid",
    "id",
    "sis user id",
    "sis login id",
    "integration id",
    "id number",
    "username",
    "student id",
    "email address",
];

/// Intake takes a number of this length in a file's name for the student's id.
const STUDENT_NUMBER_DIGITS: usize = 6;

/// How many ids of each side a message shows.
const SAMPLES: usize = 3;

#[derive(Default)]
pub(super) struct Join {
    pub column: usize,
    /// Each row that has an id, with that id as [`normal_id`] gives it. A row that is joined in
    /// another way has the [`submission_key`] of its submission.
    pub rows: Vec<(usize, String)>,
    /// Whether a row must also have the submission's name. Moodle numbers groups and participants
    /// separately, so an id alone can match by chance.
    pub checks_names: bool,
    /// The rows that get the mark of their Moodle group.
    pub group_members: HashSet<usize>,
    /// The rows that are joined by a name that several students have.
    pub namesakes: HashSet<usize>,
}

impl Join {
    /// Fails unless at least one submission has a row. `named` is the value of `--gradebook-id`.
    pub(super) fn find(
        columns: Columns<'_>,
        kind: &GradebookKind,
        class: &Class,
        named: Option<&str>,
    ) -> Result<Self> {
        let wanted = class.students.iter().map(|student| normal_id(&student.id)).collect();
        let participants = kind.worksheet().map(|worksheet| worksheet.participants);
        let search = OwnerSearch { columns, class, participants, wanted };
        let named = named.map(|name| columns.named(name, "--gradebook-id")).transpose()?;
        if let (GradebookKind::Brightspace, Layout::Brightspace) = (kind, class.layout)
            && let Some(key) = brightspace::key_column(columns)
            && !named.or(search.id_column().ok()).is_some_and(|column| search.has_most_ids(column))
        {
            return search.join_by_name(key, named);
        }
        let column = named.map_or_else(|| search.id_column(), Ok)?;
        let checks_names = participants == Some(column) && class.layout == Layout::Moodle;
        let mut join = Self { column, rows: search.ids(column), checks_names, ..Self::default() };
        let worksheet = kind.worksheet().filter(|_| checks_names);
        for (row, group) in
            worksheet.iter().flat_map(|worksheet| worksheet.group_members(columns, &class.students))
        {
            if let Ok(at) = join.rows.binary_search_by_key(&row, |(own, _)| *own) {
                join.rows[at].1 = submission_key(group);
            }
            join.group_members.insert(row);
        }
        if join.group_members.is_empty() {
            search.require_match(&join)?;
        }
        Ok(join)
    }
}

/// Moodle's default group has no id.
pub(super) fn submission_key(student: &Student) -> String {
    normal_id(if student.id.is_empty() { &student.name } else { &student.id })
}

struct OwnerSearch<'a> {
    columns: Columns<'a>,
    class: &'a Class,
    participants: Option<usize>,
    /// The ids in the download.
    wanted: HashSet<String>,
}

impl OwnerSearch<'_> {
    /// Returns the column's ids in the form that fits the download best: the whole cell, the part
    /// of an address before the `@`, or the student number in `s20260001`.
    fn ids(&self, column: usize) -> Vec<(usize, String)> {
        let cells = || self.columns.cells(column);
        let normal = |(row, id): (usize, &str)| (row, normal_id(id));
        let numbers = split_prefix(cells()).unwrap_or_default().into_iter();
        if self.participants == Some(column) {
            return numbers.map(normal).collect();
        }
        let logins = cells().map(|(row, cell)| (row, cell.split('@').next().unwrap_or(cell)));
        let numbers = numbers.filter(|(_, digits)| digits.len() >= STUDENT_NUMBER_DIGITS);
        let forms: [Vec<_>; 3] = [
            numbers.map(normal).collect(),
            logins.map(normal).collect(),
            cells().map(normal).collect(),
        ];
        // Of equally good forms this takes the last, which is the whole cell.
        forms.into_iter().max_by_key(|ids| self.matched(ids).len()).unwrap_or_default()
    }

    fn matched(&self, ids: &[(usize, String)]) -> Vec<(usize, String)> {
        ids.iter().filter(|(_, id)| self.wanted.contains(id)).cloned().collect()
    }

    fn matches(&self, column: usize) -> Vec<(usize, String)> {
        self.matched(&self.ids(column))
    }

    fn has_most_ids(&self, column: usize) -> bool {
        self.matches(column).len() * 2 > self.wanted.len()
    }

    /// A system's download carries that system's own ids, which any other column matches by chance.
    fn id_column(&self) -> Result<usize> {
        let (columns, layout) = (self.columns, self.class.layout);
        let titled =
            |titles| columns.all().filter(move |&column| columns.is_titled(column, titles));
        let mut candidates: Vec<_> = match layout {
            Layout::Moodle => self.participants.into_iter().collect(),
            Layout::Canvas if self.participants.is_some() => Vec::new(),
            Layout::Canvas => titled(&["id"]).collect(),
            _ => self.participants.into_iter().chain(titled(&ID_TITLES)).collect(),
        };
        if candidates.is_empty() && layout != Layout::Moodle && self.participants.is_none() {
            // The headers may be translated. The ids stand before the first assignment.
            let before = columns
                .all()
                .take_while(|&column| assignment_name(columns.title(column)).is_none());
            candidates = before.filter(|&column| self.has_most_ids(column)).collect();
        }
        let most = candidates.iter().map(|&column| self.matches(column).len()).max();
        candidates.retain(|&column| Some(self.matches(column).len()) == most);
        match candidates[..] {
            [first, ..]
                if candidates.iter().all(|&column| self.matches(column) == self.matches(first)) =>
            {
                Ok(first)
            }
            _ => bail!(
                "cannot tell which column holds the ids of {layout} ({}); name it with \
                 --gradebook-id:{}",
                self.sample_of_download(),
                columns.list(columns.all())
            ),
        }
    }

    /// The column `named` gives the download's id for any row whose name does not do.
    fn join_by_name(&self, key: usize, named: Option<usize>) -> Result<Join> {
        let given =
            HashMap::<_, _>::from_iter(named.iter().flat_map(|&column| self.matches(column)));
        let is_open = |student: &&Student| given.values().all(|id| *id != normal_id(&student.id));
        let open = self.class.students.iter().filter(is_open);
        let students =
            Vec::from_iter(open.map(|student| (brightspace::words(&student.name), student)));
        let mut join = Join { column: key, ..Join::default() };
        for (row, own) in self.columns.cells(key) {
            let fitting = brightspace::namesakes(self.columns, row, &students);
            let by_name = fitting.first().map(|student| submission_key(student));
            join.namesakes.extend((fitting.len() > 1 && !given.contains_key(&row)).then_some(row));
            // The row's own id must not pass for one of the download's.
            let own = Some(normal_id(own)).filter(|own| !self.wanted.contains(own));
            let id = given.get(&row).cloned().or(by_name).or(own);
            join.rows.push((row, id.unwrap_or_else(|| format!("#{row}"))));
        }
        let uses = frequencies(join.rows.iter().map(|(_, id)| id));
        let repeated =
            join.rows.iter().filter(|(row, id)| uses[id] > 1 && !given.contains_key(row));
        join.namesakes.extend(repeated.map(|(row, _)| row));
        ensure!(
            !self.matched(&join.rows).is_empty(),
            "no submission has a row in it: none is named as {} is\nexport this course's grades \
             with Last Name and First Name, since a download has no id that the export shows",
            abridged_list(self.class.students.iter().map(|student| &student.name), SAMPLES)
        );
        Ok(join)
    }

    fn sample_of_download(&self) -> String {
        abridged_list(self.class.students.iter().map(|student| &student.id), SAMPLES)
    }

    fn require_match(&self, join: &Join) -> Result<()> {
        let (columns, title) = (self.columns, self.columns.title(join.column));
        let matched = self.matched(&join.rows);
        if matched.is_empty() {
            let cells = Vec::from_iter(columns.cells(join.column).map(|(_, cell)| cell));
            let sample = abridged_list(cells.iter(), SAMPLES);
            let sample = if cells.is_empty() { "nothing" } else { &sample };
            let likely = Vec::from_iter(columns.all().filter(|&column| self.has_most_ids(column)));
            bail!(
                "no submission has a row in it: the download has the ids {}, and its column \
                 {title:?} has {sample}\nexport the sheet of this course and assignment, or name \
                 the column of ids with --gradebook-id:{}",
                self.sample_of_download(),
                if likely.is_empty() { columns.list(columns.all()) } else { columns.list(likely) }
            );
        }
        let is_named = |(row, id): &(usize, String)| {
            let mut owners =
                self.class.students.iter().filter(|student| normal_id(&student.id) == *id);
            owners
                .any(|student| row_has_name(&columns.sheet.rows[*row], join.column, &student.name))
        };
        ensure!(
            !join.checks_names || matched.iter().any(is_named),
            "no submission has a row in it: the download has {}, and the rows with such ids have \
             other names: {}\ndownload the worksheet of this assignment; if groups handed in, \
             it needs its column Group",
            abridged_list(self.class.students.iter().map(|student| student.label()), SAMPLES),
            abridged_list(
                matched.iter().map(|(row, _)| columns.sheet.describe(*row, usize::MAX)),
                SAMPLES
            )
        );
        Ok(())
    }
}
