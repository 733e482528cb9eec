//! Problems of DMOJ.

mod adapter;
mod cases;
mod config;
mod files;
mod judging;
mod patterns;
mod programs;
mod signature_grader;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use self::cases::CaseGenerators;
use self::config::{InitYml, words};
use self::files::DataFiles;
use self::judging::Judging;
use super::contest::{Draft, limit, refuse_unknown_keys, unsupported, working_file};
use super::defaults::UNBUFFERED;
use super::loader::{FolderFormat, Loading};
use super::settings_text::SettingsText;
use crate::model::units::{parse_duration, parse_size};
use crate::model::{Group, Limits, Scoring, Script};
use crate::settings::Layer;
use crate::settings::values::parse_amount;
use crate::suite::{Case, Suite};

pub(super) const FORMAT: FolderFormat =
    FolderFormat { name: "dmoj", course_file: None, files: &[FILE], detect, load };

const FILE: &str = "init.yml";
const TOP_KEYS: &str = "archive test_cases pretest_test_cases interactive signature_grader \
    custom_judge file_io output_limit_length unbuffered hints short_circuit";
/// These may stand at any level.
const CASE_KEYS: &str = "in out points batched dependencies checker generator generator_args \
    generator_in binary_data symlinks output_prefix_length wall_time_factor";

fn detect(folder: &Path) -> bool {
    SettingsText::read(&folder.join(FILE)).is_some_and(|settings| {
        settings.has_key("test_cases pretest_test_cases")
            || settings.value("archive").ends_with(".zip")
            || settings.has_only_keys(&format!("{TOP_KEYS} {CASE_KEYS}"))
    })
}

fn load(loading: &mut Loading<'_>) -> Result<Suite> {
    Draft::load(loading, FILE, |package, loading| {
        let top: Value = package.read_yaml(FILE)?;
        let top = InitYml::top(&top);
        let files = DataFiles::new(package, top.text("archive").as_deref())?;
        let mut draft = Draft::new(settings(&top, &files)?);
        refuse_unknown_keys(top.keys(), &format!("{TOP_KEYS} {CASE_KEYS}"))?;
        draft.note_default_time(loading.stated);
        if top.is_set("unbuffered") {
            draft.suite.script = Some(Box::new(unbuffered()?));
        }
        add_items(&top, &items(&top, &files)?, &files, loading.stated, &mut draft)?;
        Ok(draft)
    })
}

/// Returns the shell line for programs that need not flush.
fn unbuffered() -> Result<Script> {
    if !["/usr/bin/stdbuf", "/bin/stdbuf"].iter().any(|path| Path::new(path).exists()) {
        bail!(unsupported("`unbuffered`, on a system without stdbuf,"));
    }
    Ok(Script { setup: UNBUFFERED.into(), line: "exec ./solution".into(), ..Script::default() })
}

fn settings(top: &InitYml<'_>, files: &DataFiles<'_>) -> Result<Layer> {
    let file = |key: &str| working_file(top.own["file_io"][key].as_str().unwrap_or_default());
    let output_limit = top.text("output_limit_length").map(|bytes| bytes + "b");
    let mut settings = Layer {
        output_limit: limit("output_limit_length", output_limit, parse_size)?,
        raw_input: top.is_set("binary_data").then_some(true),
        input_file: file("input")?,
        output_file: file("output")?,
        ..Layer::default()
    };
    if let Some(grader) = top.get("signature_grader").filter(|_| top.get("custom_judge").is_none())
    {
        signature_grader::add(grader, files, &mut settings)?;
    }
    Ok(settings)
}

/// Returns each batch and each case outside one. Pretests come first, and are worth nothing.
fn items(top: &InitYml<'_>, files: &DataFiles<'_>) -> Result<Vec<Value>> {
    let mut items = top.own["pretest_test_cases"].as_array().cloned().unwrap_or_default();
    items.iter_mut().filter(|value| value.is_object()).for_each(|item| item["points"] = 0.into());
    match &top.own["test_cases"] {
        Value::Array(listed) => items.extend_from_slice(listed),
        patterns => {
            let archive =
                files.archive.as_deref().context("give a list of `test_cases`, or an `archive`")?;
            items.extend(patterns::list(patterns, archive)?);
        }
    }
    Ok(items)
}

/// All cases get the longest wall limit that any has.
fn stretch_wall_limit(case: &InitYml<'_>, stated: &Layer, settings: &mut Layer) -> Result<()> {
    const KEY: &str = "wall_time_factor";
    let time = stated.time_limit.unwrap_or(Limits::DEFAULT.time).as_secs_f64();
    let seconds = limit(KEY, case.text(KEY), parse_amount)?.map(|factor| factor * time);
    settings.wall_limit = settings.wall_limit.max(limit(KEY, seconds, parse_duration)?);
    Ok(())
}

fn add_items(
    top: &InitYml<'_>,
    items: &[Value],
    files: &DataFiles<'_>,
    stated: &Layer,
    draft: &mut Draft,
) -> Result<()> {
    let (mut generators, mut judging) = (CaseGenerators::default(), None);
    // A failure that is worth no points ends the judging, so all that follows depends on it.
    let (mut batches, mut gate) = (0, None);
    for item in items {
        let (item, batched) = (top.child(item), item["batched"].as_array());
        batches += usize::from(batched.is_some());
        refuse_unknown_keys(item.keys(), CASE_KEYS)?;
        let configs =
            batched.map_or(vec![item], |all| all.iter().map(|value| item.child(value)).collect());
        let mut members = Vec::new();
        for config in configs {
            ensure!(
                config.own.is_object(),
                "a case is {}; give lines of the form `key: value`",
                config.own
            );
            ensure!(config.own.get("batched").is_none(), "`batched` must be a list of cases");
            refuse_unknown_keys(config.keys(), CASE_KEYS)?;
            stretch_wall_limit(&config, stated, &mut draft.suite.settings)?;
            let checker = config.get("checker").cloned().unwrap_or_default();
            let (first, judging) = match &mut judging {
                Some(known) => known,
                none => none.insert((
                    checker.clone(),
                    Judging::new(top, &checker, files.package, &mut draft.suite.settings)?,
                )),
            };
            ensure!(*first == checker, unsupported("a checker that differs between cases"));
            let rules =
                judging.rules(&config, batched.map_or(0, |_| batches), draft.suite.cases.len())?;
            let case = cases::read(&config, files, &mut generators, draft)?;
            members.push(draft.add_case(Case { hidden: true, ..case }, rules)?);
        }
        let name = match batched {
            Some(_) => format!("batch {batches}"),
            None => draft.suite.cases[members[0]].name.to_string(),
        };
        let dependencies = batched.and(item.get("dependencies")).map(words).unwrap_or_default();
        let requires =
            dependencies.iter().map(|other| format!("batch {other}")).chain(gate.clone()).collect();
        let points = item.points()?;
        if points == 0.0 && !members.is_empty() {
            gate = Some(name.clone());
        }
        let group = Group { name, points, scoring: Scoring::Min, requires, ..Group::default() };
        draft.add_group(group, &members)?;
    }
    Ok(())
}
