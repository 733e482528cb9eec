//! Users' bytes as text: holding them, cleaning them, cutting them short and showing them safely.

mod clean;
mod content;
mod digest;
mod encoding;
mod escape;
pub(crate) mod excerpt;
mod magic;
mod path;

pub(crate) use clean::{Cleaned, clean};
pub(crate) use content::{Content, Spool};
pub(crate) use digest::{Digest, hash_file};
pub(crate) use encoding::guess_encoding;
pub(crate) use escape::{character_lengths, decode, show_path, visible};
pub(crate) use magic::{ProgramKind, program_kind};
pub(crate) use path::{file_identity, is_plain_name};
