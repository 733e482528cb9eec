//! The compilers and interpreters that an autograder installs.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::commands::export::program::ProgramFiles;
use crate::commands::export::{Export, Exporter, generators};
use crate::frameworks::cpp::is_framework_file;
use crate::frameworks::java::LIBRARIES;
use crate::frameworks::{Harness, SuiteFile};
use crate::program::Languages;
use crate::settings::ProgramSpec;
use crate::suite::Case;

const USUAL: [&str; 4] = ["c", "cpp", "python", "java"];

/// Ubuntu's package for each command.
const PACKAGES: [(&str, &str); 13] = [
    ("gcc", "build-essential"),
    ("g++", "build-essential"),
    ("make", "make"),
    ("cmake", "cmake"),
    ("rustc", "rustc"),
    ("cargo", "cargo"),
    ("python3", "python3"),
    ("pypy3", "pypy3"),
    ("javac", "default-jdk-headless"),
    ("java", "default-jdk-headless"),
    ("node", "nodejs"),
    ("go", "golang-go"),
    ("kotlinc", "kotlin"),
];

/// What builds the projects of a language.
const BUILD_TOOLS: [(&str, &str); 5] =
    [("c", "make"), ("c", "cmake"), ("cpp", "make"), ("cpp", "cmake"), ("rust", "cargo")];

/// Returns each command as `COMMAND=PACKAGE`, or alone if its package is unknown.
pub(super) fn needed(
    exporter: &Exporter<'_>,
    chosen: &[String],
    export: &mut Export,
) -> Result<Vec<String>> {
    let (mut all_names, mut tools) = (BTreeSet::new(), BTreeSet::new());
    for problem in exporter.problems {
        let settings = &problem.settings;
        let languages = Languages::new(&settings.programs.languages)?;
        let known = Vec::from_iter(languages.all.iter().map(|language| language.name.as_str()));
        if let Some(name) = chosen.iter().find(|name| !known.contains(&name.as_str())) {
            bail!("there is no language {name:?}; choose from {}", known.join(", "));
        }
        let language_of =
            |spec: &ProgramSpec| ProgramFiles::of(spec, problem, exporter.builder).ok()?.language;
        let mut names = BTreeSet::from_iter(chosen.iter().cloned());
        if chosen.is_empty() {
            let examples = problem.suite.examples()?.into_iter().map(|example| example.path);
            names.extend(examples.filter_map(|path| language_of(&ProgramSpec::Path(path))));
            names.extend(settings.reference.iter().filter_map(language_of));
            names.extend(USUAL.map(str::to_owned));
            names.extend(problem.suite.settings.language.keys().cloned());
        }
        let build_tools = BUILD_TOOLS.iter().filter(|(language, _)| names.contains(*language));
        tools.extend(build_tools.map(|(_, tool)| (*tool).to_owned()));
        names.extend(settings.checker.iter().chain(&settings.interactor).filter_map(language_of));
        // Cases that are not there yet are made on Gradescope.
        let mut files = problem.suite.cases.iter().flat_map(Case::files);
        if files.any(|path| !path.starts_with(&problem.suite.root)) {
            let makers = generators(problem).into_iter().cloned().map(ProgramSpec::Path);
            names.extend(makers.filter_map(|spec| language_of(&spec)));
            names.extend(settings.reference.iter().filter_map(language_of));
        }
        let used = languages.all.iter().filter(|language| names.contains(&language.name));
        tools.extend(used.flat_map(|language| language.tools()).map(str::to_owned));
        all_names.extend(names);
    }
    let names = Vec::from_iter(all_names).join(", ");
    export.notes.push(format!("setup.sh installs {names}; --language chooses others"));
    let with_package = |tool: String| {
        if let Some((_, package)) = PACKAGES.iter().find(|(known, _)| *known == tool) {
            return format!("{tool}={package}");
        }
        export.warnings.push(format!("setup.sh cannot install {tool}; add a line there that does"));
        tool
    };
    Ok(tools.into_iter().map(with_package).collect())
}

/// Returns the packages that the unit tests need.
pub(super) fn frameworks(exporter: &Exporter<'_>) -> BTreeSet<&'static str> {
    let mut packages = BTreeSet::new();
    for tests in exporter.problems.iter().filter_map(|problem| problem.suite.tests.as_ref()) {
        let has_copy = tests.files.iter().any(|file| is_framework_file(&file.name));
        let frameworks = tests.sources.iter().map(|source| source.framework);
        packages.extend(
            frameworks
                .filter(|framework| !(has_copy && framework.harness == Harness::Cpp))
                .map(|framework| framework.package),
        );
        let sources = tests
            .files
            .iter()
            .filter(|file| Harness::of(&file.name).is_some() && !is_framework_file(&file.name));
        let code = String::from_iter(sources.map(SuiteFile::text));
        packages.extend(
            LIBRARIES
                .iter()
                .filter(|library| code.contains(library.import))
                .map(|library| library.package),
        );
        packages.extend((code.contains("gmock.h") && !has_copy).then_some("libgmock-dev"));
    }
    packages
}
