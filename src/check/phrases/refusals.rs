//! Telling from a program's standard error, in lower case, what the sandbox refused it.

/// What the system says when the sandbox turns a program away.
const DENIALS: [&str; 4] = [DENIED, NOT_PERMITTED, "read-only file system", "eacces"];

/// What programs and loaders say of something that is missing, or that the sandbox hides.
const ABSENCES: [&str; 8] = [
    "no such file or directory",
    "cannot open",
    "can't open",
    "cannot create",
    "not found",
    "no module named",
    "cannot find module",
    "could not find or load main class",
];

/// Something that cannot work in the sandbox, and that `--allow-read` would not mend.
pub(in crate::check) struct Refusal {
    pub error: &'static str,
    /// One of these must appear beside the error.
    pub signs: &'static [&'static str],
    /// A file that may not be read gives the same words.
    pub may_be_a_read: bool,
    pub hint: &'static str,
}

const DENIED: &str = "permission denied";
const NOT_PERMITTED: &str = "operation not permitted";

const WRITING_IN_TMP: Refusal = Refusal {
    error: DENIED,
    signs: &[" /tmp/", "'/tmp/"],
    may_be_a_read: true,
    hint: "a sandbox without namespaces lets no program write in /tmp: use the working folder, which TMPDIR names",
};

/// The first that fits is taken.
const REFUSALS: &[Refusal] = &[
    Refusal {
        error: "socket",
        signs: &["multiprocessing/managers.py"],
        may_be_a_read: false,
        hint: "multiprocessing.Manager needs a socket, which the sandbox refuses: use Pool, Queue or Array instead",
    },
    Refusal {
        error: NOT_PERMITTED,
        signs: &["socket"],
        may_be_a_read: false,
        hint: "the sandbox refuses sockets: use pipes instead",
    },
    Refusal {
        error: NOT_PERMITTED,
        signs: &["chown", "ownership"],
        may_be_a_read: false,
        hint: "the sandbox lets no program change a file's owner: leave that out",
    },
    Refusal {
        error: NOT_PERMITTED,
        signs: &["truncate"],
        may_be_a_read: false,
        hint: "a sandbox without namespaces refuses truncate: open the file and use ftruncate",
    },
    Refusal {
        error: NOT_PERMITTED,
        signs: &["inotify", ", watch '"],
        may_be_a_read: false,
        hint: "a sandbox without namespaces lets no program watch files: poll them instead",
    },
    Refusal {
        error: NOT_PERMITTED,
        signs: &["chmod", "utime", "setting times"],
        may_be_a_read: false,
        hint: "a sandbox without namespaces sets modes and times only in the working folder, and only where it may trace programs: leave that out",
    },
    Refusal {
        error: DENIED,
        signs: &["semlock"],
        may_be_a_read: false,
        hint: "multiprocessing needs /dev/shm, which this sandbox cannot offer: use threads instead",
    },
    Refusal {
        error: DENIED,
        signs: &["/proc/self/"],
        may_be_a_read: false,
        hint: "in a sandbox without namespaces only the first process can read /proc/self: read it there",
    },
    Refusal {
        error: "invalid cross-device link",
        signs: &["rename", "replace"],
        may_be_a_read: false,
        hint: "the sandbox cannot move a file between these folders: copy it instead",
    },
    WRITING_IN_TMP,
];

/// `written` is a file that the source opens for writing. A C program often fails there without a word.
pub(in crate::check) fn find(stderr: &str, written: Option<&str>) -> Option<&'static Refusal> {
    let fits = |refusal: &&Refusal| {
        stderr.contains(refusal.error) && refusal.signs.iter().any(|sign| stderr.contains(sign))
    };
    let writes_in_tmp = written.is_some_and(|path| path.starts_with("/tmp/"));
    REFUSALS.iter().find(fits).or(writes_in_tmp.then_some(&WRITING_IN_TMP))
}

pub(in crate::check) fn is_denied(stderr: &str) -> bool {
    DENIALS.iter().any(|denial| stderr.contains(denial))
}

/// Returns the words that may name what the program could not find. `stderr` keeps its letter case.
pub(crate) fn sought_names(stderr: &str) -> impl Iterator<Item = &str> {
    let misses = |line: &&str| {
        let line = line.to_ascii_lowercase();
        ABSENCES.iter().any(|absence| line.contains(absence))
    };
    stderr
        .lines()
        .filter(misses)
        .flat_map(|line| {
            // A line starts with the name of whoever complains.
            let complaint = line.split_once(": ").map_or(line, |(_, complaint)| complaint);
            complaint.split(|letter: char| letter.is_whitespace() || "'\"‘’`:,()".contains(letter))
        })
        .filter(|word| word.contains(char::is_alphanumeric))
}
