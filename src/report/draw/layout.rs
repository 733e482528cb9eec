//! Fitting untrusted text into columns.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::unstyled;
use crate::files::visible;

/// A CI runner obeys these wherever they stand in a line of its log, once a `[` follows.
const CI_COMMAND_PREFIXES: [&str; 2] = ["##", "##vso"];

/// `COLUMNS`, or the width of the terminal, or 80.
pub(crate) fn terminal_width() -> usize {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    asked
        .or_else(crate::files::platform::terminal_columns)
        .filter(|&width| width > 0)
        .unwrap_or(80)
        .clamp(40, 400)
}

/// Whether a `[` after this text would begin a command to a CI runner.
pub(crate) fn opens_command(before: &str) -> bool {
    CI_COMMAND_PREFIXES.iter().any(|prefix| before.ends_with(prefix))
}

/// Escapes text into one line that neither a terminal nor a CI runner will act on.
pub(crate) fn safe_line(text: &str) -> Cow<'_, str> {
    let mut text = visible(text);
    if text.contains('[') {
        for prefix in CI_COMMAND_PREFIXES {
            text = text.replace(&format!("{prefix}["), &format!("{prefix}\\x5B")).into();
        }
    }
    if text.trim_start().starts_with("::") {
        text = text.replacen(':', "\\x3A", 1).into();
    }
    text
}

/// The longest start of `text` that fits `width` columns.
fn fitting_prefix(text: &str, width: usize) -> &str {
    let mut used = 0;
    let overflows = |&(_, character): &(usize, char)| {
        used += character.width().unwrap_or(0);
        used > width
    };
    &text[..text.char_indices().find(overflows).map_or(text.len(), |(end, _)| end)]
}

/// Escapes `text` with [`safe_line`], and cuts its end to fit.
pub(crate) fn clip(text: &str, width: usize) -> String {
    let text = safe_line(text);
    if text.width() <= width {
        return text.into_owned();
    }
    format!("{}…", fitting_prefix(&text, width.saturating_sub(1)))
}

/// Fills `text` with spaces up to `width` columns.
pub(crate) fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// Escapes `text` with [`safe_line`], and breaks it into lines that fit, at spaces if there are any.
pub(crate) fn wrap(text: &str, width: usize) -> Vec<String> {
    let text = safe_line(text);
    let (mut rest, mut lines) = (&*text, Vec::new());
    loop {
        let mut line = fitting_prefix(rest, width.max(2));
        if line.len() < rest.len() && !rest[line.len()..].starts_with(' ') {
            line = line.rfind(' ').filter(|&end| end > 0).map_or(line, |end| &line[..end]);
        }
        lines.push(safe_line(line).into_owned());
        rest = rest[line.len()..].trim_start_matches(' ');
        if rest.is_empty() {
            return lines;
        }
    }
}

/// Escapes `name` with [`safe_line`], and cuts its middle to fit, as names tend to differ at their ends.
pub(crate) fn clip_name(name: &str, width: usize) -> String {
    let name = safe_line(name);
    if name.width() <= width {
        return name.into_owned();
    }
    let start = fitting_prefix(&name, width / 3);
    let reversed: String = name.chars().rev().collect();
    let end = fitting_prefix(&reversed, width.saturating_sub(start.width() + 1));
    format!("{start}…{}", &name[name.len() - end.len()..])
}

/// Wraps `text` to the right of `label`, which may be styled.
pub(crate) fn wrap_beside(label: &str, text: &str, width: usize) -> String {
    let indent = unstyled(label).width();
    let lines = wrap(text, width.saturating_sub(indent));
    format!("{label}{}\n", lines.join(&format!("\n{}", " ".repeat(indent))))
}
