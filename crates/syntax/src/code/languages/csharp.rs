//! C#, with xUnit, NUnit and MSTest.

use super::Shape::{self, *};
use super::{Language, TestStyle, Words, common};

pub const CSHARP: Language = Language {
    extensions: &["cs"],
    grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    shapes: SHAPES,
    tests: TestStyle {
        marks: &[
            "Fact",
            "Theory",
            "Test",
            "TestCase",
            "TestCaseSource",
            "TestMethod",
            "DataTestMethod",
            "SkippableFact",
        ],
        skip_marks: &["Ignore", "Explicit", "Skip"],
        skip_calls: &["Ignore", "Inconclusive", "Skip", "Pass"],
        row_marks: &["InlineData", "TestCase", "DataRow"],
        table_marks: &["MemberData", "TestCaseSource"],
        ..common::PLAIN.tests
    },
    ..common::PLAIN
};

#[rustfmt::skip]
const SHAPES: &[(Shape, Words)] = &[
    (Ignored, &[
        "interpolation_start", "interpolation_brace", "interpolation_quote", "raw_string_start",
        "raw_string_end", "type_parameter_constraints_clause", "preproc_region",
        "preproc_endregion", "preproc_pragma", "preproc_nullable", "explicit_interface_specifier",
    ]),
    (Import, &["using_directive", "global_attribute"]),
    (Type, &["delegate_declaration", "event_field_declaration"]),
    (Name, &["implicit_parameter", "discard", "qualified_name", "predefined_type"]),
    (Number, &["real_literal"]),
    (Text, &["verbatim_string_literal", "interpolated_string_expression"]),
    (Fragment, &[
        "string_literal_content", "character_literal_content", "raw_string_content",
        "interpolation_format_clause",
    ]),
    (Through, &[
        "generic_name", "arrow_expression_clause", "constant_pattern", "global_statement",
        "typeof_expression", "collection_element", "expression_element",
    ]),
    (Splice, &[
        "attribute_argument_list", "bracketed_argument_list", "local_declaration_statement",
        "field_declaration", "variable_declaration", "catch_declaration", "base_list",
        "file_scoped_namespace_declaration",
    ]),
    (Block, &["compilation_unit", "accessor_list"]),
    (List, &["collection_expression"]),
    (Record, &["initializer_expression"]),
    (Argument, &["attribute_argument"]),
    (Member, &["member_binding_expression"]),
    (Call, &["invocation_expression"]),
    (New, &["implicit_object_creation_expression"]),
    (Operator, &[
        "prefix_unary_expression", "postfix_unary_expression", "is_expression",
        "relational_pattern", "negated_pattern", "or_pattern", "and_pattern",
    ]),
    (Index, &["element_access_expression"]),
    (Matches, &["is_pattern_expression"]),
    (If, &["when_clause"]),
    (Case, &["switch_section", "switch_expression_arm"]),
    (With, &["using_statement"]),
    (Function, &[
        "local_function_statement", "property_declaration", "accessor_declaration",
        "operator_declaration", "indexer_declaration", "anonymous_method_expression",
    ]),
    (Class, &["struct_declaration", "namespace_declaration"]),
    (Mark, &["attribute"]),
];
