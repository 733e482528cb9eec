//! Rendering results. Every text in them is untrusted, and each format keeps it as text.

mod align;
pub(crate) mod annotations;
pub(crate) mod console;
mod draw;
pub(crate) mod gradescope;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod markdown;
mod phrases;
pub(crate) mod progress;
pub(crate) mod results;
pub(crate) mod students;
pub(crate) mod terminal;

pub(crate) use draw::layout::{clip_name, safe_line, wrap_beside};
pub(crate) use draw::style::{BAD, BOLD, GOOD, NOTICE, paint};
pub(crate) use draw::{
    draw_diff, draw_explanation, draw_failure, draw_message, plain_failure, terminal_width,
    unstyled,
};
