//! Whose file is whose, as each course system's names tell it.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};

use super::student::{SHORTEST_ID, Student};
use super::{Roster, blackboard, brightspace, canvas, classroom, git, moodle};
use crate::files::archive;
use crate::model::summary::{frequencies, gather};
use crate::model::units::is_number;
use crate::program::{Entry, Languages};

/// A new course system is a variant here, and an entry of [`SYSTEMS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
    Classroom,
    Plain,
}

impl crate::model::Choice for Layout {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Canvas, "canvas", ""),
        (Self::Moodle, "moodle", ""),
        (Self::Blackboard, "blackboard", ""),
        (Self::Brightspace, "brightspace", ""),
        (Self::Classroom, "classroom", ""),
        (Self::Plain, "plain", ""),
    ];
}

impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Canvas => "a Canvas download",
            Self::Moodle => "a Moodle download",
            Self::Blackboard => "a Blackboard download",
            Self::Brightspace => "a Brightspace download",
            Self::Classroom => "GitHub Classroom's repositories",
            Self::Plain => "a file, folder or zip for each student",
        })
    }
}

impl Layout {
    pub(super) fn fits(self, name: &str) -> bool {
        match self {
            Self::Canvas => canvas::parse(name).is_some(),
            Self::Moodle => name.contains(moodle::MARK),
            Self::Blackboard => blackboard::parse(name).is_some(),
            Self::Brightspace => brightspace::parse(name).is_some(),
            // A repository's name tells nothing by itself.
            Self::Classroom | Self::Plain => false,
        }
    }
}

/// The systems whose names are least likely to fit by chance come first.
const SYSTEMS: [Layout; 4] =
    [Layout::Moodle, Layout::Blackboard, Layout::Brightspace, Layout::Canvas];

pub(super) fn names_student(name: &str) -> bool {
    SYSTEMS.iter().any(|layout| layout.fits(name))
}

/// Returns the layout that the user `named`, or else the one that the names suggest.
pub(super) fn choose(
    named: Option<Layout>,
    entries: &[Entry],
    warnings: &mut Vec<String>,
) -> Result<Layout> {
    if let Some(layout) = named {
        ensure!(
            !SYSTEMS.contains(&layout) || entries.iter().any(|entry| layout.fits(&entry.name)),
            "no submission is named as in {layout}; give another --layout, or leave it out"
        );
        return Ok(layout);
    }
    let layout = of(entries);
    if layout != of_most_names(entries) {
        warnings.push(format!(
            "the names look like Canvas's, but one id would have several students' files, \
             so they are read as {layout}; --layout settles it"
        ));
    }
    Ok(layout)
}

pub(super) fn of(entries: &[Entry]) -> Layout {
    match of_most_names(entries) {
        Layout::Canvas if canvas::would_merge_students(entries) => Layout::Plain,
        layout => layout,
    }
}

/// Returns the layout that at least half of the names fit, since a plain name can look like a system's by chance.
pub(super) fn of_most_names(entries: &[Entry]) -> Layout {
    let is_likely = |layout: &Layout| {
        let fitting = entries.iter().filter(|entry| layout.fits(&entry.name)).count();
        fitting > 0 && fitting * 2 >= entries.len()
    };
    let classroom = || classroom::is_likely(entries).then_some(Layout::Classroom);
    SYSTEMS.into_iter().find(is_likely).or_else(classroom).unwrap_or(Layout::Plain)
}

/// Every entry goes to some student: what the teacher added to a download counts as plain.
pub(super) fn students(
    layout: Layout,
    mut entries: Vec<Entry>,
    languages: &Languages,
    roster: Option<&Roster>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Student>> {
    entries.retain(|entry| layout != Layout::Brightspace || entry.name != brightspace::INDEX);
    let (named, others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| layout.fits(&entry.name));
    let mut students = match layout {
        Layout::Canvas => canvas::students(&named),
        Layout::Moodle => moodle::students(&named),
        Layout::Blackboard => blackboard::students(&named),
        Layout::Brightspace => brightspace::students(&named),
        Layout::Classroom => {
            return Ok(with_commit_times(classroom::students(&others, roster, warnings)?));
        }
        Layout::Plain => return Ok(with_commit_times(plain(others, languages))),
    };
    warnings.extend(others.iter().map(|entry| {
        format!("{} is not named as in {layout}, so it counts as a student of its own", entry.name)
    }));
    students.extend(plain(others, languages));
    Ok(students)
}

fn with_commit_times(mut students: Vec<Student>) -> Vec<Student> {
    for student in &mut students {
        if let [folder] = &student.handed_in[..] {
            student.timing.handed_in = git::last_commit_time(&folder.path);
        }
    }
    students
}

/// `kim.py` and `kim.pdf` are one student's.
fn plain(entries: Vec<Entry>, languages: &Languages) -> Vec<Student> {
    let owners: HashSet<String> =
        entries.iter().map(|entry| owner(entry, languages).to_owned()).collect();
    // So are `20260002.py` and `20260002 (1).py`.
    let key = |entry: &Entry| {
        let name = owner(entry, languages);
        long_number(name).filter(|number| owners.contains(*number)).unwrap_or(name).to_owned()
    };
    let by_owner = gather(entries, key, Vec::push);
    let uses = frequencies(by_owner.iter().filter_map(|(name, _)| long_number(name)));
    let student = |(name, handed_in): &(String, Vec<Entry>)| {
        let id = long_number(name).filter(|number| uses[number] == 1).unwrap_or(name).to_owned();
        Student { name: name.clone(), id, handed_in: handed_in.clone(), ..Student::default() }
    };
    by_owner.iter().map(student).collect()
}

fn owner<'a>(entry: &'a Entry, languages: &Languages) -> &'a str {
    const OF_PROGRAMS: [&str; 9] = ["sh", "bash", "pl", "rb", "php", "lua", "out", "bin", "exe"];
    let Some((stem, extension)) = entry.name.rsplit_once('.') else { return &entry.name };
    // The binaries `j.kim` and `j.lee` are two students'.
    let is_surname = || {
        languages.of(Path::new(&entry.name)).is_none()
            && !OF_PROGRAMS.contains(&extension)
            && entry.program_kind().is_some()
    };
    if entry.is_folder() || is_surname() {
        return &entry.name;
    }
    archive::stem(&entry.name).or(stem.strip_suffix(".tar")).unwrap_or(stem)
}

fn long_number(name: &str) -> Option<&str> {
    let words = name.split(|character: char| !character.is_ascii_alphanumeric());
    let mut numbers = words.filter(|word| is_number(word) && word.len() >= SHORTEST_ID);
    numbers.next().filter(|_| numbers.next().is_none())
}

/// Whatever the files of a download are called, there is a student, and none shares a file.
#[cfg(any(test, fuzzing))]
pub(crate) fn check_names(names: std::collections::BTreeSet<String>) {
    let entry =
        |name: &String| Entry { name: name.clone(), path: Path::new("/nowhere").join(name) };
    let entries: Vec<Entry> = names.iter().map(entry).collect();
    let languages = Languages::new(&Default::default()).expect("the standard table");
    let students = students(of(&entries), entries, &languages, None, &mut Vec::new());
    let students = students.expect("only a roster can be refused");
    let mut paths = Vec::from_iter(
        students.iter().flat_map(|student| &student.handed_in).map(|entry| &entry.path),
    );
    paths.sort();
    assert_eq!(students.is_empty(), names.is_empty());
    assert!(paths.windows(2).all(|pair| pair[0] != pair[1]));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn any_names_give_students_who_hold_no_file_twice(names in prop::collection::btree_set(
            "(kim|가|_|_|LATE|anon|7|42|-1|\\.py|\\.txt|text\\.html|_assignsubmission_|_attempt_2026-01-02-03-04-05|7-42 - | - |Sep 5, 2025 905 AM){1,7}", 1..6
        )) {
            check_names(names);
        }
    }
}
