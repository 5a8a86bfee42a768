//! The journal as one page that needs no script and no other file.
//!
//! Tests and agents write much of its text, so all of that passes through [`escaped`].

use std::cmp::Reverse;
use std::collections::BTreeMap;

use greenlatch_model::text;

use super::row::{Row, Tone};

const STYLE: &str = include_str!("page.css");

/// The page for `rows`, which are oldest first.
pub fn render(project: &str, rows: &[Row]) -> String {
    let project = escaped(project);
    let body = match rows {
        [] => "<p class=quiet>Nothing is on record yet.</p>".to_owned(),
        _ => [overview(rows), timeline(rows), flaky_tests(rows), history(rows)].concat(),
    };
    format!(
        r#"<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
<meta name=viewport content="width=device-width, initial-scale=1">
<title>{project}: greenlatch log</title>
<style>
{STYLE}</style>
<main>
<h1>{project} <span class=quiet>greenlatch log</span></h1>
{body}</main>
</html>
"#
    )
}

/// Whether [`render`] made this text.
pub fn is_ours(text: &str) -> bool {
    text.starts_with("<!doctype html>") && text.contains(": greenlatch log</title>")
}

fn overview(rows: &[Row]) -> String {
    let moment = |row: Option<&Row>| row.map(|row| row.time.strftime("%F %R %Z").to_string());
    let [first, last] = [rows.first(), rows.last()].map(|row| moment(row).unwrap_or_default());
    let figure = |tone, words| {
        let count = rows.iter().filter(|row| row.tone == tone).count();
        let (class, sign) = look(tone);
        format!("<li class={class}><b>{count}</b> <i class=mark>{sign}</i> {words}</li>\n")
    };
    let figures = [
        figure(Tone::Green, "passed in full"),
        figure(Tone::Red, "failed"),
        figure(Tone::Amber, "partial, stale or incomplete"),
        figure(Tone::Refusal, "refused"),
    ];
    let (period, figures) = (escaped(&format!("{first} to {last}")), figures.concat());
    format!(
        "<p class=quiet>{period}. <code>greenlatch check</code> gives the verdict as of now.</p>\n\
         <ul class=figures>\n{figures}</ul>\n"
    )
}

fn timeline(rows: &[Row]) -> String {
    let shown = rows.iter().enumerate().filter(|(_, row)| row.tone != Tone::Note);
    let marks = shown.map(|(place, row)| {
        let (class, sign) = look(row.tone);
        let Row { time, label, subject, summary, .. } = row;
        let hint = format!("{} {label} {subject}: {summary}", time.strftime("%F %T"));
        let hint = escaped(&text::one_line(&hint, 160));
        format!("<a class='mark {class}' href=#e{place} title=\"{hint}\">{sign}</a>\n")
    });
    let marks: String = marks.collect();
    format!("<h2>Timeline <span class=quiet>oldest first</span></h2>\n<nav>\n{marks}</nav>\n")
}

fn flaky_tests(rows: &[Row]) -> String {
    let mut sightings: BTreeMap<(&str, &str), (usize, usize)> = BTreeMap::new();
    for (place, row) in rows.iter().enumerate() {
        for name in row.flaky {
            let (times, last) = sightings.entry((row.subject, name)).or_default();
            (*times, *last) = (*times + 1, place);
        }
    }
    if sightings.is_empty() {
        return String::new();
    }
    let mut sightings: Vec<_> = sightings.into_iter().collect();
    sightings.sort_by_key(|(_, times_and_last)| Reverse(*times_and_last));
    let lines = sightings.into_iter().map(|((suite, name), (times, last))| {
        let (suite, name, time) =
            (escaped(suite), escaped(name), rows[last].time.strftime("%F %R"));
        format!(
            "<tr><td><code>{name}</code><td>{suite}<td>{times}<td><a href=#e{last}>{time}</a>\n"
        )
    });
    format!(
        "<h2>Flaky tests <span class=quiet>failed and passed on the same code</span></h2>\n\
         <table>\n<tr><th>Test<th>Suite<th>Times<th>Last seen\n{}</table>\n",
        lines.collect::<String>()
    )
}

fn history(rows: &[Row]) -> String {
    let mut html = "<h2>History <span class=quiet>newest first</span></h2>\n\
        <div class=filters>\n\
        <label><input type=radio name=show checked> All</label>\n\
        <label><input type=radio name=show id=failures> Failures</label>\n\
        <label><input type=radio name=show id=refusals> Refusals</label>\n\
        </div>\n"
        .to_owned();
    let newest_first: Vec<_> = rows.iter().enumerate().rev().collect();
    for day in newest_first.chunk_by(|(_, one), (_, other)| one.time.date() == other.time.date()) {
        let date = day[0].1.time.strftime("%A, %-d %B %Y");
        let entries: String = day.iter().map(|(place, row)| entry(*place, row)).collect();
        html += &format!("<section>\n<h3>{date}</h3>\n{entries}</section>\n");
    }
    html
}

fn entry(place: usize, row: &Row) -> String {
    let (class, time) = (look(row.tone).0, row.time.strftime("%T"));
    let [label, subject, summary] = [row.label, row.subject, &row.summary].map(escaped);
    let mut html = format!(
        "<article class={class} id=e{place}><time>{time}</time><b class=label>{label}</b>\n\
         <div><p><b>{subject}</b> {summary}</p>\n"
    );
    if let Some(via) = row.via {
        html += &format!("<p class=quiet>Recorded by way of: {via}</p>\n");
    }
    if let Some(command) = row.command {
        html += &format!("<p class=quiet><code>$ {}</code></p>\n", escaped(command));
    }
    for (rank, (name, message)) in row.failures.iter().enumerate() {
        let (name, open) = (escaped(name), if rank == 0 { " open" } else { "" });
        let message = escaped(if message.is_empty() { "(no message)" } else { message });
        html += &format!(
            "<details{open}><summary><code>{name}</code></summary><pre>{message}</pre></details>\n"
        );
    }
    if row.unlisted > 0 {
        html += &format!("<p class=quiet>and {} more</p>\n", row.unlisted);
    }
    if !row.flaky.is_empty() {
        html += &format!("<p>Flaky: <code>{}</code></p>\n", escaped(&text::list(row.flaky, 5)));
    }
    html + "</div></article>\n"
}

/// A class for the colour, and a sign for those who can't tell the colours apart.
fn look(tone: Tone) -> (&'static str, &'static str) {
    match tone {
        Tone::Green => ("green", "✓"),
        Tone::Red => ("red", "✗"),
        Tone::Amber => ("amber", "?"),
        Tone::Refusal => ("refusal", "!"),
        Tone::Note => ("note", "·"),
    }
}

fn escaped(text: &str) -> String {
    quick_xml::escape::escape(text::plain(text)).into_owned()
}
