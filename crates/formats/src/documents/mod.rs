//! Formats that are one XML or JSON document.

mod jest;
mod junit;
mod mocha;
mod rspec;
mod tdd_guard;

use greenlatch_model::report::Report;

use super::input::Input;
use super::json::Fields;

/// A structured format.
pub struct Format {
    pub name: &'static str,
    /// Whether a document that starts like this is in the format.
    pub starts: fn(&Head) -> bool,
    /// Reads one document. An error says why it is no test report after all.
    pub read: fn(&mut Input) -> Result<Report, String>,
}

pub const FORMATS: &[Format] = &[
    Format { name: "junit", starts: junit::starts, read: junit::read },
    Format { name: "tdd-guard", starts: tdd_guard::starts, read: tdd_guard::read },
    Format { name: "jest-json", starts: jest::starts, read: jest::read },
    Format { name: "mocha-json", starts: mocha::starts, read: mocha::read },
    Format { name: "rspec-json", starts: rspec::starts, read: rspec::read },
];

/// How a document starts.
pub enum Head {
    Xml,
    /// With an object's first members.
    Json(Fields),
}

impl Head {
    /// The start of the document in `bytes`. A comment starts one only `at_boundary`.
    pub fn of(bytes: &[u8], at_boundary: bool) -> Option<Self> {
        match bytes {
            [b'{', ..] => Some(Self::Json(Fields::of(bytes))),
            [b'<', rest @ ..] => {
                let starts: [&[u8]; 3] = [b"?xml", b"testsuite", b"!DOCTYPE"];
                let is_xml = starts.iter().any(|start| rest.starts_with(start));
                (is_xml || (at_boundary && rest.starts_with(b"!--"))).then_some(Self::Xml)
            }
            _ => None,
        }
    }

    /// Whether it is an object with one of these keys.
    fn has_any(&self, keys: &[&str]) -> bool {
        matches!(self, Self::Json(fields) if keys.iter().any(|key| fields.has(key)))
    }
}
