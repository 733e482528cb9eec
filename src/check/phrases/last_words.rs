//! What runtimes print as they end a program. The words count only beside the ending that goes with
//! them, since any program can print them too.

use crate::exec::signals::signal_in;
use crate::model::Ending::{self, Exited, Signalled};
use crate::model::Signal;

/// How each runtime dies when it is refused memory, which can happen before any of it is resident.
/// All the pieces of text must be there.
const OUT_OF_MEMORY: [(Ending, &[&str]); 11] = [
    (Signalled(Signal::Abort), &["terminat", "std::bad_alloc"]),
    (Signalled(Signal::Abort), &["\nmemory allocation of ", " bytes failed\n"]),
    (Signalled(Signal::Abort), &["FATAL ERROR: ", "JavaScript heap out of memory"]),
    (Signalled(Signal::Trap), &["FATAL ERROR: ", "JavaScript heap out of memory"]),
    (Exited(1), &[PYTHON_TRACE, "\nMemoryError\n"]),
    (Exited(1), &[PYTHON_TRACE, "MemoryError: Unable to allocate "]),
    (Exited(1), &["Exception in thread ", "\" java.lang.OutOfMemoryError"]),
    (Exited(1), &["Exception in thread ", "\nCaused by: java.lang.OutOfMemoryError"]),
    (Exited(1), &["\nException: java.lang.OutOfMemoryError thrown from "]),
    (Exited(2), &["\nfatal error: runtime: out of memory"]),
    (Exited(2), &["\nruntime: out of memory", "\nfatal error: out of memory"]),
];

const PYTHON_TRACE: &str = "Traceback (most recent call last):\n";

/// How the runtimes that raise no signal end on an uncaught error: Python, the JVM, Node.js, Rust
/// and Go.
const UNCAUGHT_ERRORS: [(i32, &[&str]); 5] = [
    (1, &[PYTHON_TRACE]),
    (1, &["Exception in thread \"main\" "]),
    (1, &["\n    at ", "\nNode.js v"]),
    (101, &["\nthread '", " panicked at "]),
    (2, &["\ngoroutine ", " [running]:"]),
];

/// How those runtimes name the error of writing to a reader that has left.
const BROKEN_PIPE: [&str; 2] = ["Broken pipe", "EPIPE"];

pub(in crate::check) fn was_refused_memory(ending: Ending, stderr: &str) -> bool {
    // A shell between the judge and the program passes a signal on as a code.
    let ending = signal_in(ending).map_or(ending, Signalled);
    OUT_OF_MEMORY.iter().any(|(own, pieces)| *own == ending && has_all(stderr, pieces))
}

/// Whether an exit was a runtime's crash, and not the program's own choice.
pub(crate) fn is_uncaught_error(ending: Ending, stderr: &str) -> bool {
    UNCAUGHT_ERRORS.iter().any(|(code, pieces)| Exited(*code) == ending && has_all(stderr, pieces))
        && !BROKEN_PIPE.iter().any(|words| stderr.contains(words))
}

fn has_all(stderr: &str, pieces: &[&str]) -> bool {
    let lines = format!("\n{stderr}\n");
    pieces.iter().all(|piece| lines.contains(piece))
}
