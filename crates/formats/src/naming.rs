//! Tests' identities, made the same way for every format of a runner.

use greenlatch_model::report::{TestCase, TestState};

use super::scan::clean;

/// What vitest, bun and node:test put between a group and its test.
pub const ARROW: &str = " > ";

/// A result with no message.
pub fn case(module: &str, name: &str, full_name: &str, state: TestState) -> TestCase {
    let (module, name, full_name) = (clean(module), clean(name), clean(full_name));
    TestCase { module, name, full_name, state, message: None, flaky: false }
}

/// A result whose leaf name is what follows the last `separator` of its full name.
pub fn nested(module: &str, full_name: &str, separator: &str, state: TestState) -> TestCase {
    case(module, full_name.rsplit(separator).next().unwrap_or(full_name), full_name, state)
}

/// A path without a leading `./`.
pub fn file(path: &str) -> &str {
    path.strip_prefix("./").unwrap_or(path)
}

/// A Rust test. Its module is the target's name, which is all that cargo shows of nextest's
/// `package::kind/target`.
pub fn rust(binary: &str, path: &str, state: TestState) -> TestCase {
    let target = binary.rsplit([':', '/']).next().unwrap_or(binary).replace('-', "_");
    let modes = [" - should panic", " - compile fail", " - compile"];
    let path = modes.iter().find_map(|mode| path.strip_suffix(mode)).unwrap_or(path);
    if path.contains("(line ") {
        return case(&target, path, path, state);
    }
    nested(&target, path, "::", state)
}

/// A pytest test from its node id. Parameters can hold `::`.
pub fn pytest(id: &str, state: TestState) -> TestCase {
    let module = id.split_once("::").map_or("", |(module, _)| module);
    let parameters = id[module.len()..].find('[').map_or(id.len(), |at| module.len() + at);
    let leaf = id[..parameters].rfind("::").map_or(0, |at| at + 2);
    case(module, &id[leaf..], id, state)
}

/// The leaf of `group > test` where a title may itself hold the arrow: the longest ending that
/// `is_title` confirms, or else the last part.
pub fn arrowed_leaf(full_name: &str, is_title: impl Fn(&str) -> bool) -> &str {
    let endings = full_name.match_indices(ARROW).map(|(at, _)| &full_name[at + ARROW.len()..]);
    let confirmed = [full_name].into_iter().chain(endings).take(16).find(|it| is_title(it));
    confirmed.or_else(|| full_name.rsplit(ARROW).next()).unwrap_or(full_name)
}

/// Whether `source` holds `title` as a whole string literal.
pub fn is_quoted_in(source: &str, title: &str) -> bool {
    ['\'', '"', '`'].iter().any(|quote| source.contains(&format!("{quote}{title}{quote}")))
}

/// Whether mocha's title is a hook's, not a test's.
pub fn is_mocha_hook(title: &str) -> bool {
    let hooks = [
        "\"before all\" hook",
        "\"before each\" hook",
        "\"after all\" hook",
        "\"after each\" hook",
    ];
    hooks.iter().any(|hook| title.contains(hook)) || title == "Uncaught error outside test suite"
}

/// Whether a title is the path of a JavaScript or TypeScript file.
pub fn is_script(title: &str) -> bool {
    let extension = title.rsplit_once('.').map(|(_, extension)| extension);
    matches!(extension, Some("js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx"))
}
