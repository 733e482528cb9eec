//! Unit tests as cases, each called `FILE/TEST`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::discovery::origin::{Origin, is_suite};
use super::loader::{ListTests, Loading, TestSources};
use super::problem_toml::{self, ProblemToml};
use crate::files::{
    Cannot, folder_of, is_compiled, is_ignored_name, natural_order, read_text_file,
};
use crate::frameworks::cpp::is_framework_file;
use crate::frameworks::{
    Framework, Harness, REPORT, SuiteFile, TestFile, UnitTests, has_test_name, is_test_folder,
};
use crate::model::ExitRule;
use crate::model::units::{GIB, MIB, show_size};
use crate::settings::{Layer, Provided};
use crate::suite::hiding::has_hiding_word;
use crate::suite::names::{file_name, name_in};
use crate::suite::pattern::{globs, matches_any};
use crate::suite::{Case, Part, Suite};

const LARGEST_SOURCE: u64 = 4 * MIB;
const LARGEST_SUITE: u64 = 256 * MIB;
const MOST_FILES: usize = 5000;
const MOST_TESTS: usize = 20_000;
const LONGEST_NAME: usize = 150;
/// A test may be the first to load a large library, and its framework would give it any time.
const USUAL_TIME: Duration = Duration::from_secs(5);

/// Returns the flags that choose the tests of one file, if it has any.
pub(in crate::formats) fn flags_for_file(path: &Path, flags: Option<&Layer>) -> Option<Layer> {
    let name = file_name(path);
    Harness::of(&name).filter(|_| path.is_file())?;
    Framework::of(&name, &String::from_utf8_lossy(&read_text_file(path).ok()?), false)?;
    Some(Layer {
        unit_tests: Some(vec![globset::escape(&name)]),
        ..flags.cloned().unwrap_or_default()
    })
}

/// Whether a suite is worth searching for unit tests. Ask before its cases are taken from the listing.
pub(in crate::formats) fn may_be_in(Loading { listing, stated, .. }: &Loading<'_>) -> bool {
    let may_be_test = |path: &PathBuf| {
        Harness::of(&path.to_string_lossy()).is_some() && has_test_name(&file_name(path))
    };
    stated.unit_tests.is_some()
        || stated.test_report.is_some()
        || listing.files.iter().any(may_be_test)
}

/// Adds the tests that the settings name or, to a suite without cases, those that their names tell.
pub(in crate::formats) fn add_to(suite: &mut Suite, loading: &mut Loading<'_>) -> Result<()> {
    let Loading { origin, listing, stated, warnings, toml, lister: Some(lister) } = loading else {
        return Ok(());
    };
    let root = &listing.root;
    let is_named = stated.unit_tests.is_some() || stated.test_report.is_some();
    let paths = files_in(origin, root, stated)?;
    let sources = find_sources(origin, root, &paths, stated)?;
    let has_cases = suite.cases.iter().any(|case| !case.expectation.is_empty())
        || stated.interactor.is_some()
        || stated.reference.is_some() && !suite.cases.is_empty();
    if !is_named && (has_cases || sources.is_empty()) {
        if !sources.is_empty() && stated.provide.is_none() && stated.run.is_none() {
            let names = origin.show_some(sources.iter().map(|(path, _)| path));
            warnings.push(format!("not run: the unit tests in {names}, as there are other cases; name them in `unit_tests` or `ignore_files`"));
        }
        return Ok(());
    }
    if !has_cases {
        // Such files are the tests' data.
        (suite.cases, listing.gaps) = Default::default();
        warnings.retain(|warning| !paths.iter().any(|path| warning.contains(&origin.show(path))));
    }
    let mut found = gather(origin, root, &paths, &sources, stated)?;
    found.tests.stand_alone = suite.cases.is_empty();
    if stated.test_report.is_some() {
        found.reference = Some(reference(suite, root, stated)?);
        ensure!(
            !sources.is_empty() || stated.provide.is_some(),
            "{} has no file that is named as a test, so a submission's own tests would count; name yours in `unit_tests`",
            origin.show(root)
        );
        let roomy = Layer {
            memory_limit: Some(2 * GIB),
            disk_limit: Some(2 * GIB),
            file_limit: Some(100_000),
            process_limit: Some(1024),
            ..Layer::default()
        };
        suite.settings = Layer { time_limit: Some(Duration::from_secs(60)), ..roomy };
    } else if suite.cases.is_empty() {
        ensure!(
            stated.run.is_none(),
            "{}: unit tests do not use `run`; remove it, or name the report that it writes in `test_report`",
            origin.show(root)
        );
        suite.settings.time_limit = Some(USUAL_TIME);
    }
    let tests = lister
        .list(found, &(**stated).clone().over(suite.settings.clone()))
        .with_context(|| origin.show(root))?;
    let active = Vec::from_iter((0..tests.tests.len()).filter(|&index| !tests.tests[index].is_off));
    ensure!(
        active.len() <= MOST_TESTS,
        "{} has more than the limit of {MOST_TESTS} tests; split it",
        origin.show(root)
    );
    ensure!(
        !active.is_empty(),
        "no test is switched on in {}",
        origin.show_some(sources.iter().map(|(path, _)| path))
    );
    if active.len() * 2 <= tests.tests.len() {
        let (root, all) = (origin.show(root), tests.tests.len());
        warnings.push(format!(
            "{root}: {} of {all} tests are switched off, and do not count",
            all - active.len()
        ));
    }
    let has_points = tests.tests.iter().any(|test| test.points.is_some());
    ensure!(
        !has_points || suite.cases.is_empty() || !toml.groups.is_empty(),
        "the unit tests of {} have points and its other cases have none; put them all into groups",
        origin.show(root)
    );
    for index in active {
        let test = &tests.tests[index];
        let mut case = case_of(&tests, name_of(&tests, index, &test.name), &[index]);
        (case.points, case.hidden) = (test.points, test.is_hidden);
        suite.cases.push(case);
    }
    suite.tests = Some(Arc::new(tests));
    put_in_order(suite);
    Ok(())
}

fn name_of(tests: &UnitTests, index: usize, own: &str) -> String {
    let own = String::from_iter(own.replace(char::is_control, " ").chars().take(LONGEST_NAME));
    if tests.report.is_some() {
        own
    } else {
        format!("{}/{own}", tests.title(tests.tests[index].source))
    }
}

/// Returns a case that stands for some of the tests.
pub(super) fn case_of(tests: &UnitTests, name: String, indexes: &[usize]) -> Case {
    let mut case = Case::new(name, None, None);
    case.expectation.exit = Some(ExitRule::SUCCESS);
    case.tests = indexes.into();
    let sources =
        indexes.iter().filter(|_| tests.report.is_none()).map(|&index| tests.tests[index].source);
    let mut paths =
        Vec::from_iter(sources.map(|source| (Part::Invocation, tests.file(source).path.clone())));
    paths.dedup();
    case.read_from = paths.into();
    case
}

fn put_in_order(suite: &mut Suite) {
    let mut uses = HashMap::<_, usize>::new();
    for case in suite.cases.iter_mut().filter(|case| !case.tests.is_empty()) {
        let uses = uses.entry(case.name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        case.name.extend((*uses > 1).then(|| format!(" ({uses})")));
    }
    suite.cases.sort_by(|a, b| natural_order(&a.name, &b.name));
}

fn reference(suite: &Suite, root: &Path, stated: &Layer) -> Result<PathBuf> {
    ensure!(stated.run.is_some(), "`test_report` needs `run`, the command that writes the report");
    let accepted = || {
        Some(
            (suite.read_examples)(root).ok()?.into_iter().find(|example| example.is_accepted)?.path,
        )
    };
    let named = stated.reference.as_ref().and_then(|spec| spec.path().cloned());
    named
        .or_else(accepted)
        .context("`test_report` needs a `reference`, a right solution whose report lists the tests")
}

/// Returns the suite's files, without programs that are judged, other suites and what tools made.
pub(super) fn files_in(origin: &Origin, root: &Path, stated: &Layer) -> Result<Vec<PathBuf>> {
    let ignored = globs(&stated.ignore_files)?;
    let reference = stated.reference.as_ref().and_then(|spec| spec.path()?.canonicalize().ok());
    let is_wanted = |entry: &DirEntry| {
        let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
        let is_made = || {
            ["pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"]
                .iter()
                .any(|sign| path.join(sign).exists())
        };
        let is_built = || {
            ["target", "build"].contains(&&*name)
                && ["pom.xml", "build.gradle", "build.gradle.kts"]
                    .iter()
                    .any(|file| path.with_file_name(file).exists())
        };
        let is_other = entry.file_type().is_dir()
            && (name == "submissions"
                || origin.skips(path)
                || is_suite(origin, path)
                || is_made()
                || is_built());
        let is_reference = entry.file_type().is_dir()
            && reference.is_some()
            && path.canonicalize().ok() == reference;
        !(is_other
            || is_reference
            || (is_ignored_name(&name) && name != ".pytest.ini")
            || name == problem_toml::FILE
            || matches_any(&ignored, &name_in(root, path)))
    };
    let mut paths = Vec::new();
    for entry in WalkDir::new(root)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        let entry = entry.with_context(|| format!("cannot read {}", origin.show(root)))?;
        paths.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(paths)
}

/// Returns the files that hold tests, each with its framework.
pub(super) fn find_sources(
    origin: &Origin,
    root: &Path,
    paths: &[PathBuf],
    stated: &Layer,
) -> Result<Vec<(PathBuf, &'static Framework)>> {
    let patterns = globs(&stated.unit_tests)?;
    let is_whole = root.starts_with(&origin.folder);
    for (glob, pattern) in stated.unit_tests.iter().flatten().zip(&patterns) {
        let is_found = paths
            .iter()
            .any(|path| matches_any(std::slice::from_ref(pattern), &name_in(root, path)));
        ensure!(
            is_found,
            "unit_tests: no file of {} matches {glob:?}; mend the glob",
            origin.show(root)
        );
    }
    let (mut sources, mut unknown) = (Vec::new(), Vec::new());
    for path in paths.iter().filter(|path| is_whole || path.starts_with(&origin.folder)) {
        let name = name_in(root, path);
        let is_named = matches_any(&patterns, &name);
        if stated.test_report.is_some() {
            let is_test = patterns.is_empty()
                && (has_test_name(&name) || name.split('/').rev().skip(1).any(is_test_folder));
            sources.extend((is_named || is_test).then(|| (path.clone(), &REPORT)));
            continue;
        }
        let has_name = patterns.is_empty() && Harness::of(&name).is_some() && has_test_name(&name);
        // A compiled test runs whatever its file is called.
        let may_hold_tests =
            patterns.is_empty() && matches!(Harness::of(&name), Some(Harness::Java | Harness::Cpp));
        if !(is_named || has_name || may_hold_tests)
            || is_framework_file(&name)
            || crate::files::text::names::is_header(&name)
        {
            continue;
        }
        let size = path.metadata().cannot("read", path)?.len();
        ensure!(
            size <= LARGEST_SOURCE,
            "{} is larger than the limit of {}; move its data into files",
            origin.show(path),
            show_size(LARGEST_SOURCE)
        );
        let text = crate::formats::discovery::origin::read_text(path, &origin.show(path))?;
        if !(is_named
            || has_name
            || text.contains("@Test")
            || !crate::frameworks::cpp::tests(&text).is_empty())
        {
            continue;
        }
        match Framework::of(&name, &text, is_named).or_else(|| through_header(&text, paths)) {
            Some(framework) => sources.push((path.clone(), framework)),
            None => unknown.push(path),
        }
    }
    if sources.is_empty() && stated.unit_tests.is_some() && stated.test_report.is_none() {
        let known = Vec::from_iter(Framework::names()).join(", ");
        bail!(
            "unit_tests: no known framework is used by {}; those are {known}, and any other needs `test_report`",
            origin.show_some(unknown.iter())
        );
    }
    Ok(sources)
}

/// Returns the framework that a source gets from one of the suite's headers.
fn through_header(text: &str, paths: &[PathBuf]) -> Option<&'static Framework> {
    let names = HashSet::<_>::from_iter(
        crate::files::text::names::includes(text)
            .map(|(name, _)| crate::files::text::names::file_name(name)),
    );
    let mut headers = paths.iter().filter(|path| names.contains(&*file_name(path)));
    headers.find_map(|path| {
        Framework::of(
            &file_name(path),
            &String::from_utf8_lossy(&read_text_file(path).ok()?),
            false,
        )
    })
}

/// Reads the suite's files, under the names that they get in a submission.
pub(super) fn gather(
    origin: &Origin,
    root: &Path,
    paths: &[PathBuf],
    sources: &[(PathBuf, &'static Framework)],
    stated: &Layer,
) -> Result<TestSources> {
    let is_report = stated.test_report.is_some();
    let stated_paths =
        stated.provide.iter().flatten().map(|path| Provided::new(path.clone(), Some(root)));
    let provided = Provided::files(&Vec::from_iter(stated_paths))?;
    let is_used = |path: &&PathBuf| {
        if is_report { sources.iter().any(|source| source.0 == **path) } else { !is_compiled(path) }
    };
    let own = paths
        .iter()
        .filter(is_used)
        .filter(|path| provided.iter().all(|(_, other)| other != *path));
    let own = own.map(|path| (name_in(root, path).into_owned(), path, false));
    let all = Vec::from_iter(own.chain(
        provided.iter().map(|(name, path)| (name.to_string_lossy().into_owned(), path, true)),
    ));
    let size: u64 = all
        .iter()
        .filter_map(|(_, path, _)| path.metadata().ok())
        .map(|metadata| metadata.len())
        .sum();
    ensure!(
        all.len() <= MOST_FILES && size <= LARGEST_SUITE,
        "{} has more than the limit of {MOST_FILES} files or {} beside its unit tests; name those that they do not need in `ignore_files`",
        origin.show(root),
        show_size(LARGEST_SUITE)
    );
    let mut tests = UnitTests { report: stated.test_report.clone(), ..UnitTests::default() };
    for (name, path, _) in &all {
        let mut bytes = std::fs::read(path).cannot("read", path)?;
        // A compiler takes no UTF-16, and the probes and the splitter no BOM.
        if Harness::of(name).is_some() {
            bytes = crate::files::clean(&bytes).into_owned();
        }
        let is_named_hidden = has_hiding_word(name);
        tests.files.push(SuiteFile {
            name: name.clone(),
            path: (*path).clone(),
            bytes: bytes.into(),
            is_lent: false,
            is_named_hidden,
        });
    }
    let own_name = file_name(root);
    if !is_report
        && is_test_folder(&own_name)
        && tests.files.iter().any(|file| looks_upwards(file, &own_name))
    {
        tests.folder = format!("{own_name}/");
        let own = tests.files.iter_mut().zip(&all).filter(|(file, _)| file.path.starts_with(root));
        own.for_each(|(file, _)| file.name.insert_str(0, &tests.folder));
    }
    let name_of = |path: &PathBuf| {
        tests.files.iter().find(|file| file.path == *path).map(|file| file.name.clone())
    };
    let source = |(path, framework): &(PathBuf, &'static Framework)| {
        Some(TestFile { name: name_of(path)?, framework, script: None })
    };
    let sources = match is_report {
        true => vec![TestFile { name: String::new(), framework: &REPORT, script: None }],
        false => sources.iter().filter_map(source).collect(),
    };
    let provided = provided.iter().filter_map(|(_, path)| name_of(path)).collect();
    Ok(TestSources { tests: UnitTests { sources, ..tests }, provided, reference: None })
}

/// Whether a test counts on lying in the folder `own_name` of a project, and not beside the program.
fn looks_upwards(file: &SuiteFile, own_name: &str) -> bool {
    const SIGNS: [&str; 9] = [
        "\"../",
        "'../",
        "\"..\"",
        "'..'",
        ".parent.parent",
        "parents[1]",
        "dirname(os.path.dirname",
        "os.pardir",
        "from .",
    ];
    let is_code = Harness::of(&file.name).is_some()
        && !is_framework_file(&file.name)
        && folder_of(Path::new(&file.name)) == Path::new(".");
    let text = if is_code { file.text() } else { String::new() };
    let own = ["\"", "'"]
        .map(|quote| format!("{quote}{own_name}/"))
        .into_iter()
        .chain(["from", "import"].map(|word| format!("{word} {own_name}")));
    file.name == "__init__.py"
        || SIGNS.iter().any(|sign| text.contains(sign))
        || own.into_iter().any(|sign| text.contains(&sign))
}

/// Passes on to the tests which cases are hidden. A test that no case stands for is not run.
pub(in crate::formats) fn settle_hiding(
    suite: &mut Suite,
    lister: &dyn ListTests,
    stated: &Layer,
    toml: &ProblemToml,
) -> Result<()> {
    let Some(tests) = suite.tests.take() else { return Ok(()) };
    let mut tests = Arc::unwrap_or_clone(tests);
    let mut shown = HashMap::<usize, bool>::new();
    for case in &suite.cases {
        case.tests.iter().for_each(|&index| *shown.entry(index).or_default() |= !case.hidden);
    }
    for (index, test) in tests.tests.iter_mut().enumerate() {
        test.is_off = !shown.contains_key(&index);
        test.is_hidden = shown.get(&index) == Some(&false);
    }
    if toml.hidden == Some(false) && tests.report.is_none() {
        tests.files.iter_mut().for_each(|file| file.is_named_hidden = false);
    }
    for case in suite.cases.iter_mut().filter(|case| !case.hidden) {
        if let [index] = case.tests[..] {
            case.describe(tests.tests[index].description.as_deref().unwrap_or_default());
        }
    }
    // A hidden case's name may reach students as that of its group.
    let mut renamed = HashMap::new();
    for case in suite.cases.iter_mut().filter(|case| case.hidden) {
        let [index] = case.tests[..] else { continue };
        let test = &tests.tests[index];
        let Some(plain) = &test.plain_name else { continue };
        let function = format!("{}[", plain.split('[').next().unwrap_or_default());
        let name = format!("{}{plain}", &case.name[..case.name.find(&function).unwrap_or(0)]);
        renamed.insert(std::mem::replace(&mut case.name, name.as_str().into()).to_string(), name);
    }
    for group in &mut suite.groups {
        group.name = renamed.remove(&group.name).unwrap_or(std::mem::take(&mut group.name));
    }
    lister.arrange(&mut tests, stated)?;
    suite.tests = Some(Arc::new(tests));
    put_in_order(suite);
    Ok(())
}
