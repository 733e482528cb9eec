//! A handout's `[[group]]` tables.

use std::collections::{HashMap, HashSet};

use toml::Table;

use super::{MOST_NAMES, cases};
use crate::commands::export::settings_file::{Keys, choice};
use crate::judge::Problem;
use crate::model::units::abridged_list;
use crate::model::{Group, Scoring};
use crate::suite::Case;

/// Returns the visible groups that hold any of `cases`, and lists what of their scoring is lost.
pub(super) fn tables(problem: &Problem, cases: &[&Case], left_out: &mut Vec<String>) -> Vec<Table> {
    let all = &problem.suite.groups;
    let mut by_group = HashMap::<&str, Vec<&Case>>::new();
    for &case in cases {
        case.groups(all).for_each(|name| by_group.entry(name).or_default().push(case));
    }
    // A part of a group is not worth its points.
    let hidden = problem.suite.cases.iter().filter(|case| case.hidden);
    let partly_hidden: HashSet<_> = hidden.flat_map(|case| case.groups(all)).collect();
    let with_members = all.iter().filter(|group| !partly_hidden.contains(&*group.name));
    let with_members =
        with_members.map(|group| (group, by_group.remove(&*group.name).unwrap_or_default()));
    let (kept, lost): (Vec<_>, Vec<_>) = with_members
        .filter(|(_, members)| !members.is_empty())
        .partition(|(group, members)| can_be_stated(group, members));
    if !lost.is_empty() {
        let names = abridged_list(lost.iter().map(|(group, _)| &group.name), MOST_NAMES);
        left_out.push(format!("the points of {names}, whose scoring no problem.toml can state"));
    }
    let kept_names: HashSet<_> = kept.iter().map(|(group, _)| &group.name).collect();
    let mut tables = Vec::new();
    for (group, members) in &kept {
        let is_kept = |name: &String| kept_names.contains(name);
        let (required, absent): (Vec<_>, Vec<_>) =
            group.requires.iter().cloned().partition(is_kept);
        if !absent.is_empty() {
            left_out.push(format!("that the group {} requires {}", group.name, absent.join(", ")));
        }
        let names = Vec::from_iter(members.iter().map(|case| globset::escape(&cases::stem(case))));
        let mut keys = Keys::default();
        keys.set("name", Some(&*group.name)).set("cases", Some(names));
        keys.set("points", Some(group.points)).set("scoring", choice(group.scoring));
        keys.set("requires", Some(required).filter(|names| !names.is_empty()));
        tables.push(keys.0);
    }
    tables
}

fn can_be_stated(group: &Group, members: &[&Case]) -> bool {
    let weigh_alike = members.iter().all(|case| case.points == members[0].points);
    group.formula.is_none() && (weigh_alike || group.scoring != Scoring::Each)
}
