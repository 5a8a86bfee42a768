//! Java, with JUnit, TestNG and AssertJ.

use super::language::*;

pub const LANGUAGE: Language = Language {
    extensions: &["java"],
    grammar: || tree_sitter_java::LANGUAGE.into(),
    shapes: SHAPES,
    words: &WORDS,
    features: &[ImplicitSelf, ExpectedFirst, MessageFirst],
    ..PLAIN
};

const SHAPES: &[(Shape, &str)] = &[
    (Ignored, "throws dimensions super_interfaces permits scoped_type_identifier"),
    (Imports, "package_declaration module_declaration"),
    (TypeDeclaration, "enum_constant annotation_type_declaration"),
    (Number, "decimal_integer_literal hex_integer_literal octal_integer_literal
        binary_integer_literal decimal_floating_point_literal"),
    (Fragment, "multiline_string_fragment"),
    (Through, "generic_type class_literal superclass dimensions_expr yield_statement pattern"),
    (Splice, "modifiers annotation_argument_list local_variable_declaration field_declaration
        constant_declaration switch_block switch_label inferred_parameters catch_formal_parameter
        catch_type resource_specification enum_body_declarations"),
    (Block, "constructor_body interface_body enum_body static_initializer"),
    (List, "array_initializer element_value_array_initializer"),
    (Pair, "element_value_pair"),
    (Member, "field_access method_reference"),
    (Call, "method_invocation explicit_constructor_invocation"),
    (Operator, "instanceof_expression"),
    (Index, "array_access"),
    (Assign, "resource"),
    (Case, "switch_block_statement_group switch_rule"),
    (Loop, "enhanced_for_statement"),
    (Try, "try_with_resources_statement"),
    (Function, "compact_constructor_declaration"),
    (Parameter, "formal_parameter"),
    (Class, "enum_declaration"),
    (Mark, "annotation marker_annotation"),
];

static WORDS: Vocabulary = Vocabulary::new(&[
    (SelfName, "this"),
    (Declaration, "serialVersionUID"),
    (Unwritten, "unsupportedoperation"),
    (Transparent, "toString stream collect toList toArray clone"),
    (Collector, "collect"),
    (Collection, "ArrayList LinkedList HashMap HashSet StringBuilder emptyList String"),
    (Equals, "equals equalsIgnoreCase"),
    (ListOf, "of asList"),
    (All, "allMatch"),
    (Any, "anyMatch"),
    (Formatter, "format formatted"),
    (Printer, "printf"),
    (ConsolePrint, "out.print out.println out.printf err.print err.println err.printf"),
    (Unobserved, "Collectors.toList printStackTrace"),
    (Module, "HttpStatus"),
    (Idiom, "anyMatch allMatch noneMatch findFirst getOrDefault mapToInt mapToDouble mapToLong
        orElse orElseThrow ofNullable isPresent computeIfAbsent toSet chars of entry builder
        Boolean"),
    (Adds, "joining"),
    (Library, "toUpperCase toLowerCase strip replaceAll sorted reversed distinct substring
        lastIndexOf parseInt parseFloat println average equalsIgnoreCase putIfAbsent from ok
        isBefore isAfter before after plusDays plusWeeks plusMonths plusHours minusDays System
        Optional IllegalArgumentException IllegalStateException RuntimeException"),
    (TestSign, "@Test"),
    (TestMark, "Test ParameterizedTest RepeatedTest TestFactory TestTemplate Property"),
    (Private, "private"),
    (SkipMark, "Disabled Ignore DisabledIf EnabledIf DisabledOnOs EnabledOnOs DisabledOnJre
        EnabledOnJre EnabledIfSystemProperty DisabledIfSystemProperty EnabledIfEnvironmentVariable
        DisabledIfEnvironmentVariable"),
    (ConditionalMark, "DisabledOnOs EnabledOnOs DisabledOnJre EnabledOnJre"),
    (RunIf, "enabled"),
    (SkipCall, "abort SkipException TestAbortedException"),
    (Assumption, "assumeTrue assumeFalse assumeThat"),
    (TableMark, "ValueSource CsvSource MethodSource"),
    (SmokeTest, "contextLoads"),
    (Matcher(Filler), "describedAs withMessageContext"),
    (Matcher(Equal), "ArrayEquals IterableEquals containsExactly"),
    (Matcher(Nil), "nullValue"),
    (Matcher(Holds), "containsExactlyInAnyOrder"),
    (Matcher(Raises), "ThrownBy"),
    (Condition(Present), "isPresent"),
    (Asserter, "Assertions"),
    (Framework, "softly this"),
    (Tester, "Assume Assumptions Assert"),
    (Opener, "assertThatThrownBy assertThatCode"),
    (NeedsMatcher, "assertThat"),
    (Catcher, "catchThrowable catchException assertThatThrownBy"),
    (ResponseCheck, "andExpect andExpectAll"),
    (MockCheck, "verifyAll"),
    (Verify, "verify"),
    (AssertionGroup, "assertAll assertSoftly"),
    (Wildcard, "anyInt anyLong anyString anyList instanceOf"),
    (BroadError, "Throwable RuntimeException"),
    (RaisesMark, "expected expectedExceptions expectedExceptionsMessageRegExp"),
    (MaybeRuns, "ifPresent"),
]);
