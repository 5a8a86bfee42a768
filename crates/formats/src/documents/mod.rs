//! Formats that are one XML or JSON document.

mod ctrf;
mod dotnet;
mod head;
mod jest;
mod junit;
mod mocha;
mod rspec;
mod tdd_guard;
mod xml;

use greenlatch_model::report::Report;

use self::dotnet::{nunit, trx, xunit};
use super::input::Input;
pub use head::Head;

/// A structured format.
pub struct Format {
    pub name: &'static str,
    /// Whether a document that starts like this is in the format.
    pub starts: fn(&Head) -> bool,
    /// Reads one document. An error says why it is no test report after all.
    pub read: fn(&mut Input) -> Result<Report, String>,
}

pub const FORMATS: &[Format] = &[
    Format { name: "trx", starts: trx::starts, read: trx::read },
    Format { name: "nunit", starts: nunit::starts, read: nunit::read },
    Format { name: "xunit", starts: xunit::starts, read: xunit::read },
    // It takes any other XML.
    Format { name: "junit", starts: junit::starts, read: junit::read },
    Format { name: "tdd-guard", starts: tdd_guard::starts, read: tdd_guard::read },
    Format { name: "jest-json", starts: jest::starts, read: jest::read },
    Format { name: "mocha-json", starts: mocha::starts, read: mocha::read },
    Format { name: "rspec-json", starts: rspec::starts, read: rspec::read },
    Format { name: "ctrf", starts: ctrf::starts, read: ctrf::read },
];
