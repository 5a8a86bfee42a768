//! Formats that are read line by line.

pub mod aftermath;
mod bun;
mod cargo;
mod cues;
mod cypress;
mod deno;
mod go;
mod go_json;
mod jest;
mod libtest;
mod libtest_json;
mod minitest;
mod mocha;
mod nextest;
pub mod node;
mod phpunit;
mod playwright;
mod pytest;
mod reader;
pub mod rspec;
mod summary;
mod tap;
mod unittest;
mod vitest;

use std::sync::LazyLock;

use cues::CueIndex;
pub use reader::Console;

/// A line-based format.
pub struct Format {
    pub name: &'static str,
    pub start: fn() -> Box<dyn Console>,
    cues: fn() -> reader::Cues,
}

const fn format<Reader: Console + Default + 'static>(name: &'static str) -> Format {
    Format { name, start: || Box::<Reader>::default(), cues: Reader::cues }
}

pub const FORMATS: &[Format] = &[
    format::<nextest::Nextest>("nextest"),
    format::<libtest_json::LibtestJson>("libtest-json"),
    format::<libtest::Libtest>("libtest"),
    format::<pytest::Pytest>("pytest"),
    format::<unittest::Unittest>("unittest"),
    format::<jest::Jest>("jest"),
    format::<vitest::Vitest>("vitest"),
    format::<bun::Bun>("bun"),
    format::<node::Spec>("node-spec"),
    format::<mocha::Mocha>("mocha"),
    format::<playwright::Playwright>("playwright"),
    format::<cypress::Cypress>("cypress"),
    format::<deno::Deno>("deno"),
    format::<tap::Tap>("tap"),
    format::<tap::printers::TapSpec>("tap-spec"),
    format::<tap::printers::Faucet>("faucet"),
    format::<go_json::GoJson>("go-json"),
    format::<go::Go>("go"),
    format::<rspec::Rspec>("rspec"),
    format::<minitest::Minitest>("minitest"),
    format::<phpunit::Phpunit>("phpunit"),
];

/// Which of [`FORMATS`] a line is a cue for.
pub static CUES: LazyLock<CueIndex> =
    LazyLock::new(|| CueIndex::new(FORMATS.iter().map(|format| (format.cues)())));

const _: () = assert!(FORMATS.len() <= u64::BITS as usize, "a format is one bit of a u64");
