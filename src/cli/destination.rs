//! Where a report goes, checked before there is anything to write.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::overwrite_guard::must_not_overwrite;
use crate::files::platform::{check_writable, identities_of_output, identity_of};
use crate::files::{
    Cannot, file_identity, folder_of, follow_links, replace_file, show_path, try_writing_in,
};

#[derive(PartialEq, Eq)]
pub(crate) enum Destination {
    Nowhere,
    Stdout,
    Stderr,
    /// A FIFO, a device or an open descriptor: written into, never replaced.
    Stream(PathBuf),
    /// GitHub's job summary, which earlier commands of the step may have written to.
    StepSummary(PathBuf),
    /// The real path, so that two spellings of it are equal.
    File(PathBuf),
}

impl Destination {
    /// Changes nothing on disk.
    pub(crate) fn check(path: &Path) -> anyhow::Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::Stdout);
        }
        let checked = match fs::metadata(path) {
            Ok(metadata) => Self::existing(path, &metadata),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::file(path),
            Err(error) => Err(error.into()),
        };
        let summary = std::env::var_os("GITHUB_STEP_SUMMARY").map(PathBuf::from);
        let checked = match (checked, summary.and_then(|path| Self::file(&path).ok())) {
            (Ok(Self::File(own)), Some(Self::File(summary))) if own == summary => {
                Ok(Self::StepSummary(own))
            }
            (checked, _) => checked,
        };
        checked.cannot("write", path)
    }

    fn existing(path: &Path, metadata: &Metadata) -> anyhow::Result<Self> {
        ensure!(!metadata.is_dir(), "it is a folder; give the name of a file");
        let identity = identity_of(metadata);
        if file_identity(Path::new("/dev/null")) == Some(identity) {
            return Ok(Self::Nowhere);
        }
        let [is_stdout, is_stderr] = identities_of_output().map(|open| open == Some(identity));
        if is_stdout && path != Path::new("/dev/stderr") {
            return Ok(Self::Stdout);
        }
        if is_stderr {
            return Ok(Self::Stderr);
        }
        check_writable(path)?;
        if !metadata.is_file() || path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd") {
            return Ok(Self::Stream(path.to_owned()));
        }
        ensure!(
            !must_not_overwrite(&follow_links(path)?),
            "it looks like a program or a case, which would be lost; give another name, or remove it"
        );
        Self::file(path)
    }

    fn file(path: &Path) -> anyhow::Result<Self> {
        let target = follow_links(path)?;
        let is_folder = target.as_os_str().as_encoded_bytes().ends_with(b"/");
        let Some(name) = target.file_name().filter(|_| !is_folder) else {
            bail!("give the name of a file");
        };
        let folder = folder_of(&target);
        ensure!(folder.is_dir(), "there is no folder {}; create it first", show_path(folder));
        try_writing_in(folder)
            .with_context(|| format!("no file can be made in {}", show_path(folder)))?;
        Ok(Self::File(folder.canonicalize()?.join(name)))
    }

    /// Whether writing here would replace the file at `path`.
    pub(crate) fn replaces(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| *self == Self::File(path))
    }

    /// A reader that has gone away is no error.
    pub(crate) fn write(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let (stream, name): (io::Result<Box<dyn Write>>, _) = match self {
            Self::Nowhere => return Ok(()),
            Self::File(path) => return replace_file(path, write),
            Self::Stdout => (Ok(Box::new(io::stdout().lock())), "to standard output".to_owned()),
            Self::Stderr => (Ok(Box::new(io::stderr().lock())), "to standard error".to_owned()),
            Self::Stream(path) => {
                let file = File::options().append(true).open(path);
                (file.map(|file| Box::new(file) as _), show_path(path))
            }
            Self::StepSummary(path) => {
                (open_summary(path).map(|file| Box::new(file) as _), show_path(path))
            }
        };
        let written = stream
            .map(BufWriter::new)
            .and_then(|mut out| write(&mut out).and_then(|()| out.flush()));
        match written {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written.with_context(|| format!("cannot write {name}")),
        }
    }
}

fn open_summary(path: &Path) -> io::Result<File> {
    let mut file = File::options().append(true).create(true).open(path)?;
    // What is there may lack its last line end, which would swallow our heading.
    if file.metadata()?.len() > 0 {
        file.write_all(b"\n")?;
    }
    Ok(file)
}
