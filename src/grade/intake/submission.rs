//! One student's program, and laying it out in a folder to be built.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::files::Files;
use super::program::{Picked, pick, why_none};
use super::versions::{Source, ambiguous, check_is_one_program};
use super::{IntakeContext, Student, few};

pub(crate) struct Submission {
    /// The program's files, or those of all its rivals.
    sources: Vec<Source>,
    /// Why there is nothing to judge.
    fault: Option<String>,
    pub notes: Vec<String>,
}

impl Submission {
    /// An error is the machine's, never the student's.
    pub(crate) fn open(student: &Student, context: &IntakeContext<'_>) -> Result<Self> {
        context.cancel.check()?;
        let unpacked = context.scratch.join("unpacked");
        let Files { found, troubles, .. } = Files::of(&student.handed_in, &unpacked);
        let mut notes = student.notes.clone();
        let (sources, fault) = match pick(&found, &context.languages) {
            Ok(picked) if picked.sources.is_empty() => {
                (Vec::new(), Some(why_none(&found, &troubles)))
            }
            Ok(Picked { sources, left_out, mut rivals }) => {
                let lists = [troubles, left_out].into_iter().filter(|list| !list.is_empty());
                notes.extend(lists.map(|list| format!("left out {}", few(&list))));
                let fault = if rivals.is_empty() {
                    check_is_one_program(&sources).err()
                } else {
                    rivals.extend(sources.iter().map(|source| source.name.clone()));
                    Some(ambiguous(&rivals))
                };
                (sources, fault)
            }
            Err(error) => (Vec::new(), Some(format!("{error:#}"))),
        };
        if unpacked.exists() {
            fs::remove_dir_all(&unpacked).context("cannot clear the temporary folder")?;
        }
        Ok(Self { sources, fault, notes })
    }

    /// Each file's path in the submission, and its content.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.sources.iter().map(|source| (source.name.as_str(), &source.bytes[..]))
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.files().map(|(name, _)| name).collect()
    }

    /// Makes `folder` hold the program alone. Returns the file or folder to build.
    pub(crate) fn lay_out(&self, folder: &Path) -> Result<PathBuf> {
        if let Some(fault) = &self.fault {
            bail!("{fault}");
        }
        let lay_out = || {
            empty(folder)?;
            self.sources.iter().try_for_each(|source| write(folder, source))
        };
        lay_out().map_err(CannotLayOut)?;
        Ok(match &self.sources[..] {
            [only] => folder.join(&only.name),
            _ => folder.to_owned(),
        })
    }
}

/// Most likely the disk is full, which is not the student's fault.
#[derive(Debug, thiserror::Error)]
#[error("cannot copy the program to the temporary folder: {0}")]
pub(crate) struct CannotLayOut(io::Error);

fn empty(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
    }
    Ok(())
}

fn write(folder: &Path, source: &Source) -> io::Result<()> {
    let path = folder.join(&source.name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    // An executable source would be started by its `#!` line, which is meant for another machine.
    let mode = if source.language.is_none() && !source.is_companion() { 0o755 } else { 0o644 };
    File::options().write(true).create_new(true).mode(mode).open(path)?.write_all(&source.bytes)
}
