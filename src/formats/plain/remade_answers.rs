//! Answers that a case's `.pre` file writes anew, as OSTEP's do where they depend on the machine.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::files::{folder_of, shell_words};
use crate::formats::course::quoted;
use crate::model::Channel;
use crate::settings::ProgramSpec;
use crate::suite::{Case, Generation, Source};

/// Where such answers would lie in the suite. They are made in the cache.
const FOLDER: &str = ".remade";

/// If the case's setup writes its expected output or standard error, makes the case expect that.
/// Returns the step that runs the setup for it, in a folder that no program sees.
pub(super) fn step_for(case: &mut Case, root: &Path) -> Result<Option<Generation>> {
    let Some(script) = &mut case.invocation.script else { return Ok(None) };
    let targets =
        script.setup.split('>').skip(1).filter_map(|rest| shell_words(rest).into_iter().next());
    let targets = Vec::from_iter(targets.map(|word| word.text));
    let made =
        ["out", "err"].map(|ending| root.join(FOLDER).join(format!("{}.{ending}", case.name)));
    let (mut line, mut written) = (String::new(), Vec::new());
    for (channel, source) in &mut case.expectation.outputs {
        let is_it = |target: &&String| {
            source.path().is_some_and(|file| file.file_name() == Path::new(target).file_name())
        };
        let Some(target) = targets.iter().find(is_it) else { continue };
        let (path, stream): (&PathBuf, _) = match channel {
            Channel::Stdout => (&made[0], 1),
            Channel::Stderr => (&made[1], 2),
            Channel::File(_) => continue,
        };
        line += &format!("cat {} >&{stream}\n", quoted(target));
        *source = Source::File(path.clone());
        written.push(target);
    }
    if written.is_empty() {
        return Ok(None);
    }
    let needs_more = shell_words(&script.setup).iter().any(|word| {
        let path = Path::new(&word.text);
        let is_in_suite = [root, folder_of(root)].iter().any(|base| base.join(path).is_file());
        !written.contains(&&word.text)
            && ((word.is_command && word.text.starts_with("./"))
                || (path.is_relative() && is_in_suite))
    });
    ensure!(
        !needs_more,
        "the .pre file of the case {} writes its answer from other files, which casejudge cannot \
         do; run it once yourself, and take that command out",
        case.name
    );
    let folders =
        written.iter().map(|target| quoted(&folder_of(target.as_ref()).to_string_lossy()));
    let folders = Vec::from_iter(folders).join(" ");
    let text =
        format!("mkdir -p {folders}\n{{ {}\n}} >/dev/null 2>&1\n{line}", script.setup.trim());
    // The setup may do more than that, so it is still run, but leaves the program no answer.
    for target in written {
        script.setup += &format!("\nrm -f {}", quoted(target));
    }
    let (program, [input, answer]) = (ProgramSpec::Command("bash -c".to_owned()), made);
    Ok(Some(Generation::PrintedBoth { program, arguments: vec![text], stdin: None, input, answer }))
}
