//! The command line: the only layer that knows clap and exit codes.

mod call;
mod compare;
mod completions;
mod debug_log;
mod destination;
mod doctor;
mod exit;
mod export;
mod generate;
mod grade;
mod init;
mod judging;
mod make;
mod outputs;
mod overwrite_guard;
mod programs;
mod receive;
mod report;
mod run;
mod short_help;
mod solve;
mod strengthen;
mod stress;
mod update;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::call::Call;
use self::exit::Exit;
use crate::exec::{CancelReason, sandbox};

/// Judge programs against folders of test cases.
#[derive(Parser)]
#[command(name = "casejudge", version, max_term_width = 100, args_override_self = true)]
#[command(after_help = "Example:
  casejudge gen flood --count 20 --out demo
  casejudge run demo solution.cpp")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Deferred, so that a start pays only for the flags of its own command.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Judge programs against a suite of cases
    Run(run::Args),
    /// Write a problem.toml that pairs the test files of a project
    Init(init::Args),
    /// Grade a class: marks, feedback and a filled gradebook
    Grade(grade::Args),
    /// Search for an input on which a program fails, and shrink it
    Stress(stress::Args),
    /// Find the wrong programs that a suite lets through, and cases that catch them
    Strengthen(strengthen::Args),
    /// Check a suite itself: its files, inputs, answers and example programs
    Verify(verify::Args),
    /// Make a suite's inputs and answers from its recipe
    Make(make::Args),
    /// Make a handout, a Gradescope autograder or a Kattis package of a suite
    Export(export::Args),
    /// Take problems from the Competitive Companion browser extension
    Receive(receive::Args),
    /// Merge saved results and render them again
    Report(report::Args),
    /// Compare two files as the judge compares an output with its answer
    Compare(compare::Args),
    /// Solve one board of a built-in puzzle
    Solve(solve::Args),
    /// Generate boards of a built-in puzzle
    Gen(generate::Args),
    /// Show the isolation and the compilers that this machine offers
    Doctor(doctor::Args),
    /// Print a script that completes casejudge's commands and flags in a shell
    Completions(completions::Args),
}

pub(crate) fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == sandbox::SPAWNER_ARGUMENT) {
        return sandbox::serve();
    }
    debug_log::start();
    let (matches, (warnings, cancel)) = (Cli::command().get_matches(), Default::default());
    let call = &Call { definition: Cli::command, matches, warnings, cancel };
    let parsed = Cli::from_arg_matches(&call.matches).unwrap_or_else(|error| error.exit());
    let outcome = match parsed.command {
        Command::Run(args) => run::execute(args, call),
        Command::Init(args) => init::execute(args, call),
        Command::Grade(args) => grade::execute(args, call),
        Command::Stress(args) => stress::execute(args, call),
        Command::Strengthen(args) => strengthen::execute(args, call),
        Command::Verify(args) => verify::execute(args, call),
        Command::Make(args) => make::execute(args, call),
        Command::Export(args) => export::execute(args, call),
        Command::Receive(args) => receive::execute(args, call),
        Command::Report(args) => report::execute(args, call),
        Command::Compare(args) => compare::execute(args),
        Command::Solve(args) => solve::execute(args),
        Command::Gen(args) => generate::execute(args),
        Command::Doctor(args) => doctor::execute(args),
        Command::Completions(args) => completions::execute(args, call),
    };
    call.warnings.add_weak_protection();
    match outcome {
        Ok(exit) => exit.into(),
        Err(_) if call.cancel.reason() == Some(CancelReason::Interrupted) => {
            Exit::Interrupted.into()
        }
        Err(error) => exit::report_error(&error).into(),
    }
}
