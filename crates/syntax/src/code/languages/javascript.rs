//! JavaScript with JSX, and Jest, Vitest, Mocha, Bun and `node:test`.
//! TypeScript's node kinds are here too, as its grammar extends this one.

use super::language::*;

pub const LANGUAGE: Language = Language {
    extensions: &["js", "jsx", "mjs", "cjs"],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    shapes: SHAPES,
    words: &WORDS,
    features: &[EitherQuotes],
    directives: &[
        "@jest-", "@vitest-", "@jsx", "@ts-", "@flow", "<reference", "istanbul", "c8 ", "v8 ",
        "webpack", "@vite-",
    ],
    is_private: |_, heading| {
        ["function ", "async function "].iter().any(|it| heading.starts_with(it))
            || ["private ", "#"].iter().any(|it| heading.trim_start().starts_with(it))
    },
    is_test_only: |condition| condition.is(Kind::Member) && condition.text == "vitest",
    ..PLAIN
};

const SHAPES: &[(Shape, &str)] = &[
    (Ignored, "type_annotation type_predicate_annotation asserts_annotation optional_chain
        hash_bang_line jsx_closing_element implements_clause index_signature"),
    (Imports, "export_clause import_alias"),
    (TypeDeclaration, "interface_declaration type_alias_declaration ambient_declaration
        function_signature method_signature abstract_method_signature"),
    (Name, "property_identifier private_property_identifier"),
    (Number, "number"),
    (Constant, "undefined"),
    (Text, "template_string"),
    (Through, "template_substitution jsx_expression non_null_expression computed_property_name"),
    (Argument, "as_expression satisfies_expression type_assertion"),
    (Splice, "export_statement lexical_declaration variable_declaration class_heritage
        extends_clause jsx_opening_element"),
    (Block, "statement_block sequence_expression class_static_block"),
    (List, "array_pattern"),
    (Record, "object object_pattern"),
    (Pair, "pair_pattern jsx_attribute"),
    (Shorthand, "shorthand_property_identifier shorthand_property_identifier_pattern"),
    (Member, "member_expression"),
    (Creation, "new_expression"),
    (Assign, "field_definition public_field_definition"),
    (Case, "switch_case switch_default"),
    (Loop, "for_in_statement"),
    (Function, "function_expression method_definition generator_function
        generator_function_declaration"),
    (Parameter, "required_parameter optional_parameter assignment_pattern
        object_assignment_pattern"),
    (Class, "abstract_class_declaration internal_module module"),
    (Element, "jsx_element jsx_self_closing_element"),
    (Prose, "jsx_text html_character_reference"),
];

static WORDS: Vocabulary = Vocabulary::new(&[
    (SelfName, "this"),
    (Constructor, "constructor"),
    (Import, "require import"),
    (Exports, "exports"),
    (Declaration, "require import propTypes displayName"),
    (ErrorValue, "err"),
    (Generated, ".min.js .d.ts"),
    (Transparent, "String toString from toArray freeze"),
    (Converter, "Promise.resolve"),
    (Memoizer, "useCallback memo"),
    (Evaluator, "useMemo"),
    (Collection, "Array Set Map String"),
    (Items, "entries"),
    (All, "every"),
    (Any, "some"),
    (Search, "match exec findOne querySelector"),
    (Formatter, "format"),
    (ConsolePrint, "console.log console.info console.warn console.error console.dir console.table"),
    (Unobserved, "console.debug console.trace emitWarning debug"),
    (At, "at"),
    (Module, "os http HttpStatus"),
    (FunctionModule, "Array"),
    (Idiom, "every some findIndex entries Boolean assign catch then resolve of compact"),
    (Equates, "includes"),
    (Library, "toUpperCase toLowerCase trimStart trimEnd trimLeft trimRight replaceAll shift unshift
        splice substring substr lastIndexOf padStart padEnd parseInt parseFloat Number toFixed
        stringify TypeError RangeError console os fetch reject ok sortBy orderBy uniq isBefore
        isAfter at addDays addMonths addHours addMinutes addSeconds"),
    (TestSign, "vitest test("),
    (TestCall, "it test tape specify xit xtest xspecify fit"),
    (GroupCall, "describe suite context xdescribe xcontext fdescribe"),
    (Namespace, "Deno vitest Bun tap t"),
    (Modifier, "only concurrent sequential serial parallel shuffle"),
    (Focus, "only fit fdescribe"),
    (SkipMark, "skip todo skipIf todoIf runIf if fails failing fixme xit xtest xspecify xdescribe
        xcontext"),
    (RunIf, "if"),
    (ConditionalSkip, "skip fixme"),
    (SkipCall, "skip todo pending fixme"),
    (Outcome, "process.exitCode result.state result.status currentTest.state test.errors
        result.errors"),
    (Exit, "process.exit process.reallyExit"),
    (Patcher, "jest.mock vi.mock doMock unstable_mockModule mock.module mock.method spyOn stub"),
    (TableMark, "each for"),
    (CompileTest, "ts-expect-error"),
    (Matcher(Present), "InTheDocument"),
    (Matcher(Holds), "MatchObject"),
    (Matcher(Raises), "rejects"),
    (Condition(Holds), "includes"),
    (Condition(Type), "isArray"),
    (Condition(True), "Boolean"),
    (Asserter, "should"),
    (Framework, "chai sinon"),
    (Tester, "t ctx context test"),
    (TestContext, "t"),
    (ContextAssertion, "is not true false truthy falsy ok notOk equal notEqual same deepEqual throws
        throwsAsync regex like snapshot"),
    (Opener, "expectTypeOf soft"),
    (Verify, "verify"),
    (Connector, "end then"),
    (Rejection, "rejects"),
    (Awaited, "rejects resolves"),
    (AssertionCount, "assertions hasAssertions"),
    (Identity, "is not"),
    (TypeOf, "typeof"),
    (Wildcard, "instanceOf"),
    (PartialMatcher, "objectContaining arrayContaining stringContaining stringMatching"),
    (Handler, "catch"),
    (Failure, "unreachable"),
    (Done, "done"),
    (Timer, "setTimeout"),
    (Waiter, "Promise"),
    (Clock, "Timers"),
]);
