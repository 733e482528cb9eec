//! How each runtime prints a fault and the stack at it.

use super::sanitizer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TraceFormat {
    Sanitizer,
    Rust,
    Go,
    Python,
    Jvm,
    Node,
}

pub(super) struct CrashReport<'t> {
    pub cause: String,
    /// The lines that may name a place, the innermost call first.
    pub frames: Vec<&'t str>,
}

impl CrashReport<'_> {
    pub(super) fn is_stack_overflow(&self) -> bool {
        let signs = ["stack overflow", "StackOverflowError", "RecursionError", "call stack size"];
        signs.iter().any(|sign| self.cause.contains(sign))
    }
}

impl TraceFormat {
    /// Returns the faults that `lines` tell of, the likeliest cause first.
    pub(super) fn reports<'t>(self, lines: &[&'t str]) -> Vec<CrashReport<'t>> {
        match self {
            Self::Sanitizer => Vec::from_iter(sanitizer::report(lines)),
            Self::Rust => Vec::from_iter(rust(lines)),
            Self::Go => Vec::from_iter(go(lines)),
            Self::Python => Vec::from_iter(python(lines)),
            Self::Jvm | Self::Node => exceptions(lines),
        }
    }

    pub(super) fn innermost_first(self, mut frames: Vec<&str>) -> Vec<&str> {
        if self == Self::Python {
            frames.retain(|line| is_python_frame(line));
            frames.reverse();
        }
        frames
    }

    /// What stands between a file's name and the number of a line.
    pub(super) fn before_number(self) -> &'static str {
        if self == Self::Python { "\", line " } else { ":" }
    }

    /// What marks a frame as the library's, whose files may have the same names as the program's.
    pub(super) fn library_signs(self) -> &'static [&'static str] {
        match self {
            Self::Sanitizer => &["/usr/include/", " ../"],
            Self::Rust => &["/rustc/", "/rustlib/", "/registry/src/"],
            Self::Go => &["/lib/go", "/go/src/"],
            Self::Python => &["/lib/python", "/lib64/python", "/lib/pypy"],
            Self::Jvm => &["at java.", "at jdk.", "at kotlin."],
            Self::Node => &["node:", "/node_modules/"],
        }
    }
}

/// The first panic causes any others.
fn rust<'t>(lines: &[&'t str]) -> Option<CrashReport<'t>> {
    let is_panic = |line: &&str| line.starts_with("thread '") && line.contains(" panicked at ");
    let start = lines.iter().position(is_panic)?;
    Some(CrashReport { cause: lines.get(start + 1)?.to_string(), frames: lines[start..].to_vec() })
}

fn go<'t>(lines: &[&'t str]) -> Option<CrashReport<'t>> {
    lines.iter().enumerate().find_map(|(at, line)| {
        let cause = line.strip_prefix("panic: ").or(line.strip_prefix("fatal error: "))?;
        Some(CrashReport { cause: cause.to_owned(), frames: lines[at + 1..].to_vec() })
    })
}

fn is_python_frame(line: &str) -> bool {
    line.starts_with("  File \"")
}

/// Of several tracebacks, the last ended the program.
fn python<'t>(lines: &[&'t str]) -> Option<CrashReport<'t>> {
    let last = lines.iter().rposition(|line| is_python_frame(line))?;
    let cause = lines[last..].iter().find(|line| !line.starts_with(' '))?;
    let first = lines[..last].iter().rposition(|line| line.starts_with("Traceback ")).unwrap_or(0);
    let frames = TraceFormat::Python.innermost_first(lines[first..=last].to_vec());
    Some(CrashReport { cause: cause.to_string(), frames })
}

/// Each is a message, and then a line with `at` for each frame. The last is the cause of the others.
fn exceptions<'t>(lines: &[&'t str]) -> Vec<CrashReport<'t>> {
    let is_frame = |line: &str| line.starts_with("\tat ") || line.starts_with("    at ");
    let blocks = Vec::from_iter(lines.chunk_by(|one, next| is_frame(one) == is_frame(next)));
    let report = |pair: &[&[&'t str]]| {
        let names_a_fault = |line: &&&str| line.contains("Exception") || line.contains("Error");
        let message = pair[0].iter().rfind(names_a_fault).or(pair[0].last())?;
        let in_thread = message.strip_prefix("Exception in thread \"");
        let message =
            in_thread.and_then(|rest| rest.split_once("\" ")).map_or(*message, |parts| parts.1);
        let cause = message.trim_start_matches("Caused by: ").to_owned();
        Some(CrashReport { cause, frames: pair[1].to_vec() })
    };
    blocks.windows(2).rev().filter(|pair| is_frame(pair[1][0])).filter_map(report).collect()
}
