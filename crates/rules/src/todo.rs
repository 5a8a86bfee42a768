//! An item of the plan is completed only on passing tests.

use greenlatch_model::config::{Level, NeededAt, StopNeeds, TodoConfig};
use greenlatch_model::event::{Todo, TodoStatus, TodoUpdate};
use greenlatch_model::files::FileKind;
use greenlatch_model::rule::RuleId;
use greenlatch_model::{RelPath, text};

use crate::completion::{self, Assessment};
use crate::ruling::Ruling;
use crate::session::Session;
use crate::{Facts, Job, lint};

const MAX_TODOS: usize = 200;

/// The plan after an update.
pub(crate) fn updated(todos: &[Todo], update: &TodoUpdate) -> Vec<Todo> {
    let mut todos = match update {
        TodoUpdate::List(list) => list.clone(),
        TodoUpdate::Item(item) => {
            let mut todos = todos.to_vec();
            match todos.iter_mut().find(|known| is_same(known, item)) {
                Some(known) => {
                    known.status = item.status;
                    known.id = item.id.clone().or(known.id.take());
                    known.text =
                        if item.text.is_empty() { &known.text } else { &item.text }.clone();
                }
                None => todos.push(item.clone()),
            }
            todos
        }
    };
    todos.drain(..todos.len().saturating_sub(MAX_TODOS));
    todos.iter_mut().for_each(|todo| todo.text = text::one_line(&todo.text, 200));
    todos
}

/// A worker's own plan must not make what its parent completed look new.
pub(crate) fn keep_completed(mut earlier: Vec<Todo>, plan: &mut Vec<Todo>) {
    earlier.retain(|old| {
        old.status == TodoStatus::Completed && !plan.iter().any(|it| is_same(old, it))
    });
    plan.extend(earlier);
    plan.truncate(MAX_TODOS);
}

fn is_same(one: &Todo, other: &Todo) -> bool {
    match (&one.id, &other.id) {
        (Some(one), Some(other)) => one == other,
        _ => text::one_line(&one.text, 200) == text::one_line(&other.text, 200),
    }
}

/// Whether the update newly completes an item that is not exempt.
pub(crate) fn claims_work(before: &[Todo], after: &[Todo], config: &TodoConfig) -> bool {
    let is_done = |todo: &&Todo| todo.status == TodoStatus::Completed;
    let is_new = |todo: &&Todo| !before.iter().filter(is_done).any(|old| is_same(old, todo));
    after.iter().filter(is_done).filter(is_new).any(|todo| !is_exempt(&todo.text, config))
}

pub(crate) fn check(
    after: &[Todo],
    facts: &Facts,
    session: &Session,
    ruling: &mut Ruling,
) -> Result<(), Job> {
    let level = facts.config.rules.todo;
    if level == Level::Off {
        return Ok(());
    }
    let is_last = after.iter().all(|todo| todo.status != TodoStatus::Open);
    let is_test = |path: &RelPath| facts.kinds.of(path) == FileKind::Test;
    for suite in facts.suites_needed_at(NeededAt::Stop) {
        let changed = match facts.changes_to(suite).map(|it| &it.changed[..]) {
            Some(changed) if changed.is_empty() || !changed.iter().all(is_test) => changed,
            _ if session.left_unverified(suite, facts) => &[],
            _ => continue,
        };
        let needs = if is_last { suite.stop_needs } else { StopNeeds::Partial };
        let verdict = facts.runs.verdict(suite);
        if let Assessment::Unmet = completion::assess_claim(facts, session, suite, &verdict, needs)
        {
            let finding = completion::unmet(facts, (RuleId::Todo, level), &verdict, changed);
            let advice =
                format!("{} Then complete the item; until then, leave it open.", finding.advice);
            ruling.find(finding.advice(advice));
        }
    }
    if facts.changes.suites().is_empty() { Ok(()) } else { lint::at_completion(facts, ruling) }
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn is_exempt(item: &str, config: &TodoConfig) -> bool {
    let all = words(item);
    let has = |phrase: &[String]| {
        !phrase.is_empty() && all.windows(phrase.len()).any(|run| run == phrase)
    };
    match &config.exempt {
        Some(phrases) => phrases.iter().any(|phrase| has(&words(phrase))),
        // A label may come first: "Phase 1: research the API".
        None => item.splitn(2, ':').any(|part| leads_to_no_source(&words(part), &all)),
    }
}

fn leads_to_no_source(part: &[String], all: &[String]) -> bool {
    const STUDYING: &[&str] = &[
        "analyse",
        "analyze",
        "examine",
        "explore",
        "identify",
        "inspect",
        "investigate",
        "locate",
        "look",
        "plan",
        "read",
        "research",
        "review",
        "search",
        "study",
        "survey",
        "understand",
        "find",
    ];
    const BUILDING: &[&str] =
        &["fix", "implement", "refactor", "make", "update", "replace", "remove", "add"];
    let has = |wanted: &[&str]| all.iter().any(|word| wanted.contains(&word.as_str()));
    let goes_on_to_build = all
        .windows(2)
        .any(|pair| matches!(&*pair[0], "and" | "then") && BUILDING.contains(&&*pair[1]));
    let is_about_red = has(&["test", "tests", "spec", "specs"])
        && has(&["failing", "fails", "fail", "red", "reproduces", "reproducing"]);
    match part.iter().map(String::as_str).find(|word| word.parse::<u32>().is_err()) {
        Some("delegate" | "dispatch") => true,
        _ if goes_on_to_build
            || BUILDING[..4].contains(&all.first().map_or("", String::as_str)) =>
        {
            false
        }
        Some("write" | "add" | "create" | "red" | "confirm" | "see" | "watch") => is_about_red,
        Some(verb) => STUDYING.contains(&verb),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_items_that_leave_source_alone_are_exempt() {
        let exempt = |item| is_exempt(item, &TodoConfig::default());
        for item in [
            "Research the API",
            "2. Read the parser",
            "Phase 1: explore",
            "Delegate the fix",
            "Write a failing test for tax",
            "RED: test for tax",
        ] {
            assert!(exempt(item), "{item}");
        }
        for item in [
            "Fix the failing test",
            "Make the failing test pass",
            "Implement research page",
            "Investigate and fix the crash",
            "Fix: read errors",
            "Add search",
            "",
        ] {
            assert!(!exempt(item), "{item}");
        }
    }

    #[test]
    fn configured_phrases_replace_the_defaults() {
        let config = TodoConfig { exempt: Some(vec!["Spike on".to_owned()]) };
        assert!(is_exempt("A spike on caching", &config));
        assert!(!is_exempt("Research the API", &config));
    }
}
