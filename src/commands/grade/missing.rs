//! Telling an exercise that was not handed in, which scores 0, from one that was only not found.

use anyhow::Result;

use super::Exercise;
use super::intake::Student;
use super::submission::Submission;
use crate::files::text::names::stem;
use crate::model::units::abridged_list;
use crate::program::{Builder, Languages, NotHandedIn};
use crate::settings::ProgramSettings;

/// Nothing in a submission has the name that an exercise's `program` asks for.
pub(super) struct NotFound {
    pattern: String,
    /// Every source that the submission does have.
    sources: Vec<String>,
    /// Where else it may be.
    doubt: Option<&'static str>,
}

impl NotFound {
    /// Returns nothing if `error` is of another kind.
    pub(super) fn of(
        error: &anyhow::Error,
        student: &Student,
        (languages, builder, settings): (&Languages, &Builder, &ProgramSettings),
    ) -> Result<Option<Self>> {
        let Some(NotHandedIn { pattern, sources }) = error.downcast_ref() else { return Ok(None) };
        let has = |student: &Student, pattern: String| {
            let mut settings = settings.clone();
            settings.assembly.program = Some(pattern);
            let (_, recipe) = Submission::open(student, languages, builder, &settings)?;
            anyhow::Ok(!recipe.is_err_and(|error| error.is::<NotHandedIn>()))
        };
        let is_in_extension = |character: char| character.is_alphanumeric() || character == '*';
        let stem = pattern.rsplit_once('.').filter(|(_, end)| end.chars().all(is_in_extension));
        let stem = stem.map_or(pattern.as_str(), |(stem, _)| stem);
        let earlier = Student { handed_in: student.earlier.clone(), ..Student::default() };
        let doubt = if !earlier.handed_in.is_empty() && has(&earlier, pattern.clone())? {
            Some("an earlier attempt has it")
        } else if !stem.ends_with('*') && has(student, format!("{stem}.*"))? {
            Some("a file has that name with another extension")
        } else {
            None
        };
        Ok(Some(Self { pattern: pattern.clone(), sources: sources.clone(), doubt }))
    }
}

/// Gives 0 to each exercise that was not found, if all else that the student wrote is accounted for.
/// `not_found` is in the order of their exercises.
pub(super) fn settle(exercises: &mut [Exercise<'_>], not_found: &[Option<NotFound>]) {
    // With no exercise at all, it is more likely the wrong file than no work.
    if exercises.iter().zip(not_found).all(|(exercise, lack)| lack.is_some() || exercise.run.manual)
    {
        return;
    }
    for (at, not_found) in not_found.iter().enumerate() {
        let Some(NotFound { pattern, sources, doubt }) = not_found else { continue };
        let spare = unclaimed(sources, exercises);
        let may_be =
            (!spare.is_empty()).then(|| format!("it may be {}", abridged_list(spare.iter(), 5)));
        let doubt = doubt.map(str::to_owned).or(may_be);
        exercises[at].run.missing = doubt.is_none();
        exercises[at].run.student_message = None;
        exercises[at].run.message = Some(match doubt {
            Some(doubt) => format!("nothing is called {pattern}, but {doubt}"),
            None => format!("{pattern} was not handed in"),
        });
    }
}

/// Returns the sources that are part of no exercise's program.
fn unclaimed<'a>(sources: &'a [String], exercises: &[Exercise<'_>]) -> Vec<&'a String> {
    let mut spare = Vec::from_iter(sources);
    for exercise in exercises.iter().filter(|exercise| !exercise.run.manual) {
        let program = exercise.problem.settings.programs.assembly.program.as_deref();
        let program = program.unwrap_or_default().trim_matches(['*', '/']).to_lowercase();
        // Unit tests are built with all that was handed in, whatever exercise it is for.
        let is_asked_for = |name: &&str| {
            exercise.problem.suite.tests.as_ref().is_none_or(|tests| {
                let mut asked =
                    tests.wanted.iter().map(|wanted| stem(wanted)).chain([stem(&program)]);
                asked.any(|asked| asked.eq_ignore_ascii_case(stem(name)))
            })
        };
        for name in exercise.submission.names().into_iter().filter(is_asked_for) {
            // A program's names start at its own folder, and several folders may have a `main.c`.
            let ending = format!("/{name}").to_lowercase();
            let paths = spare.iter().map(|path| format!("/{path}").to_lowercase()).enumerate();
            let fitting = paths.filter(|(_, path)| path.ends_with(&ending));
            if let Some((at, _)) =
                fitting.min_by_key(|(_, path)| (!path.contains(&program), path.len()))
            {
                spare.remove(at);
            }
        }
    }
    spare
}
