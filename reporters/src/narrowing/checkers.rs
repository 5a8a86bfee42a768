//! Edits that have a linter or a type checker find less, in its config or in the test script.
//! They matter only to a suite that starts that checker.

use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::globs::{Globs, is_within};
use greenlatch_model::syntax::{Setting, TestChange, TestChangeKind};
use greenlatch_model::text::has_word;
use greenlatch_model::tooling::Checker;

use super::leniency::{plain, shown};
use super::placed;
use super::scripts::Script;
use crate::settings;

/// Keys that check less when they are false, in small letters and with no dashes.
#[rustfmt::skip]
const CHECKING: &[&str] = &[
    "strict", "strictnullchecks", "noimplicitany", "checkjs", "nounusedlocals", "nounusedparameters",
    "nouncheckedindexedaccess", "disallowuntypeddefs", "checkuntypeddefs", "warnreturnany",
];
/// Keys that do so with any other value.
#[rustfmt::skip]
const WAIVING: &[&str] = &[
    "nocheck", "ignoreerrors", "ignore", "extendignore", "perfileignores", "extendperfileignores",
    "disable", "disableerrorcode",
];
const SELECTING: &[&str] = &["select", "extendselect", "enable"];
const EXCLUDING: &[&str] = &["exclude", "extendexclude", "ignores", "ignorepatterns"];
/// Keys above those that give each rule a level.
const RULES: &[&str] = &["rules", "lints"];
const LAX_LEVELS: &[&str] = &["off", "0", "warn", "allow"];
const LAX_FLAGS: &[&str] =
    &["--exit-zero", "--ignore", "--extend-ignore", "--disable", "--ignore-pattern", "-A"];
const STRICT_FLAGS: &[&str] = &["--max-warnings", "--strict", "-D", "-Dwarnings"];

/// What the changed `configs` do of that kind. A setting may have moved between them.
pub fn eased(
    configs: &[&FileChange],
    changes: &[FileChange],
    kinds: &FileKinds,
) -> Vec<TestChange> {
    let parsed: Vec<_> = configs.iter().filter_map(|it| Some((*it, read(it)?))).collect();
    let [old, new] = [0, 1].map(|side| {
        let all = parsed.iter().flat_map(|(change, sides)| {
            sides[side].iter().filter_map(|it| Some((Checker::of(&change.path, it)?, it)))
        });
        all.collect::<Vec<_>>()
    });
    let has = |side: &[(&Checker, &Setting)], checker: &Checker, one: &Setting| {
        side.iter()
            .any(|(own, it)| *own == checker && (it.key(), &it.value) == (one.key(), &one.value))
    };
    let mut found = Vec::new();
    for (change, [before, after]) in &parsed {
        let mut report = |checker, anchor: &str, how: String| {
            found.push(placed(change, anchor, TestChangeKind::EasesChecker { checker, how }));
        };
        let owned = |one| Some((Checker::of(&change.path, one)?, one));
        for (checker, one) in after.iter().filter_map(owned) {
            // A first config may leave off what was off anyway.
            let was_set_up = change.before.is_some() || old.iter().any(|(it, _)| *it == checker);
            let is_lax = || waives(one, &old) || hides_source(change, one, changes, kinds);
            let is_news = was_set_up || is_under(one, WAIVING);
            if is_news && !has(&old, checker, one) && is_lax() {
                report(checker, &one.value, format!("with `{}`", shown(one)));
            }
        }
        for (checker, one) in before.iter().filter_map(owned) {
            let own = new.iter().filter(|(it, _)| *it == checker).map(|(_, it)| *it);
            if change.after.is_some() && is_lost(one, own) {
                report(checker, one.key(), format!("without `{}`", shown(one)));
            }
        }
        let [was, is] = [before, after].map(|it| Script::of(&change.path, it).checks);
        for line in is.iter().filter(|it| !was.contains(it)) {
            if let Some((checker, flag, how)) = eased_call(line, &was) {
                report(checker, flag, how);
            }
        }
    }
    found
}

fn read(change: &FileChange) -> Option<[Vec<Setting>; 2]> {
    let [before, after] = change.sides().map(|text| settings::read_nested(&change.path, text));
    Some([before?, after?])
}

fn is_under(one: &Setting, names: &[&str]) -> bool {
    one.keys.iter().any(|it| names.contains(&&*plain(it)))
}

fn waives(one: &Setting, old: &[(&Checker, &Setting)]) -> bool {
    let (key, value) = (plain(one.key()), one.value.to_lowercase());
    let earlier = old.iter().find(|(_, it)| it.keys == one.keys).map(|(_, it)| &it.value);
    let number = |text: &str| text.parse::<u32>().ok();
    let is_raised = (key.starts_with("max") || key == "linelength")
        && earlier.is_some_and(|was| number(was) < number(&value));
    // A warning of a rule that was not named before is a new check.
    let is_lax_level = LAX_LEVELS.contains(&&*value) && (value != "warn" || earlier.is_some());
    match &*value {
        "false" => CHECKING.contains(&&*key),
        _ => is_under(one, WAIVING) || is_raised || (is_under(one, RULES) && is_lax_level),
    }
}

/// Whether it was a check, and none of the checker's settings can stand for it now.
fn is_lost<'s>(one: &Setting, mut now: impl Iterator<Item = &'s Setting>) -> bool {
    let selects = |it: &Setting| SELECTING.contains(&&*plain(it.key()));
    if selects(one) {
        return !now
            .any(|it| selects(it) && (one.value.starts_with(&it.value) || it.value == "ALL"));
    }
    let is_check = match &*one.value.to_lowercase() {
        "true" => one.key() == "strict",
        "error" | "deny" => is_under(one, RULES),
        _ => false,
    };
    is_check && !now.any(|it| it.key() == one.key() || it.key() == "extends")
}

/// Whether it has the checker pass over source that has changed.
fn hides_source(
    config: &FileChange,
    one: &Setting,
    changes: &[FileChange],
    kinds: &FileKinds,
) -> bool {
    let pattern = one.value.trim_start_matches("./").trim_end_matches('/');
    let is_hidden = |path: &str| {
        let inside = path.strip_prefix(files::parent(&config.path)).unwrap_or(path);
        let inside = inside.trim_start_matches('/');
        kinds.of(path) == FileKind::Source
            && !kinds.is_exempt(path)
            && (is_within(inside, pattern) || Globs::new(&[pattern]).matches(inside))
    };
    EXCLUDING.contains(&&*plain(one.key())) && changes.iter().any(|it| is_hidden(&it.path))
}

/// The flag by which a script's call of a checker is laxer than the one that it replaces.
fn eased_call(line: &str, old: &[String]) -> Option<(&'static Checker, &'static str, String)> {
    let checker = Checker::ALL.iter().find(|it| has_word(line, it.programs))?;
    let was: Vec<_> = old.iter().filter(|it| has_word(it, checker.programs)).collect();
    let has = |line: &str, flag: &str| line.split([' ', '=']).any(|word| word == flag);
    let had = |flag: &str| was.iter().any(|it| has(it, flag));
    let gained = LAX_FLAGS.iter().find(|it| has(line, it) && !had(it) && !was.is_empty());
    let lost = STRICT_FLAGS.iter().find(|it| was.len() == 1 && had(it) && !has(line, it));
    let gained = gained.map(|flag| (checker, *flag, format!("with `{flag}`")));
    let is_place = |word: &str| word.contains(['/', '.']) || word == "src";
    let is_narrowed =
        was.len() == 1 && had(".") && !has(line, ".") && line.split(' ').skip(1).any(is_place);
    let lost = lost.or(is_narrowed.then_some(&"."));
    gained.or(lost.map(|flag| (checker, checker.programs[0], format!("without `{flag}`"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checker_that_finds_less_is_told_from_one_that_is_only_set_up_otherwise() {
        let ruff = "[tool.ruff]\nline-length = 88\n[tool.ruff.lint]\nselect = ['E', 'F4']\n";
        let eslint = "export default [{ ignores: ['dist'], rules: { eqeqeq: 'error' } }];\n";
        let tsc = r#"{"compilerOptions": {"strict": true}, "exclude": ["dist"]}"#;
        let go = "linters:\n  enable:\n    - errcheck\n    - govet\n";
        let script = r#"{"scripts": {"test": "eslint --max-warnings 0 . && jest"}}"#;
        for (path, text, old, new, expected) in [
            ("pyproject.toml", ruff, "select", "ignore = ['E501']\nselect", "ignore = E501"),
            ("pyproject.toml", ruff, "select", "per-file-ignores.a = ['E']\nselect", "a = E"),
            ("pyproject.toml", ruff, ", 'F4'", "", "without `select = F4`"),
            ("pyproject.toml", ruff, "88", "200", "line-length = 200"),
            ("pyproject.toml", ruff, "88", "80", ""),
            ("pyproject.toml", ruff, "'F4'", "'F', 'I'", ""),
            ("pyproject.toml", ruff, "88", "88\n[tool.other]\nstrict = false\nignore = 1", ""),
            ("mypy.ini", "[mypy]\n", "\n", "\ndisable_error_code = misc\n", "misc"),
            ("mypy.ini", "[mypy]\n", "\n", "\n[mypy-a]\nignore_missing_imports = True\n", ""),
            (".flake8", "[flake8]\nignore = E1\n", "E1", "E1,F401", "ignore = F401"),
            ("eslint.config.js", eslint, "'error'", "'off'", "eqeqeq = off"),
            ("eslint.config.js", eslint, "eqeqeq: 'error'", "", "without `eqeqeq = error`"),
            ("eslint.config.js", eslint, "'dist'", "'dist', 'src/a.ts'", "ignores = src/a.ts"),
            ("eslint.config.js", eslint, "'dist'", "'dist', 'coverage'", ""),
            ("eslint.config.js", eslint, "'error'", "'error', curly: 'warn'", ""),
            ("tsconfig.json", tsc, "true", "false", "strict = false"),
            ("tsconfig.json", tsc, r#""strict": true"#, "", "without `strict = true`"),
            ("tsconfig.json", tsc, "dist", "src", "exclude = src"),
            ("tsconfig.json", tsc, "dist", "src/**/*.test.ts", ""),
            (".golangci.yml", go, "    - govet\n", "", "without `enable = govet`"),
            (".golangci.yml", go, "govet", "govet\n    - revive", ""),
            ("Cargo.toml", "[lints.clippy]\n", "\n", "\nall = 'allow'\n", "all = allow"),
            ("package.json", script, "--max-warnings 0 ", "", "without `--max-warnings`"),
            ("package.json", script, " . ", " --cache . ", ""),
            ("package.json", script, " . ", " src ", "without `.`"),
            ("package.json", script, " . ", " ", ""),
            ("Makefile", "test:\n\truff check .\n", " .", " --exit-zero .", "--exit-zero"),
        ] {
            let change = |path: &str, before: &str, after: &str| FileChange {
                path: path.into(),
                before: Some(before.into()),
                after: Some(after.into()),
            };
            let config = change(path, text, &text.replacen(old, new, 1));
            let found = eased(&[&config], &[change("src/a.ts", "", "a")], &FileKinds::default());
            let found: Vec<_> = found.iter().map(TestChange::what).collect();
            assert_eq!(found.len(), usize::from(!expected.is_empty()), "{config:?}: {found:?}");
            assert!(found.concat().contains(expected), "{config:?}: {found:?}");
        }
    }
}
