//! Pieces of terminal text. They carry styles, so print them through `anstream`.

mod diff;
mod explanation;
pub(super) mod layout;
pub(super) mod style;

pub(crate) use diff::draw_diff;
pub(crate) use explanation::draw_explanation;
pub(crate) use layout::terminal_width;
