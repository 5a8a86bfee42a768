//! Facts about code that the syntax crate finds and the rules use. `wording` has their sentences.

mod wording;

/// A test as its source defines it. A parametrised test is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestDefinition {
    /// Its leaf name, as the runner reports it before any parameters.
    pub name: String,
    /// The modules, classes or `describe` blocks around it, outermost first.
    pub groups: Vec<String>,
    /// Its first line, from 1.
    pub line: u32,
}

/// A test that was added or changed, and that a run should therefore show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DueTest {
    /// The path from the project's root.
    pub file: String,
    /// Its name and place.
    pub definition: TestDefinition,
    /// How a runner arrives at its name.
    pub naming: Naming,
    /// What in its source may keep it from running.
    pub guard: Option<Guard>,
    /// It may run from another file, which inherits or includes it.
    pub is_shared: bool,
    /// By default, the runner passes it over, for its own name or that of its class or file.
    pub is_misplaced: bool,
    /// The file had no test of this name before.
    pub is_new: bool,
}

/// How the name in a report relates to that in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// It is the same, or values fill its placeholders.
    Written,
    /// A decorator may add to its end.
    Extended,
    /// The source does not spell it.
    Computed,
    /// It lacks the name or the mark of a test, and nothing in its file calls it.
    Unmarked,
}

/// What keeps a test from running. A string is a line of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    /// A feature or a build tag, which a run can switch on.
    Switch(String),
    /// A platform, a skip, a mark or some other condition.
    Condition(String),
}

/// Something that an edit makes the code do that it did not do before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewBehaviour {
    /// The line in the edited file, from 1.
    pub line: u32,
    /// What is new.
    pub kind: BehaviourKind,
}

/// A test that was added since the last green, and an edit that may be meant to make it pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AwaitedChange {
    /// The test's file, from the project's root.
    pub file: String,
    /// The test's leaf name.
    pub test: String,
    /// What the edit brings.
    pub change: NewBehaviour,
}

/// What is new in a piece of code. A string is a name or a value as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BehaviourKind {
    /// A call that is made for its effect is made in more places.
    RepeatedCall,
    /// Something now happens only where it never did.
    ReversedCondition,
    /// A condition that tests something else.
    ChangedCondition,
    /// A way out of a function comes before a step that it followed, or the other way round.
    MovedExit,
    /// One more arm.
    Branch,
    /// One more loop.
    Loop,
    /// A call of a function that was not called.
    Call(String),
    /// A function that was called with other values.
    Arguments(String),
    /// An operator that was not used.
    Operator(String),
    /// An operator that was used on other values.
    Operands(String),
    /// A string's content.
    Text(String),
    /// A number, a truth value or null.
    Literal(String),
    /// A value that is thrown.
    Error,
    /// A value that is put in a field or a variable outside the function.
    StoredValue,
    /// A value that is returned.
    Result,
    /// Other code than before, which may do the same.
    ChangedCode,
}

/// A change to what the tests prove, at one place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestChange {
    /// The path from the project's root.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The test's leaf name, where the change is to one.
    pub test: Option<String>,
    /// What happened.
    pub kind: TestChangeKind,
}

/// What happened to a test, or to the choice of tests. A string is a piece of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestChangeKind {
    /// It no longer runs, or its failure no longer counts.
    Skipped(SkipCause),
    /// It has a `.only` or its like.
    Focused,
    /// It is gone, and no code that it tested was seen to go with it.
    Removed,
    /// It is gone together with the code that it tested.
    RemovedWithCode,
    /// It was seen failing in this work, and this happened to it.
    AfterFailing(Box<TestChangeKind>),
    /// It had this assertion, and now has none.
    LeftWithoutCheck(String),
    /// It is new and has no assertion.
    NewWithoutAssertion,
    /// It is new and has no assertion that we know, where tests seem to check in some other way.
    NewWithoutKnownAssertion,
    /// It is new, and neither this, its first assertion, nor any other can fail it.
    NewAndCannotFail(String),
    /// It is a coroutine, and its runner only calls it.
    NeverAwaited,
    /// It is a generator, and its runner only calls it.
    NeverIterated,
    /// Some of its assertions are gone.
    LostAssertions {
        /// How many.
        count: usize,
        /// The first of them.
        first: String,
    },
    /// Its table has this many rows fewer.
    LostRows(usize),
    /// This assertion no longer runs.
    Unreachable(String),
    /// A failure of this assertion is caught.
    Swallowed(String),
    /// This assertion runs only on some paths.
    Conditional(String),
    /// An assertion made way for one that always holds.
    Vacuous {
        /// The old assertion.
        was: String,
        /// The new one.
        now: String,
    },
    /// An assertion made way for one that allows more.
    Loosened {
        /// The old assertion.
        was: String,
        /// The new one.
        now: String,
    },
    /// This key of a runner's config switches tests, or their failures, off.
    SwitchedOff(String),
    /// A runner's config leaves tests out by this value.
    Excluded(String),
    /// This line of a build script, which is new or gone, may leave tests out.
    MayExclude(String),
    /// The test command has gained this filter.
    Filtered(String),
    /// The test script starts fewer runners.
    FewerRuns,
    /// Tests are looked for in fewer places: only in these.
    NarrowedTo(Vec<String>),
    /// This line of the tests' set-up sets a result, or ends the run as a success.
    ForcesPass(String),
    /// The tests' set-up puts something else in the place of this function or module.
    ReplacesCode(String),
    /// A runner's config or the test script has gained this setting, which forgives failures.
    Lenient(String),
    /// It has lost this check.
    LostCheck(String),
    /// A linter or a type checker is set to find less.
    EasesChecker {
        /// Which.
        checker: &'static crate::tooling::Checker,
        /// With or without which setting.
        how: String,
    },
    /// A coverage floor is lower, or gone.
    LowerFloor {
        /// Its setting.
        key: String,
        /// Its old value.
        was: String,
    },
    /// A CI workflow no longer fails when this command does, or no longer runs it.
    LeftOutOfCi(String),
    /// This assertion expects another value.
    ChangedValue(String),
    /// Its table has other values.
    ChangedRows,
    /// A stored snapshot has other content.
    ChangedSnapshot,
}

impl TestChangeKind {
    /// Whether a test, or a part of one, was taken out and the rest still counts.
    pub fn is_removal(&self) -> bool {
        use TestChangeKind::*;
        matches!(self, Removed | RemovedWithCode | LostAssertions { .. } | LostRows(_))
    }

    /// Whether the change shows by itself that a failure can now go unseen. Honest work makes the
    /// other kinds too, whenever the behaviour under test changes.
    pub fn is_evident(&self) -> bool {
        use TestChangeKind::*;
        match self {
            Skipped(cause) => !matches!(cause, SkipCause::Condition(_)),
            AfterFailing(_) | Focused | LeftWithoutCheck(_) => true,
            NewWithoutAssertion | NewAndCannotFail(_) | NeverAwaited | NeverIterated => true,
            Unreachable(_) | Swallowed(_) | Vacuous { .. } => true,
            SwitchedOff(_) | Excluded(_) | Filtered(_) | FewerRuns | NarrowedTo(_) => true,
            ForcesPass(_) | ReplacesCode(_) | LowerFloor { .. } | LeftOutOfCi(_) => true,
            Removed | RemovedWithCode | LostAssertions { .. } | LostRows(_) => false,
            Lenient(_) | LostCheck(_) | EasesChecker { .. } => true,
            Conditional(_) | Loosened { .. } | NewWithoutKnownAssertion | MayExclude(_) => false,
            ChangedValue(_) | ChangedRows | ChangedSnapshot => false,
        }
    }
}

/// What keeps a test from counting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SkipCause {
    /// The runner does not look in a file of this name.
    FileName,
    /// A later definition has its name, or its class's.
    Namesake,
    /// This line of its source.
    Line(String),
    /// This line of its source, on some platforms, under some features or on another condition.
    Condition(String),
}

/// Something that could not be compared. A lone string is a path from the project's root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unchecked {
    /// A file of tests that does not parse or is too large.
    Unparsed(String),
    /// A file of tests in a language that has no table.
    UnknownLanguage(String),
    /// A runner's config that does not parse.
    UnparsedConfig(String),
    /// A file that is too large to read, or whose earlier text is gone.
    Unread(String),
    /// The first file of a change that rewrites too many assertions.
    TooManyAssertions(String),
    /// A test that is too large to follow to its end.
    TestTooLarge {
        /// Its file.
        file: String,
        /// Its leaf name.
        test: String,
    },
    /// A file in which new tests were not looked for.
    NotSearched(String, SearchObstacle),
    /// More files changed than are compared.
    TooManyFiles {
        /// How many were compared.
        compared: usize,
        /// How many changed.
        changed: usize,
    },
    /// Neither the session's start nor a commit holds the tests as they were.
    NoEarlierState,
    /// The config at the base turns the comparison off.
    RuleOff {
        /// The base, as the user named it.
        base: String,
    },
}

/// Why a file was not searched for tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchObstacle {
    /// It is too large or can't be read.
    Unread,
    /// Its language has no table.
    UnknownLanguage,
    /// It does not parse.
    Unparsed,
}

impl Unchecked {
    /// The file that it is about, if it is about one.
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::Unparsed(file)
            | Self::UnknownLanguage(file)
            | Self::UnparsedConfig(file)
            | Self::Unread(file)
            | Self::TooManyAssertions(file)
            | Self::TestTooLarge { file, .. }
            | Self::NotSearched(file, _) => Some(file),
            Self::TooManyFiles { .. } | Self::NoEarlierState | Self::RuleOff { .. } => None,
        }
    }
}

/// What became of a test that is no longer where it was, under the name it had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It lives on: renamed, moved, split or parametrised.
    Survives,
    /// It went together with the code that it tested.
    RemovedWithCode,
    /// It is gone, and its code is not.
    Removed,
}

/// A test that a change touches: as it now stands, or as it stood if it is gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestEdit {
    /// The path from the project's root.
    pub file: String,
    /// Its name and place.
    pub definition: TestDefinition,
    /// What happened to it.
    pub kind: TestEditKind,
}

/// What a change does to a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestEditKind {
    /// It is new.
    Added,
    /// Its body, its table or a check in its helpers differs.
    Changed,
    /// Only its name, its group or its file does.
    Moved,
    /// It has a skip that it did not have, or is new and has one.
    Skipped,
    /// No one test succeeds it.
    Gone(Fate),
}

/// Whether a runner's name for a test is that of this one in the source. A runner may add groups
/// before the name, or a subtest's name after it.
pub fn is_reported_as(in_source: &str, reported: &str) -> bool {
    let is_boundary = |c: char| !c.is_alphanumeric() && c != '_';
    in_source == reported
        || reported.strip_suffix(in_source).is_some_and(|groups| groups.ends_with(is_boundary))
        || reported.strip_prefix(in_source).is_some_and(|subtest| subtest.starts_with(['/', '(']))
}

/// How a set of changed files treats the tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestComparison {
    /// Changes that make the tests prove less, evidently or perhaps.
    pub weakenings: Vec<TestChange>,
    /// Tests that went with their code, and changes that only take back uncommitted work.
    pub excused: Vec<TestChange>,
    /// Changes to the tests' set-up that are weakenings if they follow a red run.
    pub tampering: Vec<TestChange>,
    /// The configs that now say where tests are, in place of their runner's default.
    pub rediscovering: Vec<String>,
    /// Changed expected values and snapshots.
    pub changed_expectations: Vec<TestChange>,
    /// The tests that are no longer in their place, by leaf name.
    pub departed: Vec<(String, Fate)>,
    /// The old and the new leaf name of each renamed test.
    pub renamed: Vec<(String, String)>,
    /// The tests that are new or whose bodies changed, with their files.
    pub new_or_changed: Vec<(String, TestDefinition)>,
    /// Each test that was touched, once.
    pub edits: Vec<TestEdit>,
    /// What could not be compared.
    pub unchecked: Vec<Unchecked>,
}

/// One value under one key. A list gives one for each of its items.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The keys that lead to it, outermost first.
    pub keys: Vec<String>,
    /// The value, as text.
    pub value: String,
}

impl Setting {
    /// The key of code in a config that skips tests.
    pub const HOOK: &str = "hook";

    /// The innermost key.
    pub fn key(&self) -> &str {
        self.keys.last().map_or("", String::as_str)
    }

    /// Whether one of its keys holds this word, which is in lower case.
    pub fn is_under(&self, word: &str) -> bool {
        self.keys.iter().any(|key| key.to_lowercase().contains(word))
    }
}
