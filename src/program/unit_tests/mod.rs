//! From a submission and a suite's unit tests to a program for each part of those tests.

mod cpp;
mod java;
mod java_class;
mod listing;
mod python;
mod sorting;
mod submission;
mod visible;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

pub(crate) use self::listing::Lister;
use super::cache::CacheEntry;
use super::project::{BuildSystem, Project};
use super::recipe::RecipeKind;
use super::resolve::{Resolution, SourceFile, WholeFolder};
use super::{BuildError, BuildFailure, Builder, Fault, Language, Languages, Program, Recipe, plan};
use crate::exec::Runner;
use crate::files::text::names::file_name;
use crate::files::{Digest, shell_quote};
use crate::frameworks::{Harness, Part, SuiteFile, TestFile, UnitTests};
use crate::model::units::abridged_list;
use crate::model::{Diagnostic, Limits, Script};
use crate::settings::{Assembly, ProgramSettings};

/// A submission as the unit tests see it.
pub(super) struct TestRecipe {
    tests: Arc<UnitTests>,
    /// The submission's own files.
    files: Vec<SourceFile>,
    folders: Vec<String>,
    folder_name: Option<OsString>,
    origin: Option<PathBuf>,
    settings: ProgramSettings,
    pub limits: Limits,
    pub read_from: Vec<PathBuf>,
}

/// One part of the tests, built with a submission.
pub(crate) struct PartProgram {
    /// It may fail to build while others do not.
    pub program: Result<Program, Diagnostic>,
    pub script: Option<Script>,
}

/// How a harness builds and starts one part.
#[derive(Default)]
struct Commands {
    build: Option<String>,
    run: String,
    /// The harness's own.
    files: Vec<SuiteFile>,
    /// Installed files that the sandbox would not show.
    readable: Vec<PathBuf>,
    /// What it needs from the cache.
    entries: Vec<CacheEntry>,
    /// Set where `build` is one run of javac that may share a JVM with others.
    javac: Option<java::Javac>,
}

struct PlannedPart {
    project: Project,
    script: Option<Script>,
    entries: Vec<CacheEntry>,
    javac: Option<java::Javac>,
}

/// What a harness works from.
#[derive(Clone, Copy)]
struct Context<'a> {
    builder: &'a Builder,
    runner: &'a Runner,
    tests: &'a UnitTests,
    source: &'a TestFile,
    language: &'a Language,
    /// Those of the suite's files that the part gets.
    given: &'a [SuiteFile],
    own: &'a [SourceFile],
    limits: Limits,
}

impl TestRecipe {
    pub(super) fn add_to(&self, digest: &mut Digest) -> Result<()> {
        let Assembly { build, run, .. } = &self.settings.assembly;
        digest.add(self.tests.digest()?);
        digest.add(format!("{build:?} {run:?} {:?} {:?}", self.folders, self.settings.languages));
        self.files.iter().for_each(|file| digest.add_named(file.name.as_ref(), &file.bytes));
        Ok(())
    }

    pub(super) fn tools_digest(&self, toolchains: &super::Toolchains) -> Digest {
        let languages = Languages::new(&self.settings.languages).ok();
        let names = languages.iter().flat_map(super::project::usual_tools);
        let own = self.settings.assembly.run.iter().filter_map(|words| words.first());
        let names = names.chain(own.map(String::as_str));
        let tools = Vec::from_iter(names.filter_map(|name| toolchains.find(name)));
        toolchains.digest(&tools, cpp::prefixes())
    }
}

/// Fails only if no part builds, or if that is no fault of the submission.
pub(super) fn build_tests(
    builder: &Builder,
    recipe: &TestRecipe,
    runner: &Runner,
) -> Result<Vec<PartProgram>, BuildError> {
    let (mut parts, mut first_failure) = (Vec::new(), None);
    // Without the batch, a build only takes longer.
    let _ = java_class::compile_with_others(builder, recipe, runner);
    for part in &recipe.tests.parts {
        let mut planned = plan_part(builder, recipe, part, runner)?;
        let script = planned.script.take();
        let program = match (planned.build(builder, recipe, runner), script) {
            (Err(BuildError::Failed(failure)), script) if failure.fault == Fault::Source => {
                first_failure.get_or_insert_with(|| failure.clone());
                PartProgram { program: Err(failure.message), script }
            }
            (built, script) => PartProgram { program: Ok(built?), script },
        };
        parts.push(program);
    }
    let Some(failure) = first_failure else { return Ok(parts) };
    if let Some(doubt) = recipe.doubt_about(&failure) {
        return Err(doubt.into());
    }
    let is_total = recipe.tests.stand_alone && parts.iter().all(|part| part.program.is_err());
    if is_total { Err(failure.into()) } else { Ok(parts) }
}

impl PlannedPart {
    fn build(
        self,
        builder: &Builder,
        recipe: &TestRecipe,
        runner: &Runner,
    ) -> Result<Program, BuildError> {
        let whole =
            plan::of_kind(builder, RecipeKind::Project(Arc::new(self.project)), recipe.limits);
        let mut program = builder.build_first_choice(&whole, runner)?;
        program._needed.extend(self.entries);
        Ok(program)
    }
}

fn plan_part(
    builder: &Builder,
    recipe: &TestRecipe,
    part: &Part,
    runner: &Runner,
) -> Result<PlannedPart> {
    let TestRecipe { tests, settings, limits, .. } = recipe;
    let (source, languages) = (&tests.sources[part.source], Languages::new(&settings.languages)?);
    let has_own = |name: &str| recipe.files.iter().any(|own| submission::is_same_file(own, name));
    let given = part.files.iter().filter(|file| !file.is_lent || !has_own(&file.name));
    let given = Vec::from_iter(given.cloned());
    let harness = source.framework.harness;
    let language = languages.all.iter().find(|language| language.name == harness.language());
    let own = &recipe.files;
    let context = language.map(|language| Context {
        builder,
        runner,
        tests,
        source,
        language,
        given: &given,
        own,
        limits: *limits,
    });
    let commands = match (harness, context) {
        (Harness::Python, Some(context)) => python::commands(context)?,
        (Harness::Java, Some(context)) => java::commands(context)?,
        (Harness::Cpp, Some(context)) => cpp::commands(context)?,
        _ => Commands::default(),
    };
    let mut assembly = Assembly { as_submitted: source.script.is_some(), ..Assembly::default() };
    let mut system = None;
    if harness == Harness::Report {
        (assembly.build, assembly.run) =
            (settings.assembly.build.clone(), settings.assembly.run.clone());
        let names = given.iter().map(|file| &*file.name).chain(own.iter().map(|file| &*file.name));
        system = BuildSystem::among(names)
            .filter(|system| system.is_general && assembly.build.is_none());
    } else {
        let first = settings.assembly.build.iter().filter(|_| tests.stand_alone);
        let lines = first.chain(&commands.build).map(|line| format!("(\n{line}\n)"));
        assembly.build = lines.reduce(|first, second| format!("{first} && {second}"));
        assembly.run = Some(["sh", "-c", &commands.run].map(str::to_owned).into());
    }
    let as_source = |file: &SuiteFile| SourceFile {
        name: file.name.clone(),
        path: file.path.clone(),
        bytes: file.bytes.to_vec(),
        language: languages.of(file.name.as_ref()).cloned(),
    };
    let unchanged =
        given.iter().filter(|file| commands.files.iter().all(|own| own.name != file.name));
    let provided = unchanged.chain(&commands.files).map(as_source).collect();
    let resolution =
        Resolution { provided, origin: recipe.origin.clone(), ..Resolution::default() };
    let (name, folders) = (recipe.folder_name.clone(), recipe.folders.clone());
    let folder = WholeFolder { system, name, files: own.clone(), folders };
    let tools = (&languages, &builder.toolchains);
    let mut project = Project::new(&resolution, &folder, language, tools, &assembly)?;
    project.readable = commands.readable;
    project.provided.are_open = !part.is_hidden;
    project.provided.lent =
        given.iter().filter(|file| file.is_lent).map(|file| PathBuf::from(&file.name)).collect();
    project.left_out = tests.report.as_deref().map(crate::exec::file_glob).transpose()?;
    let script = source.script.clone().map(|mut script| {
        script.setup +=
            &format!("\nexport {}={}", UnitTests::RUN_VARIABLE, shell_quote(&commands.run));
        script
    });
    Ok(PlannedPart { project, script, entries: commands.entries, javac: commands.javac })
}

/// Plans the user's own file or folder for the unit tests.
pub(super) fn plan_tests_of(
    builder: &Builder,
    path: &Path,
    settings: &ProgramSettings,
) -> Result<Recipe> {
    let Some(tests) = &settings.tests else { bail!("the suite has no unit tests") };
    let program =
        (!tests.stand_alone).then(|| plan::of_path(builder, path, settings)).transpose()?;
    Ok(with_tests(builder, program, TestRecipe::of_path(path, tests, settings, &builder.policy)?))
}

/// Plans what a student handed in. Also returns the sources among that.
pub(crate) fn plan_tests(
    builder: &Builder,
    entries: &[super::Entry],
    program: Option<Recipe>,
    (tests, settings): (&Arc<UnitTests>, &ProgramSettings),
) -> Result<(Recipe, Vec<SourceFile>)> {
    let recipe = TestRecipe::of_student(entries, tests, settings)?;
    let (files, folders) = (recipe.files.clone(), Vec::new());
    let sources = WholeFolder { system: None, name: None, files, folders }.into_sources();
    Ok((with_tests(builder, program, recipe), sources))
}

fn with_tests(builder: &Builder, program: Option<Recipe>, tests: TestRecipe) -> Recipe {
    let program =
        program.unwrap_or_else(|| plan::of_kind(builder, RecipeKind::OnlyTests, tests.limits));
    Recipe { tests: Some(Arc::new(tests)), ..program }
}

impl TestRecipe {
    /// A student who has written some of the suite's sources may have been meant to get the others.
    fn doubt_about(&self, failure: &BuildFailure) -> Option<BuildFailure> {
        let has = |name: &&String| self.files.iter().any(|own| submission::is_same_file(own, name));
        let (own, lacked): (Vec<_>, Vec<_>) = self.tests.withheld.iter().partition(has);
        let said = failure.message.to_string();
        let named =
            lacked.into_iter().filter(|name| said.contains(crate::files::text::names::stem(name)));
        let named = Vec::from_iter(named.map(|name| file_name(name)));
        (!own.is_empty() && !named.is_empty()).then(|| {
            let message = Diagnostic::from(format!("it lacks {}", abridged_list(named.iter(), 5)));
            let mend =
                "; the suite's copy may be the solution, so name it in `provide` if all may use it";
            BuildFailure {
                fault: Fault::Setup,
                message: message.advice(mend).hint(failure.message.clone()),
            }
        })
    }
}

fn quoted_words<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(words.into_iter().map(shell_quote)).join(" ")
}
