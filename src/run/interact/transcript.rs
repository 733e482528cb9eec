//! All that was said in an interaction, with a mark before each line.

use std::io::{self, Write};

use crate::text::{Content, Spool};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Speaker {
    Program,
    Interactor,
}

pub(super) struct Transcript {
    text: Spool,
    /// There are several processes, so each mark has the index of one before it.
    is_numbered: bool,
    /// Who is in the middle of a line, and on the line to which process.
    mid_line: Option<(Speaker, usize)>,
}

impl Transcript {
    pub(super) fn new(processes: usize) -> Self {
        Self { text: Spool::default(), is_numbered: processes > 1, mid_line: None }
    }

    pub(super) fn record(
        &mut self,
        speaker: Speaker,
        process: usize,
        chunk: &[u8],
    ) -> io::Result<()> {
        let mut marked = Vec::new();
        for line in chunk.split_inclusive(|&byte| byte == b'\n') {
            if self.mid_line != Some((speaker, process)) {
                marked.extend(self.mid_line.map(|_| b'\n'));
                if self.is_numbered {
                    write!(marked, "{process}")?;
                }
                marked.extend(if speaker == Speaker::Program { b"> " } else { b"< " });
            }
            marked.extend_from_slice(line);
            self.mid_line = (!line.ends_with(b"\n")).then_some((speaker, process));
        }
        self.text.write_all(&marked)
    }

    pub(super) fn into_content(self) -> Content {
        self.text.0
    }
}
