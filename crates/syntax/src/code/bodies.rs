//! Whether an edit of a Python file stays inside functions, and so matters only where they run.

use std::ops::RangeInclusive;

use tree_sitter::Node;

use super::additions::{AddedImport, Item, Names, is_pure};
use super::languages::language_of;
use super::parse::syntax_trees;

const MAX_DEPTH: usize = 200;

/// An edit that changes nothing which importing the module does, but for binding more names.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct BodyEdits {
    /// The functions that differ and the classes that gain a method, by their earlier lines.
    pub functions: Vec<RangeInclusive<usize>>,
    /// A function's parameters or types differ, which also shows to code that inspects it.
    pub changes_signatures: bool,
    /// The module or a class binds new names, which its code did not mention.
    pub adds_names: bool,
    /// Those of them that are imported. That may run code, if the module was not loaded before.
    pub imports: Vec<AddedImport>,
}

/// `None` if the edit goes further, or a side does not parse.
pub fn python_body_edits(before: &str, after: &str) -> Option<BodyEdits> {
    let sides = syntax_trees(language_of("a.py")?, None, &[before, after])?;
    let [(before, old), (after, new)] = &sides[..] else { return None };
    // Python counts a lone CR as a line's end, and the grammar does not.
    (!before.contains('\r')).then_some(())?;
    let [old, new] = [old, new].map(|side| side.tree.root_node());
    let names = Names::of([(old, before), (new, after)]);
    let edits = BodyEdits::default();
    let mut walk = Walk { texts: [before, after], names: &names, is_in_function: false, edits };
    let mut kept = Item::all_in(old, before).into_iter();
    for item in Item::all_in(new, after) {
        if names.is_only_added(&item, after) {
            walk.edits.adds_names = true;
            if let Item::Import { import, .. } = item {
                walk.edits.imports.push(import);
            }
            continue;
        }
        match (kept.next()?, item) {
            (Item::Statement(old), Item::Statement(new)) => walk.matches([old, new], 0),
            (old, new) => old == new,
        }
        .then_some(())?;
    }
    kept.next().is_none().then_some(walk.edits)
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|own| own == word)
}

pub(super) fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

struct Walk<'a> {
    texts: [&'a str; 2],
    names: &'a Names<'a>,
    is_in_function: bool,
    edits: BodyEdits,
}

impl Walk<'_> {
    fn all_match(&mut self, old: &[Node], new: &[Node], depth: usize) -> bool {
        old.len() == new.len() && old.iter().zip(new).all(|(a, b)| self.matches([*a, *b], depth))
    }

    /// Whether the two are the same but for the bodies of functions, which are noted.
    fn matches(&mut self, nodes @ [old, new]: [Node; 2], depth: usize) -> bool {
        if old.kind() != new.kind() {
            return false;
        }
        if old.child_count() == 0 || old.kind() == "string" || depth > MAX_DEPTH {
            return self.texts[0][old.byte_range()] == self.texts[1][new.byte_range()];
        }
        if old.kind() == "function_definition" {
            return self.functions_match(nodes, depth);
        }
        let [old_parts, mut new_parts] = nodes.map(children);
        if old.kind() == "block"
            && let Some(class) = old.parent().filter(|it| self.shows_its_instances(*it))
        {
            let count = new_parts.len();
            new_parts.retain(|it| !self.is_new_method(*it));
            if new_parts.len() < count {
                self.edits.adds_names = true;
                self.note(class);
            }
        }
        self.all_match(&old_parts, &new_parts, depth + 1)
    }

    fn functions_match(&mut self, nodes: [Node; 2], depth: usize) -> bool {
        let [mut old_head, mut new_head] = nodes.map(children);
        let Some(bodies) = old_head.pop().zip(new_head.pop()).map(<[_; 2]>::from) else {
            return false;
        };
        if outline(bodies[0], self.texts[0]) != outline(bodies[1], self.texts[1]) {
            return false;
        }
        let is_reshaped = !self.all_match(&old_head, &new_head, depth + 1);
        if is_reshaped && !self.differ_only_when_called(nodes) {
            return false;
        }
        self.edits.changes_signatures |= is_reshaped;
        let was_in_function = std::mem::replace(&mut self.is_in_function, true);
        if !self.matches(bodies, depth + 1) || is_reshaped {
            self.note(nodes[0]);
        }
        self.is_in_function = was_in_function;
        true
    }

    /// An inner function's defaults are worked out whenever the outer one runs.
    fn differ_only_when_called(&self, functions: [Node; 2]) -> bool {
        let [old, new] = [0, 1].map(|side| {
            let (function, text) = (functions[side], self.texts[side]);
            let decorated = function.parent().filter(|it| it.kind() == "decorated_definition");
            let name = function.child_by_field_name("name")?;
            let lead = &text[function.start_byte()..name.end_byte()];
            is_pure(decorated.unwrap_or(function), text).then_some(lead)
        });
        !self.is_in_function && old.is_some() && old == new
    }

    /// Whether a class has an `__init__` to tell who makes one, and nothing that takes it apart.
    fn shows_its_instances(&self, class: Node) -> bool {
        let part = |name| class.child_by_field_name(name).into_iter().flat_map(children);
        let is_init = |it: Node| {
            it.child_by_field_name("name")
                .is_some_and(|it| &self.texts[0][it.byte_range()] == "__init__")
        };
        class.kind() == "class_definition"
            && !self.is_in_function
            && class.parent().is_some_and(|it| it.kind() != "decorated_definition")
            && part("superclasses").all(|it| it.kind() != "keyword_argument")
            && part("body").any(is_init)
    }

    /// One of the class itself could be called with no instance.
    fn is_new_method(&self, member: Node) -> bool {
        let (text, parts) = (self.texts[1], children(member));
        let mut decorators = parts.iter().filter(|it| it.kind() == "decorator");
        member.child_by_field_name("definition").unwrap_or(member).kind() == "function_definition"
            && decorators.all(|it| text[it.byte_range()].trim_end() == "@property")
            && self.names.is_only_added(&Item::Statement(member), text)
    }

    fn note(&mut self, old: Node) {
        self.edits.functions.push(old.start_position().row + 1..=old.end_position().row + 1);
    }
}

/// What shows of a body without a line of it running: its docstring, and whether it may yield.
fn outline<'t>(body: Node, text: &'t str) -> (Option<&'t str>, bool) {
    let is_string = |node: &Node| matches!(node.kind(), "string" | "concatenated_string");
    let first = children(body).first().map(|it| match it.kind() {
        "expression_statement" => it.child(0).unwrap_or(*it),
        _ => *it,
    });
    let docstring = first.filter(is_string).map(|it| &text[it.byte_range()]);
    (docstring, has_word(&text[body.byte_range()], "yield"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "LIMIT = 1\n\n@wrap\ndef outer(a=1):\n    'Doc.'\n    def inner():\n        return 'x\\n'\n    return inner\n\nclass Box:\n    size = 2\n    def grow(self):\n        if self:\n            one()\n        two()\n";

    #[test]
    fn an_edit_belongs_to_the_innermost_function_or_to_the_module() {
        for (old, new, expected) in [
            ("'x\\n'", "'y\\n'", Some((vec![(6, 7)], false))),
            ("return inner", "return None", Some((vec![(4, 8)], false))),
            ("        two()", "            two()", Some((vec![(12, 15)], false))),
            ("LIMIT = 1", "# Why.\nLIMIT  =  1", Some((vec![], false))),
            ("\n", "\r\n", Some((vec![], false))),
            ("class Box", "def fresh():\n    pass\nclass Box", Some((vec![], true))),
            ("class Box", "def one():\n    pass\nclass Box", None),
            ("class Box", "@wrap\ndef fresh():\n    pass\nclass Box", None),
            ("class Box", "if TYPE_CHECKING:\n    import a\nclass Box", Some((vec![], false))),
            ("class Box", "if TYPE_CHECKING:\n    pass\nelse:\n    import a\nclass Box", None),
            ("LIMIT = 1", "LIMIT = 2", None),
            ("size = 2", "size = 3", None),
            ("a=1", "a=2", None),
            ("grow(self)", "grow(self, by: int = 1) -> None", Some((vec![(12, 15)], false))),
            ("grow(self)", "grow(self, by=register())", None),
            ("def grow", "async def grow", None),
            ("def grow", "def swell", None),
            ("def inner()", "def inner(b=a)", Some((vec![(4, 8)], false))),
            ("@wrap", "@other", None),
            ("Doc.", "Help.", None),
            ("two()", "yield two()", None),
            ("two()", "two(", None),
        ] {
            let found = python_body_edits(CODE, &CODE.replace(old, new)).map(|edits| {
                let lines = edits.functions.into_iter().map(RangeInclusive::into_inner);
                (lines.collect::<Vec<_>>(), edits.adds_names)
            });
            assert_eq!(found, expected, "{old} -> {new}");
        }
    }

    #[test]
    fn a_new_method_belongs_to_a_class_whose_instances_are_seen_being_made() {
        let method = "def more(self): pass";
        for (head, first, added, is_local) in [
            ("class A(B)", "__init__", method, true),
            ("class A", "__init__", "@property\n    def more(self): pass", true),
            ("class A", "other", method, false),
            ("@wrap\nclass A", "__init__", method, false),
            ("class A(metaclass=M)", "__init__", method, false),
            ("class A(B)", "__init__", "@classmethod\n    def more(cls): pass", false),
            ("class A", "__init__", "def __len__(self): pass", false),
            ("class A", "__init__", "def used(self): pass", false),
            ("class A", "__init__", "more = 1", false),
        ] {
            let before = format!("{head}:\n    def {first}(self): self.used()\n");
            let found = python_body_edits(&before, &format!("{before}    {added}\n"));
            let expected = is_local.then(|| vec![1..=2]);
            assert_eq!(found.map(|it| it.functions), expected, "{head} {first} {added}");
        }
    }

    #[test]
    fn a_new_name_is_only_added_if_binding_it_does_nothing_else() {
        let before = "from .a import b\n\ndef f():\n    'Uses X.'\n    return b, len\n";
        let imports = |top: &str| {
            let after = before.replace("from .a import b", top).replace("b, len", "b, len, X");
            let shown =
                |it: &AddedImport| format!("{}:{}", it.module, it.member.as_deref().unwrap_or(""));
            Some(python_body_edits(before, &after)?.imports.iter().map(shown).collect::<String>())
        };
        for (top, expected) in [
            ("from .a import (\n  X,  # Why.\n  b,\n)", Some(".a:X")),
            ("from .c import b", None),
            ("", None),
        ] {
            assert_eq!(imports(top).as_deref(), expected, "{top}");
        }
        for (added, expected) in [
            ("import os.path as X", Some("os.path:")),
            ("import X.inner", Some("X.inner:")),
            ("from .. import y as X", Some("..:y")),
            ("X: int = re.compile('a'), frozenset({1})", Some("")),
            (
                "@dataclass(frozen=True)\nclass X:\n    'Doc.'\n    a: int\n    def g(self): run()",
                Some(""),
            ),
            ("class X(ValueError): pass", Some("")),
            ("import plugin", None),
            ("from os import *", None),
            ("from __future__ import X", None),
            ("from os import len", None),
            ("DEBUG = True", None),
            ("__all__ = ['f']", None),
            ("X = register()", None),
            ("X = table['a'] = 1", None),
            ("X = [(len := 1)]", None),
            ("X = [*pending]", None),
            ("class X(Plugin): pass", None),
            ("class X(metaclass=Meta): pass", None),
            ("class X:\n    a = register()", None),
            ("@register\nclass X: pass", None),
            ("def X(a=register()): pass", None),
            ("if b:\n    X = 1", None),
        ] {
            assert_eq!(
                imports(&format!("from .a import b\n{added}")).as_deref(),
                expected,
                "{added}"
            );
        }
    }
}
