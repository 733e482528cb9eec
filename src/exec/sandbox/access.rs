//! Which files a confined program may read.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::files::{MOST_LINKS, show_path};

/// What every program may read. Of `/etc` only what runtimes need, as secrets live there too.
const SYSTEM: &[&str] =
    &["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu"];
const ETC_PREFIXES: &[&str] = &[
    "alternatives",
    "ld.so.cache",
    "ld-musl",
    "localtime",
    "java",
    "python",
    "pypy",
    "perl",
    "mono",
    "crypto-policies",
];

/// The sandbox has its own of these, so the machine's are never readable.
const REPLACED: &[&str] = &["/proc", "/dev"];
/// The sandbox has its own of these too, but single entries of the machine's can be made readable.
pub(super) const TEMPORARY: &[&str] = &["/tmp", "/dev/shm"];

/// Paths are `OsString`s here, because a `PathBuf` that is not UTF-8 cannot be serialised.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Access {
    /// Real paths, none inside another.
    pub(super) readable: Vec<OsString>,
    /// The symbolic links on the way to them, with their targets.
    pub(super) links: BTreeMap<OsString, OsString>,
    /// Folders that were allowed entry by entry, because a secret lies below.
    pub(super) listable: Vec<OsString>,
    /// What must be out of reach. Only the judge needs to know.
    #[serde(skip)]
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub(super) secret: Vec<PathBuf>,
}

impl Access {
    /// Allows the system and `wanted`, but nothing of `secret` (real paths) beyond what `wanted`
    /// names inside it. Paths that do not exist are passed over.
    pub(crate) fn new(wanted: &[PathBuf], secret: &BTreeSet<PathBuf>) -> Result<Self> {
        let mut builder =
            AccessBuilder { secret, access: Self::default(), readable: BTreeSet::new() };
        for path in system_paths().iter().chain(wanted) {
            let Some(real) = builder.follow_links(path) else { continue };
            refuse_secret(&real, secret)?;
            builder.allow(real);
        }
        Ok(Self { secret: secret.iter().cloned().collect(), ..builder.finish() })
    }

    /// Fails where [`Self::new`] would, without the work of it.
    pub(crate) fn check(wanted: &[PathBuf], secret: &BTreeSet<PathBuf>) -> Result<()> {
        let mut real_paths = wanted.iter().filter_map(|path| path.canonicalize().ok());
        real_paths.try_for_each(|real| refuse_secret(&real, secret))
    }
}

fn refuse_secret(real: &Path, secret: &BTreeSet<PathBuf>) -> Result<()> {
    ensure!(
        !secret.contains(real),
        "{} holds cases or submissions, so programs cannot be allowed to read it; \
         move what they need to a folder of its own, or name single files with --allow-read",
        show_path(real)
    );
    Ok(())
}

fn system_paths() -> Vec<PathBuf> {
    let is_needed = |name: &OsString| {
        ETC_PREFIXES.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
    };
    let etc = fs::read_dir("/etc").into_iter().flatten().flatten();
    let etc = etc.filter(|entry| is_needed(&entry.file_name()));
    let others = SYSTEM.iter().chain(&["/etc/ssl/openssl.cnf"]).map(PathBuf::from);
    others.chain(etc.map(|entry| entry.path())).collect()
}

struct AccessBuilder<'a> {
    secret: &'a BTreeSet<PathBuf>,
    access: Access,
    readable: BTreeSet<PathBuf>,
}

impl AccessBuilder<'_> {
    /// Like `canonicalize`, but notes each link, so that the path also works as it was written.
    fn follow_links(&mut self, path: &Path) -> Option<PathBuf> {
        let mut path = std::path::absolute(path).ok()?;
        'restart: for _ in 0..MOST_LINKS {
            let mut real = PathBuf::new();
            let mut components = path.components();
            while let Some(component) = components.next() {
                if component == Component::ParentDir {
                    real.pop();
                    continue;
                }
                real.push(component);
                if fs::symlink_metadata(&real).ok()?.is_symlink() {
                    let target = fs::read_link(&real).ok()?;
                    path = real.parent()?.join(&target).join(components.as_path());
                    self.access.links.insert(real.into(), target.into());
                    continue 'restart;
                }
            }
            return Some(real);
        }
        None
    }

    /// Makes `path` readable: whole, or entry by entry if it holds a secret or a temporary folder.
    fn allow(&mut self, path: PathBuf) {
        let is_below = |roots: &[&str]| roots.iter().any(|root| path.starts_with(root));
        if self.secret.contains(&path) || (is_below(REPLACED) && !is_below(TEMPORARY)) {
            return;
        }
        // Paths sort by component, so whatever lies below `path` comes right after it.
        let next_secret =
            self.secret.range::<Path, _>((Bound::Excluded(&*path), Bound::Unbounded)).next();
        let holds_secret = next_secret.is_some_and(|secret| secret.starts_with(&path));
        if !holds_secret && !TEMPORARY.iter().any(|folder| Path::new(folder).starts_with(&path)) {
            self.readable.insert(path);
            return;
        }
        for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
            match fs::read_link(entry.path()) {
                Ok(target) => drop(self.access.links.insert(entry.path().into(), target.into())),
                Err(_) => self.allow(entry.path()),
            }
        }
        self.access.listable.push(path.into());
    }

    fn finish(mut self) -> Access {
        let is_covered =
            |path: &Path| path.ancestors().skip(1).any(|parent| self.readable.contains(parent));
        self.access.links.retain(|link, _| !is_covered(Path::new(link)));
        self.access.readable =
            self.readable.iter().filter(|path| !is_covered(path)).map(Into::into).collect();
        self.access
    }
}
