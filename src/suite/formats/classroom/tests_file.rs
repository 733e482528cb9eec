//! Classroom's two files, each read into the same list of steps.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::model::{ClassroomGrader, ClassroomMethod, Mode};
use crate::suite::formats::course::quoted;
use crate::suite::origin::parse_yaml;
use crate::text::visible;

pub(super) const GRADERS: [&str; 3] =
    ["autograding-io-grader", "autograding-command-grader", "autograding-python-grader"];

#[derive(Clone)]
pub(super) enum Step {
    /// A job starts, in a folder of its own.
    NewJob,
    /// A workflow's own shell lines.
    Shell(String),
    /// A step that only GitHub can run.
    Foreign(String),
    Test(Test),
    /// Every test that pytest finds, with an equal share of the points.
    Pytest(Test),
}

#[derive(Clone, Default)]
pub(super) struct Test {
    pub name: String,
    pub setup: String,
    pub command: String,
    pub input: String,
    /// Without it, only the exit code counts.
    pub answer: Option<(String, Mode)>,
    pub timeout: Duration,
    pub points: f64,
}

pub(super) fn read_json(text: &str) -> Result<Vec<Step>> {
    let file: Value = serde_json::from_str(text).context("it is not valid JSON")?;
    let tests = file["tests"].as_array().context("it has no list of `tests`")?;
    let read = |test: &Value| {
        let text = |key: &str| match &test[key] {
            Value::Null => Ok(String::new()),
            Value::String(text) => Ok(text.clone()),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err(anyhow!("`{key}` must be a text or a number")),
        };
        let method = match &*text("comparison")? {
            "exact" => ClassroomMethod::Exact,
            "regex" => ClassroomMethod::Regex,
            _ => ClassroomMethod::Contains,
        };
        let (command, input, output) = (text("run")?, text("input")?, text("output")?);
        ensure!(!command.trim().is_empty(), "it has nothing to `run`");
        let is_compared = !(input.is_empty() && output.is_empty());
        Ok(Step::Test(Test {
            name: text("name")?,
            setup: text("setup")?,
            command,
            input,
            answer: is_compared.then_some((output, Mode::Classroom(ClassroomGrader::Json, method))),
            timeout: minutes(&text("timeout")?, 1.0)?,
            points: amount("points", &text("points")?)?,
        }))
    };
    let numbered = (1..).zip(tests);
    numbered.map(|(number, test)| read(test).with_context(|| format!("test {number}"))).collect()
}

#[derive(Deserialize)]
struct Workflow {
    jobs: BTreeMap<String, Job>,
}

#[derive(Deserialize)]
struct Job {
    #[serde(default)]
    steps: Vec<WorkflowStep>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct WorkflowStep {
    name: Option<String>,
    uses: String,
    run: Option<String>,
    working_directory: Option<String>,
    #[serde(rename = "if")]
    condition: Option<String>,
    with: BTreeMap<String, Option<String>>,
}

/// `of_json` reads the tests of `autograding.json`, for a step that runs those.
pub(super) fn read_workflow(
    text: &str,
    of_json: impl Fn() -> Result<Vec<Step>>,
) -> Result<Vec<Step>> {
    let workflow: Workflow = parse_yaml(text).context("it is not a valid workflow")?;
    let mut steps = Vec::new();
    for job in workflow.jobs.into_values() {
        steps.push(Step::NewJob);
        for step in job.steps {
            let action = step.uses.split('@').next().unwrap_or_default();
            let name = step.name.as_deref().unwrap_or(action);
            let is_action = |starts: &[&str]| starts.iter().any(|start| action.starts_with(start));
            if let Some(grader) = GRADERS.iter().position(|grader| action.ends_with(grader)) {
                let test = step.test(grader, name);
                steps.push(test.with_context(|| format!("the step `{}`", visible(name)))?);
            } else if action == "education/autograding" {
                steps.extend(of_json()?);
            } else if let Some(lines) = &step.run {
                let folder = quoted(step.working_directory.as_deref().unwrap_or("."));
                steps.push(if lines.contains("${{") || !step.always_runs() {
                    Step::Foreign(lines.clone())
                } else {
                    Step::Shell(format!("cd {folder}\n{lines}"))
                });
            } else if !is_action(&["actions/setup-", "actions/cache", "actions/upload-"])
                && !action.ends_with("autograding-grading-reporter")
                && (action != "actions/checkout" || step.with.contains_key("repository"))
            {
                steps.push(Step::Foreign(action.to_owned()));
            }
        }
    }
    Ok(steps)
}

impl WorkflowStep {
    fn always_runs(&self) -> bool {
        let condition = self.condition.as_deref().unwrap_or("always()");
        let condition = condition.trim_matches(['$', '{', '}', ' ']);
        ["always()", "success()", "!cancelled()", "success() || failure()"].contains(&condition)
    }

    /// `grader` is an index into [`GRADERS`].
    fn test(&self, grader: usize, name: &str) -> Result<Step> {
        ensure!(self.always_runs(), "only GitHub can work out its `if`; remove that");
        let text = |key: &str| {
            let text = self.with.get(key).and_then(Option::as_deref).unwrap_or_default();
            ensure!(!text.contains("${{"), "only GitHub can work out its `{key}`; write it out");
            Ok(text.trim().to_owned())
        };
        let given = |key: &str| text(key).map(|it| Some(it).filter(|it| !it.is_empty()));
        let required = |key: &str| given(key)?.with_context(|| format!("it needs `{key}`"));
        let mut test = Test {
            name: given("test-name")?.unwrap_or(name.to_owned()),
            setup: text("setup-command")?,
            timeout: minutes(&text("timeout")?, 10.0)?,
            // The graders read it as a whole number.
            points: amount("max-score", &text("max-score")?)?.trunc(),
            ..Test::default()
        };
        if GRADERS[grader].contains("python") {
            return Ok(Step::Pytest(test));
        }
        test.command = required("command")?;
        if GRADERS[grader].contains("-io-") {
            let method = match &*required("comparison-method")? {
                "exact" => ClassroomMethod::Exact,
                "contains" => ClassroomMethod::Contains,
                "regex" => ClassroomMethod::Regex,
                _ => bail!("its `comparison-method` must be exact, contains or regex"),
            };
            let mode = Mode::Classroom(ClassroomGrader::Workflow, method);
            (test.input, test.answer) =
                (text("input")?, Some((required("expected-output")?, mode)));
        }
        Ok(Step::Test(test))
    }
}

fn amount(key: &str, text: &str) -> Result<f64> {
    let number = if text.trim().is_empty() { Some(0.0) } else { text.trim().parse().ok() };
    number.filter(|it: &f64| it.is_finite() && *it >= 0.0).with_context(|| {
        format!("`{key}` must be a number that is not negative, and is `{}`", visible(text))
    })
}

fn minutes(text: &str, default: f64) -> Result<Duration> {
    // GitHub stops any job after six hours.
    let minutes = amount("timeout", text)?.min(360.0);
    Ok(Duration::from_secs_f64(60.0 * if minutes == 0.0 { default } else { minutes }))
}
