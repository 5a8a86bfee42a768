//! Go, with `testing` and testify. Subtests are the rows of one test.

use super::Shape::{self, *};
use super::{Language, TestStyle, Words, common};

pub const GO: Language = Language {
    extensions: &["go"],
    grammar: || tree_sitter_go::LANGUAGE.into(),
    shapes: SHAPES,
    directives: &[
        "go:",
        "+build",
        "export ",
        "line ",
        "#cgo",
        "#include",
        "#define",
        "Output:",
        "output:",
        "Unordered output:",
    ],
    tests: TestStyle {
        prefixes: &["Test", "Fuzz", "Example"],
        skip_calls: &["Skip", "Skipf", "SkipNow"],
        ..common::PLAIN.tests
    },
    ..common::PLAIN
};

#[rustfmt::skip]
const SHAPES: &[(Shape, Words)] = &[
    (Ignored, &["package_clause", "label_name"]),
    (Type, &["type_declaration"]),
    (Name, &["package_identifier", "iota"]),
    (Number, &["int_literal", "imaginary_literal"]),
    (Text, &["interpreted_string_literal", "rune_literal"]),
    (Fragment, &["interpreted_string_literal_content", "raw_string_literal_content"]),
    (Through, &["literal_element", "type_assertion_expression", "type_conversion_expression"]),
    (Splice, &[
        "statement_list", "const_declaration", "var_declaration", "var_spec_list", "range_clause",
        "for_clause", "parameter_declaration", "variadic_parameter_declaration",
    ]),
    (Record, &["literal_value"]),
    (Argument, &["composite_literal"]),
    (Pair, &["keyed_element"]),
    (Member, &["selector_expression"]),
    (Operator, &["inc_statement", "dec_statement", "slice_expression", "send_statement"]),
    (Assign, &["short_var_declaration", "assignment_statement", "const_spec", "var_spec"]),
    (Switch, &["expression_switch_statement", "type_switch_statement", "select_statement"]),
    (Case, &["expression_case", "type_case", "default_case", "communication_case"]),
    (Function, &["func_literal"]),
];
