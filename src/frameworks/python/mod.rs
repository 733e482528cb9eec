//! The harness for pytest, unittest and doctest. It also lists their tests and splits their files.

pub(super) const FAILURE: &str = include_str!("casejudge_failure.py");

/// The files that run tests, by their names. The first is started.
pub(crate) const HARNESS: [(&str, &str); 4] = [
    ("casejudge_run.py", include_str!("casejudge_run.py")),
    ("casejudge_load.py", include_str!("casejudge_load.py")),
    ("casejudge_gradescope.py", include_str!("casejudge_gradescope.py")),
    ("casejudge_failure.py", FAILURE),
];
/// These need those files too.
pub(crate) const LISTER: (&str, &str) = ("casejudge_list.py", include_str!("casejudge_list.py"));
pub(crate) const SPLITTER: (&str, &str) =
    ("casejudge_split.py", include_str!("casejudge_split.py"));

/// The folder of the files that hold only the docstrings of a module that students write.
pub(crate) const DOCSTRINGS: &str = "doctests/";

/// Modules that tests often import and no student writes, each with its package for pip.
pub(crate) const LIBRARIES: [(&str, &str); 18] = [
    ("pytest", "pytest"),
    ("numpy", "numpy"),
    ("pandas", "pandas"),
    ("scipy", "scipy"),
    ("matplotlib", "matplotlib"),
    ("sklearn", "scikit-learn"),
    ("torch", "torch"),
    ("PIL", "pillow"),
    ("yaml", "pyyaml"),
    ("requests", "requests"),
    ("hypothesis", "hypothesis"),
    ("mock", "mock"),
    ("nose", "nose"),
    ("parameterized", "parameterized"),
    ("timeout_decorator", "timeout-decorator"),
    ("freezegun", "freezegun"),
    ("pexpect", "pexpect"),
    ("subprocess32", "subprocess32"),
];

pub(super) fn needs_pytest(source: &str) -> bool {
    let starts =
        |words: &[&str]| source.lines().any(|line| words.iter().any(|word| line.starts_with(word)));
    let has_plain_class = source.lines().any(|line| {
        line.starts_with("class Test")
            && (!line.contains('(') || line.contains("()") || line.contains("(object)"))
    });
    starts(&["import pytest", "from pytest", "def test", "async def test"])
        || (has_plain_class && source.contains("def test") && !source.contains("TestCase"))
}

pub(super) fn uses_unittest(source: &str) -> bool {
    let has_tests = source.contains("def test") || source.contains("TestCase");
    has_tests && source.lines().any(|line| line.starts_with("class "))
}
