//! The `[[generate]]` tables, and the `generator` key.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::document::{Document, Table};
use crate::files::{is_ignored_name, is_plain_name};
use crate::settings::{GeneratorCommand, Generators, ProgramSpec, SEED, values};
use crate::suite::Generation;

const MOST_INPUTS: u64 = 10_000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct GenerateTable {
    #[serde(deserialize_with = "values::text")]
    name: Option<String>,
    #[serde(deserialize_with = "values::text")]
    command: Option<String>,
    #[serde(deserialize_with = "values::count")]
    count: Option<u64>,
}

/// Returns the recipe's steps. Unless the file states a `generator`, the commands that take a seed
/// become that.
pub(super) fn read(
    document: &Document,
    top: &Table,
    folder: &Path,
    generator: &mut Option<Generators>,
) -> Result<Vec<Generation>> {
    for stated in generator.iter_mut().flat_map(|generators| &mut generators.0) {
        *stated = command(&stated.program.to_string(), folder)
            .map_err(|cause| document.error(top, "generator", &cause))?;
    }
    let (mut steps, mut seeded, mut names) = (Vec::new(), Vec::new(), HashSet::new());
    let mut last_seeds = HashMap::<_, u64>::new();
    for table in document.list(top, "generate")? {
        let GenerateTable { name, command: line, count } = document.read(&table, &[])?;
        let place = document.place(table.span().start);
        let error = |key, cause: &str| document.error(&table, key, cause);
        let (name, line) = name.zip(line).with_context(|| {
            format!("{place}: [[generate]] needs `name`, like \"small\", and `command`, like \"gen.py {SEED}\"")
        })?;
        let name = name.strip_suffix(".in").unwrap_or(&name);
        ensure!(
            name.split('/').all(|part| is_plain_name(part) && !is_ignored_name(part)),
            error("name", "give a path within the suite, like random/small, with no hidden part")
        );
        let command = command(&line, folder).map_err(|cause| error("command", &cause))?;
        let total = count.unwrap_or(1);
        ensure!(
            total == 1 || command.names_seed(),
            error("count", &format!("the inputs would all be alike; put {SEED} into the command"))
        );
        ensure!(
            steps.len() as u64 + total <= MOST_INPUTS,
            error("count", &format!("a recipe makes at most {MOST_INPUTS} inputs"))
        );
        // A command that stands twice goes on counting, or it would repeat its inputs.
        let seed = last_seeds.entry((command.program.to_string(), command.arguments.clone()));
        let seed = seed.or_default();
        let is_new = *seed == 0;
        for number in 1..=total {
            let file = count.map_or(format!("{name}.in"), |_| format!("{name}-{number}.in"));
            ensure!(
                names.insert(file.to_lowercase()),
                error("name", &format!("an earlier table makes {file} too; rename one"))
            );
            *seed += 1;
            let (program, arguments) = (command.program.clone(), command.with_seed(*seed));
            steps.push(Generation::Printed { program, arguments, input: folder.join(file) });
        }
        if is_new && command.names_seed() && matches!(command.program, ProgramSpec::Path(_)) {
            seeded.push(command);
        }
    }
    if generator.is_none() && !seeded.is_empty() {
        *generator = Some(Generators(seeded));
    }
    Ok(steps)
}

fn command(line: &str, folder: &Path) -> Result<GeneratorCommand, String> {
    let mut command = GeneratorCommand::parse(line.as_ref(), folder)?;
    if let ProgramSpec::Path(given) = &mut command.program {
        *given = super::find(folder, given)?;
    }
    Ok(command)
}
