//! What a grading folder remembers from one run to the next. `docs/grading.md` describes the files.
//!
//! Every later release must open it. A record is named by all that it depends on and is replaced
//! whole, so shards need no lock, and folders can be copied over each other.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::build::{BuildFailure, Fault};
use crate::judge::JobResult;
use crate::model::{CaseResult, Verdict};
use crate::results::upgrade_case;
use crate::text::replace_file;
use crate::text::show_path;

const STATE: &str = "casejudge-state";
const FORMAT: &str = "1";

pub(crate) struct Store {
    /// The grading folder, as the user named it.
    pub(super) folder: PathBuf,
}

/// All that is known for certain of one program under one set of settings.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// The compiler's output, which settles every case.
    pub compile_error: Option<String>,
    pub sandbox: Option<String>,
    /// What users should know of how it was built.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_note: Option<String>,
    /// By the digest of the case.
    pub cases: BTreeMap<String, CaseResult>,
}

impl Store {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let store = Self { folder: folder.to_owned() };
        let marker = store.state("format");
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
        fs::create_dir_all(store.state("judged"))
            .with_context(|| format!("cannot make the folder {}", show_path(folder)))?;
        if format.is_none() {
            replace_file(&marker, |out| writeln!(out, "{FORMAT}"))?;
        }
        Ok(store)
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
        self.folder.join(STATE).join(name)
    }

    /// A record that is missing or damaged only means that there is work to do.
    pub(super) fn load(&self, key: &str) -> Record {
        let bytes = fs::read(self.path_of(key)).unwrap_or_default();
        let mut record: Record = serde_json::from_slice(&bytes).unwrap_or_default();
        record.cases.values_mut().for_each(upgrade_case);
        record
    }

    pub(super) fn save(&self, key: &str, record: &Record) -> Result<()> {
        replace_file(&self.path_of(key), |out| Ok(serde_json::to_writer(out, record)?))
    }

    fn path_of(&self, key: &str) -> PathBuf {
        self.state(&format!("judged/{key}.json"))
    }
}

impl Record {
    pub(super) fn knows(&self, case: &str) -> bool {
        self.compile_error.is_some() || self.cases.contains_key(case)
    }

    pub(super) fn forget_failures(&mut self) {
        self.compile_error = None;
        self.cases.retain(|_, case| case.verdict == Verdict::Ac);
    }

    /// Takes in the results of cases with these digests, but nothing that another try could change.
    pub(super) fn learn<'a>(
        &mut self,
        result: &JobResult,
        digests: impl Iterator<Item = &'a String>,
    ) {
        if let Some(failure) = &result.build_failure {
            if failure.fault == Fault::Source {
                self.compile_error = Some(failure.message.for_students());
            }
            return;
        }
        self.sandbox = result.sandbox.clone().or(self.sandbox.take());
        for (digest, case) in digests.zip(&result.cases) {
            if let Some(case) = case.as_ref().filter(|case| case.verdict != Verdict::Je) {
                self.cases.insert(digest.clone(), case.clone());
            }
        }
    }

    /// Returns what it knows of the cases with these digests.
    pub(super) fn recall(&self, digests: &[String]) -> JobResult {
        let failure =
            |output: &String| BuildFailure { fault: Fault::Source, message: output.into() };
        JobResult {
            cases: digests.iter().map(|digest| self.cases.get(digest).cloned()).collect(),
            build_failure: self.compile_error.as_ref().map(failure),
            sandbox: self.sandbox.clone(),
        }
    }
}
