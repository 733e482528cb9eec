//! Digests that tell whether two results came from the same work.

use std::ffi::OsStr;

use anyhow::Result;

use super::Problem;
use super::loaded_case::INPUT_PLACEHOLDER;
use crate::build::Recipe;
use crate::lock::lock;
use crate::model::{ExitRule, Identity};
use crate::settings::Settings;
use crate::suite::{Case, CaseRules, Procedure, Source};
use crate::text::{Digest, Stamps};

pub(crate) fn identity(problem: &Problem, recipe: &Recipe) -> Result<Identity> {
    let mut suite = Digest::default();
    for case in &problem.suite.cases {
        suite.add(&case.name);
        suite.add(format!("{:?}", case.group));
        if !case.other_groups.is_empty() || case.points.is_some() {
            suite.add(serde_json::to_string(&(&case.other_groups, case.points))?);
        }
        suite.add(problem.case_digest(case)?);
    }
    suite.add(serde_json::to_string(&problem.suite.groups)?);
    Ok(Identity {
        suite: suite.finish(),
        program: recipe.digest()?,
        settings: problem.settings_digest(recipe)?,
        cases: problem.suite.cases.len(),
    })
}

impl Problem {
    /// Covers whatever of one case can change its verdict, and not its name.
    pub(crate) fn case_digest(&self, case: &Case) -> Result<String> {
        let mut digest = self.digest_of(case.sources())?;
        if let Some(shape) = self.shape_of(case)? {
            digest.add(shape);
        }
        let CaseRules {
            checker_arguments,
            only_checker_arguments,
            full_score,
            checker_gives_points,
            time_limit,
            comparison: _,
            raw_answer: _,
            validator_arguments: _,
        } = &self.suite.rules[case.rules];
        let own_rules = (case.rules > 0).then_some((checker_arguments, full_score));
        digest.add(serde_json::to_string(&(self.comparisons[case.rules], own_rules))?);
        if *only_checker_arguments {
            digest.add("only its own arguments");
        }
        if *checker_gives_points {
            digest.add("points");
        }
        if self.suite.procedure == Procedure::OutputOnly {
            // The name chooses the output.
            digest.add(&case.name);
        }
        time_limit.iter().for_each(|time| digest.add(time.as_nanos().to_le_bytes()));
        Ok(digest.finish())
    }

    /// Covers what a program is given for the case, and how its output is taken.
    pub(crate) fn invocation_digest(&self, case: &Case) -> Result<String> {
        let mut given = case.clone();
        given.expectation.outputs.clear();
        let data = self.data_files.iter();
        let mut digest = self.digest_of(given.sources().chain(data.clone().map(|it| &it.1)))?;
        let Settings { input_file, output_file, raw_input, arguments, .. } = &self.settings;
        let names = Vec::from_iter(data.map(|it| it.0.to_string_lossy()));
        let interactor =
            self.interactor.as_ref().map(|it| it.program.recipe.digest()).transpose()?;
        let streams = (input_file, output_file, raw_input, interactor);
        digest.add(serde_json::to_string(&(self.shape_of(&given)?, arguments, names, streams))?);
        Ok(digest.finish())
    }

    /// Describes what a case has beyond the bytes of its files, if it has anything.
    fn shape_of(&self, case: &Case) -> Result<Option<String>> {
        let Case { invocation, expectation, .. } = case;
        let names_input = self.settings.arguments.iter().any(|it| it.contains(INPUT_PLACEHOLDER));
        if case.is_plain() && !names_input {
            return Ok(None);
        }
        let bytes = |text: &OsStr| text.as_encoded_bytes().to_owned();
        let arguments = Vec::from_iter(invocation.arguments.iter().map(|it| bytes(it)));
        let names_input = names_input || arguments.iter().any(|it| it.contains(&b'{'));
        let input = invocation.stdin.as_ref().map(|it| {
            it.path().filter(|_| names_input).and_then(|path| path.file_name()).map(bytes)
        });
        let given = Vec::from_iter(invocation.files.iter().map(|it| bytes(it.0.as_os_str())));
        let expected = Vec::from_iter(expectation.outputs.iter().map(|it| it.0.to_string()));
        let shape = (arguments, &invocation.script, input, given, expectation.exit, expected);
        Ok(Some(serde_json::to_string(&shape)?))
    }

    /// Also stamps the files, so that no result is taken for these bytes once they have changed.
    fn digest_of<'a>(&self, sources: impl Iterator<Item = &'a Source>) -> Result<Digest> {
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
        Ok(digest)
    }

    /// Returns the files that the case uses, as they were when a digest was taken of them.
    pub(super) fn stamps_of(&self, case: &Case) -> Stamps {
        let (digested, mut stamps) = (lock(&self.digested), Stamps::default());
        let sources = case.sources().chain(self.data_files.iter().map(|it| &it.1));
        sources.filter_map(|it| digested.get(it.path()?)).for_each(|it| stamps.extend(it));
        stamps
    }

    /// Covers every setting that can change a verdict. Stored results are found by it, so what is
    /// added here must leave the digest as it is wherever the new setting is not used.
    pub(crate) fn settings_digest(&self, recipe: &Recipe) -> Result<String> {
        // There is no `..` here, so a new setting does not compile until it has its place.
        let Settings {
            puzzle,
            output_limit,
            comparison,
            input_file,
            output_file,
            raw_input,
            arguments,
            exit_code,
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
            // These serve only `make`, `stress` and `verify`.
            generator: _,
            reference: _,
            validator: _,
        } = &self.settings;
        let mut digest = Digest::default();
        let streams = (input_file, output_file, raw_input, output_limit);
        digest.add(serde_json::to_string(&(recipe.limits, comparison, streams, puzzle))?);
        if !arguments.is_empty() || !self.data_files.is_empty() || *exit_code != ExitRule::SUCCESS {
            let names = Vec::from_iter(self.data_files.iter().map(|it| it.0.to_string_lossy()));
            digest.add(serde_json::to_string(&(arguments, exit_code, names))?);
            digest.add(self.digest_of(self.data_files.iter().map(|it| &it.1))?.finish());
        }
        if self.suite.procedure != Procedure::OneRun {
            digest.add(serde_json::to_string(&self.suite.procedure)?);
        }
        for checker in [&self.checker, &self.interactor] {
            let named = checker
                .as_ref()
                .map(|checker| anyhow::Ok((checker.protocol, checker.program.recipe.digest()?)));
            digest.add(serde_json::to_string(&named.transpose()?)?);
        }
        Ok(digest.finish())
    }
}
