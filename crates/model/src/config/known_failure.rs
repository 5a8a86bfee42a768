//! An entry of a suite's `known_failures`.

use std::borrow::Cow;
use std::fmt;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Timestamp, text};

/// A test whose failure the user accepts: its name, or a table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
// A misspelt `expires` must not excuse a test for ever.
#[serde(remote = "Self", deny_unknown_fields)]
pub struct KnownFailure {
    /// The test's name.
    pub name: String,
    /// Why it may fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The last day, in UTC, on which it may.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "date")]
    pub expires: Option<Date>,
}

impl KnownFailure {
    /// Whether it still excuses its test.
    pub fn holds_at(&self, now: Timestamp) -> bool {
        self.expires.is_none_or(|last| now.to_zoned(TimeZone::UTC).date() <= last)
    }
}

impl From<&str> for KnownFailure {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

impl fmt::Display for KnownFailure {
    /// "test_tax (until 2031-05-01: the rate is wrong)"
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let until = self.expires.map(|last| format!("until {last}"));
        let reason = self.reason.as_ref().map(|reason| text::one_line(reason, 120));
        match &until.into_iter().chain(reason).collect::<Vec<_>>()[..] {
            [] => formatter.write_str(&self.name),
            terms => write!(formatter, "{} ({})", self.name, terms.join(": ")),
        }
    }
}

/// TOML's own date, or a string that holds one.
fn date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let typed = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        toml::Value::Datetime(date) => date.to_string(),
        _ => String::new(),
    };
    let date = Date::strptime("%F", typed.trim());
    date.map(Some).map_err(|_| D::Error::custom("`expires` must be a date, as in 2031-05-01"))
}

impl Serialize for KnownFailure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for KnownFailure {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrTable)
    }
}

/// Unlike an untagged enum, it keeps the table's own errors.
struct NameOrTable;

impl<'de> Visitor<'de> for NameOrTable {
    type Value = KnownFailure;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a test's name, or a table with `name`, `reason` and `expires`")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<KnownFailure, E> {
        Ok(name.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<KnownFailure, A::Error> {
        KnownFailure::deserialize(MapAccessDeserializer::new(table))
    }
}

impl JsonSchema for KnownFailure {
    fn schema_name() -> Cow<'static, str> {
        "KnownFailure".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [
            {"description": "The test's name.", "type": "string"},
            {
                "type": "object",
                "properties": {
                    "name": {"description": "The test's name.", "type": "string"},
                    "reason": {"description": "Why it may fail.", "type": "string"},
                    "expires": {
                        "description": "The last day, in UTC, on which it may fail.",
                        "type": "string",
                        "format": "date",
                    },
                },
                "required": ["name"],
            },
        ]})
    }
}

#[cfg(test)]
mod tests {
    use crate::config::{Suite, parse};

    fn suite(entries: &str) -> Result<Suite, String> {
        let parsed = parse(&format!("[[suite]]\ncommand = 'x'\nknown_failures = [{entries}]"));
        parsed.map_err(|error| error.to_string()).map(|mut parsed| {
            assert_eq!(parsed.warnings, [""; 0]);
            parsed.config.suites.remove(0)
        })
    }

    #[test]
    fn an_entry_holds_to_the_end_of_its_last_day() {
        let entries = "'a', {name = 'b', expires = 2031-05-01}, {name = 'c', reason = 'r', expires = '2031-05-02'}";
        let suite = suite(entries).unwrap();
        let at = |time: &str| suite.excused_at(time.parse().unwrap());
        assert_eq!(at("2031-05-01T23:59:59Z"), ["a", "b", "c"]);
        assert_eq!(at("2031-05-02T00:00:00Z"), ["a", "c"]);
        assert_eq!(suite.known_failures[2].to_string(), "c (until 2031-05-02: r)");
        let stored = serde_json::to_string(&suite).unwrap();
        assert_eq!(serde_json::from_str::<Suite>(&stored).unwrap(), suite);
    }

    #[test]
    fn a_faulty_entry_is_an_error_that_names_the_cause() {
        for (entry, cause) in [
            ("{name = 'a', expires = 'soon'}", "must be a date"),
            ("{name = 'a', expires = '2031-02-30'}", "must be a date"),
            ("{name = 'a', expires = 2031}", "must be a date"),
            ("{name = 'a', until = 2031-05-01}", "`expires`"),
            ("{reason = 'r'}", "`name`"),
            ("7", "a test's name"),
        ] {
            let error = suite(entry).unwrap_err();
            assert!(error.contains(cause) && error.contains("line 3"), "{entry}: {error}");
        }
    }
}
