//! The Test Anything Protocol, flat or nested, as node:test, mocha, vitest and bats write it.

use greenlatch_model::report::{TestCase, TestState};

use super::node::{Groups, Totals};
use super::reader::{Console, Cues};
use crate::naming::{self, ARROW};
use crate::scan;
use crate::tally::Tally;

#[derive(Default)]
pub struct Tap {
    groups: Groups,
    totals: Totals,
    plan: Option<u64>,
    /// Test points at the top level, and the number of the first.
    points: u64,
    first_number: Option<u64>,
    /// The indentation of the latest test point or plan.
    depth: usize,
    /// A pass and its indentation, held until its YAML has had the chance to call it a suite.
    held: Option<(usize, TestCase)>,
    /// The indentation of the YAML block that the line is in.
    yaml: Option<usize>,
    /// vitest's groups, whose results come before their tests: indentation, and the test if failed.
    braces: Vec<(usize, TestCase)>,
    file: String,
}

impl Console for Tap {
    fn cues() -> Cues {
        Some(&["TAP", "ok", "not ok", "1..", "# ", "---", "Bail out!"])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.yaml.is_some() || self.held.is_some()
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let (indent, text) = scan::indented(line);
        if let Some(depth) = self.yaml.filter(|depth| indent >= *depth || text.is_empty()) {
            match text {
                "..." if indent == depth => self.yaml = None,
                "type: 'suite'" => self.held = None,
                _ if text.starts_with("duration_ms:") => {}
                _ => tally.append_message(&line[depth.min(indent)..]),
            }
            return;
        }
        self.yaml = (text == "---" && indent > 0 && tally.is_recognised()).then_some(indent);
        if self.yaml.is_some() {
            return;
        }
        self.release(tally);
        if line.starts_with("TAP version ") {
            *self = Self::default();
            tally.begin();
        } else if let Some(point) =
            Point::parse(text, tally.is_open()).filter(|_| indent == 0 || tally.is_open())
        {
            self.point(indent, &point, tally);
        } else if let Some(count) = plan(text) {
            self.depth = indent;
            if indent == 0 {
                tally.open();
                self.plan = Some(count);
                self.close_if_done(tally);
            }
        } else if let Some(comment) = text.strip_prefix("# ") {
            self.comment(indent, comment, tally);
        } else if text == "}"
            && let Some((depth, group)) = self.braces.pop_if(|(depth, _)| *depth == indent)
        {
            self.groups.outline.leave(depth);
            self.groups.result(depth, group, true, tally);
            self.depth = depth;
            self.close_if_done(tally);
        } else if text.starts_with("Bail out!") && tally.is_recognised() {
            tally.error("run", text);
        } else if indent > 0 {
            tally.append_message(text);
        }
    }

    fn end(&mut self, tally: &mut Tally) {
        self.release(tally);
        if tally.is_open() {
            tally.unfinished(match self.plan {
                Some(all) => format!("the plan has {all} tests and the output {}", self.points),
                None => "the output ends without a plan".to_owned(),
            });
        }
    }
}

impl Tap {
    fn point(&mut self, indent: usize, point: &Point, tally: &mut Tally) {
        tally.open();
        if indent == 0 {
            self.points += 1;
            self.first_number = self.first_number.or(point.number);
        }
        let has_children = self.depth > indent;
        self.depth = indent;
        self.groups.outline.leave(indent);
        let full_name = self.groups.outline.path(&point.name, ARROW);
        let test = naming::case(&self.file, &point.name, &full_name, point.state);
        if point.opens_group && self.braces.len() < 64 {
            if indent == 0 && naming::is_script(&point.name) {
                self.file.clone_from(&test.name);
            } else {
                self.groups.outline.enter(indent, &point.name);
            }
            return self.braces.push((indent, test));
        }
        if point.state == TestState::Failed && naming::is_mocha_hook(&point.name) {
            tally.error(&point.name, "");
        } else if point.state == TestState::Failed || has_children {
            self.groups.result(indent, test, has_children, tally);
        } else {
            tally.end_message();
            self.held = Some((indent, test));
        }
        if indent == 0 {
            self.close_if_done(tally);
        }
    }

    fn release(&mut self, tally: &mut Tally) {
        if let Some((indent, test)) = self.held.take() {
            self.groups.result(indent, test, false, tally);
        }
    }

    fn close_if_done(&mut self, tally: &mut Tally) {
        if self.plan == Some(self.points) && self.braces.is_empty() {
            self.release(tally);
            tally.close_as_named();
            *self = Self::default();
        }
    }

    fn comment(&mut self, indent: usize, comment: &str, tally: &mut Tally) {
        if let Some(title) = comment.strip_prefix("Subtest: ") {
            self.groups.outline.enter(indent, &unescape(title));
            return tally.end_message();
        }
        let Some((counts, whole)) = self.totals.line(comment, tally).filter(|_| indent == 0) else {
            return tally.append_message(comment);
        };
        // The tail of node:test's output has totals in place of the missing points.
        let is_tail =
            self.first_number != Some(1) && (self.plan.is_some() || !tally.is_recognised());
        if whole && is_tail {
            tally.close(counts);
            *self = Self::default();
        } else if counts.failed > 0 && tally.named().failed == 0 && !tally.has_errors() {
            tally.recognise();
            tally.error("run", "the totals count failures that the output does not list");
        }
    }
}

/// A line such as `not ok 2 - name # TODO`.
struct Point {
    number: Option<u64>,
    name: String,
    state: TestState,
    opens_group: bool,
}

impl Point {
    /// A point with no number is taken for one only `in_run`.
    fn parse(text: &str, in_run: bool) -> Option<Self> {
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
            name: unescape(name.strip_prefix("- ").unwrap_or(name)),
            state,
            opens_group: directive.is_some() && rest.ends_with(" {"),
        })
    }
}

fn plan(text: &str) -> Option<u64> {
    let (count, rest) = scan::leading_number(text.strip_prefix("1..")?)?;
    (rest.is_empty() || rest.trim_start().starts_with('#')).then_some(count)
}

fn unescape(name: &str) -> String {
    name.replace("\\#", "#").replace("\\\\", "\\")
}
