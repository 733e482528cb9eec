//! From the SUITE argument to its suites.

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::layouts::LOOKED_FOR;
use super::origin::{Origin, file_name, name_in};
use super::problem_toml::{self, Problem};
use super::secret::secret_paths;
use super::walk::{Listing, SETTINGS_FILE, is_suite, walk};
use super::{Found, Suite, groups, natural_order, pairing};

/// Finds every suite in a folder or a zip.
pub(crate) fn discover(path: &Path) -> Result<Found> {
    let mut origin = Origin::open(path)?;
    let root = enclosing_suite(&mut origin);
    let mut found = Found { suites: Vec::new(), warnings: Vec::new() };
    let mut listings = walk(&origin, &root, &origin.folder, &mut found.warnings)?;
    listings.sort_by(|a, b| a.root.cmp(&b.root));
    let holds_suites = listings.len() > 1;
    for listing in listings {
        let is_inner = listing.root != root;
        let suite = load(&origin, listing, &mut found.warnings)?;
        if !suite.cases.is_empty() {
            found.suites.push(suite);
        } else if is_inner || (holds_suites && is_suite(&origin.folder)) {
            let shown = origin.show(&suite.root);
            found
                .warnings
                .push(format!("the suite {shown} has no case; add some, or remove its settings"));
        }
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

fn load(origin: &Origin, mut listing: Listing, warnings: &mut Vec<String>) -> Result<Suite> {
    let root = listing.root.clone();
    let file = root.join(SETTINGS_FILE);
    let Problem { settings, groups: rules } = match file.symlink_metadata() {
        Ok(_) => problem_toml::read(&file, origin.show(&file))?,
        Err(_) => Problem::default(),
    };
    let mut cases = pairing::pair(origin, &mut listing, warnings)?;
    let is_whole = root.starts_with(&origin.folder) && !cases.is_empty();
    let groups = groups::assign(rules, &mut cases, is_whole)?;
    Ok(Suite {
        name: if root == origin.folder { origin.name.clone() } else { file_name(&root) },
        secret: secret_paths(origin, &listing, &cases)?,
        root,
        settings,
        groups,
        cases,
        package: None,
        _unpacked: origin.unpacked.clone(),
    })
}

/// Gives suites that share a name their path instead, and if that is not enough a number.
fn tell_apart(origin: &Origin, suites: &mut [Suite]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    suites.iter().for_each(|suite| *uses.entry(suite.name.clone()).or_default() += 1);
    let mut taken = std::collections::HashSet::new();
    for suite in suites {
        if uses[&suite.name] > 1
            && suite.root != origin.folder
            && suite.root.starts_with(&origin.folder)
        {
            suite.name = name_in(&origin.folder, &suite.root).into_owned();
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
