//! The names by which runners know a test file with no setting. Where versions differ, only what
//! all of them find counts: a file that fits none is not refused, but must be shown to run.

use greenlatch_model::files::{name, parent};

fn stem(path: &str) -> &str {
    name(path).rsplit_once('.').map_or(name(path), |(stem, _)| stem)
}

fn lies_in(path: &str, is_it: impl Fn(&str) -> bool) -> bool {
    parent(path).split('/').any(is_it)
}

pub fn pytest(path: &str) -> bool {
    (stem(path).starts_with("test_") || stem(path).ends_with("_test"))
        && !lies_in(path, |it| it.starts_with('.') || matches!(it, "build" | "dist" | "venv"))
}

pub fn unittest(path: &str) -> bool {
    stem(path).starts_with("test") && !stem(path).contains(['-', '.'])
}

pub fn dotted(path: &str) -> bool {
    stem(path).ends_with(".test") || stem(path).ends_with(".spec")
}

pub fn jest(path: &str) -> bool {
    let is_found = dotted(path) || lies_in(path, |it| it == "__tests__");
    is_found && [".js", ".jsx", ".ts", ".tsx"].iter().any(|it| path.ends_with(it))
}

pub fn deno(path: &str) -> bool {
    stem(path) == "test" || stem(path).ends_with(".test") || stem(path).ends_with("_test")
}

pub fn mocha(path: &str) -> bool {
    parent(path) == "test" && path.ends_with("js")
}

pub fn node(path: &str) -> bool {
    stem(path).ends_with(".test") || lies_in(path, |it| it == "test")
}

pub fn go(path: &str) -> bool {
    let is_hidden = |part: &str| part.starts_with(['.', '_']) || part == "testdata";
    stem(path).ends_with("_test") && !path.split('/').any(is_hidden)
}

pub fn surefire(path: &str) -> bool {
    stem(path).starts_with("Test")
        || ["Test", "Tests", "TestCase"].iter().any(|it| stem(path).ends_with(it))
}

pub fn minitest(path: &str) -> bool {
    stem(path).starts_with("test_") || stem(path).ends_with("_test")
}
