//! The keys of `problem.toml`.

mod table;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml::de::DeValue;

use self::table::{
    Reading, Source, Table, count, duration, number, one_of, or_zero, size, switch, text, texts,
};
use super::groups::GroupRule;
use super::origin::{normalize, read_text};
use super::pattern::Pattern;
use crate::model::{
    Allowance, Group, LanguageSettings, Mode, ProgramSpec, Protocol, Scoring, Settings,
};
use crate::text::show_path;

const MODES: &[(&str, Mode)] =
    &[("lines", Mode::Lines), ("tokens", Mode::Tokens), ("exact", Mode::Exact)];
const PROTOCOLS: &[(&str, Protocol)] = &[
    ("testlib", Protocol::Testlib),
    ("kattis", Protocol::Kattis),
    ("cms", Protocol::Cms),
    ("simple", Protocol::Simple),
];
const ALLOWANCES: &[(&str, Allowance)] =
    &[("none", Allowance::None), ("baekjoon", Allowance::Baekjoon)];
const SCORINGS: &[(&str, Scoring)] =
    &[("all", Scoring::All), ("each", Scoring::Each), ("min", Scoring::Min)];

#[derive(Default)]
pub(super) struct ProblemToml {
    pub settings: Settings,
    pub groups: Vec<GroupRule>,
}

pub(super) fn read(path: &Path, shown: String) -> Result<ProblemToml> {
    let source = Source { text: read_text(path, &shown)?, shown };
    let mut table = source.parse()?;
    let settings = settings(&mut table, path.parent().unwrap_or(path))?;
    let tables = table.list("group")?;
    table.refuse_unknown_keys()?;
    let mut groups: Vec<GroupRule> = Vec::new();
    for table in tables {
        let rule = group(table)?;
        let (name, place) = (&rule.group.name, &rule.place);
        let is_new = groups.iter().all(|other| other.group.name != *name);
        ensure!(is_new, "{place}: there already is a group {name:?}; rename one");
        groups.push(rule);
    }
    Ok(ProblemToml { settings, groups })
}

/// Reads a user's own file, which holds only `[language.NAME]` tables.
pub(crate) fn read_languages(path: &Path) -> Result<BTreeMap<String, LanguageSettings>> {
    let shown = show_path(path);
    let source = Source { text: read_text(path, &shown)?, shown };
    let mut table = source.parse()?;
    let languages = languages(&mut table)?;
    table.refuse_unknown_keys()?;
    Ok(languages)
}

fn settings(table: &mut Table, folder: &Path) -> Result<Settings> {
    let program = |value: &DeValue| program(value, folder);
    let tolerance = table.get("tolerance", number)?;
    let abs_tolerance = table.get("abs_tolerance", number)?.or(tolerance);
    let rel_tolerance = table.get("rel_tolerance", number)?.or(tolerance);
    let mode = |value: &DeValue| match one_of(MODES)(value)? {
        Mode::Lines | Mode::Exact if abs_tolerance.or(rel_tolerance).is_some() => {
            Err("a tolerance applies to tokens only; give \"tokens\" or leave the key out".into())
        }
        mode => Ok(mode),
    };
    Ok(Settings {
        puzzle: table.get("puzzle", text)?,
        time_limit: table.get("time_limit", duration)?,
        checker_time_limit: table.get("checker_time_limit", duration)?,
        wall_limit: table.get("wall_limit", duration)?,
        memory_limit: table.get("memory_limit", size)?,
        output_limit: table.get("output_limit", size)?,
        process_limit: table.get("process_limit", count)?,
        disk_limit: table.get("disk_limit", size)?,
        file_limit: table.get("file_limit", count)?,
        compare: table.get("compare", mode)?,
        abs_tolerance,
        rel_tolerance,
        ignore_case: table.get("ignore_case", switch)?,
        checker: table.get("checker", program)?,
        interactor: table.get("interactor", program)?,
        protocol: table.get("protocol", one_of(PROTOCOLS))?,
        input_file: table.get("input_file", plain_name)?,
        output_file: table.get("output_file", plain_name)?,
        raw_input: table.get("raw_input", switch)?,
        generator: table.get("generator", program)?,
        reference: table.get("reference", program)?,
        validator: table.get("validator", program)?,
        allowance: table.get("allowance", one_of(ALLOWANCES))?,
        languages: languages(table)?,
    })
}

fn languages(table: &mut Table) -> Result<BTreeMap<String, LanguageSettings>> {
    let mut languages = BTreeMap::new();
    for (name, mut table) in table.named("language")? {
        let language = LanguageSettings {
            extensions: table.get("extensions", extensions)?,
            compile: table.get("compile", text)?,
            flags: table.get("flags", text)?,
            run: table.get("run", text)?,
            time_factor: table.get("time_factor", factor)?,
            extra_time: table.get("extra_time", |value| or_zero(value, duration))?,
            memory_factor: table.get("memory_factor", factor)?,
            extra_memory: table.get("extra_memory", |value| or_zero(value, size))?,
        };
        table.refuse_unknown_keys()?;
        languages.insert(name, language);
    }
    Ok(languages)
}

fn group(mut table: Table) -> Result<GroupRule> {
    let name = table.get("name", group_name)?;
    let globs = table.get("cases", texts)?;
    let points = table.get("points", number)?;
    let scoring = table.get("scoring", one_of(SCORINGS))?.unwrap_or_default();
    let hidden = table.get("hidden", switch)?;
    table.refuse_unknown_keys()?;
    let place = table.place();
    let name = name.or_else(|| Some(globs.as_ref()?.join(", "))).with_context(|| {
        format!("{place}: a group needs `name`, a folder of the suite, or `cases`, a glob")
    })?;
    let points = points.with_context(|| format!("{place}: the group {name:?} needs `points`"))?;
    let patterns = match globs {
        Some(globs) => globs
            .iter()
            .map(|glob| Pattern::glob(glob))
            .collect::<Result<_>>()
            .context(place.clone())?,
        None => vec![Pattern::literal(&name)],
    };
    let group = Group { name, points, scoring, hidden: hidden.unwrap_or(false), score: None };
    Ok(GroupRule { group, states_hidden: hidden.is_some(), patterns, place })
}

fn program(value: &DeValue, folder: &Path) -> Reading<ProgramSpec> {
    match ProgramSpec::new(text(value)?) {
        ProgramSpec::Path(path) if path.as_os_str().is_empty() || !folder.join(&path).exists() => {
            Err(format!("{path:?} does not exist; give a path from this file's folder"))
        }
        ProgramSpec::Path(path) => Ok(ProgramSpec::Path(folder.join(path))),
        builtin => Ok(builtin),
    }
}

fn group_name(value: &DeValue) -> Reading<String> {
    let name = normalize(text(value)?.as_bytes()).into_owned();
    if name.is_empty() { Err("give a name, or leave the key out".to_owned()) } else { Ok(name) }
}

fn plain_name(value: &DeValue) -> Reading<String> {
    let name = text(value)?;
    if !crate::text::is_plain_name(&name) {
        return Err(format!("{name:?} is not a plain file name; give one like \"input.txt\""));
    }
    Ok(name)
}

fn extensions(value: &DeValue) -> Reading<Vec<String>> {
    Ok(texts(value)?.iter().map(|text| text.trim_start_matches('.').to_owned()).collect())
}

fn factor(value: &DeValue) -> Reading<f64> {
    let factor = number(value).ok().filter(|factor| (0.01..=100.0).contains(factor));
    factor.ok_or_else(|| "give a number from 0.01 to 100".to_owned())
}
