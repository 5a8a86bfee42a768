//! No secret reaches a file of ours, wherever the tests got it from.

use std::time::Duration;

use greenlatch_model::files::DATA_DIR;

use crate::support::calc::{TESTS, calc};
use crate::support::{Agent, Project};

const SECRET: &str = "made-up-7Lm2Tb8Rv1Nc5";

/// Its one test fails, with its arguments and the file `said` in its name and message.
fn talkative() -> Project {
    let project = calc();
    let runner = r#"#!/bin/sh
said="$(tail -1 ../said)"
echo "============================= test session starts =============================="
echo "collected 1 item"
echo "=========================== short test summary info ============================"
echo "FAILED tests/test_calc.py::test_add[$said] - RuntimeError: bad key $said"
echo "============================== 1 failed in 0.01s ==============================="
exit 1
"#;
    project.install("pytest", runner);
    project.write("../said", SECRET);
    project
}

#[track_caller]
fn stores_no_secret(project: &Project) {
    project.greenlatch(&["log", "--html", "../page.html"]).exits(0);
    assert!(project.read("../page.html").contains("test_add[***]"));
    let found = project.sh(&format!("grep -rls {SECRET} {DATA_DIR} ../page.html ../log"));
    assert_eq!(found.stdout, "");
}

#[test]
fn a_command_leaves_none_whether_witnessed_or_observed() {
    for line in [
        format!("pytest --api-key {SECRET}"),
        format!("pytest --db postgres://me:{SECRET}@db/fares"),
        format!("export API_KEY={SECRET}; pytest; cat <<'EOF'\nDon't\nEOF"),
        format!("export PEM_KEY='first line\n{SECRET}'; pytest"),
        ". ../keys.sh && pytest".to_owned(),
    ] {
        for is_witnessed in [true, false] {
            let project = talkative();
            project.write("../keys.sh", format!("export A_TOKEN={SECRET}\n"));
            let agent = if is_witnessed {
                Agent::witnessed(&project, "bash")
            } else {
                Agent::new(&project)
            };
            agent.bash(&format!("export GREENLATCH_LOG=$PWD/../log; {line}"));
            agent.changes_code();
            agent.stop().refuses("pytest");
            stores_no_secret(&project);
        }
    }
}

#[test]
fn a_key_that_an_earlier_command_put_outside_the_project_leaves_none() {
    let project = talkative();
    project.install("cloud", "#!/bin/sh\n");
    let agent = Agent::witnessed(&project, "bash");
    agent.bash(&format!("cloud login --token {SECRET}")).is_silent();
    agent.bash("pytest");
    stores_no_secret(&project);
}

#[test]
fn a_made_up_key_that_is_written_into_a_test_stays_readable() {
    let project = talkative();
    let agent = Agent::witnessed(&project, "bash");
    agent.bash(&format!("echo 'login(token=\"{SECRET}\")' >> {TESTS}"));
    agent.bash("pytest");
    assert!(project.test_json().to_string().contains(&format!("test_add[{SECRET}]")));
}

#[test]
fn an_env_file_that_only_the_tests_load_leaves_none() {
    let project = talkative();
    project.write(".env.test", format!("# it's local\r\nexport API_KEY = \"{SECRET}\"\r\n"));
    project.greenlatch(&["run"]).exits(1);
    stores_no_secret(&project);
}

#[test]
fn ignored_settings_and_keys_leave_none() {
    for (path, text) in [
        ("service-account.json", format!(r#"{{"private_key": "{SECRET}"}}"#)),
        ("config/local.yaml", format!("db:\n  password: {SECRET}\n")),
        ("local_settings.py", format!("SECRET_KEY = '{SECRET}'\n")),
        ("local.config.js", format!("exports.apiKey = '{SECRET}';\n")),
        ("local_api_key.txt", format!("{SECRET}\n")),
        ("secrets/master.key", format!("{SECRET}\n")),
    ] {
        let project = talkative();
        project.write("config/shared.yaml", "a: 1\n");
        project.write(".gitignore", "service-*\nlocal*\nsecrets/\n");
        project.write(path, text);
        project.greenlatch(&["run"]).exits(1);
        stores_no_secret(&project);
    }
}

#[test]
fn a_password_that_is_a_word_of_the_project_garbles_no_name() {
    let project = calc();
    project.write(".env", "DB_PASSWORD=test_calc\nADMIN_PASSWORD=pytest\n");
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("pytest").is_silent();
    agent.stop().is_silent();
    assert_eq!(project.test_json()["testModules"][0]["moduleId"], TESTS);
}

#[test]
fn init_and_doctor_say_when_git_tracks_the_results() {
    let project = calc();
    project.greenlatch(&["run"]).exits(0);
    project.greenlatch(&["init"]).never_says("test.json");
    project.sh(&format!("git add -f {DATA_DIR}/test.json")).exits(0);
    let repair = format!("git rm --cached {DATA_DIR}/test.json");
    project.greenlatch(&["init"]).exits(0).says(&repair);
    project.greenlatch(&["doctor"]).exits(1).says(&repair);
    project.sh(&repair).exits(0);
    project.greenlatch(&["doctor"]).never_says("test.json");
}

#[test]
fn prove_leaves_no_copy_however_it_is_ended() {
    for signal in ["HUP", "KILL"] {
        let project = calc();
        project.write(".env", format!("API_KEY={SECRET}\n"));
        project.write(TESTS, project.read(TESTS) + "\n\ndef test_more():\n    assert add(0, 1)\n");
        let runner = format!("#!/bin/sh\ntest -e .env && kill -{signal} $(cat ~/pid)\n");
        project.install("pytest", &runner);
        project
            .sh("mkdir ../tmp; echo $$ > ~/pid; TMPDIR=$PWD/../tmp exec greenlatch prove")
            .says("copying")
            .never_says("proven against");
        let is_gone = |_| {
            std::thread::sleep(Duration::from_millis(50));
            project.sh("find ../tmp -name .env").stdout.is_empty()
        };
        assert!((0..200).any(is_gone), "after SIG{signal}");
    }
}

#[test]
fn a_file_of_secrets_counts_wherever_it_lies_in_the_project() {
    for path in ["config/.env.local", ".streamlit/secrets.toml"] {
        let (project, key) = (talkative(), SECRET.replace('-', ""));
        project.write(".gitignore", ".env*\nsecrets.toml\n");
        project.write(path, format!("stripe = '{key}'\n"));
        project.write("../said", &key);
        Agent::witnessed(&project, "bash").bash("pytest");
        assert!(project.test_json().to_string().contains("test_add[***]"), "{path}");
        assert_eq!(project.sh(&format!("grep -rls {key} {DATA_DIR}")).stdout, "");
    }
}

#[test]
fn an_env_file_above_the_project_and_the_hosts_own_settings_leave_none() {
    for (path, text) in [
        ("../.env", format!("API_KEY={SECRET}\n")),
        (".claude/settings.local.json", format!(r#"{{"env": {{"API_KEY": "{SECRET}"}}}}"#)),
    ] {
        let project = talkative();
        project.write(path, text);
        project.greenlatch(&["run"]).exits(1);
        stores_no_secret(&project);
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_passing_tests_parameter_leaves_none() {
    let test = "import pytest\n\n\n@pytest.mark.parametrize('key', open('local.yaml').read().split()[1:])\ndef test_add(key):\n    assert key\n";
    let project = Project::with(&[(".gitignore", "local.yaml\n"), ("test_key.py", test)]);
    project.write("local.yaml", format!("api_key: {SECRET}\n"));
    project.greenlatch(&["run", "--", "pytest"]).exits(0);
    assert_eq!(project.sh(&format!("grep -rl {SECRET} {DATA_DIR}")).stdout, "");
    assert!(project.test_json().to_string().contains("test_add[***]"));
}
