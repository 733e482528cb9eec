//! A program that is named by one source file, and the files beside or below it that it uses.
//!
//! Its folder may hold other solutions, cases and private files, so nothing is taken that the
//! sources do not ask for, and nothing that is not code.

use std::path::{Component, Path, PathBuf};

use super::declared_names::{DeclaredNames, needed};
use super::file::{Entry, SourceFile, extension, file_name, is_header, stem};
use super::listing::{Owner, real_file};
use super::selection::check_size;
use super::standard_names::is_standard;
use super::{ChosenProgram, MOST_FILES, Resolution, node_modules};
use crate::files::{decode_any, folder_of};
use crate::model::Diagnostic;
use crate::program::references::{self, Syntax, any_names, defines_main};
use crate::program::{Language, Languages, java};

/// Takes the source at the absolute `path`.
pub(super) fn resolve_file(
    path: &Path,
    language: &Language,
    languages: &Languages,
    owner: Owner<'_>,
) -> Result<(Resolution, ChosenProgram), Diagnostic> {
    let name = decode_any(path.file_name().unwrap_or_default().as_encoded_bytes());
    let main = Entry { name: name.clone(), path: path.to_owned() };
    check_size(&[&main])?;
    let files = vec![main.read(Some(language))?];
    let found = Resolution { files, origin: Some(path.to_owned()), ..Resolution::default() };
    let mut search = FileSearch { folder: folder_of(path), language, languages, owner, found };
    match language.syntax {
        Syntax::Package => search.follow_declared_names()?,
        _ => search.follow_references()?,
    }
    Ok((search.found, ChosenProgram::in_language(language, name)))
}

struct FileSearch<'a> {
    folder: &'a Path,
    language: &'a Language,
    languages: &'a Languages,
    owner: Owner<'a>,
    /// The first of its files is the one that was named.
    found: Resolution,
}

impl FileSearch<'_> {
    fn follow_references(&mut self) -> Result<(), Diagnostic> {
        let (syntax, mut all) = (self.language.syntax, Vec::new());
        let mut next = 0;
        while let Some(file) = self.found.files.get(next).filter(|_| next < MOST_FILES) {
            let (name, text) = (file.name.clone(), file.text());
            let references = references::of(syntax, &name, &text);
            for reference in &references {
                match syntax {
                    Syntax::Java => self.follow_class(&text, reference)?,
                    _ => self.follow_path(&name, reference)?,
                }
            }
            all.extend(references);
            next += 1;
        }
        if syntax == Syntax::JavaScript {
            self.add_packages(&all)?;
        }
        Ok(())
    }

    /// Looks for `reference` beside the file `from`, and then beside the main file.
    fn follow_path(&mut self, from: &str, reference: &str) -> Result<(), Diagnostic> {
        let places = [folder_of(from.as_ref()), Path::new("")];
        for entry in places.map(|place| self.entry(&place.join(reference))).into_iter().flatten() {
            if !self.is_code(&entry) {
                continue;
            }
            let module = entry.name.split(['/', '.']).next().unwrap_or_default();
            if is_standard(self.language.syntax, module) {
                self.leave_out(&entry.name);
            } else if self.add(&entry, None)? && is_header(&entry.name) {
                self.add_implementation(&entry.name)?;
            }
        }
        Ok(())
    }

    /// Adds `list.c` for `list.h`, if it includes that header and is no program itself.
    fn add_implementation(&mut self, header: &str) -> Result<(), Diagnostic> {
        let built =
            self.languages.all.iter().filter(|language| self.language.builds(&language.name));
        for language in built {
            for extension in &language.extensions {
                let entry = self.entry(&Path::new(header).with_extension(extension));
                let Some(entry) = entry.filter(|entry| self.is_code(entry)) else { continue };
                if any_names(&entry.references(self.languages), header)
                    && !defines_main(&entry.text())
                {
                    return self.add(&entry, Some(language)).map(drop);
                }
            }
        }
        Ok(())
    }

    /// Puts the file of a class where `javac` looks for it, which compiles it only if it is needed.
    fn follow_class(&mut self, text: &str, file: &str) -> Result<(), Diagnostic> {
        let main = java::outline(&self.found.files[0].text());
        // The main file is about to take this name.
        if main.public_class.as_deref() == Some(stem(file)) {
            return Ok(());
        }
        for package in
            java::imported_packages(text).into_iter().chain([java::outline(text).package])
        {
            let Some(below) = package.strip_prefix(&main.package) else { continue };
            let entry = self.entry((below.replace('.', "/") + file).as_ref());
            let Some(entry) = entry.filter(|entry| self.is_code(entry)) else { continue };
            let outline = java::outline(&entry.text());
            let is_solution = !outline.main_classes.is_empty();
            if is_solution && below.is_empty() && is_standard(Syntax::Java, stem(file)) {
                self.leave_out(&entry.name);
            } else if outline.package == package {
                self.add(&Entry { name: package.replace('.', "/") + file, ..entry }, None)?;
            }
        }
        Ok(())
    }

    fn add_packages(&mut self, references: &[String]) -> Result<(), Diagnostic> {
        let mut entries = node_modules::files(self.folder, references);
        // A `"type": "module"` in it would break a source that uses `require`.
        let is_module = |line: &str| line.starts_with("import ") || line.starts_with("export ");
        if self.found.files[0].text().lines().any(is_module) {
            entries.extend(self.entry("package.json".as_ref()));
        }
        for entry in entries.iter().filter(|entry| self.owner.may_read_as_data(entry)) {
            if self.found.files.iter().all(|file| file.name != entry.name) {
                self.found.data.push(entry.read(None)?);
            }
        }
        Ok(())
    }

    fn follow_declared_names(&mut self) -> Result<(), Diagnostic> {
        let main = &self.found.files[0];
        let is_sibling = |entry: &Entry| {
            extension(&entry.name) == extension(&main.name)
                && entry.name != main.name
                && !stem(&entry.name).ends_with("_test")
        };
        let listed = Entry::list(self.folder).unwrap_or_default().into_iter().filter(is_sibling);
        let siblings = Vec::from_iter(listed.filter_map(|entry| self.entry(entry.name.as_ref())));
        let names = Vec::from_iter(siblings.iter().map(|entry| DeclaredNames::of(&entry.text())));
        for index in needed(&DeclaredNames::of(&main.text()), &names) {
            self.add(&siblings[index], Some(self.language))?;
        }
        Ok(())
    }

    /// Returns the file at a path that stays inside the folder and passes through nothing hidden.
    fn entry(&self, path: &Path) -> Option<Entry> {
        let name = within(path)?;
        let is_hidden = name.split('/').any(|part| part.starts_with('.'));
        let path = real_file(&self.folder.join(&name))?;
        (!is_hidden || is_header(&name)).then_some(Entry { name, path })
    }

    /// The judge copies files outside the sandbox, so it must not take an answer or a private file.
    fn is_code(&self, entry: &Entry) -> bool {
        let (syntax, extension) = (self.language.syntax, extension(&entry.name));
        let is_source = self
            .languages
            .of(entry.name.as_ref())
            .is_some_and(|language| language.syntax == syntax);
        let is_apart_from_cases = || self.owner.may_read_as_data(entry);
        match syntax {
            // Solutions often lie among the cases. Elsewhere among cases, a source may be a case.
            _ if is_source => {
                (!entry.name.contains('/') && folder_of(&entry.path) == self.folder)
                    || is_apart_from_cases()
            }
            Syntax::C if is_header(&entry.name) => true,
            // A library's header may have no extension, but nor has a binary called `queue`.
            Syntax::C if extension.is_empty() && entry.program_kind().is_none() => {
                let text = entry.text();
                ["#include", "#define", "}"].iter().any(|sign| text.contains(sign))
                    && is_apart_from_cases()
            }
            Syntax::JavaScript => extension == "json" && is_apart_from_cases(),
            _ => false,
        }
    }

    /// Returns whether it is new. With a language it is named to the compiler, and else only put
    /// where the compiler or the interpreter will find it.
    fn add(&mut self, entry: &Entry, language: Option<&Language>) -> Result<bool, Diagnostic> {
        let is_known = |file: &SourceFile| file.name == entry.name;
        if self.found.files.iter().any(is_known) || entry.path == self.found.files[0].path {
            return Ok(false);
        }
        check_size(&[entry])?;
        self.found.files.push(entry.read(language)?);
        Ok(true)
    }

    fn leave_out(&mut self, name: &str) {
        let note = format!(
            "left out {name}, as the standard library has that name; to use it, name its folder"
        );
        if file_name(name) != self.found.files[0].name && !self.found.notes.contains(&note) {
            self.found.notes.push(note);
        }
    }
}

/// Returns the path without `.` and `..`, unless it leaves the folder that it is relative to.
fn within(path: &Path) -> Option<String> {
    let plain =
        path.components().try_fold(PathBuf::new(), |mut plain, component| match component {
            Component::Normal(name) => Some(plain.join(name)),
            Component::CurDir => Some(plain),
            Component::ParentDir => plain.pop().then_some(plain),
            _ => None,
        });
    plain?.into_os_string().into_string().ok()
}
