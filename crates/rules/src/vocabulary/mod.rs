//! The words that an edit may not add.

mod gerunds;
mod terms;

use greenlatch_model::config::Level;
use greenlatch_model::event::FileChange;
use greenlatch_model::globs::Globs;
use greenlatch_model::{files, text};
use serde::de::DeserializeOwned;

use crate::ruling::Ruling;
use crate::{Facts, TermList};

pub(crate) fn check(change: &FileChange, facts: &dyn Facts, ruling: &mut Ruling) {
    let (config, FileChange { path, before, after: Some(after) }) = (facts.config(), change) else {
        return;
    };
    let lists = [&config.terms.blocklist, &config.terms.gerunds_allowlist];
    let is_a_list = lists.iter().any(|list| list.trim_start_matches("./") == path)
        || path == files::CONFIG_FILE;
    if is_a_list || !Globs::new(&config.terms.paths).admits(path) {
        return;
    }
    let before = before.as_deref().unwrap_or_default();
    let mut faults = Vec::new();
    if config.rules.terms != Level::Off {
        match parse(lists[0], facts.term_list(TermList::Blocklist)) {
            Ok(list) => terms::check(&list, (path, before, after), config.rules.terms, ruling),
            Err(fault) => faults.push(fault),
        }
    }
    if config.rules.gerunds != Level::Off {
        match parse(lists[1], facts.term_list(TermList::GerundsAllowlist)) {
            Ok(list) => gerunds::check(&list, (path, before, after), config.rules.gerunds, ruling),
            Err(fault) => faults.push(fault),
        }
    }
    faults.iter().for_each(|fault| ruling.notice(fault));
}

/// Says what is wrong with the text of a list that lies at `file`, if anything.
pub fn check_list(list: TermList, file: &str, text: &str) -> Result<(), String> {
    match list {
        TermList::Blocklist => parse::<terms::Blocklist>(file, Some(text)).map(drop),
        TermList::GerundsAllowlist => parse::<serde_json::Value>(file, Some(text)).map(drop),
    }
}

fn parse<T: DeserializeOwned + Default>(file: &str, source: Option<&str>) -> Result<T, String> {
    let source = text::without_bom(source.unwrap_or_default());
    let parsed = jsonc_parser::parse_to_serde_value::<Option<T>>(source, &Default::default());
    parsed.map(Option::unwrap_or_default).map_err(|error| {
        let (line, column) = (error.line_display(), error.column_display());
        format!("{file}:{line}:{column} (line {line}, column {column}): {}. Its rule is off until the file is corrected.", error.kind())
    })
}

/// Whether a new part of a camelCase name begins at byte `at`.
fn is_hump(text: &str, at: usize) -> bool {
    let (before, mut after) = (text[..at].chars().next_back(), text[at..].chars());
    after.next().is_some_and(char::is_uppercase)
        && (!before.is_some_and(char::is_uppercase) || after.next().is_some_and(char::is_lowercase))
}

/// The runs of `is_letter` in `text`, split further at the humps of camelCase.
pub(crate) fn parts(text: &str, is_letter: fn(char) -> bool) -> impl Iterator<Item = &str> {
    text.split(move |c| !is_letter(c)).flat_map(|mut run| {
        std::iter::from_fn(move || {
            let hump = run.char_indices().skip(1).map(|(at, _)| at).find(|at| is_hump(run, *at));
            let (part, rest) = run.split_at(hump.unwrap_or(run.len()));
            run = rest;
            (!part.is_empty()).then_some(part)
        })
    })
}
