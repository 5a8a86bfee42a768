use greenlatch_model::RelPath;
use greenlatch_model::gap::Gap;
use greenlatch_model::verdict::Reason;

use super::Expect;
use crate::fake::{Fake, missing};

fn with_failure(reason: Reason, is_old: bool, settings: &str) -> Fake {
    let mut fake = Fake::new(reason, settings);
    fake.gaps = vec![Gap::Failure { name: "night".into(), file: RelPath::new("a.py"), is_old }];
    fake
}

#[test]
fn evidence_is_refused_with_a_way_out_even_where_no_suite_has_changed() {
    let mut fake = with_failure(Reason::Passed(2), false, "");
    fake.changed.clear();
    fake.says("Done.").refuses("`night` failed");
    fake.says("UNVERIFIED: it needs a server").notices("NOT VERIFIED");
    with_failure(Reason::Passed(2), false, "[rules]\nstop = 'off'").says("Done.").is_silent();
}

#[test]
fn a_suspicion_is_mentioned_once_and_only_when_the_suites_pass() {
    let mut fake = with_failure(missing(), true, "");
    assert_eq!(fake.says("Done.").notice, None);
    fake.reason = Reason::Passed(2);
    fake.says("Done.").notices("`night` failed");
    fake.says("Done.").is_silent();
}
