//! JavaScript's `trim`, and its regular expressions without flags, translated to Rust's.
//!
//! The two syntaxes look alike but differ in much: in JavaScript `\d`, `\w` and `\b` are ASCII,
//! `.` matches no CR, and a stray `{` or an unknown escape is plain text. The `regress` crate has
//! that syntax, but it backtracks without a limit, so an output could stall the judge.

use std::io;
use std::ops::Range;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::Hir;

use crate::check::compare::regex::{invalid, parse, stop, unsupported};

const SPACES: &str = r"\t-\r \xA0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000\uFEFF";
/// JavaScript matches UTF-16 units. Each surrogate is moved up by this, to be a `char` of its own.
const SURROGATE_SHIFT: u32 = 0x10_0000;

pub(super) fn is_space(character: char) -> bool {
    character == '\u{feff}' || character.is_whitespace() && character != '\u{85}'
}

/// Returns the range that `trim` keeps. That of a blank text is empty, at its start.
pub(super) fn trimmed(text: &str) -> Range<usize> {
    let kept = text.trim_end_matches(is_space);
    kept.len() - kept.trim_start_matches(is_space).len()..kept.len()
}

/// Whether `new RegExp(pattern).test(text)` holds.
pub(super) fn is_match(pattern: &str, text: &str, ignore_case: bool) -> io::Result<bool> {
    let parse =
        |pattern: &str| parse(pattern, ParserBuilder::new().case_insensitive(ignore_case), false);
    let anywhere = Hir::concat(vec![parse("(?s).*")?, parse(&translate(&units(pattern))?)?]);
    Ok(stop(&anywhere, units(text).as_bytes())?.is_none())
}

fn units(text: &str) -> String {
    text.encode_utf16().map(|unit| unit_as_char(unit.into())).collect()
}

fn unit_as_char(unit: u32) -> char {
    char::from_u32(unit).or(char::from_u32(unit + SURROGATE_SHIFT)).unwrap_or_default()
}

/// One UTF-16 unit, or a class such as `\d` in Rust's syntax.
enum Atom {
    Unit(u32),
    Class(String),
}

impl Atom {
    fn of(character: char) -> Self {
        Self::Unit(u32::from(character) % SURROGATE_SHIFT)
    }

    fn translated(self) -> String {
        match self {
            Self::Unit(unit) => regex_syntax::escape(&unit_as_char(unit).to_string()),
            Self::Class(class) => class,
        }
    }
}

fn translate(pattern: &str) -> io::Result<String> {
    let (rest, mut translated, mut can_repeat) = (&mut &*pattern, String::new(), false);
    while !rest.is_empty() {
        if let Some(quantifier) = quantifier(rest) {
            if !can_repeat {
                return Err(invalid("a quantifier has nothing to repeat"));
            }
            // Whether it is lazy does not change whether there is a match.
            take(rest, "?");
            translated += quantifier;
            can_repeat = false;
            continue;
        }
        let (piece, repeatable) = match next(rest)? {
            '^' => (r"\A".to_owned(), false),
            '$' => (r"\z".to_owned(), false),
            '|' => ("|".to_owned(), false),
            '(' => (open_group(rest)?, false),
            ')' => (")".to_owned(), true),
            '.' => (r"[^\n\r\u2028\u2029]".to_owned(), true),
            '[' => (class(rest)?, true),
            '\\' if rest.starts_with(['b', 'B']) => (format!(r"(?-u:\{})", next(rest)?), false),
            '\\' if rest.starts_with('k') && pattern.contains("(?<") => {
                return Err(unsupported("a backreference"));
            }
            '\\' => (escape(rest)?.translated(), true),
            character => (Atom::of(character).translated(), true),
        };
        translated += &piece;
        can_repeat = repeatable;
    }
    Ok(translated)
}

fn next(rest: &mut &str) -> io::Result<char> {
    let first =
        rest.chars().next().ok_or_else(|| invalid("it ends inside a class or an escape"))?;
    *rest = &rest[first.len_utf8()..];
    Ok(first)
}

fn take(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn quantifier<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let is_digit = |character: char| character.is_ascii_digit();
    let after = rest.strip_prefix(['*', '+', '?']).or_else(|| {
        let least = rest.strip_prefix('{')?.strip_prefix(is_digit)?.trim_start_matches(is_digit);
        let most = least.strip_prefix(',').map(|most| most.trim_start_matches(is_digit));
        most.unwrap_or(least).strip_prefix('}')
    })?;
    let quantifier = &rest[..rest.len() - after.len()];
    *rest = after;
    Some(quantifier)
}

fn open_group(rest: &mut &str) -> io::Result<String> {
    if ["?=", "?!", "?<=", "?<!"].iter().any(|start| rest.starts_with(start)) {
        return Err(unsupported("look-ahead or look-behind"));
    } else if take(rest, "?<") {
        *rest = rest.trim_start_matches(|character: char| {
            character.is_alphanumeric() || "_$".contains(character)
        });
        if !take(rest, ">") {
            return Err(invalid("a group's name is not closed"));
        }
    } else if !take(rest, "?:") && rest.starts_with('?') {
        return Err(unsupported("flags or an unknown kind of group"));
    }
    Ok("(?:".to_owned())
}

fn class(rest: &mut &str) -> io::Result<String> {
    // Starting from an empty set makes `[]` and `[^]` valid.
    let mut class = format!("[{}[a&&b]", if take(rest, "^") { "^" } else { "" });
    let member = |rest: &mut &str| match next(rest)? {
        '\\' if take(rest, "b") => Ok(Atom::Unit(8)),
        '\\' => escape(rest),
        character => Ok(Atom::of(character)),
    };
    while !take(rest, "]") {
        let first = member(rest)?;
        if rest.starts_with("-]") || !take(rest, "-") {
            class += &first.translated();
            continue;
        }
        match (first, member(rest)?) {
            (Atom::Unit(low), Atom::Unit(high)) if low > high => {
                return Err(invalid("a range is out of order"));
            }
            (Atom::Unit(low), Atom::Unit(high)) => {
                let parts = [(0, 0xD7FF), (0xD800, 0xDFFF), (0xE000, 0xFFFF)];
                let parts = parts.map(|(start, end)| [low.max(start), high.min(end)]);
                for part in parts.into_iter().filter(|[start, end]| start <= end) {
                    class += &part.map(|unit| Atom::Unit(unit).translated()).join("-");
                }
            }
            (first, last) => class += &format!(r"{}\-{}", first.translated(), last.translated()),
        }
    }
    Ok(class + "]")
}

/// Reads what follows a backslash.
fn escape(rest: &mut &str) -> io::Result<Atom> {
    let letter = next(rest)?;
    let class = |members: &str| {
        Atom::Class(format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" }))
    };
    Ok(match letter {
        'd' | 'D' => class("0-9"),
        'w' | 'W' => class("0-9A-Za-z_"),
        's' | 'S' => class(SPACES),
        't' => Atom::of('\t'),
        'n' => Atom::of('\n'),
        'v' => Atom::of('\x0b'),
        'f' => Atom::of('\x0c'),
        'r' => Atom::of('\r'),
        '0' if !rest.starts_with(|character: char| character.is_ascii_digit()) => Atom::Unit(0),
        '0'..='9' => return Err(unsupported("a backreference or an octal escape")),
        'c' if rest.starts_with(|character: char| character.is_ascii_alphabetic()) => {
            Atom::Unit(u32::from(next(rest)?) % 32)
        }
        'c' => return Err(unsupported(r"\c without a letter")),
        'x' | 'u' => {
            let digits = rest.get(..if letter == 'x' { 2 } else { 4 });
            let digits =
                digits.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
            let unit = digits
                .filter(|digits| take(rest, digits))
                .map(|digits| u32::from_str_radix(digits, 16));
            unit.and_then(Result::ok).map_or(Atom::of(letter), Atom::Unit)
        }
        _ => Atom::of(letter),
    })
}
