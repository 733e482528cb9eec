//! What a package's label on a solution demands of it.

use std::collections::HashSet;
use std::sync::Arc;

use crate::model::Verdict::{self, Ac, Mle, Ole, Re, Tle, Wa};
use crate::suite::{Requirement, Subset};

pub(in crate::formats) const FAILURES: &[Verdict] = &[Wa, Tle, Re, Mle, Ole];

/// Some case must get one of these verdicts, and every other case one of them or `AC`.
pub(in crate::formats) fn only(verdicts: &[Verdict]) -> Requirement {
    Requirement { permitted: Some([&[Ac], verdicts].concat()), ..some(verdicts) }
}

/// Some case must get one of these verdicts.
pub(in crate::formats) fn some(verdicts: &[Verdict]) -> Requirement {
    Requirement { required: Some(verdicts.to_vec()), ..Requirement::default() }
}

/// Makes a requirement be about the cases of these names.
pub(in crate::formats) fn within<'a>(
    requirement: Requirement,
    name: &str,
    cases: impl IntoIterator<Item = &'a str>,
) -> Requirement {
    // Where the user gave the folder of the cases, their names lack it.
    let last_part = |name: &'a str| name.rsplit('/').next().unwrap_or(name);
    let cases = cases.into_iter().flat_map(|name| [name, last_part(name)]);
    let cases: HashSet<String> = cases.map(str::to_owned).collect();
    let holds = Arc::new(move |case: &str| cases.contains(case));
    let part = Subset { name: name.to_owned(), holds, has_whole_score: false };
    Requirement { part: Some(part), ..requirement }
}

/// Returns what a label demands if some groups have labels of their own. `cases` are the names of a
/// group and a case that it holds.
pub(in crate::formats) fn with_exceptions(
    usual: Requirement,
    exceptions: Vec<(&str, Requirement)>,
    cases: &[(&str, &str)],
) -> Vec<Requirement> {
    if exceptions.is_empty() {
        return vec![usual];
    }
    let is_usual = |case: &&(&str, &str)| exceptions.iter().all(|(group, _)| *group != case.0);
    let others = Vec::from_iter(cases.iter().filter(is_usual).map(|case| case.1));
    let usual = (!others.is_empty()).then(|| within(usual, "the other groups", others));
    let of_group = |(group, requirement): (&str, _)| {
        within(requirement, group, cases.iter().filter(|case| case.0 == group).map(|case| case.1))
    };
    exceptions.into_iter().map(of_group).chain(usual).collect()
}

/// Why the solutions of an output-only task are not judged.
pub(in crate::formats) const TAKES_OUTPUTS: &str = "the task takes outputs, not programs";
