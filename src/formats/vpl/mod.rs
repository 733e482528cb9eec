//! The cases of Moodle's Virtual Programming Lab.

mod giotes;
mod marks;
mod parse;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::parse::{VplEntry, split_arguments};
use super::contest::limit;
use super::course::{self, case_name, quoted};
use super::defaults::{UNBUFFERED, suite_of};
use super::loader::{FolderFormat, Loading};
use super::settings_file::{LARGEST_WITH_CASES, check_size};
use crate::files::visible;
use crate::model::units::{abridged_list, parse_duration};
use crate::model::{ExitRule, Mode, Script};
use crate::settings::Layer;
use crate::suite::{Case, CaseRules, Source, Suite};

pub(super) const FORMAT: FolderFormat = FolderFormat {
    name: "vpl",
    files: &[],
    detect: |folder| file_in(folder).is_some(),
    course_file: Some(file_in),
    load,
};

const FILE: &str = "vpl_evaluate.cases";
/// With any of these, a teacher replaces how VPL builds or judges.
const SCRIPTS: [&str; 3] = ["vpl_evaluate.sh", "vpl_run.sh", "pre_vpl_run.sh"];
/// The variable by which VPL tells its own evaluator a student's variation.
const VARIATION: &str = "VPL_VARIATION";

pub(super) fn file_in(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(FILE)).filter(|file| file.is_file())
}

fn load(loading: &mut Loading<'_>) -> Result<Suite> {
    let folder = course::folder_of(loading);
    let Loading { origin, toml, stated, warnings, .. } = loading;
    for script in SCRIPTS.map(|name| folder.join(name)) {
        let text = course::read_answers(&script, "").unwrap_or_default();
        ensure!(
            text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')),
            "{} changes how VPL builds or judges, and casejudge does not run it; \
             remove it to judge the cases in the usual way",
            origin.show(&script)
        );
    }
    let shown = origin.show(&folder.join(FILE));
    check_size(&folder.join(FILE), &shown, LARGEST_WITH_CASES)?;
    let text = course::read_answers(&folder.join(FILE), &shown)?;
    let parse = if giotes::is_meant(&text) { giotes::parse } else { parse::parse };
    let mut entries = parse(&text, &shown)?;
    keep_one_variation(&mut entries, &shown)?;
    ensure!(!entries.is_empty(), "{shown} has no case; each starts with a line `case = NAME`");

    let case = |(number, entry): (usize, &VplEntry)| {
        case_of(number, entry, &folder).with_context(|| format!("{shown}:{}", entry.line))
    };
    let cases = (1..).zip(&entries).map(case).collect::<Result<_>>()?;
    let with_message = entries.iter().filter(|entry| !entry.fail_message.is_empty());
    let lines = abridged_list(Vec::from_iter(with_message.map(|entry| entry.line)).into_iter(), 10);
    if !lines.is_empty() {
        warnings.push(format!(
            "{shown}, at line {lines}: a case with a `fail message` is hidden from students, but \
             they are not shown the message"
        ));
    }
    let mut suite = suite_of(cases, Layer { compare: Some(Mode::Vpl), ..Layer::default() });
    for (case, entry) in suite.cases.iter_mut().zip(&entries) {
        let time_limit = limit("time limit", entry.time_limit.as_ref(), parse_duration);
        let time_limit = time_limit.with_context(|| format!("{shown}:{}", entry.line))?;
        if time_limit.is_some() {
            case.rules = suite.rules.len();
            suite.rules.push(CaseRules { time_limit, ..CaseRules::default() });
        }
    }
    if toml.groups.is_empty() {
        marks::add(&mut suite, &entries, stated.points, &shown)?;
    }
    Ok(suite)
}

fn keep_one_variation(entries: &mut Vec<VplEntry>, shown: &str) -> Result<()> {
    let chosen = std::env::var(VARIATION).ok().map(|name| name.trim().to_ascii_lowercase());
    let names = entries.iter().map(|entry| entry.variation.as_str());
    let names = BTreeSet::from_iter(names.filter(|name| !name.is_empty()));
    ensure!(
        names.is_empty()
            || chosen.as_deref().is_some_and(|name| name.is_empty() || names.contains(name)),
        "{shown} has cases for the variations {}; set {VARIATION} to one of them, \
         or to nothing for only the common cases",
        abridged_list(names.iter().map(|name| visible(name).to_string()), 10)
    );
    entries.retain(|entry| entry.variation.is_empty() || Some(&entry.variation) == chosen.as_ref());
    Ok(())
}

fn case_of(number: usize, entry: &VplEntry, folder: &Path) -> Result<Case> {
    ensure!(
        entry.program.is_empty(),
        "`program to run` names a program on VPL's server, which casejudge does not run; remove it"
    );
    let code = entry.exit_code.as_deref().map(str::parse::<u8>).transpose();
    let code = code.ok().context("`expected exit code` must be from 0 to 255")?;
    let mut answers = entry.outputs.clone();
    ensure!(
        code.is_some() || !answers.is_empty(),
        "no program can pass this case; give it an `output` or an `expected exit code`"
    );
    let arguments = split_arguments(&entry.arguments);
    let words = String::from_iter(arguments.iter().map(|word| format!(" {}", quoted(word))));
    let mut line = format!("./vpl_test{words} 2>&1");
    let mut exit = ExitRule::Any;
    match code {
        Some(code) if answers.is_empty() || entry.needs_both => exit = ExitRule::Code(code),
        // In VPL, it would pass a program that prints nothing, though the case has an output.
        Some(0) => {}
        // Either the code or the output suffices, so the code becomes one more right output.
        Some(code) => {
            let sign = format!("[exit code {code}]");
            line += &format!("; code=$?; [ $code != {code} ] || echo '{sign}'; exit $code");
            answers.push(format!("*\"{sign}\""));
        }
        None => {}
    }
    let answer = (!answers.is_empty()).then(|| answers.join(Mode::VPL_SEPARATOR));
    let input = Source::Text(entry.input.as_str().into());
    let mut case = Case::new(
        case_name(number, &entry.title),
        input,
        answer.map(|text| Source::Text(text.into())),
    );
    // VPL gives a program a terminal, where its two streams arrive in the order of writing.
    case.invocation.script =
        Some(Box::new(Script { setup: UNBUFFERED.into(), line, ..Script::default() }));
    case.expectation.exit = Some(exit);
    case.hidden = !entry.fail_message.is_empty();
    // The folder may hold solutions too, so a case gets only the files that it names.
    let names = BTreeSet::from_iter(entry.input.split_whitespace().chain(arguments));
    let names =
        names.into_iter().filter(|name| name.contains('.') && !name.contains('/') && *name != FILE);
    for name in names.filter(|name| folder.join(name).is_file()) {
        case.invocation.files.push((name.into(), Source::File(folder.join(name))));
    }
    Ok(case)
}
