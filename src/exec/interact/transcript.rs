//! All that was said in an interaction, with a mark before each line.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};

use crate::files::{Content, Spool};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Speaker {
    Program,
    Interactor,
}

pub(super) struct Transcript {
    /// Buffered, since a write to its file for each line would slow the conversation.
    text: BufWriter<Spool>,
    /// There are several processes, so each mark has the index of one before it.
    is_numbered: bool,
    /// Who is in the middle of a line, and on the line to which process.
    mid_line: Option<(Speaker, usize)>,
}

impl Transcript {
    pub(super) fn new(processes: usize) -> Self {
        Self { text: BufWriter::new(Spool::default()), is_numbered: processes > 1, mid_line: None }
    }

    pub(super) fn record(
        &mut self,
        speaker: Speaker,
        process: usize,
        chunk: &[u8],
    ) -> io::Result<()> {
        let marked = &mut self.text;
        for line in chunk.split_inclusive(|&byte| byte == b'\n') {
            if self.mid_line != Some((speaker, process)) {
                if self.mid_line.is_some() {
                    marked.write_all(b"\n")?;
                }
                if self.is_numbered {
                    write!(marked, "{process}")?;
                }
                marked.write_all(if speaker == Speaker::Program { b"> " } else { b"< " })?;
            }
            marked.write_all(line)?;
            self.mid_line = (!line.ends_with(b"\n")).then_some((speaker, process));
        }
        Ok(())
    }

    pub(super) fn len(&self) -> u64 {
        self.text.get_ref().0.len() + self.text.buffer().len() as u64
    }

    pub(super) fn into_content(self) -> Result<Content> {
        let spool = self.text.into_inner().map_err(io::IntoInnerError::into_error);
        Ok(spool.context("cannot store the transcript in the temporary folder")?.0)
    }
}

/// Returns the process and what it said, if a line of a transcript is the program's.
pub(super) fn spoken_by_program(line: &[u8]) -> Option<(usize, &[u8])> {
    let (index, rest) = line.split_at(line.iter().take_while(|byte| byte.is_ascii_digit()).count());
    Some((str::from_utf8(index).ok()?.parse().unwrap_or(0), rest.strip_prefix(b"> ")?))
}
