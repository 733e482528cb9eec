//! Signs, in what a checker or another tool prints, that it broke down and did not rule.
//!
//! Runtimes then exit with a code that some protocols take for a ruling. No list of messages can be
//! complete, so `judge/control.rs` also tries a checker on outputs whose verdict is known.

use std::path::PathBuf;

use crate::check::SANDBOX_HINT;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ToolFault {
    /// It lacks a command, a module or a file.
    MissingPart,
    /// It used an undefined name, or the machine refused it something.
    Bug,
    /// It threw an exception. Many tools reject by a failed assertion or a malformed number, so this
    /// counts only against one that went on to accept.
    Exception,
}

const SIGNS: [(ToolFault, &[&str]); 3] = [
    (
        ToolFault::MissingPart,
        &[
            "ModuleNotFoundError: ",
            "ImportError: ",
            "FileNotFoundError: ",
            "Cannot find module ",
            "ERR_MODULE_NOT_FOUND",
            "java.lang.NoClassDefFoundError",
            "Could not find or load main class",
            "java.nio.file.NoSuchFileException",
            " in @INC",
            "cannot load such file",
            ": command not found",
            "No such file or directory",
            "no such file or directory",
            "error while loading shared libraries",
        ],
    ),
    (
        ToolFault::Bug,
        &[
            "NameError: ",
            "UnboundLocalError: ",
            "ReferenceError: ",
            "Undefined subroutine ",
            "No space left on device",
            "Resource temporarily unavailable",
            "Error occurred during initialization of VM",
        ],
    ),
    (
        ToolFault::Exception,
        &[
            "Traceback (most recent call last)",
            "Exception in thread ",
            " panicked at ",
            " terminated abnormally",
            " terminated with exception",
        ],
    ),
];

/// How `sh` ends the line about a command that it lacks. It counts only after a line number.
const NOT_FOUND: &str = ": not found";

/// First words by which a checker of another protocol rejects while it exits with 0.
const REJECTIONS: [&str; 9] =
    ["wa", "wrong", "incorrect", "fail", "failed", "false", "no", "rejected", "mismatch"];

impl ToolFault {
    /// Returns each fault that `stderr` shows, with the words that show it.
    pub(crate) fn signs_in(stderr: &str) -> impl Iterator<Item = (Self, &'static str)> {
        let listed =
            SIGNS.iter().flat_map(|(fault, signs)| signs.iter().map(|&sign| (*fault, sign)));
        let is_of_sh = |line: &str| {
            line.ends_with(NOT_FOUND) && line.split(": ").nth(1).is_some_and(is_number)
        };
        let of_sh = stderr.lines().any(is_of_sh).then_some((Self::MissingPart, NOT_FOUND));
        of_sh.into_iter().chain(listed.filter(|(_, sign)| stderr.contains(sign)))
    }

    /// Returns words to follow the tool's name.
    pub(crate) fn describe(self) -> String {
        match self {
            Self::MissingPart => format!(
                "lacks a command, a module or a file; give one of several files as a folder\n\
                 {SANDBOX_HINT}"
            ),
            Self::Bug | Self::Exception => "crashed".to_owned(),
        }
    }
}

/// Whether `stderr` names a line of one of `files`, as the errors of every runtime do.
pub(crate) fn names_a_line_of(stderr: &str, files: &[PathBuf]) -> bool {
    let mut names = files.iter().filter_map(|file| file.file_name()?.to_str());
    names.any(|name| {
        stderr.split(name).skip(1).any(|rest| {
            let rest = rest.trim_start_matches(['"', ',', ':', ' ']);
            rest.trim_start_matches("line ")
                .starts_with(|character: char| character.is_ascii_digit())
        })
    })
}

/// Whether a message starts with a score, as in the `cms` protocol.
pub(crate) fn gives_a_score(message: &str) -> bool {
    message.lines().next().is_some_and(is_number)
}

/// Whether a message starts with a word of rejection, or with a score below 1.
pub(crate) fn words_a_rejection(message: &str) -> bool {
    let line = message.lines().next().unwrap_or_default().trim().to_ascii_lowercase();
    let word =
        line.split(|character: char| !character.is_alphanumeric()).next().unwrap_or_default();
    // "no differences" is no rejection.
    (REJECTIONS.contains(&word) && (word != "no" || line == word))
        || line.parse().is_ok_and(|score: f64| (0.0..1.0).contains(&score))
}

fn is_number(text: &str) -> bool {
    text.trim().parse::<f64>().is_ok()
}
