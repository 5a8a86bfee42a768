//! What a grammar's node kinds stand for.

use std::collections::HashMap;

use Shape::*;

/// How a grammar's node becomes a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Ignored,
    Comment,
    Imports,
    /// Only the names in it matter.
    TypeDeclaration,
    Name,
    Number,
    /// `true`, `false` or null.
    Constant,
    Text,
    /// A piece of a string, or a literal that is taken as written.
    Fragment,
    /// A wrapper that stands for its content.
    Through,
    /// A wrapper whose children belong to its parent.
    Splice,
    Block,
    List,
    Record,
    Pair,
    /// A name that is both key and value.
    Shorthand,
    /// A value, perhaps with a name.
    Argument,
    Member,
    Call,
    Creation,
    Operator,
    Index,
    /// A value tested against a pattern.
    Matches,
    Assign,
    If,
    Unless,
    /// `a if condition else b`.
    InfixIf,
    Switch,
    Case,
    Loop,
    Comprehension,
    Try,
    Catch,
    With,
    Return,
    Throw,
    Jump,
    Assert,
    Function,
    Parameter,
    Class,
    Mark,
    /// A JSX element.
    Element,
    /// JSX text, in which white space is layout.
    Prose,
    /// A macro's unparsed input.
    Tokens,
    Other,
}

/// The shape of each of the grammar's node kinds, by its id. `own` overrides the common ones.
pub fn by_kind(grammar: &tree_sitter::Language, own: &[(Shape, &str)]) -> Vec<Shape> {
    let mut listed = HashMap::new();
    for (shape, kinds) in COMMON.iter().chain(own) {
        listed.extend(kinds.split_ascii_whitespace().map(|kind| (kind, *shape)));
    }
    let shape = |id: u16| match grammar.node_kind_for_id(id).unwrap_or_default() {
        _ if !grammar.node_kind_is_named(id) => Other,
        kind if let Some(shape) = listed.get(kind) => *shape,
        kind if kind.ends_with("_type") || kind.ends_with("_modifier") => Ignored,
        _ => Other,
    };
    (0..grammar.node_kind_count() as u16).map(shape).collect()
}

/// The node kinds that tree-sitter's grammars name alike.
#[rustfmt::skip]
const COMMON: &[(Shape, &str)] = &[
    (Ignored, "type_arguments type_parameters type_parameter_list type_argument_list empty_statement
        modifier"),
    (Comment, "comment line_comment block_comment"),
    (Imports, "import_statement import_declaration"),
    (TypeDeclaration, "enum_declaration"),
    (Name, "identifier type_identifier field_identifier this self super"),
    (Number, "integer float integer_literal float_literal"),
    (Constant, "true false null nil none null_literal boolean_literal"),
    (Text, "string string_literal raw_string_literal character_literal"),
    (Fragment, "string_content string_fragment escape_sequence regex"),
    (Through, "expression_statement parenthesized_expression else_clause await_expression
        cast_expression interpolation finally_clause labeled_statement"),
    (Splice, "arguments argument_list formal_parameters parameter_list parameters attribute_list
        switch_body match_block"),
    (Block, "program source_file block declaration_list class_body"),
    (List, "array tuple_expression tuple_pattern expression_list"),
    (Pair, "pair"),
    (Argument, "argument"),
    (Member, "scoped_identifier member_access_expression"),
    (Call, "call call_expression"),
    (Creation, "object_creation_expression"),
    (Operator, "binary_expression unary_expression update_expression range_expression"),
    (Index, "index_expression subscript_expression"),
    (Assign, "assignment assignment_expression augmented_assignment_expression
        variable_declarator"),
    (If, "if_statement ternary_expression conditional_expression"),
    (Switch, "switch_statement switch_expression match_expression"),
    (Loop, "for_statement while_statement do_statement foreach_statement"),
    (Try, "try_statement"),
    (Catch, "catch_clause"),
    (Return, "return_statement"),
    (Throw, "throw_statement throw_expression"),
    (Jump, "break_statement continue_statement"),
    (Assert, "assert_statement"),
    (Function, "function_declaration function_definition method_declaration constructor_declaration
        lambda_expression arrow_function"),
    (Parameter, "parameter"),
    (Class, "class class_declaration interface_declaration record_declaration"),
    (Mark, "decorator"),
];
