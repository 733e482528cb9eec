//! The suite's own files in a submission. One of them may start the program.

use anyhow::{Result, bail, ensure};

use super::file::{Entry, SourceFile, extension, file_name, folder_name, stem};
use super::support_files::is_unit_test;
use super::{ChosenProgram, Method, Resolution, entry_point, few};
use crate::files::decode_any;
use crate::program::references::{Syntax, any_names, defines_main};
use crate::program::{Language, Languages};
use crate::settings::{Assembly, Provided};

const ENTRY_NAMES: [&str; 5] = ["main", "__main__", "index", "grader", "stub"];

/// Of two files with one name, the later stays.
pub(super) fn read(provided: &[Provided], languages: &Languages) -> Result<Vec<SourceFile>> {
    let mut files: Vec<SourceFile> = Vec::new();
    for (name, path) in Provided::files(provided)? {
        let parts = Vec::from_iter(name.iter().map(|part| decode_any(part.as_encoded_bytes())));
        let entry = Entry { name: parts.join("/"), path };
        files.retain(|file| file.name != entry.name);
        files.push(entry.read(languages.of(entry.name.as_ref()))?);
    }
    Ok(files)
}

/// Gives the submission's file `old` the name by which the suite's code knows it.
pub(super) fn rename(files: &mut [SourceFile], old: &mut String, new: &str) {
    let is_free = files.iter().all(|file| file.name != new);
    if let Some(file) = files.iter_mut().find(|file| is_free && file.name == *old) {
        file.name = new.to_owned();
        *old = new.to_owned();
    }
}

/// Adds what the suite provides for the submission's language, and chooses the file that starts the
/// program. `stated` is the submission's file that the user or the suite has named.
pub(super) fn choose(
    resolution: &mut Resolution,
    mut stated: Option<String>,
    others: Vec<String>,
    languages: &Languages,
    assembly: &Assembly,
) -> Result<ChosenProgram> {
    let language = entry_point::language_of(resolution.files.iter(), languages)
        .or_else(|| entry_point::language_of(resolution.provided.iter(), languages));
    if let Some(language) = language {
        add_for_language(resolution, &mut stated, language, languages, assembly)?;
    }
    let Resolution { files, provided, notes, .. } = resolution;
    let kept = Vec::from_iter(files.iter().filter(|file| !file.is_replaced_by(provided)));
    ensure!(
        !kept.is_empty(),
        "the suite's own {} replaces all that was handed in; the program needs another name",
        few(&Vec::from_iter(files.iter().map(|file| &file.name)))
    );
    let is_source = |file: &&SourceFile| file.language.is_some();
    let is_script = !kept.iter().any(|file| is_source(file) || file.is_companion());
    // A C++ driver may call a function in C.
    let language = entry_point::language_of(kept.iter().copied().chain(&*provided), languages)
        .or(language)
        .filter(|_| !is_script);
    let main = language.map(|language| entry(&kept, provided, language)).transpose()?.flatten();
    let (Some(language), Some(main)) = (language, main) else {
        let mut choice = match stated {
            Some(main) => entry_point::stated(files, main, others, languages)?,
            None => entry_point::choose(files, others, languages)?,
        };
        if let (Method::Language(own), Some(language)) = (&mut choice.method, language) {
            language.clone_into(own);
        }
        return Ok(choice);
    };
    // Students try their functions with a `main` of their own, which would not link with the suite's.
    let is_driver = |file: &SourceFile| is_source(&file) && defines_main(&file.text());
    let has_more = kept.iter().any(|file| is_source(file) && !is_driver(file));
    if has_more && !language.names_entry_point() {
        let drivers =
            files.extract_if(.., |file| is_driver(file) && !file.is_replaced_by(provided));
        let drivers = Vec::from_iter(drivers.map(|file| file.name));
        if !drivers.is_empty() {
            notes.push(format!("left out {}, as {main} starts the program", few(&drivers)));
        }
    }
    Ok(ChosenProgram::in_language(language, main))
}

fn add_for_language(
    resolution: &mut Resolution,
    stated: &mut Option<String>,
    language: &Language,
    languages: &Languages,
    assembly: &Assembly,
) -> Result<()> {
    // PyPy runs what is written for Python.
    let kin = if language.syntax == Syntax::Python { "python" } else { &language.name };
    let names = [&language.name, kin, "default"];
    let Some(own) = names.iter().find_map(|&name| assembly.provide_by_language.get(name)) else {
        return Ok(());
    };
    let mut more = read(&own.provided(), languages)?;
    more.retain(|file| !file.is_replaced_by(&resolution.provided));
    resolution.provided.extend(more);
    let sources = Vec::from_iter(resolution.files.iter().filter(|file| {
        file.language.is_some()
            && (resolution.files.len() == 1 || !file.is_replaced_by(&resolution.provided))
    }));
    let mut only = sources.first().filter(|_| sources.len() == 1).map(|file| file.name.clone());
    if let (Some(old), Some(new)) = (stated.as_mut().or(only.as_mut()), &own.submission_name) {
        rename(&mut resolution.files, old, new);
    }
    Ok(())
}

/// Returns the provided file that starts the program, if one does.
fn entry(
    own: &[&SourceFile],
    provided: &[SourceFile],
    language: &Language,
) -> Result<Option<String>> {
    let is_built = |file: &&SourceFile| {
        file.language.as_ref().is_some_and(|other| language.builds(&other.name))
    };
    let has_main = |file: &SourceFile| {
        let text = file.text();
        if language.syntax.has_main_function() { defines_main(&text) } else { !file.is_blank() }
    };
    let is_test = |file: &&SourceFile| {
        let starts_itself = defines_main(&file.text()) || file.text().contains("__main__");
        !starts_itself && is_unit_test(&Entry { name: file.name.clone(), path: file.path.clone() })
    };
    let sources = Vec::from_iter(provided.iter().filter(is_built));
    let is_named = |file: &&SourceFile| ENTRY_NAMES.contains(&&*stem(&file.name).to_lowercase());
    let is_used = |file: &SourceFile| {
        let mut users = own.iter().chain(&sources).filter(|source| source.name != file.name);
        users.any(|source| any_names(&source.references(), &file.name))
    };
    // A library may have a `main` that only shows its use.
    let is_driver = |file: &&SourceFile| {
        let references = file.references();
        !is_used(file)
            && (!language.names_entry_point()
                || own.iter().any(|file| any_names(&references, &file.proper_name()))
                || !own.iter().any(|file| has_main(file)))
    };
    let starts = sources.iter().copied().filter(|file| has_main(file) && !is_test(file));
    let at_top = starts.clone().filter(is_named).filter(|file| folder_name(&file.name).is_empty());
    let drivers = starts.clone().filter(is_driver);
    let choices: [Vec<_>; 3] =
        [at_top.collect(), drivers.clone().filter(is_named).collect(), drivers.collect()];
    match choices.iter().find(|files| !files.is_empty()).map_or(&[][..], Vec::as_slice) {
        [main] => Ok(Some(main.name.clone())),
        // Else the tests would be passed over, and the program would seem to pass them.
        [] => match sources.into_iter().find(is_test) {
            Some(test) => bail!(
                "the suite's {} is a unit test, which does not start by itself; set `run`{}",
                file_name(&test.name),
                if extension(&test.name) == "py" { "" } else { " and `build`" }
            ),
            None => Ok(None),
        },
        several => bail!(
            "it is ambiguous which of the suite's files starts the program: {}; call that one main",
            few(&Vec::from_iter(several.iter().map(|file| &file.name)))
        ),
    }
}
