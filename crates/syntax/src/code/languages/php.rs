//! PHP, with PHPUnit and Pest.

use super::Shape::{self, *};
use super::{Language, TestStyle, Words, common};

pub const PHP: Language = Language {
    extensions: &["php"],
    grammar: || tree_sitter_php::LANGUAGE_PHP.into(),
    shapes: SHAPES,
    marks_in_comments: true,
    tests: TestStyle {
        marks: &["Test", "test"],
        prefixes: &["test"],
        calls: &["it", "test"],
        group_calls: &["describe"],
        skip_marks: &[
            "skip",
            "todo",
            "requires",
            "RequiresPhp",
            "RequiresPhpExtension",
            "RequiresOperatingSystem",
        ],
        skip_calls: &["markTestSkipped", "markTestIncomplete"],
        row_marks: &["TestWith"],
        table_marks: &["DataProvider", "dataProvider", "with"],
    },
    ..common::PLAIN
};

#[rustfmt::skip]
const SHAPES: &[(Shape, Words)] = &[
    (Ignored, &[
        "php_tag", "php_end_tag", "class_interface_clause", "heredoc_start", "heredoc_end",
        "cast_type", "anonymous_function_use_clause",
    ]),
    (Import, &[
        "namespace_use_declaration", "use_declaration", "declare_statement", "require_expression",
        "require_once_expression", "include_expression", "include_once_expression",
    ]),
    (Type, &["enum_case"]),
    (Name, &["name", "variable_name", "relative_scope", "qualified_name", "namespace_name"]),
    (Constant, &["boolean"]),
    (Text, &["encapsed_string", "heredoc", "heredoc_body", "nowdoc", "nowdoc_body"]),
    (Fragment, &["nowdoc_string", "text"]),
    (Through, &["named_type", "by_ref"]),
    (Splice, &[
        "attribute_group", "const_declaration", "property_declaration", "switch_block",
        "match_condition_list", "type_list", "base_clause",
    ]),
    (Block, &["compound_statement", "colon_block", "enum_declaration_list"]),
    (List, &["list_literal"]),
    (Record, &["array_creation_expression"]),
    (Pair, &["array_element_initializer"]),
    (Member, &[
        "nullsafe_member_access_expression", "class_constant_access_expression",
        "scoped_property_access_expression",
    ]),
    (Call, &[
        "function_call_expression", "member_call_expression", "nullsafe_member_call_expression",
        "scoped_call_expression",
    ]),
    (Operator, &["unary_op_expression"]),
    (Assign, &["const_element", "property_element"]),
    (If, &["else_if_clause"]),
    (Case, &[
        "case_statement", "default_statement", "match_conditional_expression",
        "match_default_expression",
    ]),
    (Function, &["anonymous_function"]),
    (Parameter, &["simple_parameter", "property_promotion_parameter", "variadic_parameter"]),
    (Class, &["trait_declaration", "enum_declaration", "namespace_definition"]),
    (Mark, &["attribute"]),
];
