//! C#, with xUnit, NUnit and MSTest.

use super::language::*;

pub const LANGUAGE: Language = Language {
    extensions: &["cs"],
    grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    shapes: SHAPES,
    words: &WORDS,
    features: &[ImplicitSelf, ExpectedFirst],
    lends: &["ref ", "out "],
    ..PLAIN
};

const SHAPES: &[(Shape, &str)] = &[
    (Ignored, "interpolation_start interpolation_brace interpolation_quote raw_string_start
        raw_string_end type_parameter_constraints_clause preproc_region preproc_endregion
        preproc_pragma preproc_nullable explicit_interface_specifier"),
    (Imports, "using_directive global_attribute"),
    (TypeDeclaration, "delegate_declaration event_field_declaration"),
    (Name, "implicit_parameter discard qualified_name predefined_type"),
    (Number, "real_literal"),
    (Text, "verbatim_string_literal interpolated_string_expression"),
    (Fragment, "string_literal_content character_literal_content raw_string_content
        interpolation_format_clause"),
    (Through, "generic_name arrow_expression_clause constant_pattern global_statement
        typeof_expression collection_element expression_element"),
    (Splice, "attribute_argument_list bracketed_argument_list local_declaration_statement
        field_declaration variable_declaration catch_declaration base_list
        file_scoped_namespace_declaration"),
    (Block, "compilation_unit accessor_list"),
    (List, "collection_expression"),
    (Record, "initializer_expression"),
    (Argument, "attribute_argument"),
    (Member, "member_binding_expression"),
    (Call, "invocation_expression"),
    (Creation, "implicit_object_creation_expression"),
    (Operator, "prefix_unary_expression postfix_unary_expression is_expression relational_pattern
        negated_pattern or_pattern and_pattern"),
    (Index, "element_access_expression"),
    (Assign, "declaration_expression"),
    (Matches, "is_pattern_expression"),
    (If, "when_clause"),
    (Case, "switch_section switch_expression_arm"),
    (With, "using_statement"),
    (Function, "local_function_statement property_declaration accessor_declaration
        operator_declaration indexer_declaration anonymous_method_expression"),
    (Class, "struct_declaration namespace_declaration"),
    (Mark, "attribute"),
];

static WORDS: Vocabulary = Vocabulary::new(&[
    (SelfName, "this"),
    (Generated, ".g.cs .designer.cs"),
    (Transparent, "ToString ToList ToArray Clone Cast"),
    (Collection, "List Dictionary HashSet LinkedList ArrayList StringBuilder"),
    (Formatter, "Format"),
    (ConsolePrint, "Console.Write Console.WriteLine Error.WriteLine"),
    (Unobserved, "Debug.WriteLine Trace.WriteLine"),
    (LogLevel, "LogDebug LogInformation LogWarning LogError"),
    (Equals, "Equals"),
    (Module, "IO"),
    (Idiom, "Select Where Aggregate FirstOrDefault FindIndex TryGetValue GetValueOrDefault
        IsNullOrEmpty bool"),
    (Library, "Ceiling ToUpper ToLower TrimStart TrimEnd OrderBy OrderByDescending Distinct
        Substring LastIndexOf WriteLine Average AddDays AddMonths AddHours AddMinutes AddSeconds
        UtcNow Console System Enum Tuple Ok ArgumentException InvalidOperationException"),
    (TestSign, "[Fact [Theory [Test"),
    (TestMark, "Fact Theory Test TestCase TestCaseSource TestMethod DataTestMethod SkippableFact"),
    (Private, "private"),
    (SkipMark, "Ignore Explicit Skip"),
    (SkipCall, "Ignore Inconclusive Skip Pass"),
    (RowMark, "InlineData TestCase DataRow"),
    (TableMark, "MemberData TestCaseSource"),
    (SetUp, "TestInitialize"),
    (Matcher(Raises), "Catch"),
    (Condition(Equal), "SequenceEqual"),
    (Asserter, "Should ClassicAssert CollectionAssert StringAssert"),
    (Tester, "Assert Assume"),
    (Opener, "That"),
    (MockCheck, "Received DidNotReceive VerifyAll"),
    (Verify, "Verify"),
    (Rejection, "Throws"),
    (AssertionGroup, "Multiple"),
    (RoundedEqual, "Equal"),
    (Tolerance, "Within"),
    (Wildcard, "IsAny InstanceOf"),
    (RaisesMark, "ExpectedException"),
    (CheckingMark, "ExpectedResult"),
    (TypedRaise, "Throw"),
]);
