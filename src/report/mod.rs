//! Rendering results. Every text in them is untrusted, and each format keeps it as text.

mod align;
mod draw;

pub(crate) use draw::{draw_diff, draw_explanation, terminal_width};
