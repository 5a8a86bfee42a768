//! What code says to its developers, and no test is expected to see: logs and debug prints.

use std::ops::Range;

use super::outline::{Outline, Unit};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

/// Whether the term is a call that logs, or is otherwise of no account wherever it stands.
pub fn is_unobserved(term: &Term) -> bool {
    let logs =
        || term.means(Word::LogLevel) && term.chain().skip(1).any(|it| it.means(Word::Logger));
    term.is(Kind::Call) && (term.spells(Word::Unobserved) || logs())
}

/// The new version's tree without the debug prints that it has gained, and without the branches
/// that are there for those or for new logs; `None` if there are none.
///
/// A print is output where the code printed before, or is new itself, unless it says "debug".
pub fn without_debug_prints(old: &Outline, new: &Outline) -> Option<Term> {
    let mut found = Vec::new();
    for unit in new.units.iter().filter(|unit| !old.has_unchanged(unit)) {
        let earlier = || old.named(unit.name).flat_map(Unit::walk);
        let is_old = old.defines(unit.name) || (unit.is_loose() && !old.units.is_empty());
        let was_silent = is_old && !earlier().any(|it| is_print(it) && !says_debug(it));
        let prints = unit.walk().filter(|it| is_print(it) && (was_silent || says_debug(it)));
        let logs = |arm: &&Term| arm.body().statements().iter().any(is_unobserved);
        let is_new = |arm: &&Term| earlier().all(|old| old.condition() != arm.condition());
        let arms = unit.walk().filter(|it| it.is(Kind::Arm)).filter(logs).filter(is_new);
        let guarded = arms.flat_map(|arm| arm.body().statements());
        let prints = prints.chain(guarded.filter(|it| is_unobserved(it)));
        found.extend(prints.filter(|it| earlier().all(|old| old != *it)).map(|it| it.span.clone()));
    }
    let mut root = (!found.is_empty()).then(|| new.root.clone())?;
    take_out(&mut root, &found);
    Some(root)
}

/// Takes the statements at `spans` out, and gives whether the term was there for them alone.
fn take_out(term: &mut Term, spans: &[Range<usize>]) -> bool {
    let count = term.children.len();
    match term.kind {
        Kind::Call if spans.contains(&term.span) => true,
        Kind::Block => {
            term.children.retain_mut(|statement| !take_out(statement, spans));
            count > 0 && term.children.is_empty()
        }
        _ => {
            let emptied =
                term.children.iter_mut().filter_map(|it| take_out(it, spans).then_some(()));
            let emptied = emptied.count();
            match term.kind {
                Kind::Arm => emptied > 0 && only_asks(term.condition()),
                Kind::Loop => emptied > 0,
                Kind::Branch => emptied == term.arms().len(),
                _ => false,
            }
        }
    }
}

/// Whether a condition can go with its branch: `if !save() { warn() }` is there for `save`.
fn only_asks(condition: &Term) -> bool {
    let asks = |call: &Term| {
        call.words().idiom(&call.text).is_some() || call.text.to_lowercase().starts_with("is")
    };
    condition.all(Kind::Call).all(asks)
}

/// Whether the term prints to the console. `out.print` writes where its caller chose.
fn is_print(term: &Term) -> bool {
    let names_receiver = |it: &str| it.split_once('.') == Some((&term.receiver().text, &term.text));
    let is_it =
        |it: &str| if term.receiver().exists() { names_receiver(it) } else { it == term.text };
    term.is(Kind::Call) && term.words().spellings(Word::ConsolePrint).any(is_it)
}

fn says_debug(print: &Term) -> bool {
    let opening = print.all(Kind::Text).next().map_or("", |it| &it.text);
    let word = opening.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    word.is_some_and(|word| ["debug", "dbg"].iter().any(|it| word.eq_ignore_ascii_case(it)))
}
