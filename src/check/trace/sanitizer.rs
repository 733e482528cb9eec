//! The reports of AddressSanitizer, UndefinedBehaviorSanitizer and the C++ library, in plain words.

use super::formats::CrashReport;

const OUT_OF_RANGE: &str = "an index is out of range";
const MISSING_RETURN: &str = "this function ends without returning a value";

/// What a report says, and what that means. The first row that fits is taken.
const MEANINGS: [(&str, &str); 21] = [
    ("heap-buffer-overflow", "an index is out of range of the allocated memory"),
    ("stack-buffer-", "an index is out of range of a local array"),
    ("global-buffer-overflow", "an index is out of range of a global array"),
    ("container-overflow", OUT_OF_RANGE),
    ("heap-use-after-free", "memory is used after it was freed"),
    ("double-free", "memory is freed twice"),
    ("not malloc()-ed", "memory is freed that was not allocated"),
    ("stack-use-after-", "a local variable is used after its end"),
    ("stack-overflow", "stack overflow: the recursion is endless, or too deep"),
    ("param-overlap", "the source and the destination of a copy overlap"),
    ("negative-size-param", "a size is negative"),
    ("null pointer", "a null pointer is used"),
    ("SEGV on unknown address", "a null or invalid pointer is used"),
    ("FPE on unknown address", "division by zero"),
    ("ABRT on unknown address", "the program aborts here"),
    ("ILL on unknown address", "the program traps here"),
    ("end of a value-returning function", MISSING_RETURN),
    ("< this->size()'", OUT_OF_RANGE),
    ("<= size()'", OUT_OF_RANGE),
    ("empty()'", "an element is taken from an empty container"),
    ("_M_is_engaged()'", "an empty optional is used"),
];

pub(super) fn report<'t>(lines: &[&'t str]) -> Option<CrashReport<'t>> {
    let (at, said) = lines.iter().enumerate().find_map(|(at, line)| {
        let (_, said) =
            line.split_once(": runtime error: ").or(line.split_once("ERROR: AddressSanitizer: "))?;
        Some((at, said))
    })?;
    // Further stacks tell where the memory came from.
    let frames = lines[at..].iter().copied().take_while(|line| !line.is_empty()).collect();
    let reason = said.starts_with("ABRT").then(|| reason_to_abort(&lines[..at])).flatten();
    Some(CrashReport { cause: reason.unwrap_or_else(|| meaning(said)), frames })
}

/// Reads what the library printed just before it aborted.
fn reason_to_abort(before: &[&str]) -> Option<String> {
    let last = &before[before.len().saturating_sub(6)..];
    let after = |start: &str| last.iter().find_map(|line| Some(line.split_once(start)?.1.trim()));
    if let Some(thrown) = after("terminate called after throwing an instance of ") {
        let what = after("what():").map(|what| format!(": {what}")).unwrap_or_default();
        return Some(format!("uncaught exception {thrown}{what}"));
    }
    // The C++ library quotes its own assertions so, and `assert` with a backquote.
    let of_library =
        after("Assertion '").map(|condition| meaning(&format!("the library's check '{condition}")));
    of_library.or(after("Assertion `").map(|condition| format!("assertion '{condition}")))
}

fn meaning(said: &str) -> String {
    let known = MEANINGS.iter().find(|(sign, _)| said.contains(sign));
    // Addresses differ from run to run, and tell a reader nothing.
    known.map_or(said.split(" on address 0x").next().unwrap_or(said), |parts| parts.1).to_owned()
}
