//! `greenlatch log`: the recent runs and decisions, so that "why was I blocked?" has an answer.

mod page;
mod row;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use greenlatch_engine::project_root;
use greenlatch_evidence::journal::{Happening, JournalEntry};
use greenlatch_evidence::{Checkout, root};
use greenlatch_model::files::{DATA_DIR, FileKinds};
use greenlatch_model::text;
use jiff::tz::TimeZone;

use self::row::Row;
use crate::console;

const SHOWN_IN_A_TERMINAL: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Print the entries as a JSON array, oldest first
    #[arg(long)]
    json: bool,
    /// Write one self-contained page to FILE
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Only the last N entries [default: 20 as text, else all]
    #[arg(short = 'n', long, value_name = "N")]
    last: Option<usize>,
}

pub fn run(Args { json, html, last }: Args, dir: &Path) -> Result<u8> {
    let checkout = Checkout::new(project_root(dir)?, FileKinds::default());
    let as_text = !json && html.is_none();
    let journal = checkout.store.journal();
    let most = last.unwrap_or(if as_text { SHOWN_IN_A_TERMINAL } else { usize::MAX });
    let (earlier, entries) = journal.split_at(journal.len().saturating_sub(most));
    let zone = TimeZone::system();
    let rows: Vec<_> = entries.iter().map(|entry| Row::of(entry, &zone)).collect();
    if let Some(file) = html {
        write_page(&checkout, &root::resolve(&dir.join(file)), &rows)?;
    }
    checkout.store.newer_journal().iter().for_each(|newer| console::warn(&newer.to_string()));
    if json {
        let entries: Result<Vec<_>> = entries.iter().map(as_json).collect();
        console::say(&serde_json::to_string_pretty(&entries?)?);
    } else if as_text && journal.is_empty() {
        console::say("Nothing is on record yet. Test runs and refusals will be listed here.");
    } else if as_text {
        if !earlier.is_empty() {
            let (left_out, all) = (earlier.len(), journal.len());
            console::say(&format!("({left_out} earlier; `greenlatch log -n {all}` shows all)"));
        }
        rows.iter().flat_map(lines).for_each(|line| console::say(&line));
    }
    Ok(0)
}

/// Programs get a run's `remark` in words.
fn as_json(entry: &JournalEntry) -> Result<serde_json::Value> {
    let mut object = serde_json::to_value(entry)?;
    if let Happening::Run(run) = &entry.happening {
        object["remark"] = run.caveat.as_ref().map(ToString::to_string).into();
    }
    Ok(object)
}

fn write_page(checkout: &Checkout, file: &Path, rows: &[Row]) -> Result<()> {
    let is_among_evidence = file.starts_with(root::resolve(&checkout.root.join(DATA_DIR)));
    ensure!(!is_among_evidence, "{DATA_DIR} holds the evidence; write the page elsewhere");
    let holds_something = file.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    ensure!(
        !holds_something || fs::read_to_string(file).is_ok_and(|text| page::is_ours(&text)),
        "{} is not a page that greenlatch wrote; name another file, or remove it first",
        file.display()
    );
    let project = checkout.root.file_name().unwrap_or_default().to_string_lossy();
    fs::write(file, page::render(&project, rows))
        .with_context(|| format!("can't write {}", file.display()))?;
    let caution = match root::relative(&checkout.root, file) {
        Some(path) if !checkout.kinds.is_inert(&path) => {
            "; unless git ignores it, it counts as a change to the project"
        }
        _ => "",
    };
    console::warn(&format!("wrote {}{caution}", file.display()));
    Ok(())
}

/// An entry's line and its details. No text from a test can pass for an entry of its own.
fn lines(row: &Row) -> Vec<String> {
    let time = row.time.strftime("%F %T");
    let subject = if row.subject.is_empty() { String::new() } else { format!("{}: ", row.subject) };
    let head = text::one_line(&format!("{subject}{}", row.summary), 600);
    let head = row.via.map_or(head.clone(), |via| format!("{head} [{via}]"));
    let command = row.command.map(|command| format!("$ {command}"));
    let failures = row.failures.iter().map(|(name, message)| match message.is_empty() {
        true => format!("failed: {name}"),
        false => format!("failed: {name}: {message}"),
    });
    let unlisted = (row.unlisted > 0).then(|| format!("and {} more", row.unlisted));
    let flaky = (!row.flaky.is_empty()).then(|| format!("flaky: {}", text::list(row.flaky, 5)));
    let details = command.into_iter().chain(failures).chain(unlisted).chain(flaky);
    let details = details.map(|detail| format!("    {}", text::one_line(&detail, 200)));
    let label = text::one_line(row.label, 20);
    [format!("{time}  {label:<11}  {head}")].into_iter().chain(details).collect()
}
