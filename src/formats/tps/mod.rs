//! Tasks of TPS, the Task Preparation System of the IOI.

pub(super) mod data;
mod solutions;
mod subtasks;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use self::data::{Data, TpsTest};
use self::subtasks::Subtasks;
use super::contest::{Draft, Package, graders, limit, refuse_unknown_keys, unsupported};
use super::loader::{FolderFormat, Loading};
use super::settings_file::loosely;
use super::settings_text::SettingsText;
use crate::model::units::{parse_duration, parse_size};
use crate::model::{Mode, Script};
use crate::settings::{Layer, ProgramSpec, Protocol};
use crate::suite::{Case, Generation, Procedure, Source, Suite};

pub(super) const FORMAT: FolderFormat =
    FolderFormat { name: "tps", course_file: None, files: &[FILE], detect, load };

const FILE: &str = "problem.json";
/// Any of these is a sign of TPS.
pub(super) const KEYS: &str = r#""time_limit" "memory_limit" "has_grader""#;
const HARMLESS_KEYS: &str =
    "code title tps_web_url grader_name score_precision feedback_level score_mode";
const DATA: &str = "gen/data";
/// The first run leaves a file for the second.
const TWO_STEPS: &str = "./solution 0 message >/dev/null && ./solution 1 message </dev/null";

#[derive(Deserialize)]
struct ProblemJson {
    name: String,
    #[serde(rename = "type")]
    kind: TaskType,
    #[serde(default, deserialize_with = "loosely")]
    time_limit: Option<f64>,
    #[serde(default, deserialize_with = "loosely")]
    memory_limit: Option<f64>,
    #[serde(default, deserialize_with = "loosely")]
    has_grader: Option<bool>,
    #[serde(default, deserialize_with = "loosely")]
    has_manager: Option<bool>,
    #[serde(default, deserialize_with = "loosely")]
    has_checker: Option<bool>,
    #[serde(default, deserialize_with = "loosely")]
    num_processes: Option<usize>,
    #[serde(flatten)]
    other: BTreeMap<String, IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
enum TaskType {
    Batch,
    Communication,
    OutputOnly,
    TwoSteps,
}

/// Other tools have a `problem.json` with limits too.
fn detect(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    SettingsText::read(&folder.join(FILE)).is_some_and(|file| {
        (file.mentions(KEYS) && ["subtasks.json", "solutions.json", DATA].into_iter().any(has))
            || (has("subtasks.json") && has(DATA))
    })
}

fn read_json<T: DeserializeOwned>(package: &Package, name: &str) -> Result<T> {
    let parsed =
        serde_json::from_str(&package.read(name)?).map_err(|error| match error.is_data() {
            true => anyhow!(error),
            false => anyhow!("it is not valid JSON: {error}"),
        });
    if name == FILE { parsed } else { parsed.with_context(|| package.show(name)) }
}

fn read_data(package: &Package, problem: &ProblemJson) -> Result<Data> {
    let data = data::parse(&package.read(DATA)?, problem.kind == TaskType::OutputOnly);
    data.with_context(|| package.show(DATA))
}

fn load(loading: &mut Loading<'_>) -> Result<Suite> {
    Draft::load(loading, FILE, |package, loading| {
        let problem: ProblemJson = read_json(package, FILE)?;
        // `cpp_enabled` and the like say which graders the task's own scripts build.
        let others = problem.other.keys().filter(|key| !key.ends_with("_enabled"));
        refuse_unknown_keys(others, HARMLESS_KEYS)?;
        let (data, subtasks) = (read_data(package, &problem)?, Subtasks::read(package)?);
        let mut draft = judging(package, &problem)?;
        draft.note_default_time(loading.stated);
        draft.suite.validators = subtasks.validators(package)?;
        for (index, test) in data.tests.iter().enumerate() {
            let holders = data.subtasks().filter(|testset| testset.tests.contains(&index));
            let holders = Vec::from_iter(holders.map(|testset| testset.name.as_str()));
            let input = input(package, test, &mut draft)?;
            let answer = draft.answer(&input, package.path(&format!("{}.out", test.name))?);
            let mut case = Case::new(test.name.clone(), Source::File(input), answer);
            case.hidden = !holders.contains(&"samples");
            let rules = subtasks.rules(package, &holders, &draft.suite.validators)?;
            draft.add_case(case, rules)?;
        }
        subtasks.add_groups(&data, &mut draft)?;
        draft.suite.read_examples = solutions::read;
        Ok(draft)
    })
}

/// Returns a draft with everything that is the same for all cases.
fn judging(package: &Package, problem: &ProblemJson) -> Result<Draft> {
    let tool = |is_used: bool, name| {
        is_used.then(|| package.file(name).map(ProgramSpec::Path)).transpose()
    };
    let has_manager = problem.has_manager.unwrap_or(problem.kind == TaskType::Communication);
    // Older tasks do not say that a checker judges what their manager prints.
    let checker = "checker/checker.cpp";
    let has_checker = problem.has_checker.unwrap_or(!has_manager || package.has(checker));
    let mut provided = Vec::new();
    if problem.has_grader.unwrap_or(problem.kind != TaskType::OutputOnly) {
        let folders = ["grader/cpp", "grader/java", "grader/pas", "grader/py", "grader/go"];
        provided.extend(folders.into_iter().flat_map(|folder| package.files_in(folder)));
        let shown = package.show("grader");
        ensure!(
            !provided.is_empty(),
            "{shown} holds no grader; add one, or set `has_grader` to false"
        );
    }
    let mut draft = Draft::new(Layer {
        time_limit: limit("time_limit", problem.time_limit, parse_duration)?,
        memory_limit: limit("memory_limit", problem.memory_limit, parse_size)?,
        compare: Some(Mode::TokensByLine),
        checker: tool(has_checker, checker)?,
        interactor: tool(has_manager, "grader/manager.cpp")?,
        protocol: (has_checker || has_manager).then_some(Protocol::Cms),
        reference: solutions::model(package)?.map(ProgramSpec::Path),
        provide_by_language: graders::by_language(&provided, Some(&problem.name)),
        ..Layer::default()
    });
    if has_manager {
        // The task's own script says whether the solution's streams are joined to the manager.
        let script = package.read("scripts/templates/run.judge.communication.sh");
        let fifo_arguments = !script.is_ok_and(|text| text.contains(r#"< "${pipe_mgr2sol"#));
        let processes = problem.num_processes.unwrap_or(1);
        draft.suite.procedure = Procedure::Managed { processes, fifo_arguments };
    } else if problem.kind == TaskType::OutputOnly {
        draft.suite.procedure = Procedure::OutputOnly;
    } else if problem.kind == TaskType::TwoSteps {
        let script = Script { line: TWO_STEPS.to_owned(), ..Script::default() };
        draft.suite.script = Some(Box::new(script));
        let warning = "both steps run in one folder, as in TPS, so a program could pass on more \
                       than its grader lets it";
        draft.warnings.push(warning.to_owned());
    }
    Ok(draft)
}

/// Returns the file of a test's input, and adds the step that makes it.
fn input(package: &Package, test: &TpsTest, draft: &mut Draft) -> Result<PathBuf> {
    let input = package.path(&format!("{}.in", test.name))?;
    if ["gen/input.header", "gen/input.footer"].iter().any(|name| package.has(name)) {
        if !input.exists() {
            bail!(unsupported("making inputs with gen/input.header or gen/input.footer"));
        }
        return Ok(input);
    }
    match (&*test.command, &test.arguments[..]) {
        ("manual" | "copy", _) if input.exists() => {}
        ("manual", [name]) => return package.file(&format!("gen/manual/{name}")),
        ("copy", [name]) => {
            return package
                .file(&name.strip_prefix("../").map_or(format!("gen/{name}"), str::to_owned));
        }
        (name, arguments) => {
            if let Some(path) = package.program("gen", &[name.trim_end_matches(".exe")]) {
                let (program, arguments) = (ProgramSpec::Path(path), arguments.to_vec());
                draft.add_step(Generation::Printed { program, arguments, input: input.clone() });
            }
        }
    }
    Ok(input)
}
