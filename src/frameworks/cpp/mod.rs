//! The tests of Catch2 and GoogleTest, as the teacher's sources show them once preprocessed.

use super::{Framework, Test};
use crate::files::text::names::file_name;
use crate::files::text::tokens::{Token, closing, tokens};

/// Both are compiled after a library's switch and its header.
pub(crate) const LISTENERS: &str = include_str!("listeners.hpp");
pub(crate) const HARNESS: &str = include_str!("harness.cpp");

/// How a framework is built into a test program.
pub(crate) struct Library {
    framework: &'static str,
    /// The macro that chooses its listener.
    pub switch: &'static str,
    /// Its header among the system's.
    pub header: &'static str,
    /// Further lines that the harness starts with.
    pub more_headers: &'static str,
    /// The system's libraries of it.
    pub link: &'static str,
    /// The file that holds all its code, where a suite has a copy of it.
    pub copy: &'static str,
}

const LIBRARIES: [Library; 3] = [
    Library {
        framework: "GoogleTest",
        switch: "CASEJUDGE_GOOGLETEST",
        header: "gtest/gtest.h",
        more_headers: "",
        link: "-lgtest",
        copy: "gtest-all.cc",
    },
    Library {
        framework: "Catch2 3",
        switch: "CASEJUDGE_CATCH_3",
        header: "catch2/catch_all.hpp",
        more_headers: "#include <catch2/reporters/catch_reporters_all.hpp>\n",
        link: "-lCatch2",
        copy: "catch_amalgamated.cpp",
    },
    Library {
        framework: "Catch2 2",
        switch: "CASEJUDGE_CATCH_2",
        header: "catch2/catch.hpp",
        more_headers: "",
        link: "",
        copy: "catch.hpp",
    },
];

pub(crate) fn library(framework: &Framework) -> &'static Library {
    LIBRARIES
        .iter()
        .find(|library| library.framework == framework.name)
        .expect("each row has a library")
}

pub(super) fn includes_any(source: &str, headers: &[&str]) -> bool {
    crate::files::text::names::includes(source).any(|(name, _)| headers.contains(&file_name(name)))
}

/// Whether a file is a copy of a part of a framework.
pub(crate) fn is_framework_file(name: &str) -> bool {
    const FOLDERS: [&str; 6] = ["gtest", "gmock", "googletest", "googlemock", "catch2", "Catch2"];
    let file = file_name(name);
    ["catch.hpp", "gtest.h", "gtest-all.cc"].contains(&file)
        || file.starts_with("catch_amalgamated.")
        || name.split('/').rev().skip(1).any(|folder| FOLDERS.contains(&folder))
}

/// Returns the tests of a source that has been through the preprocessor without its headers.
pub(crate) fn tests(source: &str) -> Vec<Test> {
    let (tokens, mut tests) = (tokens(source), Vec::<Test>::new());
    let mut at = 0;
    while at + 1 < tokens.len() {
        let name = tokens[at].text.trim_start_matches("CATCH_");
        at += 1;
        if tokens[at].text != "(" || !(name.contains("TEST") || name.starts_with("SCENARIO")) {
            continue;
        }
        let end = closing(&tokens, at);
        let arguments = Vec::from_iter(tokens[at..end].split(|token| token.text == ","));
        let Some(mut test) = of_googletest(name, &arguments).or_else(|| of_catch(name, &arguments))
        else {
            continue;
        };
        let first = tokens.get(end + 2).map_or("", |token| token.text);
        test.is_off |= ["SKIP", "GTEST_SKIP"].contains(&first);
        tests.push(test);
        at = end;
    }
    tests
}

fn of_googletest(name: &str, arguments: &[&[Token<'_>]]) -> Option<Test> {
    const MACROS: [&str; 6] =
        ["TEST", "GTEST_TEST", "TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P"];
    let ([[_, suite], [test]], true) = (arguments, MACROS.contains(&name)) else { return None };
    let id = format!("{}.{}", suite.text, test.text);
    let is_off = [suite, test].iter().any(|part| part.text.starts_with("DISABLED_"));
    Some(Test { name: id.clone(), id, is_off, ..Test::default() })
}

fn of_catch(name: &str, arguments: &[&[Token<'_>]]) -> Option<Test> {
    let is_template = name.starts_with("TEMPLATE_") && name.contains("TEST_CASE");
    let plain = ["TEST_CASE", "TEST_CASE_METHOD", "TEST_CASE_PERSISTENT_FIXTURE"];
    let others = ["METHOD_AS_TEST_CASE", "SCENARIO", "SCENARIO_METHOD"];
    if !is_template && !plain.contains(&name) && !others.contains(&name) {
        return None;
    }
    let text = |tokens: &&[Token<'_>]| String::from_iter(tokens.iter().filter_map(Token::string));
    let mut texts = arguments.iter().map(text).skip_while(String::is_empty);
    let (title, tags) = (texts.next()?, texts.next().unwrap_or_default().to_lowercase());
    let title = if name.starts_with("SCENARIO") { format!("Scenario: {title}") } else { title };
    let title = title.trim().to_owned();
    Some(Test {
        // Catch2 puts each type's name after that of a template.
        id: if is_template { format!("{title} - ") } else { title.clone() },
        name: title,
        is_off: ["[.", "[!hide]", "[!mayfail]", "[!shouldfail]"]
            .iter()
            .any(|tag| tags.contains(tag)),
        is_hidden: tags.contains("[hidden]"),
        ..Test::default()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn literals_add_no_test_and_hide_none(noise in "(TEST\\(a, b\\)|[{}(),' 가]){0,8}") {
            let source = format!(
                "auto s = R\"x({noise}\")x\"; int n = 1'000; TEST_F(Stack, pops) {{ f(\"{noise}\"); }}\n\
                 TEST_CASE(\"a, \" \"b\", \"[.slow]\") {{}} SCENARIO(\"c\") {{ SKIP(); }}"
            );
            let tests = super::tests(&source);
            let found = Vec::from_iter(tests.iter().map(|test| (&*test.id, test.is_off)));
            prop_assert_eq!(found, [("Stack.pops", false), ("a, b", true), ("Scenario: c", true)]);
        }
    }
}
