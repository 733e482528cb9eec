//! Files that may be the real program, when the sources beside them are only a generator or the like.

use super::file::{Entry, extension, has_word, stem};
use super::support_files::is_support_file;
use crate::files::{ProgramKind, shell_words};
use crate::program::Languages;
use crate::program::command::is_shell_script;

/// A script with such a word in its name only builds, starts, tries or ships the program.
const LAUNCHERS: &str = "build run runner compile make makefile start launch exec execute test \
    tests check clean configure install setup submit deploy publish release upload";
/// A shell script that calls one of these does some chore, since no solution has the network.
const CHORES: [&str; 10] =
    ["git", "ssh", "scp", "rsync", "curl", "wget", "docker", "sudo", "pip", "npm"];
/// A shell script with none of these takes no input.
const SHELL_READS: &str = "read readarray mapfile cat awk sed tr cut sort uniq grep wc head tail \
    tac rev bc dc paste xargs jq perl";
/// A source with none of these takes none either.
const SOURCE_READS: [&str; 10] =
    ["input", "stdin", "read", "scan", "cin", "get", "argv", "args", "system.in", "open"];
const OTHER_LANGUAGES: &str = "asm bash clj cs dart erl ex exs f90 fs groovy hs ipynb jl lisp lua \
    m ml nim pas php pl r rb rkt scala scm sh swift ts vb zig";
/// A source of the same name was made from these.
const CONVERTED: [&str; 2] = ["ipynb", "ts"];

pub(super) fn other_candidates<'a>(
    found: &'a [Entry],
    chosen: &[&Entry],
    languages: &Languages,
) -> Vec<&'a Entry> {
    // A compiled binary beside its sources is not a second program.
    if chosen.iter().all(|entry| entry.program_kind() == Some(ProgramKind::Binary)) {
        return Vec::new();
    }
    let reads = |source: &&Entry| {
        let text = source.text().to_lowercase();
        SOURCE_READS.iter().any(|sign| text.contains(sign))
    };
    let mut others = in_unknown_languages(found, chosen, languages);
    others.retain(|other| {
        let text = other.text();
        let is_shell =
            ["sh", "bash"].contains(&&*extension(&other.name)) || is_shell_script(text.as_bytes());
        let words = shell_words(&text);
        let calls = |name: &str| words.iter().any(|word| word.is_command && word.text == name);
        let takes_input = SHELL_READS.split_whitespace().any(calls)
            || ["$1", "${1", "/dev/stdin"].iter().any(|sign| text.contains(sign));
        !is_shell || (!CHORES.into_iter().any(calls) && (takes_input || !chosen.iter().any(reads)))
    });
    others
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
