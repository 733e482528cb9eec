//! Which cases students see. When in doubt, a case is hidden.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::groups::GroupRule;
use super::names::name_in;
use super::{Case, Suite};
use crate::model::Group;
use crate::model::units::count;

const HIDING_WORDS: [&str; 3] = ["hidden", "secret", "private"];
/// A unit test is often named after what it tests, such as a private method.
const HIDING_WORDS_OF_TESTS: [&str; 1] = ["hidden"];

/// Whether a name has one of `words`, as `hidden_tests`, `myHiddenCase2` and `secrets` have, but not
/// `secretary`.
pub(crate) fn has_word(name: &str, words: &[&str]) -> bool {
    let is_one_word = |&first: &u8, &second: &u8| {
        first.is_ascii_alphabetic()
            && second.is_ascii_alphabetic()
            && !(first.is_ascii_lowercase() && second.is_ascii_uppercase())
    };
    let is_meant = |part: &[u8], word: &str| {
        let Some((start, rest)) = part.split_at_checked(word.len()) else { return false };
        start.eq_ignore_ascii_case(word.as_bytes())
            && ["", "s", "test", "tests", "case", "cases", "testcase", "testcases"]
                .iter()
                .any(|ending| rest.eq_ignore_ascii_case(ending.as_bytes()))
    };
    name.as_bytes().chunk_by(is_one_word).any(|part| words.iter().any(|word| is_meant(part, word)))
}

/// Whether a name such as `hidden` or `secret_tests` says nothing else. That of an assignment, such
/// as `secret_santa`, does.
fn is_only_hiding_word(name: &str) -> bool {
    let mut words =
        name.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    has_word(name, &HIDING_WORDS)
        && words
            .all(|word| has_word(word, &HIDING_WORDS) || has_word(word, &["test", "case", "data"]))
}

pub(crate) fn has_hiding_word(path: &str) -> bool {
    has_word(path, &HIDING_WORDS)
}

impl Suite {
    /// Whether students must not get a file, because of its own name or that of a folder within
    /// the suite.
    pub(crate) fn hides_by_name(&self, file: &Path) -> bool {
        let top = self.names_hide_below.as_ref().filter(|top| file.starts_with(top));
        top.is_some_and(|top| has_word(&name_in(top, file), &HIDING_WORDS))
    }
}

/// Settles what is hidden. A group's `hidden` comes first, then the one `at_top` of `problem.toml`,
/// and then the format's marks and the names below the folder `top`.
pub(crate) fn apply(suite: &mut Suite, top: &Path, at_top: Option<bool>, rules: &[GroupRule]) {
    suite.names_hide_below = (at_top != Some(false)).then(|| top.to_owned());
    let stated = rules.iter().filter_map(|rule| Some((&*rule.group.name, rule.hidden?)));
    let stated = HashMap::<_, _>::from_iter(stated);
    let is_in_hidden_folder =
        top.file_name().is_some_and(|name| is_only_hiding_word(&name.to_string_lossy()));
    let is_hidden = |case: &Case| {
        let groups = || case.groups(&suite.groups);
        // A unit test's parameters are no part of its own name.
        let (name, words) = match &case.tests[..] {
            [_] => (case.name.split('[').next().unwrap_or_default(), &HIDING_WORDS_OF_TESTS[..]),
            _ => (&*case.name, &HIDING_WORDS[..]),
        };
        // `true` is the greater, and so wins.
        let of_groups = groups().filter_map(|name| stated.get(name).copied()).max();
        of_groups.or(at_top).unwrap_or_else(|| {
            case.hidden
                || is_in_hidden_folder
                || has_word(name, words)
                || groups().any(|name| name != case.name && has_word(name, &HIDING_WORDS))
                || case.files().any(|file| suite.hides_by_name(file))
        })
    };
    let hidden = Vec::from_iter(suite.cases.iter().map(is_hidden));
    suite.cases.iter_mut().zip(hidden).for_each(|(case, hidden)| case.hidden = hidden);

    if suite.cases.iter().any(|case| !case.repeats.is_empty()) {
        let hidden = suite.cases.iter().filter(|case| case.hidden);
        let hidden = HashSet::<_>::from_iter(hidden.map(|case| case.name.clone()));
        for case in &mut suite.cases {
            case.hidden |= case.repeats.iter().any(|name| hidden.contains(name));
        }
    }

    // Where `problem.toml` shows or hides a sample, nothing stands in for it.
    let is_stated = |case: &Case| {
        let of_groups = case.groups(&suite.groups).filter_map(|name| stated.get(name).copied());
        of_groups.max().or(at_top).is_some()
    };
    if !suite.stand_ins.is_empty() {
        let open = suite.cases.iter().filter(|case| !is_stated(case));
        let open = open.filter(|case| !case.files().any(|file| suite.hides_by_name(file)));
        let open = HashMap::<_, _>::from_iter(open.map(|case| (&case.name, case)));
        suite.stand_ins.retain_mut(|stand_in| {
            let Some(case) = open.get(&stand_in.name) else { return false };
            (stand_in.group, stand_in.other_groups) = (case.group, case.other_groups.clone());
            true
        });
    }

    let shown = suite.cases.iter().filter(|case| !case.hidden);
    let open: HashSet<&str> = shown.flat_map(|case| case.groups(&suite.groups)).collect();
    let open = open.into_iter().map(str::to_owned).collect();
    hide_groups(&mut suite.groups, &open);
}

/// A group is hidden if all its cases are.
fn hide_groups(groups: &mut [Group], open: &HashSet<String>) {
    for group in groups {
        group.hidden = !open.contains(&group.name);
        hide_groups(&mut group.subgroups, open);
    }
}

/// Returns a sentence for the teacher, who may have meant to show more or fewer of the cases.
pub(crate) fn what_students_see(seen: usize, total: usize) -> String {
    let cases = count(total, "case");
    match seen {
        0 => {
            format!("Students will see 0 of {cases}; `hidden = false` in problem.toml shows them.")
        }
        _ if seen == total => format!(
            "Students will see {seen} of {cases}; to hide some, put them in a folder called hidden."
        ),
        _ => format!("Students will see {seen} of {cases}."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_hide() {
        let hiding =
            "hidden a/Secret/1 hidden_tests 2-private.in myHiddenCase HIDDEN3 secrets hiddentests";
        assert!(hiding.split(' ').all(|name| has_word(name, &HIDING_WORDS)));
        let others = "secretary privateer unhidden secretion hid/den 1 é";
        assert!(!others.split(' ').any(|name| has_word(name, &HIDING_WORDS)));
    }
}
