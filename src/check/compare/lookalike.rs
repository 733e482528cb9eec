//! Causes that are easy to miss: another encoding, characters that do not show, and prompts.

use std::io;

use encoding_rs::Encoding;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::difference::{Difference, Snippet};
use super::is_space;
use super::message::show;
use super::texts::Texts;
use crate::files::{decode, visible};
use crate::model::Mode;

/// A short word is too little to guess an encoding from, but the other side shows what it must
/// decode to.
const LEGACY_ENCODINGS: [(&Encoding, &str); 11] = [
    (encoding_rs::EUC_KR, "CP949 (EUC-KR)"),
    (encoding_rs::SHIFT_JIS, "Shift_JIS"),
    (encoding_rs::EUC_JP, "EUC-JP"),
    (encoding_rs::GBK, "GBK"),
    (encoding_rs::BIG5, "Big5"),
    (encoding_rs::WINDOWS_1252, "Windows-1252 (Latin-1)"),
    (encoding_rs::WINDOWS_1250, "Windows-1250"),
    (encoding_rs::WINDOWS_1251, "Windows-1251"),
    (encoding_rs::WINDOWS_1254, "Windows-1254"),
    (encoding_rs::KOI8_R, "KOI8-R"),
    (encoding_rs::IBM866, "CP866"),
];
const LONGEST_PROMPT_SHOWN: usize = 30;

pub(super) fn cause(texts: &Texts, difference: &Difference) -> io::Result<Option<String>> {
    let Difference { how, expected, actual, .. } = difference;
    match (texts.answer.stays_utf16(how.mode)?, texts.output.stays_utf16(how.mode)?) {
        (false, true) => return Ok(Some("the output is in UTF-16; print UTF-8".to_owned())),
        (true, false) => return Ok(Some("the answer is in UTF-16; save it as UTF-8".to_owned())),
        (true, true) => return Ok(None),
        (false, false) => {}
    }
    let (answer, output) = (("answer", expected), ("output", actual));
    Ok(legacy_encoding(answer, output)
        .or_else(|| legacy_encoding(output, answer))
        .or_else(|| normal_form(expected, actual))
        .or_else(|| invisible(output))
        .or_else(|| invisible(answer))
        .or_else(|| colour_in_line(actual).filter(|_| how.mode == Mode::Contains)))
}

type Named<'a> = (&'a str, &'a Snippet);

fn legacy_encoding((name, side): Named, (other_name, other): Named) -> Option<String> {
    let text = str::from_utf8(other.token()).ok().filter(|_| side.token() != other.token())?;
    let decodes = |(encoding, _): &(&'static Encoding, _)| {
        let decoded = encoding.decode_without_bom_handling_and_without_replacement(side.token());
        decoded.is_some_and(|decoded| decoded == text)
    };
    let (_, encoding) = LEGACY_ENCODINGS.into_iter().find(decodes)?;
    Some(format!("the same word, but the {name} is in {encoding} and the {other_name} in UTF-8"))
}

fn normal_form(expected: &Snippet, actual: &Snippet) -> Option<String> {
    let (wanted, got) =
        (str::from_utf8(expected.token()).ok()?, str::from_utf8(actual.token()).ok()?);
    let form = |text| if is_nfc(text) { "composed (NFC)" } else { "not composed (as in NFD)" };
    let forms = (form(wanted), form(got));
    (forms.0 != forms.1 && wanted.nfc().eq(got.nfc())).then(|| {
        format!("the same letters, but the answer is {} and the output is {}", forms.0, forms.1)
    })
}

fn invisible((name, side): Named) -> Option<String> {
    let rest = &side.window[side.character_start()..];
    let character = rest.utf8_chunks().next()?.valid().chars().next()?;
    let text = character.to_string();
    // A byte order mark has a hint of its own, which names a flag.
    let is_bom = character == '\u{feff}' && side.at == 0;
    let hides = character.is_whitespace() || visible(&text) != text;
    if rest.starts_with(b"\x1b[") {
        Some(format!("the {name} has a terminal escape code here, as is used for colour"))
    } else if hides && !is_bom && !is_space(rest[0]) {
        Some(format!("the {name} has an invisible character here, U+{:04X}", character as u32))
    } else {
        None
    }
}

/// Such a code ends in a letter, which joins the word or number after it.
fn colour_in_line(output: &Snippet) -> Option<String> {
    let cause = "the output has a terminal escape code in this line, as is used for colour";
    memchr::memmem::find(output.line(), b"\x1b[").map(|_| cause.to_owned())
}

/// Names the words that stand before the whole rest of the answer, or before its line.
pub(super) fn prompt(expected: &Snippet, actual: &Snippet) -> Option<String> {
    let rest = |side: &Snippet| words(&side.window[side.line_range().start..]);
    let whole = !expected.more_after && !actual.more_after;
    let extra = text_before(&words(expected.line()), &words(actual.line()))
        .or_else(|| text_before(&rest(expected), &rest(actual)).filter(|_| whole))
        .filter(|_| !expected.ended && !actual.ended)?;
    let mut start: String = extra.chars().take(LONGEST_PROMPT_SHOWN).collect();
    start.extend((start.len() < extra.len()).then_some('…'));
    Some(format!("{} comes before the answer", show(&start, true)))
}

fn text_before(wanted: &str, got: &str) -> Option<String> {
    let extra = got.strip_suffix(wanted).filter(|_| !wanted.is_empty())?;
    let apart = extra.ends_with([' ', ':', '=', '>', '?']);
    (apart && extra.contains(char::is_alphabetic)).then(|| extra.trim_end().to_owned())
}

fn words(bytes: &[u8]) -> String {
    decode(bytes).split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}
