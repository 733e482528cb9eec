//! The part of a submission that the setting `program` names.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use globset::{GlobBuilder, GlobMatcher};
use unicode_normalization::UnicodeNormalization;

use super::declared_names::{DeclaredNames, needed};
use super::few;
use super::file::{Entry, extension, file_name, folder_name, is_companion, is_header, stem};
use super::listing::SubmittedFiles;
use super::other_candidates::in_unknown_languages;
use crate::program::Languages;
use crate::program::references::{Syntax, any_names, defines_main};

/// Nothing in a submission has the name that the setting `program` asks for.
#[derive(Debug, thiserror::Error)]
#[error("nothing in it is called {pattern}{}", only(sources))]
pub(crate) struct NotHandedIn {
    pub pattern: String,
    /// The sources and scripts that it does have, by their paths. One may be the program under
    /// another name. Without any, nothing there could be the program.
    pub sources: Vec<String>,
}

fn only(sources: &[String]) -> String {
    let names = Vec::from_iter(sources.iter().map(|name| file_name(name)));
    if names.is_empty() { String::new() } else { format!("; it has {}", few(&names)) }
}

pub(super) struct Wanted {
    text: String,
    glob: GlobMatcher,
}

/// What was asked for, where it turned out to be a single file.
pub(super) struct NamedFile {
    pub entry: Entry,
    /// The folder that the pattern starts from, with its closing slash.
    pub root: String,
}

/// The files to look for the program among.
pub(super) struct WantedPart {
    pub files: Vec<Entry>,
    /// The one subfolder that was asked for, with its closing slash.
    pub folder: Option<String>,
    pub file: Option<NamedFile>,
}

impl Wanted {
    pub(super) fn new(pattern: &str) -> Result<Self> {
        let text: String = pattern.trim_start_matches("./").trim_end_matches('/').nfc().collect();
        let glob = GlobBuilder::new(&text.to_lowercase()).literal_separator(true).build();
        let glob =
            glob.map_err(|error| anyhow!("program: {text:?} is not a glob: {}", error.kind()))?;
        Ok(Self { text, glob: glob.compile_matcher() })
    }

    /// The exact name, if the pattern is one. The suite's own code knows the file by it.
    pub(super) fn name(&self) -> Option<&str> {
        (!self.text.contains(['*', '?', '[', '{'])).then_some(&self.text)
    }

    /// Returns what stands before the end of `path` that matches.
    pub(super) fn start_in<'a>(&self, path: &'a str) -> Option<&'a str> {
        let starts = path.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
        let matches = |name: &str| {
            self.glob.is_match(name)
                || crate::files::archive::stem(name).is_some_and(|stem| self.glob.is_match(stem))
        };
        starts.into_iter().find(|&at| matches(&path[at..].to_lowercase())).map(|at| &path[..at])
    }

    pub(super) fn find(
        &self,
        listing: &SubmittedFiles,
        languages: &Languages,
    ) -> Result<WantedPart> {
        let is_source = |entry: &Entry| languages.knows(&entry.name);
        let is_code = |entry: &&Entry| {
            is_source(entry) || is_header(&entry.name) || entry.program_kind().is_some()
        };
        let matched = listing.files.iter().filter(|entry| self.start_in(&entry.name).is_some());
        let matched = Vec::from_iter(matched);
        let mut named = Vec::from_iter(matched.iter().copied().filter(is_code));
        let folders = BTreeSet::from_iter(listing.files.iter().filter_map(|entry| {
            let mut ends = entry.name.match_indices('/').map(|(end, _)| end);
            ends.find(|&end| self.start_in(&entry.name[..end]).is_some())
                .map(|end| &entry.name[..=end])
        }));
        let is_inside =
            |entry: &&Entry| folders.iter().any(|folder| entry.name.starts_with(folder));
        // `wcat` names the folder `wcat/`, whatever lies in it, and `ex4*` no less.
        if !folders.is_empty() && !named.iter().any(|entry| is_source(entry) && !is_inside(entry)) {
            let files = listing.files.iter().filter(is_inside).cloned().collect();
            let folder =
                folders.first().filter(|_| folders.len() == 1).map(|&folder| folder.to_owned());
            return Ok(WantedPart { files, folder, file: None });
        }
        if named.iter().any(|entry| is_source(entry)) {
            named.retain(|entry| is_source(entry) || is_header(&entry.name));
        } else if named.is_empty() {
            named = matched;
        }
        if named.is_empty() {
            // It may well lie in what could not be opened.
            if listing.has_unread_archive {
                return Err(listing.why_no_program(&[]).into());
            }
            let mut code = Vec::from_iter(listing.files.iter().filter(is_code));
            code.extend(in_unknown_languages(&listing.files, &code, languages));
            let sources = code.iter().map(|entry| entry.name.clone()).collect();
            return Err(NotHandedIn { pattern: self.text.clone(), sources }.into());
        }
        let file = (named.len() == 1).then(|| NamedFile {
            entry: named[0].clone(),
            root: self.start_in(&named[0].name).unwrap_or_default().to_owned(),
        });
        named.extend(listing.files.iter().filter(is_inside));
        Ok(WantedPart { files: with_what_they_use(named, listing, languages), folder: None, file })
    }
}

/// Adds the sources that `kept` import or include. Other exercises stay behind.
fn with_what_they_use<'a>(
    mut kept: Vec<&'a Entry>,
    listing: &'a SubmittedFiles,
    languages: &Languages,
) -> Vec<Entry> {
    let syntax = |entry: &Entry| languages.of(entry.name.as_ref()).map(|language| language.syntax);
    let code =
        listing.files.iter().filter(|entry| syntax(entry).is_some() || is_companion(&entry.name));
    let code = Vec::from_iter(code);
    let mut next = 0;
    while let Some(&user) = kept.get(next).filter(|_| next < super::MOST_FILES) {
        next += 1;
        let (references, home) = (user.references(languages), folder_name(&user.name));
        let beside = || code.iter().copied().filter(|entry| folder_name(&entry.name) == home);
        let named = code.iter().copied().filter(|entry| any_names(&references, &entry.name));
        let mut used = Vec::from_iter(named);
        // Each exercise's folder may have a `util.py` of its own.
        let near = used.iter().filter(|entry| entry.name.starts_with(home));
        let near = BTreeSet::from_iter(near.map(|entry| file_name(&entry.name)));
        used.retain(|entry| entry.name.starts_with(home) || !near.contains(file_name(&entry.name)));
        if is_header(&user.name) {
            used.extend(code.iter().filter(|entry| {
                stem(&entry.name) == stem(&user.name)
                    && (entry.name.starts_with(home) || !beside().any(|own| syntax(own).is_some()))
                    && any_names(&entry.references(languages), &user.name)
                    && !defines_main(&entry.text())
            }));
        } else if syntax(user) == Some(Syntax::Package) {
            let siblings = beside().filter(|entry| extension(&entry.name) == extension(&user.name));
            let siblings = Vec::from_iter(siblings);
            let names =
                Vec::from_iter(siblings.iter().map(|entry| DeclaredNames::of(&entry.text())));
            used.extend(
                needed(&DeclaredNames::of(&user.text()), &names)
                    .iter()
                    .map(|&index| siblings[index]),
            );
        } else if syntax(user) == Some(Syntax::JavaScript) {
            used.extend(beside().filter(|entry| file_name(&entry.name) == "package.json"));
        }
        for entry in used {
            if kept.iter().all(|other| other.path != entry.path) {
                kept.push(entry);
            }
        }
    }
    kept.into_iter().cloned().collect()
}
