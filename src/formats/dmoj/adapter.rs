//! Python that DMOJ runs inside itself: checkers, and graders that talk to the submission.

use std::fs;

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use super::config::InitYml;
use crate::formats::contest::{Package, unsupported};
use crate::formats::settings_file::unquoted;
use crate::settings::{Layer, ProgramSpec, Protocol};

const CHECKER: &str = include_str!("checker.py");
const INTERACTOR: &str = include_str!("interactor.py");
pub(super) const NAMED_CHECKERS: [&str; 6] =
    ["easy", "identical", "linecount", "rstripped", "sorted", "unordered"];

/// What DMOJ gives such code or lets it replace, and the adapters do not.
const LACKING_IN_CHECKERS: &str =
    "submission_source submission_language execution_time max_memory run_on_error";
const LACKING_IN_GRADERS: &str = "StandardGrader BaseGrader SignatureGrader BridgedInteractiveGrader \
    check_result populate_result _interact_with_process _launch_process _generate_binary \
    _current_proc self.source self.language self.problem self.binary interactor.process case.config";

/// What the adapter is told on every case.
pub(super) struct Adapter {
    name: String,
    arguments: Map<String, Value>,
    source: Option<String>,
}

impl Adapter {
    /// `name` is one of the named checkers, or the problem's own file.
    pub(super) fn checker(
        name: &str,
        arguments: &Value,
        package: &Package,
        settings: &mut Layer,
    ) -> Result<Self> {
        let is_own = !NAMED_CHECKERS.contains(&name);
        let source = is_own.then(|| source(name, "a checker", LACKING_IN_CHECKERS, package));
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        let adapter = Self { name: name.to_owned(), arguments, source: source.transpose()? };
        settings.checker = Some(adapter.write(&[("checker.py", CHECKER)], package)?);
        settings.protocol = Some(Protocol::Cms);
        Ok(adapter)
    }

    /// Of all that a `custom_judge` may do, only an `InteractiveGrader` can stand outside the judge.
    pub(super) fn interactor(name: &str, package: &Package, settings: &mut Layer) -> Result<Self> {
        let source = source(name, "a `custom_judge`", LACKING_IN_GRADERS, package)?;
        if !source.contains("InteractiveGrader") || source.contains("def grade(") {
            bail!(unsupported("a `custom_judge` that does more than `interact`"));
        }
        let adapter = Self { name: name.to_owned(), arguments: Map::new(), source: Some(source) };
        let files = [("interactor.py", INTERACTOR), ("checker.py", CHECKER)];
        settings.interactor = Some(adapter.write(&files, package)?);
        settings.protocol = Some(Protocol::Testlib);
        Ok(adapter)
    }

    /// Writes a program, whose first file gets the line that starts it.
    fn write(&self, files: &[(&str, &str)], package: &Package) -> Result<ProgramSpec> {
        let folder = package.new_folder()?;
        // JSON's strings are also Python's.
        let source =
            self.source.as_deref().map_or("None".to_owned(), |value| json!(value).to_string());
        for (index, (name, text)) in files.iter().enumerate() {
            let start = if index == 0 { format!("\nmain({source})\n") } else { String::new() };
            fs::write(folder.join(name), format!("{text}{start}"))?;
        }
        Ok(ProgramSpec::Path(folder.join(files[0].0)))
    }

    /// Returns the adapter's last argument.
    pub(super) fn argument(&self, case: &InitYml<'_>, batch: usize, position: usize) -> String {
        let points = case.get("points").map(unquoted).unwrap_or(json!(1));
        let mut all = json!({ "point_value": points, "binary_data": case.is_set("binary_data") });
        // Cases stay alike unless the code asks for their places.
        let mentions = |word| self.source.as_ref().is_some_and(|source| source.contains(word));
        if mentions("batch") || mentions("position") {
            (all["batch"], all["case_position"]) = (batch.into(), position.into());
        }
        self.arguments.iter().for_each(|(key, value)| all[key] = value.clone());
        json!([self.name, all]).to_string()
    }
}

fn source(name: &str, role: &str, lacking: &str, package: &Package) -> Result<String> {
    package.file(name)?;
    let source = package.read(name)?;
    if let Some(word) = lacking.split_whitespace().find(|word| source.contains(word)) {
        bail!(unsupported(format!("{role} that uses {word}, as {name} does,")));
    }
    Ok(source)
}
