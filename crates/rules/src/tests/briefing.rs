use crate::fake::{Fake, missing};

#[track_caller]
fn check(settings: &str, said: &[&str], unsaid: &[&str]) {
    let briefing = Fake::new(missing(), settings).briefing();
    assert!(said.iter().all(|words| briefing.contains(words)), "{briefing}");
    assert!(!unsaid.iter().any(|words| briefing.contains(words)), "{briefing}");
}

#[test]
fn it_says_when_and_how_much_must_pass() {
    check("", &["must pass in full before you finish, complete a todo, commit or push."], &[]);
    check("stop_needs = 'partial'", &["a part of them will do, except for a push"], &["in full"]);
    check("needed_at = 'commit'", &["before you commit or push."], &["UNVERIFIED", "todo"]);
    check("needed_at = 'push'\nstop_needs = 'partial'", &["in full before you push."], &[]);
    check("known_failures = ['test_old']", &["known to fail, and may: test_old"], &[]);
    check("[gate]\nrun_on_stop = true", &["itself runs", "a test that fails without it"], &[]);
    let slow = "[[suite]]\nname = 'web'\ncommand = 'make e2e'\nneeded_at = 'ci'";
    check(slow, &["Test command: `pytest`.", "need not run `make e2e`"], &[]);
}

#[test]
fn it_demands_only_what_is_refused() {
    check("[rules]\nstop = 'warn'\ntodo = 'off'", &["before you commit or push."], &["UNVERIFIED"]);
    check("[rules]\nstop = 'warn'\ntodo = 'off'\ncommit = 'off'", &["should pass"], &["must"]);
    check("", &["by the time you finish", "advice: add tests"], &["see a test fail", "refactor"]);
    let strict = "[rules]\ntest_first = 'block'\none_test = 'block'\n";
    check(strict, &["see a test fail", "greenlatch refactor"], &["advice"]);
    check(&format!("{strict}[gate]\nallow_refactor = false"), &["see a test fail"], &["refactor"]);
}
