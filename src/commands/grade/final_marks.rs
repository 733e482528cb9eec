//! The marks that a grading folder last gave, and what a later run may not do to them.

mod migration;

use std::collections::{BTreeSet, HashMap};
use std::fs;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::intake::Student;
use super::submission::Submission;
use super::written_files::digest;
use super::{Assignment, Graded, GradingFolder};
use crate::files::{Transaction, show_path};
use crate::model::summary::{by_key, show_mark, show_points};
use crate::model::units::{abridged_list, count};

const FILE: &str = "marks.json";
const MOST_NAMED: usize = 10;
/// Fewer students may well all hand in again, and do worse.
const FEWEST_FOR_A_PATTERN: usize = 3;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FinalMarks {
    assignment: Assignment,
    students: Vec<Mark>,
    /// They were read from the outputs of a release that kept no flags.
    #[serde(skip)]
    lacks_flags: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Mark {
    label: String,
    id: String,
    file_name: String,
    score: Option<f64>,
    max_score: f64,
    judged_score: Option<f64>,
    days_late: Option<u64>,
    work: Work,
}

/// What one student handed in.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Work {
    /// The digests of the programs' files.
    files: BTreeSet<String>,
    /// The exercises that have any.
    exercises: Vec<String>,
}

impl Work {
    /// Each submission comes with the name of its exercise.
    pub(super) fn new<'a>(submissions: impl Iterator<Item = (&'a str, &'a Submission)>) -> Self {
        let mut work = Self::default();
        for (exercise, submission) in submissions {
            work.files.extend(submission.files().map(|(_, bytes)| digest(bytes)));
            work.exercises.extend(submission.files().next().map(|_| exercise.to_owned()));
        }
        work
    }

    fn of(graded: &Graded<'_>) -> Self {
        Self::new(
            graded.exercises.iter().map(|exercise| (&*exercise.run.suite, &exercise.submission)),
        )
    }
}

impl FinalMarks {
    pub(crate) fn new(assignment: Assignment, class: &[Graded<'_>]) -> Self {
        let mark = |graded: &Graded<'_>| Mark {
            label: graded.student.label(),
            id: graded.student.id.clone(),
            file_name: graded.student.file_name.clone(),
            score: graded.grade.score,
            max_score: graded.grade.max_score,
            judged_score: graded.grade.judged_score,
            days_late: graded.grade.days_late,
            work: Work::of(graded),
        };
        Self { assignment, students: class.iter().map(mark).collect(), lacks_flags: false }
    }

    pub(crate) fn read(grading: &GradingFolder) -> Self {
        let bytes = fs::read(grading.state(FILE)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_else(|_| migration::from_outputs(grading))
    }

    pub(super) fn write(&self, grading: &GradingFolder, changes: &mut Transaction) -> Result<()> {
        let (path, bytes) = (grading.state(FILE), serde_json::to_vec(self)?);
        if fs::read(&path).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        changes.write(&path, |out| out.write_all(&bytes))
    }

    pub(crate) fn exist(&self) -> bool {
        self.students.iter().any(|mark| mark.score.is_some())
    }

    /// Fails if the suite is not the one that gave these marks, nor a correction of it.
    pub(crate) fn check_assignment(
        &self,
        now: &Assignment,
        class: &[(&Student, Work)],
        grading: &GradingFolder,
    ) -> Result<()> {
        let pairs = self.pair_with(class, |(student, _)| student);
        let both = pairs.filter_map(|(mark, found)| Some((&mark.work.files, &found?.1.files)));
        let both = Vec::from_iter(both.filter(|(before, _)| !before.is_empty()));
        let has_same_work =
            2 * both.iter().filter(|(before, now)| before == now).count() > both.len();
        let (earlier, out) = (&self.assignment, show_path(&grading.path));
        let place = show_path(&earlier.path);
        ensure!(
            !self.exist() || !now.is_part_of(earlier),
            "{out} holds the marks for all of {place}; name that, and try a part with --filter"
        );
        ensure!(
            !self.exist() || now.continues(earlier, has_same_work),
            "{out} holds the marks of another assignment, {}; give this one an --out of its own\n\
             if it is the same after all, put the corrected cases where the old ones were",
            if place.is_empty() { earlier.exercises.join(", ") } else { place }
        );
        Ok(())
    }

    /// Fails if the download lacks work that has a mark. Under a new sheet of adjustments, a mark
    /// without any work is for that to give.
    pub(crate) fn check_complete(
        &self,
        class: &[(&Student, Work)],
        exercises: &[&str],
        has_new_sheet: bool,
    ) -> Result<()> {
        let lack = |(mark, found): (&Mark, Option<&(&Student, Work)>)| {
            let had_work = mark.score.map(|_| !mark.work.files.is_empty())?;
            let Some((_, work)) = found else {
                return (had_work || !has_new_sheet).then(|| mark.label.clone());
            };
            let is_gone = |name: &&String| {
                exercises.contains(&name.as_str()) && !work.exercises.contains(name)
            };
            match mark.work.exercises.iter().find(is_gone) {
                _ if had_work && work.files.is_empty() => Some(mark.label.clone()),
                gone => gone.map(|exercise| format!("{} ({exercise})", mark.label)),
            }
        };
        let lacking =
            Vec::from_iter(self.pair_with(class, |(student, _)| student).filter_map(lack));
        ensure!(
            lacking.is_empty(),
            "this download lacks the work of {} with a mark: {}\n\
             give the whole download, with any late work in it, or remove those marks with --drop-missing",
            count(lacking.len(), "student"),
            abridged_list(lacking.iter(), MOST_NAMED)
        );
        Ok(())
    }

    /// Fails if these marks are better evidence than the new ones. `has_all_flags` says that the user
    /// means no flag but those that they gave.
    pub(crate) fn check_replacement(
        &self,
        now: &Assignment,
        class: &[Graded<'_>],
        has_all_flags: bool,
    ) -> Result<()> {
        let marked = self.pair_with(class, |graded| graded.student);
        let marked = marked
            .filter_map(|(mark, graded)| Some((mark, graded.filter(|_| mark.score.is_some())?)));
        let (same, changed): (Vec<_>, Vec<_>) =
            marked.partition(|(mark, graded)| mark.work.files == Work::of(graded).files);
        let undecided =
            same.iter().filter(|(_, graded)| graded.is_undecided() && !graded.is_held_back());
        let causes = by_key(undecided.map(|(mark, graded)| (graded.note(), &mark.label)));
        if !causes.is_empty() {
            let line = |(cause, students): &(String, Vec<&String>)| {
                format!("\n{}: {cause}", abridged_list(students.iter(), MOST_NAMED))
            };
            bail!(
                "the earlier marks are kept, since some could not be judged again; mend the cause and run this again{}",
                String::from_iter(causes.iter().take(MOST_NAMED).map(line))
            );
        }
        let has_points = |(mark, _): &&(&Mark, &Graded<'_>)| mark.judged_score > Some(0.0);
        let has_halved = |(mark, graded): &&(&Mark, &Graded<'_>)| {
            share(graded.grade.judged_score, graded.grade.max_score)
                <= share(mark.judged_score, mark.max_score) / 2.0
        };
        let suspects =
            changed.iter().chain(same.iter().filter(|_| now.is_doubtful_after(&self.assignment)));
        let fallen = suspects.filter(has_points).filter(has_halved).count();
        ensure!(
            fallen < FEWEST_FOR_A_PATTERN
                || 2 * fallen <= changed.iter().chain(&same).filter(has_points).count(),
            "the earlier marks are kept, since {fallen} students would lose half their points or more\n\
     this looks like another assignment's download or suite; give it an --out of its own"
        );
        if self.lacks_flags && !has_all_flags { self.check_unknown_flags(class) } else { Ok(()) }
    }

    /// Fails if a mark has fallen, or is another although the work is the same. A flag that the folder
    /// never kept may be the cause.
    fn check_unknown_flags(&self, class: &[Graded<'_>]) -> Result<()> {
        let differs = |&(mark, graded): &(&Mark, &Graded<'_>)| {
            let (grade, most) = (&graded.grade, mark.max_score);
            let judged = |score: Option<f64>| score.map(|score| show_mark(score, most));
            let is_other_judging = mark.judged_score.is_some()
                && judged(mark.judged_score) != judged(grade.judged_score);
            let is_other_lateness = mark.days_late.is_some() && mark.days_late != grade.days_late;
            (grade.max_score - most).abs() > 0.01
                || (is_other_judging && grade.judged_score < mark.judged_score)
                || (mark.days_late.is_some() && grade.days_late.is_none())
                || (mark.work.files == Work::of(graded).files
                    && (is_other_judging || is_other_lateness))
        };
        let pairs = self
            .pair_with(class, |graded| graded.student)
            .filter_map(|(mark, graded)| Some((mark, graded?)));
        let lines =
            Vec::from_iter(pairs.filter(differs).map(|(mark, graded)| change(mark, Some(graded))));
        ensure!(
            lines.is_empty(),
            "the earlier marks are kept, since they were given with flags that this folder does not know\n\
             without those, the marks or the days late differ: {}\n\
             give the same flags once more, and add --reset-flags if the changes are meant",
            abridged_list(lines.iter(), MOST_NAMED)
        );
        Ok(())
    }

    /// Returns a line for each student whose mark is now another.
    pub(crate) fn changes(&self, class: &[Graded<'_>]) -> Vec<String> {
        let has_changed = |(mark, graded): &(&Mark, Option<&Graded<'_>>)| {
            shown(mark.score, mark.max_score)
                != graded
                    .map_or(shown(None, 0.0), |now| shown(now.grade.score, now.grade.max_score))
        };
        let pairs = self.pair_with(class, |graded| graded.student);
        pairs.filter(has_changed).map(|(mark, graded)| change(mark, graded)).collect()
    }

    /// Returns each mark with its student's item. An id counts first, since names can change.
    fn pair_with<'a, T>(
        &'a self,
        items: &'a [T],
        student: impl Fn(&'a T) -> &'a Student,
    ) -> impl Iterator<Item = (&'a Mark, Option<&'a T>)> {
        // A roster gives an id to one who was known by their login.
        let ids =
            |item| student(item).login.iter().chain([&student(item).id]).map(move |id| (id, item));
        let by_id = HashMap::<_, _>::from_iter(by_key(items.iter().flat_map(ids)));
        let by_name =
            HashMap::<_, _>::from_iter(items.iter().map(|item| (&student(item).file_name, item)));
        let marks_by_id =
            HashMap::<_, _>::from_iter(by_key(self.students.iter().map(|mark| (&mark.id, ()))));
        self.students.iter().map(move |mark| {
            let is_one = |found: &&Vec<&T>| found.iter().all(|item| std::ptr::eq(*item, found[0]));
            let is_telling = !mark.id.is_empty() && marks_by_id[&mark.id].len() == 1;
            let found =
                by_id.get(&mark.id).filter(is_one).filter(|_| is_telling).map(|found| found[0]);
            (mark, found.or_else(|| by_name.get(&mark.file_name).copied()))
        })
    }
}

fn share(score: Option<f64>, most: f64) -> f64 {
    score.unwrap_or(0.0) / most
}

fn shown(score: Option<f64>, most: f64) -> String {
    score.map_or("blank".to_owned(), |score| show_points(Some(score), most))
}

fn change(mark: &Mark, graded: Option<&Graded<'_>>) -> String {
    let now = graded.map_or("none".to_owned(), |now| shown(now.grade.score, now.grade.max_score));
    format!("{}: from {} to {now}", mark.label, shown(mark.score, mark.max_score))
}
