//! What the tests count on GitHub's machines to have, or on the steps that are left out to install.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::commands::{commands, offline};
use super::{is_shell_script, read_file};
use crate::files::has_extension;
use crate::suite::names::file_name;

const LISTS_OF_PACKAGES: [&str; 2] = ["requirements.txt", "package.json"];

/// Well-known Python packages whose modules cannot be told from their names. An unknown module is
/// not blamed on the machine, as it may be a file that the student did not hand in.
const MODULES: [(&str, &str); 19] = [
    ("attrs", "attr"),
    ("beautifulsoup4", "bs4"),
    ("biopython", "bio"),
    ("djangorestframework", "rest_framework"),
    ("opencv-contrib-python", "cv2"),
    ("opencv-python", "cv2"),
    ("opencv-python-headless", "cv2"),
    ("pillow", "pil"),
    ("protobuf", "google"),
    ("psycopg2-binary", "psycopg2"),
    ("pycryptodome", "crypto"),
    ("pygame-ce", "pygame"),
    ("pyjwt", "jwt"),
    ("pymupdf", "fitz"),
    ("pyopengl", "opengl"),
    ("pyserial", "serial"),
    ("pyyaml", "yaml"),
    ("scikit-image", "skimage"),
    ("scikit-learn", "sklearn"),
];

/// What `git` does with the commits of the repository that it is run in.
const HISTORY_COMMANDS: &str = "log rev-list shortlog show diff branch tag status rev-parse \
    ls-files ls-tree describe blame cat-file for-each-ref merge-base checkout";

/// What the suite's lines, and the scripts that they call, count on.
#[derive(Default)]
pub(super) struct Needs {
    /// Names of commands, packages and modules, in lower case.
    pub names: Vec<String>,
    /// The installs in scripts and Makefiles, for which stand-ins answer.
    pub installs: Vec<String>,
    /// The student's own Python package is installed, as by `pip install -e .`.
    pub installs_own_package: bool,
    /// Something reads the repository's commits.
    pub reads_history: bool,
}

/// `files` are all in `folder`, and `tests` those that are the teacher's, by their paths in it.
pub(super) fn of(folder: &Path, lines: &[&str], files: &[PathBuf], tests: &[PathBuf]) -> Needs {
    let read = |name: &Path| read_file(&folder.join(name), "").unwrap_or_default();
    let commands_of_lines = Vec::from_iter(lines.iter().flat_map(|line| commands(line)));
    let words = BTreeSet::from_iter(commands_of_lines.iter().flatten().map(|word| base_name(word)));
    let is_called = |file: &&PathBuf| {
        let name = file_name(file);
        words.contains(&*name) || (name.eq_ignore_ascii_case("makefile") && words.contains("make"))
    };
    let mut needs = Needs::default();
    let mut texts = Vec::from(LISTS_OF_PACKAGES.map(|name| read(name.as_ref())));
    let mut scripts = Vec::from_iter(lines.iter().map(|line| (*line).to_owned()));
    for file in files.iter().filter(is_called) {
        let text = read(file);
        if is_shell_script(file, &text) || file_name(file).eq_ignore_ascii_case("makefile") {
            let installs = offline(&text.replace("\t@", "\t")).1.into_iter();
            let installs = installs.filter(|omitted| omitted.only_installs);
            needs.installs.extend(installs.map(|omitted| omitted.text));
            needs.reads_history |= reads_history(&text);
        }
        // What a student's own script calls may be theirs to hand in.
        scripts.extend(tests.contains(file).then_some(text));
    }
    let mut omitted = needs.installs.clone();
    for script in &scripts {
        omitted.extend(offline(script).1.into_iter().map(|omitted| omitted.text));
        for words in commands(script).into_iter().filter(|words| !words[0].contains('/')) {
            let tests_with = words.iter().filter(|word| *word == "pytest");
            texts.extend(tests_with.chain([&words[0]]).cloned());
        }
    }
    needs.installs_own_package = omitted.iter().any(|text| {
        let is_here = |word: &str| [".", "./"].contains(&word.split('[').next().unwrap_or(word));
        text.contains("pip") && text.replace(['"', '\''], "").split_whitespace().any(is_here)
    });
    let is_code = |file: &&PathBuf| has_extension(file, &["sh", "py", "js", "java", "rb", "bats"]);
    let mut code = scripts.into_iter().chain(tests.iter().filter(is_code).map(|file| read(file)));
    needs.reads_history |= code.any(|text| reads_history(&text));
    texts.extend(omitted);
    let is_in_name = |letter: char| letter.is_alphanumeric() || "_+-.".contains(letter);
    let names = texts.iter().flat_map(|text| text.split(|letter| !is_in_name(letter)));
    let names = names.filter(|name| name.starts_with(char::is_alphabetic)).map(str::to_lowercase);
    needs.names.extend(BTreeSet::from_iter(names.flat_map(|name| [module_of(&name), name])));
    needs
}

fn base_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// Finds `git log` and the like in a shell line or a source, unless that makes its own repository.
fn reads_history(text: &str) -> bool {
    let code = text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '/', '*']));
    let is_gap = |letter: char| !letter.is_alphanumeric() && !"-._".contains(letter);
    let words = code.flat_map(|line| line.split(is_gap));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty() && !word.starts_with('-')));
    let mut calls = words.windows(2).filter(|pair| pair[0] == "git").map(|pair| pair[1]);
    let reads = |call: &str| HISTORY_COMMANDS.split_whitespace().any(|known| known == call);
    let is_apart = calls.clone().any(|call| call == "init") || text.contains("--no-index");
    !is_apart && calls.any(reads)
}

/// Returns the module that a Python package is imported as.
fn module_of(package: &str) -> String {
    let package = package.replace('_', "-");
    match MODULES.iter().find(|(name, _)| *name == package) {
        Some((_, module)) => (*module).to_owned(),
        None => package.trim_start_matches("python-").replace('-', "_"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_package_is_known_by_its_module_too() {
        let line = "pip install PyYAML scikit_learn==1.4 python-dateutil pytest-mock; true";
        let needs = super::of("".as_ref(), &[line], &[], &[]).names;
        for module in ["yaml", "sklearn", "dateutil", "pytest_mock"] {
            assert!(needs.iter().any(|need| need == module), "{module} is not in {needs:?}");
        }
    }
}
