//! Reads the files in `cases/`, whose README gives the format.

use std::path::Path;

use greenlatch_model::event::FileChange;

#[derive(Clone, Default)]
pub struct Case {
    pub label: String,
    pub title: String,
    pub changes: Vec<FileChange>,
    pub elsewhere: Vec<FileChange>,
}

pub fn load(folder: &str) -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases").join(folder);
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let texts = paths.iter().map(|path| std::fs::read_to_string(path).unwrap());
    texts.flat_map(|text| cases_in(&text.replace("\r\n", "\n"))).collect()
}

fn cases_in(text: &str) -> Vec<Case> {
    let mut sections = text.split("\n== ");
    let (default_path, whole) = first_line(sections.next().unwrap().strip_prefix("@ ").unwrap());
    let read = |section: &str| {
        let mut files = section.split("\n@ ");
        let (heading, diff) = first_line(files.next().unwrap());
        let (label, title) = heading.split_once(": ").unwrap();
        let mut case = Case { label: label.into(), ..Case::default() };
        case.changes.extend((!diff.is_empty()).then(|| match whole.trim() {
            "" => from_diff(default_path, diff),
            _ => super::change(default_path, &format!("{whole}\n"), &patched(whole, diff)),
        }));
        for (path, diff) in files.map(first_line) {
            match path.strip_prefix("elsewhere ") {
                Some(path) => case.elsewhere.push(from_diff(path, diff)),
                None => case.changes.push(from_diff(path, diff)),
            }
        }
        case.title = format!("{}: {title}", case.changes[0].path);
        case
    };
    sections.map(read).collect()
}

fn first_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

fn side(diff: &[&str], other: char) -> String {
    let lines = diff.iter().filter(|line| !line.starts_with(other));
    lines.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())).collect()
}

fn from_diff(path: &str, diff: &str) -> FileChange {
    let diff: Vec<_> = diff.trim_end().lines().collect();
    super::change(path, &side(&diff, '+'), &side(&diff, '-'))
}

/// Applies each hunk and each `~ OLD ~ NEW` in turn.
fn patched(whole: &str, patch: &str) -> String {
    let mut text = format!("\n{whole}\n");
    let lines: Vec<_> = patch.trim_end().lines().collect();
    let in_hunk = |line: &str| line != "..." && !line.starts_with('~');
    for step in lines.chunk_by(|one, next| in_hunk(one) && in_hunk(next)) {
        if let Some(replacement) = step[0].strip_prefix("~ ") {
            let (old, new) = replacement.split_once(" ~").unwrap();
            assert!(text.contains(old), "not found: {old}");
            text = text.replace(old, new.strip_prefix(' ').unwrap_or(new));
        } else if in_hunk(step[0]) {
            let old = format!("\n{}", side(step, '+'));
            assert_eq!(text.matches(&old).count(), 1, "must occur once: {old}");
            text = text.replace(&old, &format!("\n{}", side(step, '-')));
        }
    }
    text.split_off(1)
}
