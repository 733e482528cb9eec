//! A workflow of GitHub Actions. Whatever in it bears on a test is honoured or refused.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::commands::{offline, only_prints};
use super::runner::{has_expression, sets_variables, variable, with_variables};
use super::steps::{ClassroomTest, Shell, Step, Variables, amount, minutes};
use crate::files::visible;
use crate::formats::settings_file::parse_yaml;
use crate::model::{ClassroomGrader, ClassroomMethod, Mode};
use crate::suite::Source;

pub(super) const GRADERS: [&str; 3] =
    ["autograding-io-grader", "autograding-command-grader", "autograding-python-grader"];
/// The action that runs the tests of `autograding.json`.
pub(super) const OLDER_GRADER: &str = "education/autograding";
const REPORTER: &str = "autograding-grading-reporter";
/// These change nothing that a test could miss, as this machine's own tools are used.
const NEEDLESS_ACTIONS: [&str; 3] = ["actions/setup-", "actions/cache", "actions/upload-"];

/// A key may stand without a value.
type Map = Option<BTreeMap<String, Option<String>>>;

#[derive(Deserialize)]
struct Workflow {
    env: Map,
    #[serde(default)]
    defaults: Value,
    jobs: BTreeMap<String, WorkflowJob>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct WorkflowJob {
    env: Map,
    defaults: Value,
    #[serde(rename = "if")]
    condition: Option<String>,
    runs_on: Value,
    container: Value,
    services: Value,
    timeout_minutes: Option<String>,
    steps: Vec<WorkflowStep>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct WorkflowStep {
    id: Option<String>,
    name: Option<String>,
    uses: String,
    run: Option<String>,
    shell: Option<String>,
    working_directory: Option<String>,
    #[serde(rename = "if")]
    condition: Option<String>,
    continue_on_error: Option<String>,
    timeout_minutes: Option<String>,
    env: Map,
    with: Map,
}

/// When a step is run.
#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Always,
    AfterSuccess,
    /// Also after a failure alone, when nothing is left to prepare.
    Never,
    Unknown,
}

/// `of_json` reads the tests of `autograding.json`, for a step that runs those.
pub(super) fn read(
    text: &str,
    of_json: &dyn Fn() -> Result<Vec<ClassroomTest>>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Step>> {
    let workflow: Workflow = parse_yaml(text).context("it is not a valid workflow")?;
    let mut steps = Vec::new();
    for (name, job) in &workflow.jobs {
        let Some(last) = job.steps.iter().rposition(WorkflowStep::is_grader) else { continue };
        if Condition::of(&job.condition) == Condition::Never {
            continue;
        }
        let in_job = || format!("the job `{}`", visible(name));
        let mut reader = JobReader::start(&workflow, job).with_context(in_job)?;
        for step in &job.steps[..=last] {
            let added = reader.add(step, of_json, warnings);
            added.with_context(|| format!("the step `{}`", visible(step.title())))?;
        }
        steps.append(&mut reader.steps);
    }
    Ok(steps)
}

struct JobReader<'a> {
    workflow: &'a Workflow,
    job: &'a WorkflowJob,
    /// The job's variables that no step so far may have changed.
    known: Variables,
    /// What the job's reporter is given, if it has one.
    reported: Option<String>,
    steps: Vec<Step>,
}

impl<'a> JobReader<'a> {
    fn start(workflow: &'a Workflow, job: &'a WorkflowJob) -> Result<Self> {
        ensure!(
            !job.runs_on.to_string().contains("windows"),
            "its `runs-on` is Windows; write its commands for Linux, and name ubuntu-latest"
        );
        ensure!(
            job.services.is_null(),
            "its `services` cannot be reached from the sandbox; remove them, and the tests that \
             need them"
        );
        ensure!(
            job.container["env"].is_null(),
            "its `container` is not started here; move that `env` to the job"
        );
        let mut known = variables(&workflow.env, &Variables::new())?;
        known.extend(variables(&job.env, &known)?);
        let mut steps = vec![Step::NewJob(known.clone())];
        let image = job.container.as_str().or(job.container["image"].as_str());
        steps.extend(image.map(|image| Step::Foreign(format!("container: {image}"))));
        let reporters = job.steps.iter().filter(|step| step.action().ends_with(REPORTER));
        let given = reporters.flat_map(|step| entries(&step.env)).map(|(_, value)| value);
        let reported = Some(String::from_iter(given).to_lowercase());
        let reported = reported.filter(|given| given.contains("steps."));
        Ok(Self { workflow, job, known, reported, steps })
    }

    fn add(
        &mut self,
        step: &WorkflowStep,
        of_json: &dyn Fn() -> Result<Vec<ClassroomTest>>,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let (action, condition) = (step.action(), Condition::of(&step.condition));
        if condition == Condition::Never {
            return Ok(());
        }
        if step.is_grader() {
            ensure!(
                condition != Condition::Unknown,
                "only GitHub can work out its `if`; remove that"
            );
            let (variables, timeout) = (variables(&step.env, &self.known)?, self.timeout(step)?);
            let tests = if action == OLDER_GRADER {
                of_json()?
            } else {
                vec![self.test(step, &variables)?]
            };
            let kind = |test| match action.ends_with("python-grader") {
                true => Step::Pytest(ClassroomTest { command: String::new(), ..test }, Vec::new()),
                false => Step::ClassroomTest(test),
            };
            let counts = action == OLDER_GRADER || self.is_reported(step);
            if !counts {
                let title = visible(step.title());
                warnings.push(format!("the step `{title}` earns no points, as no reporter has it"));
            }
            self.steps.extend(tests.into_iter().map(|test| {
                kind(ClassroomTest {
                    variables: variables.clone(),
                    timeout: test.timeout.min(timeout),
                    points: if counts { test.points } else { 0.0 },
                    always_runs: condition == Condition::Always,
                    ..test
                })
            }));
        } else if let Some(lines) = &step.run {
            let shell = self.shell(step, lines, condition)?;
            self.steps.push(shell);
            if sets_variables(lines) {
                let words = lines.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                words.for_each(|word| drop(self.known.remove(word)));
            }
        } else if action == "actions/checkout" && step.input("repository").is_empty() {
            self.steps.extend(checkout(step)?);
        } else if !NEEDLESS_ACTIONS.iter().any(|start| action.starts_with(start))
            && !action.ends_with(REPORTER)
        {
            self.steps.push(Step::Foreign(action.to_owned()));
        }
        Ok(())
    }

    fn is_reported(&self, step: &WorkflowStep) -> bool {
        let output = format!("steps.{}.outputs", step.id.as_deref().unwrap_or_default());
        self.reported.as_ref().is_none_or(|given| given.contains(&output.to_lowercase()))
    }

    fn timeout(&self, step: &WorkflowStep) -> Result<Duration> {
        let read = |text: &Option<String>| {
            let text = work_out(text.as_deref().unwrap_or_default(), &self.known);
            minutes("timeout-minutes", &text, 360.0)
        };
        Ok(read(&step.timeout_minutes)?.min(read(&self.job.timeout_minutes)?))
    }

    /// Returns what `${{ env.NAME }}` stands for in a step that has the variables `own`.
    fn known_with(&self, own: &Variables) -> Variables {
        self.known.clone().into_iter().chain(own.clone()).collect()
    }

    fn shell(&self, step: &WorkflowStep, lines: &str, condition: Condition) -> Result<Step> {
        let runnable = offline(lines).0;
        let own = variables(&step.env, &self.known);
        let known = self.known_with(own.as_ref().unwrap_or(&Variables::new()));
        let is_clear = own.is_ok()
            && condition != Condition::Unknown
            && !has_expression(&work_out(&runnable, &known));
        if !is_clear && only_prints(&runnable) && !sets_variables(lines) {
            return Ok(Step::Foreign(lines.trim().to_owned()));
        }
        let variables = own?;
        ensure!(condition != Condition::Unknown, "only GitHub can work out its `if`; remove that");
        ensure!(is_clear, "only GitHub can work out its `run`; write it out, or remove the step");
        let setting = |own: &'_ Option<String>, key: &str| {
            let defaults = [&self.job.defaults, &self.workflow.defaults];
            let default = defaults.into_iter().find_map(|defaults| defaults["run"][key].as_str());
            own.as_deref().or(default).map(|text| work_out(text, &known))
        };
        let folder = setting(&step.working_directory, "working-directory");
        ensure!(
            !folder.as_deref().is_some_and(has_expression),
            "only GitHub can work out its `working-directory`; write it out"
        );
        let shell = setting(&step.shell, "shell").unwrap_or_default();
        let interpreter = match Vec::from_iter(shell.split_whitespace())[..] {
            [] | ["bash", "-e" | "-el" | "-le", "{0}"] => "bash -ec",
            ["bash"] => "bash -eo pipefail -c",
            ["bash", "{0}"] | ["bash", "-l", "{0}"] => "bash -c",
            ["sh"] => "sh -ec",
            ["python"] => "python -c",
            _ => bail!("its `shell` is `{}`; write it for bash, sh or python", visible(&shell)),
        };
        Ok(Step::Shell(Shell {
            name: step.title().to_owned(),
            interpreter,
            lines: work_out(lines, &known),
            folder,
            variables,
            is_required: step.continue_on_error.as_deref().is_none_or(|value| value == "false"),
            timeout: self.timeout(step)?,
        }))
    }

    fn test(&self, step: &WorkflowStep, own: &Variables) -> Result<ClassroomTest> {
        let known = self.known_with(own);
        let text = |key: &str| {
            let text = work_out(step.input(key), &known);
            // A shell fills in the variables of a command.
            let is_clear = match key {
                "command" | "setup-command" => !has_expression(&offline(&text).0),
                _ => !text.contains("${{"),
            };
            ensure!(is_clear, "only GitHub can work out its `{key}`; write it out");
            Ok(text.trim().to_owned())
        };
        let given = |key: &str| text(key).map(|text| Some(text).filter(|text| !text.is_empty()));
        let required = |key: &str| given(key)?.with_context(|| format!("it needs `{key}`"));
        let mut test = ClassroomTest {
            name: given("test-name")?.unwrap_or(step.title().to_owned()),
            setup: text("setup-command")?,
            timeout: minutes("timeout", &text("timeout")?, 10.0)?,
            // The graders read it as a whole number.
            points: amount("max-score", &text("max-score")?)?.trunc(),
            ..ClassroomTest::default()
        };
        if !step.action().ends_with("python-grader") {
            test.command = required("command")?;
        }
        if step.action().ends_with("io-grader") {
            let method = match &*required("comparison-method")? {
                "exact" => ClassroomMethod::Exact,
                "contains" => ClassroomMethod::Contains,
                "regex" => ClassroomMethod::Regex,
                _ => bail!("its `comparison-method` must be exact, contains or regex"),
            };
            let mode = Mode::Classroom(ClassroomGrader::Workflow, method);
            test.input = Source::Text(text("input")?.into());
            test.answer = Some((Source::Text(required("expected-output")?.into()), mode));
        }
        Ok(test)
    }
}

impl WorkflowStep {
    fn action(&self) -> &str {
        self.uses.split('@').next().unwrap_or_default()
    }

    fn is_grader(&self) -> bool {
        self.action() == OLDER_GRADER || GRADERS.iter().any(|name| self.action().ends_with(name))
    }

    fn title(&self) -> &str {
        let first_line = self.run.as_deref().and_then(|lines| lines.lines().next());
        self.name.as_deref().or(first_line).unwrap_or(self.action())
    }

    /// GitHub overlooks the letter case of an input's name.
    fn input(&self, key: &str) -> &str {
        entries(&self.with).find(|(own, _)| own.eq_ignore_ascii_case(key)).unwrap_or_default().1
    }
}

impl Condition {
    fn of(text: &Option<String>) -> Self {
        let text = text.as_deref().unwrap_or("true").replace(['$', '{', '}', ' ', '\n'], "");
        match &*text {
            "always()" | "!cancelled()" | "success()||failure()" => Self::Always,
            "true" | "success()" | "runner.os=='Linux'" => Self::AfterSuccess,
            "github.actor!='github-classroom[bot]'" => Self::AfterSuccess,
            // Nothing is cached here.
            _ if text.ends_with(".outputs.cache-hit!='true'") => Self::AfterSuccess,
            "false" | "failure()" | "cancelled()" => Self::Never,
            _ => Self::Unknown,
        }
    }
}

/// Returns the step that makes the student's work appear where a checkout's `path` puts it.
fn checkout(step: &WorkflowStep) -> Result<Option<Step>> {
    let path = step.input("path").trim_start_matches("./").trim_end_matches('/');
    ensure!(
        !path.contains(['$', '/']),
        "its `path` is more than a folder's name; write out one, or remove it"
    );
    let link = Shell {
        name: step.title().to_owned(),
        interpreter: "sh -ec",
        lines: format!("ln -s . {}", with_variables(path)),
        folder: None,
        variables: Variables::new(),
        is_required: false,
        timeout: Duration::MAX,
    };
    Ok((!["", "."].contains(&path)).then_some(Step::Shell(link)))
}

fn entries(map: &Map) -> impl Iterator<Item = (&str, &str)> {
    map.iter().flatten().map(|(key, value)| (&**key, value.as_deref().unwrap_or_default()))
}

fn variables(env: &Map, known: &Variables) -> Result<Variables> {
    let mut variables = Variables::new();
    for (name, value) in entries(env) {
        let value = work_out(value, known);
        if !has_expression(&value) {
            variables.insert(name.to_owned(), value);
            continue;
        }
        // A token is of no use without the network.
        ensure!(
            name.to_uppercase().contains("TOKEN"),
            "only GitHub can work out the variable `{}`; write out its value, or remove it",
            visible(name)
        );
    }
    Ok(variables)
}

/// Fills in each `${{ }}` that means the same here. Any other stays as it is.
fn work_out(text: &str, known: &Variables) -> String {
    let value = |expression: &str| match expression {
        "github.workspace" => Some(variable("GITHUB_WORKSPACE")),
        "runner.temp" => Some(variable("RUNNER_TEMP")),
        "runner.os" => Some("Linux".to_owned()),
        _ => {
            let name = expression.strip_prefix("env.")?;
            Some(known.get(name).cloned().unwrap_or_else(|| variable(name)))
        }
    };
    let mut parts = text.split("${{");
    let mut done = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once("}}").and_then(|(inner, rest)| Some((value(inner.trim())?, rest))) {
            // Values that name each other must not multiply without end.
            Some((value, rest)) if done.len() + value.len() <= super::plan::LONGEST_SCRIPT => {
                done.extend([&value, rest]);
            }
            _ => done.extend(["${{ ", part.trim_start()]),
        }
    }
    done
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn a_known_variable_is_filled_in_and_any_other_expression_is_noticed(
            before in "[a '$é{}]{0,5}x", after in "[a '$é}]{0,5}", gap in " ?",
        ) {
            prop_assume!(!before.contains("${{"));
            let known = Variables::from([("A".to_owned(), "1".to_owned())]);
            let with = |inner| work_out(&format!("{before}${{{{{gap}{inner}{gap}}}}}{after}"), &known);
            prop_assert_eq!(with("env.A"), format!("{before}1{after}"));
            prop_assert!(!has_expression(&with("env.B")));
            prop_assert!(has_expression(&with("secrets.A")));
            prop_assert!(has_expression(&with("env.A || 'b'")));
        }
    }
}
