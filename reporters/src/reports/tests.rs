use std::path::Path;

use super::{listing, read_files};
use crate::project::fixture::Fixture;

const XML: &str = "<testsuite><testcase name=\"adds\"/></testsuite>";

fn names<'a>(fixture: &Fixture, paths: impl Iterator<Item = &'a Path>) -> Vec<&'a str> {
    paths.map(|path| path.strip_prefix(&fixture.root).unwrap().to_str().unwrap()).collect()
}

#[test]
fn a_folder_gives_its_reports_and_nothing_else() {
    let fixture = Fixture::new("pytest")
        .with("out/1/a.XML", XML)
        .with("out/2/cut.xml", "")
        .with("out/2/coverage.xml", "<coverage/>")
        .with("out/2/a.txt", "Tests run: 1")
        .with("out/shot.png", "")
        .with("out/.gitignore", "*");
    let files = read_files(&["out", "out/1/a.XML"].map(|path| fixture.root.join(path)), None);
    let paths = files.iter().map(|file| file.path.as_path());
    assert_eq!(names(&fixture, paths), ["out/1/a.XML", "out/2/cut.xml"]);
    assert_eq!(files[0].report.counts.passed, 1);
    assert!(files[1].report.unreadable);
}

#[test]
fn a_folder_of_console_logs_is_read() {
    let fixture = Fixture::new("pytest").with("out/1.log", ".  [100%]\n1 passed in 0.01s\n");
    assert_eq!(read_files(&[fixture.root.join("out")], None)[0].report.counts.passed, 1);
}

#[test]
fn what_is_missing_is_named() {
    let fixture = Fixture::new("pytest").with("empty/shot.png", "");
    for name in ["gone.xml", "empty"] {
        let report = read_files(&[fixture.root.join(name)], None).remove(0).report;
        assert!(report.unreadable && report.unfinished.unwrap().contains(name));
    }
}

#[test]
fn a_glob_is_read_from_the_suites_folder() {
    let fixture = Fixture::new("pytest");
    for path in ["a.xml", "app/b.xml", "app/out/c.xml", "app/out/d.txt", "app/m/out/e.xml"] {
        fixture.write(path, XML);
    }
    for (glob, expected) in [
        ("*.xml", &["app/b.xml"][..]),
        ("./out/c.xml", &["app/out/c.xml"]),
        ("out", &["app/out/c.xml"]),
        ("out/**", &["app/out/c.xml"]),
        ("**/out/*.xml", &["app/m/out/e.xml", "app/out/c.xml"]),
        ("../*.xml", &["a.xml"]),
        ("none/*.xml", &[]),
    ] {
        let files = listing(&fixture.root.join("app"), glob);
        assert_eq!(
            names(&fixture, files.iter().map(|(path, _)| path.as_path())),
            expected,
            "{glob}"
        );
    }
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let fixture = Fixture::new("pytest");
    let path = fixture.write("huge.xml", XML);
    std::fs::File::options().write(true).open(&path).unwrap().set_len((1 << 30) + 1).unwrap();
    let report = read_files(&[path], None).remove(0).report;
    assert!(report.unreadable && report.unfinished.unwrap().contains("1 GiB"));
}
