use greenlatch_model::Timestamp;
use greenlatch_model::verdict::Verdict::*;

use super::*;

const BOTH: &str = "tests/test_a.py:alpha tests/test_b.py:gamma";

#[test]
fn a_run_that_lacks_a_whole_file_is_partial_unless_an_edit_explains_that() {
    for (edited, expected) in
        [("src/a.py", Partial), ("tests/test_a.py", Partial), ("tests/test_b.py", Green)]
    {
        let project = Project::new();
        project.run(full(BOTH)).edit(edited, "two").run(full("alpha")).is(expected);
        project.run(full(BOTH)).is(Green);
    }
}

#[test]
fn another_command_need_not_have_the_same_files() {
    let project = Project::new();
    project.run(Run { command: "pytest tests extra".to_owned(), ..full(BOTH) });
    project.edit("src/a.py", "two").run(full("alpha")).is(Green);
}

#[test]
fn a_failure_that_the_full_run_leaves_out_is_kept_until_it_passes() {
    let project = Project::new();
    let loose =
        || project.checkout.loose_ends(&project.suite, false, Timestamp::UNIX_EPOCH).failures;
    project
        .run(partial("!night.py:gamma"))
        .edit("src/a.py", "two")
        .run(full("alpha beta"))
        .is(Green);
    assert_eq!(loose()[0].name, "gamma");
    project.run(partial("night.py:gamma"));
    assert!(loose().is_empty());
}

#[test]
fn names_are_kept_for_each_run_on_the_latest_content() {
    let project = Project::green();
    let shown = || {
        let fingerprint = project.checkout.scan().fingerprint(&project.suite);
        Vec::from_iter(
            project.checkout.shown(&project.suite, &fingerprint).iter().map(|it| it.is_full),
        )
    };
    project.run(partial("gamma")).run(full("alpha beta"));
    assert_eq!(shown(), [true, false]);
    project.edit("src/a.py", "two").run(partial("gamma"));
    assert_eq!(shown(), [false]);
}
