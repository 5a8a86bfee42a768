//! Tells the agent the rules at the start, so that it need not learn them from refusals.

use greenlatch_model::config::{Level, TermList};
use greenlatch_model::event::{Caller, Opening};
use greenlatch_model::text;

use crate::response::Response;
use crate::ruling::Ruling;
use crate::session::State;
use crate::{Facts, delegation, list_faults};

/// Briefs the agent. A compaction may fall inside a turn, so it clears nothing. The user hears
/// once of the config's `warnings`.
pub fn session_start(
    opening: Opening,
    caller: &Caller,
    warnings: &[String],
    facts: &Facts,
    state: &mut State,
) -> Response {
    if opening != Opening::Compacted {
        state.session.clear_counters();
    }
    let mut ruling = Ruling::default();
    let faults = warnings.iter().cloned().chain(list_faults(facts));
    faults.filter(|fault| state.session.is_news(fault)).for_each(|fault| ruling.notice(fault));
    ruling.context.extend(briefing(facts));
    if delegation::level_for(caller, facts) != Level::Off {
        ruling.context.push(delegation::table(facts));
    }
    let moves_baseline = opening != Opening::Compacted && state.session.touches.is_empty();
    Response { moves_baseline, ..ruling.response(None) }
}

fn briefing(facts: &Facts) -> Vec<String> {
    let (config, rules) = (facts.config, &facts.config.rules);
    let known = facts.project.suites().iter().filter(|suite| !suite.command.is_empty());
    let mut commands: Vec<_> =
        known.map(|suite| format!("`{}`", facts.project.command_of(suite))).collect();
    commands.dedup();
    let in_force = |rules: &[(Level, bool, &'static str)]| -> Vec<&str> {
        rules
            .iter()
            .filter(|(level, applies, _)| *level != Level::Off && *applies)
            .map(|rule| rule.2)
            .collect()
    };
    let has_tests = !commands.is_empty();
    let gated = in_force(&[
        (rules.stop, has_tests, "finish"),
        (rules.todo, has_tests, "complete a todo"),
        (rules.commit, has_tests, "commit or push"),
    ]);
    let habits = in_force(&[
        (rules.test_first, has_tests, "see a test fail before you add behaviour"),
        (rules.one_test, has_tests, "add one test at a time"),
        (rules.weakened, has_tests, "don't skip, remove or weaken tests"),
        (rules.lint, !config.linters.is_empty(), "fix new lint findings once tests are green"),
        (
            rules.terms,
            facts.project.term_list(TermList::Blocklist).is_some(),
            "avoid the terms on the project's blocklist",
        ),
        (rules.gerunds, true, "add no gerunds (-ing words), in names either"),
    ]);
    let house = config.active_house_rules();
    let house: Vec<_> = house.map(|rule| rule.reason.as_str()).collect();

    let mut lines = Vec::new();
    if !gated.is_empty() {
        lines.push(format!(
            "greenlatch: after you change code, the tests must pass in full before you {}. Test command: {}. Run it plainly, after your last edit.",
            gated.join(", "),
            text::list(&commands, 6)
        ));
        lines.push("To ask the user something, start a line with `QUESTION:`. If a stop is refused and you can't get to green, start a line with `UNVERIFIED:` and say why.".to_owned());
    }
    lines.extend((!habits.is_empty()).then(|| format!("greenlatch rules: {}.", habits.join("; "))));
    lines.extend((!house.is_empty()).then(|| format!("House rules: {}", text::list(&house, 8))));
    lines
}
