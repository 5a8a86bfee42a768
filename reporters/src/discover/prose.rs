//! Prose is inert by default. This finds the prose that code embeds or a test reads.

use std::path::Path;

use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::globs::{Globs, is_within};

use super::{Part, mentions};

/// `!glob`s for the inert files that the file at `path` makes into inputs.
pub fn read_by(root: &Path, parts: &[Part], path: &str, text: &str) -> Vec<String> {
    const EMBEDS: [&str; 5] = ["include_str!", "include_bytes!", "doctest!", "import ", "require("];
    const READS: [&str; 6] = ["read", "Read", "open", "Open", "testfile", "__file__"];
    let kinds = FileKinds::default();
    let is_test = kinds.of(path) == FileKind::Test;
    let holders = parts.iter().map(|part| part.dir.as_str()).filter(|dir| is_within(path, dir));
    let bases: Vec<_> = [files::parent(path)].into_iter().chain(holders).collect();
    let is_prose = |file: &String| {
        kinds.is_inert(file)
            && !file.split('/').any(|part| part.starts_with('.') || part == "node_modules")
            && !matches!(files::extension(file).as_str(), "toml" | "xml" | "json")
            && root.join(file).is_file()
    };
    let mut globs = doctest_globs(path, text);
    let mut is_open = false;
    for line in text.lines() {
        let reads = is_open
            || EMBEDS.iter().any(|word| line.contains(word))
            || (is_test && READS.iter().any(|word| line.contains(word)));
        // A formatter may put the argument on a later line.
        is_open = reads && line.trim_end().ends_with(['(', ',']);
        if let Some(patterns) = line.strip_prefix("//go:embed ") {
            globs.extend(patterns.split_whitespace().filter_map(|pattern| {
                let embedded = mentions::resolve(bases[0], pattern.trim_start_matches("all:"))?;
                kinds.is_inert(&embedded).then(|| format!("!/{embedded}"))
            }));
        }
        for literal in mentions::literals(line).filter(|_| reads) {
            let literal = literal.trim_start_matches('/');
            let mut places = bases.iter().filter_map(|base| mentions::resolve(base, literal));
            globs.extend(
                places.find(is_prose).map(|file| format!("!/{}", mentions::glob_for(&file))),
            );
        }
    }
    globs.retain(|glob| Globs::check(&glob[1..]).is_ok());
    globs
}

/// The patterns of pytest's `--doctest-glob`, which match a file's name at any depth.
fn doctest_globs(path: &str, text: &str) -> Vec<String> {
    if !crate::is_runner_config(path) {
        return Vec::new();
    }
    let separates = |c: char| c.is_whitespace() || "=\"'\\,]".contains(c);
    let settings = text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    let words: Vec<_> =
        settings.flat_map(|line| line.split(separates)).filter(|word| !word.is_empty()).collect();
    let flags = words.windows(2).filter(|pair| pair[0] == "--doctest-glob");
    flags.map(|pair| format!("!{}", pair[1])).collect()
}
