//! Copilot's plan: rows of a `todos` table that the model writes with SQL, or a checklist.

use greenlatch_model::event::{Todo, TodoStatus, TodoUpdate, Tool};
use serde_json::Value;

use crate::payload::Fields;
use crate::tools;

#[derive(Debug, PartialEq)]
enum Token {
    /// A keyword, name or number, in lower case.
    Word(String),
    /// A quoted string.
    Text(String),
    Sign(char),
}

impl Token {
    fn is(&self, word: &str) -> bool {
        matches!(self, Self::Word(own) if own == word)
    }

    fn value(&self) -> Option<&str> {
        match self {
            Self::Word(text) | Self::Text(text) => Some(text),
            Self::Sign(_) => None,
        }
    }
}

/// What a query does to the plan. The database is the session's own, so it changes no file.
pub fn from_sql(input: &Value) -> Option<Tool> {
    let tokens = tokens(input.text(&["query"])?);
    let statements = tokens.split(|token| *token == Token::Sign(';'));
    let mut todos: Vec<_> = statements.flat_map(changed_rows).collect();
    let all_new = todos.iter().all(|todo| !todo.text.is_empty());
    let completed = todos.iter().position(|todo| todo.status == TodoStatus::Completed);
    Some(match todos.len() {
        0 => Tool::ReadOnly,
        2.. if all_new => Tool::Todos(TodoUpdate::List(todos)),
        _ => Tool::Todos(TodoUpdate::Item(todos.swap_remove(completed.unwrap_or(0)))),
    })
}

/// A Markdown checklist.
pub fn from_checklist(input: &Value) -> Option<Tool> {
    let item = |line: &str| {
        let line = line.trim_start_matches([' ', '\t', '-', '*']).strip_prefix('[')?;
        let (mark, text) = line.split_once(']')?;
        let done = mark.eq_ignore_ascii_case("x");
        let status = if done { TodoStatus::Completed } else { TodoStatus::Open };
        Some(Todo { id: None, text: text.trim().to_owned(), status })
    };
    let todos = input.text(&["todos"])?.lines().filter_map(item).collect();
    Some(Tool::Todos(TodoUpdate::List(todos)))
}

fn changed_rows(statement: &[Token]) -> Vec<Todo> {
    let table = statement.iter().position(|token| token.is("todos"));
    match (statement.first(), table) {
        (Some(verb), Some(1)) if verb.is("update") => updated(statement).into_iter().collect(),
        (Some(verb), Some(table)) if verb.is("insert") => inserted(&statement[table + 1..]),
        _ => Vec::new(),
    }
}

fn updated(statement: &[Token]) -> Option<Todo> {
    let mut clauses = statement.split(|token| token.is("where"));
    let value_of = |clause: &[Token], column: &str| {
        let mut rest = clause.iter().skip_while(|token| !token.is(column)).skip(1);
        rest.find_map(|token| token.value().filter(|_| !token.is("in"))).map(str::to_owned)
    };
    let status = tools::todo_status(&value_of(clauses.next()?, "status")?);
    let id = clauses.next().and_then(|condition| value_of(condition, "id"));
    Some(Todo { id, text: String::new(), status })
}

fn inserted(rest: &[Token]) -> Vec<Todo> {
    let mut groups = rest.split(|token| *token == Token::Sign('(')).skip(1).map(|group| {
        let inside = group.iter().take_while(|token| **token != Token::Sign(')'));
        inside.filter_map(Token::value).collect::<Vec<_>>()
    });
    let columns = groups.next().unwrap_or_default();
    let todo = |row: Vec<&str>| {
        let cell = |name| row.get(columns.iter().position(|column| *column == name)?).copied();
        let status = tools::todo_status(cell("status").unwrap_or_default());
        Some(Todo { id: cell("id").map(str::to_owned), text: cell("title")?.to_owned(), status })
    };
    groups.filter_map(todo).collect()
}

fn tokens(query: &str) -> Vec<Token> {
    let is_word = |c: &char| c.is_alphanumeric() || *c == '_';
    let mut chars = query.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(first) = chars.next() {
        if matches!(first, '\'' | '"') {
            let mut text = String::new();
            // A doubled quote stands for itself.
            while let Some(c) =
                chars.next().filter(|&c| c != first || chars.next_if_eq(&c).is_some())
            {
                text.push(c);
            }
            tokens.push(Token::Text(text));
        } else if is_word(&first) {
            let rest = std::iter::from_fn(|| chars.next_if(is_word));
            let word: String = std::iter::once(first).chain(rest).collect();
            tokens.push(Token::Word(word.to_lowercase()));
        } else if !first.is_whitespace() {
            tokens.push(Token::Sign(first));
        }
    }
    tokens
}
