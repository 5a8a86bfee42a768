//! The rows of a parametrised test.

use super::predicate::joined;
use super::test_file::TestFile;
use crate::code::term::{Kind, Term};
use crate::code::testing::Test;
use crate::code::vocabulary::Word;

/// How many names and calls are followed on the way to a table.
const MAX_STEPS: usize = 4;

/// The rows that a test's marks give it; `None` if some can't be seen.
pub fn of_test(test: &Test, file: &TestFile) -> Option<Vec<Term>> {
    let mut rows = Vec::new();
    for table in &test.context.tables {
        let arguments = table.arguments();
        if table.spells(Word::RowMark) {
            let is_option = |term: &&Term| matches!(term.kind, Kind::Pair | Kind::Assign);
            let cells = arguments.iter().filter(|term| !is_option(term)).cloned().collect();
            rows.push(Term { line: table.line, ..Term::new(Kind::List, "", cells) });
        } else if !table.spells(Word::TableMark) {
            rows.extend(of_table(table, file, 0)?);
        } else if table.spells(Word::Column) {
            rows.extend(arguments.iter().flat_map(|list| list.children.iter().cloned()));
        } else {
            let given = arguments.get(usize::from(table.spells(Word::NamedTable)));
            let provider = || of_provider(&test.definition.name, file, 0);
            rows.extend(given.map_or_else(provider, |given| of_table(given, file, 0))?);
        }
    }
    Some(rows)
}

/// The rows of a list, or of what a name or a call stands for.
pub fn of_table(table: &Term, file: &TestFile, steps: usize) -> Option<Vec<Term>> {
    let next = |term: &Term| of_table(term, file, steps + 1);
    match table.kind {
        _ if steps > MAX_STEPS => None,
        Kind::List | Kind::Record => Some(table.children.iter().map(cells).collect()),
        Kind::Pair | Kind::Assign => next(table.value()),
        // However the table is cut, a row is missing.
        _ if is_cut(table) => {
            next(table.children.first()?).map(|rows| rows[..rows.len().saturating_sub(1)].to_vec())
        }
        Kind::Text | Kind::Template if file.source.quote(table).contains('\n') => {
            let lines = file.source.quote(table).lines().zip(table.line..);
            let lines = lines.filter(|(line, _)| line.contains([',', '|']));
            Some(lines.map(|(text, line)| Term { line, ..split(text) }).collect())
        }
        Kind::Name | Kind::Text | Kind::Member => match file.value(&table.text) {
            Some(value) => next(value),
            None => of_provider(&table.text, file, steps),
        },
        Kind::Call | Kind::Other => of_provider(&table.text, file, steps).or_else(|| {
            match table.spells(Word::ListOf) && table.arguments().len() > 1 {
                true => Some(table.arguments().iter().map(cells).collect()),
                false => table.children.iter().find_map(next),
            }
        }),
        _ => None,
    }
}

/// Whether the term takes only some rows of a table.
pub fn is_cut(table: &Term) -> bool {
    match (table.kind, &*table.text) {
        (Kind::Call, "take" | "skip" | "slice" | "filter" | "first") => {
            !table.arguments().is_empty()
        }
        (Kind::Operator, "[]") => table.right().is(Kind::Operator),
        (Kind::Operator, operator) => operator == ":",
        _ => false,
    }
}

fn of_provider(name: &str, file: &TestFile, steps: usize) -> Option<Vec<Term>> {
    let body = file.helper(name, 0)?.body();
    let yields: Vec<Term> = body.walk().filter(|t| t.text.contains("yield")).cloned().collect();
    if !yields.is_empty() {
        return Some(yields);
    }
    let last = body.statements().last()?;
    of_table(if last.is(Kind::Return) { last.value() } else { last }, file, steps + 1)
}

/// A row, with the cells of a comma-separated one taken apart.
fn cells(row: &Term) -> Term {
    match row.kind {
        Kind::Text if row.text.contains(',') => {
            Term { line: row.line, ..joined(vec![row.clone(), split(&row.text)]) }
        }
        Kind::Pair => Term { kind: Kind::List, ..row.clone() },
        _ => row.clone(),
    }
}

fn split(text: &str) -> Term {
    let cells =
        text.split([',', '|']).map(|cell| cell.trim_matches([' ', '\'', '"', '$', '{', '}']));
    Term::new(Kind::List, "", cells.map(|cell| Term::new(Kind::Text, cell, Vec::new())).collect())
}
