//! Judging only what the records lack, and putting stored and fresh results together.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Mutex, OnceLock};

use anyhow::Result;

use super::record::Record;
use super::{Records, Reuse};
use crate::files::lock::lock;
use crate::judge::{self, Job, JobResult, Observer, Options, identity};
use crate::model::{CaseResult, Run, Verdict};
use crate::program::Builder;

pub(crate) struct Batch<'a> {
    records: &'a Records,
    /// Each with only the cases that its record lacks.
    pub jobs: Vec<Job<'a>>,
    /// One for each job.
    asked: Vec<Asked>,
    /// By their keys. Jobs with one program and the same settings share a record.
    loaded: Mutex<HashMap<String, Record>>,
    /// By the address of the case's problem, and the case's index.
    digests: HashMap<(usize, usize), String>,
}

/// A job as it was added.
struct Asked {
    key: String,
    cases: Vec<usize>,
    /// One for each of the cases.
    digests: Vec<String>,
    /// The positions of the cases that are left to be judged.
    lacking: Vec<usize>,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(records: &'a Records) -> Self {
        let (jobs, asked, loaded, digests) = Default::default();
        Self { records, jobs, asked, loaded, digests }
    }

    /// Returns the job's index.
    pub(crate) fn add(&mut self, key: String, job: Job<'a>, options: &Options) -> Result<usize> {
        let mut loaded = lock(&self.loaded);
        let record = loaded.entry(key.clone()).or_insert_with(|| self.records.load(&key));
        record.compile_error.take_if(|_| self.records.reuse == Reuse::Passes);
        let (problem, mut digests, mut lacking) = (job.problem, Vec::new(), Vec::new());
        let mut has_stopped = false;
        for (position, &index) in job.cases.iter().enumerate() {
            let case = &problem.suite.cases[index];
            let digest = match self.digests.entry((std::ptr::from_ref(problem).addr(), index)) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(place) => place.insert(identity::case_digest(problem, case)?).clone(),
            };
            let is_redone = |result: &CaseResult| match self.records.reuse {
                Reuse::All => false,
                Reuse::Passes => result.verdict != Verdict::Ac,
                Reuse::Clear => result.is_near(&problem.limits_of(case, job.recipe.limits)),
            };
            if record.cases.get(&digest).is_some_and(is_redone) {
                record.cases.remove(&digest);
            }
            match record.verdict(&digest) {
                Some(verdict) => has_stopped |= options.fail_fast && verdict != Verdict::Ac,
                None => lacking.extend((!has_stopped).then_some(position)),
            }
            digests.push(digest);
        }
        self.jobs.push(Job { cases: lacking.iter().map(|&at| job.cases[at]).collect(), ..job });
        self.asked.push(Asked { key, cases: job.cases, digests, lacking });
        Ok(self.jobs.len() - 1)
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
                options.cancel.give_up();
            }
        };
        let results = judge::run_jobs(&self.jobs, builder, options, observer, &store);
        for (job, result) in results.iter().enumerate() {
            let was_cut_short = result.cases.iter().any(Option::is_none);
            if was_cut_short && result.cases.iter().flatten().any(CaseResult::ran) {
                store(job, result);
            }
        }
        let whole_run = |(job, fresh)| self.whole_run(job, fresh, options);
        let runs = results.into_iter().enumerate().map(whole_run);
        failure.into_inner().map_or(Ok(runs.collect()), Err)
    }

    /// Removes what is stored of the job's program, so that it is judged anew.
    pub(crate) fn forget(&self, job: usize) {
        self.records.remove(&self.asked[job].key);
    }

    fn store(&self, index: usize, fresh: &JobResult) -> Result<()> {
        let (job, Asked { key, digests, lacking, .. }) = (&self.jobs[index], &self.asked[index]);
        let mut loaded = lock(&self.loaded);
        let record = loaded.entry(key.clone()).or_default();
        record.learn(fresh, lacking.iter().map(|&position| &digests[position]));
        record.build_note = job.recipe.build_note().map(str::to_owned).or(record.build_note.take());
        self.records.save(key, record)
    }

    fn whole_run(&self, index: usize, fresh: JobResult, options: &Options) -> Run {
        let (job, asked, loaded) = (&self.jobs[index], &self.asked[index], lock(&self.loaded));
        let record = &loaded[&asked.key];
        let mut result = record.recall(&asked.digests);
        for (case, result) in asked.cases.iter().zip(&mut result.cases) {
            let Some(result) = result else { continue };
            job.problem.suite.label(&job.problem.suite.cases[*case], result);
            result.reused = self.records.reuse == Reuse::Clear;
            result.is_excused = options.excuses(job, result);
        }
        result.build_failure = fresh.build_failure.or(result.build_failure);
        result.sandbox = fresh.sandbox.or(result.sandbox);
        asked.lacking.iter().zip(fresh.cases).for_each(|(&at, fresh)| result.cases[at] = fresh);
        if let Some(failure) = &result.build_failure {
            result.cases.fill(Some(failure.case_result()));
        }
        let mut run = Job { cases: asked.cases.clone(), ..job.clone() }.to_run(result);
        if run.message.is_none() && run.score.is_some() {
            run.message.clone_from(&record.build_note);
        }
        run
    }
}
