//! The node kinds and defaults that several grammars share.

use super::Shape::{self, *};
use super::{Language, TestStyle, Words};

/// The defaults, of which a table replaces at least the extensions and the grammar.
pub const PLAIN: Language = Language {
    extensions: &[],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    shapes: &[],
    mask: None,
    returns_tail: false,
    calls_without_parentheses: false,
    marks_in_comments: false,
    one_tuples: &[],
    directives: &[],
    tests: TestStyle {
        marks: &[],
        prefixes: &[],
        calls: &[],
        group_calls: &[],
        skip_marks: &[],
        skip_calls: &[],
        row_marks: &[],
        table_marks: &[],
    },
};

#[rustfmt::skip]
pub const SHAPES: &[(Shape, Words)] = &[
    (Ignored, &[
        "type_arguments", "type_parameters", "type_parameter_list", "type_argument_list",
        "empty_statement", "modifier",
    ]),
    (Comment, &["comment", "line_comment", "block_comment"]),
    (Import, &["import_statement", "import_declaration"]),
    (Type, &["enum_declaration"]),
    (Name, &["identifier", "type_identifier", "field_identifier", "this", "self", "super"]),
    (Number, &["integer", "float", "integer_literal", "float_literal"]),
    (Constant, &["true", "false", "null", "nil", "none", "null_literal", "boolean_literal"]),
    (Text, &["string", "string_literal", "raw_string_literal", "character_literal"]),
    (Fragment, &["string_content", "string_fragment", "escape_sequence", "regex"]),
    (Through, &[
        "expression_statement", "parenthesized_expression", "else_clause", "await_expression",
        "cast_expression", "interpolation", "finally_clause", "labeled_statement",
    ]),
    (Splice, &[
        "arguments", "argument_list", "formal_parameters", "parameter_list", "parameters",
        "attribute_list", "switch_body", "match_block",
    ]),
    (Block, &["program", "source_file", "block", "declaration_list", "class_body"]),
    (List, &["array", "tuple_expression", "tuple_pattern", "expression_list"]),
    (Pair, &["pair"]),
    (Argument, &["argument"]),
    (Member, &["scoped_identifier", "member_access_expression"]),
    (Call, &["call", "call_expression"]),
    (New, &["object_creation_expression"]),
    (Operator, &["binary_expression", "unary_expression", "update_expression", "range_expression"]),
    (Index, &["index_expression", "subscript_expression"]),
    (Assign, &[
        "assignment", "assignment_expression", "augmented_assignment_expression",
        "variable_declarator",
    ]),
    (If, &["if_statement", "ternary_expression", "conditional_expression"]),
    (Switch, &["switch_statement", "switch_expression", "match_expression"]),
    (Loop, &["for_statement", "while_statement", "do_statement", "foreach_statement"]),
    (Try, &["try_statement"]),
    (Catch, &["catch_clause"]),
    (Return, &["return_statement"]),
    (Throw, &["throw_statement", "throw_expression"]),
    (Jump, &["break_statement", "continue_statement"]),
    (Assert, &["assert_statement"]),
    (Function, &[
        "function_declaration", "function_definition", "method_declaration",
        "constructor_declaration", "lambda_expression", "arrow_function",
    ]),
    (Parameter, &["parameter"]),
    (Class, &["class", "class_declaration", "interface_declaration", "record_declaration"]),
    (Mark, &["decorator"]),
];
