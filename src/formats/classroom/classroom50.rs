//! Classroom 50's tests: a JSON array, alone or as the `tests` of a published `tests.json`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::LARGEST_FILE;
use super::runner::BUNDLE_VARIABLE;
use super::steps::{ClassroomTest, Shell, Step, Variables, amount, field};
use crate::files::{clean, is_inside, start_of_file, visible};
use crate::formats::discovery::origin::Origin;
use crate::model::{ClassroomGrader, ClassroomMethod, ExitRule, Mode};
use crate::suite::Source;

#[rustfmt::skip]
const KEYS: [&str; 14] = [
    "name", "type", "setup", "run", "input", "input-file", "expected", "expected-file",
    "comparison", "timeout", "exit-code", "points", "failure-details", "show-output",
];
const DEFAULT_SECONDS: f64 = 10.0;
const MOST_SECONDS: f64 = 600.0;

/// The file is not parsed, since one with a syntax error is still meant as the tests.
pub(super) fn has_tests(file: &Path) -> bool {
    let start = file.is_file().then(|| start_of_file(file, LARGEST_FILE).ok()).flatten();
    let start = start.unwrap_or_default();
    let text = String::from_utf8_lossy(&clean(&start)).replace(char::is_whitespace, "");
    text.contains(r#""run":"#) && text.contains(r#""type":"#)
}

/// What the tests' files are looked for in.
pub(super) struct Bundle<'a> {
    pub origin: &'a Origin,
    pub folder: &'a Path,
}

pub(super) fn read(text: &str, bundle: &Bundle<'_>) -> Result<Vec<Step>> {
    let file: Value = serde_json::from_str(text).context("it is not valid JSON")?;
    let tests = file.as_array().or(file["tests"].as_array()).context("it has no list of tests")?;
    let details = [&file["defaults"], &file["test_defaults"]];
    let details = details.into_iter().find_map(|defaults| defaults["failure-details"].as_str());
    let mut steps = Vec::new();
    for (number, test) in (1..).zip(tests) {
        let read = bundle.steps(test, details.unwrap_or("full"));
        steps.extend(read.with_context(|| format!("test {number}"))?);
    }
    Ok(steps)
}

impl Bundle<'_> {
    fn steps(&self, json: &Value, details: &str) -> Result<Vec<Step>> {
        let mut keys = json.as_object().context("it is no object")?.keys();
        if let Some(key) = keys.find(|key| !KEYS.contains(&key.as_str())) {
            bail!("its key `{}` is none of {}", visible(key), KEYS.join(", "));
        }
        let text = |key| field(json, key);
        let seconds = amount("timeout", &text("timeout")?)?.min(MOST_SECONDS);
        let mut test = ClassroomTest {
            name: text("name")?,
            setup: text("setup")?,
            command: text("run")?,
            timeout: Duration::from_secs_f64(if seconds == 0.0 {
                DEFAULT_SECONDS
            } else {
                seconds
            }),
            points: amount("points", &text("points")?)?,
            hidden: json["failure-details"].as_str().unwrap_or(details) != "full",
            ..ClassroomTest::default()
        };
        ensure!(!test.command.trim().is_empty(), "it has nothing to `run`");
        let kind = text("type")?;
        let others: &[&str] = match &*kind {
            "io" => &["exit-code"],
            "run" => &KEYS[4..9],
            "python" => &[&KEYS[4..9], &["exit-code"]].concat(),
            _ => bail!("its `type` must be io, run or python"),
        };
        if let Some(key) = others.iter().find(|key| !text(key).is_ok_and(|text| text.is_empty())) {
            bail!("a test of the type {kind} has no `{key}`; remove it, or change the type");
        }
        match &*kind {
            "python" => return self.pytest(test),
            "io" => self.add_texts(json, &mut test)?,
            // That is how an assignment's setup command is stored.
            _ if test.name == "setup" && test.points == 0.0 && test.setup.is_empty() => {
                return Ok(vec![Step::Shell(Shell {
                    name: test.name,
                    interpreter: "sh -c",
                    lines: test.command,
                    folder: None,
                    variables: Variables::new(),
                    is_required: false,
                    timeout: test.timeout,
                })]);
            }
            _ if text("exit-code")?.is_empty() => {}
            _ => {
                let code = text("exit-code")?.trim().parse().ok();
                test.exit = ExitRule::Code(code.context("its `exit-code` must be 0 to 255")?);
            }
        }
        Ok(vec![Step::ClassroomTest(test)])
    }

    fn add_texts(&self, json: &Value, test: &mut ClassroomTest) -> Result<()> {
        let source = |key: &str| {
            let (text, file) = (field(json, key)?, field(json, &format!("{key}-file"))?);
            if file.is_empty() {
                return Ok(Source::Text(text.into()));
            }
            ensure!(text.is_empty(), "it has both `{key}` and `{key}-file`; remove one");
            let path = self.folder.join(&file);
            ensure!(
                is_inside(Path::new(&file)) && path.is_file(),
                "its `{key}-file` is missing; put {} into {}",
                visible(&file),
                self.origin.show(self.folder)
            );
            Ok(Source::File(path))
        };
        let method = match &*field(json, "comparison")? {
            "exact" => ClassroomMethod::Exact,
            "included" => ClassroomMethod::Contains,
            "regex" => ClassroomMethod::Regex,
            _ => bail!("its `comparison` must be exact, included or regex"),
        };
        let answer = source("expected")?;
        let is_empty = match &answer {
            Source::Text(text) => text.is_empty(),
            Source::File(path) => path.metadata()?.len() == 0,
        };
        ensure!(
            method == ClassroomMethod::Exact || !is_empty,
            "it expects nothing, which any output has; give it an `expected`"
        );
        test.input = source("input")?;
        test.answer = Some((answer, Mode::Classroom(ClassroomGrader::Fifty, method)));
        test.exit = ExitRule::Any;
        Ok(())
    }

    fn pytest(&self, whole: ClassroomTest) -> Result<Vec<Step>> {
        const MEND: &str = "name only test files, or give it the type run";
        let words = Vec::from_iter(whole.command.split_whitespace());
        let start = words.iter().rposition(|word| word.ends_with("pytest"));
        let start = start.with_context(|| format!("it does not run pytest; {MEND}"))? + 1;
        let is_python =
            |word: &&&str| word.ends_with("pytest") || word.contains("python") || **word == "-m";
        let before =
            words[..start].iter().rposition(|word| !is_python(&word)).map_or(0, |last| last + 1);
        let (mut paths, mut is_in_bundle) = (Vec::new(), false);
        for word in &words[start..] {
            let plain = word.replace(['"', '\'', '{', '}'], "");
            let in_bundle = plain.strip_prefix(&format!("${BUNDLE_VARIABLE}"));
            let path = in_bundle.unwrap_or(&plain).trim_start_matches("./").trim_matches('/');
            let file = path.split("::").next().unwrap_or_default();
            let chooses =
                ["-k", "-m", "--deselect", "--ignore"].iter().any(|flag| word.starts_with(flag));
            ensure!(
                !chooses && !word.contains(['&', '|', ';', '>', '*']),
                "casejudge cannot tell which tests pytest runs with `{}`; {MEND}",
                visible(word)
            );
            if file.ends_with(".py") || self.folder.join(file).is_dir() {
                is_in_bundle |= in_bundle.is_some();
                paths.push(if path == "." { "" } else { path }.to_owned());
            }
        }
        let (command, hidden) = (words[..before].join(" "), whole.hidden || is_in_bundle);
        Ok(vec![Step::Pytest(ClassroomTest { command, hidden, ..whole }, paths)])
    }
}
