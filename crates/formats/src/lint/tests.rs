//! `samples/` holds the real linters' output on tiny projects. Only paths were rewritten.

use std::fs;
use std::path::Path;

use super::read;

const ESLINT: &[&str] = &[
    "broken.js:1:14 Error  Parsing error: Unexpected token =",
    "cart.js:1:7 Warning no-unused-vars 'unused' is assigned a value but never used",
    "cart.js:2:28 Error no-undef 'price' is not defined",
];
const RUFF: &[&str] = &[
    "broken.py:1:7 Error invalid-syntax Expected a parameter or the end of the parameter list",
    "broken.py:1:8 Error invalid-syntax Expected `)`, found newline",
    "cart.py:1:8 Error F401 `os` imported but unused",
    "cart.py:5:12 Error F821 Undefined name `price`",
];
const CLIPPY: &[&str] = &[
    "src/lib.rs:2:9 Warning unused_variables unused variable: `unused`",
    "src/lib.rs:3:5 Warning clippy::needless_return unneeded `return` statement",
    "src/lib.rs:3:12 Warning clippy::len_zero length comparison to zero",
    "src/lib.rs:7:5 Warning clippy::needless_return unneeded `return` statement",
];
const GOLANGCI: &[&str] = &[
    "cart.go:8:11 Error errcheck Error return value of `os.Remove` is not checked",
    "cart.go:5:6 Error unused func unused is unused",
];
const RUBOCOP: &[&str] = &[
    "cart.rb:4:3 Warning Lint/UselessAssignment Useless assignment to variable",
    "cart.rb:5:3 Warning Style/StringLiterals Prefer single-quoted strings",
];

fn samples() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lint/samples");
    let sample = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
    };
    let mut samples: Vec<_> = fs::read_dir(folder).unwrap().flatten().map(sample).collect();
    samples.sort();
    assert!(samples.len() >= 30);
    samples
}

fn findings(output: &str) -> Option<Vec<String>> {
    let line = |it: greenlatch_model::lint::LintIssue| {
        let (file, rule) = (it.file.replace("/home/dev/project/", ""), it.rule.unwrap_or_default());
        format!("{file}:{}:{} {:?} {rule} {}", it.line, it.column, it.severity, it.message)
    };
    Some(read(output)?.into_iter().map(line).collect())
}

/// How each finding starts, or `None` where the linter could not do its work.
fn expected(name: &str) -> Option<&'static [&'static str]> {
    Some(match (name, name.split(['-', '.']).next()?) {
        ("clippy-error.txt", _) => &["src/lib.rs:1:21 Error E0308 mismatched types"],
        ("golangci-typecheck.txt", _) => &["./cart.go:3:23 Error typecheck undefined: x"],
        ("govet.txt", _) => &["./cart.go:3:23 Error  undefined: x"],
        ("rubocop-simple.txt", _) => {
            &["cart.rb:4:3 Warning  Useless assignment", "cart.rb:5:3 Warning  Prefer single"]
        }
        (_, "eslint") => ESLINT,
        (_, "ruff") => RUFF,
        (_, "clippy") => CLIPPY,
        (_, "golangci") => GOLANGCI,
        (_, "rubocop") => RUBOCOP,
        (_, "clean") => &[],
        (_, "none") => return None,
        _ => panic!("{name} has no expectation"),
    })
}

#[test]
fn every_sample_reads_right_however_it_was_saved() {
    for (name, output) in samples() {
        let (found, expected) = (findings(&output), expected(&name));
        assert_eq!(found.as_ref().map(Vec::len), expected.map(<[_]>::len), "{name}: {found:?}");
        for (line, start) in found.iter().flatten().zip(expected.unwrap_or_default()) {
            assert!(line.starts_with(start), "{name}: {line}");
        }
        assert_eq!(findings(&format!("\u{feff}{}", output.replace('\n', "\r\n"))), found, "{name}");
    }
}

#[test]
fn findings_that_are_counted_and_not_read_are_not_clean() {
    assert_eq!(read("2 files inspected, 2 offenses detected, 1 offense corrected"), None);
    assert_eq!(read("2 files inspected, 2 offenses detected, 2 offenses corrected"), Some(vec![]));
    assert_eq!(read("\n"), Some(vec![]));
}

#[test]
fn output_with_findings_is_not_clean_when_cut_off() {
    let mut random = fastrand::Rng::with_seed(1);
    let has_findings = |name: &str| expected(name).is_some_and(|findings| !findings.is_empty());
    for (name, output) in samples().into_iter().filter(|(name, _)| has_findings(name)) {
        for cut in (0..60).map(|_| output.floor_char_boundary(random.usize(20..output.len()))) {
            assert_ne!(read(&output[..cut]), Some(vec![]), "{name} cut after {cut} bytes");
        }
    }
}

#[test]
fn sarif_is_read_by_reference_and_without_what_no_longer_stands() {
    let place = r#""locations": [{"physicalLocation": {
        "artifactLocation": {"index": 0}, "region": {"startLine": 3}}}]"#;
    let sarif = r#"{"runs": [{
        "tool": {"driver": {"rules": [{"id": "R1", "defaultConfiguration": {"level": "error"},
            "messageStrings": {"m": {"text": "{0} is unused"}}}]}},
        "originalUriBaseIds": {"SRC": {"uri": "file:///C:/my%20shop/"}},
        "artifacts": [{"location": {"uri": "a.cs", "uriBaseId": "SRC"}}],
        "results": [
            {"ruleIndex": 0, "message": {"id": "m", "arguments": ["x"]}, PLACE},
            {"kind": "pass", PLACE}, {"baselineState": "absent", PLACE},
            {"suppressions": [{"kind": "inSource"}], PLACE}]}]}"#;
    let found = findings(&sarif.replace("PLACE", place)).unwrap();
    assert_eq!(found, ["C:/my shop/a.cs:3:1 Error R1 x is unused"]);
}
