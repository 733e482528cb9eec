//! What `-h` shows of a command that has dozens of flags. `--help` shows them all.

use clap::Arg;

/// For `mut_args`: leaves every flag but these out of `-h`.
pub(super) fn only(flags: &'static [&'static str]) -> impl Fn(Arg) -> Arg {
    |argument| {
        let is_hidden = argument.get_long().is_some_and(|name| !flags.contains(&name));
        argument.hide_short_help(is_hidden)
    }
}
