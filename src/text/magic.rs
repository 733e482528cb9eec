//! Recognising a program by its first bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ProgramKind {
    /// It has a `#!` line.
    Script,
    /// It is an executable for Linux, macOS or Windows.
    Binary,
}

pub(crate) fn program_kind(path: &Path) -> Option<ProgramKind> {
    let mut start = Vec::new();
    // Opening a named pipe would wait for ever.
    path.is_file().then(|| File::open(path))?.ok()?.take(5).read_to_end(&mut start).ok()?;
    let is_any = |magics: &[&[u8]]| magics.iter().any(|magic| start.starts_with(magic));
    if is_any(&[b"#!", b"\xef\xbb\xbf#!"]) {
        return Some(ProgramKind::Script);
    }
    is_any(&[b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ\x90"]).then_some(ProgramKind::Binary)
}
