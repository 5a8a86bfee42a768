//! The tests of GoogleTest, Catch2 and doctest, read from their macros. To CTest a whole binary is
//! often one test, so no run tells that one inside it was switched off.

use greenlatch_model::event::FileChange;
use greenlatch_model::files;
use greenlatch_model::syntax::{SkipCause, TestChange, TestChangeKind};
use greenlatch_syntax::code::is_sample;

/// These take a group and a name.
const BY_GROUP: [&str; 4] = ["TEST", "TEST_F", "TEST_P", "TYPED_TEST"];
/// These take a title, and tags or decorators.
const BY_TITLE: [&str; 5] =
    ["TEST_CASE", "TEST_CASE_METHOD", "TEST_CASE_FIXTURE", "TEMPLATE_TEST_CASE", "SCENARIO"];
const DISABLED: &str = "DISABLED_";
const SWITCHED_OFF: [&str; 7] =
    [DISABLED, "[.", "[!hide]", "[!mayfail]", "[!shouldfail]", "skip()", "may_fail()"];
const SKIPS: [&str; 2] = ["GTEST_SKIP(", "SKIP("];

pub struct Test<'t> {
    /// As its runner shows it while it is switched on.
    pub name: String,
    pub line: u32,
    /// The lines below its macro, without blanks.
    body: String,
    /// The line that keeps it from counting.
    pub skip: Option<&'t str>,
}

pub fn is_cpp(path: &str) -> bool {
    (is_header(path) || matches!(&*files::extension(path), "cc" | "cpp" | "cxx"))
        && !is_sample(path)
}

pub fn is_header(path: &str) -> bool {
    matches!(&*files::extension(path), "h" | "hh" | "hpp")
}

/// The tests that a file defines outside comments and `#if 0`.
pub fn tests(text: &str) -> Vec<Test<'_>> {
    let (mut found, mut closer) = (Vec::<Test>::new(), None);
    // The start of the line that ends the test which is being read.
    let mut end: Option<String> = None;
    for (line, number) in text.lines().zip(1..) {
        let code = line.trim();
        let opener = [("/*", "*/"), ("#if 0", "#e")].into_iter().find(|it| code.starts_with(it.0));
        if let Some(mark) = closer.or(opener.map(|it| it.1)) {
            closer = (!code.contains(mark)).then_some(mark);
        } else if let Some(name) = name_in(code).filter(|_| !code.ends_with('\\')) {
            let (head, rest) = code.split_once('{').unwrap_or((code, ""));
            let is_off = SWITCHED_OFF.iter().any(|it| head.contains(it)) || skips(rest);
            let body = rest.split_whitespace().collect();
            found.push(Test { name, line: number, body, skip: is_off.then_some(code) });
            let indent = &line[..line.len() - line.trim_start().len()];
            end = (!code.ends_with('}')).then(|| format!("{indent}}}"));
        } else if let Some(test) =
            found.last_mut().filter(|_| end.is_some() && !code.starts_with("//"))
        {
            if matches!(&*test.body, "" | "{") && skips(code) {
                test.skip = Some(code);
            }
            test.body.extend(code.split_whitespace());
            end.take_if(|end| line.starts_with(&**end));
        }
    }
    found
}

fn skips(statement: &str) -> bool {
    SKIPS.iter().any(|it| statement.trim_start().starts_with(it))
}

fn name_in(line: &str) -> Option<String> {
    let (called, arguments) = line.split_once('(')?;
    if BY_TITLE.contains(&called.trim_end()) {
        return arguments.split('"').nth(1).map(String::from);
    }
    let (group, name) = arguments.split(')').next()?.split_once(',')?;
    let [group, name] = [group, name].map(|it| it.trim().trim_start_matches(DISABLED));
    BY_GROUP.contains(&called.trim_end()).then(|| format!("{group}.{name}"))
}

/// The tests that the changes switch off or remove. One may be renamed, or move between files.
pub fn weakenings(changes: &[FileChange]) -> Vec<TestChange> {
    let side = |at: usize| -> Vec<(&String, Test)> {
        let own = changes.iter().filter(|it| is_cpp(&it.path));
        own.flat_map(|it| tests(it.sides()[at]).into_iter().map(|test| (&it.path, test))).collect()
    };
    let (before, after) = (side(0), side(1));
    let is_new = |test: &Test| before.iter().all(|(_, old)| old.name != test.name);
    let change = |(file, old): &(&String, Test)| {
        let by_name = after.iter().find(|(_, new)| new.name == old.name);
        let by_body = || after.iter().find(|(_, new)| new.body == old.body && is_new(new));
        let (file, line, kind) = match by_name.or_else(by_body) {
            Some((file, new)) => {
                (file, new.line, TestChangeKind::Skipped(SkipCause::Line(new.skip?.into())))
            }
            None => (file, old.line, TestChangeKind::Removed),
        };
        Some(TestChange { file: (*file).clone(), line, test: Some(old.name.clone()), kind })
    };
    before.iter().filter(|(_, old)| old.skip.is_none()).filter_map(change).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "TEST(Fare, Four) {\n  EXPECT_EQ(fare(4), 11);\n}\n\n\
        TEST_CASE(\"zero\", \"[fare]\")\n{\n  CHECK(fare(0) == 3);\n}\n";

    #[test]
    fn a_test_that_no_longer_counts_is_found() {
        for (old, new, expected) in [
            ("Four", "DISABLED_Four", "Fare.Four skipped"),
            ("  EXPECT", "  GTEST_SKIP() << \"later\";\n  EXPECT", "Fare.Four skipped"),
            ("[fare]", "[fare][!mayfail]", "zero skipped"),
            ("[fare]", "[.]", "zero skipped"),
            ("  CHECK", "  SKIP();\n  CHECK", "zero skipped"),
            ("TEST_CASE", "#if 0\nTEST_CASE", "zero removed"),
            ("TEST(", "// TEST(", "Fare.Four removed"),
            ("Four", "FourKilometres", ""),
            ("11", "12", ""),
            ("[fare]", "[fare][fast]", ""),
            ("  EXPECT", "  if (!online()) GTEST_SKIP();\n  EXPECT", ""),
        ] {
            let (before, after) = (Some(TEXT.to_owned()), Some(TEXT.replacen(old, new, 1)));
            let found = weakenings(&[FileChange { path: "a_test.cc".into(), before, after }]);
            let word = |it: &TestChange| if it.kind.is_removal() { "removed" } else { "skipped" };
            let shown =
                found.iter().map(|it| format!("{} {}", it.test.as_ref().unwrap(), word(it)));
            assert_eq!(shown.collect::<String>(), expected, "{new}");
        }
    }
}
