//! Lending a build the dependencies that the user has downloaded.
//!
//! A tool's home holds its credentials too, so a build gets a home of its own, with links to the
//! downloads alone. It cannot write to those, so nothing of one build reaches another.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::files::{path_in, read_text_file};

/// Within the working folder.
pub(super) const CARGO_HOME: &str = ".tmp/cargo";

/// Cargo reads the settings of every folder above it. Without namespaces it can see the user's and
/// not read them, which stops it, so there it is started from the root.
const CARGO_FROM_THE_ROOT: &str = r#"above=$PWD
while above=${above%/*}; [ "$above" ]; do
  [ -e "$above/.cargo/config.toml" ] || [ -e "$above/.cargo/config" ] || continue
  cargo() (
    here=$PWD verb=$1; shift
    for it; do shift; [ "$it" = target ] && it=$here/target; set -- "$@" "$it"; done
    for it in "$here/.cargo/config.toml" "$here/.cargo/config"; do
      [ -f "$it" ] && set -- --config "$it" "$@"
    done
    cd / && exec cargo "$verb" --manifest-path "$here/Cargo.toml" "$@"
  )
done
"#;

#[derive(Default)]
pub(in crate::program) struct Offline {
    /// Shell commands that come before the tool's, each with its line end.
    pub shell: String,
    pub readable: Vec<PathBuf>,
}

/// The folder that a variable names, or else the usual one in the user's home.
pub(in crate::program) fn users_folder(variable: &str, usual: &str) -> Option<PathBuf> {
    let first = path_in(variable).and_then(|value| std::env::split_paths(&value).next());
    first.or_else(|| Some(std::env::home_dir()?.join(usual)))?.canonicalize().ok()
}

pub(super) fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// Returns the folders of the user's Cargo home that hold only downloads, by their paths in it.
pub(super) fn lent_by_cargo() -> Vec<(&'static str, PathBuf)> {
    let home = users_folder("CARGO_HOME", ".cargo");
    let parts = ["registry/index", "registry/cache", "git/db"].into_iter();
    parts
        .filter_map(|part| Some((part, home.as_ref()?.join(part))))
        .filter(|found| found.1.is_dir())
        .collect()
}

pub(super) fn of_cargo() -> Offline {
    let mut offline = Offline { shell: CARGO_FROM_THE_ROOT.into(), readable: Vec::new() };
    offline.shell += &format!(
        "export CARGO_HOME=\"$PWD/{CARGO_HOME}\" CARGO_NET_OFFLINE=true\n\
         mkdir -p \"$CARGO_HOME/registry\" \"$CARGO_HOME/git\"\n"
    );
    let Some(home) = users_folder("CARGO_HOME", ".cargo") else { return offline };
    for (part, path) in lent_by_cargo() {
        let target = quoted(&path.to_string_lossy());
        offline.shell += &format!("ln -s {target} \"$CARGO_HOME/{part}\"\n");
        offline.readable.push(path);
    }
    let (config, folders) = cargo_sources(&home);
    offline.shell += &format!("printf %s {} >\"$CARGO_HOME/config.toml\"\n", quoted(&config));
    offline.readable.extend(folders);
    offline
}

/// Downloads are filed under the mirror that they came from, so a build must know of the user's.
/// Returns just those settings, and the local folders that they name.
fn cargo_sources(home: &Path) -> (String, Vec<PathBuf>) {
    let text =
        ["config", "config.toml"].iter().find_map(|name| read_text_file(&home.join(name)).ok());
    let users: Table = text.and_then(|text| toml::from_slice(&text).ok()).unwrap_or_default();
    let (mut config, mut folders) = (String::new(), Vec::new());
    for section in ["source", "registries"] {
        for (name, keys) in users.get(section).and_then(Value::as_table).into_iter().flatten() {
            config += &format!("[{section}.{}]\n", Value::from(name.as_str()));
            for (key, value) in keys.as_table().into_iter().flatten() {
                let value = match (key.as_str(), value.as_str()) {
                    // An address may hold a password, before its host or as a query.
                    ("replace-with" | "registry" | "index", Some(it))
                        if !it.contains(['@', '?']) =>
                    {
                        it.to_owned()
                    }
                    ("directory" | "local-registry", Some(folder)) => {
                        let folder = home.parent().unwrap_or(home).join(folder);
                        folders.push(folder.clone());
                        folder.to_string_lossy().into_owned()
                    }
                    _ => continue,
                };
                config += &format!("{key} = {}\n", Value::from(value));
            }
        }
    }
    (config, folders)
}

/// The downloads in Go's module cache are laid out as a proxy's are.
pub(super) fn of_go() -> Offline {
    let cache =
        path_in("GOMODCACHE").or_else(|| Some(users_folder("GOPATH", "go")?.join("pkg/mod")));
    let downloads = cache.map(|path| path.join("cache/download")).filter(|path| path.is_dir());
    let proxy =
        downloads.as_ref().map_or("off".into(), |path| format!("file://{}", path.display()));
    let shell = format!(
        "export GOPROXY={} GOSUMDB=off GOTOOLCHAIN=local GOMODCACHE=\"$PWD/.tmp/go\" GOFLAGS=-modcacherw\n\
         [ -d vendor ] || GOFLAGS=\"$GOFLAGS -mod=mod\"\n",
        quoted(&proxy)
    );
    Offline { shell, readable: Vec::from_iter(downloads) }
}

/// CMake 4 refuses a project that asks for a version below 3.5, as many a course's template does.
pub(super) fn of_cmake() -> Offline {
    Offline { shell: "export CMAKE_POLICY_VERSION_MINIMUM=3.5\n".into(), readable: Vec::new() }
}
