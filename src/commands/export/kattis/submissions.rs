//! A package's `submissions/`: the reference and the examples, each in the folder of its verdict.

use std::path::Path;

use anyhow::Result;

use super::PackageNames;
use crate::commands::export::Export;
use crate::commands::export::program::ProgramFiles;
use crate::commands::export::tree::TreeFile;
use crate::files::file_identity;
use crate::judge::Problem;
use crate::model::Verdict::{self, Ac, Mle, Ole, Re, Tle, Wa};
use crate::program::Builder;
use crate::settings::ProgramSpec;
use crate::suite::Example;

const ACCEPTED: &str = "accepted";
const FOLDERS: [(&str, &[Verdict]); 3] =
    [("wrong_answer", &[Wa]), ("time_limit_exceeded", &[Tle]), ("run_time_error", &[Re, Mle, Ole])];

pub(super) fn add(
    problem: &Problem,
    is_scored: bool,
    builder: &Builder,
    export: &mut Export,
) -> Result<()> {
    let mut examples = problem.suite.examples()?;
    if let Some(spec @ ProgramSpec::Path(path)) = &problem.settings.reference
        && examples.iter().all(|example| file_identity(&example.path) != file_identity(path))
    {
        let (name, requirements) = (spec.short_name(), Ok(Vec::new()));
        examples.insert(0, Example { name, path: path.clone(), is_accepted: true, requirements });
    }
    let (mut names, mut has_accepted) = (PackageNames::default(), false);
    for example in &examples {
        let program = ProgramFiles::of(&ProgramSpec::Path(example.path.clone()), problem, builder);
        let program = program.map_err(|error| format!("{error:#}")).and_then(|program| {
            // Contest systems tell a submission's language by its extension.
            program.language.is_some().then_some(program).ok_or("it is in no known language".into())
        });
        let (folder, program) = match (folder_of(example, is_scored), program) {
            (Ok(folder), Ok(program)) => (folder, program),
            (Err(reason), _) | (_, Err(reason)) => {
                export.left_out.push(format!("the example {}: {reason}", example.name));
                continue;
            }
        };
        has_accepted |= folder == ACCEPTED;
        let folder = Path::new("submissions").join(folder);
        let stem = program.stem();
        let ending = format!(".{}", program.main.extension().unwrap_or_default().display());
        match &program.files[..] {
            [(_, file)] if program.language.as_deref() != Some("java") => {
                let name = names.unique(&stem, &ending);
                export.tree.add(folder.join(name), TreeFile::Copy(file.clone()))?;
            }
            _ => add_folder(&program, &folder.join(names.unique(&stem, "")), export)?,
        }
    }
    if !has_accepted {
        let warning = "the package needs a solution in submissions/accepted; add one";
        export.warnings.push(warning.into());
    }
    Ok(())
}

/// Contest systems start the class that the file is named for, so a Java file takes that name.
fn add_folder(program: &ProgramFiles, folder: &Path, export: &mut Export) -> Result<()> {
    for (name, path) in &program.files {
        let is_java = program.files.len() == 1 && program.language.as_deref() == Some("java");
        let text = if is_java { std::fs::read(path)? } else { Vec::new() };
        let text = String::from_utf8_lossy(&text);
        let words = Vec::from_iter(
            text.split(|character: char| !character.is_alphanumeric() && character != '_'),
        );
        let name = match words.windows(2).any(|pair| pair == ["class", "Main"]) {
            true => Path::new("Main.java"),
            false => name,
        };
        export.tree.add(folder.join(name), TreeFile::Copy(path.clone()))?;
    }
    Ok(())
}

fn folder_of(example: &Example, is_scored: bool) -> Result<&'static str, String> {
    if example.is_accepted {
        return Ok(ACCEPTED);
    }
    let requirements = example.requirements.as_deref().map_err(|error| error.to_string())?;
    let whole = requirements.iter().filter(|requirement| requirement.part.is_none());
    let required = Vec::from_iter(whole.filter_map(|requirement| requirement.required.as_deref()));
    let is_only = |verdicts: &[Verdict]| {
        required.iter().any(|other| other.iter().all(|verdict| verdicts.contains(verdict)))
    };
    // A scored package accepts whatever compiles, and the score tells how well it did.
    let must_fail = required.is_empty() || required.iter().any(|verdicts| !verdicts.contains(&Ac));
    if is_scored && !is_only(&[Verdict::Ce]) && must_fail {
        return Ok("partially_accepted");
    }
    let folder = FOLDERS.iter().find(|(_, verdicts)| is_only(verdicts));
    folder.map(|(name, _)| *name).ok_or("the format has no folder for its verdicts".into())
}
