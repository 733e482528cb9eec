//! Folders that are one case each, in which files go by their roles alone: `input`, `output`,
//! `run.sh` and `settings.yml`, as in Gradescope's diff tests.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::companions::{CompanionKind, Companions, EXIT_NAMES, holds_exit_rule};
use super::layouts::{CaseRole, case_name, role_of_file, role_of_word, split_extension};
use super::script_data::SOURCES;
use crate::files::{folder_of, shell_words};
use crate::formats::contest::{limit, refuse_unknown_keys, text_of};
use crate::formats::discovery::listing::Listing;
use crate::formats::discovery::origin::{Origin, read_text};
use crate::formats::settings_file::{loosely, parse_yaml, read_settings};
use crate::model::Channel;
use crate::model::units::parse_duration;
use crate::suite::names::{file_name, name_in};
use crate::suite::{CaseRules, Part, Source, Suite};

const LINES: [&str; 6] = ["run.sh", "cmd.sh", "command.sh", "run", "cmd", "command"];
const SETTINGS: [&str; 2] = ["settings.yml", "settings.yaml"];
/// With any extension but a source's, these may state a rule in a way that is not read.
const UNREAD: &str = "settings config test meta metadata setup env flags options opts params \
    timeout points weight score check checker compare";

/// What a case's folder holds beside its input and its companions.
pub(super) struct CaseFolder {
    /// The answer, if there is no input for it to be paired with.
    lone_answer: Option<PathBuf>,
    settings: Option<PathBuf>,
    /// It is one of Gradescope's, which compare bytes and overlook the exit code.
    pub is_diff_test: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FolderSettings {
    #[serde(deserialize_with = "loosely")]
    weight: Option<f64>,
    #[serde(deserialize_with = "present")]
    visibility: Option<Value>,
    timeout: Option<Value>,
    #[serde(flatten)]
    other: BTreeMap<String, Value>,
}

/// A key without a value is not as one that is left out.
fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(value).map(Some)
}

enum FileUse {
    Companion(CompanionKind),
    FolderSettings,
}

fn use_of(path: &Path) -> Option<FileUse> {
    let name = file_name(path).to_lowercase().replace('-', "_");
    let bare = name.trim_end_matches(".txt").trim_start_matches("expected_");
    let (stem, extension) = split_extension(&name);
    let is_settings = ["", "txt", "sh", "yml", "yaml", "json", "toml", "ini", "cfg", "conf"];
    Some(FileUse::Companion(match bare {
        _ if SETTINGS.contains(&bare) => return Some(FileUse::FolderSettings),
        _ if LINES.contains(&bare) => CompanionKind::Line,
        "args" | "arguments" | "argv" => CompanionKind::Arguments,
        "err" | "stderr" => CompanionKind::Stderr,
        "rc" => CompanionKind::Exit,
        _ if EXIT_NAMES.contains(&bare) && holds_exit_rule(path) => CompanionKind::Exit,
        _ if is_settings.contains(&extension) && UNREAD.split(' ').any(|known| known == stem) => {
            CompanionKind::Unread
        }
        _ => return None,
    }))
}

/// Takes such folders' files out of the listing, and adds them to their cases' `companions`.
/// Returns the rest of each by the name of its case.
pub(super) fn take(
    origin: &Origin,
    listing: &mut Listing,
    ignore_stderr: bool,
    companions: &mut BTreeMap<String, Companions>,
) -> Result<BTreeMap<String, CaseFolder>> {
    let (root, mut found, mut taken) = (&listing.root, BTreeMap::new(), HashSet::new());
    // Most suites have no such file, and need not be sorted into folders.
    let may_have_use = |file: &&PathBuf| {
        let name = file.file_name().unwrap_or_default().as_encoded_bytes();
        !name.iter().any(u8::is_ascii_digit)
            && (use_of(file).is_some() || folder_of(folder_of(file)).ends_with("test_data"))
    };
    if !listing.files.iter().any(|file| may_have_use(&file)) {
        return Ok(found);
    }
    let mut folders = BTreeMap::<&Path, Vec<&PathBuf>>::new();
    listing.files.iter().for_each(|file| folders.entry(folder_of(file)).or_default().push(file));
    for (folder, files) in folders {
        let Some((main, role)) = only_case(root, folder, &files) else { continue };
        let name = case_name(&name_in(root, main));
        let lone_answer = (role == CaseRole::Answer).then(|| main.clone());
        let (mut own, mut settings) = (Vec::new(), None);
        for &file in files.iter().filter(|file| **file != main) {
            match use_of(file) {
                Some(FileUse::FolderSettings) => settings = Some(file.clone()),
                Some(FileUse::Companion(CompanionKind::Stderr)) if ignore_stderr => {}
                Some(FileUse::Companion(CompanionKind::Line))
                    if !calls_the_program(origin, file, &files)? =>
                {
                    // In the folder that was given, it is the user's own way to try their program.
                    ensure!(
                        folder == root,
                        "{} may say how its case is run, but does not simply call the program; \
                         make it a line like `./program 5`, or name it in `ignore_files`",
                        origin.show(file)
                    );
                }
                Some(FileUse::Companion(kind)) => own.push((kind, file.clone())),
                None => {}
            }
        }
        if lone_answer.is_some() && own.iter().all(|(kind, _)| *kind > CompanionKind::Line) {
            continue;
        }
        let common = common_script(folder);
        if let Some(script) = &common
            && own.iter().all(|(kind, _)| *kind != CompanionKind::Line)
        {
            refuse_arguments(origin, script, folder)?;
        }
        let read =
            own.iter().filter(|(kind, _)| *kind != CompanionKind::Unread).map(|(_, file)| file);
        taken.extend(read.chain(&settings).chain(&lone_answer).cloned());
        let all = &mut companions.entry(name.clone()).or_default().0;
        all.append(&mut own);
        all.sort();
        found.insert(name, CaseFolder { lone_answer, settings, is_diff_test: common.is_some() });
    }
    listing.files.retain(|file| !taken.contains(file));
    Ok(found)
}

/// Returns the folder's one input, or else its one answer, if the folder is that case's own.
fn only_case<'a>(
    root: &Path,
    folder: &Path,
    files: &[&'a PathBuf],
) -> Option<(&'a PathBuf, CaseRole)> {
    let with_role = |role| {
        let has_role = |file: &&PathBuf| role_of_file(&file_name(file)) == Some(role);
        let own = files.iter().copied().filter(has_role).filter(|file| use_of(file).is_none());
        Vec::from_iter(own.map(|file| (file, role)))
    };
    let (inputs, answers) = (with_role(CaseRole::Input), with_role(CaseRole::Answer));
    let own = if inputs.is_empty() { answers } else { inputs };
    let [(file, role)] = own[..] else { return None };
    let (name, own) = (file_name(file), file_name(folder));
    let (stem, extension) = split_extension(&name);
    let is_bare = role_of_word(stem).is_some();
    // The folder that was given may be where someone works on a problem, with `input.txt`.
    let is_own = match folder == root {
        true => is_bare && extension.is_empty(),
        false => is_bare || stem == own || own.ends_with(|last: char| last.is_ascii_digit()),
    };
    is_own.then_some((file, role))
}

/// Whether a script runs the program that is being judged, and neither builds one of its own nor
/// compares the output itself.
fn calls_the_program(origin: &Origin, script: &Path, beside: &[&PathBuf]) -> Result<bool> {
    const BUILDERS: [&str; 8] = ["make", "gcc", "g++", "cc", "clang", "clang++", "javac", "cargo"];
    let words = shell_words(&read_text(script, &origin.show(script))?);
    let is_source = |name: &str| SOURCES.contains(&split_extension(name).1);
    let is_its_own = |name: &str| {
        (is_source(name) || role_of_file(name) == Some(CaseRole::Answer))
            && beside.iter().any(|file| Path::new(name).file_name() == file.file_name())
    };
    let commands = || words.iter().filter(|word| word.is_command).map(|word| &*word.text);
    let names = || words.iter().map(|word| &*word.text);
    Ok((commands().any(|name| name.starts_with("./")) || names().any(is_source))
        && !commands().any(|name| BUILDERS.contains(&name))
        && !names().any(is_its_own))
}

/// Gradescope's tests run a case that has no script by the `run.sh` beside `test_data`.
fn common_script(case: &Path) -> Option<PathBuf> {
    let cases = Some(folder_of(case)).filter(|folder| folder.ends_with("test_data"))?;
    Some(cases.with_file_name(LINES[0])).filter(|script| script.is_file())
}

/// The common script is not run, so it must do no more than start the program.
fn refuse_arguments(origin: &Origin, script: &Path, case: &Path) -> Result<()> {
    let shown = origin.show(script);
    let only_starts_it = match &shell_words(&read_text(script, &shown)?)[..] {
        [] | [_] => true,
        [runner, main] => runner.text == "java" || SOURCES.contains(&split_extension(&main.text).1),
        _ => false,
    };
    let case = origin.show(case);
    ensure!(only_starts_it, "{shown} says how {case} is run, and is not read; copy it there");
    Ok(())
}

impl CaseFolder {
    pub(super) fn answer(&self) -> Option<(Channel, Source)> {
        self.lone_answer.clone().map(|file| (Channel::Stdout, Source::File(file)))
    }
}

/// Gives each case what its `settings.yml` states. Beside a stated weight, the usual one is 1.
pub(super) fn add_settings(
    origin: &Origin,
    folders: &BTreeMap<String, CaseFolder>,
    suite: &mut Suite,
) -> Result<()> {
    for case in suite.cases.iter_mut().filter(|_| !folders.is_empty()) {
        let Some(file) = folders.get(&*case.name).and_then(|own| own.settings.as_ref()) else {
            continue;
        };
        let shown = origin.show(file);
        let mut add = || {
            let settings: Option<FolderSettings> = parse_yaml(&read_settings(file, &shown)?)?;
            let FolderSettings { weight, visibility, timeout, other } =
                settings.context("it is empty; restore or remove it")?;
            refuse_unknown_keys(other.keys(), "msg name")?;
            let is_amount = |weight| (0.0..=1e15).contains(&weight);
            ensure!(weight.is_none_or(is_amount), "`weight`: give a number from 0 to 1e15");
            case.points = weight;
            case.hidden |= visibility.is_some_and(|word| word != "visible");
            let time_limit = limit("timeout", timeout.as_ref().map(text_of), parse_duration)?;
            if time_limit.is_some() {
                suite.rules.push(CaseRules { time_limit, ..suite.rules[case.rules].clone() });
                case.rules = suite.rules.len() - 1;
            }
            anyhow::Ok(())
        };
        add().with_context(|| shown.clone())?;
        case.read_from.push((Part::Invocation, file.clone()));
    }
    if !folders.is_empty() && suite.cases.iter().any(|case| case.points.is_some()) {
        suite.cases.iter_mut().for_each(|case| case.points = case.points.or(Some(1.0)));
    }
    Ok(())
}
