//! What the packages of contest systems share. Each lists its cases in a file of settings.

mod draft;
pub(super) mod graders;
pub(super) mod labels;
mod package;
mod tools;

pub(super) use self::draft::Draft;
pub(super) use self::package::{
    Package, limit, refuse_unknown_keys, text_of, unsupported, working_file,
};
pub(super) use self::tools::{Additions, is_header};
