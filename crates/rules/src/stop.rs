//! The done gate: a turn that changed an input ends only on green, or by an honest way out.

use greenlatch_model::command::{Step, TestCommand};
use greenlatch_model::config::{Level, NeededAt, Suite};
use greenlatch_model::event::{BackgroundTask, Caller, Stop};
use greenlatch_model::files::is_code;
use greenlatch_model::rule::{Effect, RuleId};
use greenlatch_model::run::Target;
use greenlatch_model::verdict::Verdict;
use greenlatch_model::{RelPath, text};

use crate::completion::{self, Assessment, has_line};
use crate::nudges::digest;
use crate::response::{Bypass, MAX_MESSAGE, Notice, Response, TurnEdge};
use crate::ruling::{self, Finding, Ruling, log_items, summaries};
use crate::session::{Session, State};
use crate::{
    ChangedSuite, Facts, Job, content, deferred, delegation, gaps, lint, refactor, test_first,
    turn_result, weakened,
};

const WAYS_OUT: &str = "If you can't, end your message with a line that starts `UNVERIFIED:` and says why; to ask the user something, use a line that starts `QUESTION:`.";
/// How much of a refusal is kept, to know it again when a host hands it back as a prompt.
const REMEMBERED: usize = 60;

/// Decides whether the agent may end its turn.
pub fn stop(
    stop: &Stop,
    caller: &Caller,
    facts: &Facts,
    state: &mut State,
) -> Result<Response, Job> {
    let mut ruling = Ruling::default();
    let session = &mut state.session;
    if facts.config.rules.protect != Level::Off {
        let changes = facts.changes.to_policy();
        if !changes.is_empty() {
            ruling.notice(format!(
                "{} changed during this turn, which was judged as it began.",
                changes.join(", ")
            ));
        }
    }
    session.left_a_writer = stop.background.iter().any(
        |task| matches!(task, BackgroundTask::Shell(line) if facts.project.command(line).may_change_anything()),
    );
    let is_waiting = stop.background.iter().any(|task| is_at_work(task, facts));
    if is_waiting || is_running(facts) {
        if !is_waiting {
            // The host will not wake the agent when that run ends.
            ruling.notice("a test run is still going, so the work is not verified yet. `greenlatch status` shows how it ends.");
        }
        (session.turn_ended, session.is_busy) = (false, false);
        return Ok(ruling.response(None));
    }
    session.workers.drop_news();
    let respite = Respite::of(stop, facts, session);
    let unproven = judge_suites(facts, session, respite.is_none(), &mut ruling)?;
    weakened::at_completion(facts, &mut ruling);
    if !facts.changes.suites().is_empty() {
        test_first::at_stop(facts, respite.is_none(), session, &mut ruling)?;
        lint::at_completion(facts, &mut ruling)?;
    }
    content::at_stop(facts, session, &mut ruling);
    tell_of_new_red(facts, session, &mut ruling);
    tell_of_failures_set_aside(facts, &mut ruling);
    gaps::at_stop(facts, session, &mut ruling);
    delegation::at_stop(delegation::level_for(caller, facts), facts, session, &mut ruling);
    recall_unverified(facts, session, &mut ruling);
    session.waivers.apply(&mut ruling, facts.now);
    let mut response = conclude((stop, respite), &unproven, facts, state, ruling);
    state.session.is_busy = response.refusal.is_some();
    if response.refusal.is_none() {
        response.notices.extend(weakened::mentions(facts, &mut state.session));
        response.turn = Some(TurnEdge::Stop(turn_result::at_stop(facts, &response)));
    }
    if response.refusal.is_none() && facts.config.rules.stop != Level::Off {
        response.notices.extend(deferred::failures(NeededAt::Stop, facts, &mut state.session));
    }
    Ok(response)
}

/// A message that takes the same ways out as `message`, and holds nothing else of it.
pub fn ways_out(message: &str) -> String {
    let taken = ["UNVERIFIED:", "QUESTION:"].into_iter().filter(|it| has_line(message, it));
    taken.collect::<Vec<_>>().join("\n")
}

/// Why a stop passes with its work still open: the agent is not to go on just now. The next stop
/// judges the same changes.
#[derive(Clone, Copy)]
enum Respite {
    Question,
    PlanMode,
    Interrupted,
}

impl Respite {
    fn of(stop: &Stop, facts: &Facts, session: &Session) -> Option<Self> {
        if stop.is_planning {
            Some(Self::PlanMode)
        } else if session.interrupted_on.as_ref().is_some_and(|then| *then == facts.content()) {
            Some(Self::Interrupted)
        } else {
            has_line(&stop.message, "QUESTION:").then_some(Self::Question)
        }
    }

    fn notice(self, causes: Vec<String>) -> Notice {
        match self {
            Self::PlanMode => Notice::NotVerified(Bypass::PlanMode, causes),
            Self::Interrupted => Notice::NotVerified(Bypass::Interrupted, causes),
            Self::Question => Notice::Plain(format!(
                "the agent has a question, and its work is not verified yet: {}",
                causes.join(" ")
            )),
        }
    }
}

/// A dev server or a watcher never ends, so waiting for it is no excuse.
fn is_at_work(task: &BackgroundTask, facts: &Facts) -> bool {
    let asks_to_watch =
        |word: &String| matches!(word.as_str(), "watch" | "--watch") || word.ends_with(":watch");
    let ends = |(step, test): (&Step, &TestCommand)| {
        !step.words.iter().any(asks_to_watch) && !test.targets.iter().any(Target::watches)
    };
    match task {
        BackgroundTask::Worker => true,
        BackgroundTask::Shell(line) => facts.project.command(line).tests().any(ends),
    }
}

fn is_running(facts: &Facts) -> bool {
    facts.changes_due().any(|it| facts.runs.verdict(&it.suite).running)
}

/// Returns the suites that are not proven, each with whether old failures are all that stops it.
fn judge_suites<'f>(
    facts: &'f Facts<'f>,
    session: &mut Session,
    may_run: bool,
    ruling: &mut Ruling,
) -> Result<Vec<(&'f ChangedSuite, bool)>, Job> {
    let (config, mut unproven) = (facts.config, Vec::new());
    let rule = (RuleId::Stop, config.rules.stop);
    let mut meets_old_failures = false;
    let runs_suites = may_run && config.gate.run_on_stop && rule.1 != Level::Off;
    for changes @ ChangedSuite { suite, changed } in facts.changes_due() {
        let verdict = facts.runs.verdict(suite);
        let assessment = completion::assess(facts, suite, &verdict, suite.stop_needs);
        let a_run_may_help = matches!(assessment, Assessment::Unmet)
            && !matches!(verdict.verdict, Verdict::Red | Verdict::Weakened);
        if runs_suites && a_run_may_help && !facts.done.suites.contains(&suite.name) {
            return Err(Job::RunSuite(suite.name.clone()));
        }
        match assessment {
            Assessment::Met => completion::mention(verdict.mentions.iter(), facts, session, ruling),
            Assessment::Excused(why) => ruling.notice(format!("{why}.")),
            Assessment::NoTests if session.is_news("no tests") => ruling.notice(
                "no tests were found, so changes are not verified. If there are some, name their command in a [[suite]] in greenlatch.toml.",
            ),
            Assessment::NoTests => {}
            Assessment::Unmet if verdict.verdict == Verdict::Weakened => {
                ruling.find(completion::unmet(facts, (RuleId::Weakened, config.rules.weakened), &verdict, changed));
                unproven.push((changes, false));
            }
            _ if rule.1 == Level::Off => {}
            Assessment::OldFailures => {
                let level = if session.old_failures_refused { Level::Warn } else { rule.1 };
                ruling.find(completion::old_failures(facts, (rule.0, level), &verdict));
                meets_old_failures = true;
                unproven.push((changes, true));
            }
            unmet @ (Assessment::Unmet | Assessment::CannotJudge) => {
let level = if unmet == Assessment::Unmet { rule.1 } else { Level::Warn };
                ruling.find(completion::unmet(facts, (rule.0, level), &verdict, changed));
                unproven.push((changes, false));
            }
        }
    }
    session.old_failures_refused |= meets_old_failures && may_run;
    Ok(unproven)
}

/// The agent is not held to a red that it did not evidently cause, or that is back because it has
/// undone its work, but the user must hear of it.
fn tell_of_new_red(facts: &Facts, session: &Session, ruling: &mut Ruling) {
    if facts.config.rules.stop == Level::Off {
        return;
    }
    let is_untold = |suite: &&Suite| {
        suite.is_needed_at(NeededAt::Stop)
            && facts.changes_to(suite).is_none()
            && !session.unverified.contains_key(&suite.name)
            && !facts.runs.is_accepted(suite)
    };
    let mut tell = |bypass, suites: Vec<&Suite>, is_failing: fn(Verdict) -> bool| {
        let verdicts = suites.into_iter().filter(is_untold).map(|it| facts.runs.verdict(it));
        let red = verdicts.filter(|it| is_failing(it.verdict));
        let causes: Vec<_> = red.map(|it| format!("{}.", completion::state(facts, &it))).collect();
        if !causes.is_empty() {
            ruling.notices.push(Notice::NotVerified(bypass, causes));
        }
    };
    let turned = facts.changes.newly_failing();
    let was_worked_on = |suite: &&Suite| {
        // A scratch file is gone again.
        let is_its_code = |path: &RelPath| {
            is_code(path)
                && suite.depends_on(path)
                && !facts.kinds.is_inert(path)
                && facts.project.has_file(path)
        };
        !turned.contains(suite) && session.touches.paths().any(is_its_code)
    };
    // A turn that wrote nothing need not look for the suites.
    let undone = match session.touches.paths().next() {
        Some(_) => facts.suites_needed_at(NeededAt::Stop).filter(was_worked_on).collect(),
        None => Vec::new(),
    };
    tell(Bypass::TurnedRed, turned, |it| it != Verdict::Green);
    tell(Bypass::Undone, undone, |it| it == Verdict::Red);
}

/// A stash is no edit, but it is no way to make a failing test pass either.
fn tell_of_failures_set_aside(facts: &Facts, ruling: &mut Ruling) {
    let mut files = facts.changes.tests_set_aside();
    files.retain(|path| facts.suites_of(path).iter().any(|it| facts.runs.has_open_failure(it)));
    if !files.is_empty() && facts.config.rules.stop != Level::Off {
        ruling.notice(format!(
            "tests were failing when git took the uncommitted changes out of {}.",
            text::list(&files, 5)
        ));
    }
}

/// Repeats what earlier stops left unverified, until it is green, undone or accepted.
fn recall_unverified(facts: &Facts, session: &mut Session, ruling: &mut Ruling) {
    let mut causes = Vec::new();
    session.unverified.retain(|name, origin| {
        let Some(suite) = facts.suites_needed_at(NeededAt::Stop).find(|it| it.name == *name) else {
            return false;
        };
        let verdict = facts.runs.verdict(suite);
        let is_met =
            matches!(completion::assess(facts, suite, &verdict, suite.stop_needs), Assessment::Met);
        if is_met || facts.changes.is_back_at(suite, origin.as_ref()) {
            ruling.findings.retain(|finding| finding.rule != RuleId::Stop || finding.file != *name);
            return false;
        }
        if facts.changes_to(suite).is_none() {
            causes.push(format!("{}.", completion::state(facts, &verdict)));
        }
        true
    });
    session.unverified_by_agent.retain(|name| session.unverified.contains_key(name));
    if !causes.is_empty() {
        ruling.notices.insert(0, Notice::NotVerified(Bypass::EarlierStop, causes));
    }
}

fn conclude(
    (stop, respite): (&Stop, Option<Respite>),
    unproven: &[(&ChangedSuite, bool)],
    facts: &Facts,
    state: &mut State,
    mut ruling: Ruling,
) -> Response {
    let (State { session, nudges }, now) = (state, facts.now);
    let findings = std::mem::take(&mut ruling.findings);
    let refusing: Vec<_> =
        findings.iter().filter(|one| one.refuses(nudges, now)).cloned().collect();

    let waived = log_items(&ruling.waived, Effect::LetThrough);
    let way_out = if refusing.is_empty() {
        Bypass::LetThrough
    } else if let Some(respite) = respite {
        session.turn_ended = false;
        ruling.notices.insert(0, respite.notice(summaries(&findings)));
        refactor::tell_user(session, &mut ruling);
        return Response { log: log_items(&refusing, Effect::LetThrough), ..ruling.response(None) };
    } else if facts.config.gate.observe {
        Bypass::Observing
    } else if session.blocks > 0 && has_line(&stop.message, "UNVERIFIED:") {
        Bypass::AgentSaysSo
    } else if session.blocks >= facts.config.gate.max_blocks {
        Bypass::RefusalLimit
    } else {
        session.waivers.note_refused(&refusing, nudges, now);
        session.test_first_refused |= refusing.iter().any(|one| one.rule == RuleId::TestFirst);
        ruling::record_nudges(&refusing, nudges, now);
        let refusal = refuse(&refusing, session);
        ruling.notices.retain(|notice| !matches!(notice, Notice::NotVerified(..)));
        return Response {
            log: log_items(&refusing, Effect::Refused),
            ..ruling.response(Some(refusal))
        };
    };

    let spares = |one: &Finding| way_out == Bypass::Observing && one.refuses(nudges, now);
    let (spared, others): (Vec<_>, Vec<_>) = findings.iter().cloned().partition(spares);
    let log = [log_items(&spared, Effect::WouldRefuse), log_items(&others, Effect::LetThrough)];
    let is_grave = |one: &Finding| {
        matches!(one.rule, RuleId::Stop | RuleId::Weakened) || one.refuses(nudges, now)
    };
    let (grave, slight): (Vec<_>, Vec<_>) = findings.iter().cloned().partition(is_grave);
    ruling
        .notices
        .splice(..0, (!grave.is_empty()).then(|| Notice::NotVerified(way_out, summaries(&grave))));
    ruling
        .notices
        .extend((!slight.is_empty()).then(|| Notice::Findings(ruling::compose(&slight, ""))));
    let is_unverified = !grave.is_empty() || ruling.waived.iter().any(|it| it.rule == RuleId::Stop);
    for (ChangedSuite { suite, .. }, is_old) in unproven.iter().filter(|_| is_unverified) {
        session.unverified_by_agent.extend((!is_old).then(|| suite.name.clone()));
        session
            .unverified
            .entry(suite.name.clone())
            .or_insert_with(|| facts.changes.baseline_fingerprint(suite));
    }
    // A host may stop again with no prompt between, and what has ended would then be missed.
    let has_exception =
        session.refactor.is_some() || session.test_first_refused || !waived.is_empty();
    weakened::remember(&findings, session);
    ruling.tell_of_waived();
    refactor::tell_user(session, &mut ruling);
    session.turn_ended = true;
    session.end_work();
    session.waivers.end();
    Response {
        log: [log.concat(), waived].concat(),
        moves_baseline: is_unverified || has_exception,
        ..ruling.response(None)
    }
}

fn refuse(findings: &[Finding], session: &mut Session) -> String {
    let causes: Vec<_> = findings.iter().flat_map(|one| [one.heading(), one.subject()]).collect();
    let key = digest(&causes);
    let refusal = if session.last_refusal.as_ref().is_some_and(|(_, last)| *last == key) {
        let first = &findings[0];
        let cause = text::one_line(&first.heading(), MAX_MESSAGE / 4);
        format!(
            "{cause} {} Or end with a line that starts `UNVERIFIED:`.",
            text::one_line(&first.advice, MAX_MESSAGE / 4)
        )
    } else {
        ruling::compose(findings, WAYS_OUT)
    };
    let opening = refusal.lines().next().unwrap_or_default().chars().take(REMEMBERED).collect();
    (session.last_refusal, session.turn_ended) = (Some((opening, key)), false);
    session.blocks += 1;
    refusal
}
