//! A case: its files, or the run of the generator that makes them.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::config::{InitYml, words};
use super::files::DataFiles;
use super::programs::{self, DmojOutput};
use crate::formats::contest::{Draft, Package, unsupported};
use crate::formats::plain::case_name;
use crate::settings::{Layer, ProgramSpec};
use crate::suite::{Case, Generation, Source};

/// The generators so far, each by its settings. Putting one together may copy files.
#[derive(Default)]
pub(super) struct CaseGenerators(HashMap<Value, ProgramSpec>);

impl CaseGenerators {
    fn program(
        &mut self,
        generator: &Value,
        package: &Package,
        settings: &mut Layer,
    ) -> Result<ProgramSpec> {
        if let Some(program) = self.0.get(generator) {
            return Ok(program.clone());
        }
        let program = programs::read(generator, DmojOutput::Buffered, package, settings)?;
        self.0.insert(generator.clone(), program.clone());
        Ok(program)
    }
}

pub(super) fn read(
    config: &InitYml<'_>,
    files: &DataFiles<'_>,
    generators: &mut CaseGenerators,
    draft: &mut Draft,
) -> Result<Case> {
    let file = |key| config.text(key).map(|name| files.find(&name)).transpose();
    let (mut input, mut answer) = (file("in")?, file("out")?);
    let number = draft.suite.cases.len() + 1;
    let name = config.text("in").map_or(number.to_string(), |name| case_name(&name));
    if let Some(generator) = config.get("generator").filter(|_| input.is_none() || answer.is_none())
    {
        let (arguments, stdin) = (config.get("generator_args"), file("generator_in")?);
        ensure!(
            input.is_none() || (arguments.is_none() && stdin.is_none()),
            "case {number} has both `in` and settings for the generator; keep one"
        );
        let made = ["in", "out"]
            .map(|extension| files.package.root.join(format!("generated/{number}.{extension}")));
        input.get_or_insert_with(|| made[0].clone());
        answer.get_or_insert_with(|| made[1].clone());
        let program = generators.program(generator, files.package, &mut draft.suite.settings)?;
        let [input, answer] = made;
        let arguments = words(arguments.unwrap_or(&generator["args"]));
        draft.add_step(Generation::PrintedBoth { program, arguments, stdin, input, answer });
    }
    let [input, answer] = [input, answer].map(|path| path.map_or(Source::empty(), Source::File));
    let mut case = Case::new(name, input.clone(), Some(answer));
    for (name, target) in config.get("symlinks").and_then(Value::as_object).into_iter().flatten() {
        if *target != "/dev/stdin" || !crate::files::is_plain_name(name) {
            bail!(unsupported(format!("the link from {name} to {target} in `symlinks`")));
        }
        case.invocation.files.push((name.into(), input.clone()));
    }
    Ok(case)
}
