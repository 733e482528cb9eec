//! Putting cases into groups.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::Case;
use super::pattern::Pattern;
use crate::files::nearest;
use crate::model::{Group, Scoring};

/// A `[[group]]` table.
pub(crate) struct GroupRule {
    pub group: Group,
    /// Its key `hidden`, if it has one.
    pub hidden: Option<bool>,
    pub patterns: Vec<Pattern>,
    /// The file and line, for messages.
    pub place: String,
}

/// Returns the indexes of each rule's cases, in order. A pattern is tried only on the names that
/// start as it does, since there may be thousands of both.
fn members(rules: &[GroupRule], cases: &[Case], root: &Path) -> Vec<Vec<usize>> {
    // A unit test's name lacks its folder, which a group may go by.
    let with_folder = |(case, index): (&Case, usize)| {
        let folder = case.tests.first().and(case.path().parent())?.strip_prefix(root).ok()?;
        Some((format!("{}/{}", folder.to_str()?, case.name), index))
    };
    let paths = Vec::from_iter(cases.iter().zip(0..).filter_map(with_folder));
    let mut names = Vec::from_iter(cases.iter().map(|case| case.name.as_str()).zip(0..));
    names.extend(paths.iter().map(|(path, index)| (path.as_str(), *index)));
    names.sort_unstable();
    let of_rule = |rule: &GroupRule| {
        let mut members = Vec::new();
        for pattern in &rule.patterns {
            let start = pattern.fixed_start();
            let later = &names[names.partition_point(|&(name, _)| name < start)..];
            let candidates = later.iter().take_while(|(name, _)| name.starts_with(start));
            members.extend(candidates.filter(|(name, _)| pattern.covers(name)).map(|row| row.1));
        }
        members.sort_unstable();
        members.dedup();
        members
    };
    rules.iter().map(of_rule).collect()
}

/// A group may be empty only if `cases` are not the whole suite.
pub(crate) fn assign(
    rules: &[GroupRule],
    cases: &mut [Case],
    root: &Path,
    is_whole: bool,
) -> Result<Vec<Group>> {
    check_requires(rules)?;
    for case in &mut *cases {
        (case.group, case.other_groups, case.points) = (None, Default::default(), None);
    }
    let members = members(rules, cases, root);
    for (index, (GroupRule { group, place, .. }, members)) in rules.iter().zip(members).enumerate()
    {
        members.iter().for_each(|&member| cases[member].join(index, group));
        ensure!(
            !(members.is_empty() && is_whole),
            "{place}: the group {:?} is empty; its `name` must be a folder of the suite, \
             or its `cases` a glob over names like {:?}",
            group.name,
            cases.first().map_or("1", |case| &case.name)
        );
    }
    Ok(rules.iter().map(|rule| rule.group.clone()).collect())
}

fn check_requires(rules: &[GroupRule]) -> Result<()> {
    let names = Vec::from_iter(rules.iter().map(|rule| rule.group.name.as_str()));
    let known: HashSet<&str> = names.iter().copied().collect();
    for GroupRule { group, place, .. } in rules {
        if let Some(name) = group.requires.iter().find(|name| !known.contains(name.as_str())) {
            bail!(
                "{place}: the group {:?} requires {name:?}, which is no group; the nearest is {:?}",
                group.name,
                nearest(name, &names)
            );
        }
    }
    Ok(())
}

/// Makes a group of each case that has points and no group, and drops the groups without a case.
pub(crate) fn settle(groups: &mut Vec<Group>, cases: &mut [Case]) {
    for case in cases.iter_mut().filter(|case| case.group.is_none()) {
        let Some(points) = case.points.filter(|&points| points > 0.0) else { continue };
        case.group = Some(groups.len());
        groups.push(Group {
            name: case.name.to_string(),
            points,
            scoring: Scoring::Each,
            ..Group::default()
        });
    }
    drop_empty(groups, cases);
}

pub(crate) fn drop_empty(groups: &mut Vec<Group>, cases: &mut [Case]) {
    fn keep(groups: &mut Vec<Group>, used: &HashSet<String>) {
        groups.retain(|group| used.contains(&group.name));
        groups.iter_mut().for_each(|group| keep(&mut group.subgroups, used));
    }
    let used: HashSet<&str> = cases.iter().flat_map(|case| case.groups(groups)).collect();
    let used: HashSet<String> = used.into_iter().map(str::to_owned).collect();
    let kept =
        Vec::from_iter((0..groups.len()).filter(|&index| used.contains(&groups[index].name)));
    for case in cases {
        case.group = case.group.and_then(|group| kept.binary_search(&group).ok());
    }
    keep(groups, &used);
}
