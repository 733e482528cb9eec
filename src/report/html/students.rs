//! All about one student in one place, and which students handed in the same bytes.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::evidence::Evidence;
use super::{text, tone};
use crate::model::summary::{gather, show_points};
use crate::model::units::{abridged_list, count};
use crate::model::{ExerciseGrade, Grade, Run, Verdict};

const MOST_FAILURES: usize = 20;
const MOST_SOURCES: usize = 20;

/// What the class page shows beyond the results.
pub(crate) struct Course<'a> {
    pub students: &'a [Student<'a>],
    /// How lateness was reckoned.
    pub late_policy: Option<String>,
    /// Why the marks are not the final ones.
    pub partial: Option<&'a str>,
    pub sheet: Vec<SheetRow<'a>>,
    /// The command that grades the class again.
    pub command: &'a str,
}

/// A row of the adjustments.
#[derive(serde::Serialize)]
pub(crate) struct SheetRow<'a> {
    /// An index into the students, unless the row is for nobody among them.
    pub student: Option<usize>,
    pub cells: &'a BTreeMap<String, String>,
}

pub(crate) struct Student<'a> {
    pub label: String,
    pub sheet_id: &'a str,
    /// The names of their files, whether or not those made a program.
    pub handed_in: Vec<&'a str>,
    /// For each exercise, the path from the page to the copies of its files.
    pub folders: Vec<String>,
    pub login: Option<&'a str>,
    /// Where their files came from. The members of a team share it.
    pub origin: Option<&'a Path>,
    pub grade: &'a Grade,
    /// For each exercise, the name and content of each file.
    pub sources: Vec<Vec<(&'a str, &'a [u8])>>,
}

pub(super) struct StudentRow {
    pub label: String,
    /// What a search looks in.
    pub names: String,
    pub mark: String,
    /// The judged mark if it differs, and the days late.
    pub remark: String,
    pub attention: Vec<String>,
    /// Where a mark is blank: the files in question, and what to do.
    pub next_step: String,
    pub lines: Vec<String>,
    pub exercises: Vec<ExerciseRow>,
}

pub(super) struct ExerciseRow {
    pub name: String,
    pub mark: String,
    pub brief: String,
    pub tone: &'static str,
    pub counts: String,
    pub groups: Vec<String>,
    /// The place of each in the evidence, its tone and its title.
    pub failures: Vec<(usize, &'static str, String)>,
    /// Says how many failures are not listed.
    pub more: String,
    pub sources: Vec<(usize, String)>,
}

pub(super) struct Identical {
    pub exercise: String,
    /// Indices into the students.
    pub students: Vec<usize>,
}

impl StudentRow {
    pub(super) fn new(student: &Student<'_>, runs: &[Run], evidence: &mut Evidence) -> Self {
        let grade = student.grade;
        let judged = show_points(grade.judged_score, grade.max_score);
        let judged = (grade.judged_score != grade.score).then(|| format!("judged {judged}"));
        let days = grade.days_late.filter(|&days| days > 0);
        let late = days.map(|days| format!("{} late", count(days as usize, "day")));
        let lateness = late.clone().or(grade.days_late.map(|_| "on time".to_owned()));
        let timing = [grade.handed_in.clone(), lateness].into_iter().flatten();
        let lines = [
            ("Login", Vec::from_iter(student.login.map(str::to_owned))),
            ("Handed in", timing.collect()),
            ("Notes", grade.notes.clone()),
            ("Comment", grade.comments.clone()),
        ];
        let lines = lines.into_iter().filter(|(_, parts)| !parts.is_empty());
        let lines = lines.map(|(title, parts)| text(&format!("{title}: {}", parts.join("; "))));
        let exercises = Vec::from_iter((0..runs.len()).map(|at| {
            let files = student.sources[at].iter().take(MOST_SOURCES).copied();
            let sources = evidence.add_sources(&runs[at], &student.folders[at], files);
            ExerciseRow::new(&runs[at], &grade.exercises[at], sources, runs.len() > 1, evidence)
        }));
        let mark = grade.score.map(|_| show_points(grade.score, grade.max_score));
        Self {
            label: text(&student.label),
            names: text(&format!("{} {}", student.label, student.login.unwrap_or_default())),
            mark: mark.unwrap_or("no mark".to_owned()),
            remark: Vec::from_iter(judged.into_iter().chain(late)).join(" · "),
            attention: grade.attention.iter().map(|reason| text(reason)).collect(),
            lines: lines.collect(),
            next_step: text(&next_step(student, runs)),
            exercises,
        }
    }
}

fn next_step(student: &Student<'_>, runs: &[Run]) -> String {
    let blank = runs
        .iter()
        .zip(&student.grade.exercises)
        .filter(|(run, own)| own.score.is_none() && !run.manual);
    let Some((run, _)) = blank.into_iter().next().filter(|_| student.grade.score.is_none()) else {
        return String::new();
    };
    let files = match &student.handed_in[..] {
        [] => "nothing".to_owned(),
        names => abridged_list(names.iter(), MOST_SOURCES),
    };
    let mend = match run.verdict.is_undecided() {
        true => "This is no fault of theirs: mend its cause and grade again",
        false => "Mend their files in the unzipped download and grade again",
    };
    format!("Handed in: {files}. {mend}, or open the student and give a mark.")
}

impl ExerciseRow {
    fn new(
        run: &Run,
        grade: &ExerciseGrade,
        sources: Vec<(usize, String)>,
        is_one_of_several: bool,
        evidence: &mut Evidence,
    ) -> Self {
        let (name, mark) = (text(&run.suite), show_points(grade.score, grade.max_score));
        let message = evidence.add_run(run).filter(|_| run.total > 0);
        let title = if run.verdict == Verdict::Ce { "compiler's output" } else { "message" };
        let mut failures =
            Vec::from_iter(message.map(|message| (message, tone(&run.verdict), title.to_owned())));
        failures.extend(run.faults().take(MOST_FAILURES).map(|case| {
            let title = text(&format!("{} {}", case.verdict, case.name));
            (evidence.add_case(run, case), tone(&case.verdict), title)
        }));
        let more = run.faults().count().saturating_sub(MOST_FAILURES);
        let more = (more > 0).then(|| format!("and {more} more, in the grid below"));
        let mut counts = if run.total == 0 { text(run.why_blank()) } else { run.verdict_counts() };
        let judged = show_points(grade.judged_score, grade.max_score);
        if grade.judged_score.is_some() && judged != mark {
            counts += &format!("; judged {judged}");
        }
        let groups = run.groups.iter().filter(|_| run.score.is_some());
        let groups = groups.map(|group| {
            text(&format!("{} {}", group.name, show_points(group.score, group.points)))
        });
        Self {
            brief: if is_one_of_several {
                format!("{name} {mark}")
            } else {
                run.verdict.to_string()
            },
            tone: tone(&run.verdict),
            groups: groups.collect(),
            more: more.unwrap_or_default(),
            sources,
            name,
            mark,
            counts,
            failures,
        }
    }
}

/// Finds the programs that are the same bytes, whatever their files are called.
pub(super) fn identical(class: &[(&Student<'_>, &[Run])]) -> Vec<Identical> {
    let mut sets = Vec::new();
    for (exercise, run) in class.iter().take(1).flat_map(|(_, runs)| runs.iter().enumerate()) {
        let contents = |&at: &usize| {
            let mut contents =
                Vec::from_iter(class[at].0.sources[exercise].iter().map(|source| source.1));
            contents.sort_unstable();
            contents
        };
        let judged = (0..class.len()).filter(|&at| class[at].1[exercise].total > 0);
        for (_, students) in gather(judged, contents, Vec::push) {
            if HashSet::<_>::from_iter(students.iter().map(|&at| class[at].0.origin)).len() > 1 {
                sets.push(Identical { exercise: text(&run.suite), students });
            }
        }
    }
    sets
}
