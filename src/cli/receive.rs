//! `casejudge receive`

use std::path::PathBuf;

use anyhow::Result;

use super::exit::{Exit, forget_warnings, note, print, warn};
use super::signals;
use crate::model::units::count;
use crate::receive::{self, Saved, Server};
use crate::text::{Cannot, show_path};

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

pub(super) fn execute(Args { dir, port }: Args) -> Result<Exit> {
    let cancel = signals::listen()?;
    std::fs::create_dir_all(&dir).cannot("make", &dir)?;
    let server = Server::bind(port)?;
    note(&format!("waiting for Competitive Companion on port {}; Ctrl-C ends", server.port()?));
    let take = |body: &[u8]| {
        let Saved { folder, cases, warnings } = receive::save(body, &dir)?;
        forget_warnings();
        warnings.iter().for_each(|text| warn(&format!("{}: {text}", show_path(&folder))));
        print(&format!("{}: {}\n", show_path(&folder), count(cases, "case"))).map(drop)
    };
    server.serve(&cancel, take, |error| warn(&format!("a request was refused: {error:#}")))?;
    Ok(Exit::Interrupted)
}
