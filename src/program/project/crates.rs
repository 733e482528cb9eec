//! Cargo's head start: the dependencies, built from the manifests with empty sources.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::dependencies::{CARGO_HOME, lent_by_cargo, quoted};
use super::head_start::{BuildFiles, BuildShell, HeadStart};
use crate::files::read_text_file;
use crate::program::compile::copy_out;
use crate::program::source_program::COPIES;

const LOCK: &str = "Cargo.lock";
const EMPTY_SOURCE: &[u8] = b"fn main() {}\n";
/// It unpacks what a build would, and compiles nothing.
const UNPACK: &str = "cargo tree --quiet --edges normal,build >/dev/null";

#[derive(Deserialize)]
struct Lock {
    package: Vec<Crate>,
}

#[derive(Deserialize)]
struct Crate {
    name: String,
    /// The project's own packages have none.
    source: Option<String>,
}

pub(super) fn head_start(shell: BuildShell<'_>, line: &str) -> Result<HeadStart> {
    let files = outline(&shell.project.files());
    let mut start = HeadStart { is_harmless: true, ..HeadStart::default() };
    // Cargo builds a crate again if its sources have moved, so they get a home that stays.
    let home = shell.part(UNPACK, &files, &start, |session, execution, folder| {
        ensure!(execution.facts.is_success(), "the dependencies cannot be unpacked");
        copy_out(session, ".", [LOCK.into()], &folder.join(COPIES))?;
        let home = folder.join("home");
        copy_out(session, CARGO_HOME, session.list(CARGO_HOME.as_ref())?, &home)?;
        for (name, target) in lent_by_cargo() {
            std::fs::create_dir_all(home.join(name).parent().unwrap_or(&home))?;
            crate::files::platform::symlink(target, home.join(name))?;
        }
        Ok(())
    })?;
    let Lock { package } = toml::from_slice(&read_text_file(&home.path.join(COPIES).join(LOCK))?)?;
    let mut sources = package.iter().filter_map(|package| package.source.as_deref()).peekable();
    ensure!(sources.peek().is_some(), "it has no dependencies");
    ensure!(!sources.any(|source| source.starts_with("git+")), "a checkout may hold links");
    start.shell = format!("export CARGO_HOME={}/home\n", quoted(&home.path.to_string_lossy()));
    start.parts.push(home);

    // Without its fingerprints, Cargo cannot take the empty program for the real one.
    let is_own = |part: &str| {
        let name = part.rsplit_once('-').unwrap_or_default().0;
        package.iter().any(|package| package.source.is_none() && package.name == name)
    };
    let is_dependencys = |name: &PathBuf| {
        let parts = Vec::from_iter(name.iter().map(|part| part.to_string_lossy()));
        let is_work = parts.iter().any(|part| ["deps", "build", ".fingerprint"].contains(&&**part));
        (is_work && !parts.iter().any(|part| is_own(part))) || name.ends_with(".rustc_info.json")
    };
    let built = shell.part(line, &files, &start, |session, execution, folder| {
        // What a failed build has finished is still good, and Cargo will know the rest.
        ensure!(execution.facts.breach.is_none(), "the dependencies broke a limit");
        let names = session.list("target".as_ref())?.into_iter().filter(is_dependencys);
        copy_out(session, "target", names, &folder.join(COPIES).join("target"))
    })?;
    start.parts.push(built);
    Ok(start)
}

/// Returns what decides how the dependencies are built, and an empty source for every target.
fn outline<'a>(all: &BuildFiles<'a>) -> BuildFiles<'a> {
    let manifests = all.iter().filter(|(name, _)| name.ends_with("Cargo.toml"));
    let manifests = String::from_iter(manifests.map(|(_, text)| String::from_utf8_lossy(text)));
    let is_vendored = |name: &Path| {
        name.ancestors().any(|ancestor| all.contains_key(&*ancestor.join(".cargo-checksum.json")))
    };
    let is_target = |name: &Path| {
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        name.extension() == Some("rs".as_ref())
            && (["main", "lib", "build"].contains(&&*stem)
                || name.parent().is_some_and(|parent| parent.ends_with("bin"))
                || [".rs", "\"", "'"].iter().any(|end| manifests.contains(&format!("{stem}{end}"))))
    };
    let file = |(&name, &bytes): (&&'a Path, &&'a [u8])| {
        let is_setting = ["Cargo.toml", LOCK].iter().any(|file| name.ends_with(file))
            || name.starts_with(".cargo");
        let text = (is_setting || is_vendored(name)).then_some(bytes);
        Some((name, text.or(is_target(name).then_some(EMPTY_SOURCE))?))
    };
    all.iter().filter_map(file).collect()
}
