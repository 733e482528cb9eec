//! Test frameworks: how their files are known, which tests those hold, and what a run reports.
//!
//! A new framework is a row of [`TABLE`], and a listener in its language's harness.

pub(crate) mod cpp;
mod event;
pub(crate) mod java;
pub(crate) mod junit_xml;
pub(crate) mod probe;
pub(crate) mod python;
mod unit_tests;

pub(crate) use self::event::{Event, EventKind, PLAN, plan};
pub(crate) use self::unit_tests::{Part, SuiteFile, Test, TestFile, UnitTests};

/// The folder within a working folder that holds the judge's own files.
pub(crate) const OWN_FOLDER: &str = ".casejudge";

#[derive(Debug)]
pub(crate) struct Framework {
    pub name: &'static str,
    /// The program of the judge's own that runs its tests.
    pub harness: Harness,
    is_used_by: fn(source: &str) -> bool,
    /// Its files count only where `unit_tests` names them.
    must_be_named: bool,
    /// The package of Debian and Ubuntu that has it.
    pub package: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Harness {
    Python,
    Java,
    Cpp,
    /// The suite's own command runs the tests, and writes JUnit XML.
    Report,
}

const fn row(
    name: &'static str,
    harness: Harness,
    package: &'static str,
    is_used_by: fn(&str) -> bool,
) -> Framework {
    Framework { name, harness, is_used_by, must_be_named: false, package }
}

/// The first row that fits a file wins.
const TABLE: &[Framework] = &[
    row("pytest", Harness::Python, "python3-pytest", python::needs_pytest),
    row("unittest", Harness::Python, "python3", python::uses_unittest),
    DOCTEST,
    row("JUnit 5", Harness::Java, "junit5", |source| {
        source.contains("org.junit.jupiter") && !source.contains("import org.junit.Test;")
    }),
    row("JUnit 4", Harness::Java, "junit4", |source| {
        source.contains("org.junit") || source.contains("junit.framework")
    }),
    row("GoogleTest", Harness::Cpp, "libgtest-dev", |source| {
        cpp::includes_any(source, &["gtest.h", "gmock.h"])
    }),
    row("Catch2 3", Harness::Cpp, "libcatch2-dev", |source| {
        cpp::includes_any(source, &["catch_test_macros.hpp", "catch_template_test_macros.hpp"])
            || cpp::includes_any(source, &["catch_all.hpp", "catch_amalgamated.hpp"])
    }),
    row("Catch2 2", Harness::Cpp, "catch2", |source| cpp::includes_any(source, &["catch.hpp"])),
];

const DOCTEST: Framework = Framework {
    must_be_named: true,
    ..row("doctest", Harness::Python, "python3", |source| source.contains(">>> "))
};

pub(crate) const REPORT: Framework = row("test_report", Harness::Report, "dash", |_| false);

impl Framework {
    /// Returns the framework that a file uses. `is_named` says that `unit_tests` names the file.
    pub(crate) fn of(name: &str, source: &str, is_named: bool) -> Option<&'static Self> {
        let Some(harness) = Harness::of(name) else {
            return Some(&DOCTEST).filter(|row| is_named && (row.is_used_by)(source));
        };
        let rows = TABLE.iter().filter(|row| row.harness == harness);
        rows.filter(|row| is_named || !row.must_be_named).find(|row| (row.is_used_by)(source))
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        TABLE.iter().map(|row| row.name)
    }

    /// Returns the error for a machine that lacks it.
    pub(crate) fn missing(&self) -> anyhow::Error {
        let Self { name, package, .. } = self;
        anyhow::anyhow!(
            "the tests need {name}, which was not found; install it (Debian and Ubuntu: \
             {package}), or put a copy into the suite"
        )
    }
}

impl Harness {
    /// Returns the harness whose language a source or a header is in.
    pub(crate) fn of(name: &str) -> Option<Self> {
        match &*name.rsplit_once('.')?.1.to_ascii_lowercase() {
            "py" => Some(Self::Python),
            "java" => Some(Self::Java),
            "c" | "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" | "hxx" | "inc" | "ipp"
            | "tcc" | "tpp" => Some(Self::Cpp),
            _ => None,
        }
    }

    /// Its name in the table of languages.
    pub(crate) fn language(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::Java => "java",
            Self::Cpp => "cpp",
            Self::Report => "",
        }
    }
}

/// Whether a file is called `test_*`, `*_test`, `*Test` or the like.
pub(crate) fn has_test_name(name: &str) -> bool {
    const WORDS: [&str; 7] =
        ["test", "tests", "tester", "unittest", "unittests", "testcase", "testcases"];
    crate::files::text::names::has_word(name, &WORDS)
        || [".spec.", "_spec."].iter().any(|ending| name.contains(ending))
}

/// Whether a folder of this name holds nothing but tests and what they need.
pub(crate) fn is_test_folder(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut words = name.split(['_', '-', ' ']);
    words.next_back().is_some_and(|word| ["test", "tests", "spec", "unittests"].contains(&word))
        || name.starts_with("__tests")
}

/// Whether a file would change what a framework does, or stand in for one. A student's never counts.
pub(crate) fn steers_a_framework(name: &str, text: impl FnOnce() -> String) -> bool {
    const SETTINGS: &str = "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml \
        sitecustomize.py usercustomize.py junit-platform.properties";
    const OWN_NAMES: &str = "pytest pytest.py _pytest pluggy pluggy.py unittest unittest.py \
        doctest.py sitecustomize gradescope_utils META-INF .casejudge";
    let file = crate::files::text::names::file_name(name);
    let is_among = |names: &str, part: &str| names.split(' ').any(|name| name == part);
    let is_plugin = |part: &str| part.ends_with(".dist-info") || part.ends_with(".egg-info");
    is_among(SETTINGS, file)
        || name.split('/').any(|part| is_among(OWN_NAMES, part) || is_plugin(part))
        || name.contains("org/junit/")
        || [".pth", ".pyc"].iter().any(|ending| file.ends_with(ending))
        || (is_among("pyproject.toml setup.cfg tox.ini", file) && text().contains("pytest"))
}
