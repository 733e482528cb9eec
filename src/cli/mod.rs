//! The command line: the only layer that knows clap and exit codes.

mod compare;
mod comparison_flags;
mod exit;
mod generate;
mod outputs;
mod report;
mod solve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use exit::Exit;

/// Judge programs against folders of test cases.
#[derive(Parser)]
#[command(name = "casejudge", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Report(report::Args),
    Compare(compare::Args),
    Solve(solve::Args),
    Gen(generate::Args),
}

pub(crate) fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Report(args) => report::execute(args),
        Command::Compare(args) => compare::execute(args),
        Command::Solve(args) => solve::execute(args),
        Command::Gen(args) => generate::execute(args),
    };
    outcome.unwrap_or_else(|error| exit::complain(&error)).into()
}
