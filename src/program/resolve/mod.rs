//! The one way from a folder, or from what a student handed in, to a program.
//!
//! It says what it chose, what it left out, and why it could not choose.

mod data;
mod declared_names;
mod entry_point;
mod file;
mod java_project;
mod listing;
mod maven;
mod node_modules;
mod other_candidates;
mod own_scripts;
mod provided;
mod selection;
mod single_file;
mod standard_names;
mod support_files;
mod wanted;
mod whole_folder;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub(super) use self::entry_point::language_of;
pub(crate) use self::file::{Entry, SourceFile};
use self::file::{extension, file_name, folder_name};
pub(crate) use self::listing::Owner;
use self::listing::{SubmittedFiles, contents};
#[cfg(any(test, fuzzing))]
pub(crate) use self::maven::check_dependencies;
pub(super) use self::maven::installed_jars;
pub(crate) use self::wanted::NotHandedIn;
use self::wanted::{Wanted, WantedPart};
pub(super) use self::whole_folder::WholeFolder;
use super::project::BuildSystem;
use super::{Language, Languages};
use crate::files::decode_any;
use crate::model::Diagnostic;
use crate::model::units::abridged_list;
use crate::settings::Assembly;

const MOST_FILES: usize = 1000;

#[derive(Default)]
pub(crate) struct Resolution {
    /// The program's files. Where no program could be chosen, these are the candidates.
    pub files: Vec<SourceFile>,
    /// Other files that the program may read.
    pub data: Vec<SourceFile>,
    /// The data that it finds in its working folder.
    pub working_data: Vec<SourceFile>,
    /// The suite's own files, which replace the submission's.
    pub provided: Vec<SourceFile>,
    /// All of the submission, if a build file or the suite's commands may build it.
    pub folder: Option<WholeFolder>,
    /// Its project declares libraries that were not found.
    pub may_lack_libraries: bool,
    /// What was left out, and other choices that the user should know of.
    pub notes: Vec<String>,
    /// The user's own file or folder that was named. A student's submission has none.
    pub origin: Option<PathBuf>,
}

/// How the files become a program.
pub(crate) struct ChosenProgram {
    pub method: Method,
    /// The name of the file that starts it.
    pub main: String,
    /// Says which other files might be the program instead. No mark may rest on such a choice.
    pub doubt: Option<String>,
}

impl ChosenProgram {
    fn in_language(language: &Language, main: String) -> Self {
        Self { method: Method::Language(Box::new(language.clone())), main, doubt: None }
    }
}

pub(crate) enum Method {
    /// They are sources in this language.
    Language(Box<Language>),
    /// The folder's `build` script makes its `run`.
    BuildScript,
    /// The main file is a binary, or a script with a `#!` line.
    Execute,
}

/// What a search for the program goes by.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub owner: Owner<'a>,
    pub languages: &'a Languages,
    pub assembly: &'a Assembly,
}

/// Finds the program among `entries`, which may be files, folders and zips. The choice is that of
/// its plain sources; a resolution with a whole folder may do without one. The outer error is the
/// machine's or the suite's.
pub(crate) fn resolve(
    entries: &[Entry],
    rules: Rules<'_>,
) -> Result<(Resolution, Result<ChosenProgram>)> {
    search(entries, None, rules)
}

/// Finds the program in the user's own file or folder, at an absolute path.
pub(super) fn resolve_path(
    path: &Path,
    rules: Rules<'_>,
) -> Result<(Resolution, Result<ChosenProgram>)> {
    let Rules { languages, assembly, .. } = rules;
    let wanted = assembly.program.as_deref().map(Wanted::new).transpose()?;
    let mut name = decode_any(path.file_name().unwrap_or_default().as_encoded_bytes());
    // What the user names is the program, whatever else `program` might have found in it.
    let as_named = Rules { assembly: &Assembly { program: None, ..assembly.clone() }, ..rules };
    if path.is_dir() {
        let is_named = wanted.is_some_and(|wanted| wanted.start_in(&name).is_some());
        return search(&contents(path)?, Some(path), if is_named { as_named } else { rules });
    }
    let proper = proper_name(wanted.as_ref(), &name, assembly).map(str::to_owned);
    let provided = provided::read(&assembly.provide, languages)?;
    let has_build_file = BuildSystem::among(provided.iter().map(|file| &*file.name)).is_some();
    let language = languages.of(path).filter(|_| !assembly.has_commands() && !has_build_file);
    let Some(language) = language else {
        let entry = Entry { name: proper.unwrap_or(name), path: path.canonicalize()? };
        let (resolution, choice) = search(&[entry], None, as_named)?;
        return Ok((Resolution { origin: Some(path.to_owned()), ..resolution }, choice));
    };
    let (mut resolution, choice) =
        single_file::resolve_file(path, language, languages, rules.owner)?;
    if assembly.provided_paths().next().is_none() {
        return Ok((resolution, Ok(choice)));
    }
    resolution.provided = provided;
    java_project::complete(&[], rules.owner, &mut resolution)?;
    proper.inspect(|proper| provided::rename(&mut resolution.files, &mut name, proper));
    let choice = provided::choose(&mut resolution, Some(name), Vec::new(), languages, assembly);
    Ok((resolution, choice))
}

/// Returns the name that the suite's own code and commands know the file `name` by.
fn proper_name<'a>(wanted: Option<&'a Wanted>, name: &str, assembly: &Assembly) -> Option<&'a str> {
    let matters = assembly.has_commands() || !assembly.provide.is_empty();
    wanted?.name().filter(|proper| matters && extension(proper) == extension(name))
}

fn search(
    entries: &[Entry],
    origin: Option<&Path>,
    rules: Rules<'_>,
) -> Result<(Resolution, Result<ChosenProgram>)> {
    let mut listing = SubmittedFiles::of(entries, rules.owner)?;
    listing.folders.extend(origin.map(|origin| (String::new(), origin.to_owned())));
    let mut resolution = Resolution {
        provided: provided::read(&rules.assembly.provide, rules.languages)?,
        origin: origin.map(Path::to_owned),
        ..Resolution::default()
    };
    let choice = choose(entries, &listing, rules, &mut resolution);
    Ok((resolution, choice))
}

fn choose(
    entries: &[Entry],
    listing: &SubmittedFiles,
    rules: Rules<'_>,
    resolution: &mut Resolution,
) -> Result<ChosenProgram> {
    let Rules { owner, languages, assembly } = rules;
    let wanted = assembly.program.as_deref().map(Wanted::new).transpose()?;
    let part = match &wanted {
        Some(wanted) => wanted.find(listing, languages)?,
        None => WantedPart { files: listing.files.clone(), folder: None, file: None },
    };
    let proper = part
        .file
        .as_ref()
        .and_then(|file| proper_name(wanted.as_ref(), &file.entry.name, assembly));
    if !assembly.has_commands()
        && let Some((files, choice)) =
            own_scripts::find((&part.files, &listing.libraries), owner, languages)?
    {
        resolution.files = files;
        return Ok(choice);
    }
    let choice = choose_sources(listing, &part, proper, rules, resolution);
    let place = whole_folder::locate(listing, &part, &resolution.provided, languages, assembly);
    let Some((root, system)) = place else { return choice };
    let is_required = assembly.has_commands() || resolution.has_provided_build_file();
    // Make is often only a shortcut to `python3` or `javac`, and leaves no program behind.
    let is_native = |file: &SourceFile| file.language.as_ref().is_none_or(Language::makes_a_binary);
    let is_shortcut = system.is_some_and(|system| system.is_general)
        && choice.is_ok()
        && !resolution.files.iter().all(is_native);
    let has_files = part.files.iter().any(Entry::has_content);
    if !has_files || (is_shortcut && !is_required) {
        return choice;
    }
    let mut folder = match WholeFolder::read((&root, system), entries, listing, rules) {
        Ok(folder) => folder,
        Err(cause) if is_required || choice.is_err() => return Err(cause.into()),
        Err(cause) => {
            resolution.notes.push(format!("left out its build file, as {cause}"));
            return choice;
        }
    };
    if is_shortcut && assembly.run.is_some() && !resolution.has_provided_build_file() {
        folder.system = None;
    }
    if let (Some(file), Some(proper)) = (&part.file, proper) {
        provided::rename(&mut folder.files, &mut file.entry.name[root.len()..].to_owned(), proper);
    }
    let code = folder.files.iter().chain(&resolution.provided).filter(|file| !file.is_data());
    let inside =
        Vec::from_iter(listing.files.iter().filter(|entry| entry.name.starts_with(&root)).cloned());
    resolution.working_data =
        data::for_working_folder(&inside, &Vec::from_iter(code), &root, owner, languages)?;
    resolution.folder = Some(folder);
    choice
}

/// `proper` is the name that the file which `program` asks for is to get.
fn choose_sources(
    listing: &SubmittedFiles,
    part: &WantedPart,
    proper: Option<&str>,
    Rules { owner, languages, assembly }: Rules<'_>,
    resolution: &mut Resolution,
) -> Result<ChosenProgram> {
    let provides = assembly.provided_paths().next().is_some();
    let mut selection = selection::select(&part.files, languages)?;
    if provides && selection.files.iter().all(|file| file.language.is_none()) {
        let headers = selection::select_headers(&part.files)?;
        selection = if headers.files.is_empty() { selection } else { headers };
    }
    if selection.files.is_empty() {
        return Err(listing.why_no_program(&part.files).into());
    }
    let unread = Vec::from_iter(listing.unread.iter().map(Diagnostic::to_string));
    let lists = [unread, selection.left_out].into_iter().filter(|list| !list.is_empty());
    resolution.notes = lists.map(|list| format!("left out {}", few(&list))).collect();
    resolution.data = data::gather(listing, &selection.files, &selection.root, owner)?;
    let code = Vec::from_iter(selection.files.iter().chain(&resolution.provided));
    let near = if part.folder.is_some() { &part.files } else { &listing.files };
    resolution.working_data =
        data::for_working_folder(near, &code, &selection.root, owner, languages)?;
    let named = |file: &&SourceFile| {
        part.file.as_ref().is_some_and(|named_file| named_file.entry.path == file.path)
    };
    let mut stated = selection.files.iter().find(named).map(|file| file.name.clone());
    resolution.files = selection.files;
    if let (Some(old), Some(proper)) = (&mut stated, proper) {
        let new = format!("{}{}", folder_name(old), file_name(proper));
        provided::rename(&mut resolution.files, old, &new);
    }
    let declared = java_project::complete(near, owner, resolution)?;
    let (stated, others) = (stated.or(declared), selection.other_candidates);
    Ok(match stated {
        _ if provides => provided::choose(resolution, stated, others, languages, assembly)?,
        Some(main) => entry_point::stated(&resolution.files, main, others, languages)?,
        None => entry_point::choose(&resolution.files, others, languages)?,
    })
}

impl Resolution {
    pub(super) fn has_provided_build_file(&self) -> bool {
        BuildSystem::among(self.provided.iter().map(|file| &*file.name)).is_some()
    }
}

fn few(names: &[impl AsRef<str>]) -> String {
    abridged_list(names.iter().map(AsRef::as_ref), 5)
}
