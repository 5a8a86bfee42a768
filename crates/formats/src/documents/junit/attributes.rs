//! The attributes of JUnit's elements, read in one pass.

use std::borrow::Cow;

use quick_xml::events::BytesStart;

use crate::documents::xml::unescape;

/// The attributes that matter on any element. Absent ones are empty.
#[derive(Default)]
pub struct Attributes<'a> {
    pub name: Cow<'a, str>,
    pub classname: Cow<'a, str>,
    pub file: Cow<'a, str>,
    pub time: Cow<'a, str>,
    pub timestamp: Cow<'a, str>,
    pub status: Cow<'a, str>,
    pub message: Cow<'a, str>,
    pub kind: Cow<'a, str>,
    pub tests: Option<u64>,
    /// It counts failures or errors.
    pub counts_failures: bool,
    pub has_uuid: bool,
}

impl<'a> Attributes<'a> {
    pub fn of(element: &'a BytesStart) -> Self {
        let mut found = Self::default();
        for attribute in element.attributes().with_checks(false).flatten() {
            let value = attribute.value;
            let slot = match attribute.key.into_inner() {
                "name" => &mut found.name,
                "classname" => &mut found.classname,
                "file" => &mut found.file,
                "time" => &mut found.time,
                "timestamp" => &mut found.timestamp,
                "status" => &mut found.status,
                // GoogleTest gives a skipped test the status `run`.
                "result" if value == "skipped" => &mut found.status,
                "message" => &mut found.message,
                "type" => &mut found.kind,
                key => {
                    match key {
                        "tests" => found.tests = value.parse().ok(),
                        "failures" | "errors" => {
                            found.counts_failures |=
                                value.trim().parse().is_ok_and(|it: f64| it > 0.0);
                        }
                        "uuid" => found.has_uuid = true,
                        _ => {}
                    }
                    continue;
                }
            };
            *slot = if value.contains('&') { unescape(&value).into() } else { value };
        }
        found
    }
}
