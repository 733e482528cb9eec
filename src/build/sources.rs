//! Gathering a program's files, as a compiler should see them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::languages::{Language, Languages};
use super::scan::{contains, includes};
use super::toolchain::anchored;
use crate::model::units::{MIB, show_size};
use crate::text::show_path;

const HEADER_EXTENSIONS: [&str; 7] = ["h", "hpp", "hh", "hxx", "inc", "ipp", "tcc"];
/// Tools' folders, whose sources are not the author's.
const GENERATED: [&str; 7] =
    ["__MACOSX", "__pycache__", "target", "venv", "CMakeFiles", "node_modules", "site-packages"];
const LARGEST: u64 = 32 * MIB;

pub(crate) struct Sources {
    /// The file or folder that the user named, absolute.
    pub(super) origin: PathBuf,
    /// By their paths in the build folder. Text is UTF-8.
    pub(super) files: BTreeMap<PathBuf, Vec<u8>>,
    pub(super) read_from: Vec<PathBuf>,
    /// The files to name to the compiler.
    pub(super) units: Vec<PathBuf>,
    pub(super) main: PathBuf,
    /// The class that Java starts.
    pub(super) class: String,
    /// The files would not work where they are: one had to be re-encoded.
    pub(super) were_changed: bool,
    /// A quoted include was not found among the files.
    pub(super) reaches_outside: bool,
}

impl Sources {
    pub(super) fn gather<'a>(
        path: &Path,
        languages: &'a Languages,
    ) -> Result<(&'a Language, Self)> {
        let origin = anchored(path);
        let (language, units, others) = if origin.is_dir() {
            sort_folder(&origin, languages)?
        } else {
            let language = languages.of(path).with_context(|| {
                let known = languages.all.iter().flat_map(|language| &language.extensions);
                let known = String::from_iter(known.map(|extension| format!(" .{extension}")));
                format!("it is not a binary, has no #! line, and its name ends in none of{known}; give its command with -c")
            })?;
            (language, Vec::from_iter(origin.file_name().map(PathBuf::from)), Vec::new())
        };
        let pending = [units.clone(), others].concat();
        let mut sources = Self {
            origin,
            files: BTreeMap::new(),
            read_from: Vec::new(),
            units,
            main: PathBuf::new(),
            class: "Main".to_owned(),
            were_changed: false,
            reaches_outside: false,
        };
        sources.read(pending, !language.extensions.is_empty())?;
        let uses = |name: &str| {
            language.compile.iter().chain(&language.run).any(|word| word.contains(name))
        };
        if uses("{class}") {
            sources.arrange_java()?;
        }
        sources.main =
            if uses("{main}") { sources.find_main(language)? } else { sources.units[0].clone() };
        Ok((language, sources))
    }

    /// The folder that the files' names are relative to.
    pub(super) fn folder(&self) -> &Path {
        self.origin.parent().filter(|_| !self.origin.is_dir()).unwrap_or(&self.origin)
    }

    /// Whether a file that no compiler is given belongs to the program all the same.
    pub(crate) fn is_companion(name: &Path) -> bool {
        is_header(name) || name.ends_with("package.json")
    }

    /// Reads `pending`, and the headers in or below their folder that they include.
    fn read(&mut self, mut pending: Vec<PathBuf>, is_text: bool) -> Result<()> {
        let folder = &self.folder().to_owned();
        let mut total = 0;
        while let Some(name) = pending.pop() {
            if self.files.contains_key(&name) {
                continue;
            }
            let unreadable = || format!("cannot read {}", show_path(&name));
            total += folder.join(&name).metadata().with_context(unreadable)?.len();
            ensure!(total <= LARGEST, "the sources are larger than {}", show_size(LARGEST));
            let mut bytes = fs::read(folder.join(&name)).with_context(unreadable)?;
            if is_text && let Cow::Owned(text) = as_utf8(&bytes) {
                (bytes, self.were_changed) = (text, true);
            }
            for (included, is_quoted) in includes(&bytes) {
                let places = [name.parent().unwrap_or(Path::new("")), Path::new("")];
                let mut candidates =
                    places.into_iter().filter_map(|place| within(&place.join(included)));
                let is_own = |file: &PathBuf| {
                    self.units.contains(file)
                        || (is_header(file) && is_what_it_seems(&folder.join(file)))
                };
                match candidates.find(is_own) {
                    Some(file) => {
                        // A source that another includes must not be compiled a second time.
                        if self.units.len() > 1 && file != name {
                            self.units.retain(|unit| *unit != file);
                        }
                        pending.push(file);
                    }
                    None => self.reaches_outside |= is_quoted,
                }
            }
            self.read_from.push(folder.join(&name));
            self.files.insert(name, bytes);
        }
        Ok(())
    }
}

/// A folder's language, the files to compile, and those that go with them.
fn sort_folder<'a>(
    folder: &Path,
    languages: &'a Languages,
) -> Result<(&'a Language, Vec<PathBuf>, Vec<PathBuf>)> {
    let mut names = files_below(folder)?;
    let is_code = |name: &Path| is_header(name) || languages.of(name).is_some();
    names.retain(|name| {
        is_what_it_seems(&folder.join(name)) && (is_code(name) || !folder.join(name).is_symlink())
    });
    let language = language_of_folder(&names, languages)?;
    let is_own =
        |own: &Language| own.name == language.name || (own.name == "c" && language.name == "cpp");
    let is_unit =
        |name: &PathBuf| language.extensions.is_empty() || languages.of(name).is_some_and(is_own);
    let (units, mut others): (Vec<_>, Vec<_>) = names.into_iter().partition(is_unit);
    others.retain(|name| Sources::is_companion(name));
    Ok((language, units, others))
}

/// The judge copies files outside the sandbox, so a header must not be a link to an answer.
fn is_what_it_seems(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real.is_file() && real.extension() == path.extension())
}

fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_own = |name: &std::ffi::OsStr| {
        !name.as_encoded_bytes().starts_with(b".")
            && !GENERATED.iter().any(|generated| name == *generated)
    };
    let mut names = Vec::new();
    for entry in walkdir::WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| is_own(entry.file_name()))
    {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            names.push(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(names)
}

fn language_of_folder<'a>(names: &[PathBuf], languages: &'a Languages) -> Result<&'a Language> {
    if names.iter().any(|name| name == Path::new("build")) {
        return Ok(&languages.scripted);
    }
    let mut found: BTreeMap<&str, &Language> = names
        .iter()
        .filter_map(|name| languages.of(name))
        .map(|language| (language.name.as_str(), language))
        .collect();
    if found.contains_key("cpp") {
        found.remove("c");
    }
    let mixed = Vec::from_iter(found.keys().copied()).join(", ");
    ensure!(found.len() < 2, "it holds sources in several languages ({mixed}); keep those of one");
    found.into_values().next().context("it holds no source file in a known language")
}

/// Compilers disagree on encodings and on the BOM, so all get plain UTF-8.
fn as_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let declares_encoding = bytes
        .split(|&byte| byte == b'\n')
        .take(2)
        .any(|line| line.starts_with(b"#") && contains(line, "coding"));
    if encoding_rs::Encoding::for_bom(bytes).is_none()
        && (declares_encoding || str::from_utf8(bytes).is_ok())
    {
        return Cow::Borrowed(bytes);
    }
    Cow::Owned(crate::text::guess_encoding(bytes).decode(bytes).0.into_owned().into_bytes())
}

/// The path without `.` and `..`, unless it leaves the folder that it is relative to.
fn within(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::new(), |mut plain, component| match component {
        Component::Normal(name) => Some(plain.join(name)),
        Component::CurDir => Some(plain),
        Component::ParentDir => plain.pop().then_some(plain),
        _ => None,
    })
}

fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        HEADER_EXTENSIONS.iter().any(|header| extension.eq_ignore_ascii_case(header))
    })
}
