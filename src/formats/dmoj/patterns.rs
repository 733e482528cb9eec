//! Cases that are not listed, but found in the archive by patterns for their names.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use regex_automata::nfa::thompson::pikevm::PikeVM;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::suite::names::name_in;

/// A case's number ends its name, and a batch's number may come before it.
const NUMBERS: &str = r".*?(?:(?:^|\W)(?P<batch>\d+)[^\d\s]+)?(?P<case>\d+)[^\d\s]*$";

/// Words come before numbers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum MatchKey {
    Word(String),
    Number(u64),
}

/// Returns the list of cases that `test_cases` stands for.
pub(super) fn list(patterns: &Value, archive: &Path) -> Result<Vec<Value>> {
    let entries = WalkDir::new(archive).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    let names = Vec::from_iter(files.map(|entry| name_in(archive, entry.path()).into_owned()));
    // Each batch, or lone case, with whether it is a batch.
    let mut items = BTreeMap::<MatchKey, (bool, BTreeMap<MatchKey, Value>)>::new();
    for (role, key) in [("in", "input_format"), ("out", "output_format")] {
        let stated = patterns[key].as_str();
        let pattern = PikeVM::new(&format!("(?i)^(?:{})", stated.unwrap_or(NUMBERS)));
        let pattern =
            pattern.with_context(|| format!("`{key}` is no pattern that casejudge can read"))?;
        let (mut cache, mut found) = (pattern.create_cache(), pattern.create_captures());
        let has_role = |name: &str| name.starts_with(role) || name.contains(&format!(".{role}"));
        for name in names.iter().filter(|name| stated.is_some() || has_role(&name.to_lowercase())) {
            pattern.captures(&mut cache, name.as_str(), &mut found);
            if !found.is_match() {
                continue;
            }
            let [batch, case] = ["batch", "case"].map(|group| {
                let text = &name[found.get_group_by_name(group)?.range()];
                Some(text.parse().map_or(MatchKey::Word(text.to_owned()), MatchKey::Number))
            });
            let case = case.with_context(|| format!("`{key}` finds no `case` in {name:?}"))?;
            let (is_batch, cases) = items.entry(batch.clone().unwrap_or(case.clone())).or_default();
            *is_batch |= batch.is_some();
            cases.entry(case).or_default()[role] = name.as_str().into();
        }
    }
    let item = |(index, (is_batch, cases)): (usize, (bool, BTreeMap<MatchKey, Value>))| {
        let mut cases = Vec::from_iter(cases.into_values());
        let mut item = if is_batch { json!({ "batched": cases }) } else { cases.remove(0) };
        if let Some(points) = patterns.get("case_points") {
            let own = points.get(index).context("`case_points` has too few numbers")?;
            item["points"] = own.clone();
        }
        Ok(item)
    };
    items.into_values().enumerate().map(item).collect()
}
