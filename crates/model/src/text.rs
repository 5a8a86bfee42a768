//! Making text from tests and users safe and short enough to show.

use std::fmt::{self, Display};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The longest failure message that is stored, in characters.
pub const MESSAGE_LIMIT: usize = 2000;

/// Removes escape sequences and control characters, keeping line breaks and tabs.
pub fn plain(text: &str) -> String {
    let reorders = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let harmless = |c: &char| matches!(c, '\n' | '\t') || !(c.is_control() || reorders(*c));
    if text.chars().all(|c| harmless(&c)) {
        return text.to_owned();
    }
    anstream::adapter::strip_str(text).flat_map(str::chars).filter(harmless).collect()
}

/// Cuts `text` to at most `limit` characters, marking the cut.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit || text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// Plain text on a single line of at most `limit` characters.
pub fn one_line(text: &str, limit: usize) -> String {
    shorten(&plain(text).split_whitespace().collect::<Vec<_>>().join(" "), limit)
}

/// The first items of a list, each on one short line, and how many more there are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Names {
    first: Vec<String>,
    more: usize,
}

impl Names {
    /// Keeps the first `most` items.
    pub fn new(items: &[impl Display], most: usize) -> Self {
        let first = items.iter().take(most).map(|item| one_line(&item.to_string(), 120)).collect();
        Self { first, more: items.len().saturating_sub(most) }
    }

    /// The items that were kept.
    pub fn first(&self) -> &[String] {
        &self.first
    }

    /// The same names, of a list that is known to have `total` items.
    pub fn out_of(self, total: usize) -> Self {
        Self { more: total.saturating_sub(self.first.len()), ..self }
    }

    /// How many items the whole list has.
    pub fn total(&self) -> usize {
        self.first.len() + self.more
    }
}

impl Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.first.join(", "))?;
        if self.more > 0 { write!(f, " and {} more", self.more) } else { Ok(()) }
    }
}

/// The first `most` items on one line, and how many more there are.
pub fn list(items: &[impl Display], most: usize) -> String {
    Names::new(items, most).to_string()
}

/// "1 test", "2 tests".
pub fn counted(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "0.4s", "2m 05s".
pub fn duration(time: Duration) -> String {
    match time.as_secs() {
        ..60 => format!("{:.1}s", time.as_secs_f32()),
        seconds => format!("{}m {:02}s", seconds / 60, seconds % 60),
    }
}

/// "3-5, 9", for lines in ascending order.
pub fn ranges(lines: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    list(&lines.chunk_by(|one, next| one + 1 == *next).map(range).collect::<Vec<_>>(), 10)
}

/// `text` without a leading byte-order mark.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The line and column, from 1, of a byte offset in `text`.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap_or_default();
    (before.matches('\n').count() + 1, line.chars().count() + 1)
}

/// Whether a line of code has a call that can end the process.
pub fn may_exit(line: &str) -> bool {
    let code = line.split("//").next().and_then(|it| it.split('#').next()).unwrap_or_default();
    let mut unquoted = code.split(['"', '\'']).step_by(2);
    unquoted.any(|it| has_word(it, &["exit", "Exit", "SystemExit", "halt"]))
}

/// Whether a run of letters and digits in `text` is one of `words`.
pub fn has_word(text: &str, words: &[&str]) -> bool {
    text.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&word))
}

/// The names and numbers in a piece of code.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_controls_are_removed() {
        assert_eq!(plain("\x1b[31mred\x1b(B\x1b[m\x07\r\n\u{202e}é"), "red\né");
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(shorten("ééééé", 3), "éé…");
        assert_eq!(shorten("ééé", 3), "ééé");
    }

    #[test]
    fn a_long_list_says_how_much_is_left_out() {
        assert_eq!(list(&["a\nb", "c", "d"], 2), "a b, c and 1 more");
    }
}
