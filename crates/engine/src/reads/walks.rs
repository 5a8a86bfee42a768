//! A test that goes through the whole project finds files which no code names. Where its run could
//! not be watched, it may have opened any.

use greenlatch_model::config::Suite;
use greenlatch_model::files;

use crate::gaps::may_hold_tests;
use crate::workspace::Workspace;

const MAX_READ: usize = 2000;
/// How far below a walk its filter is looked for, in lines.
const FILTER_DISTANCE: usize = 5;
const WALKS: [&str; 7] =
    ["walk(", "Walk(", "WalkDir", "WalkBuilder", "rglob(", "recursive", "**/*"];
const FROM_THE_TOP: [&str; 10] = [
    "ROOT",
    "REPO",
    "parents[",
    ".parent.parent",
    "MANIFEST_DIR",
    "cwd()",
    "\".\"",
    "'.'",
    "\"..",
    "'..",
];
const FILTERS: [&str; 7] =
    ["endswith", "endsWith", "ends_with", "uffix", "extension", "extname", "Ext("];

/// Whether a test of the suite does so.
pub(super) fn go_through_all(workspace: &Workspace, suite: &Suite) -> bool {
    let tree = workspace.tree();
    let tests = tree.paths().filter(|it| may_hold_tests(workspace, it) && suite.depends_on(it));
    tests.take(MAX_READ).filter_map(|it| workspace.checkout.text(&it)).any(|it| has_walk(&it))
}

fn has_walk(text: &str) -> bool {
    let has = |text: &str, signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    // A folder or an ending that it names makes those files inputs.
    let names_something = |line: &str| {
        let mut strings = line.split(['"', '\'']).skip(1).step_by(2);
        strings.any(|it| it.contains(char::is_lowercase) && !has(it, &["git", "ls-files", "-z"]))
    };
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    lines.iter().enumerate().any(|(at, line)| {
        let is_filtered = || {
            let below = lines[at..].iter().take(FILTER_DISTANCE).copied().collect::<String>();
            let mut strings = below.split(['"', '\'']);
            has(&below, &FILTERS) && !strings.any(|it| files::is_prose(&format!("docs/a{it}")))
        };
        ((has(line, &WALKS) && has(line, &FROM_THE_TOP)) || line.contains("ls-files"))
            && !line.starts_with(['#', '/'])
            && !names_something(line)
            && !is_filtered()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_walk_that_may_meet_any_file_counts() {
        for (text, expected) in [
            ("for path in ROOT.rglob('*'):", true),
            ("filepath.WalkDir(\"..\", check)", true),
            ("readdirSync(process.cwd(), { recursive: true })", true),
            ("run(['git', 'ls-files'])", true),
            ("for _, _, all in os.walk(ROOT):\n  if name.endswith('.md'):", true),
            ("for _, _, all in os.walk(ROOT):\n  if name.endswith('.py'):", false),
            ("for path in ROOT.rglob('*.py'):", false),
            ("(ROOT / 'tests/data').rglob('*')", false),
            ("tmp_path.rglob('*')", false),
            ("# ROOT.rglob('*')", false),
        ] {
            assert_eq!(has_walk(text), expected, "{text}");
        }
    }
}
