//! Files that lie among cases and only look like them.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::{ProgramKind, program_kind};

/// Whether a file or folder of this name was left by a system, an editor or a tool.
pub(crate) fn is_ignored_name(name: &str) -> bool {
    const NAMES: &[&str] = &["__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini"];
    const ENDINGS: &[&str] = &["~", ".bak", ".swp", ".orig", ":Zone.Identifier"];
    name.starts_with('.')
        || name.starts_with("~$")
        || (name.starts_with('#') && name.ends_with('#'))
        || NAMES.contains(&name)
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Walks without entering or giving anything below the root that has an ignored name.
pub(crate) fn walk_unignored(walk: WalkDir) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let is_wanted = |entry: &DirEntry| {
        entry.depth() == 0 || !is_ignored_name(&entry.file_name().to_string_lossy())
    };
    walk.into_iter().filter_entry(is_wanted)
}

/// Whether `STEM.in` is by convention a build system's template.
pub(crate) fn is_template(stem: &str) -> bool {
    const NAMES: &[&str] = &["Makefile", "GNUmakefile", "MANIFEST", "configure", "Doxyfile"];
    const EXTENSIONS: &[&str] = &["h", "hpp", "pc", "cmake", "sh", "py", "spec", "conf", "cfg"];
    NAMES.contains(&stem)
        || stem.split(['-', '_']).any(|word| word == "requirements")
        || stem.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// Compilers name their output `a.out`, and people name it `sol.out` or `13460`.
pub(crate) fn is_compiled(path: &Path) -> bool {
    program_kind(path) == Some(ProgramKind::Binary)
}
