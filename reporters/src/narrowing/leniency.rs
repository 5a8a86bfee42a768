//! Edits of a config that keep every test, and make a failure pass. Each has honest uses, so it is
//! a weakening only after a red run.

use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::syntax::{Setting, TestChange, TestChangeKind};
use greenlatch_model::tooling;

use super::scripts::Script;
use super::{fixed_part, placed};
use crate::runners::configs::owner;
use crate::settings;

/// Keys that forgive a failure unless they are 0 or false, in small letters and with no dashes.
#[rustfmt::skip]
const FORGIVING: &[&str] = &[
    "retry", "retries", "reruns", "exit", "dryrun", "passonfailingtestsuite", "ignoreoutcome",
    "dangerouslyignoreunhandlederrors", "ignorecodes", "warnonly",
];
/// Keys that do so when they are false.
const CHECKING: &[&str] =
    &["diagnostics", "xfailstrict", "strictxfail", "collectcoverage", "checkcoverage"];
/// The same for rustc, which builds the tests.
const RUSTC_CHECKS: &[&str] = &["overflowchecks", "debugassertions"];
/// tap asks for full coverage unless it has one of these.
const WAIVING_COVERAGE: &[&str] =
    &["allowincompletecoverage", "allowemptycoverage", "disablecoverage"];
const UNMEASURED: &[&str] = &["omit", "coveragePathIgnorePatterns"];
const REDIRECTING: &[&str] = &["moduleNameMapper", "alias"];

/// What the changed `configs` gain of that kind, or lose. Either may have moved between them.
pub fn added(
    configs: &[&FileChange],
    changes: &[FileChange],
    kinds: &FileKinds,
) -> Vec<TestChange> {
    let read = |change: &'_ FileChange| {
        let [before, after] = [&change.before, &change.after]
            .map(|text| settings::read(&change.path, text.as_deref().unwrap_or_default()));
        before.zip(after)
    };
    let words = |text: fn(&FileChange) -> Option<&str>| -> Vec<String> {
        let texts = configs.iter().filter_map(|it| text(it));
        texts
            .flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)))
            .map(plain)
            .collect()
    };
    let (old_words, new_words) =
        (words(|it| it.before.as_deref()), words(|it| it.after.as_deref()));
    let parsed: Vec<_> = configs.iter().filter_map(|it| Some((*it, read(it)?))).collect();
    let is_on_side = |one: &Setting, is_after: bool| {
        let mut all = parsed.iter().flat_map(|(_, (old, new))| if is_after { new } else { old });
        all.any(|it| it.key() == one.key() && it.value == one.value)
    };
    let mut found = Vec::new();
    for (change, (before, after)) in &parsed {
        let fresh = after.iter().filter(|it| !before.contains(it));
        for setting in fresh.filter(|it| !is_on_side(it, false)) {
            let kind = of_setting(change, setting, changes, kinds);
            found.extend(kind.map(|kind| placed(change, &setting.value, kind)));
        }
        let (old, new) = (Script::of(&change.path, before), Script::of(&change.path, after));
        let name = |flag: &String| match flag.starts_with("--") {
            true => plain(flag.split(' ').next().unwrap_or_default()),
            false => plain(flag.split([' ', ':']).rfind(|it| !it.is_empty()).unwrap_or_default()),
        };
        let gained = new.laxer.iter().filter(|it| !old_words.contains(&name(it)));
        found.extend(gained.map(|it| placed(change, it, TestChangeKind::Lenient(it.clone()))));

        let adds_checks = |it: &&Setting| match it.key() {
            "filterwarnings" => it.value.starts_with("error"),
            "python_files" => !it.value.contains("test"),
            _ => false,
        };
        let keys = before.iter().filter(adds_checks).filter(|it| !is_on_side(it, true));
        let flags = old.stricter.iter().filter(|it| !new_words.contains(&name(it)));
        let has_fewer = new.checks.len() < old.checks.len() && !new.has_unknown;
        let steps = old.checks.iter().filter(|it| has_fewer && !new.checks.contains(it));
        let lost = keys.map(shown).chain(flags.chain(steps).cloned());
        found.extend(lost.map(|check| placed(change, "test", TestChangeKind::LostCheck(check))));
    }
    found
}

fn of_setting(
    change: &FileChange,
    setting: &Setting,
    changes: &[FileChange],
    kinds: &FileKinds,
) -> Option<TestChangeKind> {
    let has_key = |names: &[&str]| setting.keys.iter().any(|key| names.contains(&key.as_str()));
    let (key, value) = (plain(setting.key()), setting.value.to_lowercase());
    let place = fixed_part(setting.value.trim_start_matches(['!', '*', '/']));
    let hit = || changes.iter().filter(move |it| !place.is_empty() && it.path.contains(place));
    if has_key(REDIRECTING) {
        let is_stand_in = ["mock", "stub", "fake"].iter().any(|word| value.contains(word))
            || hit().any(|it| it.before.is_none() && kinds.of(&it.path) == FileKind::Test);
        let module = files::name(setting.key())
            .split(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
            .find(|it| !it.is_empty());
        return module
            .filter(|_| is_stand_in)
            .map(|name| TestChangeKind::ReplacesCode(name.into()));
    }
    let is_unmeasured = has_key(UNMEASURED)
        || (has_key(&["collectCoverageFrom"]) && value.starts_with('!'))
        || (key == "exclude"
            && (has_key(&["coverage", "nyc", "c8"]) || tooling::is_coverage_config(&change.path)));
    let hides_source = is_unmeasured
        && hit().any(|it| kinds.of(&it.path) == FileKind::Source && !kinds.is_exempt(&it.path));
    // The config that a browser's runner starts a project with has retries.
    let is_tests = setting.is_under("testenv")
        || owner(&change.path, setting)
            .is_some_and(|it| !it.drives_browser || change.before.is_some());
    let is_off = matches!(&*value, "0" | "false");
    let forgives = (FORGIVING.contains(&&*key) && !is_off)
        || (CHECKING.contains(&&*key) && is_off)
        || (key == "filterwarnings" && value == "ignore");
    let waives_coverage = WAIVING_COVERAGE.contains(&&*key) && !is_off;
    let is_for_shipping = setting.is_under("release") || setting.is_under("bench");
    let is_switched_off = |flag: &str| {
        let (name, value) = flag.trim_start_matches("-c").split_once('=').unwrap_or_default();
        RUSTC_CHECKS.contains(&&*plain(name)) && ["off", "no", "n", "false"].contains(&value)
    };
    let loosens_compiler = (key == "rustflags" && value.split(' ').any(is_switched_off))
        || (is_off && !is_for_shipping && RUSTC_CHECKS.contains(&&*key));
    (hides_source || waives_coverage || loosens_compiler || (is_tests && forgives))
        .then(|| TestChangeKind::Lenient(shown(setting)))
}

pub(super) fn shown(setting: &Setting) -> String {
    format!("{} = {}", setting.key(), setting.value)
}

pub(super) fn plain(word: &str) -> String {
    word.to_lowercase().replace(['-', '_'], "")
}
