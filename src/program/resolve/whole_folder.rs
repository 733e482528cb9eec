//! A submission as a whole folder, for its build file or for the suite's commands.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;

use super::Rules;
use super::file::{Entry, SourceFile, extension, file_name, folder_name, is_header, stem};
use super::listing::{Owner, SubmittedFiles, with_plain_names};
use super::selection::check_names;
use super::support_files::is_support_file;
use super::wanted::WantedPart;
use crate::files::{archive, is_compiled, is_ignored_name};
use crate::frameworks::{Framework, Harness, has_test_name, steers_a_framework};
use crate::model::Diagnostic;
use crate::model::units::{MIB, show_size};
use crate::program::Languages;
use crate::program::project::BuildSystem;
use crate::settings::Assembly;

const LARGEST: u64 = 128 * MIB;
const MOST_FILES: usize = 20_000;
const DOCUMENTS: [&str; 8] = ["pdf", "doc", "docx", "odt", "ppt", "pptx", "hwp", "hwpx"];
/// The records of version control and of editors, and the usual places of passwords.
const NEVER_TAKEN: &str = ".git .hg .svn .idea .vs .vscode .gradle .cache .DS_Store __MACOSX \
    __pycache__ .env .envrc .netrc .npmrc .pypirc .git-credentials .ssh .aws .gnupg .m2";
/// What git needs of `.git` to read its commits.
const HISTORY: [&str; 6] = ["HEAD", "objects", "refs", "packed-refs", "shallow", "index"];
/// A folder that holds one of these was made by a tool, for the machine that it was made on.
const SIGNS_OF_TOOLS: [&str; 3] = ["pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"];

pub(crate) struct WholeFolder {
    /// The build file that it is built by, unless the suite says how.
    pub(in crate::program) system: Option<&'static BuildSystem>,
    /// What it is called, unless its files were handed in loose.
    pub(in crate::program) name: Option<OsString>,
    /// The submission's own, without the suite's.
    pub files: Vec<SourceFile>,
    /// Makefiles count on folders that are empty.
    pub(in crate::program) folders: Vec<String>,
}

/// Returns the folder of the submission to take whole, and what builds it.
pub(super) fn locate(
    listing: &SubmittedFiles,
    part: &WantedPart,
    provided: &[SourceFile],
    languages: &Languages,
    assembly: &Assembly,
) -> Option<(String, Option<&'static BuildSystem>)> {
    let of_suite = BuildSystem::among(provided.iter().map(|file| &*file.name));
    let own = || {
        let found = outermost_build_file(&part.files, languages);
        found.filter(|_| part.file.is_none() && !assembly.as_submitted)
    };
    if !assembly.has_commands() && of_suite.is_none() {
        return own().map(|(root, system)| (root, Some(system)));
    }
    let root = match (&part.folder, &part.file) {
        (Some(folder), _) => folder.clone(),
        (None, Some(file)) => file.root.clone(),
        (None, None) => unwrapped(listing, provided, assembly),
    };
    let names = listing.files.iter().filter_map(|entry| entry.name.strip_prefix(&root));
    let system = of_suite.or_else(|| BuildSystem::among(names));
    Some((root, system.filter(|_| assembly.build.is_none() && !assembly.as_submitted)))
}

/// A build file counts only if no source lies outside its folder, as it may else be a library's.
fn outermost_build_file(
    files: &[Entry],
    languages: &Languages,
) -> Option<(String, &'static BuildSystem)> {
    let build_files =
        files.iter().filter(|entry| BuildSystem::of(file_name(&entry.name)).is_some());
    let root = folder_name(&build_files.min_by_key(|entry| entry.name.matches('/').count())?.name);
    let is_source = |entry: &&Entry| languages.knows(&entry.name);
    let (inside, outside): (Vec<_>, Vec<_>) =
        files.iter().filter(is_source).partition(|entry| entry.name.starts_with(root));
    let is_whole = match inside.iter().all(|entry| is_support_file(entry)) {
        true => outside.is_empty(),
        false => outside.into_iter().all(is_support_file),
    };
    let system = BuildSystem::among(files.iter().filter_map(|entry| entry.name.strip_prefix(root)));
    Some((root.to_owned(), system.filter(|_| is_whole)?))
}

/// Steps into the folders and archives that only wrap a submission.
fn unwrapped(listing: &SubmittedFiles, provided: &[SourceFile], assembly: &Assembly) -> String {
    let words = assembly.build.iter().chain(assembly.run.iter().flatten());
    let words = words.chain(provided.iter().map(|file| &file.name));
    let mentioned =
        BTreeSet::from_iter(words.flat_map(|word| word.split([' ', '/', '.', '=', ':'])));
    let is_report = |name: &str| is_document(name) || stem(name).eq_ignore_ascii_case("readme");
    let mut root = String::new();
    loop {
        let below = listing.files.iter().filter_map(|entry| entry.name.strip_prefix(&root));
        let firsts = below.filter_map(|name| name.split_inclusive('/').next());
        let firsts =
            BTreeSet::from_iter(firsts.filter(|first| first.ends_with('/') || !is_report(first)));
        let only = firsts.first().filter(|_| firsts.len() == 1);
        let Some(name) = only.and_then(|first| first.strip_suffix('/')) else { return root };
        let is_packing = !listing.folders.contains_key(&root)
            || archive::stem(name).is_some()
            || (archive::stem(root.trim_end_matches('/')).is_some() && name != "src");
        // The shell lines of cases may name any folder.
        if !is_packing && (assembly.as_submitted || name == "src" || mentioned.contains(name)) {
            return root;
        }
        root = format!("{root}{name}/");
    }
}

impl WholeFolder {
    /// `entries` are what was handed in, and `root` is the folder among them to take.
    pub(super) fn read(
        (root, system): (&str, Option<&'static BuildSystem>),
        entries: &[Entry],
        listing: &SubmittedFiles,
        Rules { owner, languages, assembly }: Rules<'_>,
    ) -> Result<Self, Diagnostic> {
        let top = listing.folders.get(root);
        let mut pending = match top {
            Some(folder) => Entry::list(folder).map_err(|error| error.to_string())?,
            None => with_plain_names(entries),
        };
        // A repository may be its own suite. Its cases remove their answers before its code runs.
        let no_secrets = BTreeSet::new();
        let is_the_suite = assembly.as_submitted && top.is_some_and(|path| owner.hides(path));
        let owner = if is_the_suite { Owner::User(&no_secrets) } else { owner };
        let (mut found, mut folders) = (Vec::new(), Vec::new());
        while let Some(entry) = pending.pop() {
            let is_code = |entry: &Entry| {
                languages.knows(&entry.name)
                    || is_header(&entry.name)
                    || BuildSystem::of(&entry.name).is_some()
            };
            if is_left_behind(&entry, assembly) {
                continue;
            }
            if !entry.is_folder() {
                let entry = owner.plain_file(entry);
                found.extend(entry.filter(|entry| {
                    top.is_none() || is_code(entry) || owner.may_read_as_data(entry)
                }));
            } else if !owner.hides(&entry.path) {
                let inner = Entry::list(&entry.path).map_err(|error| error.to_string())?;
                pending.extend(inner.into_iter().map(|other| other.within(&entry)));
                folders.push(entry.name);
            }
        }
        if assembly.keeps_history && !found.iter().any(|entry| entry.name == ".git/HEAD") {
            return Err("the tests read its git history, and it has none; give a clone".into());
        }
        let runs_pytest = assembly
            .run
            .iter()
            .flatten()
            .any(|word| word.contains("pytest") || word.contains("unittest"));
        if assembly.drops_test_settings || (runs_pytest && !assembly.provide.is_empty()) {
            found.retain(|entry| !is_test_setting(entry));
        }
        if system.is_some() || assembly.build.is_some() {
            drop_old_products(&mut found, languages);
        }
        let size = found.iter().fold(0, |sum: u64, it| sum.saturating_add(it.size()));
        if matches!(owner, Owner::Student) && (size > LARGEST || found.len() > MOST_FILES) {
            let most = show_size(LARGEST);
            return Err(format!("it is larger than {most} or {MOST_FILES} files").into());
        }
        found.sort_by(|a, b| a.name.cmp(&b.name));
        folders.sort();
        let files = found.iter().map(|entry| entry.read(languages.of(entry.name.as_ref())));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        check_names(&files)?;
        Ok(Self { system, name: name_of(root, top, owner), files, folders })
    }

    /// Returns the files that its author wrote, as far as their names tell.
    pub(crate) fn into_sources(mut self) -> Vec<SourceFile> {
        self.files.retain(|file| {
            let is_code = file.language.is_some()
                || file.is_companion()
                || file.bytes.starts_with(b"#!")
                || BuildSystem::of(file_name(&file.name)).is_some();
            let is_foreign = |part: &str| part == "vendor" || is_ignored_name(part);
            is_code && !file.name.split('/').any(is_foreign)
        });
        self.files
    }
}

fn name_of(root: &str, path: Option<&PathBuf>, owner: Owner<'_>) -> Option<OsString> {
    let name = file_name(root.trim_end_matches('/'));
    if name.is_empty() {
        return Some(path?.canonicalize().ok()?.file_name()?.to_owned());
    }
    // An archive is unpacked into a folder of another name.
    let is_archive = path?.file_name() != Some(name.as_ref()) && !extension(name).is_empty();
    let name = if is_archive { stem(name).trim_end_matches(".tar") } else { name };
    // A course system puts spaces and brackets into names, which many a Makefile cannot bear.
    let is_odd = |character: char| !character.is_alphanumeric() && !"+-.".contains(character);
    let name =
        if matches!(owner, Owner::Student) { name.replace(is_odd, "_") } else { name.into() };
    Some(name).filter(|name| name.len() < 256 && !name.trim_matches('.').is_empty()).map(Into::into)
}

/// A framework would load a submission's own tests and settings along with the suite's.
fn is_test_setting(entry: &Entry) -> bool {
    let is_test = || {
        let framework = Framework::of(&entry.name, &entry.text(), false);
        framework.is_some_and(|framework| framework.harness == Harness::Python)
    };
    steers_a_framework(&entry.name, || entry.text()) || (has_test_name(&entry.name) && is_test())
}

fn is_document(name: &str) -> bool {
    DOCUMENTS.contains(&&*extension(name))
}

fn is_left_behind(Entry { name, path }: &Entry, assembly: &Assembly) -> bool {
    // Cargo checks that a vendored crate has every one of its files.
    if name.starts_with("vendor/") && file_name(name) != ".git" {
        return false;
    }
    // Git's settings and logs may hold the token with which the teacher cloned it.
    if let Some(rest) = name.strip_prefix(".git").filter(|_| assembly.keeps_history)
        && let Some(part) = rest.strip_prefix('/').or(rest.is_empty().then_some("HEAD"))
    {
        return !HISTORY.iter().any(|kept| part.split('/').next() == Some(kept));
    }
    let own = file_name(name);
    NEVER_TAKEN.split(' ').any(|never| never == own)
        || (own.starts_with("credentials") && folder_name(name).ends_with(".cargo/"))
        || own.starts_with(".env.")
        || own.ends_with(".swp")
        || ["CMakeCache.txt", "CMakeFiles"].contains(&own)
        || (is_document(name) && !assembly.as_submitted)
        || SIGNS_OF_TOOLS.iter().any(|sign| path.join(sign).symlink_metadata().is_ok())
}

/// Copies all have the same age, so `make` would take what an earlier build left as up to date.
fn drop_old_products(found: &mut Vec<Entry>, languages: &Languages) {
    let sources = found.iter().filter(|entry| languages.knows(&entry.name));
    let stems = BTreeSet::from_iter(sources.map(|entry| stem(&entry.name).to_owned()));
    found.retain(|Entry { name, path }| match &*extension(name) {
        _ if name.starts_with("vendor/") || stems.is_empty() => true,
        "o" | "d" | "class" => !stems.contains(stem(stem(name))),
        "gch" => false,
        "so" => true,
        _ => name.contains(".so.") || !is_compiled(path),
    });
}
