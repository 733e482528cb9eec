//! One student's program.

use anyhow::{Result, bail};

use super::intake::Student;
use crate::files::is_ignored_name;
use crate::program::{
    Builder, Languages, Owner, Recipe, Rules, SourceFile, plan, resolve, unit_tests,
};
use crate::settings::{Assembly, ProgramSettings};
use crate::suite::pattern::{Pattern, matches_any};

pub(crate) struct Submission {
    files: Vec<SourceFile>,
    /// What was left out, and other choices that the teacher should know of.
    pub(super) notes: Vec<String>,
}

impl Submission {
    /// Also returns how to build it, or why it cannot be judged. The outer error is the machine's.
    pub(super) fn open(
        student: &Student,
        languages: &Languages,
        builder: &Builder,
        settings: &ProgramSettings,
    ) -> Result<(Self, Result<Recipe>)> {
        let Some(tests) = &settings.tests else {
            return Self::of_program(student, languages, builder, settings);
        };
        let (mut submission, mut program) = (Self { files: Vec::new(), notes: Vec::new() }, None);
        if !tests.stand_alone {
            match Self::of_program(student, languages, builder, settings)? {
                (own, Ok(recipe)) => (submission, program) = (own, Some(recipe)),
                unplanned => return Ok(unplanned),
            }
        }
        Ok(match unit_tests::plan_tests(builder, &student.handed_in, program, (tests, settings)) {
            Ok((recipe, files)) => (Self { files, ..submission }, Ok(recipe)),
            Err(error) => (submission, Err(error)),
        })
    }

    /// Takes whatever a person may want to read to give a mark.
    pub(super) fn to_read(
        student: &Student,
        languages: &Languages,
        settings: &ProgramSettings,
    ) -> Result<Self> {
        let assembly = &Assembly { as_submitted: true, ..Assembly::default() };
        let (resolution, _) =
            resolve(&student.handed_in, Rules { owner: Owner::Student, languages, assembly })?;
        let mut files = resolution.folder.map_or(resolution.files, |folder| folder.files);
        files.retain(|file| {
            !file.name.split('/').any(is_ignored_name) && !file.bytes.starts_with(b"\x7fELF")
        });
        let wanted = Vec::from_iter(
            settings
                .assembly
                .program
                .as_ref()
                .map(|glob| Pattern::glob(&glob.to_lowercase()))
                .transpose()?,
        );
        let is_wanted = |file: &SourceFile| matches_any(&wanted, &file.name.to_lowercase());
        let lacked = settings.assembly.program.iter().filter(|_| !files.iter().any(is_wanted));
        let notes = Vec::from_iter(
            lacked.map(|name| format!("nothing is called {name}, so all their files are shown")),
        );
        files.retain(|file| wanted.is_empty() || !notes.is_empty() || is_wanted(file));
        Ok(Self { files, notes })
    }

    fn of_program(
        student: &Student,
        languages: &Languages,
        builder: &Builder,
        settings: &ProgramSettings,
    ) -> Result<(Self, Result<Recipe>)> {
        let rules = Rules { owner: Owner::Student, languages, assembly: &settings.assembly };
        let (resolution, choice) = resolve(&student.handed_in, rules)?;
        let choice = choice.and_then(|choice| match &choice.doubt {
            Some(doubt) => bail!("{doubt}"),
            None => Ok(choice),
        });
        let recipe = plan::of_resolved(builder, &resolution, choice, languages, settings);
        let (files, notes) = match (resolution.folder, &recipe) {
            (Some(folder), Ok(recipe)) if recipe.is_project() => {
                (folder.into_sources(), Vec::new())
            }
            (_, Ok(recipe)) => (resolution.files, recipe.notes.clone()),
            (_, Err(_)) => (resolution.files, resolution.notes),
        };
        Ok((Self { files, notes }, recipe))
    }

    /// Returns each file's path in the submission, and its content.
    pub(super) fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|file| (file.name.as_str(), &file.bytes[..]))
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.files().map(|(name, _)| name).collect()
    }
}
