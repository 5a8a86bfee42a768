//! JavaScript with JSX, and Jest, Vitest, Mocha, Bun and `node:test`.
//! TypeScript's node kinds are here too, as its grammar extends this one.

use super::Shape::{self, *};
use super::{Language, TestStyle, Words, common};

pub const JAVASCRIPT: Language = Language {
    extensions: &["js", "jsx", "mjs", "cjs"],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    shapes: SHAPES,
    directives: &[
        "@jest-",
        "@vitest-",
        "@jsx",
        "@ts-",
        "@flow",
        "<reference",
        "istanbul",
        "c8 ",
        "v8 ",
        "webpack",
        "@vite-",
    ],
    tests: TestStyle {
        calls: &["it", "test", "specify", "xit", "xtest", "xspecify", "fit"],
        group_calls: &["describe", "suite", "context", "xdescribe", "xcontext", "fdescribe"],
        skip_marks: &[
            "skip", "todo", "skipIf", "todoIf", "runIf", "if", "fails", "failing", "fixme",
        ],
        skip_calls: &["skip", "todo", "pending", "fixme"],
        table_marks: &["each", "for"],
        ..common::PLAIN.tests
    },
    ..common::PLAIN
};

#[rustfmt::skip]
const SHAPES: &[(Shape, Words)] = &[
    (Ignored, &[
        "type_annotation", "type_predicate_annotation", "asserts_annotation", "optional_chain",
        "hash_bang_line", "jsx_closing_element", "implements_clause", "index_signature",
    ]),
    (Import, &["export_clause", "import_alias"]),
    (Type, &[
        "interface_declaration", "type_alias_declaration", "ambient_declaration",
        "function_signature", "method_signature", "abstract_method_signature",
    ]),
    (Name, &["property_identifier", "private_property_identifier"]),
    (Number, &["number"]),
    (Constant, &["undefined"]),
    (Text, &["template_string"]),
    (Through, &[
        "template_substitution", "jsx_expression", "non_null_expression", "computed_property_name",
    ]),
    (Argument, &["as_expression", "satisfies_expression", "type_assertion"]),
    (Splice, &[
        "export_statement", "lexical_declaration", "variable_declaration", "class_heritage",
        "extends_clause", "jsx_opening_element",
    ]),
    (Block, &["statement_block", "sequence_expression", "class_static_block"]),
    (List, &["array_pattern"]),
    (Record, &["object", "object_pattern"]),
    (Pair, &["pair_pattern", "jsx_attribute"]),
    (Shorthand, &["shorthand_property_identifier", "shorthand_property_identifier_pattern"]),
    (Member, &["member_expression"]),
    (New, &["new_expression"]),
    (Assign, &["field_definition", "public_field_definition"]),
    (Case, &["switch_case", "switch_default"]),
    (Loop, &["for_in_statement"]),
    (Function, &[
        "function_expression", "method_definition", "generator_function",
        "generator_function_declaration",
    ]),
    (Parameter, &[
        "required_parameter", "optional_parameter", "assignment_pattern",
        "object_assignment_pattern",
    ]),
    (Class, &["abstract_class_declaration", "internal_module", "module"]),
    (Element, &["jsx_element", "jsx_self_closing_element"]),
    (Prose, &["jsx_text", "html_character_reference"]),
];
