//! Work that is done once so that many builds are quicker. A build never depends on it.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::Builder;
use super::command::CommandLine;
use super::compile::failure_of;
use crate::model::Limits;
use crate::run::{Runner, Session};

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

    /// Runs a compile command on `files`, and then `harvest` on its folder. After that has failed,
    /// it is not tried for `key` for a while, by this judge or another.
    pub(super) fn try_shortcut<'a, T>(
        &self,
        key: &str,
        runner: &Runner,
        (command, limits): (CommandLine, Limits),
        files: impl Iterator<Item = (&'a Path, &'a [u8])>,
        harvest: impl FnOnce(&Session<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        let record = self.cache.folder()?.join(format!("{key}.failed"));
        let failed_at = record.metadata().and_then(|it| it.modified());
        if failed_at.is_ok_and(|it| it.elapsed().unwrap_or_default() < PAUSE_AFTER_FAILURE) {
            return Ok(None);
        }
        let made = self.run_compiler(command, files, None, limits, runner, |session, execution| {
            failure_of(execution, &limits, |_| None)
                .map_or_else(|| harvest(session), |failure| Err(failure.message.into()))
        });
        let cause = match made {
            Ok(made) => return Ok(Some(made)),
            Err(error) => format!("{error:#}"),
        };
        runner.cancel.check()?;
        log::debug!("going on without {key}: {cause}");
        fs::write(record, cause)?;
        Ok(None)
    }
}
