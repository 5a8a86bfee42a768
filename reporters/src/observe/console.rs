//! A command's output, and each call's part of it.

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;

use greenlatch_model::report::Report;
use greenlatch_model::text::plain;

use crate::runners::workspaces::{self, Member, Section};
use crate::runners::{Boundary, RUNNERS, Runner};
use greenlatch_formats as formats;

/// Output that must be divided or searched is held in memory, up to this size.
pub const MAX_HELD: u64 = 64 << 20;

const TOO_LONG: &str = "the output is too long to be divided or searched";

/// All that a command printed.
pub struct Console<'a> {
    source: Source<'a>,
    plain: OnceCell<Option<String>>,
    /// What was read while it was printed, and in which format. The file may then lack its end.
    streamed: Option<(Option<String>, Report)>,
}

enum Source<'a> {
    Text(&'a str),
    File(PathBuf),
    /// There was too much to keep, or no room for it.
    Lost,
}

impl<'a> Console<'a> {
    pub fn of_text(text: &'a str) -> Self {
        Self { source: Source::Text(text), plain: OnceCell::new(), streamed: None }
    }

    pub fn of_file(path: PathBuf) -> Self {
        Self { source: Source::File(path), plain: OnceCell::new(), streamed: None }
    }

    /// Output that has been read as `format` already, with its copy if that is whole.
    pub fn of_stream(format: Option<String>, report: Report, copy: Option<PathBuf>) -> Self {
        let source = copy.map_or(Source::Lost, Source::File);
        Self { source, plain: OnceCell::new(), streamed: Some((format, report)) }
    }

    /// All of it as one report.
    pub fn report(&self, format: Option<&str>) -> Report {
        match (&self.streamed, &self.source) {
            (Some((own, report)), _) if own.as_deref() == format => report.clone(),
            (_, Source::Text(text)) => formats::read(text.as_bytes(), format),
            (_, Source::File(path)) => crate::reports::read_transcript(path, format),
            (_, Source::Lost) => Report::unreadable(TOO_LONG),
        }
    }

    /// The same for a command that we can't see into, and that may prefix its packages' lines.
    pub fn report_of_any(&self, format: Option<&str>) -> Report {
        const MAX_RETRIED: u64 = 4 << 20;
        let report = self.report(format);
        let says_nothing = report.counts.ran() == 0 && report.errors.is_empty();
        let retry = says_nothing && format.is_none() && self.size() <= MAX_RETRIED;
        let text = retry.then(|| self.text().ok()).flatten();
        let prefixed = text.map(|text| report_of_workspace(text, "test"));
        prefixed.filter(|prefixed| !prefixed.unreadable).unwrap_or(report)
    }

    fn size(&self) -> u64 {
        match &self.source {
            Source::Lost => u64::MAX,
            Source::Text(text) => text.len() as u64,
            Source::File(path) => fs::metadata(path).map_or(0, |metadata| metadata.len()),
        }
    }

    /// The text without escape sequences.
    pub fn text(&self) -> Result<&str, String> {
        let load = || match &self.source {
            Source::Lost => None,
            Source::Text(text) => Some(plain(text)),
            Source::File(_) if self.size() > MAX_HELD => None,
            Source::File(path) => Some(plain(&String::from_utf8_lossy(&fs::read(path).ok()?))),
        };
        let text = self.plain.get_or_init(load).as_deref();
        text.ok_or_else(|| TOO_LONG.to_owned())
    }
}

/// What a text says, whichever runner wrote it.
fn read_any(text: &str) -> Report {
    let report = formats::read(text.as_bytes(), None);
    let says_nothing = report.counts.ran() == 0 && report.errors.is_empty();
    let mut readers =
        RUNNERS.iter().filter_map(|runner| runner.output.read).filter(|_| says_nothing);
    readers.find_map(|read| read(text)).unwrap_or(report)
}

/// What `runner` says in a text that holds the output of other runners too.
pub fn report_by(runner: &Runner, text: &str) -> Report {
    let mut reports =
        runner.output.console.iter().map(|own| formats::read(text.as_bytes(), Some(own)));
    let found = runner.output.read.and_then(|read| read(text));
    let found = found.or_else(|| reports.find(|report| !report.unreadable));
    found.unwrap_or_else(|| {
        Report::unreadable(format!("the output shows no run of {}", runner.name))
    })
}

/// `bun test | tail` holds the first line back until the results are out. This leaves it out.
pub fn without_late_start(runner: &Runner, text: &str) -> Option<String> {
    let Boundary::Opens(is_mark) = runner.output.boundary else { return None };
    let (marks, rest): (Vec<_>, Vec<_>) = text.split_inclusive('\n').partition(|it| is_mark(it));
    (marks.len() == 1).then(|| rest.concat())
}

/// Divides a text among the runs that `runner` made in it.
pub fn runs_in<'t>(runner: &Runner, text: &'t str) -> Vec<&'t str> {
    let (is_mark, opens) = match runner.output.boundary {
        Boundary::Unmarked => return vec![text],
        Boundary::Opens(is_mark) => (is_mark, true),
        Boundary::Closes(is_mark) => (is_mark, false),
    };
    let (mut cuts, mut offset) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if is_mark(line.trim_end()) {
            cuts.push(if opens { offset } else { offset + line.len() });
        }
        offset += line.len();
    }
    let inner = if opens { cuts.get(1..) } else { cuts.get(..cuts.len().saturating_sub(1)) };
    let bounds = [&[0], inner.unwrap_or_default(), &[text.len()]].concat();
    bounds.windows(2).map(|ends| &text[ends[0]..ends[1]]).collect()
}

/// One package's part of a workspace command's output.
pub fn section_of(member: &Member, text: &str) -> Option<Section> {
    let own = workspaces::sections(text, &member.script).into_iter().find(|own| own.is_of(member));
    own.or_else(|| {
        member.alone.then(|| Section { label: member.name.clone(), text: text.to_owned() })
    })
}

/// What a package's part says.
pub fn report_of_section(section: &Section) -> Report {
    let mut report = read_any(&section.text);
    section.replay().into_iter().for_each(|cause| report.mark_replayed(cause));
    report
}

/// What all packages' parts say together.
pub fn report_of_workspace(text: &str, script: &str) -> Report {
    let sections = workspaces::sections(text, script);
    let read = |section: &Section| {
        let report = report_of_section(section);
        let has_no_tests = section.is_placeholder() && read_any(&section.text).unreadable;
        (!has_no_tests).then(|| (section.label.clone(), report))
    };
    let reports: Vec<_> = sections.iter().filter_map(read).collect();
    if reports.is_empty() { read_any(text) } else { formats::merge(reports) }
}
