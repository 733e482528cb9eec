//! A package's `data/`: which folder each case goes to, and how the folders are graded.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::validators::OutputValidator;
use super::{Names, TARGET, quote};
use crate::export::tree::{Item, Tree};
use crate::export::{comparison, inexpressible};
use crate::judge::Problem;
use crate::model::summary::gather;
use crate::model::{Mode, Scoring};
use crate::suite::Case;

const SAMPLE: &str = "data/sample";
const SECRET: &str = "data/secret";

pub(super) struct Layout<'a> {
    pub is_scored: bool,
    pub folders: Vec<Folder<'a>>,
}

pub(super) struct Folder<'a> {
    path: String,
    pub cases: Vec<&'a Case>,
    pub scoring: Scoring,
    points: f64,
}

impl<'a> Folder<'a> {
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

impl<'a> Layout<'a> {
    /// Visible cases that earn nothing are the samples, if others remain to be the secret ones.
    pub(super) fn of_suite(problem: &'a Problem) -> Result<Self> {
        let suite = &problem.suite;
        let points = |case: &Case| case.group.map_or(0.0, |group| suite.groups[group].points);
        let (samples, secret): (Vec<_>, Vec<_>) =
            suite.cases.iter().partition(|case| !case.hidden && points(case) == 0.0);
        if secret.is_empty() {
            return Ok(Self::of_cases(&samples));
        }
        let mut layout = Self::of_cases(&secret);
        if !suite.groups.is_empty() {
            layout = Self { is_scored: true, folders: scored_folders(problem, &secret)? };
        }
        layout
            .folders
            .extend((!samples.is_empty()).then(|| Folder::unscored(SAMPLE.into(), samples)));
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
            Folder::unscored(path(number), cases.clone())
        });
        Self { is_scored: false, folders: folders.collect() }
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
            false => tree.add(format!("{folder}/testdata.yaml"), Item::text(text)),
        };
        if self.is_scored {
            let most: f64 = self.folders.iter().map(Folder::most).sum();
            let grading =
                |flags| format!("on_reject: continue\ngrader_flags: {flags}\nrange: 0 {most}\n");
            add_yaml("data", grading("sum ignore_sample"))?;
            add_yaml(SECRET, grading("sum always_accept"))?;
        }
        for folder in &self.folders {
            let grading = if self.is_scored { folder.grading() } else { String::new() };
            add_yaml(&folder.path, grading + &flags(folder, problem, validator)?)?;
        }
        self.folders.iter().try_for_each(|folder| write_cases(folder, problem, tree))
    }
}

fn scored_folders<'a>(problem: &Problem, cases: &[&'a Case]) -> Result<Vec<Folder<'a>>> {
    let (groups, mut names, mut folders) = (&problem.suite.groups, Names::default(), Vec::new());
    let total: f64 = groups.iter().map(|group| group.points).sum();
    let scale =
        problem.settings.points.filter(|_| total > 0.0).map_or(1.0, |points| points / total);
    let mut path =
        |name: &str| format!("{SECRET}/{}", names.unique(name.trim_start_matches("secret/"), ""));
    for (index, group) in groups.iter().enumerate() {
        let members =
            Vec::from_iter(cases.iter().copied().filter(|case| case.group == Some(index)));
        if !members.is_empty() {
            let (scoring, points) = (group.scoring, group.points * scale);
            folders.push(Folder { path: path(&group.name), cases: members, scoring, points });
        }
    }
    let rest = Vec::from_iter(cases.iter().copied().filter(|case| case.group.is_none()));
    folders.extend((!rest.is_empty()).then(|| Folder::unscored(path("unscored"), rest)));
    Ok(folders)
}

/// Returns the lines of YAML with the validators' flags, which all cases of a folder must share.
fn flags(folder: &Folder<'_>, problem: &Problem, validator: &OutputValidator) -> Result<String> {
    let mut found = BTreeSet::new();
    for index in BTreeSet::from_iter(folder.cases.iter().map(|case| case.rules)) {
        let own = &problem.suite.rules[index].validator_arguments;
        let mut for_inputs = BTreeSet::from_iter(own.values().cloned());
        if for_inputs.len() > 1 {
            return Err(inexpressible(TARGET, "arguments that differ between input validators"));
        }
        let keys = [
            ("input_validator_flags", for_inputs.pop_first().unwrap_or_default()),
            ("output_validator_flags", validator.flags(problem, folder, index)?),
        ];
        let mut lines = String::new();
        for (key, words) in keys.iter().filter(|(_, words)| !words.is_empty()) {
            if let Some(word) =
                words.iter().find(|it| it.is_empty() || it.contains(char::is_whitespace))
            {
                return Err(inexpressible(
                    TARGET,
                    &format!("the argument {word:?}, which is no single word"),
                ));
            }
            lines += &format!("{key}: {}\n", quote(&words.join(" ")));
        }
        found.insert(lines);
    }
    match found.pop_first() {
        Some(lines) if found.is_empty() => Ok(lines),
        _ => Err(inexpressible(
            TARGET,
            &format!("cases in {} that are judged differently", folder.path),
        )),
    }
}

fn write_cases(folder: &Folder<'_>, problem: &Problem, tree: &mut Tree) -> Result<()> {
    // The folders that all the names start with say nothing here.
    let first = Path::new(&folder.cases[0].name).ancestors().skip(1);
    let mut shared =
        first.filter(|it| folder.cases.iter().all(|case| Path::new(&case.name).starts_with(it)));
    let (shared, mut names) = (shared.next().unwrap_or(Path::new("")), Names::default());
    let is_exact = comparison(problem, folder.cases[0].rules)?.mode == Mode::Exact;
    for case in &folder.cases {
        let name = names.unique(&Path::new(&case.name).strip_prefix(shared)?.to_string_lossy(), "");
        let raw_answer = is_exact || problem.suite.rules[case.rules].raw_answer;
        for (extension, source, is_raw) in [
            ("in", case.invocation.stdin.as_ref(), problem.settings.raw_input),
            ("ans", case.answer(), raw_answer),
        ] {
            let item = source.map_or(Item::text(""), Item::of);
            tree.add(
                format!("{}/{name}.{extension}", folder.path),
                if is_raw { item } else { item.cleaned() },
            )?;
        }
    }
    Ok(())
}
