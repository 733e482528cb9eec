//! The part of a transcript that led to the interactor's ruling.

use std::io::{self, Read};

use super::transcript::spoken_by_program;
use crate::files::Content;

/// Lines that the interactor never read are looked for in this much of the end.
const MOST_BYTES_SEARCHED: u64 = 1024 * 1024;
/// An interactor reads ahead, so of many lines without a reply it may have seen only the first.
const MOST_UNANSWERED: usize = 10;

/// How things stood when the interactor ended.
#[derive(Default)]
pub(crate) struct Cutoff {
    pub(super) transcript_bytes: u64,
    /// For each process, how many bytes it had written that the interactor never read.
    pub(super) unread: Vec<u64>,
}

impl Cutoff {
    /// Returns the transcript without what the program wrote too late to matter.
    pub(crate) fn apply<'a>(&self, transcript: &'a Content) -> io::Result<impl Read + use<'a>> {
        let start = self.transcript_bytes.saturating_sub(MOST_BYTES_SEARCHED);
        let (mut reader, mut end) = (transcript.reader().take(self.transcript_bytes), Vec::new());
        io::copy(&mut reader.by_ref().take(start), &mut io::sink())?;
        reader.read_to_end(&mut end)?;

        let (mut unread, mut lines) = (self.unread.clone(), Vec::new());
        for line in end.split_inclusive(|&byte| byte == b'\n').rev() {
            let spoken = spoken_by_program(line);
            let was_unread = spoken.and_then(|(process, said)| {
                let left = unread.get_mut(process)?;
                let rest = left.checked_sub(said.len() as u64);
                *left = rest.unwrap_or(0);
                rest
            });
            lines.extend(was_unread.is_none().then_some(line));
        }
        lines.reverse();
        let is_programs = |line: &&[u8]| spoken_by_program(line).is_some();
        if let Some(last) = lines.iter().rposition(is_programs) {
            let first = lines[..last]
                .iter()
                .rposition(|bytes| !is_programs(bytes))
                .map_or(0, |index| index + 1);
            if last - first >= MOST_UNANSWERED {
                lines.splice(first + MOST_UNANSWERED..=last, ["…\n".as_bytes()]);
            }
        }
        Ok(transcript.reader().take(start).chain(io::Cursor::new(lines.concat())))
    }
}
