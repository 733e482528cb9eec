//! The shape of the source, as `docs/architecture.md` states it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// From the bottom up.
const LAYERS: [&str; 14] = [
    "model",
    "files",
    "puzzles",
    "frameworks",
    "settings",
    "exec",
    "check",
    "suite",
    "formats",
    "program",
    "judge",
    "report",
    "commands",
    "cli",
];

/// Returns each file below `src/` by its path there, with its code less the comments.
fn sources() -> BTreeMap<String, String> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&src).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        let code = Vec::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//")));
        (path.strip_prefix(&src).unwrap().to_str().unwrap().to_owned(), code.join("\n"))
    };
    files.filter(|path| path.extension() == Some("rs".as_ref())).map(read).collect()
}

/// Returns the modules that follow `prefix`, alone or in braces.
fn named_after<'a>(prefix: &str, code: &'a str) -> BTreeSet<&'a str> {
    let word = |text: &'a str| text.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    let names = |rest: &'a str| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').filter_map(word).collect(),
        None => Vec::from_iter(word(rest)),
    };
    code.split(prefix).skip(1).flat_map(names).collect()
}

#[test]
fn a_folder_imports_only_from_those_below_it() {
    let height = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    for (path, code) in sources() {
        let Some((folder, _)) = path.split_once('/') else { continue };
        let own = height(folder).unwrap_or_else(|| panic!("give src/{folder} its place in LAYERS"));
        for named in named_after("crate::", &code) {
            assert!(height(named).is_none_or(|other| other <= own), "{path} imports from {named}");
        }
    }
}

#[test]
fn no_import_circle_runs_through_the_command_line() {
    let sources = sources();
    let mut imports = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (path, code) in &sources {
        let Some(rest) = path.strip_prefix("cli/").filter(|rest| *rest != "mod.rs") else {
            continue;
        };
        let module = rest.split(['/', '.']).next().unwrap();
        let mut named = named_after("crate::cli::", code);
        if !rest.contains('/') {
            named.extend(named_after("super::", code));
            assert!(!named.contains("Cli"), "{path} imports the whole command line");
        }
        imports.entry(module).or_default().extend(named.into_iter().filter(|&name| name != module));
    }
    // What imports nothing that is left can be in no circle.
    let is_leaf = |imports: &BTreeMap<_, BTreeSet<_>>, module: &&str| {
        imports[module].iter().all(|named| !imports.contains_key(named))
    };
    while let Some(leaf) = imports.keys().copied().find(|module| is_leaf(&imports, module)) {
        imports.remove(leaf);
    }
    assert!(imports.is_empty(), "there is a circle among {:?}", imports.keys());
}

#[test]
fn only_exec_and_files_know_unix() {
    let is_exempt = |path: &str| {
        path.starts_with("exec/") || path.starts_with("files/") || path.ends_with("tests.rs")
    };
    for (path, code) in sources().into_iter().filter(|(path, _)| !is_exempt(path)) {
        for sign in ["libc::", "rustix::", "os::unix", "os::fd", "signal_hook"] {
            assert!(!code.contains(sign), "{path} uses {sign}");
        }
    }
}

#[test]
fn only_the_command_line_and_the_settings_know_clap() {
    for (path, code) in sources() {
        let declares_flags = path.starts_with("cli/") || path.starts_with("settings/");
        assert!(declares_flags || !code.contains("clap::"), "{path} uses clap");
    }
}
