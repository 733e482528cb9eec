//! Which of a submission's files the unit tests get, and under which names.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::TestRecipe;
use crate::files::text::names::{file_name, folder_name, is_header, stem};
use crate::files::{ProgramKind, program_kind};
use crate::frameworks::cpp::is_framework_file;
use crate::frameworks::python::DOCSTRINGS;
use crate::frameworks::{Framework, Harness, SuiteFile, UnitTests, steers_a_framework};
use crate::program::resolve::{ChosenProgram, Resolution, SourceFile, resolve, resolve_path};
use crate::program::toolchain::anchored;
use crate::program::{Entry, Languages, Owner, Rules, SandboxPolicy};
use crate::settings::{Assembly, ProgramSettings};

impl TestRecipe {
    pub(super) fn of_path(
        path: &Path,
        tests: &Arc<UnitTests>,
        settings: &ProgramSettings,
        policy: &SandboxPolicy,
    ) -> Result<Self> {
        path.metadata()?;
        ensure!(
            program_kind(path) != Some(ProgramKind::Binary),
            "unit tests are built with a program's sources; give those, or their folder"
        );
        let languages = Languages::new(&settings.languages)?;
        // A source comes with what it imports, and not with all that lies beside it.
        let is_source = !path.is_dir() && languages.knows(path);
        let assembly = &if is_source { Assembly::default() } else { whole_folder(settings) };
        let rules = Rules { owner: Owner::User(&policy.secret), languages: &languages, assembly };
        let (resolution, choice) = resolve_path(&anchored(path), rules)?;
        let named = choice.as_ref().ok().filter(|_| is_source).map(|choice| choice.main.clone());
        Self::new((resolution, choice), named, tests, settings)
    }

    pub(super) fn of_student(
        entries: &[Entry],
        tests: &Arc<UnitTests>,
        settings: &ProgramSettings,
    ) -> Result<Self> {
        let (languages, assembly) =
            (&Languages::new(&settings.languages)?, &whole_folder(settings));
        Self::new(
            resolve(entries, Rules { owner: Owner::Student, languages, assembly })?,
            None,
            tests,
            settings,
        )
    }

    /// `named` is the one source that the user named.
    fn new(
        (resolution, choice): (Resolution, Result<ChosenProgram>),
        named: Option<String>,
        tests: &Arc<UnitTests>,
        settings: &ProgramSettings,
    ) -> Result<Self> {
        let Resolution { files, data, working_data, folder, origin, .. } = resolution;
        let (mut files, folders, folder_name) = match folder {
            Some(folder) => (folder.files, folder.folders, folder.name),
            None => choice.map(|_| ([files, data, working_data].concat(), Vec::new(), None))?,
        };
        let read_from = files.iter().map(|file| file.path.clone()).collect();
        let report = tests.report.as_deref().map(crate::exec::file_glob).transpose()?;
        files.retain(|file| {
            !is_part_of_tests(file, tests)
                && report.as_ref().is_none_or(|glob| !glob.is_match(&file.name))
        });
        // A student who hands in only a package has had it taken for the folder around their files.
        if let Some(package) = folder_name.as_ref().and_then(|name| name.to_str())
            && tests.wanted.contains(&format!("{package}.py"))
            && !files.iter().any(|file| file.name.split(['/', '.']).any(|part| part == package))
            && files.len() > 1
        {
            files.iter_mut().for_each(|file| file.name = format!("{package}/{}", file.name));
        }
        for file in files.iter_mut().filter(|file| Harness::of(&file.name).is_some()) {
            file.name = file.proper_name();
            if let Some(text) = crate::program::sources::in_utf8(file, settings.encoding) {
                file.bytes = text;
            }
        }
        give_wanted_name(&mut files, named, &tests.wanted);
        let languages = Languages::new(&settings.languages)?;
        let name = tests.sources.first().map_or("", |source| source.framework.harness.language());
        let language = languages.all.iter().find(|language| language.name == name);
        let limits = language.map_or(settings.limits, |language| language.limits(settings));
        let (tests, settings) = (tests.clone(), settings.clone());
        Ok(Self { tests, files, folders, folder_name, origin, settings, limits, read_from })
    }
}

fn whole_folder(settings: &ProgramSettings) -> Assembly {
    let Assembly { program, keeps_history, .. } = settings.assembly.clone();
    Assembly { program, keeps_history, as_submitted: true, ..Assembly::default() }
}

/// Whether a submission's file is a test, a framework's settings, or a copy of a file that the
/// suite has of its own. Such a copy may be that of a hidden test.
fn is_part_of_tests(file: &SourceFile, tests: &UnitTests) -> bool {
    let name = &file.name;
    let is_code = Harness::of(name).is_some();
    let is_the_suites = tests.files.iter().filter(|given| !given.is_lent).any(|given| {
        given.name == *name || given.path == file.path || (is_code && is_same_source(file, given))
    });
    let is_wanted = || tests.wanted.iter().any(|wanted| is_same_file(file, wanted));
    let is_test = || {
        let may_be =
            crate::frameworks::has_test_name(name) || Harness::of(name) != Some(Harness::Python);
        is_code && may_be && !is_wanted() && Framework::of(name, &file.text(), false).is_some()
    };
    let is_foreign_test = tests.report.is_some() && crate::frameworks::has_test_name(name);
    is_the_suites
        || is_foreign_test
        || is_framework_file(name)
        || steers_a_framework(name, || file.text())
        || is_test()
}

/// Whether a submission's file takes the place of the suite's file `name`, wherever it lies.
pub(super) fn is_same_file(own: &SourceFile, name: &str) -> bool {
    let is_anywhere = Harness::of(name).is_some() && stem(name) != "__init__";
    own.name == name || (is_anywhere && file_name(&own.name) == file_name(name))
}

/// As [`is_same_file`], where the suite's file is at hand to tell more.
pub(super) fn is_same_source(own: &SourceFile, given: &SuiteFile) -> bool {
    let package = |text: &str| crate::program::java::outline(text).package;
    let is_other_class = || {
        own.name != given.name
            && given.name.ends_with(".java")
            && package(&own.text()) != package(&given.text())
    };
    // A module's docstrings go by its name, and are tests of it.
    is_same_file(own, &given.name) && !given.name.starts_with(DOCSTRINGS) && !is_other_class()
}

/// Where the tests want one file of a kind, and the submission has one, that is meant.
fn give_wanted_name(files: &mut [SourceFile], named: Option<String>, wanted: &[String]) {
    let kind = |name: &str| Harness::of(name).map(|harness| (harness, is_header(name)));
    for name in wanted.iter().filter(|name| Harness::of(name) != Some(Harness::Java)) {
        let is_alike = |other: &str| kind(other) == kind(name);
        let has_it = files
            .iter()
            .any(|file| file.name.split('/').any(|part| part == name || part == stem(name)));
        let mut own = files.iter_mut().filter(|file| is_alike(&file.name));
        let only = match named.as_ref().filter(|named| is_alike(named)) {
            Some(named) => own.find(|file| file.name == *named),
            None => own.next().filter(|_| own.next().is_none()),
        };
        let is_only_one_wanted = wanted.iter().filter(|other| is_alike(other)).count() == 1;
        if let Some(file) = only.filter(|_| !has_it && is_only_one_wanted) {
            file.name = format!("{}{name}", folder_name(&file.name));
        }
    }
}
