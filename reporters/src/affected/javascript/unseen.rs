//! The ways in which a file runs code that its runner's related tests do not follow.

use crate::affected::Ecosystem;

/// Ways to run code that is not imported, or is imported as something else.
#[rustfmt::skip]
const STARTS: &[&str] = &[
    "child_process", "execa", "tinyexec", "cross-spawn", "Worker(", "\"vm\"", "'vm'", "node:vm",
    "createRequire", "?raw", "?worker", "?sharedworker",
];
const LOADS: &[&str] = &["import(", "require(", "requireActual(", "importActual("];

/// The names that the text imports by way of a constant, which only vitest can tell the meaning of.
/// `None` if it may run any code.
pub(super) fn constant_imports(text: &str, ecosystem: Ecosystem) -> Option<Vec<&str>> {
    (!STARTS.iter().any(|sign| text.contains(sign))).then_some(())?;
    let mut names = Vec::new();
    for call in LOADS {
        let is_followed = ecosystem == Ecosystem::Jest || *call == "import(";
        for rest in text.split(*call).skip(1) {
            match literal(rest).filter(|(_, after)| after.trim_start().starts_with([')', ','])) {
                Some((name, _)) if is_followed || !name.starts_with(['.', '@', '#', '~']) => {}
                None if is_followed && ecosystem == Ecosystem::Vitest => {
                    names.push(constant(text, sole_argument(rest)?)?);
                }
                _ => return None,
            }
        }
    }
    Some(names)
}

/// The string with which `code` begins, and the code after it.
fn literal(code: &str) -> Option<(&str, &str)> {
    let code = code.trim_start();
    let quote = code.chars().next().filter(|it| matches!(it, '"' | '\''))?;
    code[1..].split_once(quote).filter(|(text, _)| !text.contains('\\'))
}

fn is_in_a_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

/// The variable that is all that a call is given.
fn sole_argument(arguments: &str) -> Option<&str> {
    let own = arguments.trim_start();
    let own = own.strip_prefix("/* @vite-ignore */").unwrap_or(own);
    let name = own.split_once(')')?.0.trim();
    (!name.is_empty() && name.chars().all(is_in_a_name)).then_some(name)
}

/// The string that a variable stands for, if the text has it only in one `const` and in imports.
fn constant<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let imported = text.split("import(").skip(1).filter(|it| sole_argument(it) == Some(name));
    let mentions = text.split(|it| !is_in_a_name(it)).filter(|word| *word == name);
    (mentions.count() == imported.count() + 1).then_some(())?;
    let (value, after) = literal(text.split_once(&format!("const {name} ="))?.1)?;
    // With no semicolon, the next line may carry the expression on.
    let next = after.trim_start();
    let starts_a_statement = after[..after.len() - next.len()].contains('\n')
        && (next.starts_with(is_in_a_name) || next.starts_with('}'));
    (next.starts_with(';') || starts_a_statement).then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_that_is_spelled_out_is_followed() {
        for (text, by_jest, by_vitest) in [
            ("import a from './a'; await import('./b')", true, true),
            ("require( \"./a\" )", true, false),
            ("require('path')", true, true),
            ("require('./' + name)", false, false),
            ("import(`./${name}.js`)", false, false),
            ("vi.importActual('./a')", true, false),
            ("import text from './a.js?raw'", false, false),
        ] {
            let follows = |ecosystem| constant_imports(text, ecosystem) == Some(Vec::new());
            assert_eq!(
                (follows(Ecosystem::Jest), follows(Ecosystem::Vitest)),
                (by_jest, by_vitest),
                "{text}"
            );
        }
    }

    #[test]
    fn a_constant_stands_for_its_string_only_if_nothing_else_has_its_name() {
        for (text, expected) in [
            ("const edge = 'cloud:env'; import(edge)", Some("cloud:env")),
            ("const edge = \"a\"\r\n\r\nawait import(/* @vite-ignore */ edge)", Some("a")),
            ("let edge = 'a'; import(edge)", None),
            ("const edge = 'a' + b; import(edge)", None),
            ("const edge = 'a'\n  + b; import(edge)", None),
            ("const edge = 'a'\n  // and\n  + b; import(edge)", None),
            ("const edge = 'a'; import(edge + b)", None),
            ("const edge = 'a'; const load = (edge) => import(edge)", None),
            ("const edge = 'a'; require(edge)", None),
            ("import { edge } from './a'; import(edge)", None),
        ] {
            assert_eq!(
                constant_imports(text, Ecosystem::Vitest),
                expected.map(|it| vec![it]),
                "{text}"
            );
            assert_eq!(constant_imports(text, Ecosystem::Jest), None, "{text}");
        }
    }
}
