//! Which of a suite's files go into a submission. The suite may hold the solution too, and to hand
//! that out would pass everyone.

use std::collections::BTreeSet;

use crate::files::text::names::{extension, file_name, folder_name, has_word, is_header, stem};
use crate::frameworks::cpp::is_framework_file;
use crate::frameworks::{Harness, SuiteFile, has_test_name, is_test_folder, steers_a_framework};
use crate::program::project::BuildSystem;
use crate::program::references::{self, Syntax, any_names};

const SUPPORT_WORDS: [&str; 9] = [
    "helper",
    "helpers",
    "fixture",
    "fixtures",
    "mock",
    "mocks",
    "support",
    "testing",
    "testutils",
];
/// Students write files of these names too.
const HELPER_WORDS: [&str; 10] = [
    "util",
    "utils",
    "utilities",
    "common",
    "base",
    "data",
    "cases",
    "constants",
    "context",
    "config",
];
const SOLUTION_WORDS: [&str; 7] =
    ["solution", "solutions", "reference", "model", "exemplar", "starter", "skeleton"];
const SIGNS_OF_A_FRAMEWORK: [&str; 8] = [
    "import unittest",
    "from unittest",
    "import pytest",
    "from pytest",
    "org.junit",
    "gtest.h",
    "gmock.h",
    "jh61b",
];
/// Files of these kinds are written by people, and are no data.
const OTHER_CODE: &str = "sql html css js mjs ts sh ipynb go rs kt rb r m s asm hs ml rkt scm pl md \
    pdf o a so class exe gradle kts cmake bat";

/// What a file of the suite is to its tests.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileRole {
    /// It replaces a submission's.
    Teachers,
    /// A source that the tests use, and that may as well be what students write.
    Spare,
    /// Data that serves a submission without its own.
    Lent,
    Unused,
}

/// Returns the role of each file. `stated` names the test files, and those that the suite provides.
pub(super) fn roles(files: &[SuiteFile], stated: &BTreeSet<String>, folder: &str) -> Vec<FileRole> {
    let within = |file: &SuiteFile| file.name.strip_prefix(folder).unwrap_or(&file.name).to_owned();
    let is_among_tests = |name: &str| name.split('/').rev().skip(1).any(is_test_folder);
    let has_test_folder =
        stated.iter().any(|name| is_among_tests(name.strip_prefix(folder).unwrap_or(name)));
    let code = files
        .iter()
        .filter(|file| stated.contains(&file.name) || file.name.ends_with("conftest.py"));
    let code = String::from_iter(code.map(SuiteFile::text));
    let role = |file: &SuiteFile| {
        let name = within(file);
        let is_solution = name.split('/').any(|part| has_word(part, &SOLUTION_WORDS));
        let is_library = is_framework_file(&name)
            || name.contains("jh61b/")
            || (name.ends_with(".jar") && !name.contains("wrapper"));
        if stated.contains(&file.name)
            || is_library
            || (steers_a_framework(&name, || file.text()) && !name.contains("gradescope_utils/"))
        {
            return FileRole::Teachers;
        }
        if Harness::of(&name).is_some() {
            let is_support =
                has_test_name(&name) || has_word(&name, &SUPPORT_WORDS) || is_among_tests(&name);
            let uses_a_framework =
                || SIGNS_OF_A_FRAMEWORK.iter().any(|sign| file.text().contains(sign));
            let is_package_of_tests = stem(&name) == "__init__"
                && stated.iter().any(|other| folder_name(other) == folder_name(&file.name));
            let may_be_solution =
                is_solution || stated.iter().any(|test| is_named_after(test, &name));
            // Maven and Gradle keep nothing but tests and their helpers there.
            let is_test_source = format!("/{name}").contains("/src/test/");
            let is_teachers = is_package_of_tests
                || (is_test_source && !is_solution)
                || (!may_be_solution && (is_support || uses_a_framework()));
            return if is_teachers { FileRole::Teachers } else { FileRole::Spare };
        }
        let is_code = OTHER_CODE.split(' ').any(|known| known == extension(&name))
            || BuildSystem::of(file_name(&name)).is_some();
        match (is_among_tests(&name), is_code) {
            (true, _) => FileRole::Teachers,
            (false, true) => FileRole::Unused,
            _ if is_solution && !code.contains(file_name(&name)) => FileRole::Unused,
            _ if !has_test_folder && claim(&code, &name) > 0 => FileRole::Teachers,
            _ => FileRole::Lent,
        }
    };
    let mut roles = Vec::from_iter(files.iter().map(role));
    let used = reached(files, (0..files.len()).filter(|&at| roles[at] == FileRole::Teachers));
    for (at, role) in roles.iter_mut().enumerate() {
        if *role == FileRole::Spare && !used.contains(&at) {
            *role = FileRole::Unused;
        }
    }
    roles
}

/// Whether a test is called after a source, as `test_add.py` and `AddTest.java` are.
pub(super) fn is_named_after(test: &str, source: &str) -> bool {
    let (test, source) = (stem(test).to_lowercase(), stem(source).to_lowercase());
    let rest = test.replacen(&source, "", 1);
    rest != test
        && ["test", "tests", "unittest", "tester"].contains(&rest.trim_matches(['_', '-', '.']))
}

/// Whether a spare source is more likely given to students than written by them.
pub(super) fn is_likely_given(file: &SuiteFile, all: &[SuiteFile]) -> bool {
    let has_source = || {
        all.iter().any(|other| {
            stem(&other.name) == stem(&file.name)
                && Harness::of(&other.name) == Some(Harness::Cpp)
                && !is_header(&other.name)
        })
    };
    let declares = || file.text().contains(&format!("interface {}", stem(&file.name)));
    is_helper(&file.name)
        || (is_header(&file.name) && has_source())
        || (file.name.ends_with(".java") && declares())
}

pub(super) fn is_helper(name: &str) -> bool {
    has_word(name, &HELPER_WORDS)
}

/// Returns the paths that a source imports or includes.
pub(super) fn references_of(name: &str, text: &str) -> Vec<String> {
    match Harness::of(name) {
        Some(Harness::Java) => references::of(Syntax::Java, name, text),
        Some(Harness::Cpp) => references::of(Syntax::C, name, text),
        _ => references::of(Syntax::Python, name, &text.replace(">>> ", "")),
    }
}

/// Returns the files that those at `start` use, directly or not, and those themselves. A header
/// brings the source of its name.
pub(super) fn reached(files: &[SuiteFile], start: impl Iterator<Item = usize>) -> BTreeSet<usize> {
    let mut found = BTreeSet::from_iter(start);
    let mut pending = Vec::from_iter(found.iter().copied());
    while let Some(next) = pending.pop() {
        let name = &files[next].name;
        if is_framework_file(name)
            || (Harness::of(name).is_none() && !["txt", "rst", "md"].contains(&&*extension(name)))
        {
            continue;
        }
        let mut references = references_of(name, &files[next].text());
        references
            .extend(name.strip_prefix(crate::frameworks::python::DOCSTRINGS).map(str::to_owned));
        if is_header(name) {
            references.extend(["c", "cc", "cpp", "cxx"].map(|end| format!("{}.{end}", stem(name))));
        }
        let used = (0..files.len()).filter(|&at| {
            Harness::of(&files[at].name).is_some() && any_names(&references, &files[at].name)
        });
        pending.extend(used.filter(|&at| found.insert(at)));
    }
    found
}

/// Says how clearly some code means a file of data: by its name, by its stem, by its folder or its
/// extension, or with 0 not at all.
pub(super) fn claim(code: &str, name: &str) -> u8 {
    let is_quoted = |word: &str| {
        let mut places = code.match_indices(word).filter(|_| !word.is_empty());
        places.any(|(at, _)| {
            code[..at].ends_with(['"', '\'', '/'])
                && code[at + word.len()..].starts_with(['"', '\'', '/', '.'])
        })
    };
    let mut folders = name.split('/').rev().skip(1).filter(|folder| !is_test_folder(folder));
    let ending = format!(".{}", extension(name));
    // Other files' names have extensions too, so only a pattern's counts.
    let has_pattern = ["*", "}", "\"", "'", "%d", "%s"]
        .iter()
        .any(|before| ending != "." && code.contains(&format!("{before}{ending}")));
    match () {
        _ if is_quoted(file_name(name))
            || code.contains(&format!(" {}", file_name(name))) && name.contains('.') =>
        {
            3
        }
        _ if is_quoted(stem(name)) => 2,
        _ => u8::from(has_pattern || folders.any(is_quoted)),
    }
}
