//! A folder that brings its own `run` script, and perhaps a `build` script.
//!
//! Students hand in scripts of these names too, as shortcuts for use inside their folder. A program
//! starts in an empty folder, where a shortcut would fail, so the sources beside one are built.

use super::data::OWN_LOCATION;
use super::file::{Entry, SourceFile, common_folder, stem};
use super::listing::Owner;
use super::selection::{check_names, check_size};
use super::{ChosenProgram, Method};
use crate::files::ProgramKind;
use crate::files::platform::is_executable;
use crate::model::Diagnostic;
use crate::program::Languages;
use crate::program::references::has_identifier;

const BUILD_TOOLS: [&str; 9] =
    ["make", "cmake", "cargo", "cc", "gcc", "g++", "clang", "javac", "rustc"];

/// Returns all the folder's files, if its scripts are the way to run it.
pub(super) fn find(
    (files, libraries): (&[Entry], &[Entry]),
    owner: Owner<'_>,
    languages: &Languages,
) -> Result<Option<(Vec<SourceFile>, ChosenProgram)>, Diagnostic> {
    let root = common_folder(files.iter().map(|entry| &*entry.name));
    let named = |name: &str| files.iter().find(|entry| &entry.name[root.len()..] == name);
    // A binary of either name would be a leftover of some earlier build.
    let build = named("build").filter(|entry| entry.program_kind() != Some(ProgramKind::Binary));
    let run = named("run").filter(|entry| entry.program_kind() == Some(ProgramKind::Script));
    let sources = files.iter().filter(|entry| languages.knows(&entry.name));
    let sources = Vec::from_iter(sources);
    let makes_run = |build: &Entry| {
        let scripts = [Some(build), named("Makefile")];
        scripts.iter().flatten().any(|script| has_identifier(&script.text(), "run"))
    };
    let is_the_way = match (build, run) {
        (_, Some(run)) => sources.is_empty() || !is_shortcut(run, &sources),
        (Some(build), None) => makes_run(build),
        (None, None) => false,
    };
    if !is_the_way {
        return Ok(None);
    }
    let is_own = |entry: &&Entry| {
        [build, run].iter().flatten().chain(&sources).any(|own| own.path == entry.path)
            || owner.may_read_as_data(entry)
    };
    let all = files.iter().chain(libraries);
    let entries = Vec::from_iter(all.filter(|entry| entry.name.starts_with(root)).filter(is_own));
    if let Owner::Student = owner {
        check_size(&entries)?;
    }
    let mut files = entries.iter().map(|entry| entry.read(None)).collect::<Result<Vec<_>, _>>()?;
    files.iter_mut().for_each(|file| drop(file.name.drain(..root.len())));
    files.sort_by(|a, b| a.name.cmp(&b.name));
    check_names(&files)?;
    let method = if build.is_some() { Method::BuildScript } else { Method::Execute };
    Ok(Some((files, ChosenProgram { method, main: "run".to_owned(), doubt: None })))
}

fn is_shortcut(run: &Entry, sources: &[&Entry]) -> bool {
    let text = run.text();
    let (first_line, body) = text.split_once('\n').unwrap_or_default();
    // Other interpreters find the modules beside a script by themselves.
    if !first_line.split(['/', ' ']).any(|word| word.ends_with("sh")) {
        return false;
    }
    let code = String::from_iter(body.split_inclusive('\n').filter(|line| !line.starts_with('#')));
    let finds_its_folder =
        code.contains("${0") || OWN_LOCATION.iter().any(|sign| code.contains(sign));
    let needs_its_folder =
        code.contains("./") || sources.iter().any(|entry| has_identifier(&code, stem(&entry.name)));
    // Its folder is read-only, so it could not compile there.
    code.split_whitespace().any(|word| BUILD_TOOLS.contains(&word))
        || (!finds_its_folder && (needs_its_folder || !is_executable(&run.path)))
}
