//! Putting blocks, branches, loops and handlers together from their parts.

use super::parts::Parts;
use crate::code::languages::{Feature, Shape};
use crate::code::term::{Kind, Term};

/// A block without its docstrings, in which each mark has joined the item that follows it.
pub fn block(parts: &mut Parts) -> Term {
    let (language, items) = (parts.language, parts.rest());
    let mut statements = Vec::with_capacity(items.len());
    let mut marks: Vec<Term> = Vec::new();
    let mut is_compiled_out = false;
    for mut item in items {
        // C#'s directives stand beside the lines that they enclose.
        if item.is(Kind::Other) && matches!(&*item.text, "preproc_if" | "preproc_endif") {
            is_compiled_out = item.children.first().is_some_and(|test| test.text == "false");
            continue;
        } else if is_compiled_out {
            continue;
        }
        if item.is(Kind::Mark) && !item.text.starts_with('!') {
            marks.push(item);
            continue;
        }
        if let Some(first) = marks.first() {
            let (line, span) = (first.line, first.span.start..item.span.end);
            let is_declaration = |item: &Term| matches!(item.kind, Kind::Function | Kind::Class);
            let is_conditional =
                |mark: &Term| (language.is_test_only)(mark) || (language.is_skip)(mark);
            if !is_declaration(&item) && marks.iter().any(is_conditional) {
                item =
                    parts.term(Kind::Class, "", vec![parts.list(vec![]), parts.list(vec![]), item]);
            }
            if is_declaration(&item) {
                item.children[0].children.splice(..0, marks.drain(..));
                (item.line, item.span) = (line, span);
            }
            marks.clear();
        }
        if language.has(Feature::ReturnsTail) || !item.is(Kind::Text) {
            statements.push(item);
        }
    }
    parts.term(Kind::Block, "", statements)
}

/// An `if` of conditions and bodies. An `else` has no condition.
pub fn branch(parts: &Parts, arms: impl IntoIterator<Item = (Term, Term)>) -> Term {
    let mut children = vec![Term::default()];
    for (condition, body) in arms {
        if !condition.exists() && body.is(Kind::Branch) && !body.subject().exists() {
            children.extend(body.children.into_iter().skip(1));
        } else {
            let line = if condition.exists() { condition.line } else { body.line };
            let arm = parts.term(Kind::Arm, "", vec![condition, Term::default(), body]);
            children.push(Term { line, ..arm });
        }
    }
    parts.term(Kind::Branch, "", children)
}

pub fn conditional(parts: &mut Parts, shape: Shape) -> Term {
    let set_up = parts.take(&["initializer"]);
    let mut then = if shape == Shape::InfixIf { parts.take(&[""]) } else { Term::default() };
    let mut condition = parts.take_or_first(&["condition"]);
    if shape != Shape::InfixIf {
        then = parts.take(&["consequence", "body"]);
    }
    if shape == Shape::Unless {
        condition = parts.term(Kind::Operator, "!", vec![condition]);
    }
    let others = parts.rest().into_iter().map(|body| (Term::default(), body));
    let branch = branch(parts, [(condition, then)].into_iter().chain(others));
    preceded(parts, set_up, branch)
}

fn preceded(parts: &Parts, set_up: Term, statement: Term) -> Term {
    if set_up.exists() { parts.term(Kind::Block, "", vec![set_up, statement]) } else { statement }
}

pub fn switch(parts: &mut Parts) -> Term {
    let set_up = parts.take(&["initializer"]);
    parts.take(&["alias"]);
    let has_subject = parts.items.first().is_some_and(|part| !part.term.is(Kind::Arm));
    let mut subject = if has_subject { parts.take_or_first(&[]) } else { Term::default() };
    if subject.is(Kind::Literal) && subject.text == "true" {
        subject = Term::default();
    }
    let mut children = vec![subject];
    let mut falling = Vec::new();
    let arms = parts.rest().into_iter().flat_map(|item| match item.kind {
        Kind::Block if item.children.first().is_some_and(|first| first.is(Kind::Arm)) => {
            item.children
        }
        Kind::Arm => vec![item],
        _ => vec![parts.term(Kind::Arm, "", vec![Term::default(), Term::default(), item])],
    });
    for mut arm in arms {
        if arm.text == "falls" {
            falling.push(arm.children.swap_remove(0));
            continue;
        }
        if !falling.is_empty() && arm.condition().exists() {
            falling.push(std::mem::take(&mut arm.children[0]));
            arm.children[0] = parts.term(Kind::Operator, "|", std::mem::take(&mut falling));
        }
        children.push(arm);
    }
    preceded(parts, set_up, parts.term(Kind::Branch, "", children))
}

pub fn case(parts: &mut Parts) -> Term {
    let separator = parts.tokens.iter().rfind(|(token, _)| matches!(*token, ":" | "=>" | "->"));
    let mut body: Vec<Term> = match separator {
        Some(&(_, at)) => parts.items.drain(at..).map(|part| part.term).collect(),
        None => parts.take_all(&["body"]),
    };
    let falls = body.is_empty() && parts.has_token(":") && !parts.kind.ends_with("n_case");
    body.pop_if(|last| last.is(Kind::Jump) && last.text == "break" && parts.has_token(":"));
    let guard = parts.take_if(|part| part.field == "condition" || part.term.is(Kind::Branch)).pop();
    let guard = match guard.unwrap_or_default() {
        clause if clause.is(Kind::Branch) => clause.first_arm().condition().clone(),
        condition => condition,
    };
    let mut patterns = parts.rest();
    patterns.retain(|pattern| !(pattern.is(Kind::Name) && pattern.text == "_"));
    if parts.kind == "expression_case" && patterns.first().is_some_and(|only| only.is(Kind::List)) {
        patterns = patterns.remove(0).children;
    }
    let pattern = match patterns.len() {
        0 | 1 => patterns.pop().unwrap_or_default(),
        _ => parts.term(Kind::Operator, "|", patterns),
    };
    let body = parts.term(Kind::Block, "", body);
    parts.term(Kind::Arm, if falls { "falls" } else { "" }, vec![pattern, guard, body])
}

pub fn repetition(parts: &mut Parts) -> Term {
    let mut body = parts.take_all(&["body"]);
    body.extend(parts.take_all(&["update", "increment"]));
    let set_up = parts.take_all(&["initializer", "init", "initialize", "declarator"]);
    let mut pattern = parts.take(&["left", "pattern", "name"]);
    let mut source = parts.take(&["right", "value"]);
    let mut condition = parts.take(&["condition"]);
    if parts.has_token("as") {
        (source, pattern) = (parts.take(&[""]), parts.take(&[""]));
        if pattern.is(Kind::Pair) {
            pattern.kind = Kind::List;
        }
    } else if !condition.exists() && !source.exists() {
        condition = parts.take(&[""]);
    }
    if parts.has_token("until") {
        condition = parts.term(Kind::Operator, "!", vec![condition]);
    }
    let form = match (source.exists(), set_up.is_empty()) {
        (true, _) if parts.kind == "for_in_clause" => "comprehension",
        (true, _) => "each",
        (false, true) => "while",
        (false, false) => "counting",
    };
    let set_up = parts.term(Kind::Block, "", set_up);
    body.extend(parts.rest());
    let body = parts.joined(Kind::Block, body);
    parts.term(Kind::Loop, form, vec![pattern, source, condition, set_up, body])
}

/// Nests the clauses around the element.
pub fn comprehension(parts: &mut Parts) -> Term {
    const MAX_CLAUSES: usize = 4;
    let mut inner = parts.take(&["body"]);
    if parts.items.len() > MAX_CLAUSES {
        let mut all = parts.rest();
        all.push(inner);
        return parts.term(Kind::Other, parts.kind, all);
    }
    for mut clause in parts.rest().into_iter().rev() {
        let holder = match clause.kind {
            Kind::Branch => clause.children.last_mut(),
            _ => Some(&mut clause),
        };
        if let Some(body) = holder.and_then(|holder| holder.children.last_mut()) {
            *body = inner;
        }
        inner = clause;
    }
    inner
}

pub fn attempt(parts: &mut Parts) -> Term {
    let handler = parts.take(&["handler"]);
    if !handler.exists() && !parts.items.iter().any(|part| part.term.is(Kind::Catch)) {
        return block(parts);
    }
    let mut statements = parts.rest();
    match handler.kind {
        Kind::Nothing => {}
        Kind::Catch => statements.insert(statements.len().min(1), handler),
        _ => statements.push(parts.term(Kind::Catch, "", vec![Term::default(), handler])),
    }
    parts.term(Kind::Try, "", statements)
}

/// The text of a catch is the name that it gives to the error.
pub fn catch(parts: &mut Parts) -> Term {
    let mut name = parts.take(&["name", "parameter"]).text;
    let body = parts.take_if(|part| part.field == "body" || part.term.is(Kind::Block)).pop();
    let mut types = Vec::new();
    for mut caught in parts.rest() {
        if caught.is(Kind::Assign) {
            name = caught.target().text.clone();
            caught = caught.children.pop().unwrap_or_default();
        }
        types.extend(if caught.is(Kind::List) { caught.children } else { vec![caught] });
    }
    parts.term(Kind::Catch, &name, vec![parts.list(types), body.unwrap_or_default()])
}
