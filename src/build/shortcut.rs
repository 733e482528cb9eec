//! Work that is done once so that many builds are quicker. A build never depends on it.

use std::fs::{self, File};
use std::time::Duration;

use anyhow::Result;

use super::{BuildFailure, Builder};
use crate::run::Runner;

/// A failure may be that of a busy machine, so it is not remembered for ever.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(3600);

impl Builder {
    /// Waits for whoever is making the entry `key`, which is quicker than to make it again.
    pub(super) fn take_turn(&self, key: &str) -> Result<File> {
        // Keys share a few files, which would otherwise pile up.
        let name = format!("{}.turn", &key[key.len() - 2..]);
        let turn = File::create(self.cache.folder()?.join(name))?;
        let _ = turn.lock();
        Ok(turn)
    }

    /// Returns what `make` makes. After it has failed, it is not called for `key` for a while, by
    /// this judge or another.
    pub(super) fn try_shortcut<T>(
        &self,
        key: &str,
        runner: &Runner,
        make: impl FnOnce() -> Result<Result<T, BuildFailure>>,
    ) -> Result<Option<T>> {
        let record = self.cache.folder()?.join(format!("{key}.failed"));
        let failed_at = record.metadata().and_then(|it| it.modified());
        if failed_at.is_ok_and(|it| it.elapsed().unwrap_or_default() < PAUSE_AFTER_FAILURE) {
            return Ok(None);
        }
        let cause = match make() {
            Ok(Ok(made)) => return Ok(Some(made)),
            Ok(Err(failure)) => failure.message.to_string(),
            Err(error) => format!("{error:#}"),
        };
        runner.cancel.check()?;
        log::debug!("going on without {key}: {cause}");
        fs::write(record, cause)?;
        Ok(None)
    }
}
