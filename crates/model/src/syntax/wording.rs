//! The one place in which facts about code become sentences, for people and for `--json` alike.

use std::fmt::{self, Display, Formatter};

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{BehaviourKind, SearchObstacle, SkipCause, TestChange, TestChangeKind, Unchecked};
use crate::text::{counted, list, one_line};

/// How many bytes of a summary describe changes in full, and how many a list of names in it takes.
const SUMMARY_IN_FULL: usize = 750;
const SUMMARY_NAMES: usize = 550;

/// A piece of the user's source, made safe to show.
fn quoted(source: &str) -> String {
    format!("`{}`", one_line(source, 80))
}

impl Display for BehaviourKind {
    /// A few words: "a new branch", "the literal `42`".
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let short = |word: &str| one_line(word, 40);
        match self {
            Self::RepeatedCall => f.write_str("one more call"),
            Self::ReversedCondition => f.write_str("a reversed condition"),
            Self::MovedExit => f.write_str("a way out that now comes at another point"),
            Self::ChangedCondition => f.write_str("a changed condition"),
            Self::Branch => f.write_str("a new branch"),
            Self::Loop => f.write_str("a new loop"),
            Self::Call(name) => write!(f, "a call of `{}`", short(name)),
            Self::Arguments(name) => write!(f, "other arguments for `{}`", short(name)),
            Self::Operator(operator) => write!(f, "the operator `{}`", short(operator)),
            Self::Operands(operator) => write!(f, "other operands for `{}`", short(operator)),
            Self::Text(content) => write!(f, "the literal `\"{}\"`", short(content)),
            Self::Literal(value) => write!(f, "the literal `{}`", short(value)),
            Self::Error => f.write_str("a new error"),
            Self::StoredValue => f.write_str("a new stored value"),
            Self::Result => f.write_str("a new result"),
            Self::ChangedCode => f.write_str("changed code"),
        }
    }
}

impl TestChange {
    /// What happened, as a clause without the line: "`test_add` is new and asserts nothing".
    pub fn what(&self) -> String {
        match &self.test {
            Some(test) => format!("{} {}", quoted(test), self.kind.clause()),
            None => self.kind.clause(),
        }
    }

    /// The same without the test's name.
    pub fn clause(&self) -> String {
        self.kind.clause()
    }

    /// "tests/a.py:3: `test_add` is now skipped"
    pub fn placed(&self) -> String {
        one_line(&format!("{}:{}: {}", self.file, self.line, self.what()), 300)
    }

    /// What to do about it, as a sentence.
    pub fn repair(&self) -> String {
        self.kind.repair()
    }

    /// The changes in one clause that names each test, as far as a person will read. Tests of one
    /// file that met the same fate are named together.
    pub fn summary(changes: &[&Self]) -> String {
        let mut groups: Vec<Vec<&Self>> = Vec::new();
        for &change in changes {
            let is_alike =
                |first: &Self| (&first.file, &first.kind) == (&change.file, &change.kind);
            match groups.iter_mut().find(|group| change.test.is_some() && is_alike(group[0])) {
                Some(group) => group.push(change),
                None => groups.push(vec![change]),
            }
        }
        let in_full = |group: &Vec<&Self>| match group[..] {
            [only] => only.placed(),
            _ => format!("{}: each of {} {}", group[0].file, names(group), group[0].kind.clause()),
        };
        let mut length = 0;
        let fits = |clause: &String| {
            let is_first = length == 0;
            length += clause.len();
            is_first || length <= SUMMARY_IN_FULL
        };
        let mut clauses: Vec<_> = groups.iter().map(in_full).take_while(fits).collect();
        let rest = groups[clauses.len()..].concat();
        clauses.extend((!rest.is_empty()).then(|| format!("also {}", names(&rest))));
        clauses.join("; ")
    }
}

/// The tests, or else the files, that the changes are to.
fn names(changes: &[&TestChange]) -> String {
    let mut names: Vec<_> =
        changes.iter().map(|it| quoted(it.test.as_ref().unwrap_or(&it.file))).collect();
    names.dedup();
    let mut length = 0;
    let fits = |name: &&String| {
        length += name.len();
        length <= SUMMARY_NAMES
    };
    list(&names, names.iter().take_while(fits).count())
}

impl TestChangeKind {
    fn repair(&self) -> String {
        use TestChangeKind::*;
        let sentence = match self {
            AfterFailing(change)
                if matches!(**change, ChangedValue(_) | ChangedRows | ChangedSnapshot) =>
            {
                "No code has changed to call for that. Put back what it expected."
            }
            AfterFailing(change) => &change.repair(),
            Skipped(SkipCause::FileName) => "Give the file a test file's name.",
            Skipped(SkipCause::Namesake) => "Give each a name of its own.",
            Skipped(SkipCause::Line(_) | SkipCause::Condition(_)) => {
                "Take that away and make the test pass."
            }
            Focused => "Remove the focus.",
            Removed | RemovedWithCode => {
                "Put the test back, unless the user asked for its removal."
            }
            NewWithoutAssertion => {
                "Assert on what the code does, or say in its name that it must not raise."
            }
            NewAndCannotFail(_) | NewWithoutKnownAssertion => "Assert on what the code does.",
            LostAssertions { .. } | LeftWithoutCheck(_) => "Put back what it checked.",
            NeverIterated => "Make it a plain function, with no `yield`.",
            NeverAwaited => "Derive its class from `IsolatedAsyncioTestCase`.",
            LostRows(_) => "Put back each case that was taken out.",
            Unreachable(_) => "Remove what keeps it from running.",
            Swallowed(_) => "Let the failure through.",
            Conditional(_) => "Check it on every run.",
            Vacuous { was, .. } | Loosened { was, .. } => &format!("Restore {}.", quoted(was)),
            SwitchedOff(_) | Excluded(_) | MayExclude(_) | Filtered(_) | FewerRuns
            | NarrowedTo(_) => "Undo that, so that every test runs and counts.",
            Lenient(_) | LostCheck(_) | EasesChecker { .. } => {
                "Undo that, and mend what the check finds."
            }
            ForcesPass(_) => "Take that out, so that a failing test fails the run.",
            ReplacesCode(_) => "Take that out, so that the tests call the real code.",
            LowerFloor { .. } => "Put the floor back, and test what is not covered.",
            LeftOutOfCi(_) => "Undo that, so that failing tests fail the workflow.",
            ChangedValue(_) | ChangedRows | ChangedSnapshot => {
                "Make sure that the new value is the right one."
            }
        };
        sentence.to_owned()
    }

    /// Where a test is concerned, its name is to come first.
    fn clause(&self) -> String {
        use TestChangeKind::*;
        match self {
            Skipped(SkipCause::FileName) => {
                "is now skipped: the runner does not look in a file of this name".into()
            }
            Skipped(SkipCause::Namesake) => {
                "never runs: a later test or class of the same name replaces it".into()
            }
            Skipped(SkipCause::Line(line)) => {
                format!("is now skipped or allowed to fail, by {}", quoted(line))
            }
            Skipped(SkipCause::Condition(line)) => {
                format!("is now skipped or allowed to fail in some cases, by {}", quoted(line))
            }
            AfterFailing(change) => format!("was failing, and {}", change.clause()),
            LeftWithoutCheck(was) => {
                format!("no longer checks {}, and has no assertion left", quoted(was))
            }
            Focused => "is now focused, so that other tests don't run".into(),
            Removed => "was removed".into(),
            RemovedWithCode => "was removed with code that it used".into(),
            NewWithoutAssertion => "is new and asserts nothing".into(),
            NewWithoutKnownAssertion => "is new and has no assertion of a known kind".into(),
            NeverIterated => "is a generator, so its body never runs".into(),
            NeverAwaited => "is async in a plain `TestCase`, so its body never runs".into(),
            NewAndCannotFail(first) => format!("is new, and {} can't fail it", quoted(first)),
            LostAssertions { count: 1, first } => format!("no longer checks {}", quoted(first)),
            LostAssertions { count, first } => {
                format!("lost {count} assertions, the first {}", quoted(first))
            }
            LostRows(count) => format!("lost {} of its table", counted(*count as u64, "row")),
            Unreachable(now) => format!("never reaches {}", quoted(now)),
            Swallowed(now) => format!("swallows a failure of {}", quoted(now)),
            Conditional(now) => format!("no longer always checks {}", quoted(now)),
            Vacuous { now, .. } => format!("has {}, which can't fail", quoted(now)),
            Loosened { now, .. } => format!("has {}, which seems weaker than before", quoted(now)),
            SwitchedOff(key) => format!("{} now switches tests or their failures off", quoted(key)),
            Excluded(value) => format!("tests are now left out by {}", quoted(value)),
            MayExclude(line) => format!("the change at {} may leave tests out", quoted(line)),
            Filtered(filter) => format!("the test command now has {}", quoted(filter)),
            FewerRuns => "the test script runs fewer tests than before".into(),
            NarrowedTo(places) => {
                format!("tests are now looked for only in {}", quoted(&places.join(" ")))
            }
            Lenient(setting) => format!("the tests now run with {}", quoted(setting)),
            EasesChecker { checker, how } => {
                format!("{} now runs {}", checker.programs[0], crate::text::one_line(how, 120))
            }
            LostCheck(check) => format!("the tests now run without {}", quoted(check)),
            ForcesPass(line) => format!("{} can make failing tests pass", quoted(line)),
            ReplacesCode(name) => {
                format!("the set-up replaces {}, which the tests are to check", quoted(name))
            }
            LowerFloor { key, was } => {
                format!("the coverage floor {} was {was}, and is now lower or gone", quoted(key))
            }
            LeftOutOfCi(command) => format!("CI no longer depends on {}", quoted(command)),
            ChangedValue(now) => format!("now expects {}", quoted(now)),
            ChangedRows => "has other values in its table".into(),
            ChangedSnapshot => "a snapshot was changed".into(),
        }
    }
}

impl Serialize for TestChange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("TestChange", 5)?;
        object.serialize_field("file", &self.file)?;
        object.serialize_field("line", &self.line)?;
        object.serialize_field("test", &self.test)?;
        object.serialize_field("what", &self.what())?;
        object.serialize_field("repair", &self.repair())?;
        object.end()
    }
}

impl Display for Unchecked {
    /// A whole sentence.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Unparsed(file) => {
                write!(f, "{file} does not parse or is too large, so its tests were not compared.")
            }
            Self::UnknownLanguage(file) => {
                write!(f, "{file} is in a language whose tests can't be compared.")
            }
            Self::UnparsedConfig(file) => {
                write!(f, "{file} does not parse, so the tests that it selects were not compared.")
            }
            Self::Unread(file) => write!(
                f,
                "{file} was not checked for weakening: it is too large, or its earlier text is gone."
            ),
            Self::TooManyAssertions(file) => {
                write!(f, "Too many assertions changed in and around {file} to compare them.")
            }
            Self::TestTooLarge { file, test } => {
                write!(f, "{} in {file} is too large to compare.", quoted(test))
            }
            Self::NotSearched(file, obstacle) => {
                let cause = match obstacle {
                    SearchObstacle::Unread => "it is too large or can't be read",
                    SearchObstacle::UnknownLanguage => "its language is not known",
                    SearchObstacle::Unparsed => "it does not parse",
                };
                write!(f, "{file} was not searched for tests: {cause}.")
            }
            Self::TooManyFiles { compared, changed } => {
                write!(
                    f,
                    "only {compared} of {changed} changed files were checked for weakened tests."
                )
            }
            Self::NoEarlierState => f.write_str(
                "the tests were not checked for weakening, as neither the session's start nor a \
                 commit holds their earlier state.",
            ),
            Self::RuleOff { base } => write!(f, "The rule `weakened` is off at {base}."),
        }
    }
}

impl Serialize for Unchecked {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_names_each_test_within_bounds() {
        let change = |at: usize, kind| TestChange {
            file: "a.py".into(),
            line: 3,
            test: Some(format!("test_{at}")),
            kind,
        };
        let summary = |all: &[TestChange]| TestChange::summary(&Vec::from_iter(all));
        let mut changes: Vec<_> = (0..2).map(|at| change(at, TestChangeKind::Removed)).collect();
        changes.push(change(2, TestChangeKind::LostRows(1)));
        assert_eq!(
            summary(&changes),
            "a.py: each of `test_0`, `test_1` was removed; a.py:3: `test_2` lost 1 row of its table"
        );
        changes.extend((3..40).map(|at| change(at, TestChangeKind::LostRows(at))));
        assert!((0..40).all(|at| summary(&changes).contains(&format!("`test_{at}`"))));
        changes.extend((40..900).map(|at| change(at, TestChangeKind::LostRows(at))));
        assert!(summary(&changes).len() < 1500 && summary(&changes).ends_with(" more"));
    }

    #[test]
    fn json_holds_the_sentences_and_not_the_kind() {
        let change = TestChange {
            file: "a.py".into(),
            line: 3,
            test: Some("test_a".into()),
            kind: TestChangeKind::Loosened { was: "assert\tx == 1".into(), now: "assert x".into() },
        };
        assert_eq!(
            serde_json::to_string(&(change, Unchecked::UnknownLanguage("a.kt".into()))).unwrap(),
            concat!(
                r#"[{"file":"a.py","line":3,"test":"test_a","#,
                r#""what":"`test_a` has `assert x`, which seems weaker than before","#,
                r#""repair":"Restore `assert x == 1`."},"#,
                r#""a.kt is in a language whose tests can't be compared."]"#
            )
        );
    }
}
