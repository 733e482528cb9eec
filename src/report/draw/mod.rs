//! Pieces of terminal text. They carry styles, so print them through `anstream`.

mod diff;
mod explanation;
mod failure;
pub(super) mod layout;
pub(super) mod style;

pub(crate) use diff::draw_diff;
pub(crate) use explanation::draw_explanation;
pub(crate) use failure::{draw_failure, draw_message, plain_failure};
pub(super) use failure::{draw_rule, plain_message};
pub(crate) use layout::terminal_width;
pub(crate) use style::unstyled;
