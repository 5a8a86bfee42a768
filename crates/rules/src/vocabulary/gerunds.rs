//! Added words that end in -ing, also inside names.

use std::collections::BTreeMap;

use greenlatch_model::config::Level;
use greenlatch_model::rule::RuleId;
use serde_json::Value;

use super::words::parts;
use crate::ruling::{Finding, Ruling};
use crate::writer::Writer;

/// Words whose -ing is no ending. Those with no vowel before it (`ring`, `thing`) need no entry.
const NO_GERUNDS: &[&str] = &[
    "awning",
    "beijing",
    "boeing",
    "ceiling",
    "darling",
    "duckling",
    "dumpling",
    "during",
    "earring",
    "evening",
    "herring",
    "inkling",
    "keyring",
    "lightning",
    "morning",
    "notwithstanding",
    "offspring",
    "pudding",
    "sapling",
    "shilling",
    "sibling",
    "starling",
    "sterling",
    "turing",
    "viking",
    "wyoming",
];
const ADVICE: &str = "Name a state with an adjective or a past participle (`loaded`), an action with a verb (`load`), and a thing with a noun (`loader`).";

pub(super) fn check(
    allowlist: &Value,
    (path, before, after): (&str, &str, &str),
    writer: Writer,
    level: Level,
    ruling: &mut Ruling,
) {
    let label = if level == Level::Warn { "" } else { "BLOCKED: " };
    let earlier = counts(before);
    for (word, count) in counts(after) {
        if count > earlier.get(&word).copied().unwrap_or_default() && !is_listed(allowlist, &word) {
            let finding =
                Finding::new(RuleId::Gerunds, level, format!("{label}{writer} gerunds to {path}."));
            ruling.find(finding.about(path, &word).detail(word).advice(ADVICE));
        }
    }
}

fn counts(text: &str) -> BTreeMap<String, usize> {
    let ends_so = |word: &&str| {
        word.get(word.len().saturating_sub(3)..).is_some_and(|end| end.eq_ignore_ascii_case("ing"))
    };
    let mut counts = BTreeMap::new();
    for word in parts(text, char::is_alphabetic)
        .filter(ends_so)
        .map(str::to_lowercase)
        .filter(|word| is_gerund(word))
    {
        *counts.entry(word).or_default() += 1;
    }
    counts
}

fn is_gerund(word: &str) -> bool {
    let is_compound = word.ends_with("string")
        || ["anything", "everything", "nothing", "something"].contains(&word);
    word[..word.len() - 3].contains(['a', 'e', 'i', 'o', 'u', 'y'])
        && !is_compound
        && !NO_GERUNDS.contains(&word)
}

/// Every string in the file counts, at any depth, so that its groups are the user's to name.
fn is_listed(value: &Value, word: &str) -> bool {
    match value {
        Value::String(listed) => listed.to_lowercase() == word,
        Value::Array(items) => items.iter().any(|item| is_listed(item, word)),
        Value::Object(groups) => groups.values().any(|group| is_listed(group, word)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::counts;

    #[test]
    fn gerunds_are_found_in_names_and_lookalikes_are_not() {
        let text = "isLoading pending_jobs RUNNING HTTPParsing v2caching trying singing toString substring thing ring during nothing strings";
        let found: Vec<_> = counts(text).into_keys().collect();
        assert_eq!(
            found,
            ["caching", "loading", "parsing", "pending", "running", "singing", "trying"]
        );
    }
}
