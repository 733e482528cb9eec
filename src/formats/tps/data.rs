//! `gen/data`: a line for each test, in testsets that may include each other.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use crate::formats::settings_file::{MOST_CASES, MOST_NODES};

const MOST_TESTSETS: usize = 200;

#[derive(Default)]
pub(in crate::formats) struct Data {
    pub tests: Vec<TpsTest>,
    pub testsets: Vec<Testset>,
    /// How many tests all `@include` lines name together.
    included: usize,
}

pub(in crate::formats) struct TpsTest {
    /// The path of its files, without the extension.
    pub name: String,
    pub command: String,
    pub arguments: Vec<String>,
}

pub(in crate::formats) struct Testset {
    pub name: String,
    pub is_subtask: bool,
    pub tests: BTreeSet<usize>,
    /// How many tests it makes itself.
    own: usize,
}

/// The tests of an output-only task are numbered straight through.
pub(in crate::formats) fn parse(text: &str, is_output_only: bool) -> Result<Data> {
    let mut data = Data::default();
    for (number, line) in (1..).zip(text.lines()) {
        data.add_line(line, is_output_only).with_context(|| format!("line {number}"))?;
    }
    Ok(data)
}

impl Data {
    pub(super) fn subtasks(&self) -> impl Iterator<Item = &Testset> {
        self.testsets.iter().filter(|testset| testset.is_subtask)
    }

    fn add_line(&mut self, line: &str, is_output_only: bool) -> Result<()> {
        const NO_TESTSET: &str = "it needs a @subtask or a @testset above it";
        let mut words = line.split_whitespace();
        let Some(command) = words.next().filter(|word| !word.starts_with('#')) else {
            return Ok(());
        };
        match command {
            "@subtask" | "@testset" => {
                let name = words.next().context("it lacks a name")?.to_owned();
                ensure!(
                    self.testsets.len() < MOST_TESTSETS,
                    "there are more than the limit of {MOST_TESTSETS} testsets"
                );
                let is_subtask = command == "@subtask";
                self.testsets.push(Testset { name, is_subtask, tests: BTreeSet::new(), own: 0 });
            }
            "@include" => {
                for name in words {
                    let included = self.testsets.iter().find(|testset| testset.name == name);
                    let included =
                        included.with_context(|| format!("{name:?} is no testset above it"))?;
                    let tests = included.tests.clone();
                    self.included += tests.len() + 1;
                    ensure!(
                        self.included <= MOST_NODES,
                        "it includes more than the limit of {MOST_NODES} tests"
                    );
                    self.testsets.last_mut().context(NO_TESTSET)?.tests.extend(tests);
                }
            }
            _ if command.starts_with('@') => {
                bail!("{command:?} is unknown; give @subtask, @testset or @include")
            }
            _ => {
                ensure!(
                    self.tests.len() < MOST_CASES,
                    "it has more than the limit of {MOST_CASES} cases"
                );
                let subtasks = self.subtasks().count();
                let testset = self.testsets.last_mut().context(NO_TESTSET)?;
                testset.tests.insert(self.tests.len());
                testset.own += 1;
                let name = match testset.is_subtask {
                    _ if is_output_only => format!("tests/{:02}", self.tests.len() + 1),
                    true => format!("tests/{}-{:02}", subtasks - 1, testset.own),
                    false => format!("tests/{}-{:02}", testset.name, testset.own),
                };
                // A shell reads the line, so quotes join words.
                let words = shlex::split(line).context("it has an unclosed quote")?;
                let arguments = words.into_iter().skip(1).collect();
                self.tests.push(TpsTest { name, command: command.to_owned(), arguments });
            }
        }
        Ok(())
    }
}
