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

/// A group may be empty only if `cases` are not the whole suite; it is then left out.
pub(super) fn assign(
    rules: Vec<GroupRule>,
    cases: &mut [Case],
    is_whole: bool,
) -> Result<Vec<Group>> {
    cases.iter_mut().for_each(|case| case.group = None);
    for (index, GroupRule { group, patterns, place, .. }) in rules.iter().enumerate() {
        let mut is_empty = true;
        for case in cases.iter_mut() {
            if !patterns.iter().any(|pattern| pattern.covers(&case.name)) {
                continue;
            }
            is_empty = false;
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
            !(is_empty && is_whole),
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
    for GroupRule { group, patterns, .. } in rules.iter_mut().filter(|rule| !rule.states_hidden) {
        let mut hidden = cases.iter().filter(|case| case.hidden);
        group.hidden = hidden.any(|case| patterns.iter().any(|it| it.covers(&case.name)));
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
