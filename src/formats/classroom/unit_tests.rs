//! The steps whose tests casejudge runs itself: the Python graders, which give each test a share of
//! the points, and Maven and Gradle, which need the network for their own plugins.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use globset::Glob;

use crate::files::{shell_commands, visible};
use crate::formats::loader::Loading;
use crate::formats::unit_tests::{files_in, find_sources, gather};
use crate::frameworks::{Framework, Harness, UnitTests};
use crate::settings::Layer;
use crate::suite::names::{file_name, name_in};

const BUILD_TOOLS: [&str; 4] = ["mvn", "mvnw", "gradle", "gradlew"];
const TESTING_GOALS: [&str; 6] = ["test", "build", "check", "verify", "package", "install"];
const OTHER_GOALS: [&str; 5] = ["clean", "compile", "test-compile", "assemble", "cleanTest"];
const HARMLESS_FLAGS: [&str; 12] = [
    "-q",
    "--quiet",
    "-B",
    "--batch-mode",
    "-ntp",
    "--no-transfer-progress",
    "-i",
    "--info",
    "--no-daemon",
    "--stacktrace",
    "--console=plain",
    "--rerun-tasks",
];

/// What a call of Maven or Gradle does.
#[derive(Debug, PartialEq)]
pub(super) enum BuildCall {
    Prepares,
    /// It runs the tests that match any of these globs over `PACKAGE.CLASS.METHOD`.
    Tests(Vec<String>),
}

impl BuildCall {
    /// Returns nothing if the line does anything else, or has a flag that may change which tests run.
    pub(super) fn of(line: &str) -> Option<Self> {
        let is_filler = |words: &Vec<String>| ["chmod", "true"].contains(&&*words[0]);
        let mut globs = Vec::new();
        let commands = shell_commands(line).into_iter().map(|command| command.words);
        for words in Vec::from_iter(commands.filter(|words| !words.is_empty()))
            .iter()
            .filter(|words| !is_filler(words))
        {
            let words = words.strip_prefix(&["sh".to_owned()]).unwrap_or(words);
            BUILD_TOOLS.contains(&words.first()?.trim_start_matches("./")).then_some(())?;
            let (mut words, mut chosen, mut tests) = (words[1..].iter(), Vec::new(), false);
            while let Some(word) = words.next() {
                match word.split_once('=').unwrap_or((word, "")) {
                    ("--tests", "") => chosen.push(words.next()?.clone()),
                    ("--tests", glob) => chosen.push(glob.to_owned()),
                    ("-Dtest", list) if !list.contains(['!', '%']) => {
                        chosen.extend(list.split(',').flat_map(of_maven))
                    }
                    _ if TESTING_GOALS.contains(&word.trim_start_matches(':')) => tests = true,
                    _ => (OTHER_GOALS.contains(&&**word) || HARMLESS_FLAGS.contains(&&**word))
                        .then_some(())?,
                }
            }
            chosen.extend(chosen.is_empty().then(|| "*".to_owned()));
            globs.extend(chosen.into_iter().filter(|_| tests));
        }
        Some(if globs.is_empty() { Self::Prepares } else { Self::Tests(globs) })
    }
}

/// Maven names tests as `Class#one+two`.
fn of_maven(name: &str) -> Vec<String> {
    let (class, methods) = name.trim().split_once('#').unwrap_or((name.trim(), "*"));
    let class = class.trim_start_matches("**/").trim_end_matches(".java").replace('/', ".");
    methods.split('+').map(|method| format!("{class}.{method}")).collect()
}

/// Lists the repository's tests in one language. `named` are files that hold tests whatever their names.
pub(super) fn list(
    loading: &Loading<'_>,
    folder: &Path,
    harnesses: &[Harness],
    named: &[String],
) -> Result<UnitTests> {
    let Loading { origin, stated, .. } = loading;
    let lister = loading.lister.context("its unit tests cannot be listed here")?;
    let paths = files_in(origin, folder, stated)?;
    let mut sources = find_sources(origin, folder, &paths, &Layer::default())?;
    sources.retain(|(path, framework)| match framework.harness {
        Harness::Python => is_pytest_name(&file_name(path)) && harnesses.contains(&Harness::Python),
        other => harnesses.contains(&other),
    });
    let more = paths.iter().filter(|path| {
        named.iter().any(|name| name.split("::").next() == Some(&name_in(folder, path)))
    });
    let more = Vec::from_iter(
        more.filter(|path| sources.iter().all(|source| source.0 != **path)).cloned(),
    );
    // pytest runs the tests of unittest too.
    let pytest = Framework::of("test.py", "import pytest", false).context("pytest has a row")?;
    sources
        .iter_mut()
        .filter(|source| source.1.harness == Harness::Python)
        .for_each(|source| source.1 = pytest);
    sources.extend(more.into_iter().map(|path| (path, pytest)));
    if sources.is_empty() {
        return Ok(UnitTests::default());
    }
    lister.list(gather(origin, folder, &paths, &sources, stated)?, stated)
}

fn is_pytest_name(name: &str) -> bool {
    name.ends_with("_test.py") || name.starts_with("test_")
}

fn active(tests: &UnitTests, harness: Harness) -> impl Iterator<Item = (usize, &str, &str)> {
    let all = tests
        .tests
        .iter()
        .enumerate()
        .map(|(index, test)| (index, test, &tests.sources[test.source]));
    let own =
        all.filter(move |(_, test, source)| !test.is_off && source.framework.harness == harness);
    own.map(move |(index, test, source)| {
        let file = source.name.strip_prefix(&tests.folder).unwrap_or(&source.name);
        (index, file, &*test.id)
    })
}

/// Returns the tests that pytest runs when it is given `paths`, such as `tests/test_a.py::TestList`.
pub(super) fn of_pytest(tests: &UnitTests, paths: &[String]) -> Result<Vec<usize>> {
    let is_in = |name: &str, path: &String| {
        let rest = name.strip_prefix(path.as_str());
        path.is_empty()
            || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':', '[']))
    };
    let names = Vec::from_iter(
        active(tests, Harness::Python)
            .map(|(index, file, id)| (index, format!("{file}::{}", id.replace('.', "::")))),
    );
    let missing = paths.iter().find(|path| !names.iter().any(|(_, name)| is_in(name, path)));
    ensure!(
        missing.is_none() && !names.is_empty(),
        "pytest finds no test in {}; copy the tests from the template into this folder",
        missing
            .filter(|path| !path.is_empty())
            .map_or("a test_*.py or *_test.py".into(), |path| visible(path))
    );
    let chosen = names
        .iter()
        .filter(|(_, name)| paths.is_empty() || paths.iter().any(|path| is_in(name, path)));
    Ok(chosen.map(|&(index, _)| index).collect())
}

/// Returns the tests that Maven or Gradle would run. A class may be named without its package.
pub(super) fn of_junit(tests: &UnitTests, globs: &[String]) -> Vec<usize> {
    let patterns = globs.iter().flat_map(|glob| [glob.clone(), format!("*.{glob}")]);
    let patterns =
        patterns.flat_map(|glob| [format!("{glob}.*"), glob]).map(|glob| glob.replace('$', "."));
    let matchers =
        Vec::from_iter(patterns.filter_map(|glob| Some(Glob::new(&glob).ok()?.compile_matcher())));
    let is_chosen =
        |id: &str| matchers.iter().any(|matcher| matcher.is_match(id.replace(['#', '$'], ".")));
    active(tests, Harness::Java)
        .filter(|(_, _, id)| is_chosen(id))
        .map(|(index, ..)| index)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::BuildCall;

    #[test]
    fn only_plain_calls_are_understood() {
        let tests = |globs: &[&str]| {
            Some(BuildCall::Tests(globs.iter().map(|glob| glob.to_string()).collect()))
        };
        assert_eq!(
            BuildCall::of("chmod +x gradlew && ./gradlew test --tests '*A.b'"),
            tests(&["*A.b"])
        );
        assert_eq!(
            BuildCall::of("mvn -q clean test -Dtest=A#b+c,D"),
            tests(&["A.b", "A.c", "D.*"])
        );
        assert_eq!(BuildCall::of("mvn clean"), Some(BuildCall::Prepares));
        for line in
            ["mvn -o test", "cd a && gradle test", "gradle test | grep x", "mvn checkstyle:check"]
        {
            assert_eq!(BuildCall::of(line), None, "{line}");
        }
    }
}
