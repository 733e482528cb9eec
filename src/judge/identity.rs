//! Digests that tell whether two results came from the same work.

use anyhow::Result;

use super::Problem;
use crate::build::Recipe;
use crate::model::Identity;
use crate::suite::Case;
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
        for file in case.files() {
            digest.add_file(file)?;
        }
        let rules = case.rules.as_deref();
        digest.add(serde_json::to_string(&(
            self.comparison(rules),
            rules.map(|rules| (&rules.checker_arguments, rules.full_score)),
        ))?);
        Ok(digest.finish())
    }

    /// Covers the limits and the means of checking.
    pub(crate) fn settings_digest(&self, recipe: &Recipe) -> Result<String> {
        let mut digest = Digest::default();
        let settings = &self.settings;
        let streams = (
            &settings.input_file,
            &settings.output_file,
            settings.raw_input == Some(true),
            settings.output_limit,
        );
        digest.add(serde_json::to_string(&(
            recipe.limits,
            settings.comparison(),
            streams,
            &settings.puzzle,
        ))?);
        for checker in [&self.checker, &self.interactor] {
            let named = checker
                .as_ref()
                .map(|checker| anyhow::Ok((checker.protocol, checker.program.recipe.digest()?)));
            digest.add(serde_json::to_string(&named.transpose()?)?);
        }
        Ok(digest.finish())
    }
}
