//! Which of a suite's files a shell line finds in its working folder, and under which paths.
//!
//! It gets the files that it names, and those in its folder that belong to no case. It never gets an
//! answer, and gets another case's files only by naming them, since that case may be hidden.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Bound::{Included, Unbounded};
use std::path::{Path, PathBuf};

use super::layouts::split_extension;
use crate::files::{is_compiled, shell_words};
use crate::formats::discovery::origin::Origin;
use crate::model::names_a_folder;
use crate::suite::names::name_in;
use crate::suite::pattern::Pattern;
use crate::suite::{Case, Part, Source};

/// A file with one of these may be the teacher's solution, so a line must name it to get it.
pub(super) const SOURCES: [&str; 11] =
    ["c", "cc", "cpp", "cxx", "py", "java", "kt", "js", "rs", "go", "toml"];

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
    let answers: HashSet<PathBuf> =
        expected.filter_map(|output| output.1.path().cloned()).collect();
    let stems: HashSet<PathBuf> = cases.iter().map(|case| root.join(&case.name)).collect();
    let case_folders: HashSet<&Path> = stems.iter().filter_map(|stem| stem.parent()).collect();
    let is_answer = |file: &Path| answers.contains(file) || super::is_answer_name(file, &stems);

    let all: BTreeSet<&str> =
        files.iter().chain(&answers).filter_map(|file| file.to_str()).collect();
    // A suite may have thousands of both lines and files, so each line looks only at those that fit.
    let starting = |start: String| {
        let later = all.range::<str, _>((Included(&*start), Unbounded));
        Vec::from_iter(later.take_while(|file| file.starts_with(&start)).map(Path::new))
    };
    let mut all_named = HashSet::new();
    for (folder, scripts) in &by_folder {
        let base = base_of(folder, root, scripts.iter().flat_map(|(_, named)| named));
        let start = base.join("").display().to_string();
        let named_alone: HashSet<&str> =
            scripts.iter().flat_map(|(_, named)| named).map(|word| &*word.text).collect();
        let is_shared = |file: &&Path| {
            let name = name_in(base, file);
            let mut between = file.ancestors().skip(1).take_while(|above| above != folder);
            !between.any(|above| case_folders.contains(above))
                && !belongs_to_any(file, &stems)
                && !SOURCES.contains(&split_extension(&name).1)
                && !named_alone.contains(&*name)
                && !is_answer(file)
                && !is_compiled(file)
        };
        let beside = starting(folder.join("").display().to_string());
        let shared: BTreeSet<&Path> = beside.into_iter().filter(is_shared).collect();
        for (index, named) in scripts {
            let case = &mut cases[*index];
            // Naming the cases' whole folder, as `ls tests` does, opens up nothing.
            let named = Vec::from_iter(
                named.iter().filter(|word| !folder.starts_with(base.join(&word.text))),
            );
            let mut candidates = shared.clone();
            for word in &named {
                let path = format!("{start}{}", word.fixed_start());
                candidates.extend(all.get(&*path).map(Path::new));
                candidates.extend(starting(if Pattern::is_glob(&word.text) {
                    path
                } else {
                    path + "/"
                }));
            }
            let mut given: HashSet<PathBuf> =
                case.invocation.files.iter().map(|file| file.0.clone()).collect();
            let (program, own) = (program_called(case), HashSet::from([root.join(&case.name)]));
            let is_remade = case
                .expectation
                .outputs
                .iter()
                .any(|(_, source)| source.path().is_some_and(|file| !file.exists()));
            for file in candidates {
                let name = file.strip_prefix(base).unwrap_or(file).to_str().unwrap_or_default();
                let is_named = named.iter().any(|word| word.covers(name));
                let is_named_alone = named.iter().any(|word| word.text == name);
                if is_answer(file) {
                    // An empty one gives nothing away, and some lines just need a file.
                    let is_empty = || file.metadata().is_ok_and(|metadata| metadata.len() == 0);
                    if is_named_alone && is_empty() {
                        case.invocation.files.push((name.into(), Source::empty()));
                    } else if is_named_alone && !is_remade {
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
                let is_covered =
                    is_named && (belongs_to_any(file, &own) || !belongs_to_any(file, &stems));
                // A build that was left in the suite would be judged in the program's place.
                let is_old_build = program.as_deref() == Some(name) && is_compiled(file);
                if is_old_build || !(is_named_alone || is_covered || shared.contains(file)) {
                    continue;
                }
                if is_named {
                    all_named.insert(file.to_owned());
                }
                case.invocation
                    .stdin
                    .take_if(|input| input.path().is_some_and(|path| path == file));
                if given.insert(name.into()) {
                    case.invocation.files.push((name.into(), Source::File(file.to_owned())));
                }
            }
        }
    }
    all_named
}

/// Returns NAME if `./NAME` is the one such command of the case's script, and so the program.
fn program_called(case: &Case) -> Option<String> {
    let script = case.invocation.script.as_ref()?;
    let words = shell_words(&format!("{}\n{}", script.setup, script.line));
    let commands = words.iter().filter(|word| word.is_command);
    let mut names: BTreeSet<_> = commands.filter_map(|word| word.text.strip_prefix("./")).collect();
    names.pop_first().filter(|_| names.is_empty()).map(str::to_owned)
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
        let literal_start = |pattern: &'a Pattern| {
            pattern.text.split(['*', '?', '[']).next().filter(|start| !start.is_empty())
        };
        named
            .clone()
            .filter_map(literal_start)
            .map(|start| base.join(start))
            .filter(is_found)
            .count()
    };
    bases.min_by_key(|base| std::cmp::Reverse(found_under(base))).unwrap_or(folder)
}

/// Whether the file is named after one of the cases, as `2` and `2.in.a` are after `2`.
fn belongs_to_any(file: &Path, stems: &HashSet<PathBuf>) -> bool {
    let shorter = |path: &PathBuf| path.extension().map(|_| path.with_extension(""));
    std::iter::successors(Some(file.to_owned()), shorter).any(|stem| stems.contains(&stem))
}
