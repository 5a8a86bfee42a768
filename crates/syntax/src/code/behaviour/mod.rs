//! What an edit makes the code do that it did not do before.
//!
//! An edit that trades much old code for new, or carries on such a trade in other files
//! ([`under_way`]), is judged by its sums ([`balance`]), and by whether its words are new to the
//! project ([`novelty`]). Where those leave a doubt, each changed function is traced before and
//! after ([`trace`]), and the two lists of facts are compared ([`trace_diff`]). A new function must
//! have been cut out of some old one. Last comes what traces can't show ([`in_place`]).
//!
//! All of that gives an edit the benefit of the doubt. [`possible_behaviour`] gives none.

mod asides;
mod balance;
mod calls;
mod equivalence;
mod file_diff;
mod flow;
mod helpers;
mod in_place;
mod novelty;
mod outline;
mod rewrites;
mod trace;
mod trace_diff;
mod under_way;
mod values;

use std::collections::HashSet;

use greenlatch_model::syntax::NewBehaviour;

use super::parse::{Elsewhere, Source};
use super::term::{Kind, Term};
use super::testing::is_test_path;
use super::vocabulary::Word;
use balance::Balance;
use file_diff::FileDiff;
use novelty::{Novelty, have_changed_in};
use outline::{Outline, Unit};

/// The most other files that are parsed for one edit.
const MAX_FILES: usize = 24;

/// How the files that are edited along with this one stand to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Company {
    /// Their edits came first and were let through, so this one may only carry them on.
    Earlier,
    /// They are judged at the same time, and none can vouch for another.
    Simultaneous,
}

/// Gives `judge` the edit's sums, without its debug prints. Generated code is not judged.
fn weigh<Found: Default>(
    [before, after]: [&Source; 2],
    judge: impl FnOnce(&Balance) -> Found,
) -> Found {
    if is_generated(after) {
        return Found::default();
    }
    let (old, new) = (Outline::of(before), Outline::of(after));
    let quiet = asides::without_debug_prints(&old, &new);
    let new = quiet.as_ref().map_or(new, |root| Outline::of_tree(after, root));
    judge(&Balance::of(&old, &new))
}

/// The first thing that the edit brings, unless it is a stub or plainly rearranges the file.
pub fn possible_behaviour(versions: [&Source; 2]) -> Option<NewBehaviour> {
    weigh(versions, |balance| {
        if !balance.old.declared.is_subset(&balance.new.declared) || balance.is_extraction() {
            return None;
        }
        let traced = compare(balance.old, balance.new, None).into_iter().next();
        traced.or_else(|| balance.added_word()).map(|(_, finding)| finding)
    })
}

pub fn new_behaviour(
    versions: [&Source; 2],
    company: Company,
    elsewhere: Elsewhere,
) -> Vec<NewBehaviour> {
    weigh(versions, |balance| beyond_doubt(balance, company, elsewhere))
}

fn beyond_doubt(balance: &Balance, company: Company, elsewhere: Elsewhere) -> Vec<NewBehaviour> {
    let (old, new) = (balance.old, balance.new);
    let (before, after) = (old.source, new.source);
    let is_rewrite = balance.is_rewrite();
    if (is_rewrite && !balance.sums.has_grown())
        || balance.is_extraction()
        || balance.is_migration()
    {
        return Vec::new();
    }
    let found = compare(old, new, None);
    if found.is_empty() {
        return Vec::new();
    }
    let files = elsewhere();
    if balance.only_prepares_helpers(&files) {
        return Vec::new();
    }
    let versions = under_way::versions(&after.path, &files);
    let [around, step] = under_way::sums(&versions, &balance.involved());
    if around.is_trade() && !(balance.sums.has_grown() && (around + balance.sums).has_grown()) {
        return Vec::new();
    }
    let novelty = Novelty::of(balance.brought(), &before.text, &files);
    // In the midst of a refactor, only what no move brings about is taken for new.
    let stands_out =
        || balance.has_new_number() || (balance.decisions() > 0 && novelty.is_telling());
    let is_midway = match company {
        Company::Earlier => !step.only_gains(),
        Company::Simultaneous => step.is_trade() && balance.decisions_in_place() <= 0,
    };
    if is_midway && !stands_out() {
        return Vec::new();
    }
    let only_declares = || found.iter().all(|(unit, _)| !old.defines(new.units[*unit].name));
    let is_rearranged = match is_rewrite || around.is_trade() {
        true => !novelty.is_telling() && !balance.decides_more(),
        false if old.units.is_empty() && novelty.is_gathered() => true,
        false => novelty.is_borrowed() && only_declares(),
    };
    let follows = |names: Vec<&Term>| have_changed_in(&names, &versions);
    if is_rearranged || balance.only_names().is_some_and(follows) {
        return Vec::new();
    }
    let suspects: Vec<&Unit> = found.iter().map(|(unit, _)| &new.units[*unit]).collect();
    let sources = related(old, new, &suspects, files);
    let others: Vec<Outline> = sources.iter().map(Outline::of).collect();
    // A refactor over several edits is whole only when seen from the last green.
    let greens = others.iter().filter(|other| other.source.path == after.path);
    let mut suspects: Vec<_> = suspects.iter().map(|unit| unit.start()).collect();
    let mut found = Vec::new();
    for old in [old].into_iter().chain(greens) {
        let quiet = asides::without_debug_prints(old, new);
        let quiet = quiet.as_ref().map(|root| Outline::of_tree(after, root));
        let new = quiet.as_ref().unwrap_or(new);
        let again = compare(old, new, Some(&others)).into_iter();
        let again = again.map(|(unit, finding)| (new.units[unit].start(), finding));
        (suspects, found) = again.filter(|(unit, _)| suspects.contains(unit)).unzip();
    }
    found.sort_by_key(|finding: &NewBehaviour| finding.line);
    found.dedup_by_key(|finding| finding.line);
    found
}

/// What tracing finds, or else what the sums alone show.
fn compare<'a>(
    old: &'a Outline<'a>,
    new: &'a Outline<'a>,
    others: Option<&'a [Outline<'a>]>,
) -> Vec<(usize, NewBehaviour)> {
    let mut found = FileDiff { old, new, others }.findings();
    if found.is_empty() {
        let others =
            others.unwrap_or_default().iter().filter(|it| it.source.path != new.source.path);
        found.extend(Balance::of(old, new).addition(&others.collect::<Vec<_>>()));
    }
    found
}

fn is_generated(source: &Source) -> bool {
    #[rustfmt::skip]
    const NOTICES: [&str; 6] = [
        "@generated", "do not edit", "auto-generated", "autogenerated", "code generated",
        "automatically generated",
    ];
    /// Nobody writes a line of code that is longer.
    const MINIFIED: usize = 2000;
    let path = source.path.to_lowercase();
    let is_comment = |line: &&str| line.trim_start().starts_with(['/', '#', '*', '"']);
    let mut comments = source.text.lines().take(8).filter(is_comment).map(str::to_lowercase);
    // Go's standard notice, which may follow a licence.
    let is_notice =
        |line: &str| line.starts_with("// Code generated ") && line.ends_with("DO NOT EDIT.");
    let mut heading = source.text.lines().take(40).take_while(|line| !line.starts_with("package "));
    source.language.words.spellings(Word::Generated).any(|ending| path.ends_with(ending))
        || heading.any(is_notice)
        || path.split(['/', '.']).any(|part| matches!(part, "generated" | "__generated__"))
        || source
            .text
            .lines()
            .take(8)
            .any(|line| line.len() > MINIFIED && line.contains("function("))
        || comments.any(|line| NOTICES.iter().any(|notice| line.contains(notice)))
}

/// The files that may explain the suspects, parsed. Most can be ruled out by their text.
fn related(
    old: &Outline,
    new: &Outline,
    suspects: &[&Unit],
    files: Vec<(String, String)>,
) -> Vec<Source> {
    let earlier = suspects.iter().flat_map(|unit| old.named(unit.name));
    let units = suspects.iter().copied().chain(earlier);
    let terms = units.flat_map(|unit| unit.terms.iter().flat_map(|term| term.names()));
    let mut names: HashSet<&str> = terms.chain(suspects.iter().map(|unit| unit.name)).collect();
    let is_stable = |name: &str| old.defines(name) && new.defines(name);
    let words = new.source.language.words;
    names.retain(|name| name.len() > 2 && !words.is_library(name) && !is_stable(name));
    let holds_literals = |text: &str, unit: &Unit| {
        let mut texts = unit.walk().filter(|term| term.is(Kind::Text));
        !old.defines(unit.name) && texts.all(|term| text.contains(&term.text))
    };
    let mut ranked = Vec::new();
    for (path, text) in files {
        let rank = match path == new.source.path {
            true => usize::MAX,
            false => names.iter().take(200).filter(|name| text.contains(**name)).count(),
        };
        if rank > 0 || suspects.iter().any(|unit| holds_literals(&text, unit)) {
            ranked.push((rank, path, text));
        }
    }
    ranked.sort_by_key(|(rank, ..)| std::cmp::Reverse(*rank));
    let code = ranked.into_iter().filter(|(_, path, _)| !is_test_path(path)).take(MAX_FILES);
    code.filter_map(|(_, path, text)| old.source.parse_other(&path, &text)).collect()
}
