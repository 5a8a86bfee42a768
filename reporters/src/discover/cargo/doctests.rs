//! Whether `cargo test` has documentation tests to run. nextest and `--all-targets` run none.

use std::path::Path;

use greenlatch_model::files;
use toml::Value;

use super::workspace::{Manifest, Workspace};
use crate::discover::{folder, mentions};

/// Whether a library in the package at `dir`, or in the workspace whose top is there, has doctests.
pub fn has_doctests(dir: &Path) -> bool {
    Workspace::around(dir).is_some_and(|(workspace, nearest)| {
        let is_meant = |member: &&Manifest| nearest == workspace.top.dir || nearest == member.dir;
        workspace.members.iter().filter(is_meant).any(in_library)
    })
}

fn in_library(package: &Manifest) -> bool {
    let library = package.get("lib", "path").and_then(Value::as_str).unwrap_or("src/lib.rs");
    let kinds = package.get("lib", "crate-type").and_then(Value::as_array);
    let links_to_rust = |kind: &Value| matches!(kind.as_str(), Some("lib" | "rlib" | "proc-macro"));
    if package.get("lib", "doctest").and_then(Value::as_bool) == Some(false)
        || kinds.is_some_and(|kinds| !kinds.iter().any(links_to_rust))
        || !package.dir.join(library).is_file()
    {
        return false;
    }
    let is_program = |path: &str| path == "src/main.rs" || path.starts_with("src/bin/");
    mentions::sources(&package.dir, files::parent(library))
        .filter(|(path, _)| path.ends_with(".rs") && !is_program(path))
        .any(|(path, text)| {
            in_source(&text) || in_included(&package.dir.join(files::parent(&path)), &text)
        })
}

/// Whether a file's doc comments hold an example that rustdoc compiles.
pub(super) fn in_source(text: &str) -> bool {
    let mut in_block = false;
    in_markdown(text.lines().map(|line| {
        let code = line.trim_start();
        let opened = code.strip_prefix("/**").or_else(|| code.strip_prefix("/*!"));
        let doc = if in_block || opened.is_some() {
            in_block = !line.contains("*/");
            opened.or_else(|| code.strip_prefix('*')).or(Some(line))
        } else {
            let outer = code.strip_prefix("///").filter(|doc| !doc.starts_with('/'));
            outer.or_else(|| code.strip_prefix("//!"))
        };
        doc.map_or("", |doc| doc.strip_prefix(' ').unwrap_or(doc))
    }))
}

/// Whether `#[doc = include_str!(...)]` brings in an example. One that can't be read may.
fn in_included(dir: &Path, text: &str) -> bool {
    let is_include = |line: &&str| {
        let code = line.split_whitespace().collect::<String>();
        !code.starts_with("//") && code.contains("doc=include_str!")
    };
    text.lines().filter(is_include).any(|line| {
        let included = mentions::literals(line).find_map(|path| folder::read(&dir.join(path)));
        included.is_none_or(|markdown| in_markdown(markdown.lines()))
    })
}

fn in_markdown<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let (mut in_fence, mut in_list, mut after_blank) = (false, false, true);
    for line in lines {
        let text = line.trim();
        if text.starts_with("```") || text.starts_with("~~~") {
            if !in_fence && is_compiled(text.trim_start_matches(['`', '~'])) {
                return true;
            }
            in_fence = !in_fence;
        } else if !in_fence && !text.is_empty() {
            if after_blank && !in_list && line.starts_with("    ") {
                return true;
            }
            let marker = text.trim_start_matches(|c: char| c.is_ascii_digit());
            let starts_item = ["- ", "* ", ". "].iter().any(|mark| marker.starts_with(mark));
            in_list = starts_item || (in_list && (line.starts_with(' ') || !after_blank));
        }
        after_blank = text.is_empty();
    }
    false
}

/// Whether the words after an opening fence mark Rust code that is not ignored.
fn is_compiled(info: &str) -> bool {
    const ATTRIBUTES: [&str; 6] =
        ["should_panic", "no_run", "compile_fail", "test_harness", "edition", "ignore-"];
    let words: Vec<_> = info.split([',', ' ', '\t']).filter(|word| !word.is_empty()).collect();
    let is_attribute = |word: &&str| ATTRIBUTES.iter().any(|known| word.starts_with(known));
    !words.contains(&"ignore")
        && (words.contains(&"rust") || words.first().is_none_or(is_attribute))
}
