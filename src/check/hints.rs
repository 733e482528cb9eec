//! Likely causes of a failure that the verdict alone does not show.

use super::Ruling;
use crate::model::{Diagnostic, Ending, Facts, Verdict};

/// What programs and loaders say when the sandbox turns them away.
const REFUSALS: [&str; 12] = [
    "permission denied",
    "operation not permitted",
    "read-only file system",
    "no such file or directory",
    "cannot open",
    "can't open",
    "cannot create",
    ": not found",
    "no module named",
    "cannot find module",
    "eacces",
    "could not find or load main class",
];

/// Sanitizers and the JVM name the fault first, and then print more than the report shows.
const KEY_LINES: [&str; 2] = ["SUMMARY: ", "Exception in thread "];

pub(crate) struct Symptoms<'a> {
    pub facts: &'a Facts,
    pub stderr: &'a str,
    /// The start of standard error, where it is too long to be shown whole.
    pub unseen_stderr: &'a str,
    pub is_isolated: bool,
    pub is_interactive: bool,
    /// Files that the source opens by name, and that the judge neither gives nor reads.
    pub unserved_input: Option<&'a str>,
    pub unserved_output: Option<&'a str>,
}

pub(crate) fn hints(ruling: &Ruling, symptoms: &Symptoms<'_>) -> Vec<Diagnostic> {
    let mut hints = Vec::new();
    let is_outside = |name: &&str| name.contains('/');
    let opens_outside =
        symptoms.unserved_input.iter().chain(&symptoms.unserved_output).any(is_outside);
    if let Some(name) = symptoms.unserved_input.filter(|name| !is_outside(name)) {
        hints.push(
            Diagnostic::from(format!("the source opens {name}: read standard input instead"))
                .advice(format!(", or pass --input-file {name}")),
        );
    }
    if let Some(name) = symptoms.unserved_output.filter(|name| !is_outside(name)) {
        hints.push(
            Diagnostic::from(format!("the source opens {name}: write to standard output instead"))
                .advice(format!(", or pass --output-file {name}")),
        );
    }
    let is_key_line = |line: &&str| KEY_LINES.iter().any(|start| line.starts_with(start));
    let unseen = symptoms.unseen_stderr.lines().find(is_key_line);
    hints.extend(unseen.filter(|line| !symptoms.stderr.contains(line)).map(Diagnostic::from));
    let stderr = symptoms.stderr.to_ascii_lowercase();
    let was_refused = REFUSALS.iter().any(|refusal| stderr.contains(refusal))
        || symptoms.facts.ending == Ending::Signalled(libc::SIGSYS);
    if symptoms.is_isolated && (opens_outside || (was_refused && hints.is_empty())) {
        hints.push(Diagnostic::for_operator(SANDBOX_HINT));
    }
    if symptoms.is_interactive && ruling.verdict == Verdict::Tle && symptoms.facts.is_idle() {
        hints.push("both sides were probably waiting: flush the output after each line".into());
    }
    hints
}

pub(crate) const SANDBOX_HINT: &str =
    "the sandbox may be the cause: let it read a path with --allow-read PATH, or try --no-sandbox";
