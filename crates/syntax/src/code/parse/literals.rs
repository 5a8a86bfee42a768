//! One spelling for numbers and strings.

use super::parts::Parts;
use crate::code::term::{Kind, Term};

/// One spelling for each value, whatever its separators, base and suffix.
pub fn number(written: &str) -> String {
    let digits = written.replace('_', "").to_ascii_lowercase();
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = digits.strip_prefix(prefix) {
            let end = digits.find(|c: char| !c.is_digit(radix)).unwrap_or(digits.len());
            let value = u128::from_str_radix(&digits[..end], radix);
            return value.map_or_else(|_| written.to_owned(), |value| value.to_string());
        }
    }
    let plain = digits.split(|c: char| c.is_alphabetic() && c != 'e').next().unwrap_or_default();
    match (plain.parse::<u128>(), plain.parse::<f64>()) {
        (Ok(whole), _) => whole.to_string(),
        (_, Ok(real)) => real.to_string(),
        _ => digits,
    }
}

pub fn text(parts: &mut Parts) -> Term {
    if parts.items.is_empty() {
        let is_quoted = parts.kind == "string" || parts.source.ends_with(['"', '`']);
        let is_bare = parts.kind.ends_with("_symbol") || !is_quoted;
        let content = parts.source.trim_start_matches(':');
        let content =
            content.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(content);
        let content = if content == "\\'" { "'" } else { content };
        return parts.leaf(Kind::Text, if is_bare { content } else { "" });
    }
    let mut pieces: Vec<Term> = Vec::new();
    // An interpolation with a style is a list of the two.
    let spread = |piece: Term| if piece.is(Kind::List) { piece.children } else { vec![piece] };
    for piece in parts.rest().into_iter().flat_map(spread) {
        match pieces.last_mut() {
            Some(last) if last.is(Kind::Text) && piece.is(Kind::Text) => last.text += &piece.text,
            _ => pieces.push(piece),
        }
    }
    match pieces.as_slice() {
        [only] if only.is(Kind::Text) => parts.leaf(Kind::Text, &only.text),
        _ => parts.term(Kind::Template, "", pieces),
    }
}

/// A piece of a string, whichever quotes are around it and whatever the case of its hex escapes.
pub fn fragment(parts: &Parts) -> Term {
    if matches!(parts.kind, "format_specifier" | "type_conversion") {
        return parts.term(Kind::Text, format_style(parts.source), Vec::new());
    }
    let mut content = parts.source.replace("\\'", "'").replace("\\\"", "\"");
    for (escape, digits) in [("\\x", 2), ("\\u", 4)] {
        let starts: Vec<usize> = content.match_indices(escape).map(|(at, _)| at + 2).collect();
        for start in starts {
            content.get_mut(start..start + digits).map(str::make_ascii_lowercase);
        }
    }
    if parts.kind == "string_content" {
        content = content.replace("{{", "{").replace("}}", "}");
    }
    parts.leaf(Kind::Text, &content)
}

/// What `%02d`, `{:02}` and their like have in common; empty for the plain style.
pub fn format_style(written: &str) -> &str {
    written.trim_start_matches([':', '!']).trim_end_matches(['s', 'd', 'v', 'i'])
}
