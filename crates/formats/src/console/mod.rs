//! Formats that are read line by line.

pub mod aftermath;
mod bun;
mod cargo;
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
mod pytest;
pub mod rspec;
mod summary;
mod tap;
mod unittest;
mod vitest;

use super::tally::Tally;

/// A reader of one format. It sees every line of the stream, other runners' lines included.
pub trait Console {
    /// The next line, without escape sequences or trailing space.
    fn line(&mut self, line: &str, tally: &mut Tally);

    /// The stream has ended.
    fn end(&mut self, _tally: &mut Tally) {}
}

/// A line-based format.
pub struct Format {
    pub name: &'static str,
    pub start: fn() -> Box<dyn Console>,
}

const fn format<Reader: Console + Default + 'static>(name: &'static str) -> Format {
    Format { name, start: || Box::<Reader>::default() }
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
    format::<tap::Tap>("tap"),
    format::<go_json::GoJson>("go-json"),
    format::<go::Go>("go"),
    format::<rspec::Rspec>("rspec"),
    format::<minitest::Minitest>("minitest"),
    format::<phpunit::Phpunit>("phpunit"),
];
