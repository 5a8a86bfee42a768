//! A key that one command spelt out may be printed by a later run, after the command has put it
//! somewhere outside the project. Its digest lets us know it again without keeping it.

use greenlatch_model::report::Report;
use serde::{Deserialize, Serialize};

use super::{find, sources};
use crate::store::{self, BRIEF, Store};

const FILE: &str = "digests.json";
const MAX_KEPT: usize = 32;
/// A shorter password could be guessed from its digest.
const SHORTEST: usize = 12;

#[derive(PartialEq, Serialize, Deserialize)]
struct Digest {
    length: usize,
    key: String,
}

fn is_key(value: &str) -> bool {
    value.len() >= SHORTEST && find::is_mixed(value) && !value.contains(char::is_whitespace)
}

/// Keeps the digests of the keys in a command. If that fails, they are still masked in its own line.
pub fn remember(store: &Store, command: &str) {
    let keys = find::in_command(command).into_iter().filter(|it| is_key(it));
    let new = Vec::from_iter(keys.map(|it| Digest { length: it.len(), key: store::key(&it) }));
    let Some(Ok(locked)) = new.first().map(|_| store.lock(BRIEF)) else { return };
    let mut all: Vec<Digest> = store.read_or_default(FILE);
    all.retain(|old| !new.contains(old));
    all.extend(new);
    let _ = locked.write_unmasked(FILE, &&all[all.len().saturating_sub(MAX_KEPT)..]);
}

/// Counts the remembered keys that this report holds among the known secrets.
pub(crate) fn recall(store: &Store, report: &Report) {
    let digests: Vec<Digest> = store.read_or_default(FILE);
    if digests.is_empty() {
        return;
    }
    let of_tests = report.tests.iter().flat_map(|it| it.message.iter().chain([&it.full_name]));
    let of_errors = report.errors.iter().flat_map(|it| [&it.name, &it.message]);
    let texts = of_tests.chain(of_errors).chain(&report.unfinished);
    let found = texts.flat_map(|text| keys_in(text, &digests)).map(str::to_owned).collect();
    sources().add(found);
}

fn keys_in<'t>(text: &'t str, digests: &'t [Digest]) -> impl Iterator<Item = &'t str> {
    let is_edge = |at: usize| {
        let is_in_word = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
        !is_in_word(text.as_bytes()[..at].last()) || !is_in_word(text.as_bytes().get(at))
    };
    (0..text.len()).filter(move |at| is_edge(*at)).flat_map(move |at| {
        digests.iter().filter_map(move |digest| {
            let piece = text.get(at..at.checked_add(digest.length)?)?;
            (is_edge(at + piece.len()) && is_key(piece) && store::key(piece) == digest.key)
                .then_some(piece)
        })
    })
}
