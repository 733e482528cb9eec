//! Keeping the new cases, and telling whether they will count.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::Findings;
use crate::commands::stress;
use crate::files::{Cannot, show_path, write_new};
use crate::model::units::count;
use crate::suite::Suite;

/// Returns what to tell the user.
pub(crate) fn save(findings: &Findings, folder: &Path, suite: &Suite) -> Result<Vec<String>> {
    let mut saved = HashSet::new();
    for (at, (solved, description)) in findings.cases.iter().enumerate() {
        let name = match at.checked_sub(findings.holes.len()) {
            None => format!("hole-{}", at + 1),
            Some(further) => format!("more-{}", further + 1),
        };
        let input = stress::save(&solved.input, &solved.answer, folder, &name)?;
        let file = input.with_extension("desc");
        write_new(&file, format!("{description}\n").as_bytes()).cannot("write", &file)?;
        saved.insert(input.canonicalize()?);
    }
    let mut lines = vec![format!("Saved {} in {}.", count(saved.len(), "case"), show_path(folder))];
    let found = crate::formats::discover(&suite.root, Default::default()).unwrap_or_default();
    let is_saved = |path: &Path| path.canonicalize().is_ok_and(|real| saved.contains(&real));
    let now = found.suites.iter().filter(|own| own.root == suite.root).flat_map(|own| &own.cases);
    let now = Vec::from_iter(now.filter(|case| is_saved(case.path())));
    let Some(first) = now.first() else {
        lines.push(format!(
            "They are not among the cases of {}; move them there to have them count.",
            suite.name
        ));
        return Ok(lines);
    };
    if !suite.groups.is_empty() && now.iter().any(|case| case.group.is_none()) {
        let globs = match first.name.rsplit_once('/') {
            Some((folder, _)) => toml::Value::from(format!("{}/*", globset::escape(folder))),
            None => toml::Value::from(vec!["hole-*", "more-*"]),
        };
        let points = (suite.groups.iter().map(|group| group.points).sum::<f64>() / 4.0).ceil();
        lines.push(
            "They are in no group, so they count for nothing. Add one to problem.toml, such as:"
                .into(),
        );
        let group = [
            "[[group]]",
            "name = \"found\"",
            &format!("cases = {globs}"),
            &format!("points = {points}"),
            "hidden = true",
        ];
        lines.extend([""].iter().chain(&group).map(|line| line.to_string()));
    } else if now.iter().any(|case| !case.hidden) {
        lines.push("Students will see them, unless their folder is called hidden.".into());
    }
    Ok(lines)
}
