//! How a submission is built, and the key under which its results are stored.

use std::path::Path;

use anyhow::Result;

use super::intake::Submission;
use crate::build::{Builder, Recipe};
use crate::judge::Problem;
use crate::model::ProgramSpec;
use crate::text::Digest;

/// The recipe can be built for as long as `folder` is left alone.
pub(super) fn recipe(
    submission: &Submission,
    folder: &Path,
    problem: &Problem,
    builder: &Builder,
) -> Result<Recipe> {
    let path = submission.lay_out(folder)?;
    builder.plan(&ProgramSpec::Path(path), &problem.settings)
}

/// The same on every machine. Cases are no part of it: a record holds each under its own digest.
pub(super) fn key(
    submission: &Submission,
    recipe: &Recipe,
    problem: &Problem,
    builder: &Builder,
) -> Result<String> {
    let mut digest = Digest::default();
    digest.add(recipe.digest()?);
    digest.add(problem.settings_digest(recipe)?);
    // A script's errors quote its name, which may be that of a classmate with the same script.
    digest.add(submission.names().join("\0"));
    // What a program could reach may have helped it or hindered it.
    digest.add([u8::from(builder.policy.is_isolated)]);
    for path in &builder.policy.allow_read {
        digest.add(path.as_os_str().as_encoded_bytes());
    }
    Ok(digest.finish())
}
