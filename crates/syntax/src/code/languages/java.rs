//! Java, with JUnit, TestNG and AssertJ.

use super::Shape::{self, *};
use super::{Language, TestStyle, Words, common};

pub const JAVA: Language = Language {
    extensions: &["java"],
    grammar: || tree_sitter_java::LANGUAGE.into(),
    shapes: SHAPES,
    tests: TestStyle {
        marks: &[
            "Test",
            "ParameterizedTest",
            "RepeatedTest",
            "TestFactory",
            "TestTemplate",
            "Property",
        ],
        skip_marks: &[
            "Disabled",
            "Ignore",
            "DisabledIf",
            "EnabledIf",
            "DisabledOnOs",
            "EnabledOnOs",
            "DisabledOnJre",
            "EnabledOnJre",
            "EnabledIfSystemProperty",
            "DisabledIfSystemProperty",
            "EnabledIfEnvironmentVariable",
            "DisabledIfEnvironmentVariable",
        ],
        skip_calls: &[
            "assumeTrue",
            "assumeFalse",
            "assumeThat",
            "abort",
            "SkipException",
            "TestAbortedException",
        ],
        table_marks: &["ValueSource", "CsvSource", "MethodSource"],
        ..common::PLAIN.tests
    },
    ..common::PLAIN
};

#[rustfmt::skip]
const SHAPES: &[(Shape, Words)] = &[
    (Ignored, &["throws", "dimensions", "super_interfaces", "permits", "scoped_type_identifier"]),
    (Import, &["package_declaration", "module_declaration"]),
    (Type, &["enum_constant", "annotation_type_declaration"]),
    (Number, &[
        "decimal_integer_literal", "hex_integer_literal", "octal_integer_literal",
        "binary_integer_literal", "decimal_floating_point_literal",
    ]),
    (Fragment, &["multiline_string_fragment"]),
    (Through, &[
        "generic_type", "class_literal", "superclass", "dimensions_expr", "yield_statement",
        "pattern",
    ]),
    (Splice, &[
        "modifiers", "annotation_argument_list", "local_variable_declaration", "field_declaration",
        "constant_declaration", "switch_block", "switch_label", "inferred_parameters",
        "catch_formal_parameter", "catch_type", "resource_specification", "enum_body_declarations",
    ]),
    (Block, &["constructor_body", "interface_body", "enum_body", "static_initializer"]),
    (List, &["array_initializer", "element_value_array_initializer"]),
    (Pair, &["element_value_pair"]),
    (Member, &["field_access", "method_reference"]),
    (Call, &["method_invocation", "explicit_constructor_invocation"]),
    (Operator, &["instanceof_expression"]),
    (Index, &["array_access"]),
    (Assign, &["resource"]),
    (Case, &["switch_block_statement_group", "switch_rule"]),
    (Loop, &["enhanced_for_statement"]),
    (Try, &["try_with_resources_statement"]),
    (Function, &["compact_constructor_declaration"]),
    (Parameter, &["formal_parameter"]),
    (Class, &["enum_declaration"]),
    (Mark, &["annotation", "marker_annotation"]),
];
