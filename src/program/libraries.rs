//! Noticing that a tool or an installed library has changed, without reading any of them.
//!
//! Stamps hold sizes and times but no inodes, so machines that start from one image agree.

use std::fs;
use std::path::{Path, PathBuf};

use super::toolchain::{InstalledTool, family, matching};
use crate::files::Digest;

/// Where an installation keeps what any program may call or load.
const FOR_EVERY_TOOL: &str = "bin lib lib64 lib/*-linux-* conda-meta";

/// Families of tools, and where an installation keeps their libraries.
const BY_FAMILY: [(&str, &str); 5] = [
    (
        "python pypy pytest",
        "pyvenv.cfg site-packages lib/py*/site-packages lib/py*/dist-packages lib64/py*/site-packages",
    ),
    ("node nodejs npm", "lib/node_modules lib/node lib/nodejs share/nodejs"),
    ("java javac kotlinc", "release share/java"),
    ("perl", "lib/perl* share/perl* lib/*-linux-*/perl*"),
    ("rustc cargo", "lib/rustlib"),
];

/// Any other tool may be a compiler, or may start one. It may also have folders of its own name.
const FOR_OTHER_TOOLS: &str = "include include/*-linux-* lib/gcc libexec/gcc lib/clang \
    *-conda-linux-gnu pkg/tool lib/pkgconfig lib/*-linux-*/pkgconfig share/pkgconfig";

const SYSTEM_PREFIXES: [&str; 2] = ["/usr", "/usr/local"];

/// Variables that lead tools to more libraries, where programs get the user's environment.
const SEARCH_PATHS: &str =
    "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH PYTHONPATH CLASSPATH NODE_PATH PERL5LIB";

/// The most files and folders that are looked at below one place.
const MOST_ENTRIES: usize = 500;

/// Returns the places that hold the tool and its libraries. They need not exist.
pub(super) fn places_of(tool: &InstalledTool) -> Vec<PathBuf> {
    let is_among = |names: &str| names.split(' ').any(|name| name == family(&tool.path));
    let mut places = match BY_FAMILY.iter().find(|(names, _)| is_among(names)) {
        Some((_, patterns)) => below(&tool.prefixes, patterns),
        None => {
            let name = family(&tool.path);
            below(&tool.prefixes, &format!("{FOR_OTHER_TOOLS} lib/{name} share/{name}"))
        }
    };
    places.extend(tool.prefixes.iter().flat_map(|prefix| matching(prefix, FOR_EVERY_TOOL)));
    places.extend(tool.user_packages());
    places.extend(tool.may_wrap());
    places.push(tool.path.clone());
    places.extend(tool.path.canonicalize());
    places
}

/// Returns the places from which even a program without a tool loads libraries.
pub(super) fn places_of_system() -> Vec<PathBuf> {
    below(&[], FOR_EVERY_TOOL).into_iter().chain(in_variable("LD_LIBRARY_PATH")).collect()
}

pub(super) fn places_in_environment() -> impl Iterator<Item = PathBuf> {
    SEARCH_PATHS.split(' ').flat_map(in_variable)
}

/// Returns the installed files that commands name, as in `-I/usr/include/eigen3`.
pub(super) fn places_named<'a>(words: impl Iterator<Item = &'a String>) -> Vec<PathBuf> {
    let parts = words.flat_map(|word| word.split([' ', ':', '=', ',', '"', '\'', '*']));
    let paths = parts.filter_map(|part| Some(&part[part.find('/')?..]));
    let is_installed = |path: &&str| path.starts_with("/usr/") || path.starts_with("/opt/");
    paths.filter(is_installed).map(PathBuf::from).collect()
}

/// Returns the absolute paths that a variable lists. Java's lists may end one in `*`.
pub(super) fn in_variable(name: &str) -> Vec<PathBuf> {
    let value = std::env::var_os(name).unwrap_or_default();
    let paths = std::env::split_paths(&value).filter(|path| path.is_absolute());
    paths.map(|path| path.components().filter(|part| part.as_os_str() != "*").collect()).collect()
}

fn below(prefixes: &[PathBuf], patterns: &str) -> Vec<PathBuf> {
    let prefixes = prefixes.iter().map(PathBuf::as_path).chain(SYSTEM_PREFIXES.map(Path::new));
    prefixes.flat_map(|prefix| matching(prefix, patterns)).collect()
}

/// Goes down level by level, as far as [`MOST_ENTRIES`] allows. A folder of the last level counts
/// by its own time, which changes when a package is installed there, upgraded or removed.
pub(super) fn stamp(place: &Path) -> String {
    let (mut digest, mut level, mut room) =
        (Digest::default(), vec![place.to_owned()], MOST_ENTRIES);
    while !level.is_empty() {
        let mut folders = Vec::new();
        for path in level {
            digest.add(path.as_os_str().as_encoded_bytes());
            match path.metadata() {
                Ok(metadata) if metadata.is_dir() => folders.push((path, metadata)),
                Ok(file) => digest.add(format!("{} {}", file.len(), time_of(&file))),
                Err(_) => {}
            }
        }
        let entries = folders.iter().filter_map(|(path, _)| fs::read_dir(path).ok()).flatten();
        // Python writes these whenever it runs.
        let entries = entries.flatten().filter(|entry| entry.file_name() != "__pycache__");
        level = entries.map(|entry| entry.path()).take(room + 1).collect();
        let Some(left) = room.checked_sub(level.len()) else {
            folders.iter().for_each(|(_, metadata)| digest.add(time_of(metadata)));
            break;
        };
        room = left;
        level.sort();
    }
    digest.finish()
}

fn time_of(metadata: &fs::Metadata) -> String {
    format!("{:?}", metadata.modified().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_library_counts_by_every_file_and_a_large_one_by_its_folders() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let (before, path) = (stamp(root.path()), root.path().join(name));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
            stamp(root.path()) != before
        };
        assert!(write("a/b/c.h", "1") && write("a/b/c.h", "12"));
        assert!(!write("a/__pycache__/c.pyc", ""));
        (0..MOST_ENTRIES).for_each(|n| fs::write(root.path().join(format!("a/{n}")), "").unwrap());
        fs::File::open(root.path().join("a")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        assert!(write("a/new.h", ""));
    }
}
