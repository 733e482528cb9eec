//! The terminal's colours. Nothing is said by colour alone.

use anstyle::{AnsiColor, Style};

use crate::model::Verdict;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
pub(crate) const NOTICE: Style = AnsiColor::Yellow.on_default();
pub(crate) const HINT: Style = AnsiColor::Cyan.on_default();

pub(crate) fn of_verdict(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GOOD.bold(),
        Verdict::Skip => NOTICE.bold(),
        Verdict::Na | Verdict::Je => AnsiColor::Magenta.on_default().bold(),
        _ => BAD.bold(),
    }
}

pub(crate) fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

/// A drawing as plain text, for a file.
pub(crate) fn unstyled(drawing: &str) -> String {
    anstream::adapter::strip_str(drawing).to_string()
}
