//! Problems of Hydro: `config.yaml` beside the cases, which an export keeps in `testdata/`.

mod subtasks;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use self::subtasks::{HydroLimits, HydroSubtask, TestCase};
use super::contest::{
    Additions, Draft, Package, limit, refuse_unknown_keys, text_of, unsupported, working_file,
};
use super::is_case_file;
use super::loader::{FolderFormat, Loading};
use super::settings_file::{loosely, or_default};
use super::settings_text::SettingsText;
use crate::check::protocol::{ANSWER, INPUT, OUTPUT};
use crate::model::Mode;
use crate::settings::values::{Arguments, parse_amount};
use crate::settings::{Layer, ProgramSpec, Protocol};
use crate::suite::{CaseRules, Procedure, Suite, Validator};

pub(super) const FORMAT: FolderFormat = FolderFormat {
    name: "hydro",
    course_file: None,
    files: &[FILE, "testdata/config.yaml"],
    detect,
    load,
};

const FILE: &str = "config.yaml";
const EXPORTED: &str = "testdata/";
const KEYS: &str = "type time memory filename checker_type checker interactor manager validator \
    num_processes multi_pass user_extra_files judge_extra_files cases subtasks langs detail score \
    subType time_limit_rate memory_limit_rate";
/// The start of Hydro's names for a language, and casejudge's name.
const LANGUAGES: [(&str, &str); 9] = [
    ("py.pypy", "pypy"),
    ("py", "python"),
    ("cc", "cpp"),
    ("c", "c"),
    ("java", "java"),
    ("kt", "kotlin"),
    ("js", "javascript"),
    ("go", "go"),
    ("rs", "rust"),
];

#[derive(Default, Deserialize)]
struct ConfigYaml {
    #[serde(rename = "type")]
    kind: Option<String>,
    filename: Option<String>,
    checker_type: Option<String>,
    checker: Option<Value>,
    interactor: Option<Value>,
    manager: Option<Value>,
    validator: Option<Value>,
    #[serde(default, deserialize_with = "loosely")]
    num_processes: Option<usize>,
    #[serde(default, deserialize_with = "loosely")]
    multi_pass: Option<usize>,
    #[serde(default, deserialize_with = "or_default")]
    user_extra_files: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    judge_extra_files: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    cases: Vec<TestCase>,
    #[serde(default, deserialize_with = "or_default")]
    subtasks: Vec<HydroSubtask>,
    #[serde(default, deserialize_with = "or_default")]
    time_limit_rate: BTreeMap<String, Value>,
    #[serde(default, deserialize_with = "or_default")]
    memory_limit_rate: BTreeMap<String, Value>,
    #[serde(default, deserialize_with = "or_default")]
    langs: Vec<String>,
    #[serde(flatten)]
    limits: HydroLimits,
}

/// Returns the start of its files' names, and the name of its settings. An export may have none.
fn settings_file(root: &Path) -> Option<(&'static str, &'static str)> {
    let places = [(EXPORTED, FILE), (EXPORTED, "config.yml"), ("", FILE), ("", "config.yml")];
    places.into_iter().find(|(folder, name)| root.join(folder).join(name).exists())
}

fn detect(root: &Path) -> bool {
    let Some((folder, name)) = settings_file(root) else {
        let problem = root.join(EXPORTED).is_dir().then(|| root.join("problem.yaml"));
        let problem = problem.and_then(|path| SettingsText::read(&path));
        return problem.is_some_and(|file| file.has_key("pid owner nSubmit"));
    };
    let Some(file) = SettingsText::read(&root.join(folder).join(name)) else { return false };
    // Frontier-CS took over most of the keys.
    if file.mentions("n_cases:") {
        return false;
    }
    // `time` and `memory` are common keys, so their values must be a number with Hydro's units.
    let has_unit = |key, units: &[&str]| {
        let value = file.value(key);
        let unit = value
            .trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
        unit.len() < value.len() && units.contains(&&*unit.to_lowercase())
    };
    let has_keys = file.has_key("checker_type interactor user_extra_files judge_extra_files")
        || [".cc", ".cpp"].iter().any(|ending| file.value("checker").ends_with(ending))
        || file.has_only_keys(KEYS)
        || has_unit("time", &["s", "ms"])
        || (has_unit("time", &[""]) && file.has_key("memory"))
        || (has_unit("memory", &["k", "kb", "m", "mb", "g", "gb"])
            && ["default", "interactive"].contains(&file.value("type")));
    let has_cases = || {
        let files = Package::at(root).files_in(folder);
        files.iter().filter_map(|file| file.file_name()).any(|name| is_case_file(name.as_ref()))
            || root.join(folder).join("input").is_dir()
    };
    (file.has_key("subtasks cases") && file.mentions("input:") && file.mentions(".in"))
        || (has_keys && has_cases())
}

fn load(loading: &mut Loading<'_>) -> Result<Suite> {
    let found = settings_file(&loading.listing.root);
    let is_exported = loading.listing.root.join(EXPORTED).is_dir();
    let (folder, name) = found.unwrap_or((if is_exported { EXPORTED } else { "" }, FILE));
    let file = format!("{folder}{name}");
    Draft::load(loading, &file, |package, loading| {
        let config: ConfigYaml =
            found.map_or(Ok(ConfigYaml::default()), |_| package.read_yaml(&file))?;
        let mut draft = Draft::new(Layer { compare: Some(Mode::Lines), ..Layer::default() });
        refuse_unknown_keys(config.limits.other.keys(), KEYS)?;
        // Hydro would not run it, which its author can hardly have meant.
        ensure!(
            config.checker.is_none()
                || config.checker_type.is_some()
                || config.kind.as_ref().is_some_and(|kind| kind != "default")
                || loading.stated.checker.is_some(),
            "it names a `checker` but no `checker_type`; add `checker_type: testlib` to use it, or \
             `checker_type: default` to compare the outputs"
        );
        let names = config.langs.iter().map(|name| language(name).unwrap_or(name).to_owned());
        draft.suite.settings.only_languages = Vec::from_iter(BTreeSet::from_iter(names));
        add_rates(&config, &mut draft.suite.settings)?;
        let files = HydroFiles { package, folder };
        let rules = judging(&config, &files, &mut draft)?;
        add_extra_files(&config, &files, &mut draft.suite.settings)?;
        let subtasks = subtasks::complete(config.subtasks, config.cases, &files, loading)?;
        subtasks::add(subtasks, &config.limits, &rules, &files, loading.stated, &mut draft)?;
        // A process gets its index even if it is the only one.
        if matches!(draft.suite.procedure, Procedure::Managed { processes: 1, .. }) {
            draft.suite.settings.args = Some(Arguments(vec!["0".to_owned()]));
        }
        Ok(draft)
    })
}

struct HydroFiles<'a> {
    package: &'a Package,
    folder: &'static str,
}

impl HydroFiles<'_> {
    fn find(&self, name: &str) -> Result<PathBuf> {
        self.package.file(&format!("{}{name}", self.folder))
    }

    fn program(&self, key: &str, value: &Option<Value>) -> Result<PathBuf> {
        let value = value.as_ref().with_context(|| format!("it lacks `{key}`"))?;
        self.package.tool(&[self.find(&file_of(value))?], &Additions::default())
    }
}

/// A program is given as its file, or as a `file` with a `lang`.
fn file_of(program: &Value) -> String {
    text_of(program.get("file").unwrap_or(program))
}

/// Sets what decides on an output, and returns the rules that go with it.
fn judging(config: &ConfigYaml, files: &HydroFiles<'_>, draft: &mut Draft) -> Result<CaseRules> {
    let (suite, mut rules) = (&mut draft.suite, CaseRules::default());
    let settings = &mut suite.settings;
    let program = |key, value| files.program(key, value).map(ProgramSpec::Path);
    match config.kind.as_deref().unwrap_or("default") {
        "default" => {
            if let Some(name) = config.filename.as_deref().filter(|name| !name.is_empty()) {
                settings.input_file = working_file(&format!("{name}.in"))?;
                settings.output_file = working_file(&format!("{name}.out"))?;
            }
            add_checker(config, files, settings, &mut rules)?;
        }
        "interactive" => {
            settings.interactor = Some(program("interactor", &config.interactor)?);
            settings.protocol = Some(Protocol::Hydro);
        }
        "communication" => {
            settings.interactor = Some(program("manager", &config.manager)?);
            settings.protocol = Some(Protocol::Cms);
            let processes = config.num_processes.context("it lacks `num_processes`")?;
            suite.procedure = Procedure::Managed { processes, fifo_arguments: false };
        }
        other => bail!(unsupported(format!("the type {other}"))),
    }
    if let Some(most_passes) = config.multi_pass.filter(|&passes| passes > 1) {
        if settings.protocol != Some(Protocol::Kattis) {
            bail!(unsupported("`multi_pass` without a kattis checker"));
        }
        suite.procedure = Procedure::MultiPass { most_passes };
    }
    if config.validator.is_some() {
        let path = files.program("validator", &config.validator)?;
        suite.validators.push(Validator::new(path));
    }
    Ok(rules)
}

fn add_checker(
    config: &ConfigYaml,
    files: &HydroFiles<'_>,
    settings: &mut Layer,
    rules: &mut CaseRules,
) -> Result<()> {
    let (protocol, arguments): (_, &[&str]) =
        match config.checker_type.as_deref().unwrap_or("default") {
            "default" => return Ok(()),
            "testlib" => (Protocol::Hydro, &[]),
            "kattis" => (Protocol::Kattis, &[]),
            "hustoj" => (Protocol::Simple, &[INPUT, ANSWER, OUTPUT]),
            "qduoj" => (Protocol::Simple, &[INPUT, OUTPUT]),
            other => bail!(unsupported(format!("the checker_type {other}"))),
        };
    let name = config.checker.as_ref().map(file_of);
    // A name without an extension is one of the checkers that come with testlib.
    if let Some(name) = name.filter(|name| !name.contains('.')) {
        (settings.compare, settings.tolerance) = match &*name {
            "wcmp" | "ncmp" => (Some(Mode::Tokens), None),
            "lcmp" => (Some(Mode::TokensByLine), None),
            "rcmp4" | "rcmp6" | "rcmp9" => {
                (Some(Mode::Tokens), format!("1e-{}", &name[4..]).parse().ok())
            }
            _ => bail!(unsupported(format!("testlib's checker {name}, without its source,"))),
        };
        return Ok(());
    }
    settings.checker = Some(ProgramSpec::Path(files.program("checker", &config.checker)?));
    settings.protocol = Some(protocol);
    rules.full_score = rules.full_score.filter(|_| protocol != Protocol::Kattis);
    rules.only_checker_arguments = !arguments.is_empty();
    rules.checker_arguments = arguments.iter().map(|&argument| argument.to_owned()).collect();
    Ok(())
}

/// Returns casejudge's name for a language such as `cc.cc17`, if it has the language.
fn language(name: &str) -> Option<&'static str> {
    let family = if name.starts_with("py.pypy") { "py.pypy" } else { name.split('.').next()? };
    LANGUAGES.iter().find(|(known, _)| *known == family).map(|(_, own)| *own)
}

/// A language gets the highest rate of any of its versions.
fn add_rates(config: &ConfigYaml, settings: &mut Layer) -> Result<()> {
    let keys = [
        ("time_limit_rate", &config.time_limit_rate),
        ("memory_limit_rate", &config.memory_limit_rate),
    ];
    for (key, rates) in keys {
        for (name, rate) in rates.iter().filter_map(|(name, rate)| Some((language(name)?, rate))) {
            let own = settings.language.entry(name.to_owned()).or_default();
            let factor =
                if key.starts_with("time") { &mut own.time_factor } else { &mut own.memory_factor };
            let rate = limit(key, Some(text_of(rate)), parse_amount)?.filter(|&rate| rate > 0.0);
            ensure!(rate.is_none_or(|rate| rate <= 1000.0), "`{key}`: give a rate of up to 1000");
            *factor = rate.into_iter().chain(*factor).reduce(f64::max);
        }
    }
    Ok(())
}

fn add_extra_files(
    config: &ConfigYaml,
    files: &HydroFiles<'_>,
    settings: &mut Layer,
) -> Result<()> {
    // A checker finds the headers beside it by itself.
    let is_code = |name: &&String| [".h", ".hpp", ".py"].iter().any(|end| name.ends_with(end));
    if let Some(name) = config.judge_extra_files.iter().find(|name| !is_code(name)) {
        bail!(unsupported(format!("giving the checker {name} in `judge_extra_files`")));
    }
    for name in &config.user_extra_files {
        if ["compile.sh", "execute.sh"].contains(&&**name) {
            bail!(unsupported(format!("{name} in `user_extra_files`")));
        }
        settings.provide.get_or_insert_default().push(files.find(name)?);
    }
    Ok(())
}
