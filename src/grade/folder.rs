//! What a grading folder remembers from one run to the next. `docs/grading.md` describes the files.
//!
//! Every later release must open it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::store::{Records, Reuse};
use crate::text::{Cannot, replace_file, show_path};

const STATE: &str = "casejudge-state";
const FORMAT: &str = "1";

pub(crate) struct GradingFolder {
    /// As the user named it.
    pub(super) path: PathBuf,
}

impl GradingFolder {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let grading = Self { path: folder.to_owned() };
        let marker = grading.state("format");
        let format = match fs::read_to_string(&marker) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot use --out {}", show_path(folder)))?),
        };
        ensure!(
            format.as_ref().is_none_or(|format| format.trim() == FORMAT),
            "{} was not written by this release of casejudge or an earlier one; upgrade, or give \
             another --out",
            show_path(&marker)
        );
        fs::create_dir_all(grading.state("judged")).cannot("make the folder", folder)?;
        if format.is_none() {
            replace_file(&marker, |out| writeln!(out, "{FORMAT}"))?;
        }
        Ok(grading)
    }

    /// Notes this run's `--late-penalty`, and returns that of the run before.
    pub(crate) fn swap_late_penalty(&self, percent: Option<f64>) -> Result<Option<f64>> {
        let path = self.state("late-penalty");
        let earlier = fs::read_to_string(&path).ok().and_then(|text| text.trim().parse().ok());
        if earlier != percent {
            let text = percent.map(|percent| percent.to_string()).unwrap_or_default();
            replace_file(&path, |out| writeln!(out, "{text}"))?;
        }
        Ok(earlier)
    }

    pub(super) fn is_in(folder: &Path) -> bool {
        folder.join(STATE).is_dir()
    }

    pub(super) fn state(&self, name: &str) -> PathBuf {
        self.path.join(STATE).join(name)
    }

    pub(crate) fn records(&self, reuse: Reuse) -> Records {
        Records::new(self.state("judged"), reuse)
    }
}
