//! Linters' output for people, in its three shapes: a finding on one line; a file's name with its
//! findings indented under it; and a heading with a `-->` line under it.

use greenlatch_model::lint::{LintIssue, Severity};

use super::issue::{Place, severity};

pub fn read(output: &str) -> Option<Vec<LintIssue>> {
    let mut issues: Vec<LintIssue> = Vec::new();
    let mut is_content = output.trim().is_empty();
    // The last line that was not indented, and whether a `-->` line has placed it.
    let (mut heading, mut placed) = ("", false);
    let mut lines = output.lines().map(str::trim_end).filter(|line| !line.is_empty()).peekable();
    while let Some(line) = lines.next() {
        let inner = line.trim_start();
        is_content |= says_all_is_well(inner);
        if let Some(place) = inner.strip_prefix("--> ") {
            if let Some(issue) = under_heading(std::mem::take(&mut heading), place) {
                issues.push(issue);
                placed = true;
            }
        } else if let Some(note) = inner.strip_prefix("= ") {
            if let Some(issue) = issues.last_mut().filter(|it| placed && it.rule.is_none()) {
                issue.rule = rust_lint(note);
            }
        } else if let Some(issue) = under_rubocop_heading(heading, line) {
            issues.push(issue);
        } else if inner.len() < line.len() {
            issues.extend(under_file(heading, inner));
        } else if !lines.peek().is_some_and(|next| is_underline(next)) {
            issues.extend(on_one_line(line));
            let is_excerpt = line.starts_with(|c: char| c.is_ascii_digit()) && placed;
            if !is_excerpt && !line.contains(": [Corrected] ") && line != "..." {
                (heading, placed) = (line, false);
            }
        }
    }
    (is_content || !issues.is_empty()).then_some(issues)
}

fn says_all_is_well(line: &str) -> bool {
    const STARTS: [&str; 5] = [
        "All checks passed!",
        "0 issues.",
        "Finished ",
        "Success: no issues",
        "0:0  warning  File ",
    ];
    STARTS.iter().any(|start| line.starts_with(start))
        || (line.starts_with("Found ") && line.ends_with(" 0 remaining)."))
        || line.split_once(" inspected, ").is_some_and(|(_, counts)| leaves_no_offence(counts))
}

/// `no offenses detected`, or `2 offenses detected, 2 offenses corrected`.
fn leaves_no_offence(counts: &str) -> bool {
    let detected = counts.split(" detected").next().unwrap_or_default();
    detected == "no offenses" || counts.contains(&format!(", {detected} corrected"))
}

/// Marks the line above as quoted source.
fn is_underline(line: &str) -> bool {
    line.trim_start().chars().all(|c| matches!(c, '^' | '~'))
}

/// Splits `file:line:column` or `file:line` from what follows it.
fn split_place(line: &str) -> Option<(Place<'_>, &str)> {
    fn number(text: &str) -> Option<(u32, &str)> {
        let (digits, rest) = text.strip_prefix(':')?.split_at_checked(
            text[1..].find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len() - 1),
        )?;
        Some((digits.parse().ok()?, rest))
    }
    let (at, (row, rest)) =
        line.match_indices(':').find_map(|(at, _)| Some((at, number(&line[at..])?)))?;
    let (column, rest) = number(rest).unwrap_or((0, rest));
    // Ruff puts a notebook's cell between the two.
    let file = line[..at].split(":cell ").next()?;
    let is_prose = file.contains(": ") || file.contains(['"', '|', '\t']) || file.contains("://");
    let is_name = !file.is_empty() && !file.ends_with(|c: char| c.is_ascii_digit());
    (is_name && !is_prose).then_some((Place { file, line: row, column }, rest))
}

/// Ruff's concise form, clippy's short one, golangci-lint, RuboCop and most compilers.
fn on_one_line(line: &str) -> Option<LintIssue> {
    // An annotation for GitHub has the usual line as its text.
    let annotated = line.strip_prefix("::").and_then(|rest| rest.split_once("::"));
    let line = annotated.and_then(|(_, text)| text.split("%0A").next()).unwrap_or(line);
    let (place, rest) = split_place(line.strip_prefix("vet: ").unwrap_or(line))?;
    let rest = rest.strip_prefix(": ")?;
    if let Some((level @ ("I" | "R" | "C" | "W" | "E" | "F"), offence)) = rest.split_once(": ") {
        return rubocop_offence(place, level, offence);
    }
    if rest.starts_with("note: ") || rest.starts_with(": # ") {
        return None;
    }
    labelled(place, rest).or_else(|| {
        let named = rest.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
        let named = named.filter(|(_, linter)| linter.chars().all(is_in_name));
        let (message, linter) = named.unwrap_or((rest, ""));
        Some(place.issue(Severity::Error, Some(linter), message))
    })
}

/// RuboCop's simple form: `C:  5:  3: text` under `== file ==`.
fn under_rubocop_heading(heading: &str, line: &str) -> Option<LintIssue> {
    let file = heading.strip_prefix("== ")?.strip_suffix(" ==")?;
    let parts: Vec<_> = line.splitn(4, ':').map(str::trim).collect();
    let [level, row, column, offence] = parts[..] else { return None };
    let place = Place { file, line: row.parse().ok()?, column: column.parse().ok()? };
    rubocop_offence(place, level, offence)
}

fn rubocop_offence(place: Place, level: &str, offence: &str) -> Option<LintIssue> {
    if offence.starts_with("[Corrected] ") || offence.starts_with("[Todo] ") {
        return None;
    }
    let offence = offence.strip_prefix("[Correctable] ").unwrap_or(offence);
    let named = offence.split_once(": ").filter(|(cop, _)| cop.contains('/') && !cop.contains(' '));
    let (cop, message) = named.unwrap_or(("", offence));
    Some(place.issue(severity(level), Some(cop), message))
}

/// `warning: text`, `error[E0308]: text`, `F401 [*] text` or `invalid-syntax: text`.
fn labelled(place: Place, line: &str) -> Option<LintIssue> {
    let (label, message) = line.split_once(' ')?;
    let message = message.strip_prefix("[*] ").unwrap_or(message);
    let word = label.trim_end_matches("[*]").trim_end_matches([':', ']']);
    let (level, rule) = match word.split_once('[').unwrap_or((word, "")) {
        (level @ ("error" | "warning"), rule) if label.ends_with(':') => (level, rule),
        (code, "") if is_code(code) => ("", code),
        (name, "") if label.ends_with(':') && name.contains('-') => ("", name),
        _ => return None,
    };
    Some(place.issue(severity(level), Some(rule), message))
}

/// Capitals and then digits, as in `F401`.
fn is_code(word: &str) -> bool {
    let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    (1..word.len()).contains(&digits.len()) && digits.chars().all(|c| c.is_ascii_digit())
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

/// The full form of clippy and Ruff.
fn under_heading(heading: &str, place: &str) -> Option<LintIssue> {
    let (place, _) = split_place(place)?;
    labelled(place, heading)
}

/// The lint that one of rustc's notes names.
fn rust_lint(note: &str) -> Option<String> {
    if let Some((_, name)) = note.split_once("/index.html#") {
        return Some(format!("clippy::{name}"));
    }
    let (_, name) = ["#[warn(", "#[deny(", "#[allow("].iter().find_map(|it| note.split_once(it))?;
    Some(name.split_once(')')?.0.to_owned())
}

/// ESLint's default form, and Ruff's grouped one.
fn under_file(heading: &str, line: &str) -> Option<LintIssue> {
    let (position, rest) = line.split_once(' ')?;
    let (row, column) = position.split_once(':')?;
    let file = Some(heading.trim_end_matches(':')).filter(|file| !file.is_empty())?;
    let place = Place { file, line: row.parse().ok()?, column: column.parse().ok()? };
    match rest.trim_start().split_once("  ") {
        // This one says that the file is ignored.
        Some(("warning", _)) if place.line == 0 => None,
        Some((level @ ("error" | "warning"), rest)) => {
            let named = rest.trim_start().rsplit_once("  ").filter(|(_, rule)| !rule.contains(' '));
            let (message, rule) = named.unwrap_or((rest, ""));
            Some(place.issue(severity(level), Some(rule), message))
        }
        _ => labelled(place, rest.trim_start()),
    }
}
