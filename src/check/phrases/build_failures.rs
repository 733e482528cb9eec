//! What compilers and build tools say of a failure that may not be the program's.

/// What compilers say when a part of them was killed, or the system refused them something. Any
/// build can print these, so they only make the judge try again and measure the machine.
pub(crate) const SIGNS_OF_STRAIN: [&str; 13] = [
    "signal terminated program",
    "terminated with signal",
    "signal: killed",
    "signal: terminated",
    "SIGKILL",
    "space left on device",
    "Disk quota exceeded",
    "Too many open files",
    "Resource temporarily unavailable",
    "Cannot allocate memory",
    "virtual memory exhausted",
    "out of memory",
    "insufficient memory",
];

/// What tools say of something that a project asks for and does not get. That may as well be a
/// typo, so they only add a hint.
pub(crate) const SIGNS_OF_LACK: [&str; 12] = [
    ": not found",
    ": command not found",
    "] Error 127",
    ".h: No such file",
    ".h' file not found",
    "cannot find -l",
    "was not found in the pkg-config search path",
    "Could NOT find",
    "Could not find a package configuration file",
    "Build step for",
    "requires rustc",
    "module requires Go",
];

/// How compilers say that a mark is missing, which no declaration in a student's header would mend.
pub(crate) const MISSING_MARKS: [&str; 4] = [";", ",", ")", "}"];
