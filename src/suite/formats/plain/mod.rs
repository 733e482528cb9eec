//! Folders of input and answer files, in any of the common layouts.

mod companions;
mod layouts;
mod pairing;
mod script_data;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::companions::Kind;
pub(crate) use self::companions::is_case_folder;
pub(super) use self::layouts::case_name;
pub(crate) use self::layouts::{LOOKED_FOR, is_case_file};
use self::layouts::{Role, answer_name, by_extension, split_extension};
pub(super) use self::pairing::pair;
use self::pairing::{Anchor, Paired};
use super::{FolderFormat, Loading, suite_of};
use crate::model::{Channel, Mode};
use crate::settings::Layer;
use crate::suite::origin::name_in;
use crate::suite::pattern::Pattern;
use crate::suite::{Case, CaseRules, Part, Source, Suite};

pub(in crate::suite) const PLAIN: FolderFormat =
    FolderFormat { name: "plain", files: &[], detect: |_| true, load };

fn load(Loading { origin, listing, stated, warnings, .. }: &mut Loading<'_>) -> Result<Suite> {
    let root = listing.root.clone();
    listing.files.append(&mut listing.planned);
    let ignored = globs(&stated.ignore_files)?;
    let data = stated.files.iter().flatten().map(std::path::absolute);
    let data = data.collect::<Result<Vec<_>, _>>()?;
    for paths in [&mut listing.files, &mut listing.case_folders] {
        paths.retain(|path| {
            // An answer stays, so that giving it away can be refused.
            let is_data = data.iter().any(|it| path.starts_with(it)) && !has_answer_extension(path);
            !is_data && (ignored.is_empty() || !matches_any(&ignored, &name_in(&root, path)))
        });
    }
    let companions = companions::take(listing, stated.ignore_stderr == Some(true));
    let has_script =
        |name: &str| companions.get(name).is_some_and(|it| it.path(Kind::Line).is_some());
    let has_scripts = companions.keys().any(|name| has_script(name));
    let files = if has_scripts { listing.files.clone() } else { Vec::new() };
    // Beside a script and a `.stdin` file, a `.in` file is data.
    listing.files.retain(|file| {
        let name = name_in(&root, file);
        !(name.strip_suffix(".in").is_some_and(has_script) && file.with_extension("stdin").exists())
    });
    let mut anchors = Vec::new();
    for (glob, pattern) in stated.inputs.iter().flatten().zip(globs(&stated.inputs)?) {
        let names = listing.files.iter().map(|file| (file, name_in(&root, file))).enumerate();
        let inputs = names.filter(|(_, (file, name))| {
            matches_any(std::slice::from_ref(&pattern), name) && !has_answer_extension(file)
        });
        let found = anchors.len();
        anchors.extend(inputs.map(|(file, _)| Anchor::Input(file)));
        ensure!(
            anchors.len() > found || !root.starts_with(&origin.folder),
            "inputs: no file of {} matches {glob:?}; mend the glob",
            origin.show(&root)
        );
    }
    let whole = companions.iter().filter(|(_, it)| it.make_a_case());
    anchors.extend(whole.map(|(name, _)| Anchor::Name(name)));
    let mut paired = Paired::new(origin, listing, &anchors, warnings)?;

    let mut suite = suite_of(Vec::new(), Layer::default());
    let exact = Layer { compare: Some(Mode::Exact), ..Layer::default() };
    for case in paired.cases.iter_mut().filter(|_| !companions.is_empty()) {
        let Some(companions) = companions.get(&*case.name) else { continue };
        companions.add_to(case, origin)?;
        if !case.expectation.is_empty()
            && case.answer().is_none()
            && !paired.unclear.contains(&*case.name)
        {
            case.expectation.outputs.insert(0, (Channel::Stdout, Source::empty()));
        }
        let is_osteps = companions.path(Kind::Description).is_some();
        case.invocation.stdin.take_if(|_| is_osteps);
        // OSTEP compares with `diff`, and some of its answers are not text.
        if is_osteps && stated.compare.is_none() {
            suite.rules.resize(2, CaseRules { comparison: exact.clone(), ..CaseRules::default() });
            case.rules = 1;
        }
    }
    if has_scripts {
        let named = script_data::add_to(&mut paired.cases, &files, &root, origin, warnings);
        // An input that only serves as data for other cases is no case itself.
        paired.cases.retain(|case| {
            !(case.is_plain() && case.answer().is_none() && named.contains(case.path()))
        });
    }
    suite.cases = paired.finish(origin, listing, warnings)?;
    // Whoever makes a case of arguments or a shell line alone knows what such files do.
    if suite.cases.iter().any(|it| it.invocation.stdin.is_none() && !it.invocation.is_plain()) {
        suite.advice_on_stray_file = |_, _| None;
    }
    Ok(suite)
}

fn globs(texts: &Option<Vec<String>>) -> Result<Vec<Pattern>> {
    texts.iter().flatten().map(|text| Pattern::glob(text)).collect()
}

/// A glob may match the path in the suite, or the file's name alone.
fn matches_any(patterns: &[Pattern], name: &str) -> bool {
    let file = name.rsplit('/').next().unwrap_or(name);
    patterns.iter().any(|pattern| pattern.covers(name) || pattern.covers(file))
}

fn has_answer_extension(path: &Path) -> bool {
    by_extension(&path.to_string_lossy()).is_some_and(|claim| claim.role == Role::Answer)
}

/// Whether a file is named as an answer of one of the cases with these paths, even one not in use.
fn is_answer_name(file: &Path, stems: &HashSet<PathBuf>) -> bool {
    has_answer_extension(file) && stems.contains(&file.with_extension(""))
}

pub(super) fn new_answer_path(suite: &Suite, case: &Case) -> Option<PathBuf> {
    let model = suite.cases.iter().find_map(|it| it.answer()?.path()?.to_str());
    let extension = model.map(|path| split_extension(path).1);
    let own = case.read_from.first().map(|it| &it.1);
    let own = case.invocation.stdin.as_ref().and_then(Source::path).or(own)?;
    let name = own.strip_prefix(&suite.root).ok()?.to_str()?;
    Some(suite.root.join(answer_name(name, extension)?))
}

pub(super) fn advice_on_stray_file(case: &Case, part: &Part) -> Option<String> {
    let file = Path::new(case.file_of(part)?.file_name()?);
    // Without these, it would be no case at all.
    case.invocation.stdin.as_ref().and(case.answer()?.path())?;
    let (name, extension) = (file.display(), file.extension().unwrap_or_default().display());
    let (name, key) = match part {
        Part::Output(Channel::Stdout) => return None,
        Part::Output(Channel::Stderr) => (name.to_string(), "ignore_stderr = true".to_owned()),
        Part::Output(_) => ("its .after folder".into(), "ignore_files = \"*.after\"".to_owned()),
        _ => (name.to_string(), format!("ignore_files = \"*.{extension}\"")),
    };
    Some(format!("if {name} is not meant as part of the case, set {key} in problem.toml"))
}

/// Whether a case is named as those of a Kattis package are.
pub(crate) fn is_package_name(case: &str) -> bool {
    case.starts_with("data/sample/") || is_hidden_name(case)
}

/// Whether a case is hidden by its name alone: Kattis packages keep their secret cases there.
pub(crate) fn is_hidden_name(case: &str) -> bool {
    case.starts_with("data/secret/")
}
