//! What `init` adds to a config's suites, and what it says of them.

use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files::CONFIG_FILE;
use greenlatch_model::text::one_line;
use greenlatch_reporters::discover::{Check, Found};

use super::Options;
use super::config_file::ConfigFile;
use super::differences::{self, Difference};

/// Adds what the options ask for.
pub fn add(args: &Options, found: &Found, file: &mut ConfigFile) {
    let known = file.config.suites.clone();
    let checks = if args.checks { missing_checks(&known, found) } else { Vec::new() };
    // The first suite in a config ends the search for others, so a check never comes alone.
    if args.update || (known.is_empty() && !checks.is_empty()) {
        for difference in differences::between(&known, found) {
            match difference {
                Difference::Suite(suite) => file.add_suite(suite),
                Difference::Key(key) => file.add_to_suite(key.index, &key.name, key.value),
                Difference::Value(_) | Difference::Needless(_) => {}
            }
        }
    }
    checks.into_iter().for_each(|check| file.add_suite(&check.suite));
}

fn missing_checks<'a>(known: &[Suite], found: &'a Found) -> Vec<&'a Check> {
    let is_known = |new: &Suite| {
        known
            .iter()
            .any(|it| differences::is_same(it, new) || (it.name == new.name && it.dir == new.dir))
    };
    found.checks.iter().filter(|check| !is_known(&check.suite)).collect()
}

/// The config's suites, then what `init` has found besides.
pub fn describe(known: &[Suite], found: &Found) -> Vec<String> {
    let mut lines: Vec<_> = known.iter().map(line).collect();
    let differences = differences::between(known, found);
    let (added, changed): (Vec<_>, Vec<_>) = differences.iter().partition(|it| it.only_adds());
    let headings = [
        (added, format!("`greenlatch init --update` would add to {CONFIG_FILE}:")),
        (changed, "Your lines are kept, though a new config would have:".to_owned()),
    ];
    for (differences, heading) in headings.into_iter().filter(|(all, _)| !all.is_empty()) {
        lines.push(heading);
        lines.extend(differences.iter().map(|difference| format!("  {difference}")));
    }
    let checks = missing_checks(known, found);
    if !checks.is_empty() {
        lines.push("`greenlatch init --checks` would make these checks suites too:".to_owned());
        let line = |it: &&Check| {
            format!("  {}: `{}`", it.kind, one_line(&it.suite.command_from_root(), 300))
        };
        lines.extend(checks.iter().map(line));
    }
    lines
}

fn line(suite: &Suite) -> String {
    let line = one_line(&format!("Suite {}: `{}`", suite.name, suite.command_from_root()), 300);
    match suite.needed_at {
        NeededAt::Ci => line + " (needed_at = \"ci\": no stop, commit or push waits for it)",
        _ => line,
    }
}
