//! pytest's console, at any verbosity and under xdist.

use std::mem;

use greenlatch_model::report::{Counts, TestState};

use super::aftermath;
use super::reader::{Console, Cues};
use crate::merge::total;
use crate::naming;
use crate::scan::{self, Figures, Notes};
use crate::tally::Tally;

const OUTCOMES: &[&str] = &[
    "passed",
    "failed",
    "skipped",
    "deselected",
    "xfailed",
    "xpassed",
    "error",
    "errors",
    "warning",
    "warnings",
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    #[default]
    Progress,
    /// Tracebacks, among captured output.
    Failures,
    ShortSummary,
    Other,
}

#[derive(Default)]
pub struct Pytest {
    section: Section,
    notes: Notes,
    reached_end: bool,
    /// Progress marks on lines with no percentage, which is all that `-s` prints.
    bare_marks: u64,
    /// A line may hold such marks among a test's own output, or beside a time.
    has_mixed_marks: bool,
    shows_failure: bool,
    collection_errors: u64,
    teardown_errors: u64,
}

impl Console for Pytest {
    #[rustfmt::skip]
    fn cues() -> Cues {
        Some(&[
            "=", "!", "_", "1 ", "1/", "no tests", "INTERNALERROR", "ImportError", "[gw",
            "FAILED", "ERROR", "PASSED", "SUBFAIL",
            // Progress marks, and the ends of a verbose result.
            ".", "s", "x", "X", "*.", "*s", "*x", "*X", "*]", "*D", "*R", "*L", "*S", "*N", "*)",
        ])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.section != Section::Progress
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let heading = scan::framed(line, '=');
        if self.summary(heading.unwrap_or(line), heading.is_some(), tally) {
            return;
        }
        if let Some(heading) = heading {
            return self.heading(heading, tally);
        }
        if let Some(banner) = scan::framed(line, '!') {
            let stops = ["Interrupt", "Exit", "stopping after"];
            if stops.iter().any(|word| banner.contains(word)) {
                tally.unfinished(format!("pytest stopped early: {banner}"));
            }
            return;
        }
        if line.starts_with("INTERNALERROR>") || line.starts_with("ImportError while loading conft")
        {
            tally.recognise();
            tally.error(if line.starts_with("Imp") { "conftest.py" } else { "pytest" }, line);
            return;
        }
        if tally.is_open()
            && let Some(error) = aftermath::coverage_failure(line)
        {
            tally.error(&error.name, &error.message);
            return tally.end_message();
        }
        match self.section {
            Section::Progress => self.progress(line, tally),
            Section::Failures => self.traceback(line, tally),
            Section::ShortSummary => self.short_line(line, tally),
            Section::Other => {}
        }
    }

    fn end(&mut self, tally: &mut Tally) {
        if self.shows_failure && tally.is_open() {
            self.name_from_tracebacks(tally);
        }
    }
}

impl Pytest {
    fn heading(&mut self, heading: &str, tally: &mut Tally) {
        self.section = match heading {
            "test session starts" => {
                *self = Self::default();
                return tally.begin();
            }
            "FAILURES" | "ERRORS" => Section::Failures,
            "short test summary info" => {
                tally.open();
                Section::ShortSummary
            }
            "PASSES" | "XFAILURES" | "XPASSES" | "warnings summary" if tally.is_open() => {
                Section::Other
            }
            _ => return,
        };
        self.shows_failure |= self.section == Section::Failures && tally.is_open();
        self.notes.stop();
    }

    fn progress(&mut self, line: &str, tally: &mut Tally) {
        if tally.is_open() && tally.announced().is_none() {
            tally.announce(announcement(line));
        }
        let (text, complete) = split_progress(line);
        let marks = complete.and_then(|_| text.rsplit(' ').next()).unwrap_or_default();
        let is_marks = |text: &str| text.bytes().all(|mark| b".FEsxXRu,-".contains(&mark));
        if let Some((id, word)) = verbose_result(text) {
            tally.open();
            self.result(id, word, tally);
            tally.end_message();
        } else if !marks.is_empty() && is_marks(marks) {
            tally.open();
            self.shows_failure |= marks.contains(['F', 'E']);
        } else if complete.is_none() && text.bytes().all(|mark| b".sxX".contains(&mark)) {
            self.bare_marks += text.len() as u64;
        } else if line.starts_with("E   ") {
            tally.append_message(line);
        } else if scan::framed(line, '_').is_some() && !tally.is_open() {
            // The output's head is cut off.
            self.traceback(line, tally);
        } else if !tally.is_open() {
            self.short_line(line, tally);
        }
        self.has_mixed_marks |= line.trim_start_matches(['s', 'x', 'X']).starts_with('.')
            || line.trim_end_matches(['s', 'x', 'X']).ends_with('.');
        self.reached_end = complete.unwrap_or(self.reached_end);
        self.reached_end |= text.starts_with("[gw") && text.contains("] [100%] ");
    }

    fn result(&mut self, id: &str, word: &str, tally: &mut Tally) {
        match word {
            "PASSED" | "XPASS" => tally.record(naming::pytest(id, TestState::Passed)),
            "SKIPPED" | "XFAIL" => tally.record(naming::pytest(id, TestState::Skipped)),
            "RERUN" => tally.retry(id),
            _ => {
                self.shows_failure = true;
                tally.withdraw_pass(id);
                tally.failure(naming::pytest(id, TestState::Failed));
            }
        }
    }

    fn traceback(&mut self, line: &str, tally: &mut Tally) {
        if let Some(title) = scan::framed(line, '_').filter(|title| !title.starts_with("_ ")) {
            self.teardown_errors += u64::from(title.starts_with("ERROR at teardown of "));
            let phases = ["ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting "];
            self.notes.start(phases.iter().find_map(|it| title.strip_prefix(it)).unwrap_or(title));
        } else if scan::framed(line, '-').is_some() {
            self.notes.stop();
        } else if line.starts_with(['E', '>']) || (!line.starts_with(' ') && line.contains(".py:"))
        {
            self.notes.append_message(line);
        } else if split_progress(line).1.is_some() && !tally.is_open() {
            // That heading was not pytest's.
            self.section = Section::Progress;
            self.progress(line, tally);
        }
    }

    /// A line such as `FAILED id - reason`.
    fn short_line(&mut self, line: &str, tally: &mut Tally) {
        let Some(word) = ["FAILED ", "ERROR ", "PASSED ", "SUBFAIL"]
            .into_iter()
            .find(|it| scan::starts(line, it))
        else {
            return;
        };
        let rest = match word {
            "SUBFAIL" => line
                .find(".py::")
                .map_or("", |at| &line[line[..at].rfind(' ').map_or(0, |it| it + 1)..]),
            _ => &line[word.len()..],
        };
        let (id, reason) = split_reason(rest);
        let file = id.split("::").next().unwrap_or(id);
        if self.section != Section::ShortSummary && (!file.ends_with(".py") || file.contains(' ')) {
            return;
        }
        if word == "PASSED " {
            return;
        }
        tally.open();
        if id.contains("::") {
            self.result(id, word, tally);
        } else {
            self.collection_errors += 1;
            tally.error(id, "");
        }
        let title = id.split_once("::").map_or(id, |(_, title)| title);
        let (path, parameters) = title.split_at(title.find('[').unwrap_or(title.len()));
        let note = self.notes.take(&(path.replace("::", ".") + parameters));
        tally.append_message(note.as_deref().unwrap_or(reason));
        tally.end_message();
    }

    /// Without the short summary, the tracebacks' titles are the only names.
    fn name_from_tracebacks(&mut self, tally: &mut Tally) {
        if tally.named().failed > 0 || tally.has_errors() {
            return;
        }
        for (title, message) in mem::take(&mut self.notes.entries) {
            if title.ends_with(".py") {
                self.collection_errors += 1;
                tally.error(&title, "");
            } else {
                let path = title.split('[').next().unwrap_or_default();
                let name = &title[path.rfind('.').map_or(0, |at| at + 1)..];
                tally.failure(naming::case("", name, &title, TestState::Failed));
            }
            tally.append_message(&message);
        }
    }

    fn summary(&mut self, text: &str, is_framed: bool, tally: &mut Tally) -> bool {
        let Some((figures, milliseconds)) = parse_summary(text) else { return false };
        let failures = figures.of(&["failed", "error", "errors", "subtests failed"]);
        if self.shows_failure && failures == 0 && self.section == Section::Failures {
            return true;
        }
        if failures > 0 {
            tally.open();
            self.name_from_tracebacks(tally);
        }
        let counts = Counts {
            passed: figures.of(&["passed", "xpassed"]).saturating_sub(self.teardown_errors),
            failed: failures.saturating_sub(self.collection_errors),
            skipped: figures.of(&["skipped", "xfailed"]),
        };
        // A file that skips itself has no mark.
        let shows_end =
            self.reached_end || (counts.passed..=total(counts)).contains(&self.bare_marks);
        let is_pass = counts.passed > 0 && failures == 0;
        if is_pass && tally.announced().is_none() && !shows_end {
            let cause = "the output does not show that pytest reached [100%]";
            if self.has_mixed_marks { tally.open_ended(cause) } else { tally.unfinished(cause) }
        }
        if self.shows_failure && failures == 0 && tally.announced().is_none() {
            tally.unfinished("pytest's progress shows a failure that the summary does not");
        }
        // A conftest.py may drop tests after they were counted. The percentage is of those it left.
        if is_pass && is_framed && self.reached_end && tally.announced() > Some(total(counts)) {
            tally.announce(None);
            tally.open_ended("pytest ran fewer tests than it collected");
        }
        if counts == Counts::default() && failures == 0 && !tally.has_errors() {
            // A listing, as with `--collect-only`.
            tally.announce(None);
        }
        if let deselected @ 1.. = figures.of(&["deselected"]) {
            tally.narrowed(&format!("{deselected} deselected"));
        }
        tally.close(counts);
        tally.took(Some(milliseconds));
        if tally.announced().is_none() || failures > 0 {
            // An outer session's captured output goes on after an inner one.
            let section = if tally.is_open() { Section::Failures } else { Section::Progress };
            *self = Self { section, ..Self::default() };
        }
        true
    }
}

/// The figures and the milliseconds of `1 failed, 2 passed in 61.50s (0:01:01)`.
fn parse_summary(text: &str) -> Option<(Figures<'_>, u64)> {
    let counts = scan::leading_number(text).is_some_and(|(_, rest)| rest.starts_with([' ', '/']));
    if !counts && !text.starts_with("no tests ") {
        return None;
    }
    let (list, time) = text.rsplit_once(" in ")?;
    let milliseconds = scan::duration(time.split(" (").next()?).filter(|_| time.contains('.'))?;
    if list == "no tests ran" || list.contains(" collected") {
        return list.contains("test").then(|| (Figures::default(), milliseconds));
    }
    Some((Figures::parse(list, ", ").filter(|it| it.has(OUTCOMES))?, milliseconds))
}

/// The number of tests to run, from `collected 5 items / 2 deselected / 3 selected` or xdist's line.
fn announcement(line: &str) -> Option<u64> {
    let line = line.strip_prefix("collecting ... ").unwrap_or(line);
    if let Some(list) = line.strip_prefix("collected ") {
        let figures = Figures::parse(list, " / ")?;
        let selected = figures.of(&["item", "items"]).saturating_sub(figures.of(&["deselected"]));
        return line.contains(" item").then_some(selected);
    }
    let (_, rest) = scan::leading_number(line)?;
    let items = rest.strip_prefix(" workers [").or_else(|| rest.strip_prefix(" worker ["))?;
    line.contains(" item").then_some(scan::leading_number(items)?.0)
}

/// A line without its `[ 50%]` or `[2/4]`, and whether that says that all tests have run.
fn split_progress(line: &str) -> (&str, Option<bool>) {
    let split = line.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let complete = split.and_then(|(_, inner)| match scan::leading_number(inner.trim_start())? {
        (percent, "%") => Some(percent == 100),
        (done, rest) => Some(scan::number(rest.strip_prefix('/')?)? == done),
    });
    match split {
        Some((text, _)) if complete.is_some() => (text.trim_end(), complete),
        _ => (line, None),
    }
}

/// The id and the outcome of `id PASSED`, or of xdist's `[gw0] [ 50%] PASSED id`.
fn verbose_result(text: &str) -> Option<(&str, &str)> {
    const WORDS: [&str; 7] = ["PASSED", "FAILED", "ERROR", "SKIPPED", "XFAIL", "XPASS", "RERUN"];
    if text.starts_with("[gw") {
        let (_, rest) = text.split_once("] ")?;
        let rest = if rest.starts_with('[') { rest.split_once("] ")?.1 } else { rest };
        return rest
            .split_once(' ')
            .filter(|(word, _)| WORDS.contains(word))
            .map(|it| (it.1, it.0));
    }
    if !text.ends_with(['D', 'R', 'L', 'S', 'N', ')']) {
        return None;
    }
    let (file, _) = scan::split(text, "::").filter(|(file, _)| !file.contains(' '))?;
    let mut spaces = text.match_indices(' ').map(|(at, _)| (&text[..at], &text[at + 1..]));
    let (id, word) = spaces.find_map(|(id, rest)| {
        let word = WORDS.into_iter().find(|word| rest.starts_with(word))?;
        let ends = rest.len() == word.len() || rest[word.len()..].starts_with(" (");
        (ends && (id.ends_with(']') || !id.contains('['))).then_some((id, word))
    })?;
    // `-vv` adds the file that an inherited test comes from.
    file.contains('.').then(|| (id.split(" <- ").next().unwrap_or(id), word))
}

/// Splits `id - reason`, where the id's parameters can hold the same dash.
fn split_reason(text: &str) -> (&str, &str) {
    let dash = text.find(" - ").unwrap_or(text.len());
    let end = if text[..dash].contains('[') && !text[..dash].ends_with(']') {
        text.find("] - ").map_or(text.len(), |at| at + 1)
    } else {
        dash
    };
    (&text[..end], text[end..].trim_start_matches(" - "))
}
