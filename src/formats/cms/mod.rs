//! Tasks in the Italian format of CMS, which task-maker also reads.

pub(super) mod gen_file;
mod scoring;
mod solutions;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use self::gen_file::{Gen, GenInput};
use super::contest::{
    Draft, Package, graders, is_header, limit, refuse_unknown_keys, text_of, unsupported,
    working_file,
};
use super::loader::{FolderFormat, Loading};
use super::settings_file::loosely;
use super::settings_text::SettingsText;
use crate::files::has_extension;
use crate::model::Mode;
use crate::model::units::{parse_duration, parse_size};
use crate::settings::{Layer, ProgramSpec, Protocol};
use crate::suite::names::file_name;
use crate::suite::{Case, Generation, Procedure, Source, Suite, Validator};

pub(super) const FORMAT: FolderFormat =
    FolderFormat { name: "cms", course_file: None, files: &[FILE, ORIGINAL], detect, load };

const FILE: &str = "task.yaml";
/// task-maker writes `task.yaml` from this file, in which some defaults differ.
const ORIGINAL: &str = "task.yaml.orig";
const GEN: &str = "gen/GEN";
const HARMLESS_KEYS: &str = "title nome primary_language version difficulty syllabuslevel \
    score_mode score_precision feedback_level max_submission_number max_user_test_number \
    min_submission_interval min_user_test_interval author authors source tags";

#[derive(Deserialize)]
struct Task {
    #[serde(alias = "nome_breve")]
    name: Option<String>,
    #[serde(alias = "timeout")]
    time_limit: Option<Value>,
    #[serde(alias = "memlimit")]
    memory_limit: Option<Value>,
    #[serde(default, deserialize_with = "file_key")]
    infile: Option<String>,
    #[serde(default, deserialize_with = "file_key")]
    outfile: Option<String>,
    #[serde(default, deserialize_with = "loosely")]
    n_input: Option<usize>,
    #[serde(default, alias = "risultati")]
    public_testcases: Value,
    #[serde(default, deserialize_with = "loosely")]
    output_only: bool,
    output_only_testcases: Option<Value>,
    #[serde(default, deserialize_with = "loosely")]
    num_processes: Option<usize>,
    user_io: Option<String>,
    #[serde(default, deserialize_with = "loosely")]
    total_value: Option<f64>,
    score_type: Option<String>,
    score_type_parameters: Option<Value>,
    #[serde(flatten)]
    other: BTreeMap<String, Value>,
}

/// A key without a value means a standard stream, where an absent key means a file.
fn file_key<'de, D: Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    Option::deserialize(value).map(|name| name.or(Some(String::new())))
}

fn settings_file(folder: &Path) -> &'static str {
    if folder.join(ORIGINAL).exists() { ORIGINAL } else { FILE }
}

fn detect(folder: &Path) -> bool {
    SettingsText::read(&folder.join(settings_file(folder))).is_some_and(|settings| {
        settings.has_key(
            "time_limit memory_limit memlimit n_input infile outfile token_mode output_only",
        )
    })
}

fn load(loading: &mut Loading<'_>) -> Result<Suite> {
    let file = settings_file(&loading.listing.root);
    Draft::load(loading, file, |package, loading| {
        let mut task: Task = package.read_yaml(file)?;
        if file == ORIGINAL {
            task.infile.get_or_insert_default();
            task.outfile.get_or_insert_default();
            task.user_io.get_or_insert("std_io".to_owned());
        }
        let mut draft = judging(package, &task)?;
        let others = task.other.keys().filter(|key| !key.starts_with("token_"));
        refuse_unknown_keys(others, HARMLESS_KEYS)?;
        draft.note_default_time(loading.stated);
        let recipe = recipe(package)?;
        ensure!(
            !package.has(GEN) || !recipe.inputs.is_empty() || !recipe.subtasks.is_empty(),
            "{GEN} lists no case and no subtask; restore or remove it"
        );
        // CMS takes a score type only with its parameters and `n_input`. Those in lower case are
        // task-maker's, which needs neither.
        let is_of_cms = task.score_type.as_ref().is_some_and(|name| name != &name.to_lowercase());
        let is_whole = task.score_type_parameters.is_some() && task.n_input.is_some();
        if is_of_cms && !is_whole && package.has(GEN) {
            (task.score_type, task.score_type_parameters) = (None, None);
            draft.warnings.push(format!(
                "as in CMS, {GEN} gives the points; `score_type` counts only together with \
                 `score_type_parameters` and `n_input`"
            ));
        }
        add_cases(package, &task, &recipe, &mut draft)?;
        scoring::add(&task, recipe.subtasks, &mut draft)?;
        show_samples(&task, &recipe.inputs, &mut draft.suite);
        draft.suite.read_examples = solutions::read;
        Ok(draft)
    })
}

fn recipe(package: &Package) -> Result<Gen> {
    if package.has(GEN) {
        gen_file::parse(&package.read(GEN)?).with_context(|| package.show(GEN))
    } else if package.has("gen/cases.gen") {
        bail!(unsupported("gen/cases.gen without the gen/GEN that task-maker writes from it"))
    } else {
        Ok(Gen::default())
    }
}

/// Returns a draft with everything that is the same for all cases.
fn judging(package: &Package, task: &Task) -> Result<Draft> {
    let tool = |names: &[&str]| package.program("check", names).or(package.program("cor", names));
    ensure!(tool(&["controller"]).is_none(), unsupported("an interactive task with a controller"));
    let lists_outputs = task.output_only_testcases.as_ref().is_some_and(|list| list != "");
    ensure!(!lists_outputs, unsupported("`output_only_testcases`"));
    if tool(&["checker", "correttore", "manager"]).is_none() {
        let files = [package.files_in("check"), package.files_in("cor")].concat();
        if let Some(file) = files.iter().find(|file| has_extension(file, &["c", "cc", "cpp", "py"]))
        {
            bail!(
                "{} would not be used; call it checker or manager, or move it",
                package.show(file)
            );
        }
    }
    let manager = tool(&["manager"]).filter(|_| !task.output_only);
    let driver = if manager.is_some() { "stub" } else { "grader" };
    let mut provided = package.files_in("sol");
    let is_driver = |path: &Path| path.file_stem() == Some(driver.as_ref());
    let has_driver = provided.iter().any(|path| is_driver(path));
    provided.retain(|path| has_driver && (is_driver(path) || is_header(path)));

    let file = |name: &Option<String>, usual| match manager.is_some() || task.output_only {
        true => Ok(None),
        false => working_file(name.as_deref().unwrap_or(usual)),
    };
    let name = task.name.clone().unwrap_or_else(|| file_name(&package.root));
    let mut draft = Draft::new(Layer {
        time_limit: limit("time_limit", task.time_limit.as_ref().map(text_of), parse_duration)?,
        memory_limit: limit("memory_limit", task.memory_limit.as_ref().map(text_of), parse_size)?,
        input_file: file(&task.infile, "input.txt")?,
        output_file: file(&task.outfile, "output.txt")?,
        compare: Some(Mode::TokensByLine),
        checker: tool(&["checker", "correttore"])
            .filter(|_| manager.is_none())
            .map(ProgramSpec::Path),
        interactor: manager.clone().map(ProgramSpec::Path),
        reference: package.program("sol", &solutions::OFFICIAL).map(ProgramSpec::Path),
        provide_by_language: graders::by_language(&provided, Some(&name)),
        ..Layer::default()
    });
    let settings = &mut draft.suite.settings;
    settings.protocol =
        settings.checker.as_ref().or(settings.interactor.as_ref()).and(Some(Protocol::Cms));
    if task.output_only {
        draft.suite.procedure = Procedure::OutputOnly;
    } else if manager.is_some() {
        let fifo_arguments = match task.user_io.as_deref() {
            None => has_driver,
            Some("fifo_io") => true,
            Some("std_io") => false,
            Some(other) => bail!("`user_io` is {other:?}; give fifo_io or std_io"),
        };
        let processes = task.num_processes.unwrap_or(1);
        draft.suite.procedure = Procedure::Managed { processes, fifo_arguments };
    }
    let validator = package.program("gen", &["validator", "valida"]);
    draft.suite.validators.extend(validator.map(Validator::new));
    Ok(draft)
}

fn case_name(number: usize) -> String {
    format!("input/input{number}")
}

fn add_cases(package: &Package, task: &Task, recipe: &Gen, draft: &mut Draft) -> Result<()> {
    let input = |number| package.root.join(case_name(number) + ".txt");
    let count = match (recipe.inputs.len(), task.n_input) {
        (0, None) => (0..).take_while(|&number| input(number).exists()).count(),
        (0, Some(count)) | (count, None) => count,
        (listed, Some(count)) => {
            let is_overruled = task.score_type.is_some() && task.score_type_parameters.is_some();
            ensure!(
                listed == count || is_overruled,
                "`n_input` is {count}, but {GEN} lists {listed} cases"
            );
            count
        }
    };
    let generator = package.program("gen", &["generator", "generatore"]).map(ProgramSpec::Path);
    for number in 0..count {
        let mut input = input(number);
        match (recipe.inputs.get(number), generator.clone()) {
            (Some(GenInput::Copied(name)), _) if !input.exists() => input = package.file(name)?,
            (Some(GenInput::Generated(arguments)), Some(program)) => {
                let (arguments, input) = (arguments.clone(), input.clone());
                draft.add_step(Generation::Printed { program, arguments, input });
            }
            _ => {}
        }
        let answer = draft.answer(&input, package.root.join(format!("output/output{number}.txt")));
        let subtask = recipe
            .subtasks
            .iter()
            .position(|subtask| subtask.cases[..subtask.own].binary_search(&number).is_ok());
        // A validator opens the file that its first argument names.
        let arguments = vec!["/dev/stdin".to_owned(), (subtask.unwrap_or(0) + 1).to_string()];
        let case = Case::new(case_name(number), Source::File(input), answer);
        draft.add_case(case, draft.suite.validating_with(arguments))?;
    }
    Ok(())
}

/// `public_testcases` shows contestants their results, but no data. So a case is taken for a sample
/// only if it is public and earns nothing, or is copied from what contestants get.
fn show_samples(task: &Task, inputs: &[GenInput], Suite { cases, groups, .. }: &mut Suite) {
    let public = text_of(&task.public_testcases);
    let public: HashSet<_> = public.split([',', '[', ']', '"']).map(str::trim).collect();
    for (number, case) in cases.iter_mut().enumerate() {
        let is_public = public.contains("all") || public.contains(&*number.to_string());
        let earns_nothing = case.group.is_some_and(|group| groups[group].points == 0.0);
        let is_handed_out = matches!(inputs.get(number), Some(GenInput::Copied(name))
            if ["statement/", "testo/", "att/"].iter().any(|folder| name.starts_with(folder)));
        case.hidden = !(is_handed_out || (is_public && earns_nothing));
    }
}
