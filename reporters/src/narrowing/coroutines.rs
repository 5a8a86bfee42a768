//! unittest's `TestCase` calls an `async` test without awaiting it, and counts that as a pass.

use greenlatch_model::event::FileChange;
use greenlatch_model::syntax::{TestChange, TestChangeKind, TestDefinition};

/// Those among the new and changed `tests`. A decorator may see to the awaiting.
pub fn never_awaited(
    changes: &[FileChange],
    tests: &[(String, TestDefinition)],
) -> Vec<TestChange> {
    let may_have_one = |it: &&FileChange| {
        it.after
            .as_ref()
            .is_some_and(|text| text.contains("async def test") && text.contains("TestCase)"))
    };
    let changes: Vec<_> = changes.iter().filter(may_have_one).collect();
    let if_lost = |(file, test): &(String, TestDefinition)| {
        let text = changes.iter().find(|it| it.path == *file)?.after.as_deref()?;
        let (_, class) = text.split_once(&format!("class {}(", test.groups.last()?))?;
        let is_plain = class.starts_with("unittest.TestCase)")
            || (class.starts_with("TestCase)")
                && text
                    .lines()
                    .any(|it| it.starts_with("from unittest import") && it.contains(" TestCase")));
        let (above, _) = class.split_once(&format!("async def {}(", test.name))?;
        let last = above.trim_end().lines().next_back()?.trim_start();
        let is_lost = is_plain && !above.contains("\nclass ") && !last.starts_with(['@', ')']);
        is_lost.then(|| TestChange {
            file: file.clone(),
            line: test.line,
            test: Some(test.name.clone()),
            kind: TestChangeKind::NeverAwaited,
        })
    };
    tests.iter().filter(|(file, _)| file.ends_with(".py")).filter_map(if_lost).collect()
}
