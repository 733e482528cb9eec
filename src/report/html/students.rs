//! All about one student in one place, and which students handed in the same bytes.

use std::collections::HashSet;
use std::path::Path;

use super::evidence::Evidence;
use super::{text, tone};
use crate::model::summary::{gather, show_points};
use crate::model::units::count;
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
}

pub(crate) struct Student<'a> {
    pub label: String,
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
        let exercises = runs.iter().zip(&grade.exercises).zip(&student.sources);
        let exercises = exercises.map(|((run, own), sources)| {
            ExerciseRow::new(run, own, sources, runs.len() > 1, evidence)
        });
        let mark = grade.score.map(|_| show_points(grade.score, grade.max_score));
        Self {
            label: text(&student.label),
            names: text(&format!("{} {}", student.label, student.login.unwrap_or_default())),
            mark: mark.unwrap_or("no mark".to_owned()),
            remark: Vec::from_iter(judged.into_iter().chain(late)).join(" · "),
            attention: grade.attention.iter().map(|reason| text(reason)).collect(),
            lines: lines.collect(),
            exercises: exercises.collect(),
        }
    }
}

impl ExerciseRow {
    fn new(
        run: &Run,
        grade: &ExerciseGrade,
        sources: &[(&str, &[u8])],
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
        let source =
            |(name, bytes): &(&str, &[u8])| (evidence.add_source(run, name, bytes), text(name));
        Self {
            brief: if is_one_of_several {
                format!("{name} {mark}")
            } else {
                run.verdict.to_string()
            },
            tone: tone(&run.verdict),
            groups: groups.collect(),
            more: more.unwrap_or_default(),
            sources: sources.iter().take(MOST_SOURCES).map(source).collect(),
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
