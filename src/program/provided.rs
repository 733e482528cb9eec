//! The suite's own files in a build: which they are, and whether they are why it fails.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::recipe::RecipeKind;
use super::references::{Syntax, includes};
use super::resolve::Resolution;
use super::screening::{File, screen};
use super::source_program::SourceProgram;
use super::{BuildFailure, Builder, Fault, Recipe, Sources, compile, standards};
use crate::check::phrases::build_failures::MISSING_MARKS;
use crate::exec::Runner;
use crate::model::Diagnostic;

#[derive(Clone, Default)]
pub(super) struct ProvidedFiles {
    /// Their paths in the build folder.
    paths: BTreeSet<PathBuf>,
    /// Students may read them.
    pub are_open: bool,
    /// Those that only stand in for a submission's own, as starter code does. They need not work.
    pub lent: BTreeSet<PathBuf>,
}

impl Recipe {
    /// Returns what students may read of something that the program printed, unless that is all.
    pub(crate) fn screen(&self, printed: &str) -> Option<String> {
        self.provided()?.screen(printed, self.sources()?)
    }

    /// Returns the names of the suite's own files in it.
    pub(crate) fn provided_names(&self) -> impl Iterator<Item = &str> {
        self.provided()
            .into_iter()
            .flat_map(|files| &files.paths)
            .filter_map(|path| path.file_name()?.to_str())
    }

    fn provided(&self) -> Option<&ProvidedFiles> {
        match &self.kind {
            RecipeKind::Source(program) => Some(&program.provided),
            RecipeKind::Project(project) => Some(&project.provided),
            _ => None,
        }
    }
}

impl ProvidedFiles {
    pub(super) fn new(resolution: &Resolution, sources: &Sources) -> Self {
        let Resolution { provided, data, .. } = resolution;
        let mut own =
            BTreeSet::from_iter(sources.own_files().into_iter().map(|file| file.built_as));
        own.extend(
            data.iter().filter(|file| !file.is_replaced_by(provided)).map(|file| &*file.name),
        );
        // A Java source may have been renamed, so they are found by what they are not.
        let names = sources.files.keys().filter(|_| !provided.is_empty());
        let paths = names.filter(|name| !own.contains(&*name.to_string_lossy())).cloned().collect();
        Self { paths, ..Self::default() }
    }

    /// Returns what students may read of the output of a build of `sources`, unless that is all.
    pub(super) fn screen(&self, output: &str, sources: &Sources) -> Option<String> {
        let file = |(name, text)| File { name, text, is_hidden: self.paths.contains(name) };
        (!self.paths.is_empty() && !self.are_open)
            .then(|| screen(output, &Vec::from_iter(sources.texts().map(file))))
    }

    /// Returns those that the compiler's `output` has an error in.
    pub(super) fn with_errors<'a>(&'a self, output: &'a str) -> impl Iterator<Item = &'a Path> {
        self.paths
            .difference(&self.lent)
            .map(PathBuf::as_path)
            .filter(|name| errors_in(name, output).next().is_some())
    }

    /// Returns `sources` with nothing of the submission's in them.
    pub(super) fn alone(&self, sources: &Sources) -> Sources {
        let mut alone = sources.clone();
        alone.files.retain(|name, _| self.paths.contains(name) && !self.lent.contains(name));
        alone
    }
}

/// Returns the number and the text of each line of `output` that puts an error into the file.
fn errors_in<'a>(file: &'a Path, output: &'a str) -> impl Iterator<Item = (u32, &'a str)> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_error =
        |line: &&str| !["warning:", "note:", " from "].iter().any(|sign| line.contains(sign));
    output.lines().filter(is_error).filter_map(move |line| {
        let (before, after) = line.split_once(&*name)?;
        let after = after.strip_prefix(':').or(after.strip_prefix("\", line "))?;
        let number = after.split(|digit: char| !digit.is_ascii_digit()).next()?.parse().ok()?;
        (!before.ends_with(super::java::is_word)).then_some((number, line))
    })
}

/// Returns the failure that is the suite's own, if the `control` build, which holds nothing of the
/// submission's, fails on the same line of `file` as the real one.
pub(super) fn same_error(file: &Path, real: &str, control: &BuildFailure) -> Option<BuildFailure> {
    let said = control.message.to_string();
    let lines = BTreeSet::from_iter(errors_in(file, &said).map(|(number, _)| number));
    errors_in(file, real).any(|(number, _)| lines.contains(&number)).then(|| {
        let name = file.display();
        let message = format!("the suite's own {name} does not build, whatever is handed in");
        let message = Diagnostic::from(message).hint(Diagnostic::for_operator(said.clone()));
        BuildFailure { fault: Fault::Setup, message }
    })
}

/// Checks each provided file in which a build of `sources` failed by itself, with the language
/// and the tools of `like`. Returns the failure that is the suite's own, if there is one.
pub(super) fn fault_in(
    builder: &Builder,
    like: &SourceProgram,
    (sources, provided): (&Sources, &ProvidedFiles),
    failure: &BuildFailure,
    runner: &Runner,
) -> Result<Option<BuildFailure>> {
    let Some((language, prefix)) = like.language.for_checking() else { return Ok(None) };
    let output = failure.message.to_string();
    for file in provided.with_errors(&output) {
        let mut alone = provided.alone(sources);
        alone.files.entry(file.into()).or_default().splice(..0, prefix.bytes());
        alone.main = file.into();
        if language.syntax == Syntax::C {
            let first = errors_in(file, &output).next().unwrap_or_default().1;
            let is_syntax = MISSING_MARKS.iter().any(|mark| {
                ["‘", "'"].iter().any(|quote| first.contains(&format!("expected {quote}{mark}")))
            });
            if add_empty_headers(&mut alone) && !is_syntax {
                continue;
            }
            // It may be a header.
            alone.main = Path::new(".check").with_extension(&language.extensions[0]);
            let text = format!("#include \"{}\"\n", file.display());
            alone.files.insert(alone.main.clone(), text.into());
        }
        alone.units = vec![alone.main.clone()];
        let control = like.with(language.clone(), alone);
        let check = |control: &SourceProgram, _: &str| {
            let includes = compile::include_flags(builder, control);
            compile::run_compile_command(builder, control, &includes, None, runner, |_, _| Ok(()))
        };
        if let Err(error) = standards::in_some_standard(builder, &control, runner, check)
            && let Some(failure) = same_error(file, &output, &error.into_failure()?)
        {
            return Ok(Some(failure));
        }
    }
    Ok(None)
}

/// Stands in for the submission's headers that the main file needs. Returns whether it needs any.
fn add_empty_headers(sources: &mut Sources) -> bool {
    let (mut pending, mut seen, mut absent) =
        (vec![sources.main.clone()], BTreeSet::new(), Vec::new());
    while let Some(file) = pending.pop() {
        for (name, is_quoted) in includes(&String::from_utf8_lossy(&sources.files[&file])) {
            let name = Path::new(name.trim_start_matches("../").trim_start_matches("./"));
            match sources.files.keys().find(|known| known.ends_with(name)) {
                Some(known) if seen.insert(known) => pending.push(known.clone()),
                None if is_quoted => absent.push(name.to_owned()),
                _ => {}
            }
        }
    }
    let needs_any = !absent.is_empty();
    absent.retain(|name| {
        name.components().all(|part| matches!(part, std::path::Component::Normal(_)))
    });
    sources.files.extend(absent.into_iter().map(|name| (name, Vec::new())));
    needs_any
}
