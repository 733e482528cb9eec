//! `casejudge completions`

use anyhow::Result;
use clap_complete::Shell;

use super::call::Call;
use super::exit::{Exit, print};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(casejudge completions bash)")]
pub(super) struct Args {
    shell: Shell,
}

pub(super) fn execute(args: Args, call: &Call) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut (call.definition)(), "casejudge", &mut script);
    print(&String::from_utf8(script)?)
}
