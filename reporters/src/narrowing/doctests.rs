//! Rust's doctests lie in comments, where no comparison of tests sees them go.

use std::collections::BTreeMap;

use greenlatch_model::event::FileChange;
use greenlatch_model::syntax::{TestChange, TestChangeKind};

use super::placed;

/// The first item that is still there, and of whose examples fewer must run and pass.
pub fn switched_off(change: &FileChange) -> Option<TestChange> {
    let [before, after] = change.sides();
    (change.path.ends_with(".rs") && before.contains("```")).then_some(())?;
    let [old, new] = [before, after].map(examples);
    (new.values().sum::<usize>() < old.values().sum()).then_some(())?;
    let (item, _) = old.iter().find(|(item, was)| new.get(*item).is_some_and(|is| is < was))?;
    Some(placed(change, "```", TestChangeKind::LostCheck(format!("the doctest of {item}"))))
}

/// How many such examples stand above each item.
fn examples(text: &str) -> BTreeMap<&str, usize> {
    let (mut found, mut count, mut is_open) = (BTreeMap::new(), 0, false);
    for line in text.lines().map(str::trim) {
        let is_inner = line.starts_with("//!");
        if let Some(doc) = line.strip_prefix("///").or(line.strip_prefix("//!")) {
            let Some(tags) = doc.trim().strip_prefix("```") else { continue };
            let mut tags = tags.split([',', ' ']);
            let runs =
                !is_open && tags.all(|it| matches!(it, "" | "rust") || it.starts_with("edition"));
            is_open = !is_open;
            *(if is_inner { found.entry("the module").or_default() } else { &mut count }) +=
                usize::from(runs);
        } else if line.starts_with(char::is_alphabetic) {
            let item = line.split(['(', '{', '<', '=', ';']).next().unwrap_or(line).trim_end();
            *found.entry(item).or_default() += std::mem::take(&mut count);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_may_change_and_may_go_with_its_item() {
        let before = "/// ```\n/// assert!(f());\n/// ```\n#[inline]\npub fn f() -> bool {}\n";
        for (after, is_off) in [
            (before.replacen("```", "```ignore", 1), true),
            (before.replacen("```", "```rust,no_run", 1), true),
            (before.replacen("```", "```text", 1), true),
            ("pub fn f() -> bool {}\n".to_owned(), true),
            (before.replacen("```", "```rust", 1), false),
            (before.replace("f()", "f(a)"), false),
            (format!("/// ```text\n/// a\n/// ```\n{before}"), false),
            ("pub fn g() {}\n".to_owned(), false),
        ] {
            let change = FileChange {
                path: "src/lib.rs".into(),
                before: Some(before.into()),
                after: Some(after),
            };
            assert_eq!(switched_off(&change).is_some(), is_off, "{change:?}");
        }
    }
}
