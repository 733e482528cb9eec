//! How a submission is built, and the key under which its results are stored.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

use super::intake::Submission;
use crate::build::{Builder, Recipe};
use crate::judge::Problem;
use crate::model::ProgramSpec;
use crate::text::{Digest, clean};

/// The recipe can be built for as long as `folder` is left alone.
pub(super) fn recipe(
    submission: &Submission,
    folder: &Path,
    problem: &Problem,
    builder: &Builder,
) -> Result<Recipe> {
    let path = &submission.lay_out(folder)?;
    let recipe = builder.plan(&ProgramSpec::Path(path.clone()), &problem.settings)?;
    if recipe.sources().is_none() {
        check_interpreter(path, builder)?;
    }
    Ok(recipe)
}

/// A script's interpreter is let into the sandbox, so `#!` must not name the teacher's solution or
/// a classmate's binary.
fn check_interpreter(script: &Path, builder: &Builder) -> Result<()> {
    let mut start = Vec::new();
    File::open(script)?.take(256).read_to_end(&mut start)?;
    let start = String::from_utf8_lossy(&clean(&start)).into_owned();
    let line = start.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
    for word in line.split_whitespace().filter(|word| word.contains('/')) {
        let real = Path::new(word).canonicalize().unwrap_or_default();
        let is_secret = real.ancestors().any(|place| builder.surroundings.secret.contains(place));
        ensure!(
            word.starts_with('/') && !is_secret,
            "its #! line names {word}, which is not an interpreter of the system"
        );
    }
    Ok(())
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
    digest.add([u8::from(builder.surroundings.is_isolated)]);
    for path in &builder.surroundings.allow_read {
        digest.add(path.as_os_str().as_encoded_bytes());
    }
    Ok(digest.finish())
}
