//! Bytes that can be read more than once, in memory while small and in a file when large.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::text::clean::{clean, is_utf16};
use super::{Cleaned, is_binary, read_start};

const MOST_IN_MEMORY: usize = 256 * 1024;

#[derive(Debug)]
pub(crate) enum Content {
    Memory(Vec<u8>),
    File {
        file: File,
        length: u64,
        is_binary: OnceLock<bool>,
    },
    /// A large file that is cleaned whenever it is read, so that no copy of it is kept.
    Uncleaned {
        raw: Arc<Content>,
        length: OnceLock<u64>,
    },
}

impl Content {
    pub(crate) const EMPTY: Self = Self::Memory(Vec::new());

    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        Self::from_file(File::open(path)?)
    }

    pub(crate) fn from_file(mut file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        let length = metadata.len();
        // Files that the kernel makes up as they are read claim to be empty.
        if !metadata.is_file() || length == 0 {
            return Self::from_stream(file);
        }
        if length > MOST_IN_MEMORY as u64 {
            return Ok(Self::File { file, length, is_binary: OnceLock::new() });
        }
        let mut bytes = vec![0; length as usize];
        file.read_exact(&mut bytes)?;
        Ok(Self::Memory(bytes))
    }

    pub(crate) fn from_stream(stream: impl Read) -> io::Result<Self> {
        let mut spool = Spool::default();
        copy(stream, &mut spool)?;
        Ok(spool.0)
    }

    /// Returns the very same content where it is quick to see that cleaning changes nothing.
    pub(crate) fn cleaned(self: &Arc<Self>) -> Arc<Self> {
        match &**self {
            Self::Memory(bytes) => match clean(bytes) {
                Cow::Borrowed(_) => self.clone(),
                Cow::Owned(bytes) => Arc::new(Self::Memory(bytes)),
            },
            _ => Arc::new(Self::Uncleaned { raw: self.clone(), length: OnceLock::new() }),
        }
    }

    pub(crate) fn is_binary(&self) -> bool {
        match self {
            Self::Memory(bytes) => is_binary(bytes),
            Self::File { is_binary, .. } => {
                // The search may settle it too, so it must end before the cell is entered.
                let found = is_binary
                    .get()
                    .copied()
                    .unwrap_or_else(|| !is_utf16(&self.start()) && self.contains("\0"));
                *is_binary.get_or_init(|| found)
            }
            Self::Uncleaned { raw, .. } => raw.is_binary(),
        }
    }

    /// Returns enough to hold a BOM. Whoever reads the bytes meets any error, and reports it.
    fn start(&self) -> Vec<u8> {
        read_start(self.reader(), 3).unwrap_or_default()
    }

    pub(crate) fn has_bom(&self) -> bool {
        encoding_rs::Encoding::for_bom(&self.start()).is_some()
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { length, .. } => *length,
            // Whoever reads the bytes meets the same error, and reports it.
            Self::Uncleaned { raw, length } => {
                *length.get_or_init(|| copy(self.reader(), &mut io::sink()).unwrap_or(raw.len()))
            }
        }
    }

    pub(crate) fn to_vec(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader().read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Whether `text` stands anywhere in it. What cannot be read does not count.
    pub(crate) fn contains(&self, text: &str) -> bool {
        let (mut reader, mut window) = (self.reader(), Vec::new());
        while reader.by_ref().take(64 * 1024).read_to_end(&mut window).is_ok_and(|read| read > 0) {
            if memchr::memmem::find(&window, text.as_bytes()).is_some() {
                return true;
            }
            window.drain(..window.len().saturating_sub(text.len()));
        }
        false
    }

    /// Reads from the start, independently of every other reader.
    pub(crate) fn reader(&self) -> Reader<'_> {
        match self {
            Self::Memory(bytes) => Reader::Memory(bytes),
            Self::File { file, is_binary, .. } => Reader::File {
                file,
                offset: 0,
                is_binary: Some(is_binary).filter(|known| known.get().is_none()),
            },
            Self::Uncleaned { raw, .. } => raw.cleaned_reader(),
        }
    }

    /// Reads a text cleaned, and a binary file as it is.
    pub(crate) fn cleaned_reader(&self) -> Reader<'_> {
        let cleaned = Cleaned::new(self.reader());
        // A BOM is dropped at once. Without one, a large file need not be searched yet.
        let may_wait = matches!(self, Self::File { .. }) && !self.has_bom();
        if may_wait {
            Reader::Cleaned(Box::new(cleaned.unless_binary(self)))
        } else if self.is_binary() {
            self.reader()
        } else {
            Reader::Cleaned(Box::new(cleaned))
        }
    }
}

pub(crate) enum Reader<'a> {
    Memory(&'a [u8]),
    File {
        file: &'a File,
        offset: u64,
        /// It is kept until a NUL shows. Reading a text to its end then saves a pass to find that out.
        is_binary: Option<&'a OnceLock<bool>>,
    },
    Cleaned(Box<Cleaned<'a, Reader<'a>>>),
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Memory(bytes) => bytes.read(buffer),
            Self::File { file, offset, is_binary } => {
                let read = file.read_at(buffer, *offset)?;
                *offset += read as u64;
                is_binary.take_if(|_| memchr::memchr(0, &buffer[..read]).is_some());
                if let Some(is_binary) = is_binary.filter(|_| read == 0 && !buffer.is_empty()) {
                    let _ = is_binary.set(false);
                }
                Ok(read)
            }
            Self::Cleaned(cleaned) => cleaned.read(buffer),
        }
    }
}

/// As `io::copy`, but in large steps once the stream has proved long enough to pay for a buffer.
pub(crate) fn copy(mut from: impl Read, to: &mut impl Write) -> io::Result<u64> {
    const SHORT: u64 = 16 * 1024;
    let start = io::copy(&mut from.by_ref().take(SHORT), to)?;
    if start < SHORT {
        return Ok(start);
    }
    Ok(start + io::copy(&mut BufReader::with_capacity(MOST_IN_MEMORY, from), to)?)
}

/// Collects a stream of any size. The file that it spills into has no name, so it is never left behind.
pub(crate) struct Spool(pub Content);

impl Default for Spool {
    fn default() -> Self {
        Self(Content::EMPTY)
    }
}

impl Write for Spool {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Content::Memory(bytes) if bytes.len() + chunk.len() <= MOST_IN_MEMORY => {
                bytes.extend_from_slice(chunk);
            }
            Content::Memory(bytes) => {
                let mut file = tempfile::tempfile()?;
                file.write_all(bytes)?;
                file.write_all(chunk)?;
                let length = (bytes.len() + chunk.len()) as u64;
                self.0 = Content::File { file, length, is_binary: OnceLock::new() };
            }
            Content::File { file, length, .. } => {
                file.write_all(chunk)?;
                *length += chunk.len() as u64;
            }
            Content::Uncleaned { .. } => unreachable!("a spool holds only what was written to it"),
        }
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
