//! The start of a document, by which its format is told before any of it is consumed.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::xml;
use crate::json::Fields;

/// How a document starts.
pub enum Head<'a> {
    /// With the name of its root, if that is in sight.
    Xml(Option<String>),
    /// An object's first bytes and the keys in them. A JSON log line is ruled out by those alone.
    Json(&'a [u8], Fields<'a, IgnoredAny>),
}

impl<'a> Head<'a> {
    /// The start of the document in `bytes`. A comment starts one only `at_boundary`.
    pub fn of(bytes: &'a [u8], at_boundary: bool) -> Option<Self> {
        match bytes {
            [b'{', ..] => Some(Self::Json(bytes, Fields::read(bytes))),
            [b'<', rest @ ..] => {
                let starts: [&[u8]; 6] =
                    [b"?xml", b"testsuite", b"!DOCTYPE", b"TestRun", b"test-run", b"assemblies"];
                let is_xml = starts.iter().any(|start| rest.starts_with(start));
                (is_xml || (at_boundary && rest.starts_with(b"!--")))
                    .then(|| Self::Xml(xml::root_of(bytes)))
            }
            _ => None,
        }
    }

    /// Whether it is XML with a root of this name.
    pub fn has_root(&self, name: &str) -> bool {
        matches!(self, Self::Xml(Some(root)) if root == name)
    }

    /// Whether it is an object that has this key, at any depth, in sight.
    pub fn shows(&self, key: &str) -> bool {
        let Self::Json(bytes, _) = self else { return false };
        memchr::memmem::find(bytes, format!("\"{key}\"").as_bytes()).is_some()
    }

    /// The value of an object's member.
    pub fn get(&self, key: &str) -> Option<Value> {
        let Self::Json(bytes, keys) = self else { return None };
        keys.has(key).then(|| Fields::of(bytes).get(key).cloned())?
    }

    /// Whether it is an object with one of these keys.
    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key).is_some())
    }
}
