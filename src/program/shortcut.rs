//! Work that is done once so that many builds are quicker. A build never depends on it.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::Builder;
use super::command::CommandLine;
use super::compile::{self, failure_of};
use crate::exec::{Runner, Session};
use crate::model::Limits;

/// A failure may be that of a busy machine, so it is not remembered for ever.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(3600);

/// Waits for whoever is making the entry `key`, which is quicker than to make it again.
pub(super) fn take_turn(builder: &Builder, key: &str) -> Result<File> {
    // Keys share a few files, which would otherwise pile up.
    let name = format!("{}.turn", &key[key.len() - 2..]);
    let turn = File::create(builder.cache.folder()?.join(name))?;
    let _ = turn.lock();
    Ok(turn)
}

/// Runs a compile command on `files`, and then `collect` on its folder. After that has failed,
/// it is not tried for `key` for a while, by this judge or another.
pub(super) fn try_shortcut<'a, T>(
    builder: &Builder,
    key: &str,
    runner: &Runner,
    (command, limits): (CommandLine, Limits),
    files: impl Iterator<Item = (&'a Path, &'a [u8])>,
    collect: impl FnOnce(&Session<'_>) -> Result<T>,
) -> Result<Option<T>> {
    let record = builder.cache.folder()?.join(format!("{key}.failed"));
    let failed_at = record.metadata().and_then(|metadata| metadata.modified());
    if failed_at.is_ok_and(|time| time.elapsed().unwrap_or_default() < PAUSE_AFTER_FAILURE) {
        return Ok(None);
    }
    let made = compile::run_compiler(
        builder,
        command,
        files,
        None,
        limits,
        runner,
        |session, execution| {
            failure_of(execution, &limits, |_| None)
                .map_or_else(|| Ok(collect(session)?), |failure| Err(failure.into()))
        },
    );
    let cause = match made {
        Ok(made) => return Ok(Some(made)),
        Err(error) => format!("{:#}", error.into_error()),
    };
    runner.cancel.check()?;
    log::debug!("going on without {key}: {cause}");
    fs::write(record, cause)?;
    Ok(None)
}
