//! What the tests count on GitHub's machines to have, or on the steps that are left out to install.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::commands::{commands, offline};
use crate::suite::origin::read_text;

/// GitHub's machines have these names, where others have only `python3`.
pub(super) const STAND_INS: &str = "stand_in() { command -v $1 && return; mkdir -p \"$TMPDIR/bin\"; \
    printf '#!/bin/sh\\nexec %s \"$@\"\\n' \"$2\" >\"$TMPDIR/bin/$1\"; chmod +x \"$TMPDIR/bin/$1\"; \
    PATH=$PATH:$TMPDIR/bin; }\nstand_in python python3; stand_in pytest 'python3 -m pytest'";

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

/// Returns names of commands, packages and modules, in lower case. `tests` are the teacher's files,
/// by their paths in `folder`.
pub(super) fn of(folder: &Path, lines: &[&str], tests: &[PathBuf]) -> Vec<String> {
    let read = |name: &Path| read_text(&folder.join(name), "").unwrap_or_default();
    let is_called = |name: &&PathBuf| lines.iter().any(|it| it.contains(&*name.to_string_lossy()));
    let scripts = Vec::from_iter(tests.iter().filter(is_called).map(|name| read(name)));
    let mut texts = Vec::from(LISTS_OF_PACKAGES.map(|name| read(name.as_ref())));
    for line in lines.iter().copied().chain(scripts.iter().map(String::as_str)) {
        texts.extend(offline(line).1.into_iter().map(|omitted| omitted.text));
        for words in commands(line).into_iter().filter(|words| !words[0].contains('/')) {
            let tests_with = words.iter().filter(|word| *word == "pytest");
            texts.extend(tests_with.chain([&words[0]]).cloned());
        }
    }
    let is_in_name = |it: char| it.is_alphanumeric() || "_+-.".contains(it);
    let names = texts.iter().flat_map(|text| text.split(|it| !is_in_name(it)));
    let names = names.filter(|name| name.starts_with(char::is_alphabetic)).map(str::to_lowercase);
    BTreeSet::from_iter(names.flat_map(|name| [module_of(&name), name])).into_iter().collect()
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
        let needs = super::of("".as_ref(), &[line], &[]);
        for module in ["yaml", "sklearn", "dateutil", "pytest_mock"] {
            assert!(needs.iter().any(|it| it == module), "{module} is not in {needs:?}");
        }
    }
}
