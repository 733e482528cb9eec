use super::Exit;

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn execute(_: Args) -> anyhow::Result<Exit> {
    anyhow::bail!("this command is not built yet")
}
