//! Judging the suite's own solution first. If that fails, the students' failures mean nothing.

use anyhow::{Context, Result, bail};

use super::GradingFolder;
use crate::check::Role;
use crate::judge::store::{self, Batch, Reuse};
use crate::judge::{Job, Options, Problem, reference};
use crate::model::{CaseResult, Run, Verdict};
use crate::program::{Builder, MissingTool, plan};
use crate::settings::ProgramSpec;
use crate::suite::Procedure;

/// What is known of a suite before anyone is graded.
pub(crate) enum ReferenceCheck {
    Passed,
    NoReference,
    /// This machine cannot run it, and here is why.
    NotRun(String),
}

/// Fails if the suite has a reference, and that fails. Of several accepted programs, one that passes
/// clears the suite.
pub(crate) fn check_reference(
    problem: &Problem,
    grading: &GradingFolder,
    builder: &Builder,
    options: &Options,
) -> Result<ReferenceCheck> {
    // There the reference would be taken for a folder of outputs.
    if problem.suite.procedure == Procedure::OutputOnly || problem.suite.is_manual {
        return Ok(ReferenceCheck::NoReference);
    }
    let (name, mut first_failure) = (&problem.suite.name, None);
    for spec in reference::candidates(problem, None, builder)? {
        let title = Role::Reference.title(&spec);
        let judge = |reuse| judge(&spec, problem, (grading, reuse), builder, options);
        // A stored failure may have been a matter of chance, and must not stop every later run.
        let failure = match judge(Reuse::All).map(|run| failure_of(&run)) {
            Ok(Some(_)) => failure_of(&judge(Reuse::Passes)?),
            Err(error) if error.is::<MissingTool>() => {
                return Ok(ReferenceCheck::NotRun(format!(
                    "{title} of {name} is not judged: {error:#}"
                )));
            }
            outcome => outcome.with_context(|| format!("{title} of {name}"))?,
        };
        let Some(failure) = failure else { return Ok(ReferenceCheck::Passed) };
        first_failure.get_or_insert(format!("{title} of {name} {failure}"));
    }
    if let Some(failure) = first_failure {
        bail!(
            "nobody is graded, since {failure}\nmend the suite or the reference; `casejudge verify` shows more"
        );
    }
    Ok(ReferenceCheck::NoReference)
}

fn judge(
    spec: &ProgramSpec,
    problem: &Problem,
    (grading, reuse): (&GradingFolder, Reuse),
    builder: &Builder,
    options: &Options,
) -> Result<Run> {
    let recipe = plan::of_spec(builder, spec, &problem.settings.of_reference())?;
    let key = store::key(&recipe, &recipe.names(), problem, builder)?;
    let job = Job {
        problem,
        name: spec.short_name(),
        recipe,
        cases: (0..problem.suite.cases.len()).collect(),
    };
    let records = grading.records(reuse);
    let mut batch = Batch::new(&records);
    batch.add(key, job, options)?;
    let run = batch.judge(builder, options, &())?.remove(0);
    options.cancel.check().map(|()| run).map_err(Into::into)
}

/// A reference may be a brute force, and may earn only part of a checker's credit.
fn failure_of(run: &Run) -> Option<String> {
    if run.verdict == Verdict::Ce {
        return Some(format!("does not compile:\n{}", run.message.as_deref().unwrap_or_default()));
    }
    let has_failed = |case: &&CaseResult| {
        matches!(case.verdict, Verdict::Wa | Verdict::Re | Verdict::Ole | Verdict::Je)
            && case.credit() == 0.0
    };
    let case = run.cases.iter().find(has_failed)?;
    let stderr = case.detail.as_ref().and_then(|detail| detail.stderr.as_ref());
    let said = stderr.map(|stderr| format!("\n{}", stderr.text.trim_end())).unwrap_or_default();
    Some(format!("gets {} on case {}: {}{said}", case.verdict, case.name, case.headline()))
}
