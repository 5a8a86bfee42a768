//! The words that the analyses ask for. A language leaves out those that it does not have.

/// What a name stands for. A spelling is a call's name unless the word says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Word {
    // The language itself.
    SelfName,
    Super,
    Null,
    Constructor,
    New,
    /// Methods that make a value, and that many types have.
    Factory,
    Import,
    Exports,
    /// Calls and variables that import, export, or declare a type or a visibility.
    Declaration,
    /// Base classes whose subclasses only declare a type.
    TypeBase,
    /// Types of which an alias is made.
    Generic,
    /// The pattern of an optional value that is there.
    SomeVariant,
    OkVariant,
    ErrVariant,
    /// The usual variable for an error that is returned.
    ErrorValue,
    /// Calls that never return.
    Thrower,
    /// Lower-case pieces of the errors that a stub throws.
    Unwritten,
    /// Endings of the names of generated files.
    Generated,
    /// Node kinds in which a trailing comma after a lone element makes a tuple.
    OneTuple,

    // The standard library.
    /// Hands on its one operand, as far as behaviour goes.
    Transparent,
    /// Hands on its one argument, and never its receiver.
    Converter,
    /// Hands on its receiver, in the collection that its argument names.
    Collector,
    /// Hands on the second of two arguments.
    Cast,
    /// Hands on the function that it is given.
    Memoizer,
    /// Runs the function that it is given.
    Evaluator,
    /// Makes an empty collection when it has no argument.
    Collection,
    /// Makes an empty collection whatever its one argument.
    Preallocated,
    /// Makes a collection of the length that it is given.
    Make,
    Set,
    Length,
    /// Gives the item at an index, which counts from the end if it is negative.
    At,
    /// Gives the field that its second argument names.
    GetField,
    /// The field that holds what `TypeOf` gives.
    TypeField,
    /// A method that says whether its receiver and its argument are equal.
    Equals,
    Power,
    Absolute,
    Range,
    ForEach,
    /// Gives a collection's items.
    Items,
    /// Makes a list of its arguments.
    ListOf,
    All,
    Any,
    /// An idiom that keeps what its like would drop.
    Rejects,
    /// Gives an object or null, so that its truth says which.
    Search,
    /// Gives the text that the format style `r` gives.
    Repr,
    /// Returns its formatted arguments.
    Formatter,
    /// Formats its arguments and does something with the result.
    Printer,
    /// Prints to the console. A spelling with no receiver stands for a call that has none.
    ConsolePrint,
    /// Does nothing that a test is expected to see.
    Unobserved,
    Logger,
    LogLevel,
    /// Standard modules, whose members nobody renames.
    Module,
    /// Modules whose functions take their subject first.
    FunctionModule,
    RegexModule,
    /// Stands for a loop or a branch. The next three also for `+`, `<` and `==`.
    Idiom,
    Adds,
    Orders,
    Equates,
    /// Other names that nobody renames.
    Library,

    // Defining tests. A mark is named by its last segment.
    /// Pieces of text without which a source file has no inline test.
    TestSign,
    TestMark,
    TestPrefix,
    TestCall,
    GroupCall,
    /// What may come before a test call or a group call.
    Namespace,
    /// Links in a chain such as `it.concurrent` that change nothing about what it defines.
    Modifier,
    /// Visibilities that the runner does not see.
    Private,
    /// Marks, options and calls that keep the other tests from running.
    Focus,
    /// Marks, options and defining calls that keep a test from counting.
    SkipMark,
    /// Those of them that take a condition, though they have no "if" in their name.
    ConditionalMark,
    /// Keys of a skip's arguments that are no condition.
    SkipDetail,
    /// Options that skip a test when they are false.
    RunIf,
    /// Conditions under which a test is always skipped.
    AlwaysSkips,
    /// Skips the running test.
    SkipCall,
    /// Does so too, and may be given a condition in place of a reason.
    ConditionalSkip,
    /// Skips the running test unless its argument holds.
    Assumption,
    /// The variable that holds the marks of a whole file or class.
    GroupMarks,
    /// The key under which a row holds its own marks.
    RowOptions,
    /// Marks of which each is one row.
    RowMark,
    /// Marks and modifiers that hold a table of rows, or name one.
    TableMark,
    /// Table marks that take the columns' names first.
    NamedTable,
    /// Table marks that hold the values of one parameter.
    Column,
    SetUp,
    /// The function that a test binary starts in, and that must run the tests.
    TestMain,
    /// The beginning of the names of the runner's hooks.
    HookPrefix,
    /// Hooks that stand in for running a test.
    RunHook,
    /// Fields that hold, or decide, the result of a test or a run.
    Outcome,
    /// Calls that set it.
    SetsOutcome,
    /// Values that such a field has when nothing failed.
    Success,
    /// Ends the process.
    Exit,
    /// Pieces of set-up code that may rightly end in success: for a signal, or an empty run.
    MayExit,
    /// Replaces what its string arguments name.
    Patcher,
    /// Pieces of a line by which a run can switch a test on.
    BuildSwitch,
    /// Pieces of the marks by which a runner's config can leave a test out.
    Label,
    /// Lower-case pieces of an import that brings helpers for tests.
    Support,
    SharedExamples,
    /// Beginnings of the names of tests that only have to run.
    SmokeTest,
    /// What a test says when compiling is all that it is for.
    CompileTest,

    // Asserting.
    /// A matcher's name without its fillers, as `equal` is in `toStrictEqual`.
    Matcher(Meaning),
    /// A call that a plain condition is made of.
    Condition(Meaning),
    /// Assertions that don't say so in their names.
    Assertion,
    NoAssertion,
    /// Objects whose methods are all assertions.
    Asserter,
    /// Other receivers that are the framework, and not the thing that is checked.
    Framework,
    /// Receivers through which a test skips itself or reports an error.
    Tester,
    /// The parameter that a test is given.
    TestContext,
    /// The receiver of a suite's methods.
    Suite,
    /// The assertions of a test's context or suite.
    ContextAssertion,
    /// Takes the subject of a chain of matchers.
    Opener,
    /// Openers that check nothing when they are given the subject alone.
    NeedsMatcher,
    ImplicitSubject,
    /// Makes the error of a closure the subject.
    Catcher,
    /// Checks a response, once for each argument.
    ResponseCheck,
    /// Starts a sentence about a mock.
    MockCheck,
    Verify,
    /// Links in a chain of checks that check nothing.
    Connector,
    /// Links after which the matchers are about an error.
    Rejection,
    /// Links that make an assertion a promise.
    Awaited,
    /// Is as good as the assertions in its closures.
    AssertionGroup,
    /// Demands that some assertion runs.
    AssertionCount,
    /// Says that its two arguments are the same, in fillers alone.
    Identity,
    /// Says that its argument is an error.
    ErrorCheck,
    /// An equality whose third argument counts decimal places.
    RoundedEqual,
    /// Links and keys that give a distance.
    Tolerance,
    Approx,
    /// Gives the differences between two values as text.
    Diff,
    /// Tests a value against a pattern, of which the tree has only the tokens.
    PatternTest,
    TypeOf,
    /// The type that every value has.
    RootType,
    /// Looks an element of a page up.
    Locator,
    Wildcard,
    PartialMatcher,
    /// Leaves the number of a mock's calls open.
    OpenCount,
    /// Error types that nearly every failure has.
    BroadError,
    /// Marks, and options of a test mark, that expect an error.
    RaisesMark,
    /// Marks, and names in them, that check in a test's stead.
    CheckingMark,
    /// Pieces of the names of assertions that take the error as a type argument.
    TypedRaise,
    /// Marks and calls that catch a failed assertion too.
    CatchAll,
    /// Takes the errors of its block, or of the promise before it.
    Handler,
    /// Fails the test.
    Failure,
    /// Fails it even without brackets.
    BareFailure,
    /// Fails the test when it is called on a tester.
    ErrorReport,
    /// Fails the test when it is given an error.
    Done,
    Unwrap,
    UnwrapError,
    /// What follows a call whose error ends the test.
    TryOperator,
    /// May not run the closure that it is given.
    MaybeRuns,
    /// Runs its closure later, and so only in a test that waits.
    Timer,
    Waiter,
    /// Pieces of the names of calls that move a fake clock.
    Clock,
}

/// What a matcher or a condition says of its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// Only a link in a chain.
    Filler,
    Equal,
    Unequal,
    /// Equal within a distance.
    Near,
    /// Equal to so many decimal places.
    Rounded,
    True,
    False,
    Nil,
    Present,
    Empty,
    Size,
    Compares(&'static str),
    /// The subject comes first.
    Holds,
    /// The subject comes last, where both are arguments.
    Within,
    /// It is of a type, or has some other broad quality.
    Type,
    Raises,
    Called,
    Calls,
    CalledOnce,
    CalledOnceWith,
    Unknown,
}
