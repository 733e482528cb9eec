//! Judging what the store does not know yet, and putting the marks together.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;

use super::intake::Student;
use super::missing::{self, NotFound};
use super::shared_causes::{self, Judged};
use super::submission::Submission;
use super::{Adjustments, Exercise, Graded, LatePolicy, final_marks};
use crate::files::text::names::stem;
use crate::judge::store::{self, Batch, Records};
use crate::judge::{Job, Observer, Options, Problem, job};
use crate::model::{Run, Verdict};
use crate::program::{Builder, Languages};

pub(crate) struct Marking<'a> {
    problems: &'a [Problem],
    /// Each student, with their work on each problem.
    students: Vec<(&'a Student, Vec<PlannedWork>)>,
    /// A job for each distinct program and problem.
    pub batch: Batch<'a>,
}

/// One student's work on one problem.
struct PlannedWork {
    submission: Submission,
    /// The index of its job, or why it has none.
    job: Result<usize>,
    not_found: Option<NotFound>,
}

impl<'a> Marking<'a> {
    pub(crate) fn plan(
        students: impl Iterator<Item = &'a Student>,
        problems: &'a [Problem],
        builder: &Builder,
        records: &'a Records,
        options: &Options,
    ) -> Result<Self> {
        let mut marking = Self { problems, students: Vec::new(), batch: Batch::new(records) };
        let languages =
            problems.iter().map(|problem| Languages::new(&problem.settings.programs.languages));
        let languages = languages.collect::<Result<Vec<_>>>()?;
        let mut places = HashMap::new();
        for student in students {
            let mut works = Vec::new();
            for (at, problem) in problems.iter().enumerate() {
                options.cancel.check()?;
                let settings = &problem.settings.programs;
                if problem.suite.is_manual {
                    let submission = Submission::to_read(student, &languages[at], settings)?;
                    let job = Err(anyhow::anyhow!("it is marked by hand"));
                    works.push(PlannedWork { submission, job, not_found: None });
                    continue;
                }
                let (submission, recipe) =
                    Submission::open(student, &languages[at], builder, settings)?;
                let context = (&languages[at], builder, settings);
                let not_found =
                    recipe.as_ref().err().map(|error| NotFound::of(error, student, context));
                let not_found = not_found.transpose()?.flatten();
                // A script's errors quote its name, which may be that of a classmate with the same script.
                let key = |recipe: &_| store::key(recipe, &submission.names(), problem, builder);
                let job = match recipe.and_then(|recipe| Ok((key(&recipe)?, recipe))) {
                    Err(error) => Err(error),
                    Ok((key, recipe)) => Ok(match places.entry((key.clone(), at)) {
                        Entry::Occupied(place) => *place.get(),
                        Entry::Vacant(place) => {
                            let mut cases = Vec::from_iter(0..problem.suite.cases.len());
                            problem.put_hidden_last(&mut cases);
                            let job = Job { problem, name: student.label(), recipe, cases };
                            *place.insert(marking.batch.add(key, job, options)?)
                        }
                    }),
                };
                works.push(PlannedWork { submission, job, not_found });
            }
            marking.students.push((student, works));
        }
        Ok(marking)
    }

    /// Returns how many students have a program with cases still to be judged.
    pub(crate) fn waiting(&self) -> usize {
        let is_waiting = |work: &PlannedWork| {
            work.job.as_ref().is_ok_and(|&job| !self.batch.jobs[job].cases.is_empty())
        };
        self.students.iter().filter(|(_, works)| works.iter().any(is_waiting)).count()
    }

    /// Returns what each student handed in.
    pub(crate) fn handed_in(&self) -> Vec<(&'a Student, final_marks::Work)> {
        let of_student = |(student, works): &(&'a Student, Vec<PlannedWork>)| {
            let names = self.problems.iter().map(|problem| problem.suite.name.as_str());
            (*student, final_marks::Work::new(names.zip(works.iter().map(|work| &work.submission))))
        };
        self.students.iter().map(of_student).collect()
    }

    /// Returns a run for each job.
    pub(crate) fn judge(
        &self,
        builder: &Builder,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<Vec<Run>> {
        let options = &Options { notes_symptoms: true, ..options.clone() };
        let mut runs = self.batch.judge(builder, options, observer)?;
        let is_unfinished =
            |run: &&mut Run| run.cases.iter().any(|case| case.verdict == Verdict::Skip);
        for run in runs.iter_mut().filter(is_unfinished) {
            run.verdict = Verdict::Skip;
            run.message = Some("grading was interrupted; run the same command again".to_owned());
            run.withhold_score();
        }
        Ok(runs)
    }

    /// Withholds the scores of the jobs whose failures the class has in common, and returns those.
    fn hold_back(&self, runs: &mut [Run], cleared: &[&str]) -> HashSet<usize> {
        let mut held_back = HashSet::new();
        for (at, problem) in self.problems.iter().enumerate() {
            let mut students = BTreeMap::<usize, usize>::new();
            for job in self.students.iter().filter_map(|(_, works)| works[at].job.as_ref().ok()) {
                *students.entry(*job).or_default() += 1;
            }
            let judged = students.into_iter().map(|(job, students)| Judged {
                job,
                recipe: &self.batch.jobs[job].recipe,
                run: &runs[job],
                students,
            });
            let judged = Vec::from_iter(judged.filter(|one| one.run.score.is_some()));
            let wanted = problem.suite.tests.iter().flat_map(|tests| &tests.wanted);
            let handed_in =
                self.students.iter().flat_map(|(_, works)| works[at].submission.names());
            let handed_in = HashSet::<_>::from_iter(handed_in.map(stem));
            let written =
                wanted.map(|name| stem(name)).filter(|name| handed_in.contains(name)).collect();
            for (job, cause) in shared_causes::find(
                &judged,
                cleared.contains(&problem.suite.name.as_str()),
                &written,
            ) {
                shared_causes::hold_back(&mut runs[job], &cause);
                self.batch.forget(job);
                held_back.insert(job);
            }
        }
        held_back
    }

    /// `runs` are those of [`Self::judge`]. `cleared` names the suites whose reference has passed.
    pub(crate) fn into_marks(
        self,
        mut runs: Vec<Run>,
        cleared: &[&str],
        by_hand: &Adjustments,
        late: &LatePolicy,
    ) -> Vec<Graded<'a>> {
        let held_back = self.hold_back(&mut runs, cleared);
        let of_student = |(student, works): (&'a Student, Vec<PlannedWork>)| {
            let exercise = |(PlannedWork { submission, job, not_found }, problem): (
                PlannedWork,
                &'a Problem,
            )| {
                let is_held_back = job.as_ref().is_ok_and(|job| held_back.contains(job));
                let run = match job {
                    Ok(job) => Run { program: student.label(), ..runs[job].clone() },
                    Err(error) => job::run_without_program(problem, &student.label(), &error),
                };
                (Exercise { problem, submission, run, is_held_back }, not_found)
            };
            let (mut exercises, not_found): (Vec<_>, Vec<_>) =
                works.into_iter().zip(self.problems).map(exercise).unzip();
            missing::settle(&mut exercises, &not_found);
            Graded::new(student, exercises, by_hand, late)
        };
        self.students.into_iter().map(of_student).collect()
    }
}
