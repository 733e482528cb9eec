//! Likely causes of a failure that the verdict alone does not show.

use super::phrases::crashes::{EXCEPTION, KEY_LINES, THREAD_CRASHES};
pub(crate) use super::phrases::refusals::{self, sought_names};
use super::{Ruling, missing_names};
use crate::model::{Diagnostic, Ending, Facts, Signal, Verdict};

pub(crate) struct Symptoms<'a> {
    pub facts: &'a Facts,
    pub stderr: &'a str,
    /// The start of standard error, where it is too long to be shown whole.
    pub unseen_stderr: &'a str,
    /// The start of standard output, if the program crashed.
    pub unseen_stdout: &'a str,
    /// The message already names the fault and its line.
    pub is_diagnosed: bool,
    /// All that it printed is right, and only its exit code is not.
    pub has_right_output: bool,
    pub has_void_main: bool,
    /// The answer is the output with the input's lines in it.
    pub answer_holds_input: bool,
    pub is_isolated: bool,
    /// It and its interactor had both fallen silent.
    pub is_stuck: bool,
    /// It missed a path, a command or a module that exists outside the sandbox.
    pub sought_outside: bool,
    /// Files that the source opens by name, and that the judge neither gives nor reads.
    pub unserved_input: Option<&'a str>,
    pub unserved_output: Option<&'a str>,
}

pub(crate) fn hints(ruling: &Ruling, symptoms: &Symptoms<'_>) -> Vec<Diagnostic> {
    let mut hints = Vec::new();
    let is_outside = |name: &&str| name.contains('/');
    let writes_outside = symptoms.unserved_output.is_some_and(|name| name.starts_with('/'));
    for (name, mend, flag) in [
        (symptoms.unserved_input, "read standard input", "--input-file"),
        (symptoms.unserved_output, "write to standard output", "--output-file"),
    ] {
        let Some(name) = name.filter(|name| !is_outside(name)) else { continue };
        let hint = Diagnostic::from(format!("the source opens {name}: {mend} instead"));
        hints.push(hint.advice(format!(", or pass {flag} {name}")));
    }
    let is_key_line = |line: &&str| KEY_LINES.iter().any(|start| line.starts_with(start));
    let unseen = symptoms.unseen_stderr.lines().find(is_key_line);
    let is_told = |line: &str| {
        symptoms.stderr.contains(line) || (symptoms.is_diagnosed && line.starts_with(EXCEPTION))
    };
    let unseen = unseen.filter(|line| !is_told(line));
    hints.extend(unseen.map(Diagnostic::from));
    // Node.js and pytest say what is missing where no excerpt shows it.
    let mut starts = symptoms.unseen_stderr.lines().chain(symptoms.unseen_stdout.lines());
    let missing = starts.find(|line| !missing_names(line).is_empty());
    hints.extend(
        missing.filter(|line| !is_told(line) && unseen != Some(line)).map(Diagnostic::from),
    );
    let has_said =
        |sign: &str| symptoms.stderr.contains(sign) || symptoms.unseen_stderr.contains(sign);
    if symptoms.is_isolated {
        let stderr = symptoms.stderr.to_ascii_lowercase();
        let with_start = symptoms.unseen_stderr.to_ascii_lowercase() + &stderr;
        let refusal = refusals::find(&with_start, symptoms.unserved_output);
        let is_forbidden = symptoms.facts.ending == Ending::Signalled(Signal::BadSystemCall);
        let is_refused = is_forbidden || refusals::is_denied(&stderr);
        let may_lack_a_file = refusal.map_or(is_refused, |refusal| refusal.may_be_a_read);
        let is_unexplained =
            symptoms.sought_outside || writes_outside || (may_lack_a_file && hints.is_empty());
        hints.extend(
            refusal.map(|refusal| Diagnostic::from(refusal.hint).advice(", or pass --no-sandbox")),
        );
        hints.extend(is_unexplained.then(|| Diagnostic::for_operator(SANDBOX_HINT)));
    }
    if symptoms.facts.is_success() && THREAD_CRASHES.into_iter().any(has_said) {
        hints.push("a thread crashed, although the program exited with code 0".into());
    }
    if symptoms.has_right_output {
        let mend = if symptoms.has_void_main {
            "write `int main`, since `void main` leaves it to chance"
        } else {
            "end with `return 0` or `exit(0)`"
        };
        let hint = format!("the output is right, but the exit code must be 0: {mend}");
        hints.push(Diagnostic::from(hint).advice("; --exit-code any would accept it"));
    }
    if symptoms.answer_holds_input {
        let cause = "the answer also holds the input, as a terminal shows what is typed";
        hints.push(
            Diagnostic::from(cause).advice("; take it out, or write the answers with --update"),
        );
    }
    if symptoms.is_stuck && ruling.verdict == Verdict::Tle && symptoms.facts.is_idle() {
        hints.push("both sides were probably waiting: flush the output after each line".into());
    }
    hints
}

pub(crate) const SANDBOX_HINT: &str =
    "the sandbox may be the cause: let it read a path with --allow-read PATH, or try --no-sandbox";
