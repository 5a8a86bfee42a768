//! Other names that a file gives to the function that defines its tests.

use super::discover::Skip;
use crate::code::parse::Source;
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word::{SkipMark, TestCall};

/// The modules that are that function themselves.
const MODULES: [&str; 3] = ["node:test", "ava", "tape"];

pub(super) fn requires_test_module(term: &Term) -> bool {
    term.is(Kind::Call) && term.text == "require" && MODULES.contains(&&*term.argument(0).text)
}

/// A name such as `t` after `import { test as t }`, or `itOnLinux` after `= isLinux ? it : it.skip`.
pub(super) struct Alias {
    pub name: String,
    /// What keeps all its tests from counting.
    pub skip: Option<Skip>,
}

pub(super) fn of(source: &Source) -> Vec<Alias> {
    let mut aliases: Vec<Alias> = Vec::new();
    let is_test_call = |word: &str| source.language.words.spells(TestCall, word);
    for item in source.root.statements() {
        let (name, value) = (&item.target().text, item.value());
        if item.is(Kind::Import) {
            let names = imported(source.quote(item), &is_test_call);
            aliases.extend(names.map(|name| Alias { name: name.to_owned(), skip: None }));
        } else if item.is(Kind::Assign) && item.target().is(Kind::Name) {
            let is_definer = |term: &Term| match term.kind {
                Kind::Name => {
                    term.spells(TestCall) || aliases.iter().any(|it| it.name == term.text)
                }
                _ => requires_test_module(term),
            };
            // A function that calls it may give a test another title, or several.
            let defines_none =
                value.all(Kind::Call).all(|it| it.text == "extend" || it.arguments().len() < 2);
            if defines_none && !value.is(Kind::Record) && value.walk().any(is_definer) {
                let skips = value.named().any(|it| !it.is(Kind::Name) && it.spells(SkipMark));
                let is_extended = value.is(Kind::Call) && value.text == "extend";
                let skip = Skip { line: item.line, is_conditional: !value.is(Kind::Member) };
                aliases.push(Alias {
                    name: name.clone(),
                    skip: (skips && !is_extended).then_some(skip),
                });
            }
        }
    }
    aliases
}

fn imported<'t>(
    statement: &'t str,
    is_test_call: &dyn Fn(&str) -> bool,
) -> impl Iterator<Item = &'t str> {
    let is_break = |c: char| c.is_whitespace() || "{},;'\"".contains(c);
    let words: Vec<_> = statement.split(is_break).filter(|word| !word.is_empty()).collect();
    let renamed =
        words.windows(3).filter(|it| is_test_call(it[0]) && it[1] == "as").map(|it| it[2]);
    let is_default = words.last().is_some_and(|it| MODULES.contains(it))
        && !statement.trim_start_matches("import").trim_start().starts_with(['{', '*']);
    Vec::from_iter(renamed.chain(words.get(1).copied().filter(|_| is_default))).into_iter()
}
