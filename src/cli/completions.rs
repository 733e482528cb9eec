//! `casejudge completions`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use super::exit::{Exit, print};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(casejudge completions bash)")]
pub(super) struct Args {
    shell: Shell,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "casejudge", &mut script);
    print(&String::from_utf8(script)?)
}
