//! Keeping the cases out of what programs may read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files::{file_identity, show_path};
use crate::program::SandboxPolicy;
use crate::suite::{Case, Suite};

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
        crate::exec::sandbox::Access::check(allow_read, &policy.secret)?;
    }
    Ok(policy)
}
