//! XML and JSON in shapes that the corpus lacks.

use greenlatch_model::report::{Counts, Outcome, Report};

use super::{case, failing, is_green, read};

const PASS: &str = r#"<testcase name="adds"/>"#;

fn suite(attributes: &str, body: &str) -> Report {
    read(format!("<testsuite {attributes}>{body}</testsuite>"))
}

#[test]
fn a_case_is_judged_by_its_worst_sign() {
    for (case, [passed, failed, skipped]) in [
        ("<testcase/>", [1, 0, 0]),
        ("<testcase><failure/></testcase>", [0, 1, 0]),
        ("<testcase><skipped/><error/></testcase>", [0, 1, 0]),
        ("<testcase><failure/><failure/><skipped/></testcase>", [0, 1, 0]),
        ("<testcase><flakyFailure/></testcase>", [1, 0, 0]),
        ("<testcase><failure/><rerunFailure/></testcase>", [0, 1, 0]),
        (r"<testcase><error type='PHPUnit\Framework\RiskyTestError'/></testcase>", [1, 0, 0]),
        ("<testcase status='FAILED'/>", [0, 1, 0]),
        ("<testcase status='notrun'/>", [0, 0, 1]),
        ("<testcase status='run' result='skipped'/>", [0, 0, 1]),
        ("<testcase><x:failure xmlns:x='urn:x'/></testcase>", [0, 1, 0]),
        ("<testcase><system-out><![CDATA[<failure/>]]]></system-out></testcase>", [1, 0, 0]),
        ("<testcase><!-- <failure/> --></testcase>", [1, 0, 0]),
        ("<testcase name='a'><failure/></testcase><testcase name='a'/>", [1, 1, 0]),
        ("<testsuite><testsuite><testcase><error/></testcase></testsuite></testsuite>", [0, 1, 0]),
    ] {
        assert_eq!(suite("", case).counts, Counts { passed, failed, skipped }, "{case}");
    }
}

#[test]
fn a_failure_outside_the_cases_is_not_lost() {
    for header in ["failures='1'", "errors=' 2 '", "failures='1.0'"] {
        assert_eq!(suite(header, PASS).outcome(None), Outcome::Failed, "{header}");
    }
    let report = suite("name='Cart'", &format!("{PASS}<error message='no database'/>"));
    assert_eq!((&*report.errors[0].name, &*report.errors[0].message), ("Cart", "no database"));
}

#[test]
fn odd_durations_and_dates_are_passed_over() {
    for odd in ["", "NaN", "-1", "1,234.5", "0,5", "1e400", "inf", "12ms", "n/a"] {
        let report = suite(&format!("time='{odd}' timestamp='{odd}' tests='{odd}'"), PASS);
        assert_eq!((is_green(&report), report.duration_ms, report.started), (true, None, None));
    }
    assert_eq!(suite("time='1.5'", PASS).duration_ms, Some(1500));
}

#[test]
fn escape_bytes_and_bad_references_are_tolerated() {
    let case = "<testcase name='a\x1b[31m &amp; &#27;[0mb &nbsp;'>\
        <failure message='&#x1b;[1m1 &lt; 2'>\0R&D</failure></testcase>";
    let report = suite("", case);
    assert_eq!(failing(&report), ["a & b &nbsp;"]);
    assert_eq!(report.tests[0].message.as_deref(), Some("1 < 2\nR&D"));
    assert!(is_green(&read(b"<testsuite><testcase name='caf\xe9'/></testsuite>")));
}

#[test]
fn a_root_of_another_name_hides_no_suite() {
    let report = read(format!(
        "<?xml version='1.0'?>\n<testrun>\n <testsuite>{PASS}</testsuite>\n <group>\n  \
         <testsuite><testcase name='b'><failure/></testcase></testsuite>\n </group>\n</testrun>"
    ));
    assert_eq!((report.counts.passed, failing(&report)), (1, vec!["b"]));
    let other = read("<?xml version='1.0'?>\n<coverage/>");
    assert!(other.unreadable && other.unfinished.unwrap().contains("<coverage>"));
}

#[test]
fn joined_files_are_all_read() {
    let report = read(format!(
        "\u{feff}<testsuite>{PASS}</testsuite><?xml version='1.0'?>\n<coverage>\n</coverage>\n\
         \u{feff}<testsuite><testcase name='b'><failure/></testcase></testsuite>"
    ));
    assert_eq!((report.counts.passed, failing(&report)), (1, vec!["b"]));
}

#[test]
fn malformed_xml_is_no_pass() {
    let report = suite("", &format!("{PASS}<system-out></b></system-out>"));
    assert!(report.unfinished.unwrap().contains("malformed"));
}

#[test]
fn numbers_and_states_may_be_spelled_otherwise() {
    for (name, usual, other) in [
        ("jest/one-failure-json", "\"numFailedTests\":1", "\"numFailedTests\":1.0"),
        ("jest/one-failure-json", "\"numTotalTests\":7", "\"numTotalTests\":\"7\""),
        ("jest/one-failure-json", "\"passed\"", "\"PASSED\""),
        ("jest/one-failure-json", "\"startTime\":", "\"startTime\":\"soon\",\"was\":"),
        ("rspec/one-failure-json", "\"duration\":", "\"duration\":\"n/a\",\"was\":"),
    ] {
        let text = String::from_utf8(case(name).bytes).unwrap();
        assert!(text.contains(usual), "{usual}");
        let (report, expected) = (read(text.replace(usual, other)), read(text));
        assert_eq!((report.tests, report.unfinished), (expected.tests, None), "{other}");
    }
}

#[test]
fn what_a_verdict_rests_on_is_never_guessed() {
    let passed = r#"{"title":"a","name":"a","state":"Passed","status":"passed"}"#;
    assert!(is_green(&read(format!(r#"{{"testModules":[{{"tests":[{passed}]}}]}}"#))));
    for json in [
        r#"{"numFailedTests":"some","testResults":[{"assertionResults":[PASSED]}]}"#,
        r#"{"testResults":[{"assertionResults":[PASSED,{"status":"odd"}]}]}"#,
        r#"{"version":"3","examples":[PASSED,{"status":"odd"}],"summary":{}}"#,
        r#"{"testModules":[{"tests":[PASSED,{"name":"b"}]}]}"#,
        r#"{"testModules":[{"tests":[PASSED]}],"reason":"odd"}"#,
        r#"{"testModules":[{"tests":[PASSED]}],}"#,
    ] {
        let outcome = read(json.replace("PASSED", passed)).outcome(Some(0));
        assert!(matches!(outcome, Outcome::Unfinished(_)), "{json}");
    }
}

#[test]
fn a_pytest_case_has_the_identity_that_the_console_gives_it() {
    let xml = "<testcase classname='tests.test_cart.TestTax.TestEU' name='test_rate[a::b]'/>";
    let console = read("tests/test_cart.py::TestTax::TestEU::test_rate[a::b] PASSED [100%]\n");
    assert_eq!(console.tests[0].name, "test_rate[a::b]");
    assert_eq!(suite("name='pytest'", xml).tests, console.tests);
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    for (label, name, expected) in [
        ("ISO-8859-1", &b"caf\xe9"[..], "café"),
        ("Shift_JIS", b"\x93\xfa\x96\x7b", "日本"),
        ("UTF-16", "café".as_bytes(), "café"),
        ("unheard-of", "café".as_bytes(), "café"),
    ] {
        let head = format!("<?xml version='1.0' encoding='{label}'?><testsuite><testcase name='");
        let report = read([head.as_bytes(), name, b"'/></testsuite>"].concat());
        assert_eq!(report.tests[0].name, expected, "{label}");
    }
}

#[test]
fn an_empty_file_of_tests_is_a_sign_and_an_empty_group_is_none() {
    let beside = |other: &str| {
        read(format!("<testsuites><testsuite>{PASS}</testsuite>{other}</testsuites>")).narrowed
    };
    assert!(beside("<testsuite name='a.test.js'><properties/></testsuite>").is_some());
    assert_eq!(beside("<testsuite name='Root Suite' tests='0'/>"), None);
    assert_eq!(
        beside(&format!("<testsuite name='a.test.js'><testsuite>{PASS}</testsuite></testsuite>")),
        None
    );
}

#[test]
fn a_test_that_exits_under_nextest_is_no_pass() {
    let with = |output: &str| {
        let case = format!(
            "<testcase name='a'><system-out>\nrunning 1 test\n{output}</system-out></testcase>"
        );
        read(format!("<testsuites name='nextest-run'><testsuite>{case}</testsuite></testsuites>"))
    };
    assert!(matches!(with("").outcome(Some(0)), Outcome::Unfinished(_)));
    assert_eq!(
        with("test a ... ok\n\ntest result: ok. 1 passed").outcome(Some(0)),
        Outcome::Passed
    );
}

#[test]
fn the_failure_of_a_pytest_method_opens_with_its_error() {
    let text = "self = &lt;TestA object&gt;\n\n&gt;       assert 1 == 2\nE       assert 1 == 2";
    let failure = format!("<failure message='assert 1 == 2'>{text}</failure>");
    let report = suite("name='pytest'", &format!("<testcase name='test_a'>{failure}</testcase>"));
    assert!(report.tests[0].message.as_ref().unwrap().starts_with("assert 1 == 2\n"));
}

#[test]
fn colours_that_pytest_has_spelt_out_are_dropped() {
    let failure = "<failure message='#x1B[91m- 1#x1B[39;49;00m'>E #x1B[92m+ 2#x1B[0m</failure>";
    let report = suite("name='pytest'", &format!("<testcase name='test_a'>{failure}</testcase>"));
    assert_eq!(report.tests[0].message.as_deref(), Some("- 1\nE + 2"));
}
