//! Writing words so that a shell reads them back as they are.

use std::ffi::OsStr;

use crate::files::visible;

pub(crate) fn shell_option(long: &str, value: impl AsRef<OsStr>) -> String {
    let separator = if value.as_ref().as_encoded_bytes().starts_with(b"-") { '=' } else { ' ' };
    format!("--{long}{separator}{}", shell_quote(value))
}

/// Quotes one argument for a shell. Bytes that cannot be shown use the `$'...'` of bash and zsh.
pub(crate) fn shell_quote(argument: impl AsRef<OsStr>) -> String {
    let argument = argument.as_ref();
    let showable = argument.to_str().filter(|text| visible(text) == **text);
    match showable.and_then(|text| shlex::try_quote(text).ok()) {
        Some(quoted) => quoted.into_owned(),
        None => format!("$'{}'", argument.as_encoded_bytes().escape_ascii()),
    }
}
