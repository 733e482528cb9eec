//! `--html`: one page that needs nothing else.

use std::io::{self, Write};

use crate::model::Results;

pub(crate) fn write(_: &Results, _: &mut dyn Write) -> io::Result<()> {
    Err(io::Error::other("this format is not built yet"))
}
