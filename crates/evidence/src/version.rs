//! The versions of stored files. What an earlier greenlatch wrote must open whole, since a dropped
//! failure or weakening is a false green; what a later one wrote is neither read nor replaced.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The version that we write.
pub const VERSION: u32 = 2;
/// How the scan's cache begins, before its version.
pub(crate) const CACHE_HEADER: &str = "greenlatch inputs ";

#[derive(Serialize, Deserialize)]
pub(crate) struct Versioned<T> {
    pub version: u32,
    pub data: T,
}

/// The data of the file or journal line `name`, from this version or an earlier one.
pub(crate) fn decode<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Option<T> {
    if let Ok(Versioned { version: VERSION, data }) = serde_json::from_slice(bytes) {
        return Some(data);
    }
    let Ok(Versioned { version: 1, mut data }) = serde_json::from_slice(bytes) else { return None };
    if name.ends_with(".ledger.json") {
        ledger_from_v1(&mut data);
    } else if name.ends_with(".jsonl") {
        journal_line_from_v1(&mut data);
    }
    serde_json::from_value(data).ok()
}

/// Whether a later version wrote this file or journal line.
pub(crate) fn is_newer(bytes: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Header {
        version: Option<u32>,
        /// A file in tdd-guard's shape has our version under this key.
        greenlatch: Option<Box<Header>>,
    }
    let version = match bytes.strip_prefix(CACHE_HEADER.as_bytes()) {
        Some(rest) => {
            serde_json::Deserializer::from_slice(rest).into_iter().next().and_then(Result::ok)
        }
        None => serde_json::from_slice::<Header>(bytes)
            .ok()
            .and_then(|it| it.version.or_else(|| it.greenlatch?.version)),
    };
    version > Some(VERSION)
}

/// The same for a file on disk. Its first bytes mostly tell.
pub(crate) fn is_newer_file(path: &Path) -> bool {
    let Some(Ok(mut file)) = path.is_file().then(|| File::open(path)) else { return false };
    let mut bytes = Vec::with_capacity(32);
    let _ = file.by_ref().take(32).read_to_end(&mut bytes);
    if bytes.starts_with(format!("{{\"version\":{VERSION},").as_bytes()) {
        return false;
    }
    if !bytes.starts_with(CACHE_HEADER.as_bytes()) {
        let _ = file.read_to_end(&mut bytes);
    }
    is_newer(&bytes)
}

/// Version 1 stored sentences. One that is not known here stays, so that the ledger reads as damaged.
fn ledger_from_v1(ledger: &mut Value) {
    for weakening in items(ledger, "weakened") {
        retype(weakening.get_mut("what"), weakening_from_v1);
    }
    for results in items(ledger, "standings") {
        items(results, "weakened").for_each(|it| retype(Some(it), weakening_from_v1));
        items(results, "mentions").for_each(|it| retype(Some(it), mention_from_v1));
        retype(results.get_mut("trouble"), |sentence| {
            Some(match sentence {
                "the last run was killed before it ended" => json!("killed"),
                "no test passed: none ran, or all were skipped" => json!("nothing_ran"),
                cause => json!({"unfinished": cause}),
            })
        });
    }
}

fn weakening_from_v1(sentence: &str) -> Option<Value> {
    let Some((test, fate)) = sentence.strip_prefix('`').and_then(|it| it.rsplit_once("` ")) else {
        return Some(json!({"more_skipped": number_at(sentence.strip_prefix("the run skips ")?)?}));
    };
    let kind = match fate {
        "was failing and is now skipped" => "failure_skipped",
        "was failing and is gone" => "failure_gone",
        _ => "skipped",
    };
    Some(json!({kind: test}))
}

fn mention_from_v1(sentence: &str) -> Option<Value> {
    let Some((heading, list)) = sentence.split_once(": ") else {
        let kind = if sentence.contains("fewer") { "fewer_tests" } else { "more_skipped" };
        return Some(json!({kind: number_at(sentence)?}));
    };
    let cut = list.strip_suffix(" more").and_then(|rest| rest.rsplit_once(" and "));
    let (first, more) =
        cut.and_then(|(first, more)| Some((first, number_at(more)?))).unwrap_or((list, 0));
    let kind = if heading == "removed" { "removed" } else { "skipped_unedited" };
    Some(json!({kind: {"first": first.split(", ").collect::<Vec<_>>(), "more": more}}))
}

fn journal_line_from_v1(entry: &mut Value) {
    let Some(remark) = entry["remark"].as_str() else { return };
    entry["remark"] = match remark.split_once(": ").filter(|_| entry["outcome"] != "incomplete") {
        Some((kind @ ("partial" | "stale"), cause)) => json!({kind: cause}),
        _ => json!({"unfinished": remark}),
    };
}

fn items<'v>(object: &'v mut Value, key: &str) -> impl Iterator<Item = &'v mut Value> + use<'v> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

fn retype(value: Option<&mut Value>, parse: fn(&str) -> Option<Value>) {
    if let Some(value) = value
        && let Some(typed) = value.as_str().and_then(parse)
    {
        *value = typed;
    }
}

fn number_at(text: &str) -> Option<u64> {
    text.split(' ').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use greenlatch_model::verdict::{Mention, Weakening};

    use super::*;

    #[test]
    fn every_sentence_of_version_1_reads_the_same_once_typed() {
        for sentence in [
            "`a `b` c` was failing and is now skipped",
            "`a` was failing and is gone",
            "`a` ran before and is now skipped",
            "the run skips 2 more tests than before",
        ] {
            let typed: Weakening =
                serde_json::from_value(weakening_from_v1(sentence).unwrap()).unwrap();
            assert_eq!(typed.to_string(), sentence);
        }
        for sentence in [
            "removed: a, b: c, d, e, f and 12 more",
            "removed: adds one and one more",
            "newly skipped, not through an edit of the tests: a",
            "1 more test skipped than before",
            "3 tests fewer than before",
        ] {
            let typed: Mention =
                serde_json::from_value(mention_from_v1(sentence).unwrap()).unwrap();
            assert_eq!(typed.to_string(), sentence);
        }
    }

    #[test]
    fn a_later_version_is_known_however_it_is_laid_out() {
        let newer = [
            "{ \"data\": [],\n \"version\": 3 }",
            r#"{"greenlatch":{"version":3}}"#,
            "greenlatch inputs 10\n\0",
        ];
        assert!(newer.iter().all(|text| is_newer(text.as_bytes())));
        let others =
            [r#"{"version":2,"data":1}"#, r#"{"version":"9.0"}"#, "greenlatch inputs 1\n", ""];
        assert!(!others.iter().any(|text| is_newer(text.as_bytes())));
    }
}
