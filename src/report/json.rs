//! `--json`: the results as they are, a case to a line.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::files::visible;

/// JSON that is safe to print in a terminal or a CI log, and to embed in a page.
pub(crate) fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    // The serializer writes a few bytes at a time, which is slow through a `dyn Write`.
    let mut out = io::BufWriter::with_capacity(64 * 1024, out);
    value.serialize(&mut Serializer::with_formatter(&mut out, SafeFormatter))?;
    out.write_all(b"\n")?;
    out.flush()
}

struct SafeFormatter;

impl Formatter for SafeFormatter {
    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"\n" } else { b",\n" })
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if text.bytes().all(|byte| byte < 0x7f && byte != b'[' && byte != b'<') {
            return out.write_all(text.as_bytes());
        }
        for (offset, character) in text.char_indices() {
            let spelled = &text[offset..offset + character.len_utf8()];
            let acts = match character {
                '[' => super::draw::layout::opens_command(&text[..offset]),
                '<' => true,
                _ => visible(spelled) != spelled,
            };
            if acts {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    write!(out, "\\u{unit:04x}")?;
                }
            } else {
                out.write_all(spelled.as_bytes())?;
            }
        }
        Ok(())
    }
}
