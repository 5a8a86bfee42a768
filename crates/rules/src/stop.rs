//! The done gate: a turn that changed an input ends only on green, or by an honest way out.

use greenlatch_model::command::{Step, TestCommand};
use greenlatch_model::config::Level;
use greenlatch_model::event::{BackgroundTask, Caller, Stop};
use greenlatch_model::run::Target;
use greenlatch_model::text;
use greenlatch_model::verdict::{SuiteVerdict, Verdict};

use crate::completion::{self, Assessment, has_line, not_verified};
use crate::nudges::digest;
use crate::ruling::{self, Finding, LIMIT, Response, Ruling};
use crate::session::{Session, State};
use crate::{ChangedSuite, Facts, delegation, lint, test_first, weakened};

const WAYS_OUT: &str = "If you can't, end your message with a line that starts `UNVERIFIED:` and says why; to ask the user something, use a line that starts `QUESTION:`.";
/// How much of a refusal is kept, to know it again when a host hands it back as a prompt.
const REMEMBERED: usize = 60;

/// Decides whether the agent may end its turn.
pub fn stop(stop: &Stop, caller: &Caller, facts: &dyn Facts, state: &mut State) -> Response {
    let mut ruling = Ruling::default();
    let session = &mut state.session;
    if facts.config().rules.protect != Level::Off {
        let changes = facts.policy_changes();
        if !changes.is_empty() {
            ruling.notice(format!(
                "{} changed during this turn, which was judged as it began.",
                changes.join(", ")
            ));
        }
    }
    session.left_a_writer = stop.background.iter().any(
        |task| matches!(task, BackgroundTask::Shell(line) if facts.command(line).may_change_anything()),
    );
    let is_waiting = stop.background.iter().any(|task| is_at_work(task, facts));
    if is_waiting || is_running(facts) {
        if !is_waiting {
            // The host will not wake the agent when that run ends.
            ruling.notice("a test run is still going, so the work is not verified yet. `greenlatch status` shows how it ends.");
        }
        session.settled = false;
        return ruling.outcome(None);
    }
    let asks = has_line(&stop.message, "QUESTION:");
    let unproven = judge_suites(facts, session, !asks, &mut ruling);
    if !facts.changed_suites().is_empty() {
        weakened::at_stop(facts, session, &mut ruling);
        test_first::at_stop(facts, session, &mut ruling);
        lint::at_completion(facts, &mut ruling);
    }
    delegation::at_stop(delegation::level_for(caller, facts), facts, session, &mut ruling);
    recall_debts(facts, session, &mut ruling);
    conclude(stop, &unproven, facts, state, ruling)
}

/// A dev server or a watcher never ends, so waiting for it is no excuse.
fn is_at_work(task: &BackgroundTask, facts: &dyn Facts) -> bool {
    let asks_to_watch =
        |word: &String| matches!(word.as_str(), "watch" | "--watch") || word.ends_with(":watch");
    let ends = |(step, test): (&Step, &TestCommand)| {
        !step.words.iter().any(asks_to_watch) && !test.targets.iter().any(Target::watches)
    };
    match task {
        BackgroundTask::Worker => true,
        BackgroundTask::Shell(line) => facts.command(line).tests().any(ends),
    }
}

fn is_running(facts: &dyn Facts) -> bool {
    facts.changed_suites().iter().any(|owed| facts.verdict(&owed.suite).running)
}

/// Returns the suites that are not proven, each with whether old failures are all that stops it.
fn judge_suites<'f>(
    facts: &'f dyn Facts,
    session: &mut Session,
    may_run: bool,
    ruling: &mut Ruling,
) -> Vec<(&'f ChangedSuite, bool)> {
    let (config, mut unproven) = (facts.config(), Vec::new());
    let rule = ("stop", config.rules.stop);
    let mut meets_old_failures = false;
    for owed @ ChangedSuite { suite, changed } in facts.changed_suites() {
        let mut verdict = facts.verdict(suite);
        let mut assessment = completion::assess(facts, suite, &verdict, suite.stop_needs);
        let needs_a_run = !matches!(verdict.verdict, Verdict::Red | Verdict::Weakened);
        let may_run = may_run && config.gate.run_on_stop && rule.1 != Level::Off;
        if may_run && needs_a_run && matches!(assessment, Assessment::Unmet) {
            verdict = facts.run(suite);
            assessment = completion::assess(facts, suite, &verdict, suite.stop_needs);
        }
        match assessment {
            Assessment::Met => mention(&verdict, session, ruling),
            Assessment::Excused(why) => ruling.notice(format!("{why}.")),
            Assessment::NoTests if session.is_news("no tests") => ruling.notice(
                "no tests were found, so changes are not verified. If there are some, name their command in a [[suite]] in greenlatch.toml.",
            ),
            Assessment::NoTests => {}
            Assessment::Unmet if verdict.verdict == Verdict::Weakened => {
                ruling.find(completion::unmet(facts, ("weakened", config.rules.weakened), &verdict, changed));
                unproven.push((owed, false));
            }
            _ if rule.1 == Level::Off => {}
            Assessment::OldFailures => {
                let level = if session.old_failures_refused { Level::Warn } else { rule.1 };
                ruling.find(completion::old_failures(facts, (rule.0, level), &verdict));
                meets_old_failures = true;
                unproven.push((owed, true));
            }
            Assessment::Unmet => {
                ruling.find(completion::unmet(facts, rule, &verdict, changed));
                unproven.push((owed, false));
            }
        }
    }
    session.old_failures_refused |= meets_old_failures && may_run;
    unproven
}

fn mention(verdict: &SuiteVerdict, session: &mut Session, ruling: &mut Ruling) {
    for mention in verdict.mentions.iter().filter(|mention| session.is_news(mention)) {
        ruling.notice(format!("the tests pass; {mention}."));
    }
}

/// Repeats what earlier stops left unverified, until it is green, undone or accepted.
fn recall_debts(facts: &dyn Facts, session: &mut Session, ruling: &mut Ruling) {
    let mut causes = Vec::new();
    session.debts.retain(|name, origin| {
        let Some(suite) = facts.suites().iter().find(|suite| suite.name == *name) else {
            return false;
        };
        let verdict = facts.verdict(suite);
        let is_met =
            matches!(completion::assess(facts, suite, &verdict, suite.stop_needs), Assessment::Met);
        if is_met || facts.is_back_at(suite, origin.as_ref()) {
            ruling.findings.retain(|finding| finding.rule != "stop" || finding.file != *name);
            return false;
        }
        if facts.changed_suites().iter().all(|owed| owed.suite.name != *name) {
            causes.push(format!("{}.", completion::state(facts, &verdict)));
        }
        true
    });
    session.own_debts.retain(|name| session.debts.contains_key(name));
    ruling
        .notices
        .splice(..0, (!causes.is_empty()).then(|| not_verified(&causes, "from an earlier stop")));
}

fn conclude(
    stop: &Stop,
    unproven: &[(&ChangedSuite, bool)],
    facts: &dyn Facts,
    state: &mut State,
    mut ruling: Ruling,
) -> Response {
    let (State { session, nudges }, now) = (state, facts.now());
    let findings = std::mem::take(&mut ruling.findings);
    let refusing: Vec<_> =
        findings.iter().filter(|one| one.refuses(nudges, now)).cloned().collect();
    let causes =
        |findings: &[Finding]| findings.iter().take(5).map(Finding::summary).collect::<Vec<_>>();

    let way_out = if refusing.is_empty() {
        "let through"
    } else if has_line(&stop.message, "QUESTION:") {
        session.settled = false;
        ruling.notice(format!(
            "the agent has a question, and its work is not verified yet: {}",
            causes(&findings).join(" ")
        ));
        return Response {
            log: ruling::log_items(&refusing, "let through"),
            ..ruling.outcome(None)
        };
    } else if session.blocks > 0 && has_line(&stop.message, "UNVERIFIED:") {
        "the agent says so"
    } else if session.blocks >= facts.config().gate.max_blocks {
        "the limit of refusals was reached"
    } else {
        ruling::record_nudges(&refusing, nudges, now);
        let refusal = refuse(&refusing, session);
        ruling.notices.retain(|notice| !notice.starts_with("NOT VERIFIED"));
        return Response {
            log: ruling::log_items(&refusing, "refused"),
            ..ruling.outcome(Some(refusal))
        };
    };

    let is_grave =
        |one: &Finding| one.rule == "stop" || one.rule == "weakened" || one.refuses(nudges, now);
    let (grave, slight): (Vec<_>, Vec<_>) = findings.iter().cloned().partition(is_grave);
    ruling.notices.splice(..0, (!grave.is_empty()).then(|| not_verified(&causes(&grave), way_out)));
    ruling.notices.extend((!slight.is_empty()).then(|| ruling::compose(&slight, "")));
    for (ChangedSuite { suite, .. }, is_old) in unproven.iter().filter(|_| !grave.is_empty()) {
        session.own_debts.extend((!is_old).then(|| suite.name.clone()));
        session
            .debts
            .entry(suite.name.clone())
            .or_insert_with(|| facts.baseline_fingerprint(suite));
    }
    session.settled = true;
    Response {
        log: ruling::log_items(&findings, "let through"),
        moves_baseline: !grave.is_empty(),
        ..ruling.outcome(None)
    }
}

fn refuse(findings: &[Finding], session: &mut Session) -> String {
    let headings: Vec<_> = findings.iter().flat_map(|one| [&*one.heading, &*one.subject]).collect();
    let key = digest(&headings);
    let refusal = if session.last_refusal.as_ref().is_some_and(|(_, last)| *last == key) {
        let first = &findings[0];
        let cause = text::one_line(&first.heading, LIMIT / 4);
        format!(
            "{cause} {} Or end with a line that starts `UNVERIFIED:`.",
            text::one_line(&first.advice, LIMIT / 4)
        )
    } else {
        ruling::compose(findings, WAYS_OUT)
    };
    let opening = refusal.lines().next().unwrap_or_default().chars().take(REMEMBERED).collect();
    (session.last_refusal, session.settled) = (Some((opening, key)), false);
    session.blocks += 1;
    refusal
}
