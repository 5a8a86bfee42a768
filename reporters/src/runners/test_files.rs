//! The names by which runners know a test file with no setting. Where versions differ, only what
//! all of them find counts: a file that fits none is not refused, but must be shown to run.

use std::env::consts::{ARCH, OS};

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
    // A name such as `a_js_test.go` is built only for that system or processor.
    #[rustfmt::skip]
    const TARGETS: &[&str] = &[
        "aix", "android", "darwin", "freebsd", "ios", "js", "linux", "netbsd", "openbsd", "plan9",
        "solaris", "wasip1", "windows", "386", "amd64", "arm", "arm64", "mips", "s390x", "wasm",
    ];
    let is_this_one = |target: &str| match target {
        "darwin" => OS == "macos",
        "amd64" => ARCH == "x86_64",
        "arm64" => ARCH == "aarch64",
        _ => target == OS,
    };
    let is_for_others = |name: &str| {
        name.rsplit_once('_').is_some_and(|(_, last)| TARGETS.contains(&last) && !is_this_one(last))
    };
    stem(path).strip_suffix("_test").is_some_and(|it| !is_for_others(it))
        && !path.split('/').any(is_hidden)
}

pub fn surefire(path: &str) -> bool {
    stem(path).starts_with("Test")
        || ["Test", "Tests", "TestCase"].iter().any(|it| stem(path).ends_with(it))
}

pub fn minitest(path: &str) -> bool {
    stem(path).starts_with("test_") || stem(path).ends_with("_test")
}
