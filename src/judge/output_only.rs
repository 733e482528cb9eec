//! Problems whose submission is a folder or a zip of outputs. Nothing of it is run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::Worker;
use super::attempt::CaseRun;
use crate::exec::{Execution, Runnable};
use crate::files::{Cannot, Content, show_path};
use crate::model::{Breach, Channel};

const EXTENSIONS: [&str; 5] = ["out", "ans", "txt", "output", ""];

/// Returns the case's file as if a program had written it, or nothing if there is none.
pub(super) fn handed_in(worker: &Worker<'_>, run: CaseRun<'_>) -> Result<Option<Execution>> {
    let CaseRun { problem, program, case, limits } = run;
    let Runnable::Process(folder) = &program.runnable else {
        bail!("this suite takes a folder or a zip of outputs, not a solver");
    };
    let session = worker.runner.open(folder, limits)?;
    let files = session.list(Path::new(""))?;
    let cases = || problem.suite.cases.iter().map(|case| case.name.as_str());
    let Some(name) = file_for(case.name, &files, cases())? else {
        // A zero for every case would more likely be a misunderstanding than earned.
        ensure!(
            files.iter().any(|file| may_be_an_output(file, cases())),
            "this suite takes a folder or a zip of outputs, and no file is named as one, like {}.out",
            case.name.rsplit('/').next().unwrap_or_default()
        );
        return Ok(None);
    };
    let output = session.take(name).cannot("read", name)?;
    let breach = (output.len() > limits.output).then(|| Breach::OutputFile(output.len()));
    let mut execution = nothing_run();
    execution.facts.breach = breach;
    let output = Content::from_stream(output.reader())?;
    match &case.answer_channel {
        Channel::File(name) => execution.files.push((name.clone(), output)),
        _ => execution.stdout = output,
    }
    Ok(Some(execution))
}

pub(super) fn nothing_run() -> Execution {
    Execution::without_process(Content::EMPTY, Duration::ZERO, Duration::ZERO)
}

/// Whether the file may be some case's output. A filter may have left that case out.
fn may_be_an_output<'a>(file: &Path, mut cases: impl Iterator<Item = &'a str>) -> bool {
    file.extension().is_some_and(|extension| extension == "out" || extension == "ans")
        || cases.any(|case| likeness(case, file) > 0)
}

/// Returns the file whose path is most like the case's name, of those that fit no other case better.
fn file_for<'a, 'b>(
    case: &str,
    files: &'a [PathBuf],
    cases: impl Iterator<Item = &'b str> + Clone,
) -> Result<Option<&'a PathBuf>> {
    let mut fitting = Vec::from_iter(files.iter().map(|file| (likeness(case, file), file)));
    fitting.retain(|&(own, file)| own > 0 && cases.clone().all(|case| likeness(case, file) <= own));
    fitting.sort();
    match fitting[..] {
        [.., (second, other), (best, file)] if second == best => {
            bail!("both {} and {} may be its output; keep one", show_path(other), show_path(file))
        }
        _ => Ok(fitting.last().map(|&(_, file)| file)),
    }
}

/// Returns how many parts of the two paths agree, from the end. The very name beats another
/// spelling, such as `output_007` for `7`.
fn likeness(case: &str, file: &Path) -> usize {
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
    let whole = file.with_extension("").to_string_lossy().into_owned();
    let (mut own, mut other) = (case.rsplit('/'), whole.rsplit('/'));
    let (name, stem) = (own.next().unwrap_or_default(), other.next().unwrap_or_default());
    let bare = |name: &str, word| {
        let name = name.to_lowercase();
        let rest = name.strip_prefix(word).unwrap_or(&name).trim_start_matches(['_', '-', '.']);
        rest.parse::<u64>().map_or(rest.to_owned(), |number| number.to_string())
    };
    let is_alike = bare(name, "input") == bare(stem, "output");
    if !is_alike || !EXTENSIONS.iter().any(|&known| extension == known) {
        return 0;
    }
    1 + usize::from(name == stem) + 2 * own.zip(other).take_while(|(a, b)| a == b).count()
}
