//! Testsets: their limits, tests, generators' commands and groups.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Error, Result, bail, ensure};

use super::xml::{Element, all, attribute, source, text};
use crate::formats::contest::{Draft, Package, unsupported};
use crate::formats::plain::case_name;
use crate::model::units::{parse_duration, parse_size};
use crate::model::{Formula, Group, Scoring};
use crate::settings::values::parse_amount;
use crate::settings::{Layer, ProgramSpec};
use crate::suite::{Case, CaseRules, Generation, Source};

/// The testset that gives the score.
const MAIN: &str = "tests";

pub(super) struct PolygonTest<'a> {
    element: Element<'a>,
    pub name: String,
    pub group: Option<&'a str>,
    input: String,
    answer: Option<String>,
    points: Option<f64>,
}

pub(super) fn tests(testset: Element<'_>) -> Result<Vec<PolygonTest<'_>>> {
    let (inputs, answers) =
        (text(testset, "input-path-pattern")?, text(testset, "answer-path-pattern").ok());
    let elements = all(testset, "tests/test");
    if let Ok(count) = text(testset, "test-count") {
        let listed = elements.len();
        ensure!(count.parse() == Ok(listed), "<test-count> is {count}, but {listed} are listed");
    }
    let test = |(number, element)| {
        let input = numbered(inputs, number)?;
        Ok(PolygonTest {
            element,
            name: case_name(&input),
            group: element.attribute("group").filter(|name| !name.is_empty()),
            input,
            answer: answers.map(|pattern| numbered(pattern, number)).transpose()?,
            points: points(element)?,
        })
    };
    (1..).zip(elements).map(test).collect()
}

/// Fills in a pattern like `tests/%02d.a`.
fn numbered(pattern: &str, number: usize) -> Result<String> {
    let filled = pattern.split_once('%').and_then(|(before, rest)| {
        let (width, after) = rest.split_once('d')?;
        let width = if width.is_empty() { 0 } else { width.parse::<u8>().ok()?.into() };
        Some(format!("{before}{number:0width$}{after}"))
    });
    filled.with_context(|| format!("the pattern {pattern:?} lacks a number like %02d"))
}

fn points(element: Element<'_>) -> Result<Option<f64>> {
    element.attribute("points").map(parse_amount).transpose().map_err(Error::msg).context("points")
}

pub(super) fn add(
    package: &Package,
    problem: Element<'_>,
    judging: Element<'_>,
    stated: &Layer,
    draft: &mut Draft,
) -> Result<()> {
    let is_percent = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
    let mut testsets = all(judging, "testset");
    testsets.sort_by_key(|testset| testset.attribute("name") != Some(MAIN));
    for (index, testset) in testsets.into_iter().enumerate() {
        let (name, is_scored) = (attribute(testset, "name")?, index == 0);
        let mut tests = tests(testset)?;
        if tests.is_empty() {
            continue;
        }
        let time = parse_duration(&format!("{}ms", text(testset, "time-limit")?));
        let time = time.map_err(Error::msg).context("<time-limit>")?;
        let memory = parse_size(&format!("{}b", text(testset, "memory-limit")?));
        let memory = memory.map_err(Error::msg).context("<memory-limit>")?;
        let settings = &mut draft.suite.settings;
        if *settings.memory_limit.get_or_insert(memory) != memory && stated.memory_limit.is_none() {
            bail!(unsupported("a memory limit for each testset, unless -m sets one,"));
        }
        let time_limit = (*settings.time_limit.get_or_insert(time) != time).then_some(time);
        add_steps(package, problem, &tests, draft)?;

        let has_points = tests.iter().map(|test| test.element).chain(all(testset, "groups/group"));
        let has_points = has_points.into_iter().any(|element| element.has_attribute("points"));
        let of_groups = points_of_groups(testset, &tests)?;
        let Layer { checker, interactor, .. } = &draft.suite.settings;
        // Every test is worth 0, and the checker alone says what a program earns.
        let is_unbounded = is_scored
            && has_points
            && !is_percent
            && of_groups.is_empty()
            && checker.iter().chain(interactor).any(super::may_give_points);
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for test in &mut tests {
            let input = package.path(&test.input)?;
            let answer = test.answer.as_deref().map(|name| package.path(name)).transpose()?;
            let answer = answer.and_then(|answer| draft.answer(&input, answer));
            let case = Case {
                hidden: test.element.attribute("sample") != Some("true"),
                points: test.points.filter(|_| is_scored),
                ..Case::new(test.name.clone(), Source::File(input), answer)
            };
            let full_score = match test.points {
                _ if is_percent => Some(100.0),
                Some(points) if points > 0.0 => Some(points),
                // A group's points may all stand on one of its tests.
                _ if has_points => test.group.and_then(|name| of_groups.get(&Some(name)).copied()),
                _ => Some(1.0),
            };
            let mut arguments = vec!["--testset".to_owned(), name.to_owned()];
            arguments
                .extend(test.group.iter().flat_map(|group| ["--group", group]).map(str::to_owned));
            let rules = CaseRules {
                time_limit,
                full_score,
                checker_gives_points: is_unbounded,
                ..draft.suite.validating_with(arguments)
            };
            let index = draft.add_case(case, rules)?;
            test.group.iter().for_each(|&group| members.entry(group).or_default().push(index));
        }
        if is_unbounded {
            add_open_group(draft)?;
        } else if is_scored && has_points {
            add_groups(testset, members, is_percent, draft)?;
        }
    }
    Ok(())
}

/// Returns what each group is worth, and what the tests in none are, where that is anything.
fn points_of_groups<'a>(
    testset: Element<'a>,
    tests: &[PolygonTest<'a>],
) -> Result<HashMap<Option<&'a str>, f64>> {
    let mut worth = HashMap::new();
    for test in tests {
        *worth.entry(test.group).or_default() += test.points.unwrap_or(0.0);
    }
    for group in all(testset, "groups/group") {
        let own = points(group)?.filter(|&points| points > 0.0);
        worth.extend(own.map(|points| (group.attribute("name"), points)));
    }
    worth.retain(|_, points| *points > 0.0);
    Ok(worth)
}

/// Makes one group that earns whatever the checker gives.
fn add_open_group(draft: &mut Draft) -> Result<()> {
    let warning = "its tests have no points, so the checker's are added up; scores are shown out \
                   of 100 and may exceed that";
    draft.warnings.push(warning.to_owned());
    let (name, formula) = (MAIN.to_owned(), Some(Formula::default()));
    let members = Vec::from_iter(0..draft.suite.cases.len());
    draft.add_group(Group { name, points: 100.0, formula, ..Group::default() }, &members)
}

fn add_groups(
    testset: Element<'_>,
    mut members: BTreeMap<&str, Vec<usize>>,
    is_percent: bool,
    draft: &mut Draft,
) -> Result<()> {
    let sum = |draft: &Draft, members: &[usize]| {
        members.iter().filter_map(|&index| draft.suite.cases[index].points).fold(0.0, |a, b| a + b)
    };
    for element in all(testset, "groups/group") {
        let name = attribute(element, "name")?;
        let members = members.remove(name).unwrap_or_default();
        let scoring = match element.attribute("points-policy") {
            Some("complete-group") if is_percent => Scoring::Min,
            Some("complete-group") => Scoring::All,
            Some("each-test") | None => Scoring::Each,
            Some(other) => bail!(unsupported(format!("the points-policy {other}"))),
        };
        let (of_tests, own) =
            (sum(draft, &members), points(element)?.filter(|&number| number > 0.0));
        let points =
            own.filter(|_| scoring != Scoring::Each || of_tests == 0.0).unwrap_or(of_tests);
        if of_tests > 0.0 {
            // A test without points must not weigh 1 beside the others.
            members
                .iter()
                .for_each(|&index| _ = draft.suite.cases[index].points.get_or_insert(0.0));
        }
        let requires = all(element, "dependencies/dependency").into_iter();
        let requires = requires.map(|node| Ok(attribute(node, "group")?.to_owned()));
        let (name, requires) = (name.to_owned(), requires.collect::<Result<_>>()?);
        draft.add_group(Group { name, points, scoring, requires, ..Group::default() }, &members)?;
    }
    for (name, members) in members {
        let (name, points) = (name.to_owned(), sum(draft, &members));
        members.iter().for_each(|&index| _ = draft.suite.cases[index].points.get_or_insert(0.0));
        let group = Group { name, points, scoring: Scoring::Each, ..Group::default() };
        draft.add_group(group, &members)?;
    }
    Ok(())
}

/// Adds a step for each command. One command may write several tests, each as a file.
fn add_steps(
    package: &Package,
    problem: Element<'_>,
    tests: &[PolygonTest<'_>],
    draft: &mut Draft,
) -> Result<()> {
    let sources = all(problem, "files/executables/executable").into_iter().map(source);
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let mut commands: Vec<(&str, Vec<_>)> = Vec::new();
    let mut writers = HashMap::new();
    for test in tests {
        let Some(command) = test.element.attribute("cmd") else { continue };
        let made = (test.element.attribute("from-file"), package.path(&test.input)?);
        let writer = made.0.map(|_| *writers.entry(command).or_insert(commands.len()));
        match writer.and_then(|index| commands.get_mut(index)) {
            Some((_, files)) => files.push(made),
            None => commands.push((command, vec![made])),
        }
    }
    for (command, mut files) in commands {
        let mut arguments = match command.contains('"').then(|| shlex::split(command)).flatten() {
            Some(words) => words,
            None => command.split_whitespace().map(str::to_owned).collect(),
        };
        ensure!(!arguments.is_empty(), "a <test> has an empty cmd");
        let name = arguments.remove(0);
        let is_called = |source: &&&str| Path::new(source).file_stem() == Some(name.as_ref());
        // A full package needs no generator, and a standard one is refused for its missing input.
        let Some(Ok(path)) = sources.iter().find(is_called).map(|name| package.file(name)) else {
            continue;
        };
        let program = ProgramSpec::Path(path);
        draft.add_step(match files[0].0 {
            None => Generation::Printed { program, arguments, input: files.remove(0).1 },
            Some(_) => {
                let inputs =
                    files.into_iter().filter_map(|(name, file)| Some((name?.to_owned(), file)));
                Generation::Written { program, arguments, inputs: inputs.collect() }
            }
        });
    }
    Ok(())
}
