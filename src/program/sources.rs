//! A program's files, as a compiler should see them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use encoding_rs::Encoding;

use super::references::{Syntax, any_names, includes};
use super::resolve::{Resolution, SourceFile, WholeFolder};
use super::{Language, java};
use crate::check::trace::OwnFile;
use crate::files::{Content, Stamps, detect_encoding, folder_of};

#[derive(Clone, Default)]
pub(crate) struct Sources {
    /// The user's own file or folder that was named, as an absolute path.
    pub(super) origin: Option<PathBuf>,
    /// By their paths in the build folder. Source text is UTF-8.
    pub(super) files: BTreeMap<PathBuf, Vec<u8>>,
    pub(super) read_from: Vec<PathBuf>,
    /// The names that the author gave, by the paths in the build folder. The suite's files are not
    /// among them, since students may not be meant to read those.
    own_names: BTreeMap<PathBuf, String>,
    /// The files to name to the compiler.
    pub(super) units: Vec<PathBuf>,
    pub(super) main: PathBuf,
    /// The class that Java starts.
    pub(super) class: String,
    /// The files would not work where they are, as one was re-encoded or moved.
    pub(super) were_changed: bool,
    /// The first file whose encoding had to be guessed, and the guess.
    pub guessed_encoding: Option<(String, &'static Encoding)>,
    /// The names in its `#include` lines, and whether each is in quotes.
    includes: Vec<(String, bool)>,
    /// The folders of the suite's own headers.
    pub(super) header_folders: BTreeSet<String>,
    /// What leads the compiler to the headers that came from outside its folder.
    pub(super) header_flags: Vec<OsString>,
    /// It declares libraries that were not found.
    pub(super) may_lack_libraries: bool,
    /// The data that it finds in its working folder.
    pub(super) working_data: BTreeMap<PathBuf, Vec<u8>>,
}

impl Sources {
    /// `encoding` is the stated one of the sources that are not UTF-8.
    pub(super) fn new(
        resolution: &Resolution,
        main: &str,
        language: &Language,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self> {
        let Resolution { files, data, provided, origin, .. } = resolution;
        let is_code = |file: &&SourceFile| file.language.is_some() || file.is_companion();
        let is_kept = |file: &&SourceFile| !file.is_replaced_by(provided);
        let files =
            Vec::from_iter(files.iter().filter(is_kept).chain(provided.iter().filter(is_code)));
        let data = data.iter().filter(is_kept).chain(provided.iter().filter(|file| !is_code(file)));
        let all = files.iter().copied().chain(data.clone()).chain(&resolution.working_data);
        let headers = provided.iter().filter(|file| file.is_companion());
        let folders = headers.filter_map(|file| Some(file.name.rsplit_once('/')?.0.to_owned()));
        let mut sources = Self {
            origin: origin.clone(),
            files: by_name(data),
            read_from: all.map(|file| file.path.clone()).collect(),
            own_names: own_names(resolution.files.iter(), provided),
            main: main.into(),
            class: "Main".to_owned(),
            may_lack_libraries: resolution.may_lack_libraries,
            header_folders: folders.collect(),
            working_data: working_data(resolution),
            ..Self::default()
        };
        for file in &files {
            let is_text = !language.extensions.is_empty();
            let bytes =
                if is_text { sources.as_utf8(file, encoding) } else { Cow::from(&file.bytes) };
            let is_moved = sources.folder().is_some_and(|folder| !folder.join(&file.name).exists());
            sources.were_changed |= is_moved || matches!(bytes, Cow::Owned(_));
            if is_text && language.syntax == Syntax::C {
                let text = String::from_utf8_lossy(&bytes);
                sources
                    .includes
                    .extend(includes(&text).map(|(name, quoted)| (name.to_owned(), quoted)));
            }
            sources.files.insert(PathBuf::from(&file.name), bytes.into_owned());
        }
        // A source that another includes must not be compiled a second time.
        let included = Vec::from_iter(sources.includes.iter().map(|(name, _)| name.clone()));
        let units = files.iter().filter(|file| {
            let is_source = file.language.as_ref().is_some_and(|own| language.builds(&own.name));
            file.name == main || (is_source && !any_names(&included, &file.name))
        });
        sources.units = units.map(|file| PathBuf::from(&file.name)).collect();
        if language.syntax == Syntax::C {
            let names = provided.iter().map(|file| &file.name);
            let libraries = names.filter(|name| name.ends_with(".o") || name.ends_with(".a"));
            sources.units.extend(libraries.map(PathBuf::from));
        }
        if language.uses("{class}") {
            sources.arrange_java()?;
        }
        Ok(sources)
    }

    /// Compilers disagree on encodings and on the BOM, so all get plain UTF-8.
    fn as_utf8<'a>(
        &mut self,
        file: &'a SourceFile,
        stated: Option<&'static Encoding>,
    ) -> Cow<'a, [u8]> {
        let bytes = &file.bytes[..];
        let encoding = match (Encoding::for_bom(bytes), stated) {
            (Some((of_bom, _)), _) => of_bom,
            _ if str::from_utf8(bytes).is_ok()
                || declares_encoding(bytes)
                || crate::files::is_binary(bytes) =>
            {
                return Cow::Borrowed(bytes);
            }
            (None, Some(stated)) => stated,
            (None, None) => {
                let guess = detect_encoding(bytes);
                self.guessed_encoding.get_or_insert((file.name.clone(), guess));
                guess
            }
        };
        Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes())
    }

    /// A whole folder, with the suite's files in it.
    pub(super) fn of_folder(resolution: &Resolution, folder: &WholeFolder) -> Self {
        let Resolution { provided, origin, .. } = resolution;
        let all = folder.files.iter().filter(|file| !file.is_replaced_by(provided)).chain(provided);
        Self {
            origin: origin.clone(),
            files: by_name(all.clone()),
            read_from: all.map(|file| file.path.clone()).collect(),
            own_names: own_names(folder.files.iter(), provided),
            working_data: working_data(resolution),
            ..Self::default()
        }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.files.iter().map(|(name, bytes)| (name.as_path(), &bytes[..]))
    }

    pub(super) fn own_files(&self) -> Vec<OwnFile<'_>> {
        let files = self.own_names.iter().filter_map(|(path, name)| {
            Some(OwnFile { built_as: path.to_str()?, name, text: self.files.get(path)? })
        });
        files.collect()
    }

    pub(super) fn working_files(&self) -> Vec<(PathBuf, Arc<Content>)> {
        let file = |(name, bytes): (&PathBuf, &Vec<u8>)| {
            (name.clone(), Arc::new(Content::Memory(bytes.clone())))
        };
        self.working_data.iter().map(file).collect()
    }

    /// One source of the judge's own.
    pub(super) fn of_text(name: PathBuf, text: &str) -> Self {
        Self {
            files: BTreeMap::from([(name.clone(), text.into())]),
            units: vec![name.clone()],
            main: name,
            class: "Main".to_owned(),
            ..Self::default()
        }
    }

    /// Whether the user's files still hold what was read from them. They are added to `stamps`.
    pub(super) fn are_still_in_place(&self, stamps: &mut Stamps) -> bool {
        let Some(folder) = self.folder() else { return false };
        self.files.iter().all(|(name, bytes)| {
            let path = folder.join(name);
            stamps.add(&path);
            std::fs::read(path).is_ok_and(|now| now == *bytes)
        })
    }

    /// Returns the user's folder that the files' names are relative to.
    pub(super) fn folder(&self) -> Option<&Path> {
        let origin = self.origin.as_deref()?;
        Some(if origin.is_dir() { origin } else { folder_of(origin) })
    }

    pub(crate) fn includes(&self, header: &str) -> bool {
        self.includes.iter().any(|(name, _)| Path::new(name).ends_with(header))
    }

    pub(crate) fn mention(&self, word: &str) -> bool {
        self.files.values().any(|text| memchr::memmem::find(text, word.as_bytes()).is_some())
    }

    pub(super) fn has_file(&self, name: &str) -> bool {
        self.files.keys().any(|file| any_names(&[name.to_owned()], &file.to_string_lossy()))
    }

    /// Whether it includes, in quotes, a file that is not among its own.
    pub(super) fn reaches_outside(&self) -> bool {
        self.includes.iter().any(|(name, is_quoted)| {
            *is_quoted && (name.starts_with("../") || !self.has_file(name))
        })
    }

    /// Names each file after its public class, and finds the class to start.
    fn arrange_java(&mut self) -> Result<()> {
        let is_alone = self.units.len() == 1;
        for unit in &mut self.units {
            let outline = java::outline(&String::from_utf8_lossy(&self.files[unit]));
            let (all, public) = (&outline.main_classes, outline.public_class.as_deref());
            let named = |name| all.iter().find(|class| class.rsplit('.').next() == name);
            match named(Some("Main")).or(named(public)).or(all.first().filter(|_| all.len() == 1)) {
                _ if *unit != self.main => {}
                Some(class) => self.class.clone_from(class),
                // The compiler or the JVM will say what is wrong.
                None if all.is_empty() => {}
                None => bail!(
                    "cannot tell which of the classes {} starts the program; call that one Main",
                    all.join(", ")
                ),
            }
            // A `main` outside any class belongs to one that is named after the file.
            let class = public.or((is_alone && all.is_empty()).then_some("Main"));
            let proper = class.map_or(unit.with_extension("java"), |class| {
                unit.with_file_name(format!("{class}.java"))
            });
            if !self.files.contains_key(&proper)
                && let Some(text) = self.files.remove(unit)
            {
                self.files.insert(proper.clone(), text);
                if let Some(name) = self.own_names.remove(unit) {
                    self.own_names.insert(proper.clone(), name);
                }
                if *unit == self.main {
                    self.main.clone_from(&proper);
                }
                *unit = proper;
            }
        }
        Ok(())
    }
}

/// Returns a source in UTF-8 without a BOM, unless it can stay as it is.
pub(super) fn in_utf8(file: &SourceFile, stated: Option<&'static Encoding>) -> Option<Vec<u8>> {
    match Sources::default().as_utf8(file, stated) {
        Cow::Owned(bytes) => Some(bytes),
        Cow::Borrowed(_) => None,
    }
}

fn own_names<'a>(
    files: impl Iterator<Item = &'a SourceFile>,
    provided: &[SourceFile],
) -> BTreeMap<PathBuf, String> {
    let own = files.filter(|file| !file.is_replaced_by(provided));
    own.map(|file| (PathBuf::from(&file.name), file.name.clone())).collect()
}

fn working_data(resolution: &Resolution) -> BTreeMap<PathBuf, Vec<u8>> {
    let Resolution { working_data, provided, .. } = resolution;
    let own = working_data.iter().filter(|file| !file.is_replaced_by(provided));
    by_name(own.chain(provided.iter().filter(|file| file.is_data())))
}

fn by_name<'a>(files: impl Iterator<Item = &'a SourceFile>) -> BTreeMap<PathBuf, Vec<u8>> {
    files.map(|file| (PathBuf::from(&file.name), file.bytes.clone())).collect()
}

/// Whether it has a `coding` line, which Python and Ruby follow by themselves.
fn declares_encoding(source: &[u8]) -> bool {
    let mut first_lines = source.split(|&byte| byte == b'\n').take(2);
    first_lines
        .any(|line| line.starts_with(b"#") && memchr::memmem::find(line, b"coding").is_some())
}
