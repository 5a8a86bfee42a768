//! The words inside a name.

/// Whether a new part of a camelCase name begins at byte `at`.
pub(super) fn is_hump(text: &str, at: usize) -> bool {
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
