//! Which new statements of a Python module do nothing but bind a name that was not in use.

use std::collections::HashMap;

use tree_sitter::Node;

use super::bodies::children;

/// Calls and decorators that leave nothing behind but their result.
#[rustfmt::skip]
const PURE: &[&str] = &[
    "frozenset", "set", "tuple", "list", "dict", "object", "re.compile", "TypeVar",
    "typing.TypeVar", "logging.getLogger", "dataclass", "dataclasses.dataclass", "field",
    "dataclasses.field", "property", "staticmethod", "classmethod",
];
/// Any other base may keep a list of its subclasses.
#[rustfmt::skip]
const PLAIN_BASES: &[&str] = &[
    "Exception", "ValueError", "TypeError", "KeyError", "RuntimeError", "NamedTuple", "TypedDict",
    "Protocol", "Enum", "enum.Enum", "str", "int",
];

/// One name's part of an import statement.
#[derive(Debug, PartialEq, Eq)]
pub struct AddedImport {
    /// With its leading dots.
    pub module: String,
    /// What `from` takes of it.
    pub member: Option<String>,
}

/// A module's statement, with an import divided by the names that it binds.
#[derive(PartialEq, Eq)]
pub(super) enum Item<'t> {
    Import { import: AddedImport, binds: &'t str },
    Statement(Node<'t>),
}

impl<'t> Item<'t> {
    pub(super) fn all_in(module: Node<'t>, text: &'t str) -> Vec<Self> {
        let divided =
            |node| Self::imports(node, text).unwrap_or_else(|| vec![Self::Statement(node)]);
        let runs = |node: &Node| !is_for_type_checkers(*node, text);
        children(module).into_iter().filter(runs).flat_map(divided).collect()
    }

    fn imports(node: Node<'t>, text: &'t str) -> Option<Vec<Self>> {
        matches!(node.kind(), "import_statement" | "import_from_statement").then_some(())?;
        let from = field(node, "module_name", text);
        let item = |part: Node| {
            let name = field(part, "name", text).unwrap_or(&text[part.byte_range()]);
            let binds = field(part, "alias", text).or(name.split('.').next())?;
            let (module, member) = (from.unwrap_or(name), from.map(|_| name.to_owned()));
            Some(Self::Import { import: AddedImport { module: module.to_owned(), member }, binds })
        };
        let items: Option<Vec<_>> =
            node.children_by_field_name("name", &mut node.walk()).map(item).collect();
        items.filter(|items| !items.is_empty())
    }
}

fn is_for_type_checkers(node: Node, text: &str) -> bool {
    node.kind() == "if_statement"
        && node.child_by_field_name("alternative").is_none()
        && field(node, "condition", text).is_some_and(|it| {
            matches!(it, "TYPE_CHECKING" | "typing.TYPE_CHECKING" | "t.TYPE_CHECKING")
        })
}

fn field<'t>(node: Node, name: &str, text: &'t str) -> Option<&'t str> {
    node.child_by_field_name(name).map(|it| &text[it.byte_range()])
}

/// How often the code before and after an edit has each name. A string that is just a name counts.
pub(super) struct Names<'t>([HashMap<&'t str, usize>; 2]);

impl<'t> Names<'t> {
    pub(super) fn of(sides: [(Node, &'t str); 2]) -> Self {
        Self(sides.map(|(module, text)| {
            let (mut counts, mut pending) = (HashMap::new(), vec![module]);
            while let Some(node) = pending.pop() {
                if matches!(node.kind(), "identifier" | "string_content") {
                    *counts.entry(&text[node.byte_range()]).or_default() += 1;
                }
                pending.extend(node.named_children(&mut node.walk()));
            }
            counts
        }))
    }

    pub(super) fn is_only_added(&self, item: &Item, text: &str) -> bool {
        let [before, after] = &self.0;
        let is_new = |name: &str| !name.starts_with("__") && !before.contains_key(name);
        // What the module does not use itself is there for another to look up, as a setting is.
        let is_used = |name: &str| is_new(name) && after.get(name).is_some_and(|count| *count > 1);
        let node = match item {
            Item::Import { binds, .. } => return is_used(binds),
            Item::Statement(node) => *node,
        };
        let definition = node.child_by_field_name("definition").unwrap_or(node);
        let assignment = node.child(0).filter(|it| it.kind() == "assignment").unwrap_or(node);
        let is_fresh = match definition.kind() {
            "function_definition" | "class_definition" => {
                field(definition, "name", text).is_some_and(is_new)
            }
            _ => {
                assignment.kind() == "assignment"
                    && field(assignment, "left", text).is_some_and(is_used)
            }
        };
        is_fresh && is_pure(node, text)
    }
}

/// Whether running the statement changes nothing but the names that it binds.
pub(super) fn is_pure(statement: Node, text: &str) -> bool {
    let is_among = |known: &[&str], node: Node| known.contains(&&text[node.byte_range()]);
    let mut pending = vec![statement];
    while let Some(node) = pending.pop() {
        let mut parts: Vec<_> = children(node).into_iter().filter(Node::is_named).collect();
        let part = |name| node.child_by_field_name(name);
        let is_harmless = match node.kind() {
            "function_definition" | "lambda" => {
                parts.retain(|it| Some(*it) != part("body"));
                true
            }
            "class_definition" => {
                let bases = part("superclasses").into_iter().flat_map(children);
                bases.filter(Node::is_named).all(|base| is_among(PLAIN_BASES, base))
            }
            "decorator" => parts.iter().all(|it| it.kind() == "call" || is_among(PURE, *it)),
            "call" => part("function").is_some_and(|callee| is_among(PURE, callee)),
            "assignment" => {
                part("left").is_some_and(|it| it.kind() == "identifier")
                    && part("right").is_none_or(|it| it.kind() != "assignment")
            }
            "expression_statement" | "pass_statement" => true,
            // These may use up an iterator, or bind another name.
            "for_in_clause" | "list_splat" | "named_expression" | "augmented_assignment" => false,
            kind => !kind.ends_with("_statement"),
        };
        if !is_harmless {
            return false;
        }
        pending.extend(parts);
    }
    true
}
