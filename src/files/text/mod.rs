//! Users' bytes as text: cleaning them, cutting them short, reading their words and showing them safely.

pub(super) mod clean;
pub(super) mod encoding;
pub(super) mod escape;
pub(crate) mod excerpt;
pub(crate) mod names;
pub(super) mod order;
pub(super) mod quote;
pub(super) mod shell;
pub(super) mod spelling;
pub(crate) mod tokens;
