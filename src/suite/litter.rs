//! Files that lie among cases and only look like them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Whether a file or folder of this name was left by a system, an editor or a tool.
pub(crate) fn is_litter(name: &str) -> bool {
    const NAMES: &[&str] = &["__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini"];
    const ENDINGS: &[&str] = &["~", ".bak", ".swp", ".orig", ":Zone.Identifier"];
    name.starts_with('.')
        || name.starts_with("~$")
        || (name.starts_with('#') && name.ends_with('#'))
        || NAMES.contains(&name)
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether `STEM.in` is by convention a build system's template.
pub(super) fn is_template(stem: &str) -> bool {
    const NAMES: &[&str] = &["Makefile", "GNUmakefile", "MANIFEST", "configure", "Doxyfile"];
    const EXTENSIONS: &[&str] = &["h", "hpp", "pc", "cmake", "sh", "py", "spec", "conf", "cfg"];
    NAMES.contains(&stem)
        || stem.split(['-', '_']).any(|word| word == "requirements")
        || stem.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// Compilers name their output `a.out`, and people name it `sol.out` or `13460`.
pub(super) fn is_compiled(path: &Path) -> bool {
    const ELF: [u8; 4] = *b"\x7fELF";
    const MACH_O: [u8; 4] = *b"\xcf\xfa\xed\xfe";
    let mut magic = [0; 4];
    // Opening a named pipe would wait for ever.
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && matches!(magic, ELF | MACH_O)
}
