//! From what the user named to a recipe. It is quick, and finds every mistake of the user's.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::command::{CommandLine, is_shell_script};
use super::project::{Project, usual_tools};
use super::provided::ProvidedFiles;
use super::recipe::RecipeKind;
use super::references::{Syntax, defines_main};
use super::resolve::{ChosenProgram, Method, Owner, Resolution, Rules, language_of, resolve_path};
use super::source_program::SourceProgram;
use super::toolchain::{InstalledTool, anchored};
use super::{Builder, Language, Languages, Recipe, Sources, unit_tests};
use crate::files::platform::is_executable;
use crate::files::{ProgramKind, program_kind, shell_words, show_path, start_of_file};
use crate::model::Limits;
use crate::puzzles;
use crate::settings::{ProgramSettings, ProgramSpec};

/// So much of a script is searched for the tools that it calls.
const LONGEST_SCRIPT: u64 = 64 * 1024;

pub(crate) fn of_spec(
    builder: &Builder,
    spec: &ProgramSpec,
    settings: &ProgramSettings,
) -> Result<Recipe> {
    match spec {
        ProgramSpec::Path(path) if settings.tests.is_some() => {
            unit_tests::plan_tests_of(builder, path, settings).with_context(|| show_path(path))
        }
        _ if settings.tests.is_some() => {
            bail!(
                "unit tests are built with a program's sources; give those in the place of {spec}"
            )
        }
        ProgramSpec::Builtin(name) => {
            Ok(of_kind(builder, RecipeKind::Builtin(puzzles::solver(name)?), settings.limits))
        }
        ProgramSpec::Command(line) => {
            let (files, tools) = (&settings.working_files, &builder.toolchains);
            let command = CommandLine::of_command(line, files, tools, &builder.policy)?;
            of_command(builder, command, settings.limits, settings)
        }
        ProgramSpec::Path(path) => {
            of_path(builder, path, settings).with_context(|| show_path(path))
        }
    }
}

pub(super) fn of_kind(builder: &Builder, kind: RecipeKind, limits: Limits) -> Recipe {
    Recipe { toolchains: builder.toolchains.clone(), ..Recipe::new(kind, limits) }
}

fn of_command(
    builder: &Builder,
    mut command: CommandLine,
    limits: Limits,
    settings: &ProgramSettings,
) -> Result<Recipe> {
    let starts = command.own.iter().filter_map(|file| start_of_file(file, LONGEST_SCRIPT).ok());
    let mut scripts = Vec::from_iter(starts.filter(|start| is_shell_script(start)));
    scripts.extend(command.argv[1..].iter().map(|word| word.as_encoded_bytes().to_owned()));
    let languages = Languages::new(&settings.languages)?;
    command.called = tools_called(builder, scripts.iter().map(Vec::as_slice), &languages, settings);
    Ok(of_kind(builder, RecipeKind::Command(Box::new(command)), limits))
}

/// Finds the tools that the `scripts` or the cases' shell lines name. A stranger's script must
/// not open just any installation of the user's, so only the usual tools count.
fn tools_called<'a>(
    builder: &Builder,
    scripts: impl Iterator<Item = &'a [u8]>,
    languages: &Languages,
    settings: &ProgramSettings,
) -> Vec<InstalledTool> {
    let mut words = settings.shell_words.clone();
    for script in scripts {
        let found = shell_words(&String::from_utf8_lossy(script));
        words.extend(found.into_iter().map(|word| word.text));
    }
    let called = usual_tools(languages).filter(|&name| words.contains(name));
    called.filter_map(|name| builder.toolchains.find(name)).collect()
}

pub(super) fn of_path(
    builder: &Builder,
    path: &Path,
    settings: &ProgramSettings,
) -> Result<Recipe> {
    if let Err(error) = path.metadata() {
        bail!(
            "{error}; name an executable, a source file or builtin:NAME, or give a command with -c"
        );
    }
    let (languages, origin) = (Languages::new(&settings.languages)?, anchored(path));
    let (owner, assembly) = (Owner::User(&builder.policy.secret), &settings.assembly);
    let resolve = || resolve_path(&origin, Rules { owner, languages: &languages, assembly });
    let provides = assembly.provided_paths().next().is_some();
    // A binary has been built already, unless the suite's files or words need a folder for it.
    let is_built = program_kind(path) == Some(ProgramKind::Binary)
        && !assembly.as_submitted
        && assembly.run.iter().all(|words| words.len() == 1 && words[0].starts_with("./"));
    if path.is_dir() || (!is_built && (provides || assembly.has_commands())) {
        let (resolution, choice) = resolve()?;
        return of_resolved(builder, &resolution, choice, &languages, settings);
    }
    let script = || CommandLine::of_file(path, &builder.toolchains, &builder.policy);
    let Some(language) = languages.of(path) else {
        let known = languages.all.iter().flat_map(|language| &language.extensions);
        let known = String::from_iter(known.map(|extension| format!(" .{extension}")));
        let command = script()?.with_context(|| {
            format!("it is not a binary, has no #! line, and its name ends in none of{known}; give its command with -c")
        })?;
        return of_command(builder, command, settings.limits, settings);
    };
    // A source's `#!` line may choose which Python or Node.js runs it, such as a virtual
    // environment's. Only if it names something else is the source taken as a plain script.
    let tool = match is_executable(path).then(script) {
        Some(Ok(Some(script))) if script.is_run_by(&language.tools()) => script.tool,
        Some(Ok(Some(script))) => {
            return of_command(builder, script, language.limits(settings), settings);
        }
        _ => None,
    };
    let (resolution, choice) = resolve()?;
    of_sources(builder, &resolution, &choice?, (language.clone(), tool), &languages, settings)
}

/// Plans what the resolver found: a whole folder, plain sources, or one with the other to fall
/// back on.
pub(crate) fn of_resolved(
    builder: &Builder,
    resolution: &Resolution,
    choice: Result<ChosenProgram>,
    languages: &Languages,
    settings: &ProgramSettings,
) -> Result<Recipe> {
    let Some(folder) = &resolution.folder else {
        return of_choice(builder, resolution, &choice?, languages, settings);
    };
    let assembly = &settings.assembly;
    let language = match choice.as_ref().map(|choice| &choice.method) {
        Ok(Method::Language(language)) => Some(Language::clone(language)),
        _ => language_of(folder.files.iter(), languages).cloned(),
    };
    language.iter().try_for_each(|language| assembly.check_language(&language.name))?;
    let project = || {
        let tools = (languages, &builder.toolchains);
        let mut project = Project::new(resolution, folder, language.as_ref(), tools, assembly)?;
        project.called = tools_called(builder, [].into_iter(), languages, settings);
        let limits =
            language.as_ref().map_or(settings.limits, |language| language.limits(settings));
        anyhow::Ok(of_kind(builder, RecipeKind::Project(Arc::new(project)), limits))
    };
    let is_the_suites =
        assembly.as_submitted || assembly.build.is_some() || resolution.has_provided_build_file();
    // Plain sources can stand in only for a program that a build would make.
    let starts_a_product = assembly.run.as_ref().is_none_or(|words| {
        let mut files = folder.files.iter().chain(&resolution.provided);
        words[0].strip_prefix("./").is_some_and(|name| {
            choice.as_ref().is_ok_and(|chosen| matches!(chosen.method, Method::Language(_)))
                && !files.any(|file| file.name == name)
        })
    });
    if is_the_suites || !starts_a_product {
        return project();
    }
    let may_skip_the_suites_main = choice.as_ref().is_ok_and(|choice| {
        let mut own = folder.files.iter().filter(|file| !file.is_replaced_by(&resolution.provided));
        resolution.provided.iter().any(|file| file.name == choice.main)
            && own.any(|file| file.language.is_some() && defines_main(&file.text()))
    });
    let plain =
        choice.and_then(|chosen| of_choice(builder, resolution, &chosen, languages, settings));
    let Some(system) =
        folder.system.filter(|system| !(system.is_general && may_skip_the_suites_main))
    else {
        return plain;
    };
    // The user's own flags for a language are meant for every program in it.
    let prefers_plain = language.as_ref().is_some_and(Language::is_customised);
    Ok(match (project(), plain) {
        (Ok(project), Ok(plain)) if plain.doubt.is_some() => project,
        (Ok(project), Ok(plain)) if assembly.is_for_tools => plain.with_fallback(project, true),
        (Err(_), Ok(plain)) if assembly.is_for_tools && system.is_general => plain,
        (_, Ok(plain)) if prefers_plain && system.is_general => plain,
        // A student keeps the marks that the code earns, whatever the build file does.
        (Ok(project), Ok(plain)) => project.with_fallback(plain, resolution.origin.is_none()),
        (project, _) => project?,
    })
}

fn of_choice(
    builder: &Builder,
    resolution: &Resolution,
    choice: &ChosenProgram,
    languages: &Languages,
    settings: &ProgramSettings,
) -> Result<Recipe> {
    let (language, tool) = match &choice.method {
        Method::Language(language) => (Language::clone(language), None),
        Method::BuildScript => (languages.scripted.clone(), None),
        Method::Execute => {
            let main = resolution.files.iter().find(|file| file.name == choice.main);
            let start = main.map_or(&[][..], |file| &file.bytes);
            let command = CommandLine::to_execute(start, &builder.toolchains, &builder.policy)?;
            let command = command.context("it is neither a binary nor a script")?;
            (languages.executed_by(&command.portable_argv()), command.tool)
        }
    };
    of_sources(builder, resolution, choice, (language, tool), languages, settings)
}

fn of_sources(
    builder: &Builder,
    resolution: &Resolution,
    choice: &ChosenProgram,
    (mut language, tool): (Language, Option<InstalledTool>),
    languages: &Languages,
    settings: &ProgramSettings,
) -> Result<Recipe> {
    // A script of no known language may be in any.
    if language.name != languages.scripted.name {
        settings.assembly.check_language(&language.name)?;
    }
    let main = resolution.files.iter().chain(&resolution.provided);
    if let Some(main) = main.rev().find(|file| file.name == choice.main) {
        language = languages.for_first_line(language, &main.text());
    }
    language.tries_newest_first = settings.newest_standard_first;
    let jars = format!("/{}/", super::java::JARS);
    if resolution.data.iter().any(|file| file.name.contains(&jars)) {
        language.use_jars();
    }
    language.run.extend(settings.assembly.run.iter().flatten().skip(1).cloned());
    let mut sources = Sources::new(resolution, &choice.main, &language, settings.encoding)?;
    // Without the sandbox, the compiler finds them where they are.
    let is_users_own = builder.policy.is_isolated && !settings.assembly.is_a_students;
    if language.syntax == Syntax::C && is_users_own {
        super::outside_headers::add_to(&mut sources, &builder.policy)?;
    }
    let limits = language.limits(settings);
    log::debug!("chose {} of {:?}, as {}", choice.main, sources.files.keys(), language.name);
    let mut program = SourceProgram::new(language, sources, &builder.toolchains, tool.as_ref())?;
    program.provided = ProvidedFiles::new(resolution, &program.sources);
    let scripts = program.sources.texts().map(|(_, text)| text);
    program.called =
        tools_called(builder, scripts.filter(|text| is_shell_script(text)), languages, settings);
    let (notes, doubt) = (resolution.notes.clone(), choice.doubt.clone());
    Ok(Recipe { notes, doubt, ..of_kind(builder, RecipeKind::Source(Arc::new(program)), limits) })
}
