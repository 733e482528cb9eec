//! The programs named on a command line: their names in reports, and the command that judges one again.

use std::path::{Path, PathBuf};

use clap::Args;

use super::call::Call;
use super::judging::JudgingFlags;
use crate::files::{shell_option, shell_quote};
use crate::settings::ProgramSpec;

pub(super) fn specs(paths: &[PathBuf], commands: &[String]) -> Vec<ProgramSpec> {
    let commands = commands.iter().cloned().map(ProgramSpec::Command);
    paths.iter().map(ProgramSpec::from).chain(commands).collect()
}

/// A file is named without its folder, which differs between machines, unless two share a name.
pub(super) fn names(specs: &[ProgramSpec]) -> Vec<String> {
    let name = |(index, spec): (usize, &ProgramSpec)| {
        let repeats =
            specs[..index].iter().filter(|other| other.to_string() == spec.to_string()).count();
        let is_shared =
            specs.iter().any(|other| other != spec && other.short_name() == spec.short_name());
        let name = if is_shared { spec.to_string() } else { spec.short_name() };
        if repeats == 0 { name } else { format!("{name} ({})", repeats + 1) }
    };
    specs.iter().enumerate().map(name).collect()
}

/// `casejudge run SUITE PROGRAM`, with those of this command's flags that bear on a verdict.
pub(super) fn rerun_command(call: &Call, suite: &Path, program: Option<&ProgramSpec>) -> String {
    let path = |path: &Path| {
        let looks_like_flag = path.to_string_lossy().starts_with('-');
        if looks_like_flag { shell_quote(Path::new(".").join(path)) } else { shell_quote(path) }
    };
    let mut argv = vec!["casejudge run".to_owned(), path(suite)];
    argv.extend(program.map(|program| match program {
        ProgramSpec::Path(file) => path(file),
        ProgramSpec::Builtin(_) => program.to_string(),
        ProgramSpec::Command(line) => format!("-c {}", shell_quote(line)),
    }));
    let judging = JudgingFlags::augment_args(clap::Command::new(""));
    for (long, values) in call.given_values(judging.get_arguments()) {
        if !["jobs", "filter"].contains(&long) {
            argv.extend(values.is_empty().then(|| format!("--{long}")));
            argv.extend(values.iter().map(|value| shell_option(long, value)));
        }
    }
    argv.join(" ")
}
