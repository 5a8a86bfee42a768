//! Every command in `corpus/`, as if an agent had typed it.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::{Ending, Fixture, output, proof, runs};

#[derive(Deserialize)]
struct Case {
    command: String,
    exit_code: i32,
    input: String,
    green: bool,
    note: String,
}

/// The bare command of each folder's runner.
fn suite_of(runner: &str) -> &str {
    match runner {
        "bun" => "bun test",
        "cargo-test" => "cargo test",
        "bats" => "bats test",
        "ctrf" | "nunit" | "trx" | "xunit" => "dotnet test",
        "cypress" => "cypress run",
        "deno" => "deno test",
        "playwright" => "playwright test",
        "tap" => "tap --disable-coverage",
        "faucet" => "tape 'test/*.js' | faucet",
        "tap-spec" => "tape 'test/*.js' | tap-spec",
        "tape" => "tape 'test/*.js'",
        "go" => "go test ./...",
        "minitest" => "rake test",
        "nextest" => "cargo nextest run",
        "node-test" => "node --test",
        "phpunit" => "phpunit tests",
        "unittest" => "python -m unittest",
        "vitest" => "vitest run",
        same => same,
    }
}

fn each_case(mut check: impl FnMut(&str, &Case, &Fixture, &str)) {
    let folders = |dir: &Path| {
        let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
        paths.filter(|path| path.is_dir()).collect::<Vec<_>>()
    };
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/formats/corpus");
    let cases: Vec<_> = folders(&corpus).iter().flat_map(|runner| folders(runner)).collect();
    assert!(cases.len() > 100);
    for dir in cases {
        let name = dir.strip_prefix(&corpus).unwrap().to_str().unwrap();
        let case: Case =
            serde_json::from_slice(&fs::read(dir.join("expected.json")).unwrap()).unwrap();
        let text = fs::read_to_string(dir.join(&case.input)).unwrap();
        let fixture = Fixture::new(suite_of(name.split(['/', '\\']).next().unwrap()));
        match case.input.as_str() {
            "output.txt" => check(name, &case, &fixture, &text),
            file => check(name, &case, &fixture.with(file, &text).by_report(file), ""),
        }
    }
}

#[test]
fn every_command_is_recognised_with_its_scope() {
    const NARROWING: [&str; 9] =
        ["osuch", " adds", "--lib", "_test.rb", " -g ", "tax.js", "nothing/", "--reruns", "--retr"];
    each_case(|name, case, fixture, _| {
        let expected = match &case.command {
            command if command.contains("--dry-run") => "",
            command if NARROWING.iter().any(|word| command.contains(word)) => "s partial",
            _ => "s full",
        };
        assert_eq!(fixture.covered(&case.command), expected, "{name}: {}", case.command);
    });
}

#[test]
fn a_run_passes_exactly_when_it_was_green() {
    each_case(|name, case, fixture, text| {
        let runs = runs(fixture, &case.command, &output(text, Ending::Exit(case.exit_code)));
        let passed = runs.iter().any(|run| matches!(proof(run), "passed" | "partial"));
        let is_proven = case.green && !case.note.starts_with("UNPROVABLE");
        assert_eq!(
            passed,
            is_proven || case.note.starts_with("PACKAGES ONLY"),
            "{name}: {runs:#?}"
        );
    });
}

#[test]
fn no_hidden_exit_status_and_no_tail_makes_a_false_pass() {
    each_case(|name, case, fixture, text| {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let tails = (1..lines.len().min(30))
            .map(|count| (format!("2>&1 | tail -{count}"), lines[lines.len() - count..].concat()));
        for (ending, text) in tails.chain([("|| true".to_owned(), text.to_owned())]) {
            let line = format!("{} {ending}", case.command);
            let runs = runs(fixture, &line, &output(&text, Ending::Exit(0)));
            let passed = runs.iter().any(|run| matches!(proof(run), "passed" | "partial"));
            assert!(case.green || !passed, "{name}: `{line}`: {runs:#?}");
        }
    });
}
