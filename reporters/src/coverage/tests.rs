//! The samples are real tools' coverage of a function whose line 4 no test reaches.

use std::fs;
use std::path::Path;

use super::{find, read};
use crate::project::fixture::Fixture;

const GO: &str = "package cart\nfunc Total(n int) int { if n > 9 {\n\t\t// bulk\n\
    \t\treturn n - 1\n\t}\n\treturn n\n}\n";

fn sample(name: &str) -> String {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/formats/src/coverage/samples");
    fs::read_to_string(folder.join(name)).unwrap()
}

fn project() -> Fixture {
    Fixture::new("make test")
        .with("src/cart.js", "")
        .with("src/shop/cart.py", "")
        .with("go.mod", "module example.com/shop\n")
        .with("src/cart.go", GO)
}

fn unexecuted(project: &Fixture, coverage: &str, path: &str) -> Option<Vec<u32>> {
    let coverage = read(&project.write("coverage.dat", coverage)).unwrap();
    super::unexecuted(&coverage, &project.root, ".", path)
}

#[test]
fn every_tool_names_the_line_that_did_not_run() {
    let project = project();
    for (name, path, lines) in [
        ("jest.lcov", "src/cart.js", &[4][..]),
        ("jest.xml", "src/cart.js", &[4]),
        ("bun.lcov", "src/cart.js", &[4]),
        // Node counts the comment and the brace of the block too.
        ("node.lcov", "src/cart.js", &[3, 4, 5]),
        ("pytest.lcov", "src/shop/cart.py", &[4]),
        ("pytest.xml", "src/shop/cart.py", &[4]),
        ("go.out", "src/cart.go", &[4]),
    ] {
        let from_a_container = sample(name);
        let local = from_a_container.replace("/home/dev/project", project.root.to_str().unwrap());
        let from_windows = format!("\u{feff}{}", local.replace('\n', "\r\n"));
        for coverage in [from_a_container, local, from_windows] {
            assert_eq!(unexecuted(&project, &coverage, path).as_deref(), Some(lines), "{name}");
            assert_eq!(unexecuted(&project, &coverage, "src/other.js"), None, "{name}");
        }
    }
}

#[test]
fn a_line_that_any_part_executed_is_executed() {
    let second_shard = "SF:src\\cart.js\nDA:4,2\nDA:9,0\nend_of_record\n";
    let coverage = sample("jest.lcov") + second_shard;
    assert_eq!(unexecuted(&project(), &coverage, "src/cart.js"), Some(vec![9]));
}

#[test]
fn a_namesake_in_another_folder_is_another_file() {
    let project = project().with("lib/cart.js", "");
    assert_eq!(unexecuted(&project, &sample("jest.lcov"), "lib/cart.js"), None);
}

#[test]
fn what_is_cut_off_or_foreign_is_an_error_with_the_cause() {
    let project = project();
    for (name, left_off, cause) in [
        ("jest.lcov", 14, "cut off"),
        ("pytest.xml", 12, "cut off"),
        ("go.out", 3, "line 4"),
        ("jest-clover.xml", 0, "not LCOV"),
    ] {
        let text = sample(name);
        let error = read(&project.write(name, &text[..text.len() - left_off])).unwrap_err();
        assert!(format!("{error:#}").contains(cause), "{name}: {error:#}");
    }
}

#[test]
fn only_readable_files_in_the_usual_places_are_found() {
    let project = project()
        .with("coverage/lcov.info", &sample("jest.lcov"))
        .with("coverage.xml", &sample("jest-clover.xml"))
        .with("src/lcov.info", &sample("jest.lcov"));
    assert_eq!(find(&project.root), [project.root.join("coverage/lcov.info")]);
}
