//! A generator with its arguments, as a flag or `problem.toml` writes it.

use std::ffi::OsString;
use std::path::Path;

use super::ProgramSpec;
use super::values::parse_command;

/// In an argument, it stands for the seed.
pub(crate) const SEED: &str = "{seed}";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GeneratorCommand {
    pub program: ProgramSpec,
    pub arguments: Vec<String>,
}

/// The commands that `stress` takes turns with. A user names one, and a recipe may have several.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Generators(pub Vec<GeneratorCommand>);

impl GeneratorCommand {
    /// Splits `line` as a shell would, unless the whole of it is a path from `folder`.
    pub(crate) fn parse(line: &Path, folder: &Path) -> Result<Self, &'static str> {
        let Some(text) =
            line.to_str().filter(|text| text.is_empty() || !folder.join(text).exists())
        else {
            return Ok(Self { program: line.into(), arguments: Vec::new() });
        };
        let mut arguments = parse_command(text)?.0;
        Ok(Self { program: arguments.remove(0).into(), arguments })
    }

    pub(crate) fn names_seed(&self) -> bool {
        self.arguments.iter().any(|argument| argument.contains(SEED))
    }

    pub(crate) fn with_seed(&self, seed: u64) -> Vec<String> {
        self.arguments.iter().map(|argument| argument.replace(SEED, &seed.to_string())).collect()
    }
}

impl Generators {
    pub(super) fn of_flag(line: OsString) -> Result<Self, &'static str> {
        GeneratorCommand::parse(line.as_ref(), Path::new("")).map(|command| Self(vec![command]))
    }
}

/// The line stays whole until the folder of its file is known.
impl From<String> for Generators {
    fn from(line: String) -> Self {
        Self(vec![GeneratorCommand { program: line.into(), arguments: Vec::new() }])
    }
}
