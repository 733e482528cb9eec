//! A package's `data/`: which folder each case goes to, and how the folders are graded.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::validators::OutputValidator;
use super::{PackageNames, quote, refuse};
use crate::commands::export::tree::{Tree, TreeFile};
use crate::judge::Problem;
use crate::model::summary::gather;
use crate::model::{Group, Mode, Scoring};
use crate::suite::Case;

const SAMPLE: &str = "data/sample";
const SECRET: &str = "data/secret";

pub(super) struct DataLayout<'a> {
    pub is_scored: bool,
    pub folders: Vec<ExportedGroup<'a>>,
    /// The folders of groups that require others, each with its most points. Such a folder stops at
    /// a failure in its first subfolder, which holds the required cases again.
    dependent: Vec<(String, f64)>,
}

pub(super) struct ExportedGroup<'a> {
    path: String,
    pub cases: Vec<&'a Case>,
    pub scoring: Scoring,
    points: f64,
}

impl<'a> ExportedGroup<'a> {
    fn unscored(path: String, cases: Vec<&'a Case>) -> Self {
        Self { path, cases, scoring: Scoring::All, points: 0.0 }
    }

    /// Returns what one accepted case scores.
    pub(super) fn accept_score(&self) -> f64 {
        if self.scoring == Scoring::Each {
            self.points / self.cases.len() as f64
        } else {
            self.points
        }
    }

    fn grading(&self) -> String {
        let (on_reject, flags) = match self.scoring {
            Scoring::Each => ("continue", "sum always_accept"),
            Scoring::All | Scoring::Min => ("break", "min"),
        };
        let (each, most) = (self.accept_score(), self.most());
        format!(
            "on_reject: {on_reject}\ngrader_flags: {flags}\naccept_score: {each}\nrange: 0 {most}\n"
        )
    }

    /// The sum of the cases' shares may be a little above the points, and must be within the range.
    fn most(&self) -> f64 {
        let shares = self.cases.iter().map(|_| self.accept_score());
        if self.scoring == Scoring::Each { self.points.max(shares.sum()) } else { self.points }
    }
}

impl<'a> DataLayout<'a> {
    /// Visible cases that are in no group or in one without points are the samples, if others
    /// remain to be the secret ones.
    pub(super) fn of_suite(problem: &'a Problem) -> Result<Self> {
        let suite = &problem.suite;
        let unscored = suite.groups.iter().filter(|group| group.points == 0.0);
        let unscored = HashSet::<&str>::from_iter(unscored.map(|group| &*group.name));
        let is_sample = |case: &&Case| {
            let mut groups = case.groups(&suite.groups);
            !case.hidden && (case.group.is_none() || groups.any(|name| unscored.contains(name)))
        };
        let (samples, secret): (Vec<_>, Vec<_>) = suite.cases.iter().partition(is_sample);
        let mut layout = if unscored.len() < suite.groups.len() {
            Self::scored(problem, &secret)?
        } else if secret.is_empty() {
            return Ok(Self::of_cases(&samples));
        } else {
            Self::of_cases(&secret)
        };
        let samples =
            (!samples.is_empty()).then(|| ExportedGroup::unscored(SAMPLE.into(), samples));
        layout.folders.extend(samples);
        Ok(layout)
    }

    /// Makes the secret data of a pass-fail problem. Only a folder can have flags of its own.
    pub(super) fn of_cases(cases: &[&'a Case]) -> Self {
        let parts = gather(cases.iter().copied(), |case| case.rules, Vec::push);
        let width = parts.len().to_string().len();
        let path = |number| {
            if parts.len() > 1 { format!("{SECRET}/part{number:0width$}") } else { SECRET.into() }
        };
        let folders = parts.iter().zip(1..).map(|((_, cases), number): (&(_, Vec<_>), usize)| {
            ExportedGroup::unscored(path(number), cases.clone())
        });
        Self { is_scored: false, folders: folders.collect(), dependent: Vec::new() }
    }

    /// Makes a folder of each group that has points, and one of the `secret` cases that are in none.
    fn scored(problem: &'a Problem, secret: &[&'a Case]) -> Result<Self> {
        let (suite, mut names) = (&problem.suite, PackageNames::default());
        if let Some(group) = suite.groups.iter().find(|group| group.formula.is_some()) {
            let feature = format!("the formula by which the group {} is scored", group.name);
            return refuse(&feature);
        }
        let scored = Vec::from_iter(suite.groups.iter().filter(|group| group.points > 0.0));
        let total: f64 = scored.iter().map(|group| group.points).sum();
        let scale = problem.settings.points.map_or(1.0, |points| points / total);
        let mut path = |name: &str| {
            format!("{SECRET}/{}", names.unique(name.trim_start_matches("secret/"), ""))
        };
        let is_in = |case: &Case, names: &BTreeSet<&str>| {
            case.groups(&suite.groups).any(|group| names.contains(group))
        };
        let mut members = HashMap::<&str, Vec<usize>>::new();
        for (index, case) in suite.cases.iter().enumerate() {
            case.groups(&suite.groups)
                .for_each(|name| members.entry(name).or_default().push(index));
        }
        let cases_of = |names: BTreeSet<&str>| {
            let indexes = names.iter().filter_map(|name| members.get(name)).flatten();
            Vec::from_iter(BTreeSet::from_iter(indexes).into_iter().map(|&at| &suite.cases[at]))
        };
        let (mut folders, mut dependent) = (Vec::new(), Vec::new());
        for group in &scored {
            let required = cases_of(required_groups(group, &suite.groups));
            for mut folder in folders_of(group, cases_of([&*group.name].into())) {
                (folder.path, folder.points) = (path(&group.name), folder.points * scale);
                if !required.is_empty() {
                    dependent.push((folder.path.clone(), folder.most()));
                    let first = format!("{}/1-required", folder.path);
                    folders.push(ExportedGroup::unscored(first, required.clone()));
                    folder.path += "/2-own";
                }
                folders.push(folder);
            }
        }
        let scored = BTreeSet::from_iter(scored.iter().map(|group| &*group.name));
        let rest = Vec::from_iter(secret.iter().copied().filter(|case| !is_in(case, &scored)));
        folders.extend((!rest.is_empty()).then(|| ExportedGroup::unscored(path("unscored"), rest)));
        Ok(Self { is_scored: true, folders, dependent })
    }

    pub(super) fn samples(&self) -> usize {
        self.folders.iter().find(|folder| folder.path == SAMPLE).map_or(0, |own| own.cases.len())
    }

    pub(super) fn cases(&self) -> impl Iterator<Item = &'a Case> {
        self.folders.iter().flat_map(|folder| folder.cases.iter().copied())
    }

    pub(super) fn write(
        &self,
        problem: &Problem,
        validator: &OutputValidator,
        tree: &mut Tree,
    ) -> Result<()> {
        let mut add_yaml = |folder: &str, text: String| match text.is_empty() {
            true => Ok(()),
            false => tree.add(format!("{folder}/testdata.yaml"), TreeFile::text(text)),
        };
        if self.is_scored {
            let most: f64 = self.folders.iter().map(ExportedGroup::most).sum();
            let grading =
                |flags| format!("on_reject: continue\ngrader_flags: {flags}\nrange: 0 {most}\n");
            add_yaml("data", grading("sum ignore_sample"))?;
            add_yaml(SECRET, grading("sum always_accept"))?;
        }
        for (path, most) in &self.dependent {
            add_yaml(path, format!("on_reject: break\ngrader_flags: sum\nrange: 0 {most}\n"))?;
        }
        for folder in &self.folders {
            let grading = if self.is_scored { folder.grading() } else { String::new() };
            add_yaml(&folder.path, grading + &flags(folder, problem, validator)?)?;
        }
        self.folders.iter().try_for_each(|folder| write_cases(folder, problem, tree))
    }
}

/// Returns the groups that `group` requires, and those that they require in turn.
fn required_groups<'a>(group: &'a Group, all: &'a [Group]) -> BTreeSet<&'a str> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(&group.requires));
    while let Some(name) = pending.pop() {
        if found.insert(name.as_str()) {
            pending.extend(
                all.iter().filter(|group| group.name == *name).flat_map(|group| &group.requires),
            );
        }
    }
    found
}

/// Returns a group's folders, without paths. A folder's cases are all worth the same, so cases of
/// different weights make several.
fn folders_of<'a>(group: &Group, cases: Vec<&'a Case>) -> Vec<ExportedGroup<'a>> {
    let weight = |cases: &[&Case]| cases.iter().map(|case| case.points.unwrap_or(1.0)).sum::<f64>();
    let folder =
        |cases, scoring, points| ExportedGroup { path: String::new(), cases, scoring, points };
    match (group.scoring, weight(&cases)) {
        (Scoring::Each, 0.0) => vec![folder(cases, Scoring::Min, group.points)],
        (Scoring::Each, all) => {
            let alike: Vec<(_, Vec<_>)> =
                gather(cases, |case| case.points.map(f64::to_bits), Vec::push);
            let part = |(_, cases): (_, Vec<_>)| {
                let points = group.points * (weight(&cases) / all);
                folder(cases, Scoring::Each, points)
            };
            alike.into_iter().map(part).collect()
        }
        (scoring, _) => vec![folder(cases, scoring, group.points)],
    }
}

/// Returns the lines of YAML with the validators' flags, which all cases of a folder must share.
fn flags(
    folder: &ExportedGroup<'_>,
    problem: &Problem,
    validator: &OutputValidator,
) -> Result<String> {
    let mut found = BTreeSet::new();
    for index in BTreeSet::from_iter(folder.cases.iter().map(|case| case.rules)) {
        let own = &problem.suite.rules[index].validator_arguments;
        let mut for_inputs = BTreeSet::from_iter(own.values().flatten().cloned());
        if for_inputs.len() > 1 {
            return refuse("arguments that differ between input validators");
        }
        let keys = [
            ("input_validator_flags", for_inputs.pop_first().unwrap_or_default()),
            ("output_validator_flags", validator.flags(problem, folder, index)),
        ];
        let mut lines = String::new();
        for (key, words) in keys.iter().filter(|(_, words)| !words.is_empty()) {
            let is_no_word = |word: &&String| word.is_empty() || word.contains(char::is_whitespace);
            if let Some(word) = words.iter().find(is_no_word) {
                return refuse(&format!("the argument {word:?}, which is no single word"));
            }
            lines += &format!("{key}: {}\n", quote(&words.join(" ")));
        }
        found.insert(lines);
    }
    match found.pop_first() {
        Some(lines) if found.is_empty() => Ok(lines),
        _ => refuse(&format!("cases in {} that are judged differently", folder.path)),
    }
}

fn write_cases(folder: &ExportedGroup<'_>, problem: &Problem, tree: &mut Tree) -> Result<()> {
    // The folders that all the names start with say nothing here.
    let first = Path::new(&folder.cases[0].name).ancestors().skip(1);
    let mut shared = first
        .filter(|path| folder.cases.iter().all(|case| Path::new(&case.name).starts_with(path)));
    let (shared, mut names) = (shared.next().unwrap_or(Path::new("")), PackageNames::default());
    let is_exact = problem.comparisons[folder.cases[0].rules].mode == Mode::Exact;
    for case in &folder.cases {
        let name = names.unique(&Path::new(&case.name).strip_prefix(shared)?.to_string_lossy(), "");
        let raw_answer = is_exact || problem.suite.rules[case.rules].raw_answer;
        for (extension, source, is_raw) in [
            ("in", case.invocation.stdin.as_ref(), !problem.cleans_input(case.rules)),
            ("ans", case.answer(), raw_answer),
        ] {
            let item = source.map_or(TreeFile::text(""), TreeFile::of);
            let item = if is_raw { item } else { item.cleaned() };
            tree.add(format!("{}/{name}.{extension}", folder.path), item)?;
        }
    }
    Ok(())
}
