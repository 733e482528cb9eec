//! What the judge and a harness tell each other.
//!
//! The harness reads its plan from a file, and a password from standard input. It then prints each
//! event as a line that starts with the password, and waits for a byte in answer.

/// The file of the plan, within the working folder.
pub(crate) const PLAN: &str = ".casejudge/plan";

/// Returns a plan: the source's name, and then each test's id after `+` to run it or `-` to skip it.
pub(crate) fn plan<'a>(source: &str, tests: impl Iterator<Item = (&'a str, bool)>) -> String {
    let line = |(id, is_run)| format!("{}{id}\n", if is_run { '+' } else { '-' });
    format!("{source}\n{}", String::from_iter(tests.map(line)))
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Event {
    pub kind: EventKind,
    /// A test's id, or [`Self::ALL`].
    pub test: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventKind {
    /// A test, its fixtures or its next set of parameters is about to run.
    Start,
    Pass,
    /// It failed an assertion.
    Fail,
    /// It raised another error.
    Error,
    Skip,
    /// It gave itself a part of its points. The text starts with that share, on a line of its own.
    Partial,
    /// The framework gave up on it, and it may still be running.
    Timeout,
    /// Its runtime was refused memory.
    Memory,
    /// The framework found a test that the plan lacks.
    Unlisted,
    /// A probe was loaded.
    Loaded,
    /// What a probe saw start has ended.
    End,
}

impl Event {
    /// Stands for every test that has not reported yet.
    pub(crate) const ALL: &str = "*";

    /// Reads the kind, the test and the text, with tabs between them. The text's line ends are `\r`.
    pub(crate) fn parse(line: &[u8]) -> Option<Self> {
        let line = String::from_utf8_lossy(line);
        let mut fields = line.splitn(3, '\t');
        let kind = match fields.next()? {
            "start" => EventKind::Start,
            "pass" => EventKind::Pass,
            "fail" => EventKind::Fail,
            "error" => EventKind::Error,
            "skip" => EventKind::Skip,
            "partial" => EventKind::Partial,
            "timeout" => EventKind::Timeout,
            "memory" => EventKind::Memory,
            "unlisted" => EventKind::Unlisted,
            "loaded" => EventKind::Loaded,
            "end" => EventKind::End,
            _ => return None,
        };
        let test = fields.next()?.to_owned();
        let lines = fields.next()?.split('\r').map(str::trim_end).filter(|line| !line.is_empty());
        Some(Self { kind, test, text: Vec::from_iter(lines).join("\n") })
    }
}
