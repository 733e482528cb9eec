//! `casejudge grade`

mod closing_lines;
mod delivery;
mod kept_flags;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::closing_lines::{say, summarise};
use self::delivery::Delivery;
use self::kept_flags::KeptFlags;
use super::call::Call;
use super::exit::{Exit, StrictFlag};
use super::judging::{self, JudgingFlags};
use super::outputs::percent;
use crate::commands::grade::{
    self, Adjustments, Assignment, Class, FinalMarks, FolderUse, Gradebook, GradebookOptions,
    GradingFolder, IntakeContext, Known, LatePolicy, Layout, Marking, ReferenceCheck, Roster, Time,
};
use crate::commands::setup::{Live, Notes, Request, Setup};
use crate::files::{Cannot, shell_quote, show_path};
use crate::judge::store::Reuse;
use crate::model::Shard;
use crate::model::units::count;
use crate::program::Languages;
use crate::report::console::note;
use crate::settings::ExerciseFlags;
use crate::suite::what_students_see;

const MARKS: &str = "Marks";
const GRADEBOOK: &str = "Gradebook";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge grade cases/flood submissions.zip --out graded
  casejudge grade tests submissions.zip --out graded --gradebook export.csv
  casejudge grade lab3 repos --out graded --roster roster.csv --due 2026-03-02 --late-penalty 10

Run it again to carry on after a stop, or to take in late work. The folder keeps the flags.")]
#[command(mut_args = super::short_help::only(&[
    "out", "layout", "roster", "adjust", "due", "late-penalty",
    "gradebook", "gradebook-column", "time-limit", "memory-limit",
]))]
pub(super) struct Args {
    /// A folder or a zip of cases, or a folder with one for each exercise
    suite: PathBuf,
    /// A course system's download, or a file, folder or zip for each student
    submissions: PathBuf,
    /// The folder for marks, feedback and reports
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How the submissions are named [default: guessed from the names]
    #[arg(long, value_name = "NAME", value_parser = crate::settings::values::parse_choice::<Layout>())]
    layout: Option<Layout>,
    /// The roster of GitHub Classroom or Classroom 50, which gives each login its id
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Judge only part K of N of the students; a last run without it writes the marks
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Judge again every stored case that failed
    #[arg(long)]
    rejudge: bool,
    /// Drop the flags that DIR has kept from the last run
    #[arg(long)]
    reset_flags: bool,
    /// Remove the marks of students whom this download lacks
    #[arg(long)]
    drop_missing: bool,
    /// Do not judge the suite's reference first
    #[arg(long)]
    skip_reference: bool,
    #[command(flatten)]
    exercise: ExerciseFlags,
    /// Changes by hand, kept for later runs: columns id, and any of exercise, score, add, due, comment
    #[arg(help_heading = MARKS, long, value_name = "FILE")]
    adjust: Option<PathBuf>,
    /// When work was due, like "2026-03-02 23:59", with any time zone after it
    #[arg(help_heading = MARKS, long, value_name = "TIME")]
    due: Option<Time>,
    /// The share of the mark that each started day late costs
    #[arg(help_heading = MARKS, long, value_name = "PERCENT", value_parser = percent)]
    late_penalty: Option<f64>,
    /// Lateness up to this is none, like 15m
    #[arg(help_heading = MARKS, long, value_name = "TIME", value_parser = grade::parse_grace)]
    grace: Option<jiff::SignedDuration>,
    /// Show hidden cases in the feedback too; it is never kept for a later run
    #[arg(help_heading = MARKS, long)]
    reveal: bool,

    /// A Canvas, Moodle, Blackboard or Brightspace export, to be filled in as DIR/upload/marks.csv
    #[arg(help_heading = GRADEBOOK, long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The column for the marks, by header or number [default: the only one that fits]
    #[arg(help_heading = GRADEBOOK, long, value_name = "COLUMN")]
    gradebook_column: Option<String>,
    /// The column of the students' ids [default: the one that fits the download]
    #[arg(help_heading = GRADEBOOK, long, value_name = "COLUMN")]
    gradebook_id: Option<String>,
    /// What full marks are worth there [default: as the sheet says]
    #[arg(help_heading = GRADEBOOK, long, value_name = "POINTS")]
    #[arg(value_parser = points)]
    gradebook_max: Option<f64>,
    #[command(flatten)]
    strict: StrictFlag,
    #[command(flatten)]
    judging: JudgingFlags,
    #[command(flatten)]
    diagnosis: judging::DiagnosisFlag,
}

fn points(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|&number: &f64| number > 0.0 && number.is_finite());
    number.ok_or("give a number above zero, such as 20")
}

pub(super) fn execute(args: Args, call: &Call) -> Result<Exit> {
    let cancel = call.listen()?;
    let flags = KeptFlags::read(call, &args.out, args.reset_flags)?;
    let args = flags.apply(call, args)?;
    flags.describe().iter().for_each(|line| say(line));
    args.check_gradebook_flags(&flags)?;
    let inputs = args.check_inputs()?;
    args.judging.require_sandbox(&call.warnings)?;
    let usage = if args.shard.is_some() { FolderUse::Shard } else { FolderUse::Whole };
    let wait = || note(&format!("waiting for another run in {}", show_path(&args.out)));
    let grading = GradingFolder::open(&args.out, usage, wait)?;
    grade::check_room(&grading, &inputs, args.gradebook.is_some())?;
    let scratch = crate::files::scratch_folder()?;
    let scratch = &scratch.path().canonicalize()?;

    let private = [&inputs[1..], &[&args.out, scratch]].concat();
    let request = Request {
        private: &private,
        settings: args.exercise.layer(),
        is_for_students: true,
        keeps_manual: true,
        ..Request::default()
    };
    let setup = args.judging.set_up(&args.suite, request, call)?;
    ensure!(
        setup.refused.is_empty(),
        "no total can be given without {}; mend it, or name the folder of one exercise",
        Vec::from_iter(setup.refused.iter().map(|suite| suite.name.as_str())).join(" and ")
    );
    let foreign = inputs.iter().chain(&private).copied().chain(flags.original_sheets());
    let foreign = foreign.filter_map(|path| path.canonicalize().ok());
    let mut class = args.read_class(&setup, scratch, foreign.collect())?;
    let gradebook = args.read_gradebook(&mut class)?;
    let exercises = Vec::from_iter(setup.suites_found.iter().map(|(name, _)| name.as_str()));
    let known = Known { class: &mut class, gradebook: gradebook.as_ref(), exercises: &exercises };
    let adjustments = Adjustments::open(args.adjust.as_deref(), &grading, known)?;
    adjustments.warnings.iter().for_each(|warning| call.warnings.add(warning));

    let students = class.students.iter().enumerate();
    let students = students.filter(|&(at, _)| args.shard.is_none_or(|shard| shard.holds(at)));
    let (students, problems) = (students.map(|(_, student)| student), &setup.problems);
    let reuse = if args.rejudge { Reuse::Passes } else { Reuse::All };
    let records = grading.records(reuse);
    let marking = Marking::plan(students, problems, &setup.builder, &records, &setup.options)?;

    let (earlier, partial) = (FinalMarks::read(&grading), partial_notice(&setup));
    let assignment = Assignment::new(&args.suite, problems, &grading)?;
    if partial.is_none() {
        let handed_in = marking.handed_in();
        earlier.check_assignment(&assignment, &handed_in, &grading)?;
        if args.shard.is_none() && !args.drop_missing {
            earlier.check_complete(&handed_in, &exercises, args.adjust.is_some())?;
        }
    }
    let mut cleared = Vec::new();
    for problem in problems.iter().filter(|_| !args.skip_reference) {
        match grade::check_reference(problem, &grading, &setup.builder, &setup.options)? {
            ReferenceCheck::Passed => cleared.push(problem.suite.name.as_str()),
            ReferenceCheck::NotRun(warning) => call.warnings.add(&warning),
            ReferenceCheck::NoReference => {}
        }
    }
    // Where there are marks, a run must first prove to be no mistake. A trial leaves no trace at all.
    let remember = || {
        flags.save(args.shard.is_some())?;
        adjustments
            .keep(&grading)
            .map(|warning| warning.iter().for_each(|warning| call.warnings.add(warning)))
    };
    let remembers_at_once = args.shard.is_some() || !earlier.exist();
    if partial.is_none() && remembers_at_once {
        remember()?;
    }
    let (found, waiting) = (count(class.students.len(), "student"), marking.waiting());
    let (names, layout) = (exercises.join(", "), class.layout);
    say(&format!("{names}: {found}, read as {layout}; {waiting} to judge"));
    let cases = || problems.iter().flat_map(|problem| &problem.suite.cases);
    if args.reveal {
        say("Students will see every case, because of --reveal.");
    } else if partial.is_none() && cases().next().is_some() {
        say(&what_students_see(cases().filter(|case| !case.hidden).count(), cases().count()));
    }
    let live = Live::new("grading", &marking.batch.jobs, Notes::Never, &call.warnings);
    let runs = marking.judge(&setup.builder, &args.diagnosis.apply(&setup.options), &live)?;
    drop(live);
    let late = LatePolicy::new(args.due.as_ref(), args.late_penalty, args.grace);
    let mut graded = marking.into_marks(runs, &cleared, &adjustments, &late);

    let interrupted = cancel.is_set();
    partial.iter().for_each(|notice| call.warnings.add(notice));
    if partial.is_none() && !remembers_at_once {
        if !interrupted {
            earlier.check_replacement(&assignment, &graded, args.reset_flags)?;
        }
        remember()?;
    }
    match args.shard {
        Some(shard) => {
            summarise(&graded, interrupted);
            say(&format!("\nThis was part {shard}. After all parts, run it once without --shard."));
        }
        None if interrupted && earlier.exist() => say("The earlier marks are kept."),
        None => {
            let (class, adjustments, earlier) = (&class, &adjustments, &earlier);
            let delivery = Delivery {
                class,
                gradebook,
                adjustments,
                assignment,
                earlier,
                late,
                partial,
                interrupted,
                has_new_adjustments: args.adjust.is_some(),
                reveals: args.reveal,
                command: args.command_again(),
            };
            delivery.deliver(&grading, &mut graded, &call.warnings)?;
        }
    }
    if interrupted {
        call.warnings.add("interrupted; what is finished is kept, and the same command carries on");
        return Ok(Exit::Interrupted);
    }
    let undecided = graded.iter().filter(|graded| graded.is_undecided()).count();
    ensure!(
        undecided == 0,
        "{} could not be judged, through no fault of theirs; mend the cause and run this again",
        count(undecided, "student")
    );
    Ok(args.strict.apply(Exit::Passed, &call.warnings))
}

/// Returns a notice if `--filter` has left out any case.
fn partial_notice(setup: &Setup) -> Option<String> {
    let covered: usize = setup.problems.iter().map(|problem| problem.suite.cases.len()).sum();
    let all: usize = setup.suites_found.iter().map(|(_, cases)| cases).sum();
    (covered < all).then(|| {
        format!(
            "these marks cover only {covered} of {all} cases; for the final ones, run it again \
             without --filter"
        )
    })
}

impl Args {
    fn check_gradebook_flags(&self, flags: &KeptFlags) -> Result<()> {
        ensure!(
            self.judging.filter.is_empty() || !flags.is_given("gradebook"),
            "--filter gives marks for only some cases, which are not for uploading; leave out \
         --filter or --gradebook"
        );
        for name in ["gradebook-column", "gradebook-id", "gradebook-max"] {
            ensure!(
                self.gradebook.is_some() || !flags.is_given(name),
                "--{name} needs --gradebook"
            );
        }
        Ok(())
    }

    /// Returns the command that grades the class again. The folder keeps the other flags.
    fn command_again(&self) -> String {
        let [suite, submissions, out] =
            [&self.suite, &self.submissions, &self.out].map(shell_quote);
        let unguarded = if self.judging.no_sandbox { " --no-sandbox" } else { "" };
        let unchecked = if self.skip_reference { " --skip-reference" } else { "" };
        let revealed = if self.reveal { " --reveal" } else { "" };
        format!("casejudge grade {suite} {submissions} --out {out}{unguarded}{unchecked}{revealed}")
    }

    /// The paths that are only read, the suite first.
    fn check_inputs(&self) -> Result<Vec<&Path>> {
        let inputs = [&self.suite, &self.submissions].into_iter();
        let inputs =
            inputs.chain([&self.gradebook, &self.adjust, &self.roster].into_iter().flatten());
        let inputs: Vec<&Path> = inputs.map(PathBuf::as_path).collect();
        let real = inputs.iter().map(|path| path.canonicalize().cannot("open", path));
        let real = real.collect::<Result<Vec<_>>>()?;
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

    fn read_class(&self, setup: &Setup, scratch: &Path, foreign: Vec<PathBuf>) -> Result<Class> {
        let roster = self.roster.as_deref().map(Roster::read).transpose()?;
        let layout = self.layout.or(roster.as_ref().map(|_| Layout::Classroom));
        ensure!(
            roster.is_none() || layout == Some(Layout::Classroom),
            "--roster is for GitHub Classroom's repositories; leave out --roster or --layout"
        );
        let all =
            setup.problems.iter().flat_map(|problem| problem.settings.programs.languages.clone());
        let languages = Languages::new(&all.collect())?;
        let context = IntakeContext { scratch, foreign, languages, layout, roster };
        let class = Class::read(&self.submissions, &context)?;
        setup.warnings.add_all(&class.warnings);
        Ok(class)
    }

    fn read_gradebook(&self, class: &mut Class) -> Result<Option<Gradebook>> {
        let options = GradebookOptions {
            column: self.gradebook_column.clone(),
            id: self.gradebook_id.clone(),
            most: self.gradebook_max,
        };
        let Some(path) = &self.gradebook else { return Ok(None) };
        let gradebook = Gradebook::read(path, class, &options)?;
        gradebook.add_timing(class)?;
        Ok(Some(gradebook))
    }
}
