//! The flags that choose reports and gates.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, bail, ensure};

use super::destination::Destination;
use super::exit::{Exit, report_error};
use super::judging::JudgingFlags;
use crate::exec::sandbox;
use crate::files::{clean, read_text_file, show_path};
use crate::model::{Baseline, Results};
use crate::report::console::{Warnings, note};
use crate::report::results::{GateFinding, GateResult, Gates};
use crate::report::terminal::{self, Verbosity, View};
use crate::report::{self, annotations, gradescope, html, json, junit, markdown};
use crate::settings::values::parse_amount;

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub(super) struct OutputFlags {
    /// Write the results as JSON; as FILE, - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write JUnit XML for a CI server
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write Markdown for a job summary
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write one web page that opens offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write Gradescope's results.json
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
    /// What full marks are worth on Gradescope [default: the suites' points, or the assignment's]
    #[arg(long, value_name = "POINTS", requires = "gradescope", value_parser = parse_amount)]
    gradescope_max: Option<f64>,
    /// Succeed if each program passes at least this share of each suite
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_pass_rate: Option<f64>,
    /// List what changed since these results, and fail only on what got worse
    #[arg(long, value_name = "RESULTS.json")]
    baseline: Option<PathBuf>,
    /// Show every case and every failure
    #[arg(short, long, overrides_with = "quiet")]
    verbose: bool,
    /// Show the summary alone
    #[arg(short, long)]
    pub quiet: bool,
}

pub(super) fn percent(text: &str) -> Result<f64, String> {
    let number = text.trim().trim_end_matches('%').trim_end().parse().ok();
    let number = number.filter(|number| (0.0..=100.0).contains(number));
    number.ok_or_else(|| "write a percentage from 0 to 100, such as 90 or 99.5%".to_owned())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ReportFormat {
    Json,
    Junit,
    Markdown,
    Html,
    Gradescope,
}

impl ReportFormat {
    fn flag(self) -> String {
        format!("--{self:?}").to_lowercase()
    }
}

struct ReportOutput {
    format: ReportFormat,
    destination: Destination,
}

/// Reports and gates, checked and waiting for results.
pub(super) struct Outputs {
    outputs: Vec<ReportOutput>,
    gates: Gates,
    baseline_file: Option<PathBuf>,
    verbosity: Verbosity,
    /// What full marks are worth on Gradescope, by the flag and by the service's own file.
    stated_points: Option<f64>,
    assignment_points: Option<f64>,
}

impl OutputFlags {
    /// Finds what would go wrong before any time is spent on judging. It changes no file.
    pub(super) fn prepare(&self, warnings: &Warnings) -> anyhow::Result<Outputs> {
        let formats = [
            (ReportFormat::Json, &self.json),
            (ReportFormat::Junit, &self.junit),
            (ReportFormat::Markdown, &self.markdown),
            (ReportFormat::Html, &self.html),
            (ReportFormat::Gradescope, &self.gradescope),
        ];
        let mut outputs: Vec<ReportOutput> = Vec::new();
        for (format, path) in formats {
            let Some(path) = path else { continue };
            let flag = format.flag();
            let destination = Destination::check(path).context(flag.clone())?;
            if let Some(other) = outputs.iter().find(|output| output.destination == destination) {
                let place = match destination {
                    Destination::Stdout => "standard output".to_owned(),
                    _ => show_path(path),
                };
                bail!(
                    "{} and {flag} both write to {place}; give each its own file",
                    other.format.flag()
                );
            }
            if destination != Destination::Nowhere {
                outputs.push(ReportOutput { format, destination });
            }
        }
        if let Some(path) = &self.baseline {
            ensure!(
                path == Path::new("-") || path.exists(),
                "--baseline: there is no {0}; make it by one run with --json {0} alone",
                show_path(path)
            );
        }
        let baseline = self
            .baseline
            .as_deref()
            .map(crate::report::results::load)
            .transpose()
            .context("--baseline")?;
        let baseline = baseline.map(Baseline::new).map(Arc::new);
        let verbosity = match (self.verbose, self.quiet) {
            (true, _) => Verbosity::Verbose,
            (_, true) => Verbosity::Quiet,
            _ => Verbosity::Normal,
        };
        let stated_points = self.gradescope_max;
        let results = self.gradescope.as_deref().filter(|_| stated_points.is_none());
        let assignment_points = results.and_then(|results| assignment_points(results, warnings));
        let gates = Gates { min_pass_rate: self.min_pass_rate, baseline };
        let baseline_file = self.baseline.clone();
        let outputs =
            Outputs { outputs, gates, baseline_file, verbosity, stated_points, assignment_points };
        self.baseline.iter().try_for_each(|path| outputs.protect_results(path))?;
        Ok(outputs)
    }
}

/// Reads the total from the file that Gradescope puts beside the folder of `results`.
fn assignment_points(results: &Path, warnings: &Warnings) -> Option<f64> {
    let results = std::path::absolute(results).ok().filter(|_| results != Path::new("-"))?;
    let path = Some(results.parent()?.with_file_name(gradescope::METADATA))
        .filter(|path| path.is_file())?;
    let bytes = read_text_file(&path);
    let points = bytes
        .and_then(|bytes| gradescope::total_points(&clean(&bytes)).context("it states no total"));
    let shown = show_path(&path);
    points
        .inspect_err(|cause| {
            warnings.add(&format!("{shown} is not used: {cause}; give --gradescope-max"))
        })
        .ok()
}

impl Outputs {
    pub(super) fn baseline(&self) -> Option<Arc<Baseline>> {
        self.gates.baseline.clone()
    }

    /// Passes an outcome on. If it is an error, Gradescope still gets a file, as it must.
    pub(super) fn or_report_failure<T>(&self, outcome: anyhow::Result<T>) -> anyhow::Result<T> {
        if let (Err(error), Some(output)) = (&outcome, self.for_students()) {
            let cause = format!("{error:#}");
            let written = output.destination.write(|out| gradescope::write_failure(&cause, out));
            written.err().iter().for_each(|error| _ = report_error(error));
        }
        outcome
    }

    /// Refuses, before any judging, to grade several programs for a student, or one that could forge
    /// its own report.
    pub(super) fn check_for_students(
        &self,
        programs: usize,
        judging: &JudgingFlags,
        warnings: &Warnings,
    ) -> anyhow::Result<()> {
        let Some(ReportOutput { format, destination }) = self.for_students() else { return Ok(()) };
        let check = || {
            ensure!(programs < 2, gradescope::ONE_PROGRAM);
            judging.require_sandbox(warnings)?;
            match destination {
                // There is none under --no-sandbox, and then nothing is promised.
                Destination::File(path) if sandbox::protection_in_use().is_some() => {
                    sandbox::check_unwritable(path).context(format.flag())
                }
                _ => Ok(()),
            }
        };
        self.or_report_failure(check())
    }

    fn for_students(&self) -> Option<&ReportOutput> {
        self.outputs.iter().find(|output| output.format == ReportFormat::Gradescope)
    }

    /// Whether a report is asked for that grades a student's program.
    pub(super) fn is_for_students(&self) -> bool {
        self.for_students().is_some()
    }

    /// Refuses to put anything but results in the place of the results at `path`.
    pub(super) fn protect_results(&self, path: &Path) -> anyhow::Result<()> {
        for ReportOutput { format, destination } in &self.outputs {
            let is_lost = *format != ReportFormat::Json && destination.replaces(path);
            ensure!(
                !is_lost,
                "{} would replace the results in {}; give another name",
                format.flag(),
                show_path(path)
            );
        }
        Ok(())
    }

    /// Writes every report, even if one of them fails, and says how the command should end.
    pub(super) fn deliver(&self, results: &Results) -> anyhow::Result<Exit> {
        let points: Option<f64> = results.runs.iter().map(|run| run.points).sum();
        // The assignment's total comes last, since it includes the points that are given by hand.
        let full_marks = self.stated_points.or(points).or(self.assignment_points);
        let (outcome, findings) = self.gates.check(results);
        // Files come first: a pager may hold up the terminal report for as long as it likes.
        let write = |ReportOutput { format, destination }: &ReportOutput| {
            // A retry would be compared with the failure, and pass.
            let kept = self.baseline_file.as_ref().filter(|path| destination.replaces(path));
            if let Some(path) =
                kept.filter(|_| outcome != GateResult::Passed || results.interrupted)
            {
                note(&format!(
                    "{} is kept as it was, since the gate does not hold",
                    show_path(path)
                ));
                return Ok(());
            }
            destination.write(|out| match format {
                ReportFormat::Json => json::write(results, out),
                ReportFormat::Junit => junit::write(results, out),
                ReportFormat::Markdown => markdown::write(results, &findings, out),
                ReportFormat::Html => html::write(results, &findings, None, out),
                ReportFormat::Gradescope => gradescope::write(results, full_marks, out),
            })
        };
        let mut errors =
            Vec::from_iter(self.outputs.iter().filter_map(|output| write(output).err()));
        errors.extend(self.print(results, &findings).err());
        let exit = match outcome {
            _ if results.interrupted => Exit::Interrupted,
            GateResult::Passed => Exit::Passed,
            GateResult::Failed => Exit::Failed,
            GateResult::Undecided => Exit::Error,
        };
        Ok(errors.iter().map(report_error).fold(exit, Exit::max))
    }

    fn print(&self, results: &Results, findings: &[GateFinding]) -> anyhow::Result<()> {
        let is_taken = self.outputs.iter().any(|output| output.destination == Destination::Stdout);
        let (screen, colours) = if is_taken {
            (Destination::Stderr, AutoStream::choice(&std::io::stderr()))
        } else {
            (Destination::Stdout, AutoStream::choice(&std::io::stdout()))
        };
        let view = View { verbosity: self.verbosity, width: report::terminal_width() };
        let mut text = terminal::draw(results, findings, view);
        if colours == ColorChoice::Never {
            text = report::unstyled(&text);
        }
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            text += &annotations::draw(results, findings);
        }
        screen.write(|out| out.write_all(text.as_bytes()))
    }
}
