//! Files among plain cases that state rules which are not read: other judges' settings, damaged
//! settings, and checkers. Judging without them would give other verdicts than the author meant.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::Value;

use super::discovery::foreign_file::ForeignFile;
use super::discovery::foreign_file::ForeignKind::{
    self, Checker, Contest, Course, Damaged, Tool, Ungenerated,
};
use super::discovery::origin::{Origin, entries, is_public};
use super::kattis::lacks_generated_cases;
use super::loader::Loading;
use super::plain::PLAIN;
use super::settings_file::{parse_yaml, read_settings};
use super::settings_text::SettingsText;
use super::table::{FOLDER_FORMATS, is_package};
use super::{polygon, problem_toml, tps};
use crate::files::{folder_of, has_extension};
use crate::settings::Layer;
use crate::suite::Case;
use crate::suite::hiding::has_word;
use crate::suite::names::name_in;
use crate::suite::pattern::{globs, matches_any};

/// One kind of file. Its row goes when the format gets a loader.
struct ForeignRow {
    kind: ForeignKind,
    /// The ways in which its path may end, which spaces separate. A `*` stands for the start of the
    /// file's name.
    paths: &'static str,
    /// Tells it from an unrelated file of the same name.
    has_content: fn(&SettingsText) -> bool,
}

#[rustfmt::skip]
const TABLE: &[ForeignRow] = &[
    ForeignRow { kind: Contest("TPS, but without its subtasks.json"), paths: "problem.json", has_content: is_part_of_tps },
    ForeignRow { kind: Contest("UOJ"), paths: "problem.conf", has_content: |file| file.has_key("n_tests use_builtin_judger use_builtin_checker input_pre time_limit") },
    ForeignRow { kind: Contest("sinol"), paths: "config.yml", has_content: is_sinol },
    ForeignRow { kind: Contest("Luogu"), paths: "config.yml", has_content: |file| file.mentions(".in: .out: .ans:") && file.mentions("timeLimit memoryLimit subtaskId score:") },
    ForeignRow { kind: Contest("Library Checker"), paths: "info.toml", has_content: |file| file.has_key("timelimit") },
    ForeignRow { kind: Contest("SYZOJ"), paths: "data.yml", has_content: |file| file.has_key("specialJudge interactor") || (file.has_key("inputFile subtasks") && file.mentions("cases:")) },
    ForeignRow { kind: Contest("Frontier-CS"), paths: "config.yaml", has_content: |file| file.has_key("subtasks") && file.mentions("n_cases:") },
    ForeignRow { kind: Contest("DOMjudge, but without data/secret"), paths: "domjudge-problem.ini", has_content: |file| file.has_key("timelimit special_compare special_run") },
    ForeignRow { kind: Contest("Vijos"), paths: "config.ini Config.ini", has_content: |file| file.text.starts_with(|first: char| first.is_ascii_digit()) && file.mentions("|") },
    ForeignRow { kind: Contest("Kilonova"), paths: "*.properties", has_content: |file| file.has_key("groups time") && file.has_key("weights memory") },
    ForeignRow { kind: Contest("another judge"), paths: USUAL_NAMES, has_content: states_rules },
    ForeignRow { kind: Tool("cargo-compete"), paths: "testcases/*.yml", has_content: |file| ["Batch", "Interactive"].contains(&file.value("type")) && file.has_key("timelimit match cases") },
    ForeignRow { kind: Tool("Turnt"), paths: "turnt.toml", has_content: |file| file.has_key("command return_code") || file.mentions("[envs. output.") },
    ForeignRow { kind: Tool("trycmd"), paths: "*.trycmd", has_content: |file| file.has_key("$") },
    ForeignRow { kind: Tool("trycmd"), paths: "*.toml", has_content: |file| file.has_key("bin.name bin.path") },
    ForeignRow { kind: Tool("check50"), paths: ".cs50.yml .cs50.yaml", has_content: |file| file.has_key("check50") },
    ForeignRow { kind: Tool("Gradescope's diff tests"), paths: "settings.yml settings.yaml", has_content: |file| file.has_key("weight visibility") },
    ForeignRow { kind: Course("vpl"), paths: "vpl_evaluate.cases", has_content: |_| true },
    ForeignRow { kind: Ungenerated, paths: "generators/generators.yaml", has_content: |file| lacks_generated_cases(&file.path, &file.text) },
    ForeignRow { kind: Checker, paths: "prog/*chk.cpp", has_content: |_| true },
    ForeignRow { kind: Checker, paths: "*.cpp *.cc", has_content: is_testlib_checker },
];

/// Every path of the table ends in one of these.
const EXTENSIONS: [&str; 13] = [
    "yaml",
    "yml",
    "json",
    "toml",
    "xml",
    "conf",
    "ini",
    "orig",
    "properties",
    "trycmd",
    "cases",
    "cpp",
    "cc",
];
const USUAL_NAMES: &str = "config.yaml config.yml config.json config.toml problem.yaml problem.yml \
    problem.json settings.yaml settings.yml settings.json task.yaml task.yml task.json info.yaml \
    info.yml info.json meta.yaml meta.yml meta.json init.yml";
/// The folders in which a package keeps its cases, below its settings.
const CASE_FOLDERS: [&str; 8] =
    ["tests", "test", "testdata", "test_data", "data", "testcases", "cases", "in"];

pub(in crate::formats) fn recognise(path: &Path) -> Option<ForeignFile> {
    // Every file of a suite is asked, so the cheap test comes first.
    let extension = path.extension()?;
    EXTENSIONS.iter().find(|known| extension == **known)?;
    let mut rows = TABLE.iter().filter(|row| row.is_named(path)).peekable();
    let file = rows.peek().and_then(|_| SettingsText::read(path));
    let row = file.as_ref().and_then(|file| rows.find(|row| (row.has_content)(file)));
    let kind = row.map(|row| row.kind.clone()).or_else(|| damage(path).map(Damaged))?;
    let words = "checker interactor interaction_mode specialJudge Interactive Float: validator_flags special_";
    let names_checker = file.is_some_and(|file| file.mentions(words));
    Some(ForeignFile { path: path.to_owned(), kind, names_checker })
}

/// Looks where the walk from the folder given did not: up to the suite's `root`, and beside a
/// package's folder of cases.
pub(in crate::formats) fn recognise_above(origin: &Origin, root: &Path) -> Vec<ForeignFile> {
    let above = origin.folder.ancestors().skip(1);
    let mut folders = Vec::from_iter(above.take_while(|folder| folder.starts_with(root)));
    if origin.unpacked.is_none() && !root.join(problem_toml::FILE).exists() {
        let holds_cases = |folder: &&Path| CASE_FOLDERS.iter().any(|name| folder.ends_with(name));
        let package = root.ancestors().take(2).find(holds_cases).and_then(Path::parent);
        folders.extend(package.filter(|folder| !is_public(folder)));
    }
    let files = folders.into_iter().flat_map(entries).flatten();
    let found = files.filter_map(|file| recognise(&file));
    found.filter(|file| !matches!(file.kind, Tool(_) | Course(_))).collect()
}

impl ForeignRow {
    fn is_named(&self, path: &Path) -> bool {
        self.paths.split_whitespace().any(|pattern| match pattern.split_once('*') {
            Some((folder, ending)) => {
                path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes())
                    && path.parent().is_some_and(|parent| parent.ends_with(folder))
            }
            None => path.ends_with(pattern),
        })
    }
}

/// What TPS exports for CMS has another layout than the task that it was made from.
fn is_part_of_tps(file: &SettingsText) -> bool {
    file.mentions(tps::KEYS) && !file.path.parent().is_some_and(tps::FORMAT.detect)
}

fn is_sinol(file: &SettingsText) -> bool {
    file.has_key("sinol_task_id sinol_contest_type sinol_expected_scores")
        || (file.has_key("time_limit time_limits")
            && file.has_key("memory_limit memory_limits scores title"))
}

/// One limit alone may be any program's setting.
fn states_rules(file: &SettingsText) -> bool {
    file.has_key("checker interactor spj validator_flags")
        || (file.has_key("limits") && file.mentions("time_limit:"))
        || file.value("validation").starts_with("custom")
        || (file.has_key("time_limit timelimit timeLimit time-limit")
            && file.has_key("memory_limit memlimit memoryLimit memory-limit"))
}

/// The header itself, which is no source, defines these functions.
fn is_testlib_checker(file: &SettingsText) -> bool {
    file.mentions("testlib.h") && file.mentions("registerTestlibCmd registerInteraction")
}

/// Says what is wrong with a file that is named as a package's settings, if its format can no
/// longer be told by it.
fn damage(path: &Path) -> Option<String> {
    let of_formats = FOLDER_FORMATS.iter().flat_map(|format| format.files);
    let is_of_format = of_formats.into_iter().any(|name| path.ends_with(name));
    let is_of_others = ["problem.conf", "info.toml"].iter().any(|name| path.ends_with(name));
    if !(is_of_format || is_of_others) || !path.is_file() {
        return None;
    }
    let text = match read_settings(path, "it") {
        Ok(text) => text,
        Err(error) => return Some(format!("cannot be read ({error:#})")),
    };
    let is_whole = if text.trim_matches(|blank: char| blank <= ' ').is_empty() {
        return Some("is empty".to_owned());
    } else if is_of_others {
        true
    } else if has_extension(path, &["xml"]) {
        polygon::xml::parse(&text).is_ok()
    } else if has_extension(path, &["json"]) {
        serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok()
    } else {
        // Beside these cases it is CMS's, and would have stated a limit.
        let is_of_cms = path.with_file_name("input/input0.txt").exists();
        !is_of_cms && parse_yaml(&text).is_ok_and(|top: Value| top.is_object() || top.is_array())
    };
    (!is_whole).then(|| "is cut short or damaged".to_owned())
}

/// What the user has stated in the place of another judge's settings.
#[derive(Clone, Copy)]
pub(super) struct Stated {
    pub has_limits: bool,
    /// Another suite gives both the limits and the checker.
    pub has_other_settings: bool,
}

/// Refuses a suite for its foreign files, unless the user has stated what they would have. Returns
/// the folders that are another judge's packages.
pub(in crate::formats) fn refuse_unread(
    Loading { origin, listing, stated, warnings, .. }: &mut Loading<'_>,
    format: &str,
    cases: &[Case],
    options: Stated,
) -> Result<Vec<PathBuf>> {
    let mut files = std::mem::take(&mut listing.foreign_files);
    files.extend(listing.unread.iter().filter_map(|path| recognise(path)));
    // A package's loader knows the files in it.
    files.retain(|file| format == PLAIN.name || file.kind == Ungenerated);
    if files.is_empty() {
        return Ok(Vec::new());
    }
    keep_those_that_apply(&mut files, &listing.root, cases, stated)?;
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let is_plain = origin.formats.named == Some(PLAIN.name);
    let has_toml = listing.root.join(problem_toml::FILE).exists();
    let states_checker = options.has_other_settings
        || stated.states_comparison()
        || stated.checker.as_ref().or(stated.interactor.as_ref()).is_some();

    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    files.iter().for_each(|file| by_kind.entry(&file.kind).or_default().push(file));
    for (kind, alike) in by_kind {
        let shown = origin.show_some(alike.iter().map(|file| &file.path));
        let plain = "or pass --format plain to judge the cases that are there";
        match kind {
            Damaged(_) | Ungenerated | Checker | Course(_) if is_plain => {}
            Damaged(cause) => bail!(
                "{shown} {cause}, so the limits, the checker and what is hidden are not known\n\
                 restore it, remove it if it is no judge's, {plain}"
            ),
            Ungenerated => bail!(
                "{shown} lists cases that the package lacks\n\
                 make them with BAPCtools's `bt generate`, {plain}"
            ),
            Checker if states_checker => {}
            Checker => bail!(
                "not used: {shown}, which looks like a checker or an interactor\n\
                 name it with --checker or --interactor, or say how to compare with --compare; \
                 each is also a key of problem.toml"
            ),
            Course(_) if has_toml || origin.formats.named.is_some() => {}
            Course(name) => bail!(
                "not read: {shown}, as there are plain cases too\n\
                 choose with --format {name} or --format plain"
            ),
            Contest(judge) | Tool(judge) => {
                let unread = format!("not read: {shown}, with settings for {judge}");
                let lacks_checker = !states_checker && alike.iter().any(|file| file.names_checker);
                let way_on = if is_plain || ((has_toml || options.has_limits) && !lacks_checker) {
                    let advice =
                        "check that the cases, the limits and the checker are the ones meant";
                    warnings.push(format!("{unread}; {advice}"));
                    continue;
                } else if cases.is_empty() {
                    "no case was found either; make the cases with that judge's tools, or write \
                     each as NAME.in and NAME.out"
                } else if lacks_checker {
                    "it says how outputs are judged; state the limits with -t and -m, and that with \
                     --checker, --interactor or --compare, or all in a problem.toml"
                } else {
                    "to judge the cases that are there, state the limits and any checker with -t, \
                     -m and --checker or in a problem.toml, or pass --format plain"
                };
                bail!("{unread}\n{way_on}");
            }
        }
    }
    files.retain(|file| matches!(file.kind, Contest(_) | Damaged(_)));
    Ok(files.iter().map(|file| folder_of(&file.path).to_owned()).collect())
}

/// Drops the files that are data or overlooked on purpose, and settings that lie above no case.
fn keep_those_that_apply(
    files: &mut Vec<ForeignFile>,
    root: &Path,
    cases: &[Case],
    stated: &Layer,
) -> Result<()> {
    let used: HashSet<_> = cases.iter().flat_map(Case::files).collect();
    let folders: HashSet<_> = cases.iter().filter_map(|case| case.path().parent()).collect();
    let above_cases: HashSet<_> = folders.into_iter().flat_map(Path::ancestors).collect();
    let ignored = globs(&stated.ignore_files)?;
    let given = stated.files.iter().chain(&stated.provide).flatten().map(std::path::absolute);
    let given = given.collect::<Result<Vec<_>, _>>()?;
    files.retain(|ForeignFile { path, kind, .. }| {
        let folder = folder_of(path);
        let name = name_in(if path.starts_with(root) { root } else { folder }, path);
        let is_astray = matches!(kind, Damaged(_) | Contest(_))
            && !cases.is_empty()
            && !above_cases.contains(folder);
        !(is_astray
            || used.contains(path)
            || matches_any(&ignored, &name)
            || given.iter().any(|given| path.starts_with(given)))
    });
    Ok(())
}

/// Hides the plain cases that lie in one of `packages`, but for those that are named as samples.
/// With `detects`, that goes for any folder that is a package of a known format.
pub(super) fn hide_all_but_samples(cases: &mut [Case], packages: &[PathBuf], detects: bool) {
    if packages.is_empty() && !detects {
        return;
    }
    let mut known = HashMap::<_, _>::from_iter(packages.iter().map(|path| (path.clone(), true)));
    for case in cases.iter_mut().filter(|case| !has_word(&case.name, &SAMPLE_WORDS)) {
        let is_in_package = case.path().ancestors().skip(1).any(|folder| {
            *known.entry(folder.to_owned()).or_insert_with(|| detects && is_package(folder))
        });
        case.hidden |= is_in_package;
    }
}

pub(super) const SAMPLE_WORDS: [&str; 2] = ["sample", "example"];
