//! The project's own rules on commands, content and file names.

use greenlatch_model::command::{Action, Command, Step};
use greenlatch_model::config::{Case, HouseRule, Level, Suite};
use greenlatch_model::event::FileChange;
use greenlatch_model::globs::Globs;
use greenlatch_model::{files, text};
use regex::RegexBuilder;

use crate::Facts;
use crate::ruling::{Finding, Ruling};
use crate::session::Session;

fn rules(facts: &dyn Facts) -> impl Iterator<Item = &HouseRule> {
    facts.config().house_rules.iter().filter(|rule| rule.level != Level::Off)
}

fn finding(rule: &HouseRule, file: &str, cause: String) -> Finding {
    Finding::new("house_rule", rule.level, cause).about(file, &rule.reason).detail(&rule.reason)
}

pub(crate) fn at_edit(change: &FileChange, facts: &dyn Facts, ruling: &mut Ruling) {
    let FileChange { path, before, after: Some(after) } = change else { return };
    for rule in rules(facts).filter(|rule| Globs::new(&rule.paths).admits(path)) {
        if let Some(pattern) = rule.forbid_content.as_ref().filter(|_| path != files::CONFIG_FILE) {
            match added_match(pattern, before.as_deref().unwrap_or_default(), after) {
                Ok(None) => {}
                Ok(Some(found)) => {
                    let cause =
                        format!("this edit adds `{}` to {path}.", text::one_line(found, 80));
                    ruling.find(finding(rule, path, cause).advice("Make the edit without it."));
                }
                Err(error) => ruling.notice(format!(
                    "a `forbid_content` in greenlatch.toml can't be used: {error}"
                )),
            }
        }
        if let Some(name) =
            rule.file_case.filter(|_| before.is_none()).and_then(|case| recased(path, case))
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

/// The file's name in `case`, if it is not so already. Only the part before the first dot counts.
fn recased(path: &str, case: Case) -> Option<String> {
    let name = files::name(path);
    let stem = name.split('.').next()?.trim_matches(['_', '[', ']']);
    let words = crate::vocabulary::parts(stem, char::is_alphanumeric).map(str::to_lowercase);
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

pub(crate) fn at_command(
    command: &Command,
    facts: &dyn Facts,
    session: &Session,
    ruling: &mut Ruling,
) {
    for rule in rules(facts) {
        for (at, step) in command.steps.iter().enumerate() {
            let folder =
                || step.dir.as_ref().and_then(|dir| facts.relative(dir)).unwrap_or_default();
            if let Some(forbidden) = &rule.forbid_command
                && is_match(forbidden, step)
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
            if !is_match(before, step) || !facts.runs_here(step) {
                continue;
            }
            let is_guard = |earlier: usize| {
                is_match(required, &command.steps[earlier])
                    && command.guards(earlier, at)
                    && keeps_content(&command.steps[earlier + 1..at], facts)
            };
            let has_succeeded = || {
                keeps_content(&command.steps[..at], facts)
                    && session.succeeded.get(&key(rule))
                        == Some(&facts.fingerprint(&content_of(rule)))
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
pub(crate) fn after_success(command: &Command, facts: &dyn Facts, session: &mut Session) {
    let last = command.steps.len().saturating_sub(1);
    for rule in rules(facts) {
        let Some(required) = &rule.require_command else { continue };
        let succeeded = |(at, step): (usize, &Step)| {
            let is_plain = !step.nested
                && !step.background
                && step.joint != greenlatch_model::command::Joint::Or;
            let sets_the_status = (at == last && is_plain) || command.guards(at, last);
            is_match(required, step)
                && sets_the_status
                && facts.runs_here(step)
                && keeps_content(&command.steps[at + 1..], facts)
        };
        if command.steps.iter().enumerate().any(succeeded) {
            session.succeeded.insert(key(rule), facts.fingerprint(&content_of(rule)));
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

fn keeps_content(steps: &[Step], facts: &dyn Facts) -> bool {
    steps.iter().all(|step| step.action != Action::Rewrite && facts.inputs_written(step).is_empty())
}

/// Whether a step has the pattern's program, its words in order, and its options anywhere.
fn is_match(pattern: &str, step: &Step) -> bool {
    let wanted: Vec<_> = pattern.split_whitespace().collect();
    let Some((program, wanted)) = wanted.split_first() else { return false };
    let arguments = if step.program() == files::name(program) {
        &step.words[1..]
    } else if step.wrappers.iter().any(|word| word == program) {
        &step.words[..]
    } else {
        return false;
    };
    let (options, words): (Vec<&str>, Vec<&str>) =
        wanted.iter().partition(|word| word.starts_with('-'));
    let has_option = |option: &&str| {
        let is_cluster = |word: &str| word.starts_with('-') && !word.starts_with("--");
        let has_letter =
            |letter| arguments.iter().any(|word| is_cluster(word) && word.contains(letter));
        arguments.iter().any(|word| word == option || word.split('=').next() == Some(option))
            || (is_cluster(option) && option.chars().all(has_letter))
    };
    // The first word is the subcommand: only options and their values may come before it.
    let may_be_value = |at: usize| at > 0 && arguments[at - 1].starts_with('-');
    let is_subcommand = |at: &usize| {
        !arguments[*at].starts_with('-')
            && (words.first() == Some(&&*arguments[*at]) || !may_be_value(*at))
    };
    let mut rest =
        arguments[(0..arguments.len()).find(is_subcommand).unwrap_or(arguments.len())..].iter();
    options.iter().all(has_option)
        && words.iter().take(1).all(|first| rest.next().is_some_and(|word| word == first))
        && words.iter().skip(1).all(|wanted| rest.any(|word| word == wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_words_and_options() {
        for (pattern, line, expected) in [
            ("git push --force", "/usr/bin/git -C x push origin --force", true),
            ("git push --force", "git push --force-with-lease", false),
            ("git push", "git commit -m push", false),
            ("npm install", "npm run install", false),
            ("rm -rf", "rm -f -r x", true),
            ("rm -rf", "rm -f x", false),
            ("npm", "echo npm", false),
        ] {
            let step =
                Step { words: line.split(' ').map(String::from).collect(), ..Step::default() };
            assert_eq!(is_match(pattern, &step), expected, "{pattern} on {line}");
        }
    }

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
