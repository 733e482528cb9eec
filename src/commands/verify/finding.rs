//! One line of the outcome.

use std::path::Path;

use anyhow::Error;

use crate::judge::Problem;
use crate::program::Languages;

pub(super) const MOST_NAMES: usize = 5;
const MOST_OF_A_KIND: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Ok,
    /// Worth knowing, but no fault.
    Note,
    /// casejudge has no means to check it.
    Unchecked,
    /// It may be a fault on another machine, or by another reading.
    Warning,
    Fault,
    /// A check that should have been possible could not be made.
    Error,
}

impl Status {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Note => "note",
            Self::Unchecked => "not checked",
            Self::Warning => "warning",
            Self::Fault => "FAULT",
            Self::Error => "ERROR",
        }
    }
}

pub(crate) struct Finding {
    pub status: Status,
    pub subject: String,
    pub text: String,
}

impl Finding {
    pub(super) fn new(status: Status, subject: &str, text: impl Into<String>) -> Self {
        Self { status, subject: subject.to_owned(), text: text.into() }
    }

    /// A finding for each of the first few `texts`, and one for the rest.
    pub(super) fn each(status: Status, subject: &str, mut texts: Vec<String>) -> Vec<Self> {
        if texts.len() > MOST_OF_A_KIND + 1 {
            let more = texts.split_off(MOST_OF_A_KIND).len();
            texts.push(format!("and {more} more like these"));
        }
        texts.into_iter().map(|text| Self::new(status, subject, text)).collect()
    }

    /// A program that cannot be run. In a known language that is an error, which the user can mend.
    pub(super) fn unusable(name: &str, path: &Path, reason: &Error, problem: &Problem) -> Self {
        let languages = Languages::new(&problem.settings.programs.languages);
        let mut files = walkdir::WalkDir::new(path).into_iter().flatten();
        let is_known =
            languages.is_ok_and(|languages| files.any(|file| languages.knows(file.path())));
        let reason = reason.root_cause();
        match is_known {
            true => Self::new(Status::Error, name, format!("not checked: {reason}")),
            false => Self::new(Status::Unchecked, name, reason.to_string()),
        }
    }
}
