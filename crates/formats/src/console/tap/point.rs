//! TAP's test points and plans.

use greenlatch_model::report::TestState;

use crate::{naming, scan};

/// A line such as `not ok 2 - name # TODO`.
pub struct Point {
    pub number: Option<u64>,
    pub name: String,
    pub state: TestState,
    pub opens_group: bool,
    /// A dash stands before its name, as neither tape nor bats has it.
    pub has_dash: bool,
}

impl Point {
    /// A point with no number is taken for one only `in_run`.
    pub fn parse(text: &str, in_run: bool) -> Option<Self> {
        let failed = text.starts_with("not ");
        let rest = text.strip_prefix(if failed { "not ok" } else { "ok" })?;
        let rest = if rest.is_empty() { rest } else { rest.strip_prefix(' ')? };
        let numbered =
            scan::leading_number(rest).filter(|it| it.1.is_empty() || it.1.starts_with(' '));
        if numbered.is_none() && !in_run {
            return None;
        }
        let rest = numbered.map_or(rest, |(_, rest)| rest);
        let mut hashes = rest.match_indices('#').filter(|(at, _)| !rest[..*at].ends_with('\\'));
        let directive = hashes.find_map(|(at, _)| {
            let word = rest[at + 1..].trim_start().get(..4)?.to_ascii_lowercase();
            matches!(&*word, "skip" | "todo" | "time").then_some((at, word != "time"))
        });
        let name = rest[..directive.map_or(rest.len(), |(at, _)| at)].trim();
        let state = match directive {
            Some((_, true)) => TestState::Skipped,
            _ if failed => TestState::Failed,
            _ => TestState::Passed,
        };
        Some(Self {
            number: numbered.map(|(number, _)| number),
            name: unescape(name.strip_prefix("- ").unwrap_or_else(|| without_time(name))),
            has_dash: name.starts_with("- "),
            state,
            opens_group: directive.is_some() && rest.ends_with(" {"),
        })
    }

    /// Whether it stands for a hook or a file that failed, and not for a test.
    pub fn is_failure_outside_tests(&self) -> bool {
        const OF_BATS: [&str; 5] = [
            "setup_file failed",
            "teardown_file failed",
            "setup_suite",
            "teardown_suite",
            "bats-gather-tests",
        ];
        self.state == TestState::Failed
            && (naming::is_mocha_hook(&self.name) || OF_BATS.contains(&self.name.as_str()))
    }
}

/// `bats --timing` writes `adds in 12ms`.
fn without_time(name: &str) -> &str {
    if name.ends_with("ms") { scan::timed(name, " in ", "").0 } else { name }
}

pub fn plan(text: &str) -> Option<u64> {
    let (count, rest) = scan::leading_number(text.strip_prefix("1..")?)?;
    (rest.is_empty() || rest.trim_start().starts_with('#')).then_some(count)
}

pub fn unescape(name: &str) -> String {
    name.replace("\\#", "#").replace("\\\\", "\\")
}
