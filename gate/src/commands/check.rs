//! `greenlatch check`: the verdict on the tree as it stands.

use std::path::Path;

use anyhow::Result;
use greenlatch_engine::branch::{self, BranchReview};
use greenlatch_engine::{Overall, status};
use greenlatch_model::syntax::TestChange;
use greenlatch_model::text;
use serde_json::json;

use super::{exit_code, open};
use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also look for tests weakened since the branch left REF, under REF's config; print Markdown
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

pub fn run(args: Args, dir: &Path) -> Result<u8> {
    let checked = match &args.base {
        Some(base) => check_branch(dir, base, args.json),
        None => check(dir, args.json),
    };
    if let (Err(fault), true) = (&checked, args.json) {
        console::say(&serde_json::to_string(&Overall::fault(format!("{fault:#}")))?);
    }
    checked
}

fn check(dir: &Path, as_json: bool) -> Result<u8> {
    let overall = status::check(&open(dir)?)?;
    console::say(&if as_json { serde_json::to_string(&overall)? } else { overall.line() });
    Ok(exit_code(&overall))
}

fn check_branch(dir: &Path, base: &str, as_json: bool) -> Result<u8> {
    let (workspace, fork) = branch::under_base(dir, base)?;
    let (overall, review) = branch::check(&workspace, base, &fork)?;
    if as_json {
        let mut object = serde_json::to_value(&overall)?;
        object["base"] = json!(fork);
        object["weakenings"] = json!(review.weakenings);
        if let Some(mentions) = object["mentions"].as_array_mut() {
            let changes = review.mentions.iter().chain(&review.changed_expectations);
            mentions.extend(changes.map(|change| change.placed().into()));
        }
        object["changed_expectations"] = json!(review.changed_expectations);
        object["unchecked"] = json!(review.unchecked);
        console::say(&object.to_string());
    } else {
        console::say(&markdown(&overall, &review, base));
    }
    Ok(exit_code(&overall))
}

fn markdown(overall: &Overall, review: &BranchReview, base: &str) -> String {
    let mut page = format!("## greenlatch: {}\n\n{}\n", overall.verdict, literal(&overall.line()));
    let repaired = |change: &TestChange| format!("{}. {}", change.placed(), change.repair());
    let sections: [(&str, Vec<String>); 4] = [
        ("Tests that prove less", review.weakenings.iter().map(repaired).collect()),
        ("Tests that may prove less", review.mentions.iter().map(TestChange::placed).collect()),
        (
            "Changed expectations",
            review.changed_expectations.iter().map(TestChange::placed).collect(),
        ),
        ("Not checked", review.unchecked.iter().map(ToString::to_string).collect()),
    ];
    if review.weakenings.is_empty() && review.mentions.is_empty() {
        page.push_str(&format!("\nNo weakened test was found since {}.\n", literal(base)));
    }
    for (heading, items) in sections.iter().filter(|(_, items)| !items.is_empty()) {
        page.push_str(&format!("\n### {heading}\n\n"));
        page.extend(items.iter().map(|item| format!("- {}\n", literal(item))));
    }
    page.trim_end().to_owned()
}

/// Text that Markdown shows as it is. An underscore inside a word is no markup.
fn literal(words: &str) -> String {
    let characters: Vec<_> = text::one_line(words, 2000).chars().collect();
    let is_letter = |at: Option<usize>| {
        at.and_then(|at| characters.get(at)).is_some_and(|c| c.is_alphanumeric())
    };
    let escaped = characters.iter().enumerate().map(|(at, c)| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '_' if is_letter(at.checked_sub(1)) && is_letter(Some(at + 1)) => c.to_string(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    });
    escaped.collect()
}
