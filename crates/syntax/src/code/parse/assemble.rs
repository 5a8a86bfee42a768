//! Putting expressions and declarations together from their parts.

use super::control;
use super::literals::{fragment, number, text};
use super::parts::Parts;
use crate::code::languages::Shape;
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

const RECEIVERS: &[&str] =
    &["object", "receiver", "scope", "path", "operand", "value", "expression"];

/// The term for a node of the given shape.
pub fn assemble(shape: Shape, parts: &mut Parts) -> Term {
    match shape {
        Shape::Ignored | Shape::Comment => Term::default(),
        Shape::Imports => names(parts, Kind::Import),
        Shape::TypeDeclaration => names(parts, Kind::Type),
        Shape::Name => name(parts),
        Shape::Number => parts.leaf(Kind::Literal, &number(parts.source)),
        Shape::Constant => match parts.source.to_ascii_lowercase().as_str() {
            truth @ ("true" | "false") => parts.leaf(Kind::Literal, truth),
            _ => parts.leaf(Kind::Literal, "null"),
        },
        Shape::Text => text(parts),
        Shape::Fragment => fragment(parts),
        Shape::Prose => match parts.source.split_whitespace().collect::<Vec<_>>().join(" ") {
            words if words.is_empty() => Term::default(),
            words => parts.leaf(Kind::Text, &words),
        },
        Shape::Through if parts.kind == "block_argument" && parts.source.starts_with("&:") => {
            symbol_block(parts)
        }
        Shape::Through | Shape::Splice => content(parts),
        Shape::Block => control::block(parts),
        Shape::List if parts.kind == "expression_list" => content(parts),
        Shape::List => all(parts, Kind::List, ""),
        Shape::Record => record(parts),
        Shape::Pair => pair(parts),
        Shape::Shorthand => parts.term(Kind::Pair, "", vec![name(parts), name(parts)]),
        Shape::Argument => match parts.take(&["name"]) {
            key if key.exists() => {
                let value = parts.take_or_first(&[]);
                parts.term(Kind::Pair, "", vec![key, value])
            }
            _ => parts.take_or_first(&[]),
        },
        Shape::Member => {
            let member = parts.items.pop().map(|part| part.term.text).unwrap_or_default();
            let object = parts.take_or_first(RECEIVERS);
            parts.term(Kind::Member, &member, vec![object])
        }
        Shape::Call | Shape::Creation => call(parts, shape),
        Shape::Operator => operator(parts),
        Shape::Index => all(parts, Kind::Operator, "[]"),
        Shape::Matches => {
            let pattern = parts.take(&["pattern"]);
            let value = parts.take_or_first(&[]);
            parts.term(Kind::Matches, "", vec![value, pattern])
        }
        Shape::Assign => assignment(parts),
        Shape::If | Shape::Unless | Shape::InfixIf => control::conditional(parts, shape),
        Shape::Switch => control::switch(parts),
        Shape::Case => control::case(parts),
        Shape::Loop => control::repetition(parts),
        Shape::Comprehension => control::comprehension(parts),
        Shape::Try => control::attempt(parts),
        Shape::Catch => control::catch(parts),
        Shape::With => all(parts, Kind::With, ""),
        Shape::Return => {
            let value = content(parts);
            parts.term(Kind::Return, "", vec![value])
        }
        Shape::Throw => all(parts, Kind::Throw, ""),
        Shape::Jump if parts.has_token("break") => parts.leaf(Kind::Jump, "break"),
        Shape::Jump => parts.leaf(Kind::Jump, "continue"),
        Shape::Assert => all(parts, Kind::Assert, ""),
        Shape::Function => function(parts),
        Shape::Parameter => {
            parts.take_if(|part| part.term.is(Kind::Mark));
            all(parts, Kind::Parameter, "")
        }
        Shape::Class => class(parts),
        Shape::Mark => mark(parts),
        Shape::Element => element(parts),
        Shape::Tokens => all(parts, Kind::Other, &parts.operator()),
        Shape::Other => all(parts, Kind::Other, parts.kind),
    }
}

fn all(parts: &mut Parts, kind: Kind, text: &str) -> Term {
    let children = parts.rest();
    parts.term(kind, text, children)
}

/// The one child, or several as a list.
fn content(parts: &mut Parts) -> Term {
    let children = parts.rest();
    parts.joined(Kind::List, children)
}

fn name(parts: &Parts) -> Term {
    let name = parts.source.rsplit('\\').next().unwrap_or_default();
    // A field is the same field when it is made private.
    let name = name.trim_start_matches('#');
    let bare = name.strip_prefix('$').filter(|_| parts.kind == "variable_name").unwrap_or(name);
    let Some(field) = bare.strip_prefix('@') else { return parts.leaf(Kind::Name, bare) };
    let this = parts.language.words.spellings(Word::SelfName).next().unwrap_or_default();
    parts.term(Kind::Member, field, vec![parts.leaf(Kind::Name, this)])
}

fn names(parts: &mut Parts, kind: Kind) -> Term {
    let content = parts.rest();
    let names = content.iter().flat_map(Term::names);
    parts.term(kind, "", names.map(|name| parts.leaf(Kind::Name, name)).collect())
}

fn record(parts: &mut Parts) -> Term {
    let name = parts.take(&["name"]).text;
    let mut entries = parts.rest();
    for entry in entries.iter_mut().filter(|entry| entry.is(Kind::Assign)) {
        entry.kind = Kind::Pair;
    }
    let is_keyed = entries.iter().any(|entry| matches!(entry.kind, Kind::Pair | Kind::Function));
    parts.term(if is_keyed { Kind::Record } else { Kind::List }, &name, entries)
}

fn pair(parts: &mut Parts) -> Term {
    let key = parts.take_or_first(&[]);
    match parts.take_or_first(&[]) {
        value if value.exists() => parts.term(Kind::Pair, "", vec![key, value]),
        _ if parts.kind == "array_element_initializer" || key.is(Kind::Pair) => key,
        _ => parts.term(Kind::Pair, "", vec![key.clone(), key]),
    }
}

fn call(parts: &mut Parts, shape: Shape) -> Term {
    let mut receiver = parts.take(&["object", "receiver", "scope"]);
    let mut callee = parts.take(&["function", "method", "name", "macro", "constructor", "type"]);
    if shape == Shape::Creation && !callee.exists() && !parts.kind.starts_with("implicit") {
        callee = parts.take(&[""]);
    }
    let mut name = String::new();
    match callee.kind {
        Kind::Name => name = callee.text,
        Kind::Member => (name, receiver) = (callee.text, callee.children.pop().unwrap_or_default()),
        Kind::Nothing => {}
        _ => receiver = callee,
    }
    if parts.kind == "macro_invocation" {
        name.push('!');
    }
    let mut children = vec![receiver];
    children.extend(parts.rest());
    parts.term(Kind::Call, &name, children)
}

fn operator(parts: &mut Parts) -> Term {
    let written = parts.operator();
    let operator = match written.as_str() {
        "and" => "&&",
        "or" => "||",
        "not" => "!",
        "is" | "===" => "==",
        "is not" | "!==" | "<>" => "!=",
        other => other,
    };
    let mut operands = parts.rest();
    match (operator, operands.as_slice()) {
        ("-", [only]) if only.is(Kind::Literal) => {
            parts.leaf(Kind::Literal, &format!("-{}", only.text))
        }
        ("*" | "&", [_]) => operands.remove(0),
        ("!", [_]) if parts.kind.starts_with("postfix") => operands.remove(0),
        ("++" | "--", [_]) => {
            operands.push(parts.leaf(Kind::Literal, "1"));
            parts.term(Kind::Assign, &operator[1..], operands)
        }
        // A chained comparison, `a < b <= c`.
        (_, [a, b, c]) if parts.kind == "comparison_operator" && parts.tokens.len() == 2 => {
            let link = |at: usize, left: &Term, right: &Term| {
                parts.term(Kind::Operator, parts.tokens[at].0, vec![left.clone(), right.clone()])
            };
            if b.walk().nth(32).is_some() {
                return parts.term(Kind::Operator, operator, operands);
            }
            parts.term(Kind::Operator, "&&", vec![link(0, a, b), link(1, b, c)])
        }
        // Which bound of a slice is given matters.
        _ if operator.contains(':') || operator.contains("..") => {
            let mut tokens = parts.tokens.iter();
            let first = tokens.find(|(token, _)| token.starts_with([':', '.']));
            operands.insert(first.map_or(0, |(_, at)| *at), Term::default());
            parts.term(Kind::Operator, operator, operands)
        }
        _ => parts.term(Kind::Operator, operator, operands),
    }
}

fn assignment(parts: &mut Parts) -> Term {
    parts.take_if(|part| part.term.is(Kind::Mark));
    let mut tokens = parts.tokens.iter().map(|(token, _)| *token);
    let operator = tokens.find_map(|token| token.strip_suffix('=')).unwrap_or_default();
    let otherwise = parts.take(&["alternative"]);
    let targets = parts.take_all(&["left", "name", "pattern", "property", "alias"]);
    let target = match parts.joined(Kind::List, targets) {
        target if target.exists() => target,
        _ => parts.take_or_first(&[]),
    };
    let value = parts.take_or_first(&["right", "value"]);
    if otherwise.exists() {
        let fits = parts.term(Kind::Matches, "", vec![value, target]);
        let arms = [(fits, Term::default()), (Term::default(), otherwise)];
        return control::branch(parts, arms);
    }
    // Without a keyword for it, as in Python, Ruby and PHP, every plain assignment declares.
    let reassigns = ["assignment_expression", "assignment_statement"].contains(&parts.kind);
    let operator = match operator {
        "" if reassigns && !parts.source.starts_with('$') => "",
        "" | ":" => "let",
        compound => compound,
    };
    parts.term(Kind::Assign, operator, vec![target, value])
}

fn function(parts: &mut Parts) -> Term {
    let mut marks = parts.take_if(|part| part.term.is(Kind::Mark) && part.field != "parameters");
    let has_accessors = parts.items.iter().any(|part| part.field == "accessors");
    if parts.has_token("get") || (parts.kind == "property_declaration" && !has_accessors) {
        marks.push(parts.leaf(Kind::Mark, "property"));
    }
    let name = parts.take(&["name"]).text;
    let receiver = parts.take(&["receiver"]);
    let mut parameters = parts.take_all(&["parameters", "parameter"]);
    parameters.retain(|parameter| !parameter.is(Kind::Mark));
    let mut body = parts.take(&["body", "value", "accessors"]);
    if !body.exists() {
        body = parts.items.pop().map(|part| part.term).unwrap_or_default();
    }
    if !matches!(body.kind, Kind::Block | Kind::Try | Kind::Nothing) {
        body = parts.term(Kind::Block, "", vec![parts.term(Kind::Return, "", vec![body])]);
    }
    let (marks, parameters) = (parts.list(marks), parts.list(parameters));
    parts.term(Kind::Function, &name, vec![marks, parameters, body, receiver])
}

/// Ruby's `&:name` as the block that it stands for.
fn symbol_block(parts: &Parts) -> Term {
    let it = || vec![parts.leaf(Kind::Name, "it")];
    let body = parts.term(Kind::Block, "", vec![parts.term(Kind::Call, &parts.source[2..], it())]);
    let (marks, parameters) = (parts.list(Vec::new()), parts.list(it()));
    parts.term(Kind::Function, "", vec![marks, parameters, body, Term::default()])
}

fn class(parts: &mut Parts) -> Term {
    let marks = parts.take_if(|part| part.term.is(Kind::Mark));
    let name = parts.take(&["name", "type"]).text;
    let body = parts.take(&["body"]);
    let bases = parts.rest();
    parts.term(Kind::Class, &name, vec![parts.list(marks), parts.list(bases), body])
}

/// A mark is named by its last segment; one that belongs to the enclosing item starts with `!`.
fn mark(parts: &mut Parts) -> Term {
    let path = parts.take_or_first(&["name"]);
    let named = path.children.first().filter(|_| path.text.is_empty()).unwrap_or(&path);
    let mut name = named.text.clone();
    if parts.source.starts_with("#![") {
        name.insert(0, '!');
    } else if parts.source.starts_with("#[case::") {
        name = "case".to_owned();
    }
    let mut arguments: Vec<Term> = path.children.into_iter().skip(1).collect();
    arguments.extend(parts.rest());
    parts.term(Kind::Mark, name.rsplit('.').next().unwrap_or_default(), arguments)
}

/// An element is a call of its component with one record.
fn element(parts: &mut Parts) -> Term {
    let tag = parts.take(&["name"]).text;
    let mut properties = parts.take_all(&["attribute"]);
    let mut content = parts.rest();
    content.retain(|child| !(child.is(Kind::Text) && child.text.trim().is_empty()));
    if tag.is_empty() {
        return parts.joined(Kind::List, content);
    } else if !content.is_empty() {
        let key = parts.leaf(Kind::Name, "children");
        properties.push(parts.term(Kind::Pair, "", vec![key, parts.joined(Kind::List, content)]));
    }
    let tag = if tag.starts_with(char::is_lowercase) { format!("<{tag}>") } else { tag };
    parts.term(Kind::Call, &tag, vec![Term::default(), parts.term(Kind::Record, "", properties)])
}
