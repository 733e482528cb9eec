//! One student's program, and the mark that it gets.

use anyhow::{Result, bail};

use super::intake::Student;
use crate::build::{Builder, Languages, Owner, Recipe, Resolution, Rules, resolve};
use crate::model::{Run, Verdict};
use crate::settings::ProgramSettings;

pub(crate) struct Submission(Resolution);

pub(crate) struct Mark<'a> {
    pub student: &'a Student,
    pub(super) submission: Submission,
    /// Without a program it has no cases, and its message says why.
    pub run: Run,
}

impl Submission {
    /// Also returns how to build it, or why it cannot be judged. The outer error is the machine's.
    pub(super) fn open(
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
        let recipe = builder.plan_resolved(&resolution, choice, languages, settings);
        let (files, notes) = match (resolution.folder, &recipe) {
            (Some(folder), Ok(recipe)) if recipe.is_project() => {
                (folder.into_sources(), Vec::new())
            }
            (_, Ok(recipe)) => (resolution.files, recipe.notes.clone()),
            (_, Err(_)) => (resolution.files, resolution.notes),
        };
        Ok((Self(Resolution { files, notes, ..Resolution::default() }), recipe))
    }

    /// Returns each file's path in the submission, and its content.
    pub(super) fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.files.iter().map(|file| (file.name.as_str(), &file.bytes[..]))
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.files().map(|(name, _)| name).collect()
    }
}

impl Mark<'_> {
    /// Returns all that the teacher should know beside the mark, and first why there is none.
    pub(crate) fn note(&self) -> String {
        let why_blank = self.run.score.is_none().then(|| self.run.why_blank());
        let notes = self.student.notes.iter().chain(&self.submission.0.notes).map(String::as_str);
        let was_built = why_blank.is_none() && self.run.verdict != Verdict::Ce;
        let build_note = self.run.message.as_deref().filter(|_| was_built);
        Vec::from_iter(why_blank.into_iter().chain(notes).chain(build_note)).join("; ")
    }
}
