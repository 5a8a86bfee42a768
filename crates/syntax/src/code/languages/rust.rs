//! Rust, with the built-in harness, rstest and test-case.

use super::Shape::{self, *};
use super::{Language, TestStyle, Words, common};

pub const RUST: Language = Language {
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    shapes: SHAPES,
    mask: Some(macros_as_calls),
    returns_tail: true,
    one_tuples: &["tuple_expression", "tuple_pattern", "tuple_type", "token_tree"],
    tests: TestStyle {
        marks: &[
            "test",
            "rstest",
            "test_case",
            "test_matrix",
            "quickcheck",
            "proptest",
            "wasm_bindgen_test",
        ],
        skip_marks: &["ignore"],
        row_marks: &["case", "test_case"],
        table_marks: &["values"],
        ..common::PLAIN.tests
    },
    ..common::PLAIN
};

#[rustfmt::skip]
const SHAPES: &[(Shape, Words)] = &[
    (Ignored, &[
        "mutable_specifier", "lifetime", "label", "where_clause", "function_modifiers",
        "self_parameter", "remaining_field_pattern", "shebang",
    ]),
    (Import, &["use_declaration", "extern_crate_declaration"]),
    (Type, &[
        "struct_item", "enum_item", "union_item", "type_item", "associated_type",
        "function_signature_item", "foreign_mod_item",
    ]),
    (Name, &["crate", "metavariable"]),
    (Text, &["char_literal"]),
    (Through, &[
        "reference_expression", "try_expression", "type_cast_expression", "generic_function",
        "generic_type", "generic_type_with_turbofish", "unit_expression", "unsafe_block",
        "async_block", "const_block", "reference_pattern", "ref_pattern", "mut_pattern",
    ]),
    (Splice, &["attribute", "closure_parameters", "field_initializer_list", "match_pattern"]),
    (List, &["array_expression", "slice_pattern"]),
    (Record, &["struct_expression", "struct_pattern"]),
    (Pair, &["field_initializer", "field_pattern"]),
    (Shorthand, &["shorthand_field_initializer", "shorthand_field_identifier"]),
    (Member, &["field_expression", "scoped_type_identifier"]),
    (Call, &["macro_invocation"]),
    (New, &["tuple_struct_pattern"]),
    (Operator, &["or_pattern", "range_pattern", "negative_literal", "let_chain"]),
    (Matches, &["let_condition"]),
    (Assign, &["let_declaration", "const_item", "static_item", "compound_assignment_expr"]),
    (If, &["if_expression"]),
    (Case, &["match_arm"]),
    (Loop, &["for_expression", "while_expression", "loop_expression"]),
    (Return, &["return_expression"]),
    (Jump, &["break_expression", "continue_expression"]),
    (Function, &["function_item", "closure_expression"]),
    (Class, &["mod_item", "impl_item", "trait_item"]),
    (Mark, &["attribute_item", "inner_attribute_item"]),
    (Tokens, &["token_tree"]),
];

/// Macros whose arguments are ordinary expressions.
#[rustfmt::skip]
const CALL_LIKE: Words = &[
    "assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne",
    "prop_assert", "prop_assert_eq", "assert_relative_eq", "assert_abs_diff_eq", "format", "print",
    "println", "eprint", "eprintln", "write", "writeln", "panic", "todo", "unimplemented",
    "unreachable", "bail", "ensure", "anyhow", "dbg",
];

/// The grammar leaves a macro's input as tokens. Spelled as a call, it is parsed in the same pass.
fn macros_as_calls(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut pieces = text.split('!').peekable();
    while let Some(piece) = pieces.next() {
        let stem = piece.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let name = &piece[stem.len()..];
        match pieces.peek().map(|next| next.as_bytes().first()) {
            None => masked.push_str(piece),
            Some(Some(b'(')) if CALL_LIKE.contains(&name) => masked.extend([piece, "_"]),
            Some(Some(b'[')) if name == "vec" && !stem.ends_with(':') => {
                masked.extend([stem, "    "])
            }
            Some(_) => masked.extend([piece, "!"]),
        }
    }
    masked
}
