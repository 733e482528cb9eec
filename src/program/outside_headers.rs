//! The headers that the user's own program takes from a library outside its folder.
//!
//! They are copied into the build as they lie to each other, so the compiler reads nothing more of
//! the machine, and a change to one is a change to the program.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::references::includes;
use super::{SandboxPolicy, Sources};
use crate::files::{Cannot, folder_of, has_extension, read_text_file, without_dots};
use crate::model::units::{MIB, show_size};

/// Where the copies lie in the build folder.
const COPIES: &str = ".library";
const SEARCH_PATHS: [&str; 3] = ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"];
/// Any other file may be an answer.
const EXTENSIONS: [&str; 13] =
    ["h", "hpp", "hh", "hxx", "h++", "inl", "ipp", "tpp", "inc", "c", "cc", "cpp", "cxx"];
const MOST_FILES: usize = 20_000;
const MOST_BYTES: u64 = 256 * MIB;

pub(super) fn add_to(sources: &mut Sources, policy: &SandboxPolicy) -> Result<()> {
    let Some(home) = sources.folder().and_then(|folder| folder.canonicalize().ok()) else {
        return Ok(());
    };
    let values = Vec::from_iter(SEARCH_PATHS.into_iter().filter_map(std::env::var_os));
    let searched = values.iter().flat_map(std::env::split_paths);
    let searched = Vec::from_iter(searched.filter_map(|folder| folder.canonicalize().ok()));
    let is_header = |path: &Path, may_be_bare: bool| {
        let is_others = |folder: &Path| policy.secret.contains(folder) && !home.starts_with(folder);
        (has_extension(path, &EXTENSIONS) || (may_be_bare && path.extension().is_none()))
            && path.is_file()
            && !path.ancestors().any(is_others)
            && !crate::formats::is_case_file(path)
    };
    let own = sources
        .texts()
        .map(|(name, text)| (home.join(name), true, String::from_utf8_lossy(text).into_owned()));
    let mut pending = Vec::from_iter(own);
    let (mut found, mut bytes) = (BTreeMap::new(), 0);
    let (mut quoting, mut used) = (BTreeSet::new(), BTreeSet::new());
    while let Some((file, is_own, text)) = pending.pop() {
        for (name, is_quoted) in includes(&text).filter(|(name, _)| !name.starts_with('/')) {
            let folder = folder_of(&file);
            let beside = Some(without_dots(&folder.join(name)))
                .filter(|path| is_quoted && is_header(path, false));
            let in_search_path = || {
                let mut paths =
                    searched.iter().map(|folder| without_dots(&folder.join(name))).enumerate();
                paths.find(|(_, path)| is_header(path, true))
            };
            let header = match beside {
                // The resolver has brought those.
                Some(path) if is_own && path.starts_with(&home) => continue,
                Some(path) => {
                    quoting.extend(is_own.then(|| folder.to_owned()));
                    path
                }
                None => match in_search_path() {
                    Some((at, path)) => {
                        used.insert(at);
                        path
                    }
                    None => continue,
                },
            };
            if let std::collections::btree_map::Entry::Vacant(new) = found.entry(header.clone()) {
                let text = read_text_file(&header).cannot("read", &header)?;
                bytes += text.len() as u64;
                pending.push((header.clone(), false, String::from_utf8_lossy(&text).into_owned()));
                new.insert(text);
                ensure!(
                    found.len() <= MOST_FILES && bytes <= MOST_BYTES,
                    "it includes more than the limit of {MOST_FILES} headers or of {} from outside \
                     its folder; install that library instead",
                    show_size(MOST_BYTES)
                );
            }
        }
    }
    let used = Vec::from_iter(used.into_iter().map(|at| &searched[at]));
    let folders = found.keys().map(|file| folder_of(file));
    let mut folders =
        folders.chain(quoting.iter().chain(used.iter().copied()).map(PathBuf::as_path));
    let Some(first) = folders.next() else { return Ok(()) };
    let top = folders.fold(first, |top, folder| {
        top.ancestors().find(|above| folder.starts_with(above)).unwrap_or(top)
    });
    let place = |path: &Path| Path::new(COPIES).join(path.strip_prefix(top).unwrap_or(path));
    for folder in &quoting {
        // `..` leads out of a folder only if that exists.
        sources.files.insert(place(folder).join(".keep"), Vec::new());
        sources.header_flags.extend(["-iquote".into(), place(folder).into()]);
    }
    for folder in used {
        sources.header_flags.extend(["-isystem".into(), place(folder).into()]);
    }
    sources.read_from.extend(found.keys().cloned());
    sources.files.extend(found.iter().map(|(path, text)| (place(path), text.clone())));
    Ok(())
}
