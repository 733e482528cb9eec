//! GitHub Classroom's tests: shell lines that run in a student's repository.

mod commands;
mod needs;
mod pytest;
mod teachers_files;
mod tests_file;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::commands::{Omitted, lasting_part, offline};
use self::tests_file::{GRADERS, Step, Test, read_json, read_workflow};
use super::course::{self, case_name, give_points, quoted, read_answers};
use super::{FolderFormat, Loading, suite_of};
use crate::model::units::abridged_list;
use crate::model::{ExitRule, Script};
use crate::settings::Layer;
use crate::suite::origin::Origin;
use crate::suite::{Case, CaseRules, Source, Suite};
use crate::text::visible;

pub(super) const FORMAT: FolderFormat = FolderFormat {
    name: "classroom",
    files: &[WORKFLOW],
    detect: |folder| file_in(folder).is_some() && !course::holds_plain_cases(folder),
    load,
};

const JSON: &str = ".github/classroom/autograding.json";
const WORKFLOW: &str = ".github/workflows/classroom.yml";

/// A workflow that has graders wins, since GitHub then never reads the older file.
pub(super) fn file_in(folder: &Path) -> Option<PathBuf> {
    let (workflow, json) = (folder.join(WORKFLOW), folder.join(JSON));
    let has_graders = GRADERS.iter().any(|grader| mentions(&workflow, grader));
    if has_graders { Some(workflow) } else { json.is_file().then_some(json) }
}

fn mentions(workflow: &Path, action: &str) -> bool {
    let is_use = |line: &str| line.contains(action) && !line.trim_start().starts_with('#');
    workflow.is_file() && read_answers(workflow, "").is_ok_and(|text| text.lines().any(is_use))
}

fn load(loading: &mut Loading<'_>) -> Result<Suite> {
    let folder = course::folder_of(loading);
    let Loading { origin, stated, warnings, .. } = loading;
    let file = file_in(&folder).with_context(|| {
        format!("{} has neither {JSON} nor a {WORKFLOW} with graders", origin.show(&folder))
    })?;
    let shown = origin.show(&file);
    let files = teachers_files::list(origin, &folder)?;
    let mut plan = Plan::default();
    for step in read_steps(origin, &folder, &file)? {
        let added = match step {
            Step::Pytest(whole) => pytest::tests(origin, &folder, &files, warnings)
                .and_then(|names| plan.add_pytest(&whole, &names)),
            step => plan.add(step),
        };
        added.with_context(|| shown.clone())?;
    }
    ensure!(!plan.cases.is_empty(), "{shown} has no test");

    let lines = Vec::from_iter(plan.lines.iter().map(String::as_str));
    let mut teachers = teachers_files::choose(&folder, &files, &lines);
    let is_settled = |file: &PathBuf| {
        stated.files.iter().flatten().any(|given| folder.join(file).starts_with(given))
    };
    teachers.unclear.retain(|file| !is_settled(file));
    if !teachers.unclear.is_empty() {
        warnings.push(format!(
            "students' own copies are used of {}; name any that is part of the tests in `files` \
             in a problem.toml",
            origin.show_some(teachers.unclear.iter().map(|file| folder.join(file)))
        ));
    }
    let needs = needs::of(&folder, &lines, &teachers.tests);
    let given =
        Vec::from_iter(teachers.tests.iter().map(|it| (it.clone(), plan.source(&folder, it))));
    if !plan.relied_on.is_empty() {
        warnings.push(format!(
            "{shown}: not run, for want of the network or sudo: {}; \
             see to it that this machine has what the tests need",
            abridged_list(plan.relied_on.iter().map(|it| format!("`{}`", visible(it))), 20)
        ));
    }
    for case in &mut plan.cases {
        case.invocation.script.iter_mut().for_each(|script| script.needs.clone_from(&needs));
        case.invocation.files.extend_from_slice(&given);
    }
    let settings = Layer { as_submitted: true, raw_input: Some(true), ..Layer::default() };
    let mut suite = suite_of(plan.cases, settings);
    suite.rules.extend(plan.rules);
    if plan.points.iter().any(|&points| points > 0.0) {
        give_points(&mut suite, plan.points);
    }
    Ok(suite)
}

fn read_steps(origin: &Origin, folder: &Path, file: &Path) -> Result<Vec<Step>> {
    let read = |name: &str, parse: &dyn Fn(&str) -> Result<Vec<Step>>| {
        let shown = origin.show(&folder.join(name));
        parse(&read_answers(&folder.join(name), &shown)?).context(shown)
    };
    let of_json = || read(JSON, &read_json);
    if file.ends_with(WORKFLOW) || mentions(&folder.join(WORKFLOW), "education/autograding@") {
        return read(WORKFLOW, &|text| read_workflow(text, of_json));
    }
    of_json()
}

/// Classroom runs its tests one after another in one folder. Here each has a folder of its own, and
/// first repeats the earlier steps that may have left something for it.
#[derive(Default)]
struct Plan {
    cases: Vec<Case>,
    /// One for each case, as are the points.
    rules: Vec<CaseRules>,
    points: Vec<f64>,
    /// The commands that the next test repeats.
    earlier: Vec<String>,
    /// What has been left out so far in this job.
    omitted: Vec<Omitted>,
    /// What was left out before some test.
    relied_on: Vec<String>,
    /// Every shell line, as it is written.
    lines: Vec<String>,
    /// Those of them whose ending is a test's.
    judging_lines: Vec<String>,
}

impl Plan {
    fn add(&mut self, step: Step) -> Result<()> {
        match step {
            Step::NewJob => (self.earlier, self.omitted) = Default::default(),
            Step::Shell(lines) => {
                let lines = self.offline(&lines);
                self.remember(format!("bash -ec {}", quoted(&lines)));
            }
            Step::Foreign(text) => {
                self.omitted.push(Omitted { text, only_installs: false, is_last: true });
            }
            Step::Test(test) | Step::Pytest(test) => self.add_test(test)?,
        }
        Ok(())
    }

    fn add_pytest(&mut self, whole: &Test, names: &[String]) -> Result<()> {
        // This grader brings pytest itself, and goes on after a setup that fails.
        let setup = self.offline(&whole.setup);
        if does_something(&setup) {
            self.remember(in_shell(&setup));
        }
        names.iter().try_for_each(|name| {
            self.add_test(Test {
                name: name.split_once("::").unwrap_or_default().1.to_owned(),
                setup: String::new(),
                command: format!("python3 -m pytest -q \"{}\"", escaped(name)),
                points: whole.points / names.len() as f64,
                ..whole.clone()
            })
        })
    }

    fn add_test(&mut self, test: Test) -> Result<()> {
        let name = case_name(self.cases.len() + 1, &test.name);
        // To leave such a command out would pass the test without trying it.
        let mut omitted = offline(&test.command).1.into_iter();
        if let Some(Omitted { text, .. }) = omitted.find(Omitted::may_be_the_test) {
            bail!(
                "the test `{}` is judged by `{}`, which needs the network or sudo; \
                 remove the test, or move that command to its setup",
                visible(&name),
                visible(&text)
            );
        }
        self.judging_lines.push(test.command.clone());
        let (setup, command) = (self.offline(&test.setup), self.offline(&test.command));
        let setup = does_something(&setup).then(|| in_shell(&setup));
        let repeats_setup = setup.is_some() && self.earlier.last() == setup.as_ref();
        let earlier = &self.earlier[..self.earlier.len() - usize::from(repeats_setup)];
        let mut script = Script {
            setup: format!("rm -f {JSON} {WORKFLOW}\n{}", needs::STAND_INS),
            ..Script::default()
        };
        if !earlier.is_empty() {
            // An earlier step that hangs must leave this test its turn.
            let seconds = test.timeout.as_secs_f64() / 2.0;
            let steps = String::from_iter(earlier.iter().map(|step| format!("$limit {step}\n")));
            script.setup += &format!(
                "\ncommand -v timeout && limit='timeout {seconds}'\n\
                 earlier_steps() {{\n{steps}}} </dev/null >&2"
            );
            script.line += "earlier_steps; ";
        }
        script.line.extend(setup.iter().map(|setup| format!("{setup} </dev/null >&2 && ")));
        script.line += &in_shell(&command);

        let (answer, compare) = test.answer.unzip();
        let text = |text: &str| Source::Text(text.into());
        let mut case = Case::new(name, text(&test.input), answer.as_deref().map(text));
        case.invocation.script = Some(Box::new(script));
        case.expectation.exit = Some(ExitRule::SUCCESS);
        case.rules = self.rules.len() + 1;
        self.cases.push(case);
        self.points.push(test.points);
        self.rules.push(CaseRules {
            comparison: Layer { compare, ..Layer::default() },
            time_limit: Some(test.timeout),
            ..CaseRules::default()
        });
        for Omitted { text, .. } in &self.omitted {
            if !self.relied_on.contains(text) {
                self.relied_on.push(text.clone());
            }
        }
        setup.into_iter().for_each(|setup| self.remember(setup));
        let lasting = lasting_part(&command);
        if !lasting.is_empty() {
            let fed = format!("printf %s {} | {}", quoted(&test.input), in_shell(lasting));
            self.remember(in_shell(if test.input.is_empty() { lasting } else { &fed }));
        }
        Ok(())
    }

    /// Returns a teacher's file. A shell script that a step calls loses what the step would lose.
    fn source(&mut self, folder: &Path, name: &Path) -> Source {
        let is_in = |lines: &[String]| lines.iter().any(|it| it.contains(&*name.to_string_lossy()));
        let path = folder.join(name);
        let text = is_in(&self.lines).then(|| read_answers(&path, "").ok()).flatten();
        let is_shell = |text: &String| {
            let first = text.lines().next().filter(|line| line.starts_with("#!"));
            first.is_some_and(|it| it.contains("sh")) || name.extension() == Some("sh".as_ref())
        };
        let (kept, omitted) = offline(&text.filter(is_shell).unwrap_or_default());
        let judges = is_in(&self.judging_lines) && omitted.iter().any(Omitted::may_be_the_test);
        if omitted.is_empty() || judges {
            return Source::File(path);
        }
        self.relied_on.extend(omitted.into_iter().map(|it| it.text));
        Source::Text(kept.into())
    }

    fn offline(&mut self, line: &str) -> String {
        let (kept, omitted) = offline(line);
        self.lines.push(line.to_owned());
        self.omitted.extend(omitted);
        kept
    }

    /// A command that many tests share is repeated only in its first and its last place.
    fn remember(&mut self, command: String) {
        let places = self.earlier.iter().enumerate().filter(|(_, it)| **it == command);
        if let Some(second) = places.map(|(place, _)| place).nth(1) {
            self.earlier.remove(second);
        }
        if self.earlier.last() != Some(&command) {
            self.earlier.push(command);
        }
    }
}

fn does_something(line: &str) -> bool {
    !["", "true"].contains(&line.trim())
}

/// Classroom's graders use `sh`, whose `echo` differs from that of bash.
fn in_shell(line: &str) -> String {
    format!("sh -c {}", quoted(line))
}

/// Makes a word safe within double quotes.
fn escaped(word: &str) -> String {
    let escape = |it: char| "\\\"$`".contains(it).then_some('\\').into_iter().chain([it]);
    word.chars().flat_map(escape).collect()
}
