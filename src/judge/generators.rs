//! An input for any seed.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::{Result, bail};

use super::puzzle::Puzzle;
use super::{Problem, Tool};
use crate::check::Role;
use crate::exec::Runner;
use crate::model::Channel;
use crate::program::Builder;
use crate::settings::{GeneratorCommand, ProgramSpec};
use crate::suite::Generation;

pub(crate) struct SeededGenerators(InputSource);

enum InputSource {
    Puzzle(&'static Puzzle),
    /// Seeds take turns with the commands. The tools go by their programs.
    Commands(Vec<GeneratorCommand>, HashMap<String, Tool>),
}

fn of_recipe(problem: &Problem) -> impl Iterator<Item = GeneratorCommand> {
    problem.suite.generation.iter().filter_map(|step| match step {
        Generation::Printed { program: program @ ProgramSpec::Path(_), arguments, .. } => {
            Some(GeneratorCommand { program: program.clone(), arguments: arguments.clone() })
        }
        _ => None,
    })
}

impl SeededGenerators {
    pub(crate) fn are_stated(problem: &Problem) -> bool {
        !problem.settings.generator.is_empty()
            || problem.puzzle.is_some()
            || of_recipe(problem).next().is_some()
    }

    /// Takes the stated commands, else the puzzle, else the commands of the format's recipe.
    pub(crate) fn new(problem: &Problem, builder: &Builder, runner: &Runner) -> Result<Self> {
        let commands = match (&problem.settings.generator[..], problem.puzzle) {
            ([], Some(puzzle)) => return Ok(Self(InputSource::Puzzle(puzzle))),
            ([], None) => of_recipe(problem).collect(),
            (stated, _) => stated.to_vec(),
        };
        if commands.is_empty() {
            bail!(
                "suite {} has no generator; pass --generator with a program that prints an \
                 input for the seed in its argument, or set `generator` in problem.toml",
                problem.suite.name
            );
        }
        let mut tools = HashMap::new();
        for GeneratorCommand { program, .. } in &commands {
            if let Entry::Vacant(entry) = tools.entry(program.to_string()) {
                let tool = Tool::new(Role::Generator, program, &problem.settings, builder, runner)?;
                entry.insert(tool);
            }
        }
        Ok(Self(InputSource::Commands(commands, tools)))
    }

    pub(crate) fn input(&self, runner: &Runner, seed: u64) -> Result<Vec<u8>> {
        let (commands, tools) = match &self.0 {
            InputSource::Puzzle(puzzle) => return Ok((puzzle.generate)(seed).into_bytes()),
            InputSource::Commands(commands, tools) => (commands, tools),
        };
        let command = &commands[(seed % commands.len() as u64) as usize];
        let mut arguments = command.with_seed(seed);
        // testlib's generators take all their arguments as the seed, so one more gives a new input.
        arguments.extend((!command.names_seed()).then(|| seed.to_string()));
        let tool = &tools[&command.program.to_string()];
        Ok(tool.generate(runner, &arguments, None, &[&Channel::Stdout])?[0].to_vec()?)
    }
}
