//! Kattis problem packages, legacy and 2025-09.

mod checks;
mod data;
mod generators;
mod groups;
mod languages;
mod legacy_scoring;
mod legacy_sums;
mod problem;
mod rules;
mod scoring;
mod yaml;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};

use self::data::{DataReader, Inherited};
pub(super) use self::generators::lacks_generated_cases;
use self::rules::KattisRules;
use super::defaults::suite_of;
use super::discovery::listing::Listing;
use super::discovery::origin::Origin;
use super::discovery::walk::walk;
use super::loader::{FolderFormat, Loading};
use super::plain::pair;
use super::submissions::{self, Strictness};
use crate::model::Expectation;
use crate::suite::names::{file_name, name_in};
use crate::suite::{Case, Part, Source, Suite, files_below};

pub(super) const FORMAT: FolderFormat =
    FolderFormat { name: "kattis", course_file: None, files: &[], detect: is_package, load };

fn is_package(folder: &Path) -> bool {
    let has = |name: &&str| folder.join(name).symlink_metadata().is_ok();
    // Other judges have a problem.yaml too, and the oldest packages have none.
    let signs = ["problem.yaml", "domjudge-problem.ini", ".timelimit", "output_validators"];
    has(&"data") && ["data/secret", "data/sample"].iter().any(has) && signs.iter().any(has)
}

/// Scoring needs the whole package, so it is read whichever part was asked for.
fn load(
    Loading { origin, listing, toml, stated, warnings, .. }: &mut Loading<'_>,
) -> Result<Suite> {
    let root = listing.root.clone();
    let mut problem = problem::read(origin, &root, stated)?;
    // Cases outside `data/`, such as those that `stress` saved, are listed only when asked for.
    let data = root.join("data");
    listing.files.retain(|file| !file.starts_with(&data));
    listing.files.extend(listing.planned.extract_if(.., |file| !file.starts_with(&data)));
    let mut extra_cases = pair(origin, listing, warnings)?;

    let file_folders = list_data(origin, listing, &data, warnings)?;
    listing.files.append(&mut listing.planned);
    let is_yaml = |file: &&PathBuf| file.extension().is_some_and(|end| end == "yaml");
    let reader = DataReader {
        origin,
        data: &data,
        constants: problem.constants.as_deref(),
        yamls: listing.files.iter().filter(is_yaml).cloned().collect(),
    };
    let mut cases = pair(origin, listing, warnings)?;
    give_files(origin, file_folders, &mut cases)?;
    let tree = reader.tree(&cases)?;
    if data.starts_with(&origin.folder) {
        note_missing_cases(origin, listing, tree.child("secret").is_some(), warnings);
    }

    let is_scored = problem.is_scoring && (toml.groups.is_empty() || problem.has_validator);
    let mut parts = match is_scored.then(|| scoring::parts(&problem, &tree)) {
        Some(Ok(parts)) => parts,
        // Groups of the user's own are the way round scoring that cannot be expressed.
        Some(Err(error)) if toml.groups.is_empty() => return Err(error),
        _ => Vec::new(),
    };
    if let Some(points) = groups::bound(&mut parts).filter(|_| toml.groups.is_empty()) {
        warnings.push(format!(
            "{} sets no upper bound on its score, so scores are shown out of {points} and may \
             exceed that; to set one, give `range` or `max_score`",
            origin.show(&root)
        ));
    }
    let (groups, scores) = groups::of_parts(parts, &mut cases);

    let mut suite = suite_of(Vec::new(), problem.settings.clone());
    let rules = KattisRules {
        problem: &problem,
        reader: &reader,
        overrides: &toml.settings,
        scores: &scores,
    };
    rules.assign_to_cases(&tree, &Inherited::default(), &mut cases, &mut suite.rules)?;
    if !extra_cases.is_empty() {
        let secret = tree.child("secret").unwrap_or(&tree);
        extra_cases.iter_mut().for_each(|case| case.rules = suite.rules.len());
        let inherited = Inherited::default().and(&tree.yaml).and(&secret.yaml);
        suite.rules.push(rules.of(&inherited, Default::default())?);
        cases.append(&mut extra_cases);
    }
    match checks::tool_tests(&rules, &mut suite.rules) {
        Ok(tests) => problem.checks.tool_tests = tests,
        Err(error) => problem.checks.unreadable = Some(format!("{error:#}")),
    }
    let mut stand_ins = Vec::new();
    for case in &mut cases {
        let is_sample = case.path().starts_with(data.join("sample"));
        let stand_in = is_sample.then(|| download_of(case)).flatten();
        case.hidden = !is_sample || stand_in.is_some();
        stand_ins.extend(stand_in);
    }
    cases.retain(|case| case.path().starts_with(&origin.folder));
    if !problem.is_legacy {
        suite.read_examples = |root| submissions::read(root, Strictness::Strict);
    }
    Ok(Suite {
        groups,
        grader: problem.graders.pop(),
        procedure: problem.procedure,
        constants: problem.constants,
        cases,
        stand_ins,
        validators: problem.validators,
        checks: problem.checks,
        // The format says which files belong to a case.
        advice_on_stray_file: |_, _| None,
        folders_share_inputs: true,
        ..suite
    })
}

/// Returns a sample as contestants get it, if that is not with its own input and answer.
fn download_of(sample: &Case) -> Option<Case> {
    let file = |ending| Some(sample.path().with_extension(ending)).filter(|file| file.is_file());
    let own_answer = sample.answer().and_then(Source::path);
    let output = file("out").filter(|output| Some(output) != own_answer);
    let (input, answer) = (file("in.download"), file("ans.download").or(output));
    input.as_ref().or(answer.as_ref())?;
    let mut download = Case { hidden: false, ..sample.clone() };
    download.invocation.stdin = input.map(Source::File).or(download.invocation.stdin);
    if answer.is_some() {
        download.expectation = Expectation::printing(answer.map(Source::File));
    }
    Some(download)
}

/// Gives each case what its `.files` folder holds.
fn give_files(origin: &Origin, folders: Vec<PathBuf>, cases: &mut [Case]) -> Result<()> {
    let named = cases.iter_mut().filter(|_| !folders.is_empty());
    let mut by_folder: HashMap<_, _> =
        named.map(|case| (case.path().with_extension("files"), case)).collect();
    for folder in &folders {
        let shown = origin.show(folder);
        let case = by_folder.remove(folder);
        let case =
            case.with_context(|| format!("{shown} is no case's `.files` folder; rename it"))?;
        case.invocation.files = files_below(folder).context(shown)?.into();
        case.read_from.push((Part::Invocation, folder.clone()));
    }
    Ok(())
}

/// A wrong program would pass what is left of an incomplete package.
fn note_missing_cases(
    origin: &Origin,
    listing: &mut Listing,
    has_secret_cases: bool,
    warnings: &mut Vec<String>,
) {
    listing.unread.push(listing.root.join(generators::FILE));
    if !has_secret_cases {
        let shown = origin.show(&listing.root);
        let gap = format!("{shown} has no secret case; add some in data/secret");
        warnings.push(gap.clone());
        listing.gaps.push(gap);
    }
}

/// Whether a file among validators is plainly no program, such as a README or a shared header.
fn is_stray(path: &Path) -> bool {
    const EXTENSIONS: [&str; 12] =
        ["md", "txt", "rst", "pdf", "tex", "h", "hpp", "hh", "yaml", "yml", "json", "log"];
    const NAMES: [&str; 5] = ["readme", "license", "copying", "makefile", "__init__.py"];
    let name = file_name(path).to_lowercase();
    let extension = name.rsplit_once('.').unwrap_or_default().1;
    path.is_file() && (NAMES.contains(&&*name) || EXTENSIONS.contains(&extension))
}

/// Adds to `listing` the files that programs are judged on, and the settings above them. Returns the
/// folders that belong to single cases.
fn list_data(
    origin: &Origin,
    listing: &mut Listing,
    data: &Path,
    warnings: &mut Vec<String>,
) -> Result<Vec<PathBuf>> {
    if data.is_symlink() {
        listing.links.insert(data.to_owned());
    }
    let (mut strays, mut folders) = (Vec::new(), Vec::new());
    for below in walk(origin, &listing.root, data, warnings)? {
        let is_judged = |path: &PathBuf| {
            ["sample", "secret"].iter().any(|top| path.starts_with(data.join(top)))
        };
        folders.extend(below.case_folders.into_iter().filter(is_judged));
        listing.links.extend(below.links);
        listing.unusable.extend(below.unusable);
        for file in below.files {
            let name = name_in(data, &file);
            let (top, rest) = name.split_once('/').unwrap_or(("", &name));
            match top {
                "sample" | "secret" => listing.files.push(file),
                "" if rest.ends_with(".yaml") => listing.files.push(file),
                // These test the validators.
                _ if top.starts_with("invalid_") || top.starts_with("valid_") || top == "bad" => {}
                _ if rest.ends_with(".in") => strays.push(file),
                _ => {}
            }
        }
    }
    if !strays.is_empty() {
        strays.sort();
        let shown = origin.show_some(strays.iter());
        let warning =
            format!("not judged: {shown}; a package's cases go in data/sample or data/secret");
        warnings.push(warning.clone());
        listing.gaps.push(warning);
    }
    Ok(folders)
}

fn unsupported(place: &str, feature: &str) -> Error {
    anyhow!("{place}: {feature} is not supported, so the package is refused rather than misjudged")
}

#[cfg(test)]
mod tests;
