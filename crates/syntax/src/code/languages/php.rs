//! PHP, with PHPUnit and Pest.

use super::language::*;

pub const LANGUAGE: Language = Language {
    extensions: &["php"],
    grammar: || tree_sitter_php::LANGUAGE_PHP.into(),
    shapes: SHAPES,
    words: &WORDS,
    features: &[MarksInComments, ExpectedFirst, EitherQuotesIfPlain],
    lends: &["&$"],
    ..PLAIN
};

const SHAPES: &[(Shape, &str)] = &[
    (Ignored, "php_tag php_end_tag class_interface_clause heredoc_start heredoc_end cast_type
        anonymous_function_use_clause"),
    (Imports, "namespace_use_declaration use_declaration declare_statement require_expression
        require_once_expression include_expression include_once_expression"),
    (TypeDeclaration, "enum_case"),
    (Name, "name variable_name relative_scope qualified_name namespace_name"),
    (Constant, "boolean"),
    (Text, "encapsed_string heredoc heredoc_body nowdoc nowdoc_body"),
    (Fragment, "nowdoc_string text"),
    (Through, "named_type by_ref"),
    (Splice, "attribute_group const_declaration property_declaration switch_block
        match_condition_list type_list base_clause"),
    (Block, "compound_statement colon_block enum_declaration_list"),
    (List, "list_literal"),
    (Record, "array_creation_expression"),
    (Pair, "array_element_initializer"),
    (Member, "nullsafe_member_access_expression class_constant_access_expression
        scoped_property_access_expression"),
    (Call, "function_call_expression member_call_expression nullsafe_member_call_expression
        scoped_call_expression"),
    (Operator, "unary_op_expression"),
    (Assign, "const_element property_element"),
    (If, "else_if_clause"),
    (Case, "case_statement default_statement match_conditional_expression
        match_default_expression"),
    (Function, "anonymous_function"),
    (Parameter, "simple_parameter property_promotion_parameter variadic_parameter"),
    (Class, "trait_declaration enum_declaration namespace_definition"),
    (Mark, "attribute"),
];

static WORDS: Vocabulary = Vocabulary::new(&[
    (SelfName, "this self static"),
    (Constructor, "__construct"),
    (Transparent, "toString toArray collect"),
    (Length, "strlen sizeof"),
    (Search, "findOne findBy"),
    (Formatter, "sprintf"),
    (ConsolePrint, "print_r printf"),
    (Unobserved, "var_dump error_log dump trigger_deprecation"),
    (Printer, "printf fprintf"),
    (Idiom, "array_map array_filter array_reduce array_values array_column isset is_null compact
        where reject every some fetch"),
    (Adds, "array_sum implode"),
    (Equates, "in_array array_key_exists"),
    (Library, "strtoupper strtolower ucfirst ltrim rtrim explode str_replace substr strlen strpos
        stripos strrpos from orderBy sortBy isBefore isAfter addDays addMonths addHours addMinutes
        addSeconds TypeError ValueError InvalidArgumentException RuntimeException"),
    (TestSign, "test( [Test"),
    (TestMark, "Test test"),
    (TestPrefix, "test"),
    (TestCall, "it test"),
    (GroupCall, "describe"),
    (Private, "private protected"),
    (Focus, "only"),
    (SkipMark, "skip todo requires RequiresPhp RequiresPhpExtension RequiresOperatingSystem"),
    (ConditionalMark, "requires RequiresPhp RequiresPhpExtension RequiresOperatingSystem"),
    (SkipCall, "markTestSkipped markTestIncomplete"),
    (RowMark, "TestWith"),
    (TableMark, "DataProvider dataProvider with"),
    (SetUp, "setUpBeforeClass"),
    (Matcher(Near), "EqualsWithDelta"),
    (Matcher(Holds), "MatchObject MatchArray"),
    (Matcher(Within), "StringContainsString StringStartsWith StringEndsWith ArrayKey
        MatchesRegularExpression"),
    (Condition(Holds), "str_contains in_array"),
    (Condition(Type), "is_array"),
    (Assertion, "expectException expectExceptionCode expectExceptionMessage
        expectExceptionMessageMatches expectExceptionObject"),
    (Framework, "this"),
    (Tester, "test Assert"),
    (NeedsMatcher, "assertThat"),
    (MockCheck, "expects shouldReceive"),
    (Verify, "verify"),
    (OpenCount, "zeroOrMoreTimes"),
    (BroadError, "Throwable RuntimeException"),
    (RaisesMark, "expectedException"),
    (CheckingMark, "DoesNotPerformAssertions"),
]);
