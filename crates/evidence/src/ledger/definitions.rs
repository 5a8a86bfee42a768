//! Which names a text defines, and whether a deletion has left a use of one behind. It goes by lines,
//! so it serves any language.

use std::collections::HashSet;
use std::path::Path;

use bstr::ByteSlice;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKind;
use greenlatch_model::text::words;

use super::analysis::MAX_COMPARED;
use crate::{Checkout, git};

const DEFINERS: [&str; 5] = ["def", "class", "function", "fn", "func"];

impl Checkout {
    /// Whether the source still uses a name that this change took from it. That is a break, and no
    /// removed feature.
    pub(super) fn leaves_a_use(&self, change: &FileChange) -> bool {
        let [before, after] = change.sides();
        let lost = &defined_in(before) - &defined_in(after);
        let uses = |text: &str, name: &str| code_lines(text).flat_map(words).any(|it| it == name);
        if lost.is_empty() {
            return false;
        } else if lost.iter().any(|name| uses(after, name)) {
            return true;
        }
        let module = Path::new(&change.path).file_stem().unwrap_or_default().to_string_lossy();
        let search = ["grep", "-lzwF", "--untracked", "-e", &module];
        let paths = git::paths(&self.root, &search).into_iter().flatten();
        let users = paths.filter(|path| self.kinds.of(path) == FileKind::Source).take(MAX_COMPARED);
        let takes_one = |line: &str| {
            let is_by_module = |name: &str| line.contains(&format!("{module}.{name}("));
            (is_import(line) && uses(line, &module) && words(line).any(|it| lost.contains(it)))
                || lost.iter().any(|name| is_by_module(name))
        };
        users.filter_map(|path| self.text(&path)).any(|text| code_lines(&text).any(takes_one))
    }

    /// Whether the change defines anew what the file had at `commit`, and had lost since.
    pub(super) fn brings_code_back(&self, change: &FileChange, commit: &str) -> bool {
        let [before, after] = change.sides();
        let gained = &defined_in(after) - &defined_in(before);
        self.kinds.of(&change.path) == FileKind::Source
            && !gained.is_empty()
            && git::content(&self.root, commit, &change.path)
                .is_some_and(|old| !defined_in(&old.to_str_lossy()).is_disjoint(&gained))
    }
}

/// The lines that have a word, and don't begin as a comment does.
pub(super) fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| {
        ["# ", "//", "/*", "* ", "\"\"\""].iter().any(|mark| line.trim_start().starts_with(mark))
    };
    text.lines().filter(move |line| line.contains(char::is_alphanumeric) && !is_comment(line))
}

fn is_import(line: &str) -> bool {
    matches!(words(line).next(), Some("import" | "from")) || line.contains("require(")
}

/// Its functions and classes, and what its top level imports or assigns to.
fn defined_in(text: &str) -> HashSet<&str> {
    let mut names = HashSet::new();
    for line in code_lines(text) {
        let head = line.split(['(', '=', ':', '"', '\'']).next().unwrap_or_default();
        if let Some(name) = words(head).skip_while(|it| !DEFINERS.contains(it)).nth(1) {
            names.insert(name);
        } else if line.starts_with(char::is_whitespace) {
            continue;
        } else if is_import(line) && !line.contains('=') {
            let taken = words(head).skip_while(|it| *it != "import");
            names.extend(taken.filter(|it| !matches!(*it, "import" | "from" | "as" | "type")));
        } else if line.contains(" = ") && !head.contains(['.', '[']) {
            names.extend(words(head).last());
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_by_their_lines() {
        for (line, expected) in [
            ("    async def tip(total):", &["tip"][..]),
            ("export function tip(total) {", &["tip"]),
            ("from math import floor, ceil", &["ceil", "floor"]),
            ("import { tip } from './fare'", &["tip"]),
            ("const fs = require('fs')", &["fs"]),
            ("RATE: int = 2", &["RATE"]),
            ("    total = 2", &[]),
            ("HOOKS[name] = tip", &[]),
            ("# def tip(total):", &[]),
            ("    print('a class apart')", &[]),
        ] {
            assert_eq!(defined_in(line), HashSet::from_iter(expected.iter().copied()), "{line}");
        }
    }
}
