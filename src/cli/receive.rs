//! `casejudge receive`

use std::path::PathBuf;

use anyhow::Result;

use super::call::Call;
use super::exit::{Exit, print};
use crate::commands::receive::{self, Saved, Server};
use crate::files::{Cannot, show_path};
use crate::model::units::count;
use crate::report::console::note;

#[derive(clap::Args)]
#[command(after_help = "Example:
  casejudge receive contest

Then press Competitive Companion's button on a problem's or a contest's page.")]
pub(super) struct Args {
    /// Each problem gets a folder in this one
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The port on this machine [default: the first free one of the extension's]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

pub(super) fn execute(Args { dir, port }: Args, call: &Call) -> Result<Exit> {
    let cancel = call.listen()?;
    std::fs::create_dir_all(&dir).cannot("make", &dir)?;
    let server = Server::bind(port)?;
    note(&format!("waiting for Competitive Companion on port {}; Ctrl-C ends", server.port()?));
    let take = |body: &[u8]| {
        let Saved { folder, cases, warnings } = receive::save(body, &dir)?;
        call.warnings.clear();
        warnings
            .iter()
            .for_each(|text| call.warnings.add(&format!("{}: {text}", show_path(&folder))));
        print(&format!("{}: {}\n", show_path(&folder), count(cases, "case"))).map(drop)
    };
    server.serve(&cancel, take, |error| {
        call.warnings.add(&format!("a request was refused: {error:#}"))
    })?;
    Ok(Exit::Interrupted)
}
