//! Telling which file starts a program, and the parts of one program from several programs.
//!
//! Built together, two versions would be a compile error and so a zero. Picking one would be a guess.

use std::collections::BTreeSet;

use super::file::{SourceFile, has_word, stem};
use super::{ChosenProgram, Method, few};
use crate::model::Diagnostic;
use crate::program::references::{any_names, defines_main};
use crate::program::{Language, Languages};

const MAIN_NAMES: [&str; 3] = ["main", "__main__", "index"];
/// A file with none of these cannot be a solution by itself.
const READS_INPUT: [&str; 7] = ["input", "stdin", "read", "open", "argv", "args", "System.in"];

struct SourceUnit<'a> {
    file: &'a SourceFile,
    name: String,
    text: String,
    references: Vec<String>,
}

/// `others` are files outside the program that may be the real one.
pub(super) fn choose(
    files: &[SourceFile],
    mut others: Vec<String>,
    languages: &Languages,
) -> Result<ChosenProgram, Diagnostic> {
    let units = units(files);
    if units.is_empty() {
        return Err("no program was found, only headers".into());
    }
    let uses = |a: &SourceUnit<'_>, b: &SourceUnit<'_>| {
        a.name != b.name && any_names(&a.references, &b.name)
    };
    let is_used = |unit: &SourceUnit<'_>| units.iter().any(|other| uses(other, unit));
    let can_start = |unit: &&SourceUnit<'_>| match &unit.file.language {
        Some(language) if language.syntax.has_main_function() => defines_main(&unit.text),
        _ => stem(&unit.name) != "__init__",
    };
    let starts = Vec::from_iter(units.iter().filter(can_start).filter(|unit| !is_used(unit)));
    let ambiguous = |units: &[&SourceUnit<'_>]| ambiguous(units.iter().map(|unit| &unit.file.name));
    let Some(method) = method(&units, languages) else {
        let all = ambiguous(&Vec::from_iter(&units));
        return Err(format!("{all}; they are in several languages").into());
    };
    // Where all files are linked together, no name can settle which `main` is meant.
    let can_pick =
        units[0].file.language.as_ref().is_some_and(|language| language.names_entry_point());
    let is_main =
        |unit: &&SourceUnit<'_>| MAIN_NAMES.contains(&&*stem(&unit.name).to_ascii_lowercase());
    let named = Vec::from_iter(units.iter().filter(can_start).filter(is_main));
    let at_top = named.iter().copied().filter(|unit| !unit.name.contains('/')).collect();
    let guarded = starts.iter().copied().filter(|unit| unit.text.contains("__main__")).collect();
    let choices: [&Vec<_>; 4] = [&named, &at_top, &starts, &guarded];
    let main = match (choices.iter().find(|choice| can_pick && choice.len() == 1), &starts[..]) {
        (Some(choice), _) => choice[0],
        (None, [only]) => only,
        // The compiler will say what is missing.
        (None, []) if units.len() == 1 || units[0].file.syntax().has_main_function() => &units[0],
        (None, []) => return Err(ambiguous(&Vec::from_iter(&units)).into()),
        (None, _) => return Err(ambiguous(&starts).into()),
    };
    let may_solve = |unit: &SourceUnit<'_>| {
        READS_INPUT.iter().any(|sign| unit.text.contains(sign))
            || units.iter().any(|other| uses(unit, other))
    };
    let is_named = named.iter().any(|unit| unit.name == main.name);
    let mut rest = starts.iter().filter(|unit| starts.len() > 1 && unit.name != main.name);
    let is_open = rest.any(|unit| !is_named || may_solve(unit));
    if is_open && !may_solve(main) {
        return Err(ambiguous(&starts).into());
    }
    let doubt = (is_open || !others.is_empty()).then(|| {
        others.extend(starts.iter().map(|unit| unit.file.name.clone()));
        self::ambiguous(others.iter())
    });
    Ok(ChosenProgram { method, main: main.file.name.clone(), doubt })
}

fn units(files: &[SourceFile]) -> Vec<SourceUnit<'_>> {
    // Textbooks start Java programs from `AccountTest.java`, but a script of such a name is a test.
    let is_test = |file: &&SourceFile| {
        !file.syntax().has_main_function() && has_word(&file.name, &["test", "tests"])
    };
    let filled = files.iter().filter(|file| !file.is_companion() && !file.is_blank());
    let (tests, rest): (Vec<_>, Vec<_>) = filled.partition(is_test);
    let kept = if rest.is_empty() { tests } else { rest }.into_iter();
    kept.map(|file| SourceUnit {
        file,
        name: file.proper_name(),
        text: file.text(),
        references: file.references(),
    })
    .collect()
}

/// Returns `None` if the sources are in several languages that cannot be built together.
fn method(units: &[SourceUnit<'_>], languages: &Languages) -> Option<Method> {
    if units.iter().all(|unit| unit.file.language.is_none()) {
        return Some(Method::Execute);
    }
    let language = language_of(units.iter().map(|unit| unit.file), languages)?;
    Some(Method::Language(Box::new(language.clone())))
}

/// Returns the language that builds all the sources among `files`.
pub(in crate::program) fn language_of<'a, 'b>(
    files: impl Iterator<Item = &'b SourceFile>,
    languages: &'a Languages,
) -> Option<&'a Language> {
    let used = BTreeSet::from_iter(files.filter_map(|file| Some(&*file.language.as_ref()?.name)));
    let mut present = languages.all.iter().filter(|language| used.contains(&*language.name));
    present.find(|language| used.iter().all(|name| language.builds(name)))
}

/// Starts the program from the file `main`, if that is a source.
pub(super) fn stated(
    files: &[SourceFile],
    main: String,
    others: Vec<String>,
    languages: &Languages,
) -> Result<ChosenProgram, Diagnostic> {
    let is_source = files.iter().any(|file| file.name == main && file.language.is_some());
    match language_of(files.iter(), languages).filter(|_| is_source) {
        Some(language) => Ok(ChosenProgram::in_language(language, main)),
        None => choose(files, others, languages),
    }
}

fn ambiguous<'a>(names: impl Iterator<Item = &'a String>) -> String {
    format!("it is ambiguous which program to judge: {}", few(&Vec::from_iter(names)))
}
