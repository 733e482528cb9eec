//! Digests that tell whether two results came from the same work.

use anyhow::Result;

use super::Problem;
use crate::build::Recipe;
use crate::model::Identity;
use crate::settings::Settings;
use crate::suite::{Case, CaseRules, Source};
use crate::text::Digest;

pub(crate) fn identity(problem: &Problem, recipe: &Recipe) -> Result<Identity> {
    let mut suite = Digest::default();
    for case in &problem.suite.cases {
        suite.add(&case.name);
        suite.add(format!("{:?}", case.group));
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
        let mut digest = Digest::default();
        for source in case.sources() {
            match source {
                Source::File(path) => digest.add_file(path)?,
                Source::Text(text) => digest.add(blake3::hash(text.as_bytes()).as_bytes()),
            }
        }
        let CaseRules {
            checker_arguments,
            full_score,
            comparison: _,
            raw_answer: _,
            validator_arguments: _,
        } = &self.suite.rules[case.rules];
        let own_rules = (case.rules > 0).then_some((checker_arguments, full_score));
        digest.add(serde_json::to_string(&(self.comparisons[case.rules], own_rules))?);
        Ok(digest.finish())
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
            // These count through the recipes that they made.
            programs: _,
            checker: _,
            interactor: _,
            protocol: _,
            // A tool that breaks its limits gives JE, which is never stored.
            tools: _,
            // These serve only `stress` and `verify`.
            generator: _,
            reference: _,
            validator: _,
        } = &self.settings;
        let mut digest = Digest::default();
        let streams = (input_file, output_file, raw_input, output_limit);
        digest.add(serde_json::to_string(&(recipe.limits, comparison, streams, puzzle))?);
        for checker in [&self.checker, &self.interactor] {
            let named = checker
                .as_ref()
                .map(|checker| anyhow::Ok((checker.protocol, checker.program.recipe.digest()?)));
            digest.add(serde_json::to_string(&named.transpose()?)?);
        }
        Ok(digest.finish())
    }
}
