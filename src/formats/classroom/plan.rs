//! From steps to cases.
//!
//! Classroom runs its tests one after another in one folder. Here each has a folder of its own, and
//! first repeats the earlier steps that may have left something for it.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::commands::{Omitted, commands, lasting_part, offline};
use super::runner::{self, BUNDLE_VARIABLE, TAKE_VARIABLES, sets_variables, with_variables};
use super::steps::{ClassroomTest, Shell, Step, Variables};
use super::unit_tests::{BuildCall, of_junit, of_pytest};
use super::{is_shell_script, read_file};
use crate::files::{is_compound, visible};
use crate::formats::course::{case_name, quoted};
use crate::formats::unit_tests::case_of;
use crate::frameworks::{UnitTests, probe};
use crate::model::units::show_size;
use crate::model::{ExitRule, Script};
use crate::settings::Layer;
use crate::suite::{Case, CaseRules, Source};

const MOST_TESTS: usize = 1000;
/// A script is one argument of the shell, and Linux takes none above 128 KiB.
pub(super) const LONGEST_SCRIPT: usize = 100 << 10;

#[derive(Default)]
pub(super) struct Plan {
    /// Each command has the whole of its timeout, as in Classroom 50, and a test's setup too.
    times_commands_apart: bool,
    pub cases: Vec<Case>,
    /// One for each case, as are the points.
    pub rules: Vec<CaseRules>,
    pub points: Vec<f64>,
    /// The repository's unit tests, if a step needs them to be listed.
    pub tests: UnitTests,
    /// By the case's index, each command that may run the teacher's tests in a way of its own.
    pub probed: HashMap<usize, String>,
    /// What was left out before some test.
    pub relied_on: BTreeSet<String>,
    /// Every shell line, as it is written.
    pub lines: Vec<String>,
    /// Those of them whose ending is a test's.
    judging_lines: Vec<String>,
    /// This job's.
    variables: Variables,
    /// What the next test repeats.
    earlier: Vec<Repeated>,
    /// For each repeated command that comes from a test, the index of the first such test.
    sources: HashMap<String, usize>,
    /// Something has been left out in this job, so a step may fail for want of it.
    is_incomplete: bool,
}

#[derive(PartialEq)]
struct Repeated {
    command: String,
    is_required: bool,
    timeout: Duration,
}

impl Plan {
    pub(super) fn new(times_commands_apart: bool, tests: UnitTests) -> Self {
        Self { times_commands_apart, tests, ..Self::default() }
    }

    pub(super) fn add(&mut self, step: Step) -> Result<()> {
        match step {
            Step::NewJob(variables) => {
                (self.variables, self.earlier, self.is_incomplete) = (variables, Vec::new(), false);
            }
            Step::Shell(shell) => self.add_shell(&shell)?,
            Step::Foreign(text) => self.leave_out(text),
            Step::Pytest(whole, paths) => self.add_pytest(&whole, &paths)?,
            Step::ClassroomTest(test) => {
                match test.junit_globs().map(|globs| of_junit(&self.tests, &globs)) {
                    Some(tests) if !tests.is_empty() => self.add_unit_tests(&test, &tests, None),
                    _ => self.add_test(test)?,
                }
            }
        }
        Ok(())
    }

    fn add_shell(&mut self, shell: &Shell) -> Result<()> {
        let mut omitted = offline(&shell.lines).1.into_iter();
        if let Some(Omitted { text, .. }) = omitted.find(|omitted| sets_variables(&omitted.text)) {
            bail!(
                "the step `{}` sets a variable with `{}`, which needs the network or sudo; \
                 write out the value, or remove the line",
                visible(&shell.name),
                visible(&text)
            );
        }
        let is_python = shell.interpreter.starts_with("python");
        let lines = if is_python { shell.lines.clone() } else { self.offline(&shell.lines) };
        let mut command = format!("{} {}", shell.interpreter, with_variables(&lines));
        if let Some(folder) = &shell.folder {
            command =
                format!("sh -c 'cd \"$0\" && exec \"$@\"' {} {command}", with_variables(folder));
        }
        if does_something(&lines) {
            self.remember(Repeated {
                command: runner::environment(&shell.variables) + &command,
                is_required: shell.is_required && !self.is_incomplete,
                timeout: shell.timeout,
            });
        }
        Ok(())
    }

    fn add_pytest(&mut self, whole: &ClassroomTest, paths: &[String]) -> Result<()> {
        // This grader brings pytest itself, and goes on after a setup that fails.
        let setup = self.offline(&whole.setup);
        if does_something(&setup) {
            self.remember_of(whole, in_shell(&setup, whole));
        }
        self.lines.push(whole.command.clone());
        let command = format!("{} sh -c '{}'", whole.command, UnitTests::RUN);
        let (script, _, time) = self.script(whole, None, command.trim());
        let chosen = of_pytest(&self.tests, paths)?;
        for &index in &chosen {
            let test = &self.tests.tests[index];
            let own = ClassroomTest {
                name: test.name.replacen('.', "::", usize::from(test.id.contains('.'))),
                points: whole.points / chosen.len() as f64,
                timeout: time,
                ..whole.clone()
            };
            let script = self.tests.sources[test.source]
                .script
                .get_or_insert_with(|| script.clone())
                .clone();
            self.add_unit_tests(&own, &[index], Some(script));
        }
        Ok(())
    }

    /// Adds a case that casejudge runs these unit tests for.
    fn add_unit_tests(&mut self, test: &ClassroomTest, indexes: &[usize], script: Option<Script>) {
        let mut case = case_of(&self.tests, case_name(self.cases.len() + 1, &test.name), indexes);
        let is_marked = indexes.iter().any(|&index| self.tests.tests[index].is_hidden);
        case.hidden = test.hidden || is_marked || script.as_ref().is_some_and(reads_bundle);
        case.invocation.script = script.map(Box::new);
        case.rules = self.rules.len() + 1;
        self.cases.push(case);
        self.points.push(test.points);
        self.rules.push(CaseRules { time_limit: Some(test.timeout), ..CaseRules::default() });
    }

    fn add_test(&mut self, test: ClassroomTest) -> Result<()> {
        ensure!(self.cases.len() < MOST_TESTS, "it has more than {MOST_TESTS} tests; split it");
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
        let setup = does_something(&setup).then(|| in_shell(&setup, &test));
        let is_probed =
            test.answer.is_none() && test.exit == ExitRule::SUCCESS && !checks_style(&command);

        if is_probed {
            self.probed.insert(self.cases.len(), command.clone());
        }
        let (script, exit, time_limit) = self.script(&test, setup.as_deref(), &command);
        ensure!(
            script.setup.len() + script.line.len() <= LONGEST_SCRIPT,
            "the test `{}` and the steps that it repeats have over {} of commands; \
             move them into a script, and long inputs into files",
            visible(&name),
            show_size(LONGEST_SCRIPT as u64)
        );
        let (answer, compare) = test.answer.clone().unzip();
        let mut case = Case::new(name, test.input.clone(), answer);
        // A program can print any file that it is given.
        case.hidden = test.hidden || reads_bundle(&script);

        let repeated = self.earlier.iter().filter(|step| setup.as_ref() != Some(&step.command));
        let sources = repeated.filter_map(|step| self.cases.get(*self.sources.get(&step.command)?));
        case.repeats = sources.map(|source| source.name.clone()).collect();
        case.invocation.script = Some(Box::new(script));
        case.expectation.exit = Some(exit);
        case.rules = self.rules.len() + 1;
        self.cases.push(case);
        self.points.push(test.points);
        self.rules.push(CaseRules {
            comparison: Layer { compare, ..Layer::default() },
            time_limit: Some(time_limit),
            ..CaseRules::default()
        });
        let mut lasting_steps = Vec::from_iter(setup);
        let lasting = lasting_part(&command);
        if !lasting.is_empty() {
            let input = match &test.input {
                Source::Text(text) => text.to_string(),
                Source::File(path) => read_file(path, "an `input-file`")?,
            };
            let fed = format!("printf %s {} | sh -c {}", quoted(&input), with_variables(lasting));
            lasting_steps.push(in_shell(if input.is_empty() { lasting } else { &fed }, &test));
        }
        for step in lasting_steps {
            self.sources.entry(step.clone()).or_insert(self.cases.len() - 1);
            self.remember_of(&test, step);
        }
        Ok(())
    }

    /// Also returns how the whole of it must end, and the time that it may take.
    fn script(
        &self,
        test: &ClassroomTest,
        setup: Option<&str>,
        command: &str,
    ) -> (Script, ExitRule, Duration) {
        let repeats_setup = self.earlier.last().is_some_and(|last| setup == Some(&last.command));
        let earlier = &self.earlier[..self.earlier.len() - usize::from(repeats_setup)];
        let mut script = Script { setup: runner::start(&self.variables), ..Script::default() };
        let mut time_limit = test.timeout;
        if !earlier.is_empty() {
            script.setup += "\nlimited() { shift; \"$@\"; }\n\
                timeout=$(command -v timeout) && limited() { \"$timeout\" \"$@\"; }\n\
                earlier_steps() {\n";
            for Repeated { command, is_required, timeout } in earlier {
                // An earlier step that hangs must leave this test its turn.
                let share = if self.times_commands_apart { *timeout } else { test.timeout / 2 };
                let ending = if *is_required && !test.always_runs { " || return" } else { "" };
                let seconds = share.min(*timeout).as_secs_f64();
                script.setup += &format!("limited {seconds} {command}{ending}\n{TAKE_VARIABLES}\n");
            }
            script.setup += "} </dev/null >&2";
            script.line += "earlier_steps && ";
        }
        script.line.extend(setup.map(|setup| format!("{setup} </dev/null >&2 && ")));
        let is_alone = script.line.is_empty();
        // Only the tests that its own command runs are evidence.
        let log = format!("export {}=\"$PWD/{}\"", probe::VARIABLE, probe::LOG);
        match is_alone {
            true => script.setup += &format!("\n{log}"),
            false => script.line += &format!("{log} && rm -f {} && ", probe::LOG),
        }
        // The setup's exit code must not pass for the command's.
        let exit = if is_alone { test.exit } else { ExitRule::SUCCESS };
        match test.exit {
            own if own == exit => {}
            ExitRule::Code(code) => script.line += &format!("expecting {code} "),
            _ => script.line += "expecting any ",
        }
        if self.times_commands_apart && !is_alone {
            let longest = earlier.iter().map(|step| step.timeout).max().unwrap_or_default();
            time_limit += longest + setup.map_or(Duration::ZERO, |_| test.timeout);
            script.line += &format!("within {} ", test.timeout.as_secs_f64().ceil());
        }

        script.inner = is_compound(command).then(|| command.to_owned());
        let watch = if script.inner.is_some() { Script::BEFORE_INNER } else { "" };
        script.line += &in_shell(&format!("{watch}{command}"), test);
        (script, exit, time_limit)
    }

    /// Returns a teacher's file. A shell script that a step calls loses what the step would lose.
    pub(super) fn source(&mut self, folder: &Path, name: &Path) -> Source {
        let is_in =
            |lines: &[String]| lines.iter().any(|line| line.contains(&*name.to_string_lossy()));
        let path = folder.join(name);
        let text = is_in(&self.lines).then(|| read_file(&path, "").ok()).flatten();
        let (kept, omitted) =
            offline(&text.filter(|text| is_shell_script(name, text)).unwrap_or_default());
        let judges = is_in(&self.judging_lines) && omitted.iter().any(Omitted::may_be_the_test);
        if omitted.is_empty() || judges {
            return Source::File(path);
        }
        self.relied_on.extend(omitted.into_iter().map(|omitted| omitted.text));
        Source::Text(kept.into())
    }

    fn offline(&mut self, line: &str) -> String {
        let (kept, omitted) = offline(line);
        self.lines.push(line.to_owned());
        omitted.into_iter().for_each(|omitted| self.leave_out(omitted.text));
        kept
    }

    fn leave_out(&mut self, text: String) {
        self.relied_on.insert(text);
        self.is_incomplete = true;
    }

    /// Remembers a test's command, whose failure is no later test's.
    fn remember_of(&mut self, test: &ClassroomTest, command: String) {
        self.remember(Repeated { command, is_required: false, timeout: test.timeout });
    }

    /// A command that many tests share is repeated only in its first and its last place.
    fn remember(&mut self, step: Repeated) {
        let places = self.earlier.iter().enumerate().filter(|(_, earlier)| **earlier == step);
        if let Some(second) = places.map(|(place, _)| place).nth(1) {
            self.earlier.remove(second);
        }
        if self.earlier.last() != Some(&step) {
            self.earlier.push(step);
        }
    }
}

pub(super) fn reads_bundle(script: &Script) -> bool {
    script.setup.contains(BUNDLE_VARIABLE) || script.line.contains(BUNDLE_VARIABLE)
}

/// Whether a line looks at the text of the sources, which a probe would change.
fn checks_style(line: &str) -> bool {
    const TOOLS: [&str; 16] = [
        "lint",
        "style",
        "format",
        "flake8",
        "black",
        "ruff",
        "mypy",
        "isort",
        "pep8",
        "tidy",
        "spotless",
        "sha1sum",
        "sha256sum",
        "md5sum",
        "git diff",
        "git status",
    ];
    let runs_tests = ["pytest", "unittest", "JUnitCore"].iter().any(|runner| line.contains(runner));
    let is_called = |tool: &&str| {
        line.split(tool).skip(1).any(|after| {
            !after.starts_with(|next: char| next.is_alphanumeric() || "_.".contains(next))
        })
    };
    TOOLS.iter().any(is_called) && !(runs_tests && commands(line).len() == 1)
}

impl ClassroomTest {
    /// Returns the tests that it asks of Maven or Gradle, if that is all that it does.
    pub(super) fn junit_globs(&self) -> Option<Vec<String>> {
        let is_plain = self.answer.is_none() && self.exit == ExitRule::SUCCESS;
        let setup = BuildCall::of(&offline(&self.setup).0).filter(|_| is_plain)?;
        match (setup, BuildCall::of(&self.command)?) {
            (BuildCall::Prepares, BuildCall::Tests(globs)) => Some(globs),
            _ => None,
        }
    }
}

fn does_something(line: &str) -> bool {
    !["", "true"].contains(&line.trim())
}

/// Classroom's graders use `sh`, whose `echo` differs from that of bash.
fn in_shell(line: &str, test: &ClassroomTest) -> String {
    format!("{}sh -c {}", runner::environment(&test.variables), with_variables(line))
}
