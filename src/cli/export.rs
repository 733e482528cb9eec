//! `casejudge export`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::call::Call;
use super::exit::{Exit, print, print_line};
use super::judging::{self, JudgingFlags};
use crate::commands::export::{self, AutograderOptions, Exporter, Overlap, Target};
use crate::commands::setup::{Request, Setup};
use crate::files::show_path;
use crate::model::units::count;
use crate::report::console::note;
use crate::suite::what_students_see;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge export tests --to handout --out handout.zip
  casejudge export exercises --to gradescope --out autograder.zip
  casejudge export cases/flood --to kattis --out flood")]
pub(super) struct Args {
    /// A folder or a zip of cases, or a folder of several suites
    suite: PathBuf,
    /// What to make
    #[arg(long, value_name = "KIND")]
    to: ExportTarget,
    /// A new folder, or a zip if it ends in .zip
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Read the suite as this format
    #[arg(long, value_name = "NAME", value_parser = judging::format_name())]
    format: Option<&'static str>,
    /// Hand out what visible cases have in common with hidden ones
    #[arg(help_heading = "Handout", long)]
    allow_shared: bool,
    /// Install this language [default: c, cpp, python, java and the suite's own]
    #[arg(help_heading = "Gradescope", long, value_name = "NAME", value_delimiter = ',')]
    language: Vec<String>,
    /// A build of casejudge for Linux on x86-64 [default: this one]
    #[arg(help_heading = "Gradescope", long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ExportTarget {
    /// A suite for students, with the visible cases only
    Handout,
    /// An autograder
    Gradescope,
    /// A problem package
    Kattis,
}

pub(super) fn execute(args: Args, call: &Call) -> Result<Exit> {
    ensure!(
        !args.allow_shared || args.to == ExportTarget::Handout,
        "--allow-shared is for --to handout"
    );
    ensure!(
        (args.language.is_empty() && args.binary.is_none()) || args.to == ExportTarget::Gradescope,
        "--language and --binary are for --to gradescope"
    );
    let target = Target::check(&args.out)?;
    let cancel = call.listen()?;
    let format = args.format;
    let setup = load(&args.suite, format, call)?;
    let roots =
        setup.problems.iter().map(|problem| &problem.suite.root).filter(|_| args.suite.is_dir());
    ensure!(
        target.is_zip || !roots.chain([&args.suite]).any(|root| target.is_within(root)),
        "{} would become part of the suite; give an --out outside it, or a zip",
        show_path(&args.out)
    );
    // Only an autograder keeps the suite's own format.
    let format_of_copy = format.filter(|_| args.to == ExportTarget::Gradescope);
    let exporter = Exporter {
        problems: &setup.problems,
        builder: &setup.builder,
        load: &|path| Ok(load(path, format_of_copy, call)?.problems),
    };
    let export = match args.to {
        ExportTarget::Handout if args.allow_shared => {
            export::handout(&exporter, Overlap::HandedOut)
        }
        ExportTarget::Handout => export::handout(&exporter, Overlap::Withheld),
        ExportTarget::Kattis => export::packages(&exporter),
        ExportTarget::Gradescope => {
            let binary = args.binary.clone().map_or_else(std::env::current_exe, Ok);
            let options = AutograderOptions {
                suite: &args.suite,
                format,
                binary: &binary.context("cannot find this program; name it with --binary")?,
                languages: &args.language,
                defaults: &crate::commands::setup::user_settings()?,
            };
            export::autograder(&exporter, &options)
        }
    }?;
    target.write(&export.tree, &cancel)?;

    print(&format!("Wrote {}, with {}.\n", show_path(&args.out), count(export.cases, "case")))?;
    let cases = || setup.problems.iter().flat_map(|problem| &problem.suite.cases);
    let seen = export.seen.unwrap_or_else(|| cases().filter(|case| !case.hidden).count());
    print_line(&match args.to {
        ExportTarget::Kattis => format!("Students will see {seen} of them, which are the samples."),
        _ => what_students_see(seen, cases().count()),
    })?;
    if !export.left_out.is_empty() {
        print("Left out:\n")?;
        export.left_out.iter().try_for_each(|line| print_line(&format!("  {line}")).map(drop))?;
    }
    export.notes.iter().for_each(|text| note(text));
    export.warnings.iter().for_each(|text| call.warnings.add(text));
    Ok(Exit::Passed)
}

/// Reads suites as `run` does when it is given no flags, since an export carries none.
fn load(path: &Path, format: Option<&'static str>, call: &Call) -> Result<Setup> {
    let setup = JudgingFlags::of_format(format).set_up(
        path,
        Request { is_for_students: true, ..Request::default() },
        call,
    )?;
    let refused = setup.refused.len();
    ensure!(refused == 0, "{} cannot be judged, so nothing was written", count(refused, "suite"));
    Ok(setup)
}
