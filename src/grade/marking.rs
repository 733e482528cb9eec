//! Judging what the store does not know yet, and putting the marks together.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::Store;
use super::intake::{CannotLayOut, IntakeContext, Student, Submission};
use super::recipe::{key, recipe};
use super::store::Record;
use crate::build::{Builder, MissingTool, Recipe};
use crate::judge::{self, Job, Observer, Options, Problem};
use crate::model::units::{KIB, millis};
use crate::model::{CaseResult, Run, Verdict};
use crate::run::Cancel;

/// One student's outcome.
pub(crate) struct Mark<'a> {
    pub student: &'a Student,
    pub(super) submission: Submission,
    /// Without a program it has no cases, and its message says why.
    pub run: Run,
}

pub(crate) struct Marking<'a> {
    problem: &'a Problem,
    store: &'a Store,
    /// The digest of each of the suite's cases.
    digests: Vec<String>,
    /// Each student with the index of their work, or why they have none.
    students: Vec<(&'a Student, Submission, Result<usize>)>,
    works: Vec<Work>,
}

/// One program. Students who handed in the very same one share it.
struct Work {
    key: String,
    label: String,
    recipe: Recipe,
    /// The start of its files' paths, which mean nothing once the run is over.
    scratch: String,
    record: Record,
    /// The cases that the record lacks, in the suite's order, as a run lists them too.
    open: Vec<usize>,
}

impl<'a> Marking<'a> {
    pub(crate) fn plan(
        students: impl Iterator<Item = &'a Student>,
        context: &IntakeContext<'_>,
        problem: &'a Problem,
        builder: &Builder,
        store: &'a Store,
    ) -> Result<Self> {
        let digests = problem.suite.cases.iter().map(|case| problem.case_digest(case));
        let digests: Vec<String> = digests.collect::<Result<_>>()?;
        let (mut planned, mut works, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        let mut folders = 0;
        for student in students {
            let submission = Submission::open(student, context)?;
            // Only a program that will run keeps its folder. Making one for each would be most of
            // the time that a regrading takes.
            let folder = context.scratch.join(folders.to_string());
            let work = match recipe(&submission, &folder, problem, builder) {
                Err(error) => Err(error),
                Ok(recipe) => {
                    let key = key(&submission, &recipe, problem, builder)?;
                    Ok(*places.entry(key.clone()).or_insert_with(|| {
                        let record = store.load(&key);
                        let open = (0..digests.len()).filter(|&case| !record.knows(&digests[case]));
                        let (label, open) = (student.label(), Vec::from_iter(open));
                        folders += usize::from(!open.is_empty());
                        let scratch = format!("{}/", folder.display());
                        works.push(Work { key, label, recipe, scratch, record, open });
                        works.len() - 1
                    }))
                }
            };
            planned.push((student, submission, work));
        }
        Ok(Self { problem, store, digests, students: planned, works })
    }

    /// A job for each program. One that is known already has no cases, and so is not even built.
    pub(crate) fn jobs(&self) -> Vec<Job<'a>> {
        let suite = &self.problem.suite;
        let job = |work: &Work| {
            let mut cases = work.open.clone();
            // Then a program has seen nothing hidden that it could carry into a visible case.
            cases.sort_by_key(|&case| suite.hides(case));
            Job {
                problem: self.problem,
                name: work.label.clone(),
                recipe: work.recipe.clone(),
                cases,
            }
        };
        self.works.iter().map(job).collect()
    }

    /// How many students have a program with cases still to be judged.
    pub(crate) fn waiting(&self) -> usize {
        let works = self.students.iter().filter_map(|(.., work)| work.as_ref().ok());
        works.filter(|&&work| !self.works[work].open.is_empty()).count()
    }

    /// `jobs` are those of [`Self::jobs`].
    pub(crate) fn judge(
        self,
        jobs: &[Job<'_>],
        builder: &Builder,
        options: &Options,
        watcher: &dyn Observer,
    ) -> Result<Vec<Mark<'a>>> {
        let cancel = &options.cancel;
        let observer =
            StoringObserver { marking: &self, watcher, cancel, failure: Mutex::default() };
        let fresh = judge::judge_all(jobs, builder, options, &observer);
        if let Some(error) = observer.failure.into_inner().unwrap_or_else(PoisonError::into_inner) {
            return Err(error);
        }
        let mut runs = Vec::new();
        for (work, fresh) in self.works.iter().zip(fresh) {
            let is_cut_short = fresh.cases.iter().any(|case| case.verdict == Verdict::Skip);
            if is_cut_short && fresh.cases.iter().any(CaseResult::ran) {
                self.keep(work, &fresh)?;
            }
            runs.push(self.whole_run(work, without_scratch(&fresh, work)?));
        }
        let Self { problem, students, .. } = self;
        let mark = |(student, submission, work): (&'a Student, _, Result<usize>)| {
            let run = match work {
                Ok(work) => runs[work].clone(),
                Err(error) => unjudged(problem, &error),
            };
            Mark { student, submission, run: Run { program: student.label(), ..run } }
        };
        Ok(students.into_iter().map(mark).collect())
    }

    fn keep(&self, work: &Work, fresh: &Run) -> Result<()> {
        let mut record = work.record.clone();
        let digests = work.open.iter().map(|&case| &self.digests[case]);
        record.learn(&without_scratch(fresh, work)?, digests);
        self.store.save(&work.key, &record)
    }

    /// Stored and fresh results together, under the names and groups that the suite has now.
    fn whole_run(&self, work: &Work, fresh: Run) -> Run {
        let (suite, record) = (&self.problem.suite, &work.record);
        let is_rejected = record.compile_error.is_some() || fresh.verdict == Verdict::Ce;
        let mut results: HashMap<usize, CaseResult> =
            work.open.iter().copied().zip(fresh.cases).collect();
        let cases = suite.cases.iter().enumerate().map(|(index, case)| {
            let known = results.remove(&index).or(record.cases.get(&self.digests[index]).cloned());
            let result = known.filter(|_| !is_rejected).unwrap_or_else(|| {
                let message = "the program does not compile".to_owned();
                CaseResult::new(String::new(), Verdict::Ce, Some(message))
            });
            let group = case.group.map(|group| suite.groups[group].name.clone());
            CaseResult { name: case.name.clone(), group, ..result }
        });
        let mut run = Run {
            message: record.compile_error.clone().or(fresh.message),
            sandbox: fresh.sandbox.or(record.sandbox.clone()),
            time_limit_ms: Some(millis(work.recipe.limits.time)),
            memory_limit_kib: Some(work.recipe.limits.memory / KIB),
            groups: suite.groups.clone(),
            cases: cases.collect(),
            ..Run::new(suite.name.clone(), String::new())
        };
        run.settle();
        if run.cases.iter().any(|case| case.verdict == Verdict::Skip) {
            run.verdict = Verdict::Skip;
            run.message = Some("grading was interrupted; run the same command again".to_owned());
            run.withhold_score();
        }
        run
    }
}

impl Mark<'_> {
    /// Why there is no mark, in one line.
    pub(crate) fn why_blank(&self) -> Option<&str> {
        self.run.score.is_none().then(|| self.run.why_blank())
    }

    /// All that the teacher should know beside the mark.
    pub(crate) fn note(&self) -> String {
        let notes = self.submission.notes.iter().map(String::as_str);
        Vec::from_iter(self.why_blank().into_iter().chain(notes)).join("; ")
    }
}

/// Stores each program's results the moment that they are complete.
struct StoringObserver<'a> {
    marking: &'a Marking<'a>,
    watcher: &'a dyn Observer,
    cancel: &'a Cancel,
    failure: Mutex<Option<anyhow::Error>>,
}

impl Observer for StoringObserver<'_> {
    fn building(&self, job: usize) {
        self.watcher.building(job);
    }

    fn built(&self, job: usize) {
        self.watcher.built(job);
    }

    fn case_done(&self, job: usize, case: &CaseResult) {
        self.watcher.case_done(job, case);
    }

    fn run_done(&self, job: usize, run: &Run) {
        if let Err(error) = self.marking.keep(&self.marking.works[job], run) {
            *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
            // Whatever else were judged would be lost too.
            self.cancel.0.store(true, Ordering::Relaxed);
        }
    }
}

/// A traceback then names `main.py`, as the student knows it.
fn without_scratch(run: &Run, work: &Work) -> Result<Run> {
    let spelled = serde_json::to_string(&work.scratch)?;
    let json = serde_json::to_string(run)?.replace(&spelled[1..spelled.len() - 1], "");
    Ok(serde_json::from_str(&json)?)
}

fn unjudged(problem: &Problem, error: &anyhow::Error) -> Run {
    let mut run = Run::new(problem.suite.name.clone(), String::new());
    run.groups = problem.suite.groups.clone();
    run.settle();
    run.withhold_score();
    if error.is::<MissingTool>() || error.is::<CannotLayOut>() {
        run.verdict = Verdict::Je;
    }
    // The outermost of several layers names a temporary path.
    let causes = error.chain().skip(usize::from(error.chain().len() > 1));
    run.message = Some(Vec::from_iter(causes.map(ToString::to_string)).join(": "));
    run
}
