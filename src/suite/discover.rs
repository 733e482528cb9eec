//! From the SUITE argument to its suites.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::formats::{self, LOOKED_FOR, Loading, PLAIN};
use super::listing::Listing;
use super::origin::{Origin, file_name, name_in};
use super::problem_toml::{self, ProblemToml};
use super::secret::secret_paths;
use super::walk::{is_suite, walk};
use super::{Discovered, Suite, groups};
use crate::settings::Layer;
use crate::text::{folder_of, natural_order};

/// What to make of a folder without any case.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum EmptySuite {
    #[default]
    Refused,
    Allowed,
}

/// Finds every suite in a folder or a zip. Below it, the folders `skipped` are not entered.
pub(crate) fn discover(path: &Path, skipped: &[&Path]) -> Result<Discovered> {
    discover_with(path, skipped, EmptySuite::Refused)
}

pub(crate) fn discover_with(
    path: &Path,
    skipped: &[&Path],
    if_empty: EmptySuite,
) -> Result<Discovered> {
    let file =
        path.file_name().filter(|_| formats::of_file(&file_name(path)).is_some() && path.is_file());
    let folder = if file.is_some() { folder_of(path) } else { path };
    let mut origin = Origin::open(folder, formats::is_ignored)?;
    origin.skipped = skipped.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    let root = enclosing_suite(&mut origin);
    let mut found = Discovered { suites: Vec::new(), warnings: Vec::new() };
    let mut listings =
        if file.is_some() || (origin.folder == root && formats::of_folder(&root).is_some()) {
            let suite_files = file.iter().map(|name| origin.folder.join(name)).collect();
            vec![Listing { root: root.clone(), suite_files, ..Listing::default() }]
        } else {
            walk(&origin, &root, &origin.folder, &mut found.warnings)?
        };
    listings.sort_by(|a, b| a.root.cmp(&b.root));
    let is_alone = listings.len() == 1;
    let mut empty = Vec::new();
    for mut listing in listings {
        let suite = load_folder(&origin, &mut listing, &mut found.warnings)?;
        listing.suite_files.sort();
        for file in &listing.suite_files {
            found.suites.extend(load_file(&origin, file, &suite.settings, &mut found.warnings)?);
        }
        let was_meant =
            !is_alone && suite.root.starts_with(&origin.folder) && listing.suite_files.is_empty();
        if !suite.cases.is_empty() {
            found.suites.push(suite);
        } else if if_empty == EmptySuite::Allowed {
            empty.push(suite);
        } else if was_meant && is_suite(&suite.root) {
            let shown = origin.show(&suite.root);
            // Judging the others alone would pass for judging them all.
            let notes = String::from_iter(suite.unpaired.iter().map(|note| format!("\n{note}")));
            bail!("the suite {shown} has no case; add some, or remove its settings{notes}");
        }
    }
    found.suites.retain(|suite| !suite.cases.is_empty());
    if found.suites.is_empty() && !empty.is_empty() {
        let is_only_one = empty.len() == 1;
        found.suites.extend(empty.into_iter().filter(|suite| is_only_one || is_suite(&suite.root)));
    }
    if found.suites.is_empty() {
        let notes: String = found.warnings.iter().map(|warning| format!("\n{warning}")).collect();
        bail!("no case found in {}{notes}\nlooked for: {LOOKED_FOR}", origin.show(&origin.folder));
    }
    tell_apart(&origin, &mut found.suites);
    found.suites.sort_by(|a, b| natural_order(&a.name, &b.name));
    Ok(found)
}

/// The root of the suite that the folder given belongs to, which may be the folder itself.
fn enclosing_suite(origin: &mut Origin) -> PathBuf {
    const STICKY: u32 = 0o1000;
    let nearest = |folder: &Path| {
        let root = folder.ancestors().find(|folder| is_suite(folder))?;
        // Anyone can leave a file in a folder like /tmp, and settings can name programs to run.
        let is_public = || root.metadata().is_ok_and(|it| it.permissions().mode() & STICKY != 0);
        (root == folder || !is_public()).then(|| root.to_owned())
    };
    if origin.unpacked.is_none() {
        if let Some(root) = nearest(&origin.folder) {
            return root;
        }
        if let Ok(real) = origin.folder.canonicalize()
            && real != origin.folder
            && let Some(root) = nearest(&real)
        {
            origin.folder = real;
            return root;
        }
    }
    origin.folder.clone()
}

fn load_folder(
    origin: &Origin,
    listing: &mut Listing,
    warnings: &mut Vec<String>,
) -> Result<Suite> {
    let root = listing.root.clone();
    let file = root.join(problem_toml::FILE);
    let mut toml = match file.symlink_metadata() {
        Ok(_) => problem_toml::read(&file, origin.show(&file))?,
        Err(_) => ProblemToml::default(),
    };
    let format = formats::of_folder(&root).unwrap_or(&PLAIN);
    log::debug!("reading {} as {}", origin.show(&root), format.name);
    let mut suite = (format.load)(&mut Loading { origin, listing, toml: &mut toml, warnings })?;
    if toml.groups.is_empty() {
        groups::drop_empty(&mut suite.groups, &mut suite.cases);
    } else {
        let is_whole = root.starts_with(&origin.folder) && !suite.cases.is_empty();
        suite.groups = groups::assign(toml.groups, &mut suite.cases, is_whole)?;
    }
    for case in &mut suite.cases {
        case.hidden = case.group.map_or(case.hidden, |group| suite.groups[group].hidden);
    }
    Ok(Suite {
        name: if root == origin.folder { origin.name.clone() } else { file_name(&root) },
        secret: secret_paths(origin, listing, &suite.cases)?,
        root,
        settings: toml.settings.over(suite.settings),
        unpaired: std::mem::take(&mut listing.unpaired),
        unpacked: origin.unpacked.clone(),
        ..suite
    })
}

/// Loads a suite that is one file. The `settings` of the suite around it win over its own.
fn load_file(
    origin: &Origin,
    file: &Path,
    settings: &Layer,
    warnings: &mut Vec<String>,
) -> Result<Option<Suite>> {
    let Some(format) = formats::of_file(&file_name(file)) else { return Ok(None) };
    log::debug!("reading {} as {}", origin.show(file), format.name);
    let suite = (format.load)(file, &origin.show(file), warnings)?;
    let root = folder_of(file).to_owned();
    let mut secret = vec![root.canonicalize()?, folder_of(&file.canonicalize()?).to_owned()];
    secret.extend(origin.archive.clone());
    let (settings, unpacked) = (settings.clone().over(suite.settings), origin.unpacked.clone());
    Ok(Some(Suite { root, settings, secret, unpacked, ..suite }))
}

/// Gives suites that share a name their path instead, and if that is not enough a number.
fn tell_apart(origin: &Origin, suites: &mut [Suite]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    suites.iter().for_each(|suite| *uses.entry(suite.name.clone()).or_default() += 1);
    let mut taken = HashSet::new();
    for suite in suites {
        let is_below =
            |folder: &&Path| *folder != origin.folder && folder.starts_with(&origin.folder);
        if let Some(folder) = suite.root.parent().filter(is_below)
            && uses[&suite.name] > 1
        {
            suite.name = format!("{}/{}", name_in(&origin.folder, folder), suite.name);
        }
        let plain = suite.name.clone();
        for number in 2.. {
            if taken.insert(suite.name.clone()) {
                break;
            }
            suite.name = format!("{plain}-{number}");
        }
    }
}
