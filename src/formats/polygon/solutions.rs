//! Solutions, and what their tags demand.

use std::path::Path;

use anyhow::Result;

use super::xml::{self, Element, all, attribute, first, source};
use super::{FILE, testsets};
use crate::formats::contest::Package;
use crate::formats::contest::labels::{FAILURES, only, some, with_exceptions};
use crate::model::Verdict::{Ac, Mle, Re, Tle, Wa};
use crate::suite::{Example, Requirement};

pub(super) fn read(root: &Path) -> Result<Vec<Example>> {
    let package = Package::at(root);
    let text = package.read(FILE)?;
    let document = xml::parse(&text)?;
    let problem = document.root_element();
    let tests = all(problem, "judging/testset").into_iter().map(testsets::tests);
    let tests = tests.collect::<Result<Vec<_>>>()?;
    let cases = tests.iter().flatten().map(|test| (test.group.unwrap_or_default(), &*test.name));
    let cases = Vec::from_iter(cases);
    let example = |solution| {
        let (name, requirements) = (source(solution)?, requirements(solution, &cases));
        let is_accepted = matches!(attribute(solution, "tag")?, "main" | "accepted")
            && requirements.as_ref().is_ok_and(|all| all.len() == 1);
        Ok(Example { name: name.to_owned(), path: package.path(name)?, is_accepted, requirements })
    };
    all(problem, "assets/solutions/solution").into_iter().map(example).collect()
}

fn requirements(
    solution: Element<'_>,
    cases: &[(&str, &str)],
) -> Result<Vec<Requirement>, &'static str> {
    let language = first(solution, "source").and_then(|node| node.attribute("type"));
    if matches!(language, Some("python.2" | "python.pypy2")) {
        return Err("it is written in Python 2");
    }
    let mut exceptions = Vec::new();
    for extra in all(solution, "extra-tags/extra-tag") {
        let group = extra.attribute("group").ok_or("it has a tag for a whole testset")?;
        exceptions.push((group, of_tag(extra)?));
    }
    Ok(with_exceptions(of_tag(solution)?, exceptions, cases))
}

fn of_tag(element: Element<'_>) -> Result<Requirement, &'static str> {
    Ok(match element.attribute("tag").unwrap_or_default() {
        "main" | "accepted" => only(&[Ac]),
        "wrong-answer" | "presentation-error" => only(&[Wa]),
        "time-limit-exceeded" => only(&[Tle]),
        "time-limit-exceeded-or-accepted" => only(&[Ac, Tle]),
        "time-limit-exceeded-or-memory-limit-exceeded" => only(&[Tle, Mle]),
        "memory-limit-exceeded" => only(&[Mle]),
        "runtime-error" => only(&[Re]),
        "rejected" => some(FAILURES),
        "failed" => return Err("its tag says that it makes the checker fail"),
        "do-not-run" => return Err("its tag is do-not-run"),
        _ => return Err("its tag is unknown"),
    })
}
