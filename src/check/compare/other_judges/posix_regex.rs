//! POSIX extended regular expressions as glibc reads them in the C locale, translated to Rust's.
//!
//! They match bytes. `\d` and `\n` are plain letters, and a backslash in brackets is itself.

use std::io;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Hir, HirKind, Look};

use crate::check::compare::regex::{invalid, parse, stop, unsupported};

#[derive(Clone, Copy)]
pub(super) struct Flags {
    /// `REG_ICASE`
    pub ignore_case: bool,
    /// `REG_NEWLINE`: `^` and `$` match at each line, and `.` and `[^a]` match no line end.
    pub by_line: bool,
}

pub(super) fn is_match(pattern: &[u8], text: &[u8], flags: Flags) -> io::Result<bool> {
    let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
    // glibc ignores case by putting both the pattern and the text in upper case.
    let text = if flags.ignore_case { text.to_ascii_uppercase() } else { text.to_vec() };
    let translated = translate(pattern, flags)?;
    let parse = |pattern: &str, multi_line| {
        parse(pattern, ParserBuilder::new().unicode(false).multi_line(multi_line), false)
    };
    let matches = |pattern| {
        let anywhere = Hir::concat(vec![parse("(?s).*", false)?, pattern]);
        io::Result::Ok(stop(&anywhere, &text)?.is_none())
    };
    let pattern = parse(&translated, flags.by_line)?;
    let in_doubt = !flags.by_line && has_inner_anchor(&pattern, true, true);
    let is_match = matches(pattern)?;
    // Even without the flag, glibc lets an anchor match beside a line end that is part of the match.
    if !is_match && in_doubt && matches(parse(&translated, true)?)? {
        return Err(unsupported("^ or $ in its middle without the m flag"));
    }
    Ok(is_match)
}

/// Whether some text may be matched before a `^` or after a `$`.
fn has_inner_anchor(pattern: &Hir, is_first: bool, is_last: bool) -> bool {
    match pattern.kind() {
        HirKind::Look(Look::Start) => !is_first,
        HirKind::Look(Look::End) => !is_last,
        HirKind::Concat(parts) => parts.iter().enumerate().any(|(index, part)| {
            has_inner_anchor(part, is_first && index == 0, is_last && index + 1 == parts.len())
        }),
        HirKind::Repetition(repeated) => has_inner_anchor(&repeated.sub, false, false),
        kind => kind.subs().iter().any(|part| has_inner_anchor(part, is_first, is_last)),
    }
}

fn translate(mut rest: &[u8], flags: Flags) -> io::Result<String> {
    let (mut translated, mut can_repeat, mut depth) = (String::new(), false, 0);
    while let Some(&byte) = rest.split_off_first() {
        let (piece, repeatable) = match byte {
            b'*' | b'+' | b'?' | b'{' if !can_repeat => {
                return Err(invalid("a quantifier has nothing to repeat"));
            }
            b'*' | b'+' => (char::from(byte).to_string(), true),
            // After another quantifier, Rust would read `?` as making that one lazy.
            b'?' => ("{0,1}".to_owned(), true),
            b'{' => (interval(&mut rest)?, true),
            b'^' | b'$' | b'|' => (char::from(byte).to_string(), false),
            b'(' => {
                depth += 1;
                ("(?:".to_owned(), false)
            }
            b')' if depth > 0 => {
                depth -= 1;
                (")".to_owned(), true)
            }
            b'.' => (if flags.by_line { "." } else { "(?s:.)" }.to_owned(), true),
            b'[' => (brackets(&mut rest, flags)?, true),
            b'\\' => match *rest
                .split_off_first()
                .ok_or_else(|| invalid("it ends in a backslash"))?
            {
                b'1'..=b'9' => return Err(unsupported("a backreference")),
                b'`' => (r"\A".to_owned(), false),
                b'\'' => (r"\z".to_owned(), false),
                byte @ (b'b' | b'B' | b'<' | b'>') => (format!(r"\{}", char::from(byte)), false),
                byte @ (b'w' | b'W' | b's' | b'S') => (format!(r"\{}", char::from(byte)), true),
                // glibc keeps the case of an escaped letter, so under `i` a small one never matches.
                byte => (literal(byte), true),
            },
            _ => (literal(folded(byte, flags)), true),
        };
        translated += &piece;
        can_repeat = repeatable;
    }
    Ok(translated)
}

fn folded(byte: u8, flags: Flags) -> u8 {
    if flags.ignore_case { byte.to_ascii_uppercase() } else { byte }
}

fn literal(byte: u8) -> String {
    format!(r"\x{byte:02X}")
}

/// Takes what stands before `end`, and `end` itself.
fn take_until<'a>(rest: &mut &'a [u8], end: &[u8]) -> io::Result<&'a [u8]> {
    let length =
        memchr::memmem::find(rest, end).ok_or_else(|| invalid("a bracket is not closed"))?;
    let taken = &rest[..length];
    *rest = &rest[length + end.len()..];
    Ok(taken)
}

fn interval(rest: &mut &[u8]) -> io::Result<String> {
    let bounds = take_until(rest, b"}")?;
    if bounds.is_empty() || !bounds.iter().all(|byte| matches!(byte, b'0'..=b'9' | b',')) {
        return Err(invalid("braces must hold a count, as in {2} or {2,5}"));
    }
    // The zero stands for a lower bound that is left out.
    Ok(format!("{{0{}}}", String::from_utf8_lossy(bounds)))
}

fn brackets(rest: &mut &[u8], flags: Flags) -> io::Result<String> {
    let negated = rest.strip_prefix(b"^").map(|after| *rest = after).is_some();
    let mut members = String::new();
    loop {
        let (member, after) = match *rest {
            [] => return Err(invalid("a bracket is not closed")),
            [b']', after @ ..] if !members.is_empty() => {
                *rest = after;
                let line_end = if negated && flags.by_line { r"\n" } else { "" };
                return Ok(format!("[{}{members}{line_end}]", if negated { "^" } else { "" }));
            }
            [b'[', b'.' | b'=', ..] | [_, b'-', b'[', b'.' | b'=' | b':', ..] => {
                return Err(unsupported("a collating element, or a class as the end of a range"));
            }
            [b'[', b':', after @ ..] => {
                let mut after = after;
                (named_class(take_until(&mut after, b":]")?, flags)?, after)
            }
            [b'-', next, ..] if *next != b']' && !members.is_empty() => {
                return Err(invalid("a range has no start"));
            }
            [low, b'-', high, after @ ..] if *high != b']' => {
                ([low, high].map(|&byte| literal(folded(byte, flags))).join("-"), after)
            }
            [byte, after @ ..] => (literal(folded(*byte, flags)), after),
        };
        members += &member;
        *rest = after;
    }
}

fn named_class(name: &[u8], flags: Flags) -> io::Result<String> {
    let mut names =
        "alnum alpha blank cntrl digit graph lower print punct space upper xdigit".split(' ');
    match names.find(|known| known.as_bytes() == name) {
        Some("lower" | "upper") if flags.ignore_case => Ok("[:alpha:]".to_owned()),
        Some(name) => Ok(format!("[:{name}:]")),
        None => Err(invalid("a character class has an unknown name")),
    }
}
