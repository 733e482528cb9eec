//! What decides on an output: a comparison, a checker or an interactor. And graders for functions.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::config::Config;
use super::files::{Files, copy_with};
use crate::check::protocol::{ANSWER, INPUT, OUTPUT};
use crate::model::Mode;
use crate::settings::{LanguageFiles, Layer, ProgramSpec, Protocol};
use crate::suite::CaseRules;
use crate::suite::formats::contest::{Package, text_of};

const ADAPTER: &str = include_str!("checker.py");
const ADAPTED: [&str; 6] = ["easy", "identical", "linecount", "rstripped", "sorted", "unordered"];

/// What each case must tell the checker.
pub(super) enum Judging {
    Comparison,
    /// The adapter runs the checker of this name with these arguments.
    Adapter(String, Value),
    /// A program, with its arguments if they are not those of testlib.
    Bridged(Option<Vec<String>>),
}

impl Judging {
    /// Fills in `settings` for the `checker` of the cases, or for the problem's interactor.
    pub(super) fn new(
        top: &Config<'_>,
        checker: &Value,
        files: &Files<'_>,
        settings: &mut Layer,
    ) -> Result<Self> {
        settings.compare = Some(Mode::TokensByFilledLine);
        if let Some(interactive) = top.get("interactive") {
            let usual = (interactive["type"] != "testlib").then_some("{input_file} {answer_file}");
            settings.interactor =
                Some(files.program(&interactive["files"], &interactive["flags"])?);
            return Self::bridged(interactive, usual, settings);
        }
        let name = checker.get("name").unwrap_or(checker).as_str().unwrap_or("standard");
        let arguments = &checker["args"];
        let source = match name {
            "standard" => return Ok(Self::Comparison),
            "floats" | "floatsabs" | "floatsrel" => return Self::floats(name, arguments, settings),
            "bridged" => {
                settings.checker = Some(files.program(&arguments["files"], &arguments["flags"])?);
                return Self::bridged(arguments, None, settings);
            }
            _ if ADAPTED.contains(&name) => "None".to_owned(),
            _ if name.ends_with(".py") => {
                files.package.file(name)?;
                let source = files.package.read(name)?;
                let lacking = [
                    "submission_source",
                    "submission_language",
                    "execution_time",
                    "max_memory",
                    "run_on_error",
                ];
                if let Some(word) = lacking.into_iter().find(|word| source.contains(word)) {
                    bail!(Package::unsupported(format!(
                        "a checker that uses {word}, as {name} does,"
                    )));
                }
                // JSON's strings are also Python's.
                Value::from(source).to_string()
            }
            _ => bail!(Package::unsupported(format!("the checker {name}"))),
        };
        let adapter = files.new_folder()?.join("checker.py");
        fs::write(&adapter, format!("{ADAPTER}\nmain({source})\n"))?;
        (settings.checker, settings.protocol) =
            (Some(ProgramSpec::Path(adapter)), Some(Protocol::Cms));
        Ok(Self::Adapter(name.to_owned(), arguments.clone()))
    }

    fn floats(name: &str, arguments: &Value, settings: &mut Layer) -> Result<Self> {
        let digits = arguments.get("precision").map_or("6".to_owned(), text_of);
        let error =
            format!("1e-{digits}").parse().ok().context("`precision`: give a whole number")?;
        (settings.abs_tolerance, settings.rel_tolerance) =
            match (name, arguments["error_mode"].as_str()) {
                ("floatsabs", _) | (_, Some("absolute")) => (Some(error), None),
                ("floatsrel", _) | (_, Some("relative")) => (None, Some(error)),
                (_, None | Some("default")) => (Some(error), Some(error)),
                (_, Some(other)) => {
                    bail!("`error_mode` is {other:?}; give absolute, relative or default")
                }
            };
        Ok(Self::Comparison)
    }

    fn bridged(program: &Value, usual: Option<&str>, settings: &mut Layer) -> Result<Self> {
        let kind = program["type"].as_str().unwrap_or("default");
        if !["default", "testlib", "coci"].contains(&kind) {
            bail!(Package::unsupported(format!("a checker or interactor of the type {kind}")));
        }
        settings.protocol = Some(Protocol::Testlib);
        let Some(line) = program["args_format_string"].as_str().or(usual) else {
            return Ok(Self::Bridged(None));
        };
        let line = line.replace("{input_file}", INPUT).replace("{output_file}", OUTPUT);
        let words = shlex::split(&line.replace("{answer_file}", ANSWER));
        Ok(Self::Bridged(Some(words.context("`args_format_string` has an unclosed quote")?)))
    }

    /// `batch` counts from 1, and is 0 outside any. `position` counts from 0.
    pub(super) fn rules(
        &self,
        case: &Config<'_>,
        batch: usize,
        position: usize,
    ) -> Result<CaseRules> {
        let (points, is_binary) = (case.points()?, case.is_set("binary_data"));
        let mut rules = CaseRules { raw_answer: is_binary, ..CaseRules::default() };
        match self {
            Self::Comparison => {}
            Self::Adapter(name, own) => {
                let points = case.get("points").cloned().unwrap_or(json!(1));
                let mut all = json!({
                    "point_value": points, "binary_data": is_binary, "batch": batch, "case_position": position,
                });
                own.as_object().into_iter().flatten().for_each(|(key, it)| all[key] = it.clone());
                rules.checker_arguments = vec![json!([name, all]).to_string()];
            }
            Self::Bridged(arguments) => {
                rules.full_score = Some(if points > 0.0 { points } else { 1.0 });
                rules.only_checker_arguments = arguments.is_some();
                rules.checker_arguments = arguments.clone().unwrap_or_default();
            }
        }
        Ok(rules)
    }
}

/// Builds each submission in C or C++ with the problem's own `main`, as DMOJ does: it gets the header
/// without asking, and a `main` of its own is renamed.
pub(super) fn add_signature_grader(
    grader: &Value,
    files: &Files<'_>,
    settings: &mut Layer,
) -> Result<()> {
    let [entry, header] = ["entry", "header"].map(|key| {
        files.find(
            grader[key].as_str().with_context(|| format!("`signature_grader` lacks `{key}`"))?,
        )
    });
    let (entry, header) = (entry?, header?);
    let name = header.file_name().unwrap_or_default().to_string_lossy();
    ensure!(!name.contains(['"', '\n']), "the header {name:?} cannot be included; rename it");
    let definition = "#define SIGNATURE_GRADER 1\n";
    let renaming =
        if grader["allow_main"] == true { "" } else { "#define main main_of_submission\n" };
    for language in ["c", "cpp"] {
        let (folder, submission) = (files.new_folder()?, format!("submission.{language}"));
        let [main, wrapper] =
            ["grader", "wrapper"].map(|it| folder.join(format!("{it}.{language}")));
        copy_with(definition, &entry, &main)?;
        fs::write(
            &wrapper,
            format!("{definition}#include \"{name}\"\n{renaming}#include \"{submission}\"\n"),
        )?;
        let own = LanguageFiles {
            files: vec![main, wrapper, header.clone()],
            submission_name: Some(submission),
        };
        settings.provide_by_language.insert(language.to_owned(), own);
    }
    Ok(())
}
