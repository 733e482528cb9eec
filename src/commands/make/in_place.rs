//! Bringing a suite's own files up to date with its recipe.
//!
//! New inputs wait in a scratch folder until they are found valid and have their answers, and then
//! all files change together. So a failure never leaves an input beside the answer to another.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};

use super::made_files::{Made, MadeFiles};
use super::maker::{InputStep, Maker, input_steps, place_in, question, save};
use crate::exec::Runner;
use crate::files::ledger::FileState;
use crate::files::{Content, Transaction, copy, folder_of, scratch_folder, show_path};
use crate::judge::{LoadedCase, Options, OrderedMap, Problem, Validators, Worker, identity};
use crate::program::Builder;
use crate::report::progress::Progress;
use crate::suite::{Case, Generation};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MakeMode {
    Write,
    /// Only tell what would be written.
    Check,
}

/// Files go by their names within the suite.
pub(crate) enum FileEvent {
    Added(String),
    Changed(String),
    Removed(String),
    /// The recipe would give other bytes, but a person wrote these.
    Conflict(String),
    /// It was edited, and the recipe does not name it, so it is a person's from now on.
    HandedOver(String),
    /// An input, and why it was refused.
    Invalid(String, String),
    /// A file, and why it could not be made.
    Failed(String, Error),
    /// A validator, and why it cannot be run.
    Unvalidated(String, String),
}

struct Making<'a> {
    maker: &'a Maker<'a>,
    cancel: &'a crate::exec::Cancel,
    mode: MakeMode,
    made_files: MadeFiles,
    events: Vec<FileEvent>,
    changes: Transaction,
    /// The files that the recipe's generators make.
    generated: &'a HashSet<&'a Path>,
}

/// The inputs that wait to be written.
#[derive(Default)]
struct Staged {
    /// Their places in the scratch folder.
    moved: HashMap<PathBuf, PathBuf>,
    made: HashMap<PathBuf, Made>,
    /// Inputs that are going away, or could not be made.
    dropped: HashSet<PathBuf>,
}

enum Examined {
    Invalid(String),
    Valid { validation: Option<String>, answer: Option<(PathBuf, Result<MadeAnswer>)> },
}

enum MadeAnswer {
    Current,
    New(Content, Made),
    /// A person has edited it.
    HandedOver,
}

/// Returns what was done. After an error or an interruption, no file has changed.
pub(crate) fn make(
    problem: &Problem,
    mode: MakeMode,
    builder: &Builder,
    options: &Options,
) -> Result<Vec<FileEvent>> {
    let suite = &problem.suite;
    ensure!(
        suite.unpacked.is_none() || mode == MakeMode::Check,
        "suite {} is in a zip; unpack it, or let `casejudge run` generate its cases into the cache",
        suite.name
    );
    let folder = File::open(&suite.root)?;
    if mode == MakeMode::Write {
        // Some network file systems have no locks.
        let _ = folder.lock();
        Transaction::recover(&suite.root)?;
    }
    let (maker, before) = (Maker::new(problem, builder), MadeFiles::read(&suite.root)?);
    let generated =
        suite.generation.iter().flat_map(Generation::outputs).map(|output| output.1).collect();
    let (made_files, events, changes) = (before.clone(), Vec::new(), Transaction::new(&suite.root));
    let mut making = Making {
        cancel: &options.cancel,
        maker: &maker,
        mode,
        made_files,
        events,
        changes,
        generated: &generated,
    };
    let (scratch, mut staged) = (scratch_folder()?, Staged::default());
    making.generate(scratch.path(), &mut staged, builder, options)?;
    making.remove_leftovers(&mut staged)?;
    making.complete_cases(&staged, builder, options)?;
    options.cancel.check()?;
    if mode == MakeMode::Write && making.made_files != before {
        making.made_files.write(&mut making.changes)?;
    }
    making.changes.commit()?;
    Ok(making.events)
}

impl Making<'_> {
    fn generate(
        &mut self,
        scratch: &Path,
        staged: &mut Staged,
        builder: &Builder,
        options: &Options,
    ) -> Result<()> {
        let (maker, made_files, steps) =
            (self.maker, self.made_files.clone(), input_steps(self.maker.problem));
        let work = |worker: &Worker<'_>, step: &InputStep<'_>| {
            let key = maker.input_key(step)?;
            let is_current = step.outputs.iter().all(|(_, path)| made_files.is_current(path, &key));
            Ok((key, if is_current { Vec::new() } else { maker.inputs(&worker.runner, step)? }))
        };
        let progress = Progress::new("generating", steps.len() as u64);
        OrderedMap::scope(options, builder, work, |workers| {
            for (step, result) in steps.iter().zip(workers.map(steps.iter())) {
                progress.count(result.is_ok());
                let paths = step.outputs.iter().map(|&(_, path)| path);
                let Some((key, inputs)) = self.or_report(step.outputs[0].1, result)? else {
                    staged.dropped.extend(paths.map(Path::to_owned));
                    continue;
                };
                for (path, input) in paths.zip(inputs) {
                    let made = Made::new(&input, key.clone(), None)?;
                    if self.is_to_write(path, &made) {
                        let place = place_in(scratch, staged.moved.len(), path);
                        save(&input, &place).context("cannot write to the temporary folder")?;
                        staged.moved.insert(path.to_owned(), place);
                        staged.made.insert(path.to_owned(), made);
                    }
                }
            }
            Ok(())
        })
    }

    /// Removes the inputs that the recipe no longer names, and then the answers without an input.
    fn remove_leftovers(&mut self, staged: &mut Staged) -> Result<()> {
        let mut known = Vec::from_iter(self.made_files.paths());
        known.sort_by_key(|(_, input)| input.is_some());
        let is_wanted = |path: &Path| self.generated.contains(path);
        for (path, input) in known {
            let is_left_over = match &input {
                None => !is_wanted(&path),
                Some(input) => {
                    !is_wanted(input) && (staged.dropped.contains(input) || !input.exists())
                }
            };
            if !is_left_over {
                continue;
            }
            let name = self.maker.suite.show(&path);
            match self.made_files.ledger.state(&path) {
                FileState::Untouched => {
                    if self.mode == MakeMode::Write {
                        self.check_is_inside(&path)?;
                        self.changes.remove(&path);
                    }
                    self.events.push(FileEvent::Removed(name));
                    staged.dropped.insert(path.clone());
                }
                FileState::Edited => self.events.push(FileEvent::HandedOver(name)),
                FileState::Absent | FileState::Foreign => {}
            }
            self.made_files.ledger.forget(&path);
        }
        Ok(())
    }

    /// Validates and answers every case, and writes what is new.
    fn complete_cases(
        &mut self,
        staged: &Staged,
        builder: &Builder,
        options: &Options,
    ) -> Result<()> {
        let (maker, made_files, generated) = (self.maker, self.made_files.clone(), self.generated);
        let validators =
            Validators::new(maker.problem, builder, &Runner::new(options.cancel.clone()))?;
        self.events.extend(validators.unusable.iter().map(|(path, reason)| {
            FileEvent::Unvalidated(maker.suite.show(path), reason.root_cause().to_string())
        }));
        let (dropped, cases): (Vec<_>, Vec<_>) = (maker.problem.suite.cases.iter())
            .partition(|case| staged.dropped.contains(case.path()));
        dropped.iter().for_each(|case| _ = self.made_files.valid.remove(&*case.name));
        let work = |worker: &Worker<'_>, case: &Case| {
            let question = question(case, &staged.moved);
            let validation = validators.digest(&question)?;
            if validation.is_none() || validation.as_ref() != made_files.valid.get(&*case.name) {
                let loaded = LoadedCase::load(&question, maker.problem)?;
                if let Some(reason) = validators.rejection(&worker.runner, &loaded)? {
                    return Ok(Examined::Invalid(reason));
                }
            }
            let answer = maker.answer_path(case).filter(|path| !generated.contains(&**path));
            let answer = answer.map(|path| {
                let is_named =
                    generated.contains(case.path()) || maker.recipe_names_answer(case, &path);
                let answer = || match made_files.ledger.state(&path) {
                    FileState::Foreign if !is_named => Ok(MadeAnswer::Current),
                    FileState::Edited if !is_named => Ok(MadeAnswer::HandedOver),
                    _ => {
                        let key = maker.answer_key(&question)?;
                        if made_files.is_current(&path, &key) {
                            return Ok(MadeAnswer::Current);
                        }
                        let answer = maker.answer(worker, &question)?;
                        let input = made_files.ledger.within(case.path()).to_owned();
                        let given = Some(identity::given_digest(maker.problem, &question)?);
                        let made = Made { given, ..Made::new(&answer, key, Some(input))? };
                        Ok(MadeAnswer::New(answer, made))
                    }
                };
                let answer = answer();
                (path, answer)
            });
            Ok(Examined::Valid { validation, answer })
        };
        let progress = Progress::new("answering", cases.len() as u64);
        OrderedMap::scope(options, builder, work, |workers| {
            for (case, result) in cases.iter().zip(workers.map(cases.iter().copied())) {
                progress.count(matches!(result, Ok(Examined::Valid { .. })));
                match self.or_report(case.path(), result)? {
                    Some(Examined::Valid { validation, answer }) => {
                        self.made_files
                            .valid
                            .extend(validation.map(|key| (case.name.to_string(), key)));
                        self.write_case(case, answer, staged)?;
                    }
                    Some(Examined::Invalid(reason)) => {
                        self.events.push(FileEvent::Invalid(maker.suite.show(case.path()), reason));
                    }
                    None => {}
                }
            }
            Ok(())
        })
    }

    fn write_case(
        &mut self,
        case: &Case,
        answer: Option<(PathBuf, Result<MadeAnswer>)>,
        staged: &Staged,
    ) -> Result<()> {
        let mut has_other_answer = false;
        if let Some((path, answer)) = answer {
            has_other_answer = match self.or_report(&path, answer)? {
                Some(MadeAnswer::New(content, made)) => !self.write(&path, &content, made)?,
                Some(MadeAnswer::HandedOver) => {
                    self.made_files.ledger.forget(&path);
                    self.events.push(FileEvent::HandedOver(self.maker.suite.show(&path)));
                    false
                }
                Some(MadeAnswer::Current) => false,
                None => path.exists(),
            };
        }
        // The old input stays with the old answer.
        for path in case.files().filter(|path| !(has_other_answer && path.exists())) {
            if let Some((place, made)) = staged.moved.get(path).zip(staged.made.get(path)) {
                self.write(path, &Content::open(place)?, made.clone())?;
            }
        }
        Ok(())
    }

    /// Whether the file must and may be replaced. One that has the bytes already is recorded.
    fn is_to_write(&mut self, path: &Path, made: &Made) -> bool {
        if made.is_at(path) {
            self.made_files.ledger.record(path, made.clone());
            return false;
        }
        let is_own =
            matches!(self.made_files.ledger.state(path), FileState::Absent | FileState::Untouched);
        if !is_own {
            self.events.push(FileEvent::Conflict(self.maker.suite.show(path)));
        }
        is_own
    }

    /// Returns false if the file is a person's, and so keeps other bytes.
    fn write(&mut self, path: &Path, content: &Content, made: Made) -> Result<bool> {
        if !self.is_to_write(path, &made) {
            return Ok(made.is_at(path));
        }
        let event = if path.exists() { FileEvent::Changed } else { FileEvent::Added };
        if self.mode == MakeMode::Write {
            self.check_is_inside(path)?;
            self.changes.write(path, |out| copy(content.reader(), &mut &mut *out).map(drop))?;
            self.made_files.ledger.record(path, made);
        }
        self.events.push(event(self.maker.suite.show(path)));
        Ok(true)
    }

    /// A suite may be a stranger's, and a link in it may lead anywhere.
    fn check_is_inside(&self, path: &Path) -> Result<()> {
        let root = self.maker.problem.suite.root.canonicalize()?;
        let real = folder_of(path).ancestors().find_map(|folder| folder.canonicalize().ok());
        ensure!(
            real.is_some_and(|real| real.starts_with(root)),
            "a link leads {} out of the suite; make changes files only inside it",
            show_path(path)
        );
        Ok(())
    }

    /// Turns a failure to make one file into an event, so that the others are still made.
    fn or_report<T>(&mut self, path: &Path, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if !self.cancel.is_set() => {
                self.events.push(FileEvent::Failed(self.maker.suite.show(path), error));
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}
