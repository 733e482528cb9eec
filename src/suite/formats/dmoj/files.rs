//! A problem's files, which may lie in its archive, and the programs that are put together of them.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use tempfile::TempDir;

use super::config::words;
use crate::archive::{self, Budget};
use crate::settings::ProgramSpec;
use crate::suite::formats::contest::Package;
use crate::text::scratch_folder;

pub(super) struct Files<'a> {
    pub package: &'a Package,
    /// Where the problem's archive is unpacked.
    pub archive: Option<PathBuf>,
    /// A temporary folder, which lasts as long as the suite.
    pub scratch: OnceCell<Arc<TempDir>>,
}

impl<'a> Files<'a> {
    /// `scratch` is the folder of the zip that the problem came in, if it did.
    pub(super) fn new(
        package: &'a Package,
        archive: Option<&str>,
        scratch: Option<Arc<TempDir>>,
    ) -> Result<Self> {
        let scratch = scratch.map(OnceCell::from).unwrap_or_default();
        let mut files = Self { package, archive: None, scratch };
        if let Some(name) = archive {
            let (zip, folder) = (package.file(name)?, files.new_folder()?);
            archive::unpack(&zip, &folder, &mut { Budget::SUITE })?;
            files.archive = Some(folder);
        }
        Ok(files)
    }

    pub(super) fn new_folder(&self) -> Result<PathBuf> {
        let scratch = match self.scratch.get() {
            Some(scratch) => scratch,
            None => {
                let new = Arc::new(scratch_folder()?);
                self.scratch.get_or_init(|| new)
            }
        };
        Ok(tempfile::Builder::new().prefix(".dmoj-").tempdir_in(scratch.path())?.keep())
    }

    /// A file in the problem's folder wins over one in its archive.
    pub(super) fn find(&self, name: &str) -> Result<PathBuf> {
        let archived = self.archive.as_deref().map(|it| Package::at(it).file(name));
        self.package.file(name).or_else(|error| archived.and_then(Result::ok).ok_or(error))
    }

    /// Returns the program of the files `sources`, built with the compiler's `flags`.
    pub(super) fn program(&self, sources: &Value, flags: &Value) -> Result<ProgramSpec> {
        let paths = words(sources)
            .iter()
            .map(|name| self.package.file(name))
            .collect::<Result<Vec<_>>>()?;
        let mut definitions = String::new();
        for flag in words(flags) {
            if let Some(definition) = flag.strip_prefix("-D") {
                let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
                definitions += &format!("#define {name} {value}\n");
            } else if !["-O", "-W", "-std="].iter().any(|start| flag.starts_with(start)) {
                bail!(Package::unsupported(format!("the compiler flag {flag}")));
            }
        }
        let is_header =
            |path: &PathBuf| path.extension().is_some_and(|it| it == "h" || it == "hpp");
        let (main, others) = paths.split_first().context("a program lacks its files")?;
        if definitions.is_empty() && others.iter().all(is_header) {
            return Ok(ProgramSpec::Path(main.clone()));
        }
        let folder = self.new_folder()?.join(main.file_stem().unwrap_or_default());
        fs::create_dir(&folder)?;
        for path in &paths {
            copy_with(&definitions, path, &folder.join(path.file_name().unwrap_or_default()))?;
        }
        Ok(ProgramSpec::Path(folder))
    }
}

/// Copies a source, with `lines` before its own.
pub(super) fn copy_with(lines: &str, source: &Path, copy: &Path) -> Result<()> {
    Ok(fs::write(copy, [lines.as_bytes(), &fs::read(source)?].concat())?)
}
