//! Search and replace, as forgiving as the hosts' editing tools are.

use std::borrow::Cow;
use std::ops::Range;

use greenlatch_model::event::Replacement;

use super::{line_ending, straighten};

type Finder = fn(&str, &str) -> Vec<Range<usize>>;

/// Ways to find the old text, the strictest first.
const FINDERS: [Finder; 3] = [literally, folded, by_trimmed_lines];

pub fn apply(on_disk: Option<&str>, steps: &[Replacement]) -> Option<String> {
    let mut content = Cow::Borrowed(on_disk.unwrap_or_default());
    for step in steps {
        content = Cow::Owned(replace(&content, step)?);
    }
    (!steps.is_empty()).then(|| content.into_owned())
}

fn replace(content: &str, Replacement { old, new, all }: &Replacement) -> Option<String> {
    if old.is_empty() {
        return content.trim().is_empty().then(|| new.clone());
    }
    let places = FINDERS.iter().map(|find| find(content, old)).find(|found| !found.is_empty())?;
    if places.len() > 1 && !all {
        return None;
    }
    let new = match line_ending(content) {
        "\n" => Cow::Borrowed(new.as_str()),
        ending => Cow::Owned(new.replace(ending, "\n").replace('\n', ending)),
    };
    let mut result = String::with_capacity(content.len() + new.len());
    let mut kept_from = 0;
    for place in places {
        // A match that starts at a line break takes the whole of that break.
        let kept = &content[kept_from..place.start];
        let splits_break = content[place.start..].starts_with('\n');
        result += kept.strip_suffix('\r').filter(|_| splits_break).unwrap_or(kept);
        result += &in_style_of(&content[place.clone()], old, &new);
        kept_from = place.end;
    }
    Some(result + &content[kept_from..])
}

/// Where straight quotes stood for the file's curly ones, the new text's stand for them too.
fn in_style_of<'n>(found: &str, old: &str, new: &'n str) -> Cow<'n, str> {
    let is_quote = |c: &char| matches!(straighten(*c), '"' | '\'');
    let quotes = |text: &str| text.chars().filter(is_quote).collect::<Vec<_>>();
    if found == old || quotes(old) != quotes(new) {
        return Cow::Borrowed(new);
    }
    let mut own = quotes(found).into_iter();
    new.chars().map(|c| if is_quote(&c) { own.next().unwrap_or(c) } else { c }).collect()
}

fn literally(content: &str, old: &str) -> Vec<Range<usize>> {
    content.match_indices(old).map(|(start, _)| start..start + old.len()).collect()
}

/// Whatever the line endings and the style of the quotes.
fn folded(content: &str, old: &str) -> Vec<Range<usize>> {
    let (content, origins) = fold(content);
    let found = literally(&content, &fold(old).0);
    found.into_iter().map(|place| origins[place.start]..origins[place.end]).collect()
}

/// The folded text, and for each of its bytes and its end the offset in `text`.
fn fold(text: &str) -> (String, Vec<usize>) {
    let mut folded = String::with_capacity(text.len());
    let mut origins = Vec::with_capacity(text.len() + 1);
    let mut chars = text.char_indices().peekable();
    while let Some((offset, c)) = chars.next() {
        let is_break = c == '\r' && chars.next_if(|(_, next)| *next == '\n').is_some();
        folded.push(if is_break { '\n' } else { straighten(c) });
        origins.resize(folded.len(), offset);
    }
    origins.push(text.len());
    (folded, origins)
}

/// Whole lines, whatever their indentation. OpenCode and Gemini CLI apply such an edit.
fn by_trimmed_lines(content: &str, old: &str) -> Vec<Range<usize>> {
    let wanted: Vec<_> = old.lines().map(str::trim).collect();
    let mut offset = 0;
    let lines: Vec<_> = content
        .split_inclusive('\n')
        .map(|line| {
            offset += line.len();
            (offset - line.len(), line)
        })
        .collect();
    let mut places: Vec<Range<usize>> = Vec::new();
    for window in lines.windows(wanted.len().max(1)) {
        let (start, (last_start, last)) = (window[0].0, window[window.len() - 1]);
        let is_free = places.last().is_none_or(|place| place.end <= start);
        if is_free && window.iter().map(|(_, line)| line.trim()).eq(wanted.iter().copied()) {
            let last = if old.ends_with('\n') { last } else { last.trim_end_matches(['\r', '\n']) };
            places.push(start..last_start + last.len());
        }
    }
    places
}
