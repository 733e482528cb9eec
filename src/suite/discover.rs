//! From the SUITE argument to its suites.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::layouts::LOOKED_FOR;
use super::origin::{Origin, file_name, name_in};
use super::problem_toml::{self, ProblemToml};
use super::secret::secret_paths;
use super::walk::{Listing, SETTINGS_FILE, is_suite, walk};
use super::{Discovered, Suite, cph, groups, kattis, pairing};
use crate::model::Settings;
use crate::text::natural_order;

/// Finds every suite in a folder or a zip. Below it, the folders `skipped` are not entered.
pub(crate) fn discover(path: &Path, skipped: &[&Path]) -> Result<Discovered> {
    search(path, skipped, true)
}

/// The same, but a folder without any case is a suite too.
pub(crate) fn discover_even_if_empty(path: &Path) -> Result<Discovered> {
    search(path, &[], false)
}

fn search(path: &Path, skipped: &[&Path], needs_cases: bool) -> Result<Discovered> {
    let problem =
        path.file_name().filter(|name| cph::is_problem(&name.to_string_lossy()) && path.is_file());
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let mut origin = Origin::open(if problem.is_some() { folder } else { path })?;
    origin.skipped = skipped.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    let root = enclosing_suite(&mut origin);
    let mut found = Discovered { suites: Vec::new(), warnings: Vec::new() };
    let is_package_itself =
        || origin.folder == root || origin.folder.starts_with(root.join("data"));
    let mut listings = if problem.is_some() || (is_package_itself() && kattis::is_package(&root)) {
        let problems = problem.iter().map(|name| origin.folder.join(name)).collect();
        vec![Listing { root: root.clone(), problems, ..Listing::default() }]
    } else {
        walk(&origin, &root, &origin.folder, &mut found.warnings)?
    };
    listings.sort_by(|a, b| a.root.cmp(&b.root));
    let is_alone = listings.len() == 1;
    let mut empty = Vec::new();
    for mut listing in listings {
        let suite = load(&origin, &mut listing, &mut found.warnings)?;
        listing.problems.sort();
        let problems =
            listing.problems.iter().map(|file| cph::load(&origin, file, &suite.settings));
        found.suites.extend(problems.collect::<Result<Vec<_>>>()?);
        let was_meant =
            !is_alone && suite.root.starts_with(&origin.folder) && listing.problems.is_empty();
        if !suite.cases.is_empty() {
            found.suites.push(suite);
        } else if !needs_cases {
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

fn load(origin: &Origin, listing: &mut Listing, warnings: &mut Vec<String>) -> Result<Suite> {
    let root = listing.root.clone();
    let file = root.join(SETTINGS_FILE);
    let mut toml = match file.symlink_metadata() {
        Ok(_) => problem_toml::read(&file, origin.show(&file))?,
        Err(_) => ProblemToml::default(),
    };
    let (settings, mut groups, mut cases, package) = if kattis::is_package(&root) {
        let mut whole = kattis::load(origin, listing, &toml, warnings)?;
        groups::hide_secret(&mut toml.groups, &whole.cases);
        whole.cases.retain(|case| case.input.starts_with(&origin.folder));
        (whole.settings, whole.groups, whole.cases, Some(whole.package))
    } else {
        if toml.settings == Settings::default() && root.join("problem.xml").exists() {
            warnings.push(format!(
                "{} is not read; give its limits and checker as flags or in a problem.toml",
                origin.show(&root.join("problem.xml"))
            ));
        }
        (toml.settings, Vec::new(), pairing::pair(origin, listing, warnings)?, None)
    };
    if toml.groups.is_empty() {
        groups::drop_empty(&mut groups, &mut cases);
    } else {
        let is_whole = root.starts_with(&origin.folder) && !cases.is_empty();
        groups = groups::assign(toml.groups, &mut cases, is_whole)?;
    }
    Ok(Suite {
        name: if root == origin.folder { origin.name.clone() } else { file_name(&root) },
        secret: secret_paths(origin, listing, &cases)?,
        root,
        settings,
        groups,
        cases,
        package,
        unpaired: std::mem::take(&mut listing.unpaired),
        _unpacked: origin.unpacked.clone(),
    })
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
