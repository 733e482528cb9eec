//! Judging what the store does not know yet, and putting the marks together.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use anyhow::Result;

use super::intake::Student;
use super::store::Record;
use super::submission::Submission;
use super::{Mark, Store};
use crate::build::{Builder, Languages, MissingTool};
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
    problem: &'a Problem,
    store: &'a Store,
    /// The digest of each of the suite's cases.
    digests: Vec<String>,
    /// Each student with the index of their job, or why they have none.
    students: Vec<(&'a Student, Submission, Result<usize>)>,
    /// One for each distinct program, with the cases that its record lacks.
    pub jobs: Vec<Job<'a>>,
    /// The key and the stored record of each job.
    records: Vec<(String, Record)>,
}

impl<'a> Marking<'a> {
    pub(crate) fn plan(
        students: impl Iterator<Item = &'a Student>,
        problem: &'a Problem,
        builder: &Builder,
        store: &'a Store,
        reuse: Reuse,
        cancel: &Cancel,
    ) -> Result<Self> {
        let (cases, settings) = (&problem.suite.cases, &problem.settings.programs);
        let digests =
            cases.iter().map(|case| problem.case_digest(case)).collect::<Result<Vec<_>>>()?;
        let languages = Languages::new(&settings.languages)?;
        let (mut planned, mut jobs, mut records, mut places) =
            (Vec::new(), Vec::new(), Vec::new(), HashMap::new());
        for student in students {
            cancel.check()?;
            let (submission, recipe) = Submission::open(student, &languages, builder, settings)?;
            let job = recipe.and_then(|recipe| {
                let key = submission.key(&recipe, problem, builder)?;
                Ok(*places.entry(key.clone()).or_insert_with(|| {
                    let mut record = store.load(&key);
                    if reuse == Reuse::Passes {
                        record.forget_failures();
                    }
                    let mut open = Vec::from_iter(
                        (0..cases.len()).filter(|&case| !record.knows(&digests[case])),
                    );
                    // Then a program has seen nothing hidden that it could carry into a visible case.
                    open.sort_by_key(|&case| cases[case].hidden);
                    jobs.push(Job { problem, name: student.label(), recipe, cases: open });
                    records.push((key, record));
                    jobs.len() - 1
                }))
            });
            planned.push((student, submission, job));
        }
        Ok(Self { problem, store, digests, students: planned, jobs, records })
    }

    /// Returns how many students have a program with cases still to be judged.
    pub(crate) fn waiting(&self) -> usize {
        let jobs = self.students.iter().filter_map(|(.., job)| job.as_ref().ok());
        jobs.filter(|&&job| !self.jobs[job].cases.is_empty()).count()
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

    /// `runs` are those of [`Self::judge`].
    pub(crate) fn into_marks(self, runs: &[Run]) -> Vec<Mark<'a>> {
        let mark = |(student, submission, job): (&'a Student, _, Result<usize>)| {
            let run =
                job.map_or_else(|error| unjudged(self.problem, &error), |job| runs[job].clone());
            Mark { student, submission, run: Run { program: student.label(), ..run } }
        };
        self.students.into_iter().map(mark).collect()
    }

    fn store(&self, job: usize, fresh: &JobResult) -> Result<()> {
        let (key, mut record) = self.records[job].clone();
        record.learn(fresh, self.jobs[job].cases.iter().map(|&case| &self.digests[case]));
        let note = self.jobs[job].recipe.build_note().map(str::to_owned);
        record.build_note = note.or(record.build_note);
        self.store.save(&key, &record)
    }

    /// Puts stored and fresh results together.
    fn whole_run(&self, index: usize, fresh: JobResult) -> Run {
        let (job, mut result) = (&self.jobs[index], self.records[index].1.recall(&self.digests));
        result.build_failure = fresh.build_failure.or(result.build_failure);
        result.sandbox = fresh.sandbox.or(result.sandbox);
        job.cases.iter().zip(fresh.cases).for_each(|(&case, fresh)| result.cases[case] = fresh);
        if let Some(failure) = &result.build_failure {
            result.cases.fill(Some(failure.case_result()));
        }
        let is_unfinished = result.cases.iter().any(Option::is_none);
        let mut run =
            Job { cases: (0..self.digests.len()).collect(), ..job.clone() }.to_run(result);
        if run.message.is_none() && run.score.is_some() {
            run.message.clone_from(&self.records[index].1.build_note);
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
