//! Digests that tell whether two results came from the same work.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::Problem;
use crate::build::Recipe;
use crate::lock::lock;
use crate::model::{Comparison, ExitRule, Identity, Limits, Script};
use crate::settings::{Protocol, Settings};
use crate::suite::{Case, CaseRules, Procedure, Source};
use crate::text::{Digest, Stamps, digest_of};

/// All that a case gives a program.
#[derive(Serialize)]
struct Given<'a> {
    arguments: Vec<&'a [u8]>,
    script: Option<&'a Script>,
    /// A program may be given its input as a file of that name.
    input_name: Option<&'a [u8]>,
    file_names: Vec<&'a [u8]>,
    contents: String,
    /// The digest of the suite's unit tests, and which of them it stands for.
    tests: Option<(&'a str, &'a [usize])>,
}

/// All of one case that can change its verdict.
#[derive(Serialize)]
struct CaseKey<'a> {
    given: Given<'a>,
    exit: Option<ExitRule>,
    channels: Vec<String>,
    answers: String,
    comparison: Comparison,
    checker_arguments: (&'a [String], bool),
    points: (Option<f64>, bool),
    raw_answer: bool,
    time_limit: Option<Duration>,
    /// Only where outputs are handed in, as the name then chooses one.
    name: Option<&'a str>,
}

/// The settings that shape every run.
#[derive(Serialize)]
struct RunKey<'a> {
    input_file: &'a Option<String>,
    output_file: &'a Option<String>,
    arguments: &'a [String],
    data_names: Vec<&'a [u8]>,
    data: String,
    procedure: Procedure,
    interactor: Option<String>,
}

/// Every setting that can change a verdict.
#[derive(Serialize)]
struct SettingsKey<'a> {
    run: RunKey<'a>,
    limits: Limits,
    output_limit: Option<u64>,
    comparison: Comparison,
    raw_input: bool,
    exit_code: ExitRule,
    puzzle: &'a Option<String>,
    checker: Option<String>,
    protocols: Vec<Protocol>,
}

pub(crate) fn identity(problem: &Problem, recipe: &Recipe) -> Result<Identity> {
    let mut cases = Digest::default();
    for case in &problem.suite.cases {
        let Case { name, group, other_groups, points, .. } = case;
        cases.add(digest_of(&(name, group, other_groups, points, problem.case_digest(case)?))?);
    }
    Ok(Identity {
        suite: digest_of(&(cases.finish(), &problem.suite.groups))?,
        program: recipe.digest()?,
        settings: problem.settings_digest(recipe)?,
        cases: problem.suite.cases.len(),
    })
}

impl Problem {
    /// Covers whatever of one case can change its verdict, and not its name.
    pub(crate) fn case_digest(&self, case: &Case) -> Result<String> {
        let CaseRules {
            checker_arguments,
            only_checker_arguments,
            full_score,
            checker_gives_points,
            time_limit,
            raw_answer,
            comparison: _,
            validator_arguments: _,
        } = &self.suite.rules[case.rules];
        let outputs = &case.expectation.outputs;
        digest_of(&CaseKey {
            given: self.given(case)?,
            exit: case.expectation.exit,
            channels: outputs.iter().map(|(channel, _)| channel.to_string()).collect(),
            answers: self.answers_digest(case)?,
            comparison: self.comparisons[case.rules],
            checker_arguments: (checker_arguments, *only_checker_arguments),
            points: (*full_score, *checker_gives_points),
            raw_answer: *raw_answer,
            time_limit: *time_limit,
            name: (self.suite.procedure == Procedure::OutputOnly).then_some(&case.name),
        })
    }

    /// Covers what the case itself gives a program, whatever the settings are.
    pub(crate) fn given_digest(&self, case: &Case) -> Result<String> {
        digest_of(&Given { input_name: None, ..self.given(case)? })
    }

    pub(crate) fn answers_digest(&self, case: &Case) -> Result<String> {
        self.digest_of_files(case.expectation.outputs.iter().map(|(_, answer)| answer))
    }

    /// Covers all that a program is given for the case, and how its output is taken.
    pub(crate) fn invocation_digest(&self, case: &Case) -> Result<String> {
        digest_of(&(self.given(case)?, self.run_key()?, self.cleans_input(case.rules)))
    }

    /// Stored results are found by it.
    pub(crate) fn settings_digest(&self, recipe: &Recipe) -> Result<String> {
        // There is no `..` here, so a new setting does not compile until it has its place.
        let Settings {
            puzzle,
            output_limit,
            comparison,
            raw_input,
            exit_code,
            // These are in the key of the run.
            input_file: _,
            output_file: _,
            arguments: _,
            files: _,
            // These count through the recipes that they made.
            programs: _,
            checker: _,
            interactor: _,
            protocol: _,
            // A tool that breaks its limits gives JE, which is never stored.
            tools: _,
            // It scales marks, which are not stored.
            points: _,
            // These judge no program.
            generator: _,
            reference: _,
            validator: _,
        } = &self.settings;
        digest_of(&SettingsKey {
            run: self.run_key()?,
            limits: recipe.limits,
            output_limit: *output_limit,
            comparison: *comparison,
            raw_input: *raw_input,
            exit_code: *exit_code,
            puzzle,
            checker: self.checker.as_ref().map(|tool| tool.program.recipe.digest()).transpose()?,
            protocols: self
                .checker
                .iter()
                .chain(&self.interactor)
                .map(|tool| tool.protocol)
                .collect(),
        })
    }

    fn given<'a>(&'a self, case: &'a Case) -> Result<Given<'a>> {
        let invocation = &case.invocation;
        let shared = self.settings.arguments.iter().map(String::as_bytes);
        let arguments =
            Vec::from_iter(invocation.arguments.iter().map(|word| word.as_encoded_bytes()));
        // Otherwise the name must not count, or copies of a case would not be known as such.
        let names_input = shared.chain(arguments.iter().copied()).any(|word| word.contains(&b'{'));
        let input = invocation.stdin.as_ref().and_then(Source::path).filter(|_| names_input);
        let files = invocation.files.iter().map(|(_, file)| file);
        Ok(Given {
            arguments,
            script: invocation.script.as_deref(),
            input_name: input.and_then(|path| Some(path.file_name()?.as_encoded_bytes())),
            file_names: names(&invocation.files),
            tests: self
                .tests_digest
                .as_deref()
                .zip(Some(&case.tests[..]).filter(|tests| !tests.is_empty())),
            contents: self.digest_of_files(invocation.stdin.iter().chain(files))?,
        })
    }

    fn run_key(&self) -> Result<RunKey<'_>> {
        let Settings { input_file, output_file, arguments, .. } = &self.settings;
        Ok(RunKey {
            input_file,
            output_file,
            arguments,
            data_names: names(&self.data_files),
            data: self.digest_of_files(self.data_files.iter().map(|(_, file)| file))?,
            procedure: self.suite.procedure,
            interactor: self
                .interactor
                .as_ref()
                .map(|tool| tool.program.recipe.digest())
                .transpose()?,
        })
    }

    /// Also stamps the files, so that no result is taken for these bytes once they have changed.
    fn digest_of_files<'a>(&self, sources: impl Iterator<Item = &'a Source>) -> Result<String> {
        let mut digest = Digest::default();
        for source in sources {
            match source {
                Source::File(path) => {
                    lock(&self.digested).entry(path.clone()).or_insert_with(|| Stamps::of(path));
                    digest.add_file(path)?
                }
                Source::Text(text) => digest.add(blake3::hash(text.as_bytes()).as_bytes()),
            }
        }
        Ok(digest.finish())
    }

    /// Returns the files that the case uses, as they were when a digest was taken of them.
    pub(super) fn stamps_of(&self, case: &Case) -> Stamps {
        let (digested, mut stamps) = (lock(&self.digested), Stamps::default());
        let sources = case.sources().chain(self.data_files.iter().map(|it| &it.1));
        sources.filter_map(|it| digested.get(it.path()?)).for_each(|it| stamps.extend(it));
        stamps
    }
}

fn names(files: &[(PathBuf, Source)]) -> Vec<&[u8]> {
    files.iter().map(|(name, _)| name.as_os_str().as_encoded_bytes()).collect()
}
