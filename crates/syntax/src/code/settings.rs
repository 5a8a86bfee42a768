//! A config file that is code, as a flat list of settings.

use greenlatch_model::syntax::Setting;

use super::parse::Source;
use super::term::{Kind, Term};

/// The values in the file, under the names that lead to them; `None` if it can't be parsed. Code
/// that skips tests, and takes no option to run them, is a value under [`Setting::HOOK`].
pub fn settings(path: &str, text: &str) -> Option<Vec<Setting>> {
    let mut found = Vec::new();
    collect(&Source::parse(path, text)?.root, &[], &mut found);
    found.retain(|setting| setting.key() != Setting::HOOK || !text.contains("getoption"));
    Some(found)
}

fn collect(term: &Term, keys: &[String], found: &mut Vec<Setting>) {
    let under = |key: &str| [keys, &[key.to_owned()]].concat();
    let value = || term.text.trim().to_owned();
    let (keys, inner) = match term.kind {
        Kind::Pair | Kind::Assign => (under(&term.key().text), std::slice::from_ref(term.value())),
        Kind::Call if matches!(&*term.text, "append" | "extend" | "push") => {
            (under(&term.receiver().text), term.arguments())
        }
        Kind::Function => (under(&term.text), &term.children[..]),
        Kind::Text | Kind::Literal if value().is_empty() => return,
        Kind::Text | Kind::Literal => {
            return found.push(Setting { keys: keys.to_vec(), value: value() });
        }
        _ => {
            if matches!(&*term.text, "skip" | "xfail" | "pytest_deselected") {
                found.push(Setting { keys: under(Setting::HOOK), value: value() });
            }
            (keys.to_vec(), &term.children[..])
        }
    };
    inner.iter().for_each(|term| collect(term, &keys, found));
}
