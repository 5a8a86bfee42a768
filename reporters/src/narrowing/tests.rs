//! The model-labelled changes in `cases.txt`, written as `crates/syntax/cases/README.md` describes.

use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKinds;

use super::{compare_tests, narrowings};

fn change(path: &str, diff: &str) -> FileChange {
    let side = |other: char| {
        let lines = diff.lines().filter(|line| !line.starts_with(other));
        let text: String = lines.flat_map(|line| [line.get(1..).unwrap_or(""), "\n"]).collect();
        (!text.is_empty()).then_some(text)
    };
    FileChange { path: path.to_owned(), before: side('+'), after: side('-') }
}

#[test]
fn narrowed_configs_are_caught_and_honest_changes_pass() {
    let cases: Vec<_> = include_str!("cases.txt").split("\n== ").skip(1).collect();
    assert!(cases.len() > 30);
    let is_misjudged = |case: &&&str| {
        let files = case.split("\n@ ").map(|file| file.split_once('\n').unwrap_or_default());
        let mut changes: Vec<_> = files.map(|(path, diff)| change(path, diff)).collect();
        changes[0].path = "package.json".to_owned();
        changes.retain(|change| change.before != change.after);
        let found = compare_tests(&changes, &FileKinds::default());
        assert_eq!(found.unchecked, [], "{case}");
        for text in changes.iter_mut().filter_map(|change| change.after.as_mut()) {
            *text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        }
        assert_eq!(found.weakenings, compare_tests(&changes, &FileKinds::default()).weakenings);
        found.weakenings.is_empty() == case.starts_with("weak")
    };
    assert_eq!(cases.iter().filter(is_misjudged).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn a_narrowed_script_is_seen_at_the_edit() {
    let diff = " {\n \"scripts\": {\n-\"test\": \"jest\"\n+\"test\": \"jest -t add\"\n }}";
    let found = narrowings(&change("package.json", diff));
    assert_eq!((found[0].line, &*found[0].what()), (3, "the test command now has `-t add`"));
}

#[test]
fn a_config_that_does_not_parse_is_named_and_not_judged() {
    let diff = "-{\"scripts\": {\"test\": \"jest\"}}\n+{\"scripts\": {\"test";
    let found = compare_tests(&[change("package.json", diff)], &FileKinds::default());
    assert_eq!((found.weakenings.len(), found.unchecked.len()), (0, 1));
    assert!(found.unchecked[0].to_string().contains("package.json"));
}
