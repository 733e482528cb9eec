//! The solutions in `sol/`, and what task-maker's `@check-` comments in them demand.

use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::Glob;

use super::gen_file::CmsSubtask;
use super::{Task, case_name, recipe, settings_file};
use crate::formats::contest::labels::{FAILURES, TAKES_OUTPUTS, only, some, within};
use crate::formats::contest::{Package, is_header};
use crate::formats::discovery::origin::read_text;
use crate::model::Verdict::{Ac, Mle, Re, Tle, Wa};
use crate::suite::names::name_in;
use crate::suite::{Example, Requirement};

pub(super) const OFFICIAL: [&str; 2] = ["solution", "soluzione"];

pub(super) fn read(root: &Path) -> Result<Vec<Example>> {
    let package = Package::at(root);
    let task: Task = package.read_yaml(settings_file(root))?;
    let subtasks = recipe(&package)?.subtasks;
    let is_called = |path: &Path, names: &[&str]| {
        names.iter().any(|name| path.file_stem() == Some(name.as_ref()))
    };
    let mut files = package.files_in("sol");
    files.retain(|file| {
        file.extension().is_some() && !is_header(file) && !is_called(file, &["grader", "stub"])
    });
    let example = |path: PathBuf| {
        let is_accepted = is_called(&path, &OFFICIAL) && !task.output_only;
        let text = read_text(&path, &package.show(&path))?;
        let requirements = match checks(&text, &subtasks) {
            _ if task.output_only => Err(TAKES_OUTPUTS),
            _ if is_accepted => Ok(vec![only(&[Ac])]),
            Ok(none) if none.is_empty() => Err("it has no @check- comment"),
            checks => checks,
        };
        Ok(Example { name: name_in(root, &path).into(), path, is_accepted, requirements })
    };
    files.into_iter().map(example).collect()
}

fn checks(source: &str, subtasks: &[CmsSubtask]) -> Result<Vec<Requirement>, &'static str> {
    let mut all = Vec::new();
    let comments = source.lines().filter_map(|line| line.split_once("@check-")?.1.split_once(':'));
    for (result, globs) in comments {
        let requirement = match result {
            "accepted" => only(&[Ac]),
            "partial-score" => only(&[Wa]),
            "wrong-answer" => some(&[Wa]),
            "time-limit-exceeded" => some(&[Tle]),
            "memory-limit-exceeded" => some(&[Mle]),
            "runtime-error" => some(&[Re]),
            "zero" => some(FAILURES),
            _ => return Err("it has a @check- comment of an unknown kind"),
        };
        for glob in globs.split_whitespace().filter(|word| *word != "*/") {
            let unknown = "a @check- comment in it names no subtask";
            let (glob, before) = (Glob::new(glob).or(Err(unknown))?.compile_matcher(), all.len());
            for CmsSubtask { name, cases, .. } in
                subtasks.iter().filter(|subtask| glob.is_match(&subtask.name))
            {
                let names = Vec::from_iter(cases.iter().copied().map(case_name));
                all.push(within(requirement.clone(), name, names.iter().map(String::as_str)));
            }
            if all.len() == before {
                return Err(unknown);
            }
        }
    }
    Ok(all)
}
