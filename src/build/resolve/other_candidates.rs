//! Files that may be the real program, when the sources beside them are only a generator or the like.

use super::file::{Entry, extension, has_word, stem};
use super::support_files::is_support_file;
use crate::build::Languages;
use crate::text::ProgramKind;

/// A script with such a word in its name only builds, starts or tries the program.
const LAUNCHERS: &str = "build run runner compile make makefile start launch exec execute test \
    tests check clean configure install setup submit";
const OTHER_LANGUAGES: &str = "asm bash clj cs dart erl ex exs f90 fs groovy hs ipynb jl lisp lua \
    m ml nim pas php pl r rb rkt scala scm sh swift ts vb zig";
/// A source of the same name was made from these.
const CONVERTED: [&str; 2] = ["ipynb", "ts"];

pub(super) fn other_candidates<'a>(
    found: &'a [Entry],
    chosen: &[&Entry],
    languages: &Languages,
) -> Vec<&'a Entry> {
    // A binary is what its sources came to, in whatever language.
    if chosen.iter().all(|entry| entry.program_kind() == Some(ProgramKind::Binary)) {
        return Vec::new();
    }
    in_unknown_languages(found, chosen, languages)
}

/// Returns the programs that no language claims, but for those from which one of `chosen` was made.
pub(super) fn in_unknown_languages<'a>(
    found: &'a [Entry],
    chosen: &[&Entry],
    languages: &Languages,
) -> Vec<&'a Entry> {
    let launchers = Vec::from_iter(LAUNCHERS.split(' '));
    let is_candidate = |entry: &&Entry| {
        let extension = extension(&entry.name);
        let is_script = ["sh", "bash"].contains(&&*extension)
            || entry.program_kind() == Some(ProgramKind::Script);
        let is_program = match is_script {
            true => !has_word(&entry.name, &launchers),
            false => OTHER_LANGUAGES.split(' ').any(|known| known == extension),
        };
        let is_covered_by = |other: &&Entry| {
            other.path == entry.path
                || (CONVERTED.contains(&&*extension) && stem(&other.name) == stem(&entry.name))
        };
        is_program
            && !chosen.iter().any(is_covered_by)
            && !is_support_file(entry)
            && entry.has_content()
    };
    let others = found.iter().filter(|entry| languages.of(entry.name.as_ref()).is_none());
    others.filter(is_candidate).collect()
}
