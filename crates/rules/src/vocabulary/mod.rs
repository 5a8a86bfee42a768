//! The words that an edit may not add.

mod gerunds;
mod terms;
pub(crate) mod words;

use greenlatch_model::config::{Level, TermList};
use greenlatch_model::event::FileChange;
use greenlatch_model::globs::Globs;
use greenlatch_model::{files, text};
use serde::de::DeserializeOwned;

use crate::Facts;
use crate::ruling::Ruling;
use crate::writer::Writer;

pub(crate) fn check(change: &FileChange, writer: Writer, facts: &Facts, ruling: &mut Ruling) {
    let (config, FileChange { path, before, after: Some(after) }) = (facts.config, change) else {
        return;
    };
    let lists = TermList::ALL.map(|list| list.path(&config.terms));
    let is_a_list = lists.iter().any(|list| list.trim_start_matches("./") == path)
        || path == files::CONFIG_FILE;
    if is_a_list || !Globs::new(&config.terms.paths).admits(path) {
        return;
    }
    let before = before.as_deref().unwrap_or_default();

    if config.rules.terms != Level::Off {
        match parse(lists[0], facts.project.term_list(TermList::Blocklist)) {
            Ok(list) => {
                terms::check(&list, (path, before, after), writer, config.rules.terms, ruling)
            }
            Err(fault) => ruling.notice(fault),
        }
    }
    if config.rules.gerunds != Level::Off {
        match parse(lists[1], facts.project.term_list(TermList::GerundsAllowlist)) {
            Ok(list) => {
                gerunds::check(&list, (path, before, after), writer, config.rules.gerunds, ruling)
            }
            Err(fault) => ruling.notice(fault),
        }
    }
}

/// What is wrong with the project's lists.
pub fn list_faults(facts: &Facts) -> Vec<String> {
    let fault = |list: TermList| {
        check_list(list, list.path(&facts.config.terms), facts.project.term_list(list)?).err()
    };
    TermList::ALL.into_iter().filter_map(fault).collect()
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
