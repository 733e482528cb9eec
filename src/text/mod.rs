//! Users' bytes as text: holding them, cleaning them, cutting them short and showing them safely.

mod atomic_write;
mod clean;
mod content;
mod digest;
mod encoding;
mod escape;
pub(crate) mod excerpt;
mod ignored_files;
mod magic;
pub(crate) mod names;
mod order;
mod path;
mod quote;
mod read;
mod scratch;
mod shell;
mod spelling;
mod stamps;
mod transaction;

pub(crate) use atomic_write::{
    DRAFT_PREFIX, MOST_LINKS, draft_beside, folder_of, follow_links, replace_file, write_new,
};
pub(crate) use clean::{Cleaned, clean, is_binary};
pub(crate) use content::{Content, Spool, copy};
pub(crate) use digest::{Digest, digest_of, hash_file};
pub(crate) use encoding::{decode_any, detect_encoding, guess_encoding};
pub(crate) use escape::{character_lengths, decode, show_path, visible};
pub(crate) use ignored_files::{is_compiled, is_ignored_name, is_template, walk_unignored};
pub(crate) use magic::{ProgramKind, program_kind};
pub(crate) use order::natural_order;
pub(crate) use path::{
    Cannot, file_identity, has_extension, is_inside, is_plain_name, path_from, path_in,
    try_writing_in,
};
pub(crate) use quote::{shell_option, shell_quote};
pub(crate) use read::{LARGEST_TEXT_FILE, read_start, read_text_file, read_whole, start_of_file};
pub(crate) use scratch::{scratch_folder, scratch_prefix};
pub(crate) use shell::{ShellCommand, is_compound, shell_commands, shell_words};
pub(crate) use spelling::{join_words, nearest};
pub(crate) use stamps::{Stamp, Stamps};
pub(crate) use transaction::Transaction;
