//! Judging what the store does not know yet, and putting the marks together.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::Result;

use super::intake::Student;
use super::missing::{self, NotFound};
use super::store::Record;
use super::submission::Submission;
use super::{Exercise, Mark, Store};
use crate::build::{Builder, Languages, MissingTool, Recipe};
use crate::judge::{self, Job, JobResult, Observer, Options, Problem};
use crate::model::{CaseResult, Diagnostic, Run, Verdict};
use crate::run::Cancel;

/// Which stored results are taken as they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reuse {
    All,
    Passes,
}

pub(crate) struct Marking<'a> {
    problems: &'a [Problem],
    store: &'a Store,
    reuse: Reuse,
    /// For each problem, the digest of each of its cases.
    digests: Vec<Vec<String>>,
    /// Each student, with their work on each problem.
    students: Vec<(&'a Student, Vec<Work>)>,
    /// One for each distinct program and problem, with the cases that its record lacks.
    pub jobs: Vec<Job<'a>>,
    /// The key of each job's record, and the index of its problem.
    keys: Vec<(String, usize)>,
    /// Exercises that judge one program under the same settings share a record.
    records: Mutex<HashMap<String, Record>>,
}

/// One student's work on one problem.
struct Work {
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
        store: &'a Store,
        reuse: Reuse,
        cancel: &Cancel,
    ) -> Result<Self> {
        let (digests, jobs, keys, records) = Default::default();
        let mut marking =
            Self { problems, store, reuse, digests, students: Vec::new(), jobs, keys, records };
        let mut languages = Vec::new();
        for problem in problems {
            let digests = problem.suite.cases.iter().map(|case| problem.case_digest(case));
            marking.digests.push(digests.collect::<Result<_>>()?);
            languages.push(Languages::new(&problem.settings.programs.languages)?);
        }
        let mut places = HashMap::new();
        for student in students {
            let mut works = Vec::new();
            for (at, problem) in problems.iter().enumerate() {
                cancel.check()?;
                let settings = &problem.settings.programs;
                let (submission, recipe) =
                    Submission::open(student, &languages[at], builder, settings)?;
                let context = (&languages[at], builder, settings);
                let not_found = recipe.as_ref().err().map(|it| NotFound::of(it, student, context));
                let not_found = not_found.transpose()?.flatten();
                let job = recipe.and_then(|recipe| {
                    let key = (submission.key(&recipe, problem, builder)?, at);
                    let place = places.entry(key.clone());
                    Ok(*place.or_insert_with(|| marking.add_job(key, student.label(), recipe)))
                });
                works.push(Work { submission, job, not_found });
            }
            marking.students.push((student, works));
        }
        Ok(marking)
    }

    /// Returns its index.
    fn add_job(&mut self, (key, at): (String, usize), name: String, recipe: Recipe) -> usize {
        let records = self.records.get_mut().unwrap_or_else(PoisonError::into_inner);
        let record = records.entry(key.clone()).or_insert_with(|| self.store.load(&key));
        if self.reuse == Reuse::Passes {
            record.forget_failures();
        }
        let (problem, digests) = (&self.problems[at], &self.digests[at]);
        let mut cases =
            Vec::from_iter((0..digests.len()).filter(|&it| !record.knows(&digests[it])));
        // Then a program has seen nothing hidden that it could carry into a visible case.
        cases.sort_by_key(|&case| problem.suite.cases[case].hidden);
        self.jobs.push(Job { problem, name, recipe, cases });
        self.keys.push((key, at));
        self.jobs.len() - 1
    }

    /// Returns how many students have a program with cases still to be judged.
    pub(crate) fn waiting(&self) -> usize {
        let is_waiting =
            |work: &Work| work.job.as_ref().is_ok_and(|&it| !self.jobs[it].cases.is_empty());
        self.students.iter().filter(|(_, works)| works.iter().any(is_waiting)).count()
    }

    /// Stores each program's results the moment that they are complete. Returns a run for each job.
    pub(crate) fn judge(
        &self,
        builder: &Builder,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<Vec<Run>> {
        let failure = OnceLock::new();
        let store = |job: usize, result: &JobResult| {
            if let Err(error) = self.store(job, result) {
                let _ = failure.set(error);
                // Whatever else were judged would be lost too.
                options.cancel.0.store(true, Ordering::Relaxed);
            }
        };
        let results = judge::run_jobs(&self.jobs, builder, options, observer, &store);
        for (job, result) in results.iter().enumerate() {
            let was_cut_short = result.cases.iter().any(Option::is_none);
            if was_cut_short && result.cases.iter().flatten().any(CaseResult::ran) {
                store(job, result);
            }
        }
        let runs = results.into_iter().enumerate().map(|(job, fresh)| self.whole_run(job, fresh));
        failure.into_inner().map_or(Ok(runs.collect()), Err)
    }

    /// Returns each student's exercises. `runs` are those of [`Self::judge`].
    pub(crate) fn into_exercises(self, runs: &[Run]) -> Vec<Vec<Exercise<'a>>> {
        let of_student = |(student, mut works): (&'a Student, Vec<Work>)| {
            let not_found = Vec::from_iter(works.iter_mut().map(|work| work.not_found.take()));
            let exercise = |(Work { submission, job, .. }, problem): (Work, &'a Problem)| {
                let run =
                    job.map_or_else(|error| unjudged(problem, &error), |job| runs[job].clone());
                let mark =
                    Mark { student, submission, run: Run { program: student.label(), ..run } };
                Exercise { problem, mark }
            };
            let mut exercises = Vec::from_iter(works.into_iter().zip(self.problems).map(exercise));
            missing::settle(&mut exercises, &not_found);
            exercises
        };
        self.students.into_iter().map(of_student).collect()
    }

    fn store(&self, index: usize, fresh: &JobResult) -> Result<()> {
        let (job, (key, problem)) = (&self.jobs[index], &self.keys[index]);
        let mut records = self.records.lock().unwrap_or_else(PoisonError::into_inner);
        let record = records.entry(key.clone()).or_default();
        record.learn(fresh, job.cases.iter().map(|&case| &self.digests[*problem][case]));
        record.build_note = job.recipe.build_note().map(str::to_owned).or(record.build_note.take());
        self.store.save(key, record)
    }

    /// Puts stored and fresh results together.
    fn whole_run(&self, index: usize, fresh: JobResult) -> Run {
        let (job, (key, problem)) = (&self.jobs[index], &self.keys[index]);
        let records = self.records.lock().unwrap_or_else(PoisonError::into_inner);
        let (record, digests) = (&records[key], &self.digests[*problem]);
        let mut result = record.recall(digests);
        result.build_failure = fresh.build_failure.or(result.build_failure);
        result.sandbox = fresh.sandbox.or(result.sandbox);
        job.cases.iter().zip(fresh.cases).for_each(|(&case, fresh)| result.cases[case] = fresh);
        if let Some(failure) = &result.build_failure {
            result.cases.fill(Some(failure.case_result()));
        }
        let is_unfinished = result.cases.iter().any(Option::is_none);
        let mut run = Job { cases: (0..digests.len()).collect(), ..job.clone() }.to_run(result);
        if run.message.is_none() && run.score.is_some() {
            run.message.clone_from(&record.build_note);
        }
        if is_unfinished {
            run.verdict = Verdict::Skip;
            run.message = Some("grading was interrupted; run the same command again".to_owned());
            run.withhold_score();
        }
        run
    }
}

fn unjudged(problem: &Problem, error: &anyhow::Error) -> Run {
    let (message, student_message) = Diagnostic::of_causes(error.chain()).to_messages();
    let verdict = if error.is::<MissingTool>() { Verdict::Je } else { Verdict::Skip };
    Run { verdict, message, student_message, ..problem.empty_run("") }
}
