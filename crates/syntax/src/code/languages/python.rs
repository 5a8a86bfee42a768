//! Python, with pytest and unittest.

use super::Shape::{self, *};
use super::{Language, TestStyle, Words, common};

pub const PYTHON: Language = Language {
    extensions: &["py", "pyi"],
    grammar: || tree_sitter_python::LANGUAGE.into(),
    shapes: SHAPES,
    one_tuples: &[
        "tuple",
        "subscript",
        "expression_list",
        "pattern_list",
        "tuple_pattern",
        "expression_statement",
    ],
    directives: &["-*-", "coding", "pragma"],
    tests: TestStyle {
        prefixes: &["test"],
        skip_marks: &["skip", "skipif", "xfail", "skipIf", "skipUnless", "expectedFailure"],
        skip_calls: &["skip", "xfail", "skipTest", "importorskip", "SkipTest"],
        table_marks: &["parametrize", "expand"],
        ..common::PLAIN.tests
    },
    ..common::PLAIN
};

#[rustfmt::skip]
const SHAPES: &[(Shape, Words)] = &[
    (Ignored, &[
        "type", "pass_statement", "ellipsis", "string_start", "string_end", "global_statement",
        "nonlocal_statement", "line_continuation", "keyword_separator", "positional_separator",
    ]),
    (Import, &["import_from_statement", "future_import_statement"]),
    (Type, &["type_alias_statement"]),
    (Text, &["concatenated_string"]),
    (Fragment, &["format_specifier", "type_conversion"]),
    (Through, &["await", "case_pattern", "as_pattern_target", "with_item", "dotted_name"]),
    (Splice, &["decorated_definition", "lambda_parameters", "with_clause"]),
    (Block, &["module"]),
    (List, &["list", "tuple", "set", "pattern_list", "list_pattern"]),
    (Record, &["dictionary"]),
    (Pair, &["keyword_argument"]),
    (Member, &["attribute"]),
    (Operator, &[
        "binary_operator", "unary_operator", "boolean_operator", "comparison_operator",
        "not_operator", "slice", "union_pattern",
    ]),
    (Index, &["subscript"]),
    (Assign, &["augmented_assignment", "named_expression", "as_pattern"]),
    (If, &["elif_clause", "if_clause"]),
    (InfixIf, &["conditional_expression"]),
    (Switch, &["match_statement"]),
    (Case, &["case_clause"]),
    (Loop, &["for_in_clause"]),
    (Comprehension, &[
        "list_comprehension", "set_comprehension", "dictionary_comprehension",
        "generator_expression",
    ]),
    (Catch, &["except_clause"]),
    (With, &["with_statement"]),
    (Throw, &["raise_statement"]),
    (Function, &["lambda"]),
    (Parameter, &["default_parameter", "typed_parameter", "typed_default_parameter"]),
    (Class, &["class_definition"]),
];
