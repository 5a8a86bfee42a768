//! Ruby, with RSpec and Minitest.

use super::Shape::{self, *};
use super::{Language, TestStyle, Words, common};

pub const RUBY: Language = Language {
    extensions: &["rb", "rake"],
    grammar: || tree_sitter_ruby::LANGUAGE.into(),
    shapes: SHAPES,
    returns_tail: true,
    calls_without_parentheses: true,
    one_tuples: &["left_assignment_list", "block_parameters", "destructured_parameter"],
    directives: &["frozen_string_literal", "encoding:", "coding:", "-*-"],
    tests: TestStyle {
        prefixes: &["test_"],
        calls: &[
            "it",
            "specify",
            "example",
            "scenario",
            "test",
            "xit",
            "xspecify",
            "xexample",
            "xscenario",
            "fit",
            "fspecify",
            "fexample",
            "focus",
        ],
        group_calls: &[
            "describe",
            "context",
            "feature",
            "shared_examples",
            "xdescribe",
            "xcontext",
            "fdescribe",
            "fcontext",
        ],
        skip_marks: &["skip", "pending"],
        skip_calls: &["skip", "pending", "omit"],
        ..common::PLAIN.tests
    },
    ..common::PLAIN
};

#[rustfmt::skip]
const SHAPES: &[(Shape, Words)] = &[
    (Ignored, &["heredoc_beginning", "heredoc_end", "exception_variable"]),
    (Name, &[
        "constant", "instance_variable", "class_variable", "global_variable", "hash_key_symbol",
    ]),
    (Text, &[
        "bare_string", "bare_symbol", "simple_symbol", "delimited_symbol", "heredoc_body",
        "chained_string",
    ]),
    (Fragment, &["heredoc_content"]),
    (Through, &["parenthesized_statements", "superclass", "in", "pattern", "block_argument"]),
    (Splice, &["method_parameters", "block_parameters", "lambda_parameters", "exceptions"]),
    (Block, &["then", "else", "do", "block_body", "ensure"]),
    (List, &[
        "string_array", "symbol_array", "left_assignment_list", "right_assignment_list",
        "destructured_parameter",
    ]),
    (Record, &["hash"]),
    (Member, &["scope_resolution"]),
    (Operator, &["binary", "unary", "range"]),
    (Index, &["element_reference"]),
    (Assign, &["operator_assignment"]),
    (If, &["if", "elsif", "if_modifier", "conditional"]),
    (Unless, &["unless", "unless_modifier"]),
    (Switch, &["case", "case_match"]),
    (Case, &["when", "in_clause"]),
    (Loop, &["while", "until", "for", "while_modifier", "until_modifier"]),
    (Try, &["begin", "body_statement", "rescue_modifier"]),
    (Catch, &["rescue"]),
    (Return, &["return"]),
    (Jump, &["break", "next"]),
    (Function, &["method", "singleton_method", "block", "do_block"]),
    (Parameter, &["optional_parameter", "keyword_parameter"]),
    (Class, &["module", "singleton_class"]),
];
