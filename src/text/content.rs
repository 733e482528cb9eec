//! Bytes that can be read more than once, in memory while small and in a file when large.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

const MOST_IN_MEMORY: usize = 256 * 1024;

#[derive(Debug)]
pub(crate) enum Content {
    Memory(Vec<u8>),
    File { file: File, length: u64 },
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
            return Ok(Self::File { file, length });
        }
        let mut bytes = vec![0; length as usize];
        file.read_exact(&mut bytes)?;
        Ok(Self::Memory(bytes))
    }

    pub(crate) fn from_stream(mut stream: impl Read) -> io::Result<Self> {
        let mut spool = Spool::default();
        io::copy(&mut stream, &mut spool)?;
        Ok(spool.0)
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { length, .. } => *length,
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
        Reader { content: self, offset: 0 }
    }
}

pub(crate) struct Reader<'a> {
    content: &'a Content,
    offset: u64,
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = match self.content {
            Content::Memory(bytes) => (&bytes[self.offset as usize..]).read(buffer)?,
            Content::File { file, .. } => file.read_at(buffer, self.offset)?,
        };
        self.offset += read as u64;
        Ok(read)
    }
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
                self.0 = Content::File { file, length: (bytes.len() + chunk.len()) as u64 };
            }
            Content::File { file, length } => {
                file.write_all(chunk)?;
                *length += chunk.len() as u64;
            }
        }
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
