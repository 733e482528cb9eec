//! Where the answers really lie, so that the sandbox can keep programs away from them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::listing::Listing;
use super::origin::Origin;
use crate::suite::Case;

pub(in crate::formats) fn secret_paths(
    origin: &Origin,
    listing: &Listing,
    cases: &[Case],
) -> Result<Vec<PathBuf>> {
    let real = |path: &Path| {
        path.canonicalize().with_context(|| format!("cannot follow {}", origin.show(path)))
    };
    let root = real(&listing.root)?;
    let mut secret: Vec<PathBuf> = origin.archive.iter().cloned().collect();
    let mut seen = HashSet::from([listing.root.as_os_str().as_encoded_bytes()]);
    // The walk knows every link below its start, so other folders need no system call.
    let has_links = !listing.links.is_empty()
        || listing.root.as_os_str().len() < origin.folder.as_os_str().len();
    for file in cases.iter().flat_map(Case::files) {
        if listing.links.contains(file) {
            secret.extend(real(file)?.parent().map(Path::to_owned));
        }
        let bytes = file.as_os_str().as_encoded_bytes();
        if !seen.insert(&bytes[..memchr::memrchr(b'/', bytes).unwrap_or(0)]) {
            continue;
        }
        let folder = file.parent().unwrap_or(file);
        secret.push(match folder.strip_prefix(&listing.root) {
            Ok(rest) if !has_links => root.join(rest),
            // Its files have yet to be generated.
            _ if !folder.exists() => continue,
            _ => real(folder)?,
        });
    }
    secret.push(root);
    secret.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    secret.dedup();
    Ok(secret)
}
