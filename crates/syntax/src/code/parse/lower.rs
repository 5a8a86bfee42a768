//! The walk from a grammar's tree to terms.

use tree_sitter::{Node, Tree, TreeCursor};

use super::assemble::assemble;
use super::parts::{Part, Parts};
use super::reuse::Lowered;
use crate::code::languages::{Feature, Language, Shape, shapes_of};
use crate::code::term::{Kind, MAX_DEPTH, Term};

/// Fields that hold nothing but a type.
const TYPE_FIELDS: [&str; 4] = ["type", "return_type", "returns", "result"];

/// The file's statements as one block.
pub fn lower(
    language: &'static Language,
    tree: &Tree,
    text: &str,
    earlier: &Lowered,
) -> Option<Term> {
    let grammar = tree.language();
    let fields = (0..=grammar.field_count() as u16).map(|id| grammar.field_name_for_id(id));
    let mut walk = Walk {
        language,
        text,
        earlier,
        cursor: tree.walk(),
        fields: fields.map(Option::unwrap_or_default).collect(),
        shape_of: &shapes_of(language),
    };
    Some(assemble(Shape::Block, &mut walk.children(tree.root_node(), Shape::Block, 0)?))
}

struct Walk<'t> {
    language: &'static Language,
    text: &'t str,
    earlier: &'t Lowered<'t>,
    cursor: TreeCursor<'t>,
    fields: Vec<&'t str>,
    shape_of: &'t dyn Fn(Node) -> Shape,
}

impl<'t> Walk<'t> {
    fn parts(&self, node: Node<'t>) -> Parts<'t> {
        Parts {
            language: self.language,
            kind: node.kind(),
            source: self.text.get(node.byte_range()).unwrap_or_default(),
            line: node.start_position().row as u32 + 1,
            span: node.byte_range(),
            items: Vec::new(),
            tokens: Vec::new(),
        }
    }

    /// Lowers the children of `node`, on which the cursor stands.
    fn children(&mut self, node: Node<'t>, shape: Shape, depth: usize) -> Option<Parts<'t>> {
        use Shape::*;
        let mut parts = self.parts(node);
        let is_leaf = matches!(shape, Name | Number | Constant | Fragment | Shorthand | Prose);
        if depth > MAX_DEPTH {
            return None;
        } else if is_leaf || !self.cursor.goto_first_child() {
            return Some(parts);
        }
        loop {
            self.child(&mut parts, shape, depth)?;
            if !self.cursor.goto_next_sibling() {
                self.cursor.goto_parent();
                return Some(parts);
            }
        }
    }

    fn child(&mut self, parent: &mut Parts<'t>, around: Shape, depth: usize) -> Option<()> {
        use Shape::{Case, Catch, Class, Creation};
        let node = self.cursor.node();
        if !node.is_named() {
            let token = self.text.get(node.byte_range()).unwrap_or_default();
            if matches!(token, "this" | "base") {
                let term = self.parts(node).leaf(Kind::Name, token);
                parent.items.push(Part { field: "object", term });
            } else if !matches!(token, "," | "(" | ")" | "{" | "}" | "\n") {
                parent.tokens.push((token, parent.items.len()));
            }
            return Some(());
        }
        let field = self.cursor.field_id().and_then(|id| self.fields.get(usize::from(id.get())));
        let field = field.copied().unwrap_or_default();
        let keeps_type = matches!(around, Creation | Class | Case | Catch)
            || parent.kind.starts_with("catch_")
            || parent.kind == "typeof_expression"
            || (parent.kind, node.kind()) == ("generic_type", "type_identifier");
        match (self.shape_of)(node) {
            Shape::Ignored => {}
            _ if TYPE_FIELDS.contains(&field) && !keeps_type => {}
            Shape::Comment if self.language.has(Feature::MarksInComments) => {
                tags(&self.parts(node), parent)
            }
            Shape::Comment => {}
            Shape::Function if self.reuse(parent, field, node, depth) => {}
            shape => {
                let parts = self.children(node, shape, depth + 1)?;
                self.add(parent, field, shape, parts);
            }
        }
        Some(())
    }

    /// Adds the function as an earlier version has it, if one does.
    #[inline(never)]
    fn reuse(&self, parent: &mut Parts<'t>, field: &'t str, node: Node<'t>, depth: usize) -> bool {
        let term = self.earlier.copy(&self.parts(node), depth);
        term.map(|term| parent.items.push(Part { field, term })).is_some()
    }

    /// Kept out of the recursion, whose frames stay small that way.
    #[inline(never)]
    fn add(&self, parent: &mut Parts<'t>, field: &'t str, shape: Shape, mut parts: Parts<'t>) {
        if shape == Shape::Splice {
            let keeps_own = !matches!(field, "parameters" | "receiver" | "arguments");
            parent.items.extend(parts.items.into_iter().map(|part| Part {
                field: if keeps_own && !part.field.is_empty() { part.field } else { field },
                term: part.term,
            }));
        } else {
            let term = assemble(shape, &mut parts);
            if term.exists() {
                parent.items.push(Part { field, term });
            }
        }
    }
}

/// Adds a doc comment's `@tag argument` lines as marks.
fn tags(comment: &Parts, parent: &mut Parts) {
    let text = comment.source.strip_prefix("/**").unwrap_or_default();
    let lines = text.lines().zip(comment.line..);
    let tags = lines.flat_map(|(text, at)| text.split('@').skip(1).map(move |tag| (tag, at)));
    for (tag, line) in tags {
        let mut words = tag.split(|c: char| !(c.is_alphanumeric() || c == '_'));
        let name = words.next().unwrap_or_default();
        let argument = words.next().map(|word| comment.leaf(Kind::Text, word));
        let term = comment.term(Kind::Mark, name, argument.into_iter().collect());
        parent.items.push(Part { field: "", term: Term { line, ..term } });
    }
}
