//! Putting cases into the groups of `problem.toml`.

use anyhow::{Result, bail, ensure};

use super::Case;
use super::pattern::Pattern;
use crate::model::Group;

/// A `[[group]]` table.
pub(super) struct GroupRule {
    pub group: Group,
    /// Whether the table has the key `hidden`.
    pub states_hidden: bool,
    pub patterns: Vec<Pattern>,
    /// The file and line, for messages.
    pub place: String,
}

/// Returns the indexes of each rule's cases, in order. A pattern is tried only on the names that
/// start as it does, since there may be thousands of both.
fn members(rules: &[GroupRule], cases: &[Case]) -> Vec<Vec<usize>> {
    let mut names = Vec::from_iter(cases.iter().map(|case| case.name.as_str()).zip(0..));
    names.sort_unstable();
    let of_rule = |rule: &GroupRule| {
        let mut members = Vec::new();
        for pattern in &rule.patterns {
            let start = pattern.fixed_start();
            let later = &names[names.partition_point(|&(name, _)| name < start)..];
            let candidates = later.iter().take_while(|(name, _)| name.starts_with(start));
            members.extend(candidates.filter(|(name, _)| pattern.covers(name)).map(|it| it.1));
        }
        members.sort_unstable();
        members.dedup();
        members
    };
    rules.iter().map(of_rule).collect()
}

/// A group may be empty only if `cases` are not the whole suite; it is then left out.
pub(super) fn assign(
    rules: Vec<GroupRule>,
    cases: &mut [Case],
    is_whole: bool,
) -> Result<Vec<Group>> {
    cases.iter_mut().for_each(|case| case.group = None);
    let members = members(&rules, cases);
    for (index, (GroupRule { group, place, .. }, members)) in rules.iter().zip(members).enumerate()
    {
        for &member in &members {
            let case = &mut cases[member];
            if let Some(other) = case.group.replace(index) {
                bail!(
                    "{place}: the groups {:?} and {:?} overlap in the case {}; \
                     a case can be in one group only",
                    rules[other].group.name,
                    group.name,
                    case.name
                );
            }
        }
        ensure!(
            !(members.is_empty() && is_whole),
            "{place}: the group {:?} is empty; its `name` must be a folder of the suite, \
             or its `cases` a glob over names like {:?}",
            group.name,
            cases.first().map_or("1", |case| &case.name)
        );
    }
    let mut groups = rules.into_iter().map(|rule| rule.group).collect();
    drop_empty(&mut groups, cases);
    Ok(groups)
}

/// Hides each group that holds a hidden case, unless its table says otherwise.
pub(super) fn hide_with_their_cases(rules: &mut [GroupRule], cases: &[Case]) {
    if rules.is_empty() {
        return;
    }
    let members = members(rules, cases);
    for (rule, members) in rules.iter_mut().zip(members).filter(|(rule, _)| !rule.states_hidden) {
        rule.group.hidden = members.iter().any(|&member| cases[member].hidden);
    }
}

pub(super) fn drop_empty(groups: &mut Vec<Group>, cases: &mut [Case]) {
    let mut used = vec![false; groups.len()];
    cases.iter().filter_map(|case| case.group).for_each(|group| used[group] = true);
    let kept: Vec<usize> = (0..groups.len()).filter(|&group| used[group]).collect();
    for case in cases {
        case.group = case.group.and_then(|group| kept.binary_search(&group).ok());
    }
    *groups = kept.into_iter().map(|group| groups[group].clone()).collect();
}
