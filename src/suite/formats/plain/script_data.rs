//! Which of a suite's files a shell line finds in its working folder, and under which paths.
//!
//! It gets the files that it names, and those in its folder that belong to no case. It never gets an
//! answer, and gets another case's files only by naming them, since that case may be hidden.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::layouts::split_extension;
use crate::model::names_a_folder;
use crate::suite::origin::Origin;
use crate::suite::pattern::Pattern;
use crate::suite::{Case, Part, Source};
use crate::text::{is_compiled, shell_words};

/// A file with one of these may be the teacher's solution, so a line must name it to get it.
const SOURCES: [&str; 11] = ["c", "cc", "cpp", "cxx", "py", "java", "kt", "js", "rs", "go", "toml"];

/// The paths that a case's script names, each as written and as a glob if it is one.
fn named_paths(case: &Case) -> Vec<Pattern> {
    let Some(script) = &case.invocation.script else { return Vec::new() };
    let words = shell_words(&format!("{}\n{}", script.setup, script.line)).into_iter();
    let words = words.filter(|word| !word.text.trim_matches(['.', '/']).is_empty());
    let pattern = |text: &str| Pattern::glob(text).unwrap_or_else(|_| Pattern::literal(text));
    words.map(|word| pattern(&word.text)).collect()
}

fn folder_of_script(case: &Case) -> Option<&Path> {
    case.invocation.script.as_ref()?;
    case.read_from.iter().find(|(part, _)| *part == Part::Invocation)?.1.parent()
}

/// Gives each case that has a script its files, of which `files` are the suite's. Returns those that
/// any script names.
pub(super) fn add_to(
    cases: &mut [Case],
    files: &[PathBuf],
    root: &Path,
    origin: &Origin,
    warnings: &mut Vec<String>,
) -> HashSet<PathBuf> {
    let mut by_folder: BTreeMap<PathBuf, Vec<(usize, Vec<Pattern>)>> = BTreeMap::new();
    for (index, case) in cases.iter().enumerate() {
        if let Some(folder) = folder_of_script(case) {
            by_folder.entry(folder.to_owned()).or_default().push((index, named_paths(case)));
        }
    }
    let expected = cases.iter().flat_map(|case| &case.expectation.outputs);
    let answers: HashSet<PathBuf> = expected.filter_map(|it| it.1.path().cloned()).collect();
    let stems: HashSet<PathBuf> = cases.iter().map(|case| root.join(&case.name)).collect();
    let case_folders: HashSet<&Path> = stems.iter().filter_map(|stem| stem.parent()).collect();
    let is_answer = |file: &Path| answers.contains(file) || super::is_answer_name(file, &stems);

    let mut all_named = HashSet::new();
    for (folder, scripts) in &by_folder {
        let base = base_of(folder, root, scripts.iter().flat_map(|(_, named)| named));
        let below = files.iter().chain(answers.iter().filter(|it| !files.contains(it)));
        let below = below.filter_map(|file| Some((file.strip_prefix(base).ok()?.to_str()?, file)));
        let below = Vec::from_iter(below);
        let is_named = |name: &str, named: &[Pattern]| {
            // Naming the cases' whole folder, as `ls tests` does, opens up nothing.
            named.iter().any(|it| it.covers(name) && !folder.starts_with(base.join(&it.text)))
        };
        let is_shared = |&&(name, file): &&(&str, &PathBuf)| {
            let mut between = file.ancestors().skip(1).take_while(|it| it != folder);
            file.starts_with(folder)
                && !between.any(|it| case_folders.contains(it))
                && !belongs_to_any(file, &stems)
                && !SOURCES.contains(&split_extension(name).1)
                && !scripts.iter().any(|(_, named)| named.iter().any(|it| it.text == name))
                && !is_answer(file)
                && !is_compiled(file)
        };
        let shared: HashSet<&str> = below.iter().filter(is_shared).map(|it| it.0).collect();
        for (index, named) in scripts {
            let case = &mut cases[*index];
            for &(name, file) in &below {
                let is_named_alone = named.iter().any(|it| it.text == name);
                if is_answer(file) {
                    // An empty one gives nothing away, and some lines just need a file.
                    let is_empty = || file.metadata().is_ok_and(|it| it.len() == 0);
                    if is_named_alone && is_empty() {
                        case.invocation.files.push((name.into(), Source::empty()));
                    } else if is_named_alone {
                        warnings.push(format!(
                            "the case {} names the answer {}, which is never in the working \
                             folder; if it is data too, name a copy of it",
                            case.name,
                            origin.show(file)
                        ));
                    }
                    continue;
                }
                // A folder or a glob does not open up the files of other cases.
                let is_own = || belongs_to_any(file, &HashSet::from([root.join(&case.name)]));
                let is_covered =
                    || is_named(name, named) && (is_own() || !belongs_to_any(file, &stems));
                if !(is_named_alone || shared.contains(name) || is_covered()) {
                    continue;
                }
                if is_named(name, named) {
                    all_named.insert(file.clone());
                }
                let is_input = |it: &mut Source| it.path() == Some(file);
                case.invocation.stdin.take_if(is_input);
                if case.invocation.files.iter().all(|(given, _)| given != Path::new(name)) {
                    case.invocation.files.push((name.into(), Source::File(file.clone())));
                }
            }
        }
    }
    all_named
}

/// Returns the folder that the lines' paths start from: the one under which most of them exist.
/// OSTEP's lines in `tests/` say `tests/1.in`, and others just say `1.in`.
fn base_of<'a>(
    folder: &'a Path,
    root: &Path,
    named: impl Iterator<Item = &'a Pattern> + Clone,
) -> &'a Path {
    let top = root.parent().unwrap_or(root);
    let bases = folder.ancestors().take_while(|base| base.starts_with(top));
    let found_under = |base: &Path| {
        let is_found = |path: &PathBuf| {
            // `./wgrep` is the program, although a folder above the cases may have that name.
            let is_above = folder.starts_with(path) && !names_a_folder(path);
            path.starts_with(root) && !is_above && path.exists()
        };
        let literal_start =
            |it: &'a Pattern| it.text.split(['*', '?', '[']).next().filter(|it| !it.is_empty());
        named.clone().filter_map(literal_start).map(|it| base.join(it)).filter(is_found).count()
    };
    bases.min_by_key(|base| std::cmp::Reverse(found_under(base))).unwrap_or(folder)
}

/// Whether the file is named after one of the cases, as `2.in.a` is after `2`.
fn belongs_to_any(file: &Path, stems: &HashSet<PathBuf>) -> bool {
    let shorter = |path: &PathBuf| path.extension().map(|_| path.with_extension(""));
    std::iter::successors(shorter(&file.to_owned()), shorter).any(|stem| stems.contains(&stem))
}
