//! The Test Anything Protocol, flat or nested, as node:test, tap, tape, mocha, vitest and bats write it.

mod point;
pub mod printers;
mod tape;

use std::mem;

use greenlatch_model::report::{Counts, TestCase, TestState};

use self::point::{Point, plan, unescape};
use self::tape::Tape;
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
    /// What may be tape's run: it has a version line, and no plan so far.
    tape: Option<Tape>,
    /// Subtests have held assertions, so they are the tests.
    has_assertions: bool,
    /// The open file has passed an assertion outside its subtests.
    file_asserts: bool,
    starts_at_file: bool,
}

impl Console for Tap {
    fn cues() -> Cues {
        Some(&["TAP", "ok", "not ok", "1..", "# ", "---", "Bail out!", "WARNING"])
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
            *self = Self { tape: Some(Tape::default()), ..Self::default() };
            tally.begin();
        } else if let Some(point) =
            Point::parse(text, tally.is_open()).filter(|_| indent == 0 || tally.is_open())
        {
            self.point(indent, &point, tally);
        } else if let Some(count) = plan(text) {
            self.depth = indent;
            if indent == 0 {
                tally.open();
                self.tape.take().into_iter().for_each(|tape| tape.end(tally));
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
        } else if line.starts_with("WARNING: This test run only contains tests tagged") {
            tally.narrowed("a test is tagged bats:focus");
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
        self.tape.take_if(|_| point.has_dash || indent > 0);
        if self.tape.as_mut().is_some_and(|tape| tape.assertion(point, tally)) {
            return;
        }
        let is_subtest = has_children || self.groups.outline.title_at(indent).is_some();
        self.groups.outline.leave(indent);
        if !is_subtest && self.assertion(point, tally) {
            return;
        }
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
        let is_file = indent == 0 && naming::is_script(&point.name);
        let in_file = point.name.split_once(ARROW).is_some_and(|it| naming::is_script(it.0));
        if indent == 0 && point.has_dash && in_file {
            tally.open_ended("vitest's flat TAP does not show a failed hook");
        }
        let holds_assertions =
            if is_file { mem::take(&mut self.file_asserts) } else { self.has_assertions };
        if point.is_failure_outside_tests() {
            tally.error(&point.name, "");
        } else if has_children && holds_assertions && point.state == TestState::Passed {
            tally.record(test);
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

    /// Takes in a point that is no subtest but lies in one, and returns whether it is such. An
    /// assertion's name may be an error's message, which no later pass would have.
    fn assertion(&mut self, point: &Point, tally: &mut Tally) -> bool {
        let Some((depth, title)) = self.groups.outline.innermost() else { return false };
        let is_in_braces = self.braces.last().is_some_and(|(own, _)| *own == depth);
        if is_in_braces || point.opens_group || point.state == TestState::Skipped {
            return false;
        }
        let is_file = depth == 0 && naming::is_script(title);
        self.has_assertions = true;
        tally.end_message();
        if point.state == TestState::Passed {
            self.file_asserts |= is_file;
            return true;
        } else if is_file {
            tally.error(title, "");
        } else {
            let full_name = self.groups.outline.joined(ARROW);
            tally.failure(naming::case(&self.file, title, &full_name, point.state));
        }
        tally.append_message(&point.name);
        self.groups.failed_at = Some(self.depth);
        true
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
            self.tape = None;
            // The file that tap writes beside a reporter has no version line and no plan.
            if indent == 0 && naming::is_script(title) {
                self.starts_at_file |= !tally.is_open();
                tally.open();
            }
            self.groups.outline.enter(indent, &unescape(title));
            return tally.end_message();
        }
        if let Some(counts) = totals_of_tap(comment).filter(|_| indent == 0) {
            if self.starts_at_file && self.first_number == Some(1) {
                tally.close_as_named();
            } else if !tally.is_recognised() {
                tally.close(counts);
            }
            self.starts_at_file = false;
            return tally.end_message();
        }
        if let Some(tape) = self.tape.as_mut().filter(|_| indent == 0) {
            tape.title(comment, tally);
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

/// Reads `{ total: 5, pass: 3, fail: 1, skip: 1 }`, with which tap's reporters end.
fn totals_of_tap(comment: &str) -> Option<Counts> {
    let list =
        comment.strip_prefix("{ ")?.strip_suffix(" }").filter(|it| it.starts_with("total: "))?;
    let figures = scan::Figures::parse_labelled(list, ": ")?;
    let (failed, skipped) = (figures.of(&["fail"]), figures.of(&["skip", "todo"]));
    Some(Counts { passed: figures.of(&["pass"]), failed, skipped })
}
