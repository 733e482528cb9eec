//! Recognising a program by its first bytes.

use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ProgramKind {
    /// It has a `#!` line.
    Script,
    /// It is an executable for Linux, macOS or Windows.
    Binary,
}

pub(crate) fn program_kind(path: &Path) -> Option<ProgramKind> {
    // Opening a named pipe would wait for ever.
    let start = path.is_file().then(|| super::start_of_file(path, 5))?.ok()?;
    let is_any = |magics: &[&[u8]]| magics.iter().any(|magic| start.starts_with(magic));
    if is_any(&[b"#!", b"\xef\xbb\xbf#!"]) {
        return Some(ProgramKind::Script);
    }
    is_any(&[b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ\x90"]).then_some(ProgramKind::Binary)
}
