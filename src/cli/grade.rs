//! `casejudge grade`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Exit;
use super::exit::{StrictFlag, warn};
use super::judging::{self, JudgingFlags, Request};
use super::live::Live;
use crate::build::Languages;
use crate::grade::{
    self, Class, Gradebook, GradebookOptions, IntakeContext, Layout, Mark, Marking, Reuse, Store,
};
use crate::model::Shard;
use crate::model::summary::count_verdicts;
use crate::model::units::count;
use crate::report::inert;
use crate::text::show_path;

const GRADEBOOK: &str = "Gradebook";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge grade cases/flood submissions.zip --out graded
  casejudge grade tests submissions.zip --out graded --gradebook export.csv

Run the same command again to carry on after a stop, or to take in late work.")]
pub(super) struct Args {
    /// A folder or a zip of cases
    suite: PathBuf,
    /// A Canvas, Moodle or Blackboard download, or a file, folder or zip for each student
    submissions: PathBuf,
    /// The folder for marks, feedback and reports
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How the submissions are named [default: guessed from the names]
    #[arg(long, value_name = "NAME")]
    layout: Option<Layout>,
    /// Judge only part K of N of the students; a last run without it writes the marks
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Judge again every stored case that failed
    #[arg(long)]
    rejudge: bool,
    /// A Canvas or Moodle export, to be filled in as DIR/gradebook.csv
    #[arg(help_heading = GRADEBOOK, long, value_name = "FILE.csv")]
    gradebook: Option<PathBuf>,
    /// The column for the marks, by header or number [default: the only one that fits]
    #[arg(help_heading = GRADEBOOK, long, value_name = "COLUMN", requires = "gradebook")]
    gradebook_column: Option<String>,
    /// The column of the students' ids [default: the one that fits the download]
    #[arg(help_heading = GRADEBOOK, long, value_name = "COLUMN", requires = "gradebook")]
    gradebook_id: Option<String>,
    /// What full marks are worth there [default: as the sheet says]
    #[arg(help_heading = GRADEBOOK, long, value_name = "POINTS", requires = "gradebook")]
    #[arg(value_parser = points)]
    gradebook_max: Option<f64>,
    #[command(flatten)]
    strict: StrictFlag,
    #[command(flatten)]
    judging: JudgingFlags,
}

fn points(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|&number: &f64| number > 0.0 && number.is_finite());
    number.ok_or("give a number above zero, such as 20")
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let cancel = judging::begin()?;
    ensure!(
        args.judging.filter.is_empty() || args.gradebook.is_none(),
        "--filter gives marks for only some cases, which are not for uploading; leave out \
         --filter or --gradebook"
    );
    let inputs = args.check_inputs()?;
    args.judging.require_sandbox()?;
    let store = Store::open(&args.out)?;
    grade::check_room(&store, &inputs, args.gradebook.is_some())?;
    let scratch = crate::text::scratch_folder()?;
    let scratch = &scratch.path().canonicalize()?;

    let private = [&inputs[1..], &[&args.out, scratch]].concat();
    let mut setup = args.judging.set_up(
        &args.suite,
        Request { private: &private, ..Request::default() },
        &cancel,
    )?;
    setup.builder.builds_many = true;
    let problem = setup.only_problem("grade")?;
    let foreign = inputs.iter().chain(&private).filter_map(|path| path.canonicalize().ok());
    let languages = Languages::new(&problem.settings.programs.languages)?;
    let context =
        IntakeContext { scratch, foreign: foreign.collect(), languages, layout: args.layout };
    let class = Class::read(&args.submissions, &context)?;
    class.warnings.iter().for_each(|warning| warn(warning));
    let gradebook = args.read_gradebook(&class)?;

    let students = class.students.iter().enumerate();
    let students = students.filter(|&(at, _)| args.shard.is_none_or(|shard| shard.holds(at)));
    let reuse = if args.rejudge { Reuse::Passes } else { Reuse::All };
    let marking =
        Marking::plan(students.map(|(_, it)| it), problem, &setup.builder, &store, reuse, &cancel)?;
    let waiting = marking.waiting();
    let found = count(class.students.len(), "student");
    say(&format!("{}: {found}, read as {}; {waiting} to judge", problem.suite.name, class.layout));
    let live = Live::new("grading", &marking.jobs, false).without_notes();
    let runs = marking.judge(&setup.builder, &setup.options, &live)?;
    drop(live);
    let marks = marking.into_marks(&runs);

    let (covered, name) = (problem.suite.cases.len(), &problem.suite.name);
    if let Some((_, all)) = setup.suites_found.iter().find(|it| it.0 == *name && covered < it.1) {
        warn(&format!(
            "these marks cover only {covered} of {all} cases; for the final ones, run it again \
             without --filter"
        ));
    }
    let interrupted = cancel.is_set();
    match args.shard {
        Some(shard) => {
            summarise(&marks, interrupted);
            say(&format!("\nThis was part {shard}. After all parts, run it once without --shard."));
        }
        None => args.deliver(&store, &marks, gradebook.as_ref(), interrupted)?,
    }
    if interrupted {
        warn("interrupted; what is finished is kept, and the same command carries on");
        return Ok(Exit::Interrupted);
    }
    let undecided = marks.iter().filter(|mark| mark.run.verdict.is_undecided()).count();
    ensure!(
        undecided == 0,
        "{} could not be judged, through no fault of theirs; mend the cause and run this again",
        count(undecided, "student")
    );
    Ok(args.strict.apply(Exit::Passed))
}

impl Args {
    /// The paths that are only read, the suite first.
    fn check_inputs(&self) -> Result<Vec<&Path>> {
        let inputs = [&self.suite, &self.submissions].into_iter().chain(&self.gradebook);
        let inputs: Vec<&Path> = inputs.map(PathBuf::as_path).collect();
        let real = |path: &&Path| {
            path.canonicalize().with_context(|| format!("cannot open {}", show_path(path)))
        };
        let real = inputs.iter().map(real).collect::<Result<Vec<_>>>()?;
        ensure!(
            real[0] != real[1],
            "the submissions need a folder of their own, apart from the cases"
        );
        ensure!(
            !self.out.canonicalize().is_ok_and(|out| real.contains(&out)),
            "--out {} is one of the inputs; give a folder of its own",
            show_path(&self.out)
        );
        Ok(inputs)
    }

    fn read_gradebook(&self, class: &Class) -> Result<Option<Gradebook>> {
        let options = GradebookOptions {
            column: self.gradebook_column.clone(),
            id: self.gradebook_id.clone(),
            most: self.gradebook_max,
        };
        self.gradebook.as_ref().map(|path| Gradebook::read(path, class, &options)).transpose()
    }

    fn deliver(
        &self,
        store: &Store,
        marks: &[Mark<'_>],
        gradebook: Option<&Gradebook>,
        interrupted: bool,
    ) -> Result<()> {
        let filled = gradebook.map(|gradebook| gradebook.fill(marks)).transpose()?;
        let sheet = filled.as_ref().map(|filled| filled.bytes.clone());
        let has_sheet = || self.out.join("gradebook.csv").exists();
        let had_sheet = has_sheet();
        let mut warnings =
            grade::publish(store, marks, sheet, interrupted, judging::final_warnings())?;
        if had_sheet && !has_sheet() {
            warnings.push(
                "gradebook.csv was removed, lest it hold old marks; --gradebook fills it again"
                    .into(),
            );
        }
        summarise(marks, interrupted);
        filled.iter().flat_map(|it| &it.lists).for_each(|(heading, items)| list(heading, items));
        let out = show_path(&self.out);
        say(&format!("\nIn {out}: grades.csv, report.html, results.json, feedback/, sources/"));
        if let Some(filled) = filled {
            say(&format!("To upload: gradebook.csv, with {}", filled.summary));
        }
        warnings.iter().for_each(|warning| warn(warning));
        Ok(())
    }
}

fn summarise(marks: &[Mark<'_>], interrupted: bool) {
    let (marked, blank): (Vec<_>, Vec<_>) = marks.iter().partition(|it| it.run.score.is_some());
    let mut verdicts = count_verdicts(marked.iter().map(|mark| mark.run.verdict));
    verdicts.push(format!("{} blank", blank.len()));
    say(&format!("{}: {}", count(marked.len(), "mark"), verdicts.join(", ")));
    let line = |mark: &&Mark<'_>| format!("{}: {}", mark.student.label(), mark.note());
    // Those whom an interruption left unjudged would bury the rest.
    let blank = blank.iter().filter(|mark| !interrupted || mark.run.total == 0);
    list("No mark; these need your attention", &Vec::from_iter(blank.map(line)));
    let noted = marked.iter().filter(|mark| !mark.note().is_empty());
    list("Marked, with a note", &Vec::from_iter(noted.map(line)));
}

fn list(heading: &str, items: &[String]) {
    if !items.is_empty() {
        say(&format!("\n{heading} ({}):", items.len()));
        items.iter().for_each(|item| say(&format!("  {item}")));
    }
}

/// One line, after a blank one if it starts with a line break.
fn say(text: &str) {
    let (gap, line) = text.strip_prefix('\n').map_or(("", text), |line| ("\n", line));
    // The files are the result, so a closed pipe is no reason to stop.
    let _ = writeln!(std::io::stdout(), "{gap}{}", inert(line));
}
