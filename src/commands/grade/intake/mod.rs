//! From a download to its students. It only says whose files are whose.

mod blackboard;
mod brightspace;
mod canvas;
mod classroom;
mod download;
mod git;
mod layouts;
pub(super) mod moodle;
mod roster;
mod student;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::files::{join_words, natural_order, show_path};
use crate::program::Languages;

#[cfg(any(test, fuzzing))]
pub(crate) use self::git::check_git_objects;
pub(crate) use self::layouts::Layout;
#[cfg(any(test, fuzzing))]
pub(crate) use self::layouts::check_names;
pub(crate) use self::roster::Roster;
pub(crate) use self::student::Student;
pub(super) use self::student::name_files;

pub(crate) struct Class {
    pub layout: Layout,
    /// In the same order on every machine.
    pub students: Vec<Student>,
    /// Those in the roster who have no repository.
    pub absent: Vec<Student>,
    pub warnings: Vec<String>,
}

/// What reading a download needs.
pub(crate) struct IntakeContext<'a> {
    /// An empty folder that no program can read.
    pub scratch: &'a Path,
    /// Real paths of the other inputs and of the output, which may lie among the submissions.
    pub foreign: Vec<PathBuf>,
    pub languages: Languages,
    /// The layout that the user named, in the place of a guess.
    pub layout: Option<Layout>,
    pub roster: Option<Roster>,
}

impl Class {
    pub(crate) fn read(download: &Path, context: &IntakeContext<'_>) -> Result<Self> {
        let mut warnings = Vec::new();
        let mut entries = download::entries(download, context, &mut warnings)?;
        let scores = classroom::scores(&entries)
            .filter(|_| context.layout.is_none_or(|layout| layout == Layout::Classroom));
        let named = context.layout.or(scores.as_ref().map(|_| Layout::Classroom));
        let layout = layouts::choose(named, &download::without_sheets(&entries), &mut warnings)?;
        download::drop_sheets(&mut entries, layout, &mut warnings);
        let roster = match (context.roster.clone(), scores) {
            (Some(roster), Some(scores)) => Some(roster.with_teams_of(&scores)),
            (roster, scores) => roster.or(scores),
        };
        let roster = roster.as_ref().filter(|_| !entries.is_empty());
        let mut students =
            layouts::students(layout, entries, &context.languages, roster, &mut warnings)?;
        ensure!(
            !students.is_empty(),
            "{} holds no submission; give the course system's download, or a folder with a file, \
             folder or zip for each student",
            show_path(download)
        );
        students.sort_by(|a, b| natural_order(&a.name, &b.name).then(natural_order(&a.id, &b.id)));
        name_files(&mut students);
        let absent = roster.map(|roster| roster.absent(&students)).unwrap_or_default();
        Ok(Self { layout, students, absent, warnings })
    }

    /// Gives a row to a student who handed in nothing. It comes last, so no shard's part changes.
    pub(super) fn add(&mut self, student: Student) -> &Student {
        self.absent.retain(|absent| absent.id != student.id);
        self.students.push(student);
        name_files(&mut self.students);
        &self.students[self.students.len() - 1]
    }
}

/// Returns the length of the words that all names begin with.
fn shared_start(names: &[&str], joint: char) -> usize {
    let first = names.first().copied().unwrap_or_default();
    let mut ends = first.rmatch_indices(joint).map(|(at, _)| at + 1);
    ends.find(|&end| names.iter().all(|name| name.starts_with(&first[..end]))).unwrap_or(0)
}

/// Returns the text without anything that means something to an importer, a shell or a file system.
fn name_in_zip(text: &str) -> String {
    let plain = join_words(
        text,
        |character| !character.is_alphanumeric() && !",-".contains(character),
        " ",
    );
    let plain = String::from_iter(plain.trim_start_matches([',', '-', ' ']).chars().take(50));
    if plain.is_empty() { "student".to_owned() } else { plain }
}
