#![allow(unused_variables)]
#[derive(clap::Args)]
pub struct Args {}
pub fn run(args: Args, dir: &std::path::Path) -> anyhow::Result<u8> {
    crate::console::say("");
    anyhow::bail!("not written yet")
}
