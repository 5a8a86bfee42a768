//! `deno test`, and the tasks in `deno.json`.

use std::path::Path;

use greenlatch_model::config::Suite;
use serde_json::Value;

use super::configs::Configs;
use super::flags::{Effect, Flag, Flags};
use super::picking::Picking;
use super::selection::{Operands, Selection};
use super::{Clues, Excerpt, Output, Runner, owned};
use crate::folder;

pub const MANIFESTS: &[&str] = &["deno.json", "deno.jsonc"];

pub static RUNNER: Runner = Runner {
    name: "deno",
    commands: &["deno test"],
    discover,
    configs: Configs {
        files: MANIFESTS,
        holds: |_, setting| setting.keys.first().is_some_and(|it| it == "test" || it == "exclude"),
        excluding: &["exclude"],
        including: &["include"],
        ..Configs::NONE
    },
    flags: FLAGS,
    operands: Operands::Paths(|_| owned(&["."])),
    harmless_variables: &["DENO_DIR", "DENO_INSTALL*", "DENO_NO_UPDATE_CHECK", "DENO_NO_PROMPT"],
    refine,
    output: Output { console: &["deno", "tap"], doubt, ..Output::PLAIN },
    picking: Picking::BY_FILE,
    finds: super::test_files::deno,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-q", "--quiet", "--parallel", "--shuffle", "--reporter=", "--junit-path=",
        "--hide-stacktraces", "--trace-leaks", "--coverage", "--coverage-raw-data-only", "--clean",
        "--permit-no-files", "--repeats=", "-u", "--update-snapshots", "-r", "--reload",
        "--cached-only", "--no-prompt", "-L=", "--log-level=",
    ],
    filters: &["--filter=", "--ignore", "--shard=", "--changed", "--related="],
    stricter: &[
        "--doc", "--sanitize-ops", "--sanitize-resources", "--coverage-threshold=", "--check",
        "--frozen", "--frozen-lockfile",
    ],
    laxer: &["--retry="],
    settings: &[
        "-c=", "--config=", "--import-map=", "--preload=", "--require=", "--conditions=",
        "--location=", "--seed=", "--cert=", "--ext=",
    ],
    fail_fast: &["--fail-fast"],
    idle: &["--no-run", "-h"],
    watch: &["--watch"],
};

/// What `-A` allows, each with its short flag.
const PERMISSIONS: [[&str; 2]; 8] = [
    ["--allow-read", "-R"],
    ["--allow-write", "-W"],
    ["--allow-net", "-N"],
    ["--allow-env", "-E"],
    ["--allow-sys", "-S"],
    ["--allow-import", "-I"],
    ["--allow-run", ""],
    ["--allow-ffi", ""],
];

/// A test can fail for want of a permission, so one more makes a run laxer, and one less does not.
fn refine(selection: &mut Selection) {
    let allows_all = selection.has(&["-A", "--allow-all"]);
    selection.take(&["-A", "--allow-all"]);
    for names @ [long, _] in PERMISSIONS {
        for flag in selection.flags.iter_mut().filter(|flag| flag.is(&names)) {
            (flag.name, flag.effect) = (long.to_owned(), Effect::Laxer);
        }
        selection.flags.extend(allows_all.then(|| Flag::implied(long, Effect::Laxer)));
    }
}

fn doubt(excerpt: &Excerpt) -> Option<&'static str> {
    if excerpt.cut && !excerpt.report.names_passes() && !excerpt.text.contains(" ... ") {
        return Some("deno's summary alone does not show that every file ran to its end");
    }
    excerpt.with_coverage.then_some("only the exit status tells of a missed coverage threshold")
}

fn discover(clues: &Clues) -> Option<Suite> {
    let manifest = clues.folder.read_all(|name| MANIFESTS.contains(&name));
    let has_task = match serde_json::from_str::<Value>(&manifest) {
        Ok(manifest) => !manifest["tasks"]["test"].is_null(),
        // It has comments. The key `test` outside the tasks holds an object.
        Err(_) => manifest.split("\"test\":").skip(1).any(|it| it.trim_start().starts_with('"')),
    };
    let watches = task(&clues.folder.path(""), "test").is_some_and(|it| it.contains("--watch"));
    let command = if has_task && !watches { "deno task test" } else { "deno test -A" };
    let is_used = clues.folder.has_any(MANIFESTS) || clues.tests_mention("Deno.test");
    is_used.then(|| Suite::new("deno", command))
}

/// The line of a task in `dir`, unless it needs other tasks.
pub fn task(dir: &Path, name: &str) -> Option<String> {
    let text = MANIFESTS.iter().find_map(|file| folder::read(&dir.join(file)))?;
    let manifest: Value = serde_json::from_str(&text).ok()?;
    let task = &manifest["tasks"][name];
    let line = task.as_str().or(task["command"].as_str());
    line.filter(|_| task["dependencies"].is_null()).map(String::from)
}
