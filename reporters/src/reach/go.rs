//! What Go's caches don't see, and where its workspace leads.
//!
//! A package's pass is kept until its binary changes, or a file of the module that it opened while
//! its tests ran. That leaves out what `TestMain` and initialisers read, files outside the module,
//! and all that a child process uses.

use std::path::Path;
use std::time::Duration;

use greenlatch_model::config::Suite;
use greenlatch_model::report::OtherCode;
use greenlatch_model::text::one_line;
use greenlatch_model::{RelPath, files};

use crate::folder;
use crate::launch::capture;
use crate::runners::go::module_name;
use crate::runners::resolve;

const STARTERS: [&str; 4] = ["\"os/exec\"", "/gexec\"", "/icmd\"", "/testscript\""];
/// cgo's builds are kept under the value of this variable, and not under their headers' content.
pub const HEADER_FLAGS: &str = "CGO_CPPFLAGS";

/// Whether the Go file at `path` is a test or its helper, and may start the project's programs.
pub fn starts_programs(path: &str, text: impl FnOnce() -> Option<String>) -> bool {
    ["test", "e2e"].iter().any(|word| path.contains(word))
        && text().is_some_and(|text| STARTERS.iter().any(|name| text.contains(name)))
}

/// Has the next `go test` run each package again. What was compiled is kept.
pub fn forget_passes(dir: &Path) {
    // Neither a `go.mod` nor the session may have it fetch a toolchain, or take flags for tests.
    let env = [("GOTOOLCHAIN", "local"), ("GOFLAGS", "")];
    let _ = capture("go clean -testcache", dir, "", &env, Duration::from_secs(10));
}

/// A module of the checkout that the suite's `go.work` takes from a folder outside it.
pub fn other_code<Paths: Iterator<Item = RelPath>>(
    root: &Path,
    suite: &Suite,
    paths: impl FnOnce() -> Paths,
) -> Option<OtherCode> {
    let dir = resolve(root, &suite.dir);
    let mut above = dir.ancestors().take_while(|it| it.starts_with(root));
    let (top, text) = above.find_map(|it| Some((it, folder::read(&it.join("go.work"))?)))?;
    let name_in = |manifest: &Path| Some(module_name(&folder::read(manifest)?)?.to_owned());
    let words =
        text.lines().filter_map(|line| line.split("//").next()).flat_map(str::split_whitespace);
    let outside =
        words.map(|word| resolve(top, word.trim_matches('"'))).filter(|it| !it.starts_with(root));
    let theirs: Vec<_> = outside.filter_map(|it| name_in(&it.join("go.mod"))).collect();
    theirs.first()?;
    let mut own =
        paths().filter(|it| files::name(it) == "go.mod").filter_map(|it| name_in(&root.join(&it)));
    own.find(|name| theirs.contains(name))
        .map(|name| OtherCode::Replaced { module: one_line(&name, 120) })
}
