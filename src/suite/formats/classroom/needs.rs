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

/// Returns names of commands and of packages. `tests` are the teacher's files, by their paths in
/// `folder`.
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
    BTreeSet::from_iter(names).into_iter().collect()
}
