//! Forbidden terms: literal, matched as whole words in any case, in one pass over the text.

use foldhash::{HashMap, HashMapExt};
use greenlatch_model::config::Level;
use greenlatch_model::globs::Globs;
use greenlatch_model::rule::RuleId;
use greenlatch_model::text;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::words::is_hump;
use crate::ruling::{Finding, Ruling};
use crate::writer::Writer;

#[derive(Default, Deserialize)]
pub(super) struct Blocklist {
    #[serde(default)]
    terms: Vec<Term>,
}

#[derive(Deserialize)]
struct Term {
    term: String,
    #[serde(default)]
    why: Option<String>,
    #[serde(default)]
    alt: Option<Alternatives>,
    /// It also matches a part of a camelCase or snake_case name.
    #[serde(default)]
    parts: bool,
    #[serde(default)]
    paths: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`alt` must be a list of strings")]
enum Alternatives {
    Several(Vec<String>),
    One(String),
}

pub(super) fn check(
    list: &Blocklist,
    (path, before, after): (&str, &str, &str),
    writer: Writer,
    level: Level,
    ruling: &mut Ruling,
) {
    let label = if level == Level::Warn { "" } else { "BLOCKED: " };
    for term in added(list, path, before, after) {
        let alt = match &term.alt {
            Some(Alternatives::Several(words)) if !words.is_empty() => text::list(words, 8),
            Some(Alternatives::One(word)) => text::one_line(word, 200),
            _ => "none is listed".to_owned(),
        };
        let why =
            text::one_line(term.why.as_deref().unwrap_or("it is on the project's blocklist"), 300);
        let finding = Finding::new(
            RuleId::Terms,
            level,
            format!("{label}{writer} forbidden terms to {path}."),
        );
        let detail = format!("{}\n  why: {why}\n  alt: {alt}", text::one_line(&term.term, 80));
        ruling.find(finding.about(path, &term.term).detail(detail).advice("Use other words."));
    }
}

/// The terms that occur more often after than before.
fn added<'l>(list: &'l Blocklist, path: &str, before: &str, after: &str) -> Vec<&'l Term> {
    let applies =
        |term: &&Term| !term.term.trim().is_empty() && Globs::new(&term.paths).admits(path);
    let terms: Vec<_> = list.terms.iter().filter(applies).collect();
    if terms.is_empty() {
        return terms;
    }
    let spellings: Vec<_> = terms.iter().map(|term| folded(&evened(term.term.trim()))).collect();
    let index = Index::of(&spellings);
    let count = |text: &str| {
        let (text, mut counts) = (&evened(text), vec![0_usize; terms.len()]);
        let lower = folded(text);
        for start in (0..text.len()).filter(|at| !is_mid_word(text.as_bytes(), *at)) {
            for which in index.starting(&lower.as_bytes()[start..]) {
                let ends = [start, start + spellings[which].len()];
                let is_whole = ends.iter().all(|at| is_edge(text, *at, terms[which].parts));
                counts[which] += usize::from(is_whole);
            }
        }
        counts
    };
    let now = count(after);
    let earlier = count(if now.iter().any(|count| *count > 0) { before } else { "" });
    terms
        .iter()
        .zip(now.iter().zip(earlier))
        .filter(|(_, (now, earlier))| *now > earlier)
        .map(|(term, _)| *term)
        .collect()
}

/// Finds spellings by their start. An automaton would take longer to build than this to search.
struct Index<'s> {
    /// The length of the shortest spelling.
    stem: usize,
    lengths_by_stem: HashMap<&'s [u8], Vec<usize>>,
    places: HashMap<&'s [u8], Vec<usize>>,
}

impl<'s> Index<'s> {
    fn of(spellings: &'s [String]) -> Self {
        let stem = spellings.iter().map(String::len).min().unwrap_or_default();
        let table = || HashMap::with_capacity(spellings.len());
        let mut index = Self { stem, lengths_by_stem: table(), places: table() };
        for (place, spelling) in spellings.iter().map(String::as_bytes).enumerate() {
            index.places.entry(spelling).or_default().push(place);
            let lengths = index.lengths_by_stem.entry(&spelling[..stem]).or_default();
            if !lengths.contains(&spelling.len()) {
                lengths.push(spelling.len());
            }
        }
        index
    }

    /// The places of the spellings with which `text` starts.
    fn starting(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        let lengths = text.get(..self.stem).and_then(|stem| self.lengths_by_stem.get(stem));
        let starts = lengths.into_iter().flatten().filter_map(|length| text.get(..*length));
        starts.filter_map(|start| self.places.get(start)).flatten().copied()
    }
}

/// A quick test that rules out most places where [`is_edge`] does.
fn is_mid_word(text: &[u8], at: usize) -> bool {
    at > 0 && text[at].is_ascii_lowercase() && text[at - 1].is_ascii_alphabetic()
}

/// One spelling for what reads the same. A phrase may wrap over a line, with any indent.
fn evened(text: &str) -> String {
    let mut even = String::with_capacity(text.len());
    for (at, word) in text.split(char::is_whitespace).enumerate() {
        if at > 0 && !even.ends_with(' ') {
            even.push(' ');
        }
        match word.is_ascii() {
            true => even.push_str(word),
            false => even.extend(word.nfc().map(|c| if c == '\u{2019}' { '\'' } else { c })),
        }
    }
    even
}

/// In lower case, with every offset where it was.
fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let fold = |c: char| match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        _ => c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c),
    };
    text.chars().map(fold).collect()
}

/// Thai, Japanese and Chinese put no space between words, so any letter may end one.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}

fn is_edge(text: &str, at: usize, splits_names: bool) -> bool {
    let is_accent = |c: char| ('\u{300}'..='\u{36f}').contains(&c);
    let is_word = |c: char| match splits_names {
        _ if is_unspaced(c) => false,
        true => c.is_alphabetic() || is_accent(c),
        false => c.is_alphanumeric() || c == '_' || is_accent(c),
    };
    let is_inside =
        text[..at].chars().next_back().is_some_and(is_word) && text[at..].starts_with(is_word);
    !is_inside || (splits_names && is_hump(text, at))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hits(before: &str, after: &str) -> Vec<String> {
        let source = r#"// a list
            {"terms": [{"term": "script", "why": "see https://example.invalid"}, {"term": "c++", "alt": "Rust"},
            {"term": "Café"}, {"term": "nice to have"}, {"term": "util", "parts": true},
            {"term": "elsewhere", "paths": ["docs/**"]}, {"term": ""},]}"#;
        let list: Blocklist = super::super::parse("list", Some(source)).unwrap();
        added(&list, "a.md", before, after).iter().map(|term| term.term.clone()).collect()
    }

    #[test]
    fn terms_match_as_whole_words_in_any_case() {
        for (text, term) in [
            ("a SCRIPT.", "script"),
            ("in C++, too", "c++"),
            ("İ CAFÉ", "Café"),
            ("nice\nto have", "nice to have"),
            ("dateUtil", "util"),
            ("UTIL_DIR", "util"),
            ("XMLUtilBox", "util"),
        ] {
            assert_eq!(hits("", text), [term], "{text}");
        }
        for text in [
            "typescript TypeScript scripts run_script",
            "abc++ cc",
            "cafés",
            "utility futile",
            "elsewhere",
        ] {
            assert_eq!(hits("", text), [""; 0], "{text}");
        }
    }

    #[test]
    fn terms_that_share_a_start_or_overlap_are_each_found() {
        let source = r#"{"terms": [{"term": "é"}, {"term": "go"}, {"term": "go on"}, {"term": "on"},
            {"term": "GO"}, {"term": "gone"}, {"term": "go on and on"}]}"#;
        let list: Blocklist = super::super::parse("list", Some(source)).unwrap();
        let found: Vec<_> =
            added(&list, "a.md", "", "è Go  on").iter().map(|it| &it.term).collect();
        assert_eq!(found, ["go", "go on", "on", "GO"]);
    }

    #[test]
    fn only_additions_count() {
        assert!(hits("a script", "moved: Script").is_empty());
        assert_eq!(hits("a script", "a script, a script"), ["script"]);
    }

    #[test]
    fn a_broken_list_gives_line_and_column() {
        let fault =
            super::super::parse::<Blocklist>("list", Some("{\n \"terms\": [}")).err().unwrap();
        assert!(fault.starts_with("list:2:12"), "{fault}");
    }
}
