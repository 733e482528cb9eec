//! A file that was handed in: first by its name and path, then with its content.

use std::fs;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

pub(super) use crate::files::text::names::{
    extension, file_name, folder_name, has_word, is_header, stem,
};
use crate::files::{ProgramKind, clean, decode_any, program_kind};
use crate::model::Diagnostic;
use crate::model::units::MIB;
use crate::program::project::BuildSystem;
use crate::program::references::{self, Syntax};
use crate::program::{Language, Languages, java};

/// A file, folder or link, and what to call it.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: String,
    pub path: PathBuf,
}

#[derive(Clone)]
pub(crate) struct SourceFile {
    /// Its path within the program.
    pub name: String,
    /// Where it was read from. A file from a zip is no longer there.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// A header, a script, a binary or data has none.
    pub language: Option<Language>,
}

impl Entry {
    /// Returns a folder's entries in the order of their names.
    pub(crate) fn list(folder: &Path) -> std::io::Result<Vec<Self>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = decode_any(entry.file_name().as_encoded_bytes()).nfc().collect();
            entries.push(Self { name, path: entry.path() });
        }
        entries.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
        Ok(entries)
    }

    pub(crate) fn renamed(&self, name: impl Into<String>) -> Self {
        Self { name: name.into(), path: self.path.clone() }
    }

    pub(super) fn within(self, folder: &Self) -> Self {
        Self { name: format!("{}/{}", folder.name, self.name), ..self }
    }

    /// A link to a folder does not count as one.
    pub(crate) fn is_folder(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
    }

    /// Opening anything else could follow a link, or wait for ever on a pipe.
    pub(crate) fn is_plain_file(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
    }

    pub(crate) fn program_kind(&self) -> Option<ProgramKind> {
        self.is_plain_file().then(|| program_kind(&self.path))?
    }

    pub(super) fn size(&self) -> u64 {
        self.path.metadata().map_or(0, |metadata| metadata.len())
    }

    pub(super) fn is_large(&self) -> bool {
        self.size() >= MIB
    }

    /// Returns its text for a quick look, or nothing if it is large.
    pub(crate) fn text(&self) -> String {
        let bytes = (!self.is_large()).then(|| fs::read(&self.path).ok()).flatten();
        String::from_utf8_lossy(&clean(&bytes.unwrap_or_default())).into_owned()
    }

    pub(super) fn has_content(&self) -> bool {
        self.is_large() || !self.text().trim_ascii().is_empty()
    }

    pub(super) fn read(&self, language: Option<&Language>) -> Result<SourceFile, Diagnostic> {
        let Self { name, path } = self.clone();
        let bytes = fs::read(&path).map_err(|error| format!("cannot read {name}: {error}"))?;
        Ok(SourceFile { name, path, bytes, language: language.cloned() })
    }

    /// Returns the paths that it imports or includes.
    pub(super) fn references(&self, languages: &Languages) -> Vec<String> {
        let syntax = languages.of(self.name.as_ref()).map_or(Syntax::C, |language| language.syntax);
        references::of(syntax, &self.name, &self.text())
    }
}

impl SourceFile {
    pub(in crate::program) fn text(&self) -> String {
        String::from_utf8_lossy(&clean(&self.bytes)).into_owned()
    }

    pub(super) fn is_blank(&self) -> bool {
        clean(&self.bytes).trim_ascii().is_empty()
    }

    /// Whether one of `provided` takes its place, or that of a folder on its path.
    pub(in crate::program) fn is_replaced_by(&self, provided: &[Self]) -> bool {
        let clashes = |one: &str, other: &str| {
            Path::new(one).starts_with(other) || Path::new(other).starts_with(one)
        };
        let proper = if provided.is_empty() { String::new() } else { self.proper_name() };
        provided.iter().any(|file| clashes(&file.name, &self.name) || file.name == proper)
    }

    /// Whether it is neither code nor anything that builds take or make.
    pub(in crate::program) fn is_data(&self) -> bool {
        self.language.is_none() && is_data(&self.name)
    }

    pub(in crate::program) fn is_companion(&self) -> bool {
        self.language.is_none() && is_companion(&self.name)
    }

    /// A file without a language may be a header, so it is read as C.
    pub(super) fn syntax(&self) -> Syntax {
        self.language.as_ref().map_or(Syntax::C, |language| language.syntax)
    }

    pub(in crate::program) fn references(&self) -> Vec<String> {
        references::of(self.syntax(), &self.name, &self.text())
    }

    /// Returns the name by which other files know it. Course systems rename Java files freely.
    pub(in crate::program) fn proper_name(&self) -> String {
        let class =
            (self.syntax() == Syntax::Java).then(|| java::outline(&self.text()).public_class);
        let folder = folder_name(&self.name);
        class.flatten().map_or_else(|| self.name.clone(), |class| format!("{folder}{class}.java"))
    }
}

/// Whether a file that no compiler is given belongs to the program all the same.
pub(super) fn is_companion(name: &str) -> bool {
    is_header(name) || file_name(name) == "package.json"
}

/// Whether a file that is no source may be data, as far as its name tells.
pub(super) fn is_data(name: &str) -> bool {
    !is_companion(name)
        && !["o", "a", "so", "class", "jar", "pyc", "exe", "cmake"].contains(&&*extension(name))
        && BuildSystem::of(file_name(name)).is_none()
}

/// Returns the folder that all of `names` lie in, with its closing slash.
pub(super) fn common_folder<'a>(mut names: impl Iterator<Item = &'a str> + Clone) -> &'a str {
    let first = names.next().unwrap_or_default();
    let mut folders = first.rmatch_indices('/').map(|(end, _)| &first[..=end]);
    folders.find(|folder| names.clone().all(|name| name.starts_with(folder))).unwrap_or_default()
}
