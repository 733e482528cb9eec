//! The results of one program, as they are kept on disk. They only save work, and hold no mark.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::judge::JobResult;
use crate::model::{CaseResult, Diagnostic, Verdict};
use crate::program::{BuildFailure, Fault};

/// All that is known for certain of one program under one set of settings.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// The compiler's output, which settles every case.
    pub compile_error: Option<String>,
    /// That output as students read it, where it differs.
    pub students_compile_error: Option<String>,
    pub sandbox: Option<String>,
    /// What users should know of how it was built.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_note: Option<String>,
    /// By the digest of the case.
    pub cases: BTreeMap<String, CaseResult>,
}

impl Record {
    /// Returns the verdict that it holds for the case with this digest.
    pub(super) fn verdict(&self, case: &str) -> Option<Verdict> {
        let of_build = self.compile_error.as_ref().map(|_| Verdict::Ce);
        of_build.or_else(|| Some(self.cases.get(case)?.verdict))
    }

    /// Takes in the results of cases with these digests, but nothing that another try could change.
    pub(super) fn learn<'a>(
        &mut self,
        result: &JobResult,
        digests: impl Iterator<Item = &'a String>,
    ) {
        if let Some(failure) = &result.build_failure {
            if failure.fault == Fault::Source {
                (self.compile_error, self.students_compile_error) = failure.message.to_messages();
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
        let failure = |output: &String| {
            let message =
                Diagnostic::split(output, self.students_compile_error.as_ref().unwrap_or(output));
            BuildFailure { fault: Fault::Source, message }
        };
        JobResult {
            cases: digests.iter().map(|digest| self.cases.get(digest).cloned()).collect(),
            build_failure: self.compile_error.as_ref().map(failure),
            sandbox: self.sandbox.clone(),
        }
    }
}
