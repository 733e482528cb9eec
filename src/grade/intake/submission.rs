//! One student's program, laid out in a folder of its own to be built.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::files::Files;
use super::program::{few, pick, why_none};
use super::versions::{Source, check_is_one_program};
use super::{Desk, Student};

pub(crate) struct Submission {
    /// A folder of their own that holds `files` and nothing else.
    pub folder: PathBuf,
    /// The program's files, or those of all its rivals.
    pub files: Vec<String>,
    /// The file or folder to build, or why there is none.
    pub program: Result<PathBuf, String>,
    pub notes: Vec<String>,
}

impl Submission {
    /// `number` is unique to the student. An error is the machine's, never the student's.
    pub(crate) fn open(student: &Student, number: usize, desk: &Desk<'_>) -> Result<Self> {
        desk.cancel.check()?;
        let unpacked =
            tempfile::tempdir_in(desk.scratch).context("cannot make a scratch folder")?;
        let Files { found, troubles, .. } = Files::of(&student.handed_in, unpacked.path());
        let folder = desk.scratch.join(number.to_string());
        let mut notes = student.notes.clone();
        let (sources, verdict) = match pick(&found, &desk.languages) {
            Ok(sources) if sources.is_empty() => (sources, Err(why_none(&found, &troubles))),
            Ok(sources) => {
                notes
                    .extend((!troubles.is_empty()).then(|| format!("left out {}", few(&troubles))));
                let verdict = check_is_one_program(&sources);
                (sources, verdict)
            }
            Err(error) => (Vec::new(), Err(format!("{error:#}"))),
        };
        let written = sources.iter().try_for_each(|source| write(&folder, source));
        if let Err(error) = &written
            && error.kind() == std::io::ErrorKind::StorageFull
        {
            bail!("cannot copy submissions to the temporary folder: {error}; set TMPDIR");
        }
        let (files, verdict) = match written {
            Ok(()) => (sources.into_iter().map(|source| source.name).collect(), verdict),
            Err(error) => (Vec::new(), Err(format!("its files cannot be copied: {error}"))),
        };
        let program = verdict.map(|()| match &files[..] {
            [only] => folder.join(only),
            _ => folder.clone(),
        });
        Ok(Self { folder, files, program, notes })
    }
}

fn write(folder: &Path, source: &Source) -> std::io::Result<()> {
    let path = folder.join(&source.name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    // A source that may be run would be started by its `#!` line, which names the student's machine.
    let mode = if source.language.is_none() && !source.is_companion() { 0o755 } else { 0o644 };
    File::options().write(true).create_new(true).mode(mode).open(path)?.write_all(&source.bytes)
}
