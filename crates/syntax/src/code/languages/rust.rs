//! Rust, with the built-in harness, rstest and test-case.

use super::language::*;

pub const LANGUAGE: Language = Language {
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    shapes: SHAPES,
    words: &WORDS,
    features: &[ReturnsTail, SemicolonDiscards, ExhaustiveMatch, Macros, DocAttributes],
    mask: Some(macros_as_calls),
    lends: &["&", "mut ", "ref "],
    // An indented function with no `pub` may belong to a trait.
    is_private: |_, heading| ["fn ", "async fn "].iter().any(|it| heading.starts_with(it)),
    is_test_only,
    is_skip,
    seems_a_test: |function| function.parameters().is_empty() && function.text != "main",
    ..PLAIN
};

const SHAPES: &[(Shape, &str)] = &[
    (Ignored, "mutable_specifier lifetime label where_clause function_modifiers self_parameter
        remaining_field_pattern shebang"),
    (Imports, "use_declaration extern_crate_declaration"),
    (TypeDeclaration, "struct_item enum_item union_item type_item associated_type
        function_signature_item foreign_mod_item"),
    (Name, "crate metavariable"),
    (Text, "char_literal"),
    (Through, "reference_expression try_expression type_cast_expression generic_function
        generic_type generic_type_with_turbofish unit_expression unsafe_block async_block
        const_block reference_pattern ref_pattern mut_pattern"),
    (Splice, "attribute closure_parameters field_initializer_list match_pattern"),
    (List, "array_expression slice_pattern"),
    (Record, "struct_expression struct_pattern"),
    (Pair, "field_initializer field_pattern"),
    (Shorthand, "shorthand_field_initializer shorthand_field_identifier"),
    (Member, "field_expression scoped_type_identifier"),
    (Call, "macro_invocation"),
    (Creation, "tuple_struct_pattern"),
    (Operator, "or_pattern range_pattern negative_literal let_chain"),
    (Matches, "let_condition"),
    (Assign, "let_declaration const_item static_item compound_assignment_expr"),
    (If, "if_expression"),
    (Case, "match_arm"),
    (Loop, "for_expression while_expression loop_expression"),
    (Return, "return_expression"),
    (Jump, "break_expression continue_expression"),
    (Function, "function_item closure_expression"),
    (Class, "mod_item impl_item trait_item"),
    (Mark, "attribute_item inner_attribute_item"),
    (Tokens, "token_tree"),
];

static WORDS: Vocabulary = Vocabulary::new(&[
    (SelfName, "self Self"),
    (Null, "None"),
    (Factory, "default from"),
    (SomeVariant, "Some"),
    (OkVariant, "Ok"),
    (ErrVariant, "Err"),
    (Thrower, "panic! bail! unreachable! todo! unimplemented!"),
    (OneTuple, "tuple_expression tuple_pattern tuple_type token_tree"),
    (Transparent, "clone cloned copied into from to_owned to_string as_str as_ref as_mut as_slice
        as_deref borrow iter into_iter iter_mut collect to_vec unwrap dbg!"),
    (Converter, "Some Ok Box.new Rc.new Arc.new"),
    (Collection, "Vec String HashMap HashSet BTreeMap LinkedList default"),
    (Preallocated, "with_capacity"),
    (Items, "iter into_iter enumerate"),
    (Formatter, "format! format_args!"),
    (Printer, "print! println! eprint! eprintln! write! writeln! panic! bail! anyhow!"),
    (ConsolePrint, "print! println! eprint! eprintln!"),
    (Unobserved, "trace! debug! info! warn! debug_assert! debug_assert_eq! debug_assert_ne!"),
    (Module, "io"),
    (Idiom, "filter_map fold position enumerate extend unwrap_or unwrap_or_else unwrap_or_default
        map_or map_err and_then or_else ok ok_or ok_or_else is_some is_none is_ok is_err is_some_and
        then then_some entry or_insert or_default chars Some Err builder nth next_back
        find_map is_ok_and is_none_or map_or_else inspect_err flatten"),
    (Orders, "max_by_key min_by_key"),
    (Equates, "matches! eq ne"),
    (Library, "to_uppercase to_lowercase trim_start trim_end split_whitespace sort_by rev dedup
        splice drop rfind checked_add checked_sub saturating_add saturating_sub wrapping_add
        wrapping_sub fmt str"),
    (TestSign, "test] test) test( [test"),
    (TestMark, "test rstest test_case test_matrix quickcheck proptest wasm_bindgen_test"),
    (BuildSwitch, "feature"),
    (SkipMark, "ignore"),
    (AlwaysSkips, "any() all() false test not(test)"),
    (RowMark, "case test_case"),
    (TableMark, "values"),
    (Column, "values"),
    (CompileTest, "is_send is_sync"),
    (Condition(Nil), "is_none"),
    (Condition(Present), "is_some is_ok"),
    (Condition(Raises), "is_err"),
    (PatternTest, "matches!"),
    (RaisesMark, "should_panic"),
    (CatchAll, "should_panic catch_unwind"),
    (Unwrap, "unwrap expect"),
    (UnwrapError, "unwrap_err expect_err"),
    (TryOperator, "? .await?"),
]);

fn is_test_only(mark: &Term) -> bool {
    let has = |word: &str| mark.names().any(|name| name == word);
    mark.is(Kind::Mark) && mark.text.ends_with("cfg") && has("test") && !has("not") && !has("any")
}

fn is_skip(mark: &Term) -> bool {
    match mark.text.trim_start_matches('!') {
        "cfg" => mark.names().ne(["test"]),
        "cfg_attr" => mark.names().any(|name| name == "ignore"),
        _ => false,
    }
}

/// Macros whose arguments are ordinary expressions.
const CALL_LIKE: &[&str] = &[
    "assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne",
    "prop_assert", "prop_assert_eq", "assert_relative_eq", "assert_abs_diff_eq", "format", "print",
    "println", "eprint", "eprintln", "write", "writeln", "panic", "todo", "unimplemented",
    "unreachable", "bail", "ensure", "anyhow", "dbg", "format_args",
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
