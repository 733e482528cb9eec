//! Link entries, which must never lead out of the archive.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::name_collision;

const MOST_HOPS: usize = 40;
const OUTSIDE: &str = "it is a link that points outside the archive; pack the file itself";
const LOOP: &str = "it is a link that leads round in a loop; remove it";

/// Each link's path in the archive, with its target as stored.
pub(super) type Links = BTreeMap<PathBuf, PathBuf>;

/// Creates the links. The folders that hold them must exist.
pub(super) fn create(into: &Path, links: &Links) -> Result<()> {
    let create = |link: &Path| {
        let mut target = PathBuf::new();
        follow(links, &mut target, link, &mut 0)?;
        ensure!(!link.starts_with(&target), LOOP);
        // A link that points straight at its final target does not depend on any other link.
        let shared = link.iter().zip(&target).take_while(|(a, b)| a == b).count();
        let up = link.iter().skip(shared + 1).map(|_| "..".as_ref());
        let direct: PathBuf = up.chain(target.iter().skip(shared)).collect();
        symlink(direct, into.join(link)).map_err(name_collision)
    };
    links.keys().try_for_each(|link| create(link).with_context(|| format!("the entry {link:?}")))
}

/// Makes each link point at itself.
pub(super) fn create_dead(into: &Path, links: &Links) -> Result<()> {
    links.keys().try_for_each(|link| {
        let made = symlink(link.file_name().unwrap_or_default(), into.join(link));
        made.map_err(name_collision).with_context(|| format!("the entry {link:?}"))
    })
}

/// Moves `resolved` along `path` as the kernel would, without touching the disk.
fn follow(links: &Links, resolved: &mut PathBuf, path: &Path, hops: &mut usize) -> Result<()> {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => ensure!(resolved.pop(), OUTSIDE),
            Component::RootDir | Component::Prefix(_) => bail!(OUTSIDE),
            Component::Normal(name) => {
                resolved.push(name);
                if let Some(target) = links.get(resolved) {
                    *hops += 1;
                    ensure!(*hops <= MOST_HOPS, LOOP);
                    resolved.pop();
                    follow(links, resolved, target, hops)?;
                }
            }
        }
    }
    Ok(())
}
