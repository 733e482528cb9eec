//! What decides on an output: a comparison, a checker or an interactor.

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};

use super::adapter::{Adapter, NAMED_CHECKERS};
use super::config::InitYml;
use super::programs::{self, DmojOutput};
use crate::check::protocol::{ANSWER, INPUT, OUTPUT};
use crate::formats::contest::{Package, refuse_unknown_keys, text_of, unsupported};
use crate::formats::settings_file::unquoted;
use crate::model::Mode;
use crate::settings::{Layer, Protocol};
use crate::suite::CaseRules;

/// What each case must tell the checker.
pub(super) enum Judging {
    Comparison,
    Adapter(Adapter),
    /// A program, with its arguments if they are not those of its protocol.
    Bridged {
        arguments: Option<Vec<String>>,
        gives_percent: bool,
    },
}

impl Judging {
    /// Fills in `settings` for the `checker` of the cases, or for the problem's interactor.
    pub(super) fn new(
        top: &InitYml<'_>,
        checker: &Value,
        package: &Package,
        settings: &mut Layer,
    ) -> Result<Self> {
        settings.compare = Some(Mode::TokensByFilledLine);
        if let Some(name) = top.text("custom_judge") {
            return Adapter::interactor(&name, package, settings).map(Self::Adapter);
        }
        if let Some(interactive) = top.get("interactive") {
            let usual = (interactive["type"] != "testlib").then_some("{input_file} {answer_file}");
            let is_buffered = interactive["unbuffered"] == false;
            let output = if is_buffered { DmojOutput::Buffered } else { DmojOutput::Unbuffered };
            settings.interactor = Some(programs::read(interactive, output, package, settings)?);
            return Self::bridged(interactive, usual, settings);
        }
        let name = checker.get("name").unwrap_or(checker);
        let name = if name.is_null() { "standard".to_owned() } else { text_of(name) };
        let (name, arguments) = (&*name, &checker["args"]);
        match name {
            "standard" => Ok(Self::Comparison),
            "floats" | "floatsabs" | "floatsrel" => Self::floats(name, arguments, settings),
            "bridged" => {
                settings.checker =
                    Some(programs::read(arguments, DmojOutput::Buffered, package, settings)?);
                Self::bridged(arguments, None, settings)
            }
            _ if NAMED_CHECKERS.contains(&name) || name.ends_with(".py") => {
                Adapter::checker(name, arguments, package, settings).map(Self::Adapter)
            }
            _ => bail!(unsupported(format!("the checker {name}"))),
        }
    }

    fn floats(name: &str, arguments: &Value, settings: &mut Layer) -> Result<Self> {
        let keys = arguments.as_object().into_iter().flat_map(Map::keys);
        refuse_unknown_keys(keys, "precision error_mode")?;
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
        settings.protocol = Some(match program["type"].as_str().unwrap_or("default") {
            "default" | "testlib" | "coci" => Protocol::Testlib,
            "peg" if settings.interactor.is_none() && program["feedback"] != false => Protocol::Peg,
            kind => {
                bail!(unsupported(format!("a checker or interactor of the type {kind}")))
            }
        });
        let gives_percent = unquoted(&program["treat_checker_points_as_percentage"]) == true;
        let Some(line) = program["args_format_string"].as_str().or(usual) else {
            return Ok(Self::Bridged { arguments: None, gives_percent });
        };
        let line = line.replace("{input_file}", INPUT).replace("{output_file}", OUTPUT);
        let words = shlex::split(&line.replace("{answer_file}", ANSWER));
        let arguments = Some(words.context("`args_format_string` has an unclosed quote")?);
        Ok(Self::Bridged { arguments, gives_percent })
    }

    /// `batch` counts from 1, and is 0 outside any. `position` counts from 0.
    pub(super) fn rules(
        &self,
        case: &InitYml<'_>,
        batch: usize,
        position: usize,
    ) -> Result<CaseRules> {
        let (points, is_binary) = (case.points()?, case.is_set("binary_data"));
        let mut rules = CaseRules { raw_answer: is_binary, ..CaseRules::default() };
        match self {
            Self::Comparison => {}
            Self::Adapter(adapter) => {
                rules.checker_arguments = vec![adapter.argument(case, batch, position)];
            }
            Self::Bridged { arguments, gives_percent } => {
                let full_score = if points > 0.0 { points } else { 1.0 };
                rules.full_score = Some(if *gives_percent { 100.0 } else { full_score });
                rules.only_checker_arguments = arguments.is_some();
                rules.checker_arguments = arguments.clone().unwrap_or_default();
            }
        }
        Ok(rules)
    }
}
