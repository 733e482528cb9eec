//! Keeping the cases out of what programs may read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Problem;
use crate::build::SandboxPolicy;
use crate::suite::{Case, Suite};
use crate::text::{file_identity, show_path};

impl Problem {
    /// Fails if a file to provide is missing, or would give programs an answer.
    pub(crate) fn check_provided(&self) -> Result<()> {
        for path in self.settings.programs.assembly.provided_paths() {
            path.metadata().with_context(|| format!("provide: cannot read {}", show_path(path)))?;
            let files = walkdir::WalkDir::new(path).follow_links(true).into_iter().flatten();
            if let Some(answer) = self.suite.answer_among(files.map(|it| it.into_path())) {
                bail!("provide would give programs the answer {answer}; name only what they need");
            }
        }
        Ok(())
    }
}

/// Returns what programs may see while `suites` are judged. `named` are the files that commands name.
pub(crate) fn sandbox_policy(
    suites: &[Suite],
    is_isolated: bool,
    allow_read: &[PathBuf],
    named: &[PathBuf],
) -> Result<SandboxPolicy> {
    let mut policy = SandboxPolicy { is_isolated, ..SandboxPolicy::default() };
    policy.secret = suites.iter().flat_map(|suite| suite.secret.iter().cloned()).collect();
    let is_case_file = |path: &Path| {
        // Looking at every case is slow, so it is done only for a file that lies among them.
        let is_among_cases = path.canonicalize().is_ok_and(|real| {
            real.is_file() && real.ancestors().take(2).any(|place| policy.secret.contains(place))
        });
        let mut files = suites.iter().flat_map(|suite| &suite.cases).flat_map(Case::files);
        let own = file_identity(path);
        is_among_cases && files.any(|file| file_identity(file) == own)
    };
    for path in allow_read {
        path.metadata().with_context(|| format!("--allow-read {}", show_path(path)))?;
        ensure!(
            !is_case_file(path),
            "--allow-read {}: programs cannot be allowed to read a case file",
            show_path(path)
        );
    }
    policy.case_files = named.iter().filter(|path| is_case_file(path)).cloned().collect();
    policy.allow_read = allow_read.to_vec();
    if is_isolated {
        crate::sandbox::Access::check(allow_read, &policy.secret)?;
    }
    Ok(policy)
}
