//! Gathering a program's files, as a compiler should see them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::java;
use super::languages::{Language, Languages};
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
        let (folder, language, units, others) = if origin.is_dir() {
            let names = files_below(&origin)?;
            let language = language_of_folder(&names, languages)?;
            let is_unit = |name: &PathBuf| {
                languages.of(name).is_some_and(|own| {
                    own.name == language.name || (own.name == "c" && language.name == "cpp")
                })
            };
            let is_scripted = language.extensions.is_empty();
            let (units, mut others): (Vec<_>, Vec<_>) =
                names.into_iter().partition(|name| is_scripted || is_unit(name));
            others.retain(|name| Self::is_companion(name));
            (origin.as_path(), language, units, others)
        } else {
            let known = || {
                Vec::from_iter(
                    languages
                        .all
                        .iter()
                        .flat_map(|language| &language.extensions)
                        .map(|extension| format!(".{extension}")),
                )
                .join(" ")
            };
            let language = languages.of(path).with_context(|| {
                format!(
                    "it is not a binary, has no #! line, and its name ends in none of {}",
                    known()
                )
            })?;
            (
                origin.parent().unwrap_or(&origin),
                language,
                Vec::from_iter(origin.file_name().map(PathBuf::from)),
                Vec::new(),
            )
        };
        let mut sources = Self {
            origin: origin.clone(),
            files: BTreeMap::new(),
            read_from: Vec::new(),
            units,
            main: PathBuf::new(),
            class: "Main".to_owned(),
            were_changed: false,
            reaches_outside: false,
        };
        sources.read(
            folder,
            [sources.units.clone(), others].concat(),
            !language.extensions.is_empty(),
        )?;
        if language.run.iter().any(|word| word.contains("{class}")) {
            sources.arrange_java()?;
        }
        sources.main = match language
            .compile
            .iter()
            .chain(&language.run)
            .any(|word| word.contains("{main}"))
        {
            true => sources.find_main(language)?,
            false => sources.units[0].clone(),
        };
        Ok((language, sources))
    }

    /// Whether a file that no compiler is given belongs to the program all the same.
    pub(crate) fn is_companion(name: &Path) -> bool {
        is_header(name) || name.ends_with("package.json")
    }

    /// Reads `pending`, and the headers in or below `folder` that they include.
    fn read(&mut self, folder: &Path, mut pending: Vec<PathBuf>, is_text: bool) -> Result<()> {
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
                match candidates.find(|header| is_header(header) && folder.join(header).is_file()) {
                    Some(header) => pending.push(header),
                    None => self.reaches_outside |= is_quoted,
                }
            }
            self.read_from.push(folder.join(&name));
            self.files.insert(name, bytes);
        }
        Ok(())
    }

    fn find_main(&self, language: &Language) -> Result<PathBuf> {
        let is_named = |unit: &&PathBuf| {
            unit.file_stem().is_some_and(|stem| {
                ["main", "__main__", "index"].iter().any(|name| stem.eq_ignore_ascii_case(name))
            })
        };
        let has_entry = |unit: &&PathBuf| contains(&self.files[*unit], language.entry);
        let is_imported = |unit: &PathBuf| {
            let stem = unit.file_stem().unwrap_or_default().to_string_lossy();
            let forms = [
                format!("import {stem}"),
                format!("from {stem} "),
                format!("./{stem}"),
                format!("mod {stem}"),
            ];
            self.files
                .iter()
                .any(|(other, text)| other != unit && forms.iter().any(|form| contains(text, form)))
        };
        let units = || self.units.iter();
        let choices: [Vec<&PathBuf>; 4] = [
            units().collect(),
            units().filter(is_named).collect(),
            units().filter(|unit| !is_imported(unit)).collect(),
            units().filter(has_entry).collect(),
        ];
        let main = choices.iter().find(|choice| choice.len() == 1).map(|choice| choice[0].clone());
        main.with_context(|| {
            format!(
                "cannot tell which of {} starts the program; call that one main.{}",
                list(units()),
                language.extensions[0]
            )
        })
    }

    fn arrange_java(&mut self) -> Result<()> {
        let mut main_classes = BTreeSet::new();
        let mut public_mains = Vec::new();
        for unit in &mut self.units {
            let outline = java::outline(&String::from_utf8_lossy(&self.files[unit]));
            let proper =
                outline.public_class.as_ref().map_or(unit.with_extension("java"), |class| {
                    unit.with_file_name(format!("{class}.java"))
                });
            if !self.files.contains_key(&proper)
                && let Some(text) = self.files.remove(unit)
            {
                self.files.insert(proper.clone(), text);
                *unit = proper;
            }
            public_mains.extend(
                outline
                    .main_classes
                    .iter()
                    .filter(|class| class.rsplit('.').next() == outline.public_class.as_deref())
                    .cloned(),
            );
            main_classes.extend(outline.main_classes);
        }
        let all = Vec::from_iter(main_classes);
        let named_main =
            all.iter().filter(|class| class.rsplit('.').next() == Some("Main")).cloned().collect();
        match [&all, &named_main, &public_mains].into_iter().find(|choice| choice.len() == 1) {
            Some(choice) => self.class = choice[0].clone(),
            // The compiler or the JVM will say what is wrong.
            None if all.is_empty() => {}
            None => bail!(
                "cannot tell which of the classes {} starts the program; call that one Main",
                all.join(", ")
            ),
        }
        Ok(())
    }

    pub(crate) fn includes(&self, header: &str) -> bool {
        self.files
            .values()
            .flat_map(|text| includes(text))
            .any(|(included, _)| Path::new(included).ends_with(header))
    }

    /// The files that the source seems to open by name, for reading and for writing.
    pub(crate) fn opened_files(&self) -> (Option<&str>, Option<&str>) {
        const CALLS: [&str; 7] = [
            "open(",
            "ifstream",
            "ofstream",
            "FileReader(",
            "FileInputStream(",
            "FileWriter(",
            "readFileSync(",
        ];
        let lines = self
            .units
            .iter()
            .filter_map(|unit| str::from_utf8(&self.files[unit]).ok())
            .flat_map(str::lines);
        let (mut input, mut output) = (None, None);
        let mut is_local_only = false;
        for line in lines.map(str::trim) {
            if line.starts_with('#') || line.starts_with("//") {
                is_local_only =
                    line.starts_with("#if") || (is_local_only && !line.starts_with("#endif"));
                continue;
            }
            for statement in line.split(';').filter(|_| !is_local_only) {
                let Some(call) = CALLS.iter().find_map(|call| statement.find(call)) else {
                    continue;
                };
                let name = statement[call..]
                    .split(['"', '\''])
                    .nth(1)
                    .filter(|name| name.contains('.') && !name.starts_with('/'));
                let writes = ["\"w", "'w", "ofstream", "Writer("]
                    .iter()
                    .any(|sign| statement.contains(sign));
                let slot = if writes { &mut output } else { &mut input };
                *slot = slot.or(name);
            }
        }
        (input, output)
    }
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
        if entry.path().is_file() {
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

/// The names in `#include` lines, and whether each is in quotes.
fn includes(text: &[u8]) -> impl Iterator<Item = (&str, bool)> {
    text.split(|&byte| byte == b'\n').filter_map(|line| {
        let named = line
            .trim_ascii()
            .strip_prefix(b"#")?
            .trim_ascii()
            .strip_prefix(b"include")?
            .trim_ascii();
        let name = named.get(1..)?.split(|byte| b"\">".contains(byte)).next()?;
        Some((str::from_utf8(name).ok()?, named[0] == b'"'))
    })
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

fn contains(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

fn list<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> String {
    Vec::from_iter(paths.map(|path| show_path(path))).join(", ")
}
