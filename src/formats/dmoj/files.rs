//! A problem's files, which may lie in its archive.

use std::path::PathBuf;

use anyhow::Result;

use crate::files::archive::{self, Budget};
use crate::formats::contest::Package;

pub(super) struct DataFiles<'a> {
    pub package: &'a Package,
    /// Where the problem's archive is unpacked.
    pub archive: Option<PathBuf>,
}

impl<'a> DataFiles<'a> {
    pub(super) fn new(package: &'a Package, archive: Option<&str>) -> Result<Self> {
        let unpack = |name| {
            let (zip, folder) = (package.file(name)?, package.new_folder()?);
            archive::unpack(&zip, &folder, &mut { Budget::SUITE })?;
            anyhow::Ok(folder)
        };
        Ok(Self { package, archive: archive.map(unpack).transpose()? })
    }

    /// A file in the problem's folder wins over one in its archive.
    pub(super) fn find(&self, name: &str) -> Result<PathBuf> {
        let archived = self.archive.as_deref().map(|path| Package::at(path).file(name));
        self.package.file(name).or_else(|error| archived.and_then(Result::ok).ok_or(error))
    }
}
