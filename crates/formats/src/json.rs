//! JSON as runners write it: cut short, with raw escape bytes, or with half a surrogate pair.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use greenlatch_model::report::Report;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::Value;

use super::input::Input;
use super::scan;
use super::tally::Tally;

/// The members of an object, as far as they can be read.
pub struct Fields<'a, V = Value>(Vec<(Key<'a>, V)>);

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a, V: Deserialize<'a> + Default> Fields<'a, V> {
    /// Reads the object that `bytes` start with. A member that is cut off has the value null.
    pub fn read(bytes: &'a [u8]) -> Self {
        let mut fields = Self(Vec::with_capacity(8));
        // What was read before an error is the result.
        let _ = serde_json::Deserializer::from_slice(bytes).deserialize_map(&mut fields);
        fields
    }

    pub fn get(&self, key: &str) -> Option<&V> {
        self.0.iter().find(|(known, _)| known.0 == key).map(|(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }
}

impl<'a> Fields<'a> {
    /// The members with their values.
    pub fn of(bytes: &'a [u8]) -> Self {
        Self::read(bytes)
    }

    /// A string member, or nothing.
    pub fn text(&self, key: &str) -> &str {
        self.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn count(&self, key: &str) -> u64 {
        self.get(key).and_then(Value::as_u64).unwrap_or_default()
    }

    /// A member in seconds, as milliseconds.
    pub fn duration(&self, key: &str) -> Option<u64> {
        scan::from_seconds(self.get(key)?.as_f64()?)
    }
}

impl<'de, V: Deserialize<'de> + Default> Visitor<'de> for &mut Fields<'de, V> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key()? {
            match map.next_value() {
                Ok(value) => self.0.push((key, value)),
                Err(error) => {
                    self.0.push((key, V::default()));
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}

/// A string, cleaned and cut as it is read. Null reads as empty.
#[derive(Default)]
pub struct Text(String);

impl Text {
    /// As a keyword, in whatever case it was written.
    pub fn word(&self) -> String {
        self.0.trim().to_ascii_lowercase()
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(Self::default())
    }
}

impl<'de> Visitor<'de> for Text {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_none<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self, D::Error> {
        // As bytes, serde_json lets through what it would refuse in a string.
        deserializer.deserialize_bytes(self)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(scan::clean(&String::from_utf8_lossy(bytes))))
    }
}

/// A time or a duration. No verdict rests on one, so what is not a number reads as none.
#[derive(Clone, Copy, Default, serde::Deserialize)]
#[serde(from = "Value")]
pub struct Measure(pub Option<f64>);

impl From<Value> for Measure {
    fn from(value: Value) -> Self {
        Self(value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()))
    }
}

/// A number of tests or attempts, which may be written as `2.0` or `"2"`. Null reads as 0.
#[derive(Clone, Copy, Default, serde::Deserialize)]
#[serde(try_from = "Value")]
pub struct Count(pub u64);

impl TryFrom<Value> for Count {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let number = if value.is_null() { Some(0.0) } else { Measure::from(value).0 };
        let whole = number.filter(|number| *number >= 0.0 && number.fract() == 0.0);
        whole.map(|number| Self(number as u64)).ok_or("a count is not a whole number")
    }
}

/// Reads one JSON report and has `account` enter it in a tally.
pub fn document<T: DeserializeOwned>(input: &mut Input, account: fn(T, &mut Tally)) -> Report {
    let mut tally = Tally::for_document();
    match T::deserialize(&mut serde_json::Deserializer::from_reader(input)) {
        Ok(document) => account(document, &mut tally),
        Err(error) if error.is_eof() => tally.unfinished("the JSON report is cut off"),
        Err(error) => {
            return Report::unreadable(scan::clean(&format!("the JSON is malformed: {error}")));
        }
    }
    tally.finish_as_named()
}
