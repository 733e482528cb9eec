//! From a download to its students, each with a program or the reason why there is none.

mod aside;
mod blackboard;
mod canvas;
mod files;
mod layouts;
mod program;
mod rivals;
mod submission;
mod versions;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

pub(crate) use self::layouts::Layout;
#[cfg(any(test, fuzzing))]
pub(crate) use self::layouts::check_names;
pub(crate) use self::submission::{CannotLayOut, Submission};
use super::Store;
use crate::archive::{self, Budget};
use crate::build::Languages;
use crate::model::units::{is_number, some_of};
use crate::run::Cancel;
use crate::text::is_ignored_name;
use crate::text::natural_order;
use crate::text::{guess_encoding, show_path};

/// Bytes of a name, and of an id, in the name of a file.
const LONGEST_NAME_PART: usize = 60;
/// How the names start that are passed over without a word.
const SILENTLY_IGNORED: [&str; 5] = ["._", ".~lock.", ".DS_Store", ".git", "__MACOSX"];

pub(crate) struct Class {
    pub layout: Layout,
    /// In the same order on every machine.
    pub students: Vec<Student>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Student {
    pub name: String,
    pub id: String,
    /// Only Canvas tells.
    pub is_late: Option<bool>,
    /// What their feedback and their folder of sources are called; unique in the class.
    pub file_name: String,
    /// What they handed in last, under its original names.
    handed_in: Vec<Entry>,
    /// Choices made for them that the teacher should know of.
    notes: Vec<String>,
}

/// A file, folder or link, and what to call it.
#[derive(Clone, Debug)]
struct Entry {
    name: String,
    path: PathBuf,
}

/// What opening submissions takes.
pub(crate) struct IntakeContext<'a> {
    /// An empty folder that no program can read.
    pub scratch: &'a Path,
    /// Real paths that are nobody's work even where they lie among it, such as the suite.
    pub foreign: Vec<PathBuf>,
    pub languages: Languages,
    pub cancel: &'a Cancel,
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
            && is_folder(&only.path)
            && layouts::of(&entries) == Layout::Plain
        {
            let inner = top_level(&only.path, context, &mut Vec::new())?;
            // Else the folder is the one student's own.
            let is_class = layouts::by_names(&inner) != Layout::Plain
                || (is_zip && (inner.len() > 1 || inner.iter().any(|one| is_folder(&one.path))));
            if !is_class {
                break;
            }
            entries = top_level(&only.path, context, &mut warnings)?;
        }
        let layout = layouts::of(&entries);
        let mut students = layouts::students(layout, entries, &context.languages, &mut warnings);
        ensure!(
            !students.is_empty(),
            "{} holds no submission; give the course system's download, or a folder with a file, \
             folder or zip for each student",
            show_path(download)
        );
        students.sort_by(|a, b| natural_order(&a.name, &b.name).then(natural_order(&a.id, &b.id)));
        name_files(&mut students);
        Ok(Self { layout, students, warnings })
    }
}

impl Student {
    /// Tells apart two students of one name.
    pub(crate) fn label(&self) -> String {
        if self.id_adds_nothing() {
            return self.name.clone();
        }
        format!("{} ({})", self.name, self.id)
    }

    fn id_adds_nothing(&self) -> bool {
        self.id.is_empty() || self.id == self.name
    }
}

fn top_level(
    folder: &Path,
    context: &IntakeContext<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Entry>> {
    let mut entries = list(folder).with_context(|| format!("cannot read {}", show_path(folder)))?;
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

/// A folder's entries, in the order of their names.
fn list(folder: &Path) -> std::io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = as_text(entry.file_name().as_encoded_bytes()).nfc().collect();
        entries.push(Entry { name, path: entry.path() });
    }
    entries.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
    Ok(entries)
}

fn as_text(bytes: &[u8]) -> String {
    str::from_utf8(bytes)
        .map_or_else(|_| guess_encoding(bytes).decode(bytes).0.into_owned(), str::to_owned)
}

/// A link to a folder is none.
fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

fn few(items: &[impl AsRef<str>]) -> String {
    some_of(items.iter().map(AsRef::as_ref), 5)
}

/// The names are safe in a shell and on any system, also on one that ignores case.
fn name_files(students: &mut [Student]) {
    let safe = |text: &str| {
        let is_safe = |character: char| character.is_alphanumeric() || "-.".contains(character);
        let text = text.replace(|character| !is_safe(character), "_");
        let text = text.trim_matches(['-', '.', '_']);
        let end = (0..=LONGEST_NAME_PART).rfind(|&end| text.is_char_boundary(end));
        let text = &text[..end.unwrap_or(0)];
        if text.is_empty() { "student".to_owned() } else { text.to_owned() }
    };
    let mut taken = HashSet::new();
    for student in students {
        let mut plain = safe(&student.name);
        if !student.id_adds_nothing() && !plain.split('_').any(|word| word == student.id) {
            plain = format!("{plain}_{}", safe(&student.id));
        }
        student.file_name = plain.clone();
        for number in 2.. {
            if taken.insert(student.file_name.to_lowercase()) {
                break;
            }
            student.file_name = format!("{plain}+{number}");
        }
    }
}
