//! Rendering results. Every text in them is untrusted, and each format keeps it as text.

mod align;
pub(crate) mod annotations;
mod baseline;
mod destination;
mod draw;
pub(crate) mod gates;
pub(crate) mod gradescope;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod junit;
mod load;
pub(crate) mod markdown;
mod merge;
mod precious;
mod progress;
mod replace;
pub(crate) mod students;
pub(crate) mod terminal;
mod words;

pub(crate) use destination::Destination;
pub(crate) use draw::layout::{hang, inert};
pub(crate) use draw::style::{BAD, BOLD, GOOD, NOTICE, paint};
pub(crate) use draw::{draw_diff, draw_explanation, draw_failure, terminal_width, unstyled};
pub(crate) use load::load;
pub(crate) use merge::load_together;
pub(crate) use progress::Progress;
pub(crate) use replace::{replace_file, write_new};
