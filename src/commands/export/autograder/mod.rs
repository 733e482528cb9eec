//! A Gradescope autograder: this binary, the suites as they are, and the two scripts.
//!
//! It runs `grade` on the very files that were exported, so it gives the same marks in any format.

mod mirror;
mod toolchains;

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::settings_file::Keys;
use super::tree::TreeFile;
use super::{Export, Exporter};
use crate::files::show_path;
use crate::model::units::{MIB, abridged_list, show_size};
use crate::report::gradescope;
use crate::settings::Layer;

/// The minor version of glibc 2 in Ubuntu 22.04, which is Gradescope's default image.
const DEFAULT_GLIBC: u32 = 35;
/// A minute less than Gradescope's default timeout.
const DEADLINE: Duration = Duration::from_secs(540);
/// What is left for a program of the 768 MB that a container has by default.
const DEFAULT_MEMORY: u64 = 640 * MIB;

pub(crate) struct AutograderOptions<'a> {
    /// The SUITE argument.
    pub suite: &'a Path,
    pub format: Option<&'a str>,
    pub binary: &'a Path,
    /// The languages that students may use. Without any, the usual ones.
    pub languages: &'a [String],
    /// The user's own settings, which shape the marks too.
    pub defaults: &'a Layer,
}

pub(crate) fn autograder(
    exporter: &Exporter<'_>,
    options: &AutograderOptions<'_>,
) -> Result<Export> {
    let mut export = Export::default();
    for problem in exporter.problems {
        let unanswered = problem.suite.cases.iter().filter(|case| problem.lacks_answer(case));
        let names = Vec::from_iter(unanswered.map(|case| &case.name));
        ensure!(
            names.is_empty(),
            "suite {} would give nobody a mark, for want of an answer to {}; add it, or remove the case",
            problem.suite.name,
            abridged_list(names.iter(), 5)
        );
        export.cases += problem.suite.cases.len();
    }
    note_container_limits(exporter, &mut export.notes);
    let binary = read_binary(options.binary, &mut export.warnings)?;
    let tools = toolchains::needed(exporter, options.languages, &mut export)?;
    let suite = mirror::copy_suites(exporter, options.suite, &mut export)?;

    let suite = suite.to_str().context("the suite's name must be UTF-8; rename it")?;
    let format = options.format.into_iter().flat_map(|name| ["--format", name]);
    let settings = format!(
        "# The suite, and any flags to judge it with.\nsuite=({})\n\
         # What full marks are worth. If it is empty, the suites' points, or the assignment's.\npoints=\n\
         # Judging stops after this many seconds. Keep it a minute below the autograder's timeout.\ndeadline={}\n\
         # How many cases run at once. They share the container's CPU and memory.\njobs=1\n\
         # The commands that must be installed, each with its package.\ntools=({})\n\
         # The packages of the unit tests' frameworks.\nframeworks=({})\n",
        shlex::try_join([suite].into_iter().chain(format))?,
        DEADLINE.as_secs(),
        shlex::try_join(tools.iter().map(String::as_str))?,
        shlex::try_join(toolchains::frameworks(exporter))?,
    );
    let mut unfinished = Vec::new();
    gradescope::write_failure("casejudge was stopped, or did not start", &mut unfinished)?;
    let mut languages = Keys::default();
    languages.set_languages(&options.defaults.language);
    let tree = &mut export.tree;
    tree.add("casejudge", TreeFile::Executable(binary))?;
    tree.add("setup.sh", TreeFile::Executable(include_bytes!("setup.sh").into()))?;
    tree.add("run_autograder", TreeFile::Executable(include_bytes!("run_autograder").into()))?;
    tree.add("settings.sh", TreeFile::text(settings))?;
    tree.add("unfinished.json", TreeFile::Bytes(unfinished))?;
    tree.add("config/casejudge/languages.toml", TreeFile::text(languages.0.to_string()))?;
    Ok(export)
}

/// Says where the suites' limits allow more than Gradescope's default container has.
fn note_container_limits(exporter: &Exporter<'_>, notes: &mut Vec<String>) {
    let limits = Vec::from_iter(exporter.problems.iter().flat_map(|problem| {
        let cases = problem.suite.cases.iter();
        cases.map(|case| problem.limits_of(case, problem.settings.programs.limits))
    }));
    // It has half a CPU.
    let longest = 2.0 * limits.iter().map(|limits| limits.time.as_secs_f64()).sum::<f64>();
    if longest > DEADLINE.as_secs_f64() {
        notes.push(format!(
            "the time limits allow {} minutes on Gradescope, and cases not reached in {} earn \
             nothing; raise its timeout, and `deadline` in settings.sh",
            (longest / 60.0).ceil(),
            DEADLINE.as_secs() / 60
        ));
    }
    let most = limits.iter().map(|limits| limits.memory).max();
    notes.extend(most.filter(|&most| most > DEFAULT_MEMORY).map(|most| {
        format!("programs may use {}; give the autograder more than its 768 MB", show_size(most))
    }));
}

fn read_binary(path: &Path, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    const X86_64: [u8; 2] = [0x3e, 0];
    let shown = show_path(path);
    let bytes = fs::read(path).with_context(|| format!("cannot read {shown}"))?;
    ensure!(
        bytes.starts_with(b"\x7fELF") && bytes.get(18..20) == Some(&X86_64),
        "Gradescope runs Linux on x86-64, and {shown} does not; name such a build with --binary"
    );
    if let Some(minor) = newest_glibc(&bytes).filter(|&minor| minor > DEFAULT_GLIBC) {
        warnings.push(format!(
            "{shown} needs glibc 2.{minor}, and Gradescope's default image has 2.{DEFAULT_GLIBC}; \
             choose a newer base image there, or name a static (musl) build with --binary"
        ));
    }
    Ok(bytes)
}

/// Returns the highest minor version of glibc that a binary's symbols name.
fn newest_glibc(binary: &[u8]) -> Option<u32> {
    let start = b"\0GLIBC_2.";
    let version = |at: usize| {
        let mut rest = binary[at + start.len()..].split(|byte| matches!(byte, 0 | b'.'));
        str::from_utf8(rest.next()?).ok()?.parse().ok()
    };
    memchr::memmem::find_iter(binary, start).filter_map(version).max()
}
