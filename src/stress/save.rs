//! Keeping a failure as an ordinary case.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Failure;
use crate::text::show_path;
use crate::text::write_new;

const LONGEST_NAME: usize = 60;

/// Fails now rather than after the search. Changes nothing on disk.
pub(crate) fn check_folder(folder: &Path) -> Result<()> {
    let absolute = std::path::absolute(folder)?;
    let nearest = absolute.ancestors().find(|path| path.symlink_metadata().is_ok());
    let (nearest, shown) = (nearest.unwrap_or(folder), show_path(folder));
    ensure!(nearest.is_dir(), "cannot save in {shown}: it is not a folder; choose another --save");
    tempfile::tempfile_in(nearest)
        .map_err(|error| io::Error::from(error.kind()))
        .with_context(|| format!("cannot save in {shown}; choose another --save"))?;
    Ok(())
}

/// Writes `NAME.in` and `NAME.out`, with a number after a name that is taken. Returns the first.
pub(crate) fn save(failure: &Failure, folder: &Path, name: &str) -> Result<PathBuf> {
    let plain = |character: char| if character.is_alphanumeric() { character } else { '-' };
    let name = String::from_iter(name.chars().map(plain));
    let excess = name.chars().count().saturating_sub(LONGEST_NAME);
    let name = String::from_iter(name.chars().skip(excess));
    let name = name.trim_start_matches('-');
    let write = || {
        let mut answer = Vec::new();
        failure.answer.reader().read_to_end(&mut answer)?;
        fs::create_dir_all(folder)?;
        let mut stem = name.to_owned();
        for number in 2.. {
            let input = folder.join(format!("{stem}.in"));
            if write_pair(&input, &failure.input, &answer)? {
                break;
            }
            stem = format!("{name}-{number}");
        }
        io::Result::Ok(folder.join(format!("{stem}.in")))
    };
    write().with_context(|| format!("cannot save in {}", show_path(folder)))
}

/// Whether the pair is there now: written, or found with the same content.
fn write_pair(path: &Path, input: &[u8], answer: &[u8]) -> io::Result<bool> {
    let answer_path = path.with_extension("out");
    let holds = |path: &Path, bytes| path.is_file() && fs::read(path).is_ok_and(|old| old == bytes);
    if holds(path, input) && holds(&answer_path, answer) {
        return Ok(true);
    }
    let is_taken = |extension| path.with_extension(extension).symlink_metadata().is_ok();
    if ["in", "out", "ans"].into_iter().any(is_taken) || !write_new(&answer_path, answer)? {
        return Ok(false);
    }
    let written = write_new(path, input);
    if !matches!(written, Ok(true)) {
        fs::remove_file(answer_path)?;
    }
    written
}
