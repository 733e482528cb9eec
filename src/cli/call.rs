//! One call of the command: what it was given, and what it has met so far.

use std::ffi::OsString;

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches};

use crate::exec::{Cancel, signals};
use crate::report::console::Warnings;

pub(super) struct Call {
    /// Returns the definition of every command and flag.
    pub definition: fn() -> clap::Command,
    pub matches: ArgMatches,
    pub warnings: Warnings,
    pub cancel: Cancel,
}

impl Call {
    /// From now on Ctrl-C cancels the work, and does not end the process.
    pub(super) fn listen(&self) -> Result<Cancel> {
        signals::listen(&self.cancel).map(|()| self.cancel.clone())
    }

    /// Returns those of `flags` that the command line has, by their long names. A switch has no values.
    pub(super) fn given_values<'a>(
        &self,
        flags: impl Iterator<Item = &'a Arg>,
    ) -> Vec<(&'a str, Vec<OsString>)> {
        let Some((_, given)) = self.matches.subcommand() else { return Vec::new() };
        let of_flag = |flag: &'a Arg| {
            let (id, long) = (flag.get_id().as_str(), flag.get_long()?);
            let is_given = given.try_contains_id(id).is_ok()
                && given.value_source(id) == Some(ValueSource::CommandLine);
            let may_have_values = flag.get_num_args().is_none_or(|count| count.takes_values());
            let has_values = flag.get_action().takes_values() && may_have_values;
            let values = || given.get_raw(id).into_iter().flatten().filter(|_| has_values);
            is_given.then(|| (long, values().map(OsString::from).collect()))
        };
        flags.filter_map(of_flag).collect()
    }
}
