//! Putting together a package's checker or other tool, where its own judge adds something to it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Package;
use crate::files::{Cannot, folder_of, read_text_file};
use crate::formats::discovery::origin::{is_public, read_text};

const TESTLIB: &str = "testlib.h";

pub(in crate::formats) fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "h" || extension == "hpp")
}

/// Lines of C or C++ that are added to a program.
#[derive(Default, PartialEq)]
pub(in crate::formats) struct Additions {
    pub before_each: String,
    pub after_main: &'static str,
}

impl Package {
    /// Returns the program of `sources`, the first of which is its main file. It is a copy if it
    /// needs `additions`, or a `testlib.h` that does not lie beside it.
    pub(crate) fn tool(&self, sources: &[PathBuf], additions: &Additions) -> Result<PathBuf> {
        let (main, others) = sources.split_first().context("a program lacks its files")?;
        let uses_testlib =
            |path: &PathBuf| read_text(path, "").is_ok_and(|text| text.contains(TESTLIB));
        let lacks_testlib =
            !main.with_file_name(TESTLIB).exists() && sources.iter().any(uses_testlib);
        let testlib = lacks_testlib.then(|| self.testlib_above(main)).flatten();
        let is_one_source = others.iter().all(|path| is_header(path));
        if is_one_source && testlib.is_none() && *additions == Additions::default() {
            return Ok(main.clone());
        }
        let folder = self.new_folder()?.join(main.file_stem().unwrap_or_default());
        fs::create_dir(&folder)?;
        let copy_of = |path: &Path| folder.join(path.file_name().unwrap_or_default());
        let read = |path: &Path| read_text_file(path).cannot("read", path);
        let beside = Self::at(folder_of(main)).files_in("").into_iter();
        for header in beside.filter(|path| is_header(path)).chain(testlib) {
            fs::write(copy_of(&header), read(&header)?)?;
        }
        for path in sources {
            let after = if path == main { additions.after_main } else { "" };
            let text = [additions.before_each.as_bytes(), &read(path)?, after.as_bytes()];
            fs::write(copy_of(path), text.concat())?;
        }
        Ok(if is_one_source { copy_of(main) } else { folder })
    }

    /// Hydro and DMOJ supply the header themselves, so the nearest copy above the source, or above
    /// the package's zip, stands in for theirs.
    fn testlib_above(&self, source: &Path) -> Option<PathBuf> {
        let inside = source.ancestors().take_while(|ancestor| ancestor.starts_with(&self.root));
        let outside = self.archive.as_ref().unwrap_or(&self.root).ancestors();
        let folders = inside.chain(outside).filter(|folder| !is_public(folder));
        folders.map(|folder| folder.join(TESTLIB)).find(|file| file.is_file())
    }
}
