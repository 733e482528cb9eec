//! What a package says of the whole problem: its type, limits and programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::unsupported;
use super::yaml::Yaml;
use crate::files::Cannot;
use crate::formats::discovery::origin::{Origin, entries};
use crate::formats::settings_file::read_settings;
use crate::formats::submissions::is_switched_off;
use crate::model::Mode;
use crate::model::units::{MIB, parse_duration, parse_size};
use crate::settings::{LanguageFiles, Layer, ProgramSpec, Protocol};
use crate::suite::names::file_name;
use crate::suite::{Checks, Constants, Procedure, Validator, ValidatorKind};

// The format leaves these to the system, and names these values as typical.
const MEMORY_LIMIT: u64 = 2048 * MIB;
const OUTPUT_LIMIT: u64 = 8 * MIB;

const KEYS: &str = "problem_format_version type name uuid version author credits source source_url \
    license rights_owner embargo_until limits validation validator_flags grading scoring keywords \
    languages allow_file_writing constants";
const LIMIT_KEYS: &str = "time_limit time_multiplier time_multipliers time_safety_margin \
    time_resolution memory output code compilation_time compilation_memory validation_time \
    validation_memory validation_output validation_passes";

pub(super) struct ProblemYaml {
    pub yaml: Yaml,
    pub settings: Layer,
    pub validators: Vec<Validator>,
    pub checks: Checks,
    pub graders: Vec<PathBuf>,
    pub procedure: Procedure,
    pub constants: Option<Arc<Constants>>,
    pub is_legacy: bool,
    pub is_scoring: bool,
    pub has_validator: bool,
    /// The legacy `validation: custom score`.
    pub validator_scores: bool,
}

pub(super) fn read(origin: &Origin, root: &Path, user: &Layer) -> Result<ProblemYaml> {
    let yaml = Yaml::read(origin, &root.join("problem.yaml"), None)?;
    let is_legacy = match yaml.text("problem_format_version")?.as_deref() {
        None | Some("legacy" | "legacy-icpc") => true,
        Some("2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft" | "draft") => false,
        Some(other) => {
            return Err(unsupported(&yaml.shown, &format!("the format version {other:?}")));
        }
    };
    yaml.refuse_unknown_keys(KEYS)?;
    if !programs(origin, root, &["static_validator"])?.is_empty() {
        return Err(unsupported(
            &origin.show(&root.join("static_validator")),
            "a static validator",
        ));
    }
    let constants = constants(root, &yaml)?;
    let filled = |path: PathBuf| {
        constants.as_ref().map_or(Ok(path.clone()), |constants| constants.in_program(&path))
    };
    let mut stated =
        kinds(&yaml, "type", "pass-fail scoring interactive multi-pass submit-answer")?;
    stated.extend(kinds(&yaml, "validation", "default custom score interactive multi-pass")?);
    let is = |kind: &str| stated.iter().any(|word| word == kind);

    let needs_validator = is("custom") || is("interactive") || is("multi-pass");
    if is("submit-answer") && (is("interactive") || is("multi-pass")) {
        return Err(yaml.invalid("type", "submit-answer runs no program, so drop the other kinds"));
    }
    let mut validator = output_validator(origin, root)?;
    if needs_validator && validator.is_none() {
        bail!("{} asks for an output validator, but the package has none; add it", yaml.shown);
    }
    if let Some(unused) = validator.take_if(|_| is_legacy && !needs_validator) {
        let (unused, yaml) = (origin.show(&unused), &yaml.shown);
        // Without a word on it, the line may have been forgotten or lost.
        ensure!(
            is("default") || user.checker.is_some() || user.states_comparison(),
            "{unused} would not be used; put `validation: custom` in {yaml}, or \
             `validation: default` to compare the outputs"
        );
    }
    let has_validator = validator.is_some();
    let program = validator.map(filled).transpose()?.map(ProgramSpec::Path);
    let (checker, interactor) = if is("interactive") { (None, program) } else { (program, None) };

    let limits = yaml.inner("limits")?;
    limits.refuse_unknown_keys(LIMIT_KEYS)?;
    let procedure = if is("multi-pass") {
        let passes = limits.parse("validation_passes", |text| {
            text.parse()
                .ok()
                .filter(|&number| number >= 2)
                .ok_or("give a whole number from 2".into())
        })?;
        Procedure::MultiPass { most_passes: passes.unwrap_or(2) }
    } else if is("submit-answer") {
        Procedure::OutputOnly
    } else {
        Procedure::OneRun
    };
    let older_time_limit = older_time_limit(origin, root, has_validator)?;
    let settings = Layer {
        time_limit: limits.parse("time_limit", parse_duration)?.or(older_time_limit),
        memory_limit: limits.parse("memory", parse_size)?.or(Some(MEMORY_LIMIT)),
        output_limit: limits.parse("output", parse_size)?.or(Some(OUTPUT_LIMIT)),
        checker_time_limit: limits.parse("validation_time", parse_duration)?,
        compare: Some(Mode::Tokens),
        ignore_case: Some(true),
        raw_input: Some(true),
        // Packages are written for judges that compile with the newest standard.
        newest_standard_first: true,
        provide_by_language: included_code(origin, root, &filled)?,
        language: super::languages::read(origin, root)?,
        only_languages: only_languages(&yaml)?,
        checker,
        interactor,
        protocol: has_validator.then_some(Protocol::Kattis),
        ..Layer::default()
    };
    let validators = |folders: &[&str]| -> Result<Vec<_>> {
        let found =
            programs(origin, root, folders)?.into_iter().filter(|folder| !super::is_stray(folder));
        found.map(|path| Ok(validator_at(filled(path)?))).collect()
    };
    let checks = Checks {
        timing: super::checks::timing(&limits, is_legacy)?,
        answer_validators: validators(&["answer_validators"])?,
        ..Checks::default()
    };
    let mut graders = programs(origin, root, &["graders"])?;
    graders.retain(|path| !super::is_stray(path));
    Ok(ProblemYaml {
        settings,
        validators: validators(&["input_validators", "input_format_validators"])?,
        checks,
        graders,
        procedure,
        constants,
        is_legacy,
        is_scoring: is("scoring"),
        has_validator,
        validator_scores: is("score"),
        yaml,
    })
}

/// Returns casejudge's names for the languages that the package is limited to, if it is.
fn only_languages(yaml: &Yaml) -> Result<Vec<String>> {
    let codes = yaml.words("languages")?;
    let is_limited = !codes.iter().any(|code| code == "all");
    let names = codes.iter().filter(|_| is_limited).flat_map(|code| match code.as_str() {
        "python3" | "python3numpy" => vec!["python", "pypy"],
        code => vec![code.trim_end_matches("gmp").trim_end_matches("algs4")],
    });
    Ok(names.map(str::to_owned).collect())
}

fn validator_at(path: PathBuf) -> Validator {
    let kind = match path.extension().and_then(|extension| extension.to_str()) {
        // DOMjudge's tool, and the one on PyPI.
        Some("ctd") => ValidatorKind::Grammar {
            runners: &["checktestdata", "pyctd"],
            lack: "a grammar needs `checktestdata` or `pyctd`; `pip install checktestdata` brings one",
        },
        Some("viva") => ValidatorKind::Unusable("casejudge does not run VIVA files"),
        _ => ValidatorKind::Program(&[42]),
    };
    Validator { path, kind }
}

fn kinds(yaml: &Yaml, key: &str, supported: &str) -> Result<Vec<String>> {
    let words = yaml.words(key)?;
    match words.iter().find(|word| supported.split(' ').all(|known| known != *word)) {
        Some(word) => Err(unsupported(&yaml.shown, &format!("`{key}: {word}`"))),
        None => Ok(words),
    }
}

/// A constant is a value, or a map of its `value` and other ways to write that.
fn constants(root: &Path, yaml: &Yaml) -> Result<Option<Arc<Constants>>> {
    let (all, mut pairs) = (yaml.inner("constants")?, Vec::new());
    for name in all.keys() {
        let mut add = |suffix: &str, value: Option<String>| {
            let value = value.ok_or_else(|| all.invalid(name, "give it a `value`"))?;
            pairs.push((["{{", name, suffix, "}}"].concat(), value));
            anyhow::Ok(())
        };
        if all.get(name).is_some_and(serde_json::Value::is_object) {
            let variants = all.inner(name)?;
            add("", variants.text("value")?)?;
            variants.keys().try_for_each(|key| add(&format!(".{key}"), variants.text(key)?))?;
        } else {
            ["", ".value"].iter().try_for_each(|suffix| add(suffix, all.text(name)?))?;
        }
    }
    (!pairs.is_empty()).then(|| Constants::new(root, pairs).map(Arc::new)).transpose()
}

/// Returns the folders of `include`, by casejudge's names for their languages. `filled` gives a
/// folder's path with the constants filled in.
fn included_code(
    origin: &Origin,
    root: &Path,
    filled: &dyn Fn(PathBuf) -> Result<PathBuf>,
) -> Result<BTreeMap<String, LanguageFiles>> {
    let mut by_language = BTreeMap::new();
    for folder in programs(origin, root, &["include"])?.into_iter().filter(|path| path.is_dir()) {
        let code = file_name(&folder);
        let name = if code == "python3" { "python".to_owned() } else { code };
        by_language
            .insert(name, LanguageFiles { files: vec![filled(folder)?], submission_name: None });
    }
    Ok(by_language)
}

fn output_validator(origin: &Origin, root: &Path) -> Result<Option<PathBuf>> {
    let mut validators = programs(origin, root, &["output_validators"])?;
    validators.retain(|path| !super::is_stray(path));
    // This folder is itself the program, though drafts of the format put the program inside it.
    match &programs(origin, root, &["output_validator"])?[..] {
        [] => {}
        [only] if !only.ends_with("build") && !only.ends_with("run") => {
            validators.push(only.clone())
        }
        _ => validators.push(root.join("output_validator")),
    }
    if validators.len() > 1 {
        let shown = origin.show_some(validators.iter());
        return Err(unsupported(&shown, "running several output validators"));
    }
    Ok(validators.pop())
}

/// What lies in those of `folders` that exist.
fn programs(origin: &Origin, root: &Path, folders: &[&str]) -> Result<Vec<PathBuf>> {
    let mut programs = Vec::new();
    for folder in folders.iter().map(|folder| root.join(folder)) {
        if folder.symlink_metadata().is_ok() {
            programs.extend(entries(&folder).cannot("read", origin.show(&folder))?);
        }
    }
    programs.retain(|path| !is_switched_off(path));
    programs.sort();
    Ok(programs)
}

/// From `.timelimit`, or else DOMjudge's own file.
fn older_time_limit(origin: &Origin, root: &Path, has_validator: bool) -> Result<Option<Duration>> {
    let read = |name: &str| {
        let (path, shown) = (root.join(name), origin.show(&root.join(name)));
        let text = path.exists().then(|| read_settings(&path, &shown)).transpose()?;
        anyhow::Ok((text.unwrap_or_default(), shown))
    };
    let parse =
        |text, shown| parse_duration(text).map(Some).map_err(|cause| anyhow!("{shown}: {cause}"));
    let (ini, ini_shown) = read("domjudge-problem.ini")?;
    let value = |wanted: &str| {
        let mut pairs = ini.lines().filter_map(|line| line.split(';').next()?.split_once('='));
        let (_, value) = pairs.rfind(|(key, _)| key.trim().eq_ignore_ascii_case(wanted))?;
        Some(value.trim().trim_matches(['\'', '"'])).filter(|value| !value.is_empty())
    };
    for key in ["special_run", "special_compare"] {
        if value(key).is_some() && !has_validator {
            bail!(unsupported(&ini_shown, &format!("`{key}`, a program outside the package,")));
        }
    }
    let (text, shown) = read(".timelimit")?;
    match (text.trim(), value("timelimit")) {
        ("", None) => Ok(None),
        ("", Some(text)) => parse(text, ini_shown),
        (text, _) => parse(text, shown),
    }
}
