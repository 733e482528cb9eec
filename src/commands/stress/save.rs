//! Keeping a failure as an ordinary case.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};

use crate::files::{Cannot, Content, show_path, try_writing_in, write_new};

const LONGEST_NAME: usize = 60;

/// Checks before the search that a case can be saved in `folder`. It changes nothing on disk.
pub(crate) fn check_folder(folder: &Path) -> Result<()> {
    let absolute = std::path::absolute(folder)?;
    let nearest = absolute.ancestors().find(|path| path.symlink_metadata().is_ok());
    let (nearest, shown) = (nearest.unwrap_or(folder), show_path(folder));
    ensure!(nearest.is_dir(), "cannot save in {shown}: it is not a folder; choose another --save");
    try_writing_in(nearest)
        .with_context(|| format!("cannot save in {shown}; choose another --save"))
}

/// Writes `NAME.in` and `NAME.out`, numbered if the name is taken, and returns the input's path.
pub(crate) fn save(input: &[u8], answer: &Content, folder: &Path, name: &str) -> Result<PathBuf> {
    let plain = |character: char| if character.is_alphanumeric() { character } else { '-' };
    let name = String::from_iter(name.chars().map(plain));
    let excess = name.chars().count().saturating_sub(LONGEST_NAME);
    let name = String::from_iter(name.chars().skip(excess));
    let name = name.trim_start_matches('-');
    let write = || {
        let answer = answer.to_vec()?;
        fs::create_dir_all(folder)?;
        let (mut path, mut number) = (folder.join(format!("{name}.in")), 1);
        while !write_pair(&path, input, &answer)? {
            number += 1;
            path = folder.join(format!("{name}-{number}.in"));
        }
        io::Result::Ok(path)
    };
    write().cannot("save in", folder)
}

/// Returns whether both files are there now, newly written or found with the same content.
fn write_pair(path: &Path, input: &[u8], answer: &[u8]) -> io::Result<bool> {
    let answer_path = path.with_extension("out");
    let holds = |path: &Path, bytes| path.is_file() && fs::read(path).is_ok_and(|old| old == bytes);
    if holds(path, input) && holds(&answer_path, answer) {
        return Ok(true);
    }
    let is_taken = |extension| path.with_extension(extension).symlink_metadata().is_ok();
    if ["in", "out", "ans", "desc"].into_iter().any(is_taken) || !write_new(&answer_path, answer)? {
        return Ok(false);
    }
    let written = write_new(path, input);
    if !matches!(written, Ok(true)) {
        fs::remove_file(answer_path)?;
    }
    written
}
