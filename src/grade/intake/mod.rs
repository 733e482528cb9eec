//! From a download to its students. It only says whose files are whose.

mod blackboard;
mod brightspace;
mod canvas;
mod classroom;
mod git;
mod layouts;
pub(super) mod moodle;
mod student;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub(crate) use self::classroom::Roster;
pub(crate) use self::layouts::Layout;
pub(crate) use self::student::Student;
#[cfg(any(test, fuzzing))]
pub(crate) use self::{git::check_git_objects, layouts::check_names};
use super::GradingFolder;
use crate::archive::{self, Budget};
use crate::build::{Entry, Languages};
use crate::text::{Cannot, is_ignored_name, join_words, natural_order, show_path};

/// Names that start with one of these are skipped without a warning.
const SILENTLY_IGNORED: [&str; 5] = ["._", ".~lock.", ".DS_Store", ".git", "__MACOSX"];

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
    /// Real paths that are nobody's work even where they lie among it, such as the suite.
    pub foreign: Vec<PathBuf>,
    pub languages: Languages,
    /// The layout that the user named, in the place of a guess.
    pub layout: Option<Layout>,
    pub roster: Option<Roster>,
}

impl Class {
    pub(crate) fn read(download: &Path, context: &IntakeContext<'_>) -> Result<Self> {
        let is_zip = !download.is_dir();
        let mut folder = download.canonicalize()?;
        if is_zip {
            folder = context.scratch.join("download");
            let unpacked =
                archive::unpack_with_dead_links(download, &folder, &mut { Budget::SUITE });
            unpacked.context("the submissions must be a folder or a zip")?;
        }
        let mut warnings = Vec::new();
        let mut entries = top_level(&folder, context, &mut warnings)?;
        while let [only] = &entries[..]
            && only.is_folder()
            && !context.layout.unwrap_or_else(|| layouts::of(&entries)).fits(&only.name)
        {
            let inner = top_level(&only.path, context, &mut Vec::new())?;
            // Else the folder is the one student's own.
            let is_class = match context.layout.unwrap_or_else(|| layouts::of_most_names(&inner)) {
                Layout::Classroom => inner.iter().any(|entry| git::is_repository(&entry.path)),
                layout => layout != Layout::Plain,
            };
            let is_wrapper = is_zip && (inner.len() > 1 || inner.iter().any(Entry::is_folder));
            if !(is_class || is_wrapper) {
                break;
            }
            entries = top_level(&only.path, context, &mut warnings)?;
        }
        let layout = layouts::choose(context.layout, &entries, &mut warnings)?;
        let roster = context.roster.as_ref().filter(|_| !entries.is_empty());
        let mut students =
            layouts::students(layout, entries, &context.languages, roster, &mut warnings)?;
        ensure!(
            !students.is_empty(),
            "{} holds no submission; give the course system's download, or a folder with a file, \
             folder or zip for each student",
            show_path(download)
        );
        students.sort_by(|a, b| natural_order(&a.name, &b.name).then(natural_order(&a.id, &b.id)));
        student::name_files(&mut students);
        let absent = roster.map(|roster| roster.absent(&students)).unwrap_or_default();
        Ok(Self { layout, students, absent, warnings })
    }

    /// Gives a row to a student who handed in nothing. It comes last, so no shard's part changes.
    pub(super) fn add(&mut self, student: Student) -> &Student {
        self.absent.retain(|absent| absent.id != student.id);
        self.students.push(student);
        student::name_files(&mut self.students);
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
    let plain = join_words(text, |it| !it.is_alphanumeric() && !",-".contains(it), " ");
    let plain = String::from_iter(plain.trim_start_matches([',', '-', ' ']).chars().take(50));
    if plain.is_empty() { "student".to_owned() } else { plain }
}

fn top_level(
    folder: &Path,
    context: &IntakeContext<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Entry>> {
    let mut entries = Entry::list(folder).cannot("read", folder)?;
    entries.retain(|Entry { name, path }| {
        if SILENTLY_IGNORED.iter().any(|start| name.starts_with(start))
            || context.foreign.contains(path)
        {
            return false;
        }
        let reason = if GradingFolder::is_in(path) {
            "is a grading folder"
        } else if context.foreign.iter().any(|foreign| foreign.starts_with(path)) {
            "holds the suite, the gradebook or --out"
        } else if let Some(rest) = name.strip_prefix('.') {
            // Rosters give a lone dot for the missing half of a name.
            if (layouts::names_student(name) || rest.starts_with(' ')) && !is_ignored_name(rest) {
                return true;
            }
            "is hidden"
        } else if is_ignored_name(name) && !layouts::names_student(name) {
            "looks like a backup or a system's own file"
        } else {
            return true;
        };
        warnings.push(format!("{name} {reason}, so it is not taken for a student"));
        false
    });
    Ok(entries)
}
