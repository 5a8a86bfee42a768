//! The project's own rules on commands, content and file names.

mod pattern;

use greenlatch_model::command::{Command, Step};
use greenlatch_model::config::{Case, HouseRule, Suite};
use greenlatch_model::event::FileChange;
use greenlatch_model::globs::Globs;
use greenlatch_model::rule::RuleId;
use greenlatch_model::verdict::Verdict;
use greenlatch_model::{files, text};
use pattern::{fulfils, is_match, is_run};
use regex::RegexBuilder;

use crate::Facts;
use crate::ruling::{Finding, Ruling};
use crate::session::Session;
use crate::writer::Writer;

fn finding(rule: &HouseRule, file: &str, cause: String) -> Finding {
    Finding::new(RuleId::HouseRule, rule.level, cause)
        .about(file, &rule.reason)
        .detail(&rule.reason)
}

pub(crate) fn at_write(
    change: &FileChange,
    is_new: &dyn Fn() -> bool,
    writer: Writer,
    facts: &Facts,
    ruling: &mut Ruling,
) {
    let FileChange { path, before, after: Some(after) } = change else { return };
    let advice = match writer {
        Writer::Edit => "Make the edit without it.",
        Writer::Shell => "Take it out.",
    };
    for rule in
        facts.config.active_house_rules().filter(|rule| Globs::new(&rule.paths).admits(path))
    {
        if let Some(pattern) = rule.forbid_content.as_ref().filter(|_| path != files::CONFIG_FILE) {
            match added_match(pattern, before.as_deref().unwrap_or_default(), after) {
                Ok(None) => {}
                Ok(Some(found)) => {
                    let cause = format!("{writer} `{}` to {path}.", text::one_line(found, 80));
                    ruling.find(finding(rule, path, cause).advice(advice));
                }
                Err(error) => ruling.notice(format!(
                    "a `forbid_content` in greenlatch.toml can't be used: {error}"
                )),
            }
        }
        if let Some(name) = rule.file_case.filter(|_| is_new()).and_then(|case| recased(path, case))
        {
            let cause = format!("the name of the new file {path} is in the wrong case.");
            ruling.find(finding(rule, path, cause).advice(format!("Name it `{name}`.")));
        }
    }
}

fn added_match<'t>(
    pattern: &str,
    before: &str,
    after: &'t str,
) -> Result<Option<&'t str>, regex::Error> {
    let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build()?;
    let found: Vec<_> = regex.find_iter(after).map(|found| found.as_str()).collect();
    if found.len() <= regex.find_iter(before).count() {
        return Ok(None);
    }
    Ok(found.iter().find(|text| !before.contains(**text)).or(found.last()).copied())
}

/// Whether a language or a tool knows the file by this very name.
fn is_fixed_name(name: &str) -> bool {
    const STEMS: &[&str] = &[
        "Cargo",
        "Dockerfile",
        "Makefile",
        "Gemfile",
        "Rakefile",
        "Procfile",
        "Jenkinsfile",
        "Justfile",
        "CMakeLists",
        "index",
        "main",
        "mod",
        "lib",
        "conftest",
        "package",
        "package-lock",
        "tsconfig",
        "pyproject",
    ];
    let stem = name.split('.').next().unwrap_or(name);
    let is_notice = !files::is_code(name) && !stem.contains(char::is_lowercase);
    is_notice || STEMS.contains(&stem) || (stem.starts_with("__") && stem.ends_with("__"))
}

/// The file's name in `case`, if it is not so already. Only the part before the first dot counts.
fn recased(path: &str, case: Case) -> Option<String> {
    let name = Some(files::name(path)).filter(|name| !is_fixed_name(name))?;
    let stem = name.split('.').next()?.trim_matches(['_', '[', ']']);
    let words = crate::vocabulary::words::parts(stem, char::is_alphanumeric).map(str::to_lowercase);
    let capital = |word: String| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
    };
    let has_separator = stem.contains(['-', '_', ' ']);
    let wanted: String = match case {
        Case::Kebab => words.collect::<Vec<_>>().join("-"),
        Case::Snake => words.collect::<Vec<_>>().join("_"),
        Case::Camel if !has_separator && !stem.starts_with(char::is_uppercase) => return None,
        Case::Pascal if !has_separator && !stem.starts_with(char::is_lowercase) => return None,
        Case::Camel => words
            .enumerate()
            .map(|(rank, word)| if rank == 0 { word } else { capital(word) })
            .collect(),
        Case::Pascal => words.map(capital).collect(),
    };
    (wanted != stem).then(|| name.replacen(stem, &wanted, 1))
}

pub(crate) fn at_command(command: &Command, facts: &Facts, session: &Session, ruling: &mut Ruling) {
    for rule in facts.config.active_house_rules() {
        for (at, step) in command.steps.iter().enumerate() {
            let folder = || {
                step.dir.as_ref().and_then(|dir| facts.project.relative(dir)).unwrap_or_default()
            };
            if let Some(forbidden) = &rule.forbid_command
                && is_match(forbidden, &step.words, &step.launchers)
                && Globs::new(&rule.paths).admits(&folder())
            {
                ruling.find(finding(
                    rule,
                    "",
                    format!("`{forbidden}` is not allowed in this project."),
                ));
            }
            let (Some(required), Some(before)) = (&rule.require_command, &rule.before) else {
                continue;
            };
            if !is_run(before, step) || !facts.runs_here(step) {
                continue;
            }
            let is_guard = |earlier: usize| {
                fulfils(required, &command.steps[earlier])
                    && command.guards(earlier, at)
                    && keeps_content(&command.steps[earlier + 1..at], facts)
            };
            let is_green = |suite: &Suite| {
                suite.command == *required
                    && suite.paths == content_of(rule).paths
                    && facts.runs.verdict(suite).verdict == Verdict::Green
            };
            let has_succeeded = || {
                let noted = session.succeeded.get(&key(rule));
                keeps_content(&command.steps[..at], facts)
                    && (noted == Some(&facts.runs.fingerprint(&content_of(rule)))
                        || facts.project.suites().iter().any(is_green))
            };
            if !(0..at).any(is_guard) && !has_succeeded() {
                let cause = format!(
                    "`{required}` has not succeeded on the present content, and must before `{before}`."
                );
                ruling.find(
                    finding(rule, "", cause).advice(format!("Run `{required} && {before} ...`.")),
                );
            }
        }
    }
}

/// Takes note of the required commands in a line that exited with 0.
pub(crate) fn after_success(command: &Command, facts: &Facts, session: &mut Session) {
    let last = command.steps.len().saturating_sub(1);
    for rule in facts.config.active_house_rules() {
        let Some(required) = &rule.require_command else { continue };
        let succeeded = |(at, step): (usize, &Step)| {
            let is_plain = !step.nested
                && !step.background
                && step.joint != greenlatch_model::command::Joint::Or;
            let sets_the_status = (at == last && is_plain) || command.guards(at, last);
            fulfils(required, step)
                && sets_the_status
                && facts.runs_here(step)
                && keeps_content(&command.steps[at + 1..], facts)
        };
        if command.steps.iter().enumerate().any(succeeded) {
            session.succeeded.insert(key(rule), facts.runs.fingerprint(&content_of(rule)));
        }
    }
}

fn key(rule: &HouseRule) -> String {
    format!("{} in {}", rule.require_command.as_deref().unwrap_or_default(), rule.paths.join(", "))
}

fn content_of(rule: &HouseRule) -> Suite {
    let everything = Suite::new("", "");
    if rule.paths.is_empty() {
        everything
    } else {
        Suite { paths: rule.paths.clone(), ..everything }
    }
}

fn keeps_content(steps: &[Step], facts: &Facts) -> bool {
    steps.iter().all(|step| !step.rewrites() && facts.inputs_written(step).is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_in_the_wrong_case_is_rewritten() {
        assert_eq!(recased("a/userCard.test.ts", Case::Kebab).unwrap(), "user-card.test.ts");
        assert_eq!(recased("user-card.ts", Case::Pascal).unwrap(), "UserCard.ts");
        assert_eq!(recased("HTTPServer.py", Case::Snake).unwrap(), "http_server.py");
        for (path, case) in [
            ("__init__.py", Case::Snake),
            (".env", Case::Camel),
            ("A/v2-api.ts", Case::Kebab),
            ("parseURL.ts", Case::Camel),
        ] {
            assert_eq!(recased(path, case), None, "{path}");
        }
    }
}
