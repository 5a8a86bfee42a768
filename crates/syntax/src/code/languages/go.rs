//! Go, with `testing` and testify. Subtests are the rows of one test.

use super::language::*;

pub const LANGUAGE: Language = Language {
    extensions: &["go"],
    grammar: || tree_sitter_go::LANGUAGE.into(),
    shapes: SHAPES,
    words: &WORDS,
    features: &[ExpectedFirst, FormatTwins, OutputComments],
    directives: &[
        "go:", "+build", "export ", "line ", "#cgo", "#include", "#define", "Output:", "output:",
        "Unordered output:",
    ],
    // Since Go 1.26 `new` takes a value too, and the grammar wants a type.
    respell: Some(|text| text.replace("new(", "ne_(")),
    lends: &["&"],
    compiles_comments: |text| text.contains("import \"C\""),
    is_private: |name, _| name.starts_with(char::is_lowercase),
    hides_tests,
    seems_a_test: |function| function.text.starts_with("test") && function.parameters().len() == 1,
    skipping_line,
    is_collected: |stem, _| stem.ends_with("_test"),
    ..PLAIN
};

const SHAPES: &[(Shape, &str)] = &[
    (Ignored, "package_clause label_name"),
    (TypeDeclaration, "type_declaration"),
    (Name, "package_identifier iota"),
    (Number, "int_literal imaginary_literal"),
    (Text, "interpreted_string_literal rune_literal"),
    (Fragment, "interpreted_string_literal_content raw_string_literal_content"),
    (Through, "literal_element type_assertion_expression type_conversion_expression"),
    (Splice, "statement_list const_declaration var_declaration var_spec_list range_clause for_clause
        parameter_declaration variadic_parameter_declaration"),
    (Record, "literal_value"),
    (Argument, "composite_literal"),
    (Pair, "keyed_element"),
    (Member, "selector_expression"),
    (Operator, "inc_statement dec_statement slice_expression send_statement"),
    (Assign, "short_var_declaration assignment_statement const_spec var_spec"),
    (Switch, "expression_switch_statement type_switch_statement select_statement"),
    (Case, "expression_case type_case default_case communication_case"),
    (Function, "func_literal"),
];

static WORDS: Vocabulary = Vocabulary::new(&[
    (ErrorValue, "err"),
    (Thrower, "panic"),
    (Generated, ".pb.go"),
    (Transparent, "String Clone"),
    (Converter, "strconv.Itoa"),
    (Make, "make"),
    (Formatter, "Sprintf"),
    (Printer, "Printf Errorf Fprintf"),
    (ConsolePrint, "fmt.Print fmt.Println fmt.Printf print println"),
    (Logger, "slog"),
    (LogLevel, "Debugf Infof Warnf Warningf Errorf Printf Println"),
    (Module, "os io http slices maps time errors fmt"),
    (FunctionModule, "strings bytes slices maps"),
    (Idiom, "make Err Compact Builder ContainsFunc IndexFunc DeleteFunc"),
    (Library, "ToUpper ToLower Title TrimLeft TrimRight TrimSpace TrimPrefix TrimSuffix Fields
        ReplaceAll Sub Sorted HasPrefix HasSuffix ParseInt ParseFloat Atoi Itoa Println EqualFold
        Before After strings os fmt"),
    (TestPrefix, "Test Fuzz Example"),
    (TestMain, "TestMain"),
    (Exit, "os.Exit"),
    (BuildSwitch, "go:build +build"),
    (AlwaysSkips, "ignore"),
    (SkipCall, "Skip Skipf SkipNow"),
    (SmokeTest, "Fuzz Example"),
    (Matcher(Equal), "EqualValues JSONEq YAMLEq"),
    (Matcher(Holds), "ElementsMatch"),
    (Matcher(Raises), "Panics"),
    (Condition(Holds), "HasPrefix HasSuffix"),
    (NoAssertion, "Must New"),
    (Asserter, "require"),
    (Framework, "g"),
    (Tester, "t tb b f tt"),
    (TestContext, "t tb T"),
    (Suite, "s suite"),
    (ContextAssertion, "True False Equal NotEqual Same NoError Nil NotNil Len Contains Empty"),
    (Identity, "ErrorIs NotErrorIs"),
    (ErrorCheck, "Error Errorf NoError NoErrorf"),
    (Diff, "Diff"),
    (TypeOf, "TypeOf"),
    (Wildcard, "AnythingOfType"),
    (OpenCount, "AnyTimes Maybe"),
    (Failure, "FailNow Failf Fatal Fatalf"),
    (ErrorReport, "Error Errorf"),
]);

/// The runner takes `TestX` and `Test_x`, but not `Testify`.
fn hides_tests(item: &Term) -> bool {
    let rest = WORDS.spellings(TestPrefix).find_map(|prefix| item.text.strip_prefix(prefix));
    item.spells(TestMain) || rest.is_some_and(|rest| rest.starts_with(char::is_lowercase))
}

fn skipping_line(text: &str) -> Option<usize> {
    let mut header = text.lines().take_while(|line| !line.starts_with("package "));
    header.position(|line| line.starts_with("//go:build") || line.starts_with("// +build"))
}
