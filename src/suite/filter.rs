//! Keeping only the cases that the user asked for.

use anyhow::{Result, bail};

use super::pattern::Pattern;
use super::{Discovered, Suite, groups};
use crate::files::natural_order;

/// A case, as the index of its suite and its own.
type FilterPlace = (usize, usize);

/// Keeps the cases that any of `globs` selects; with no globs, all of them.
pub(crate) fn filter(found: &mut Discovered, globs: &[String]) -> Result<()> {
    if globs.is_empty() {
        return Ok(());
    }
    let mut keep: Vec<_> =
        found.suites.iter().map(|suite| vec![false; suite.cases.len()]).collect();
    let mut unmatched = Vec::new();
    for glob in globs {
        let places = select(&found.suites, glob)?;
        if places.is_empty() {
            unmatched.push(format!("{glob:?}"));
        }
        places.into_iter().for_each(|(suite, case)| keep[suite][case] = true);
    }
    if !unmatched.is_empty() {
        let example = found.suites.iter().flat_map(|suite| &suite.cases).next();
        let message = format!(
            "no case matches the filter {}; cases have names like {:?}",
            unmatched.join(" or "),
            example.map_or("1", |case| &case.name)
        );
        if unmatched.len() == globs.len() {
            bail!(message);
        }
        found.warnings.push(message);
    }
    for (suite, keep) in found.suites.iter_mut().zip(keep) {
        let mut keep = keep.into_iter();
        suite.cases.retain(|_| keep.next() == Some(true));
        groups::drop_empty(&mut suite.groups, &mut suite.cases);
    }
    found.suites.retain(|suite| !suite.cases.is_empty());
    Ok(())
}

fn select(suites: &[Suite], glob: &str) -> Result<Vec<FilterPlace>> {
    let name = Pattern::literal(glob).text;
    let bare = named(suites, |_| Some(&name));
    let qualified = named(suites, |suite| name.strip_prefix(&suite.name)?.strip_prefix('/'));
    // A rerun command names the suite only if there are several.
    let exact = if suites.len() > 1 { [qualified, bare] } else { [bare, qualified] };
    if let Some(places) = exact.into_iter().find(|places| !places.is_empty()) {
        return Ok(places);
    }
    let pattern = Pattern::glob(glob)?;
    let mut places = matching(suites, |_, case| pattern.covers(case));
    // `*1` asks for some cases of the suite `week1`, not for all.
    if places.is_empty() || name.contains('/') {
        places.extend(matching(suites, |suite, case| pattern.covers(&format!("{suite}/{case}"))));
    }
    Ok(places)
}

fn named<'a>(suites: &[Suite], name_in: impl Fn(&Suite) -> Option<&'a str>) -> Vec<FilterPlace> {
    let find = |(index, suite): (usize, &Suite)| {
        let name = name_in(suite)?;
        Some((index, suite.cases.binary_search_by(|case| natural_order(&case.name, name)).ok()?))
    };
    suites.iter().enumerate().filter_map(find).collect()
}

fn matching(suites: &[Suite], matches: impl Fn(&str, &str) -> bool) -> Vec<FilterPlace> {
    let mut places = Vec::new();
    for (index, suite) in suites.iter().enumerate() {
        let cases = suite.cases.iter().enumerate();
        let selected = cases.filter(|(_, case)| matches(&suite.name, &case.name));
        places.extend(selected.map(|(case, _)| (index, case)));
    }
    places
}
