//! From a download to its students. It only says whose files are whose.

mod blackboard;
mod canvas;
mod layouts;
mod student;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub(crate) use self::layouts::Layout;
#[cfg(any(test, fuzzing))]
pub(crate) use self::layouts::check_names;
pub(crate) use self::student::Student;
use super::Store;
use crate::archive::{self, Budget};
use crate::build::{Entry, Languages};
use crate::text::{is_ignored_name, natural_order, show_path};

/// Names that start with one of these are skipped without a warning.
const SILENTLY_IGNORED: [&str; 5] = ["._", ".~lock.", ".DS_Store", ".git", "__MACOSX"];

pub(crate) struct Class {
    pub layout: Layout,
    /// In the same order on every machine.
    pub students: Vec<Student>,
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
            let is_class = context.layout.unwrap_or_else(|| layouts::of_most_names(&inner))
                != Layout::Plain
                || (is_zip && (inner.len() > 1 || inner.iter().any(Entry::is_folder)));
            if !is_class {
                break;
            }
            entries = top_level(&only.path, context, &mut warnings)?;
        }
        let layout = layouts::choose(context.layout, &entries, &mut warnings)?;
        let mut students = layouts::students(layout, entries, &context.languages, &mut warnings);
        ensure!(
            !students.is_empty(),
            "{} holds no submission; give the course system's download, or a folder with a file, \
             folder or zip for each student",
            show_path(download)
        );
        students.sort_by(|a, b| natural_order(&a.name, &b.name).then(natural_order(&a.id, &b.id)));
        student::name_files(&mut students);
        Ok(Self { layout, students, warnings })
    }
}

fn top_level(
    folder: &Path,
    context: &IntakeContext<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Entry>> {
    let mut entries =
        Entry::list(folder).with_context(|| format!("cannot read {}", show_path(folder)))?;
    entries.retain(|Entry { name, path }| {
        if SILENTLY_IGNORED.iter().any(|start| name.starts_with(start))
            || context.foreign.contains(path)
        {
            return false;
        }
        let reason = if Store::is_in(path) {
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
            "looks like a backup or a system's litter"
        } else {
            return true;
        };
        warnings.push(format!("{name} {reason}, so it is not taken for a student"));
        false
    });
    Ok(entries)
}
