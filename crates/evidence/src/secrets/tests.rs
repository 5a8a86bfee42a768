use super::*;

fn hidden(secrets: Vec<String>, text: &str, kind: Text) -> String {
    let mut text = text.to_owned();
    Secrets::of(secrets).mask(&mut text, kind);
    text
}

#[test]
fn only_secret_looking_values_are_hidden() {
    let line = "API_KEY='two words' DB=pg://me:hunter22@db MODE=verbose NO_TOKEN=1 pytest";
    assert_eq!(masked(line), "API_KEY='***' DB=pg://me:***@db MODE=verbose NO_TOKEN=1 pytest");
    for line in [
        "MAX_TOKENS=100000 pytest",
        "SyntaxError: Unexpected token: something in test_token.py:12345678",
        "docker run -u 1000:100000 -p5432:5432 a && pytest tests/hf_models_2024_and_later.py",
        "pytest --no-auth tests/api --token --verbose --key-file certs/a.pem",
        "API_KEY=$OTHER_NAME TOKEN=\"$(cat file)\" pytest -k password",
        "git clone ssh://git@example.invalid:2222/a",
    ] {
        assert_eq!(masked(line), line);
    }
}

#[test]
fn a_command_gives_secrets_in_many_ways() {
    for line in [
        "KEY=@ pytest && git commit -F - <<EOF\nDon't\nEOF",
        "echo it's; export A_TOKEN=\"@\"; pytest",
        "pytest --api-key @",
        "pytest --password \\\n  '@'",
        "mvn test -Ddb.password=@",
        "sh -c 'SECRET=@ pytest'",
        "curl -H 'Authorization: Bearer @' && pytest",
        "curl -u me:@ localhost && pytest",
        "curl -H 'X-Api-Key: @' -H \"Authorization: token @\" && pytest",
        r#"SETTINGS='{"password": "@"}' pytest"#,
        "redis-cli -a @ ping && pytest",
        "docker login -u me -p @ && pytest",
        "mysql -uroot -p@ && pytest",
        "DB_PW=@ OPENAI_KEY2=@ pytest",
        "pytest --url 'https://example.invalid/?a=1&token=@&b=2'",
    ] {
        assert_eq!(masked(&line.replace('@', "s3cr3t-Xy")), line.replace('@', MASK));
    }
    assert_eq!(masked("set access_key a1b2c3d4e5f6g7h8i"), "set access_key ***");
    assert_eq!(masked("redis://:p@ss:w0rd@db/1"), "redis://:***@db/1");
    assert_eq!(masked("https://0123456789abcdefg@host/a"), "https://***@host/a");
}

#[test]
fn an_env_file_is_read_however_it_is_laid_out() {
    let file = "\u{feff}A_KEY=first-1;x # note\r\n# it's old\nexport B_TOKEN = 'second 2'\r\
                MODE=verbose\nPEM_KEY=\"-----BEGIN-----\nAAAABBBBCCCCDDDD0\nEEEEFFFFGGGGHHHH1\n\"\n\
                DB=pg://me:third-3@db\nC_SECRET='fo\"urth4'";
    let text =
        r#"first-1;x second 2 verbose 'AAAABBBBCCCCDDDD0\n  EEEEFFFFGGGGHHHH1' third-3 fo\"urth4"#;
    assert_eq!(
        hidden(find::in_env_file(file), text, Text::Free),
        r"*** *** verbose '***\n  ***' *** ***"
    );
}

#[test]
fn a_password_that_is_an_ordinary_word_leaves_names_whole() {
    let secrets = || vec!["postgres".to_owned()];
    let name = "tests/postgres/test_postgres.py::test_login[postgres]";
    assert_eq!(hidden(secrets(), name, Text::Name), name.replace("[postgres]", "[***]"));
    assert_eq!(hidden(secrets(), "use_postgres: 'postgres'", Text::Free), "use_postgres: '***'");
    assert!(!Secrets::of(secrets()).occur_in(b"connect(postgres)"));
}

#[test]
fn values_that_overlap_leave_nothing() {
    let secrets = ["abc123def", "123defghi9"].map(String::from).into();
    assert_eq!(hidden(secrets, "<abc123defghi9>", Text::Free), "<***>");
}

#[test]
fn a_secret_is_known_by_its_start_and_inside_another_value() {
    let issued = ["ghp", "madeUp0123456789abcdef"].join("_");
    let file = format!(
        "GH={issued}\nDB=Server=db;Pwd=first-1;\nAPI=https://example.invalid/?api_key=second-2&a=b\n\
         DB_PWD=third-3\nCHAT_WEBHOOK_URL=https://example.invalid/4\nPWD=/gone/away\nLIB=sk-learn"
    );
    let text =
        format!("{issued} first-1 second-2 third-3 https://example.invalid/4 /gone/away sk-learn");
    assert_eq!(
        hidden(find::in_env_file(&file), &text, Text::Free),
        "*** *** *** *** *** /gone/away sk-learn"
    );
}

#[test]
fn a_key_is_known_by_its_look_in_a_file_of_secrets() {
    const KEY: &str = "Zq8xW3vR7tY1uK5m9pLs";
    for line in ["STRIPE=@", "A_KEY: @", "A_KEY=`@`", "DB=pg://me:a/@%40@db", "# OLD=@"] {
        let found = find::in_env_file(&line.replacen('@', KEY, 1));
        assert_eq!(hidden(found, &format!("bad {KEY}"), Text::Free), "bad ***", "{line}");
    }
    let plain = "MODEL=transformer2024base\nCOMMIT=0123456789abcdef0123456789abcdef01234567\n";
    assert_eq!(find::in_env_file(plain), [""; 0]);
}

#[test]
fn a_value_that_a_runner_cuts_short_is_still_hidden() {
    let secrets = vec!["Zq8xW3vR7tY1uK5m9pLs".to_owned()];
    let text = "'Zq8xW3vR...uK5m9pLs' == 'something...different'";
    assert_eq!(hidden(secrets, text, Text::Free), "'***...***' == 'something...different'");
}

#[test]
fn settings_give_only_what_has_a_secrets_name_and_look() {
    let file = r#"{"private_key": "-----BEGIN KEY-----\nAAAABBBBCCCCDDDD0\n", "key": "test_total", "id": "build-1234"}"#;
    let text = "AAAABBBBCCCCDDDD0 test_total build-1234";
    assert_eq!(
        hidden(find::in_settings("a.json", file), text, Text::Free),
        "*** test_total build-1234"
    );
    assert_eq!(hidden(vec!["p@ss/w0rd".into()], "?pw=p%40ss%2Fw0rd", Text::Free), "?pw=***");
}

#[test]
fn source_spells_a_secret_out_only_with_its_name_and_look() {
    assert!(spells_one_out(b"API_KEY = 'a1B2c3D4e5F6g7H8i9'"));
    assert!(!spells_one_out(
        b"password = 'hunter22'\nDIGEST = 'a1B2c3D4e5F6g7H8i9'\nkey = sha256_of_utf8_text(a)"
    ));
}

#[test]
fn a_variable_of_any_name_is_a_secret_if_its_whole_value_looks_like_a_key() {
    for (value, is_secret) in [
        ("live_Zq8xW3vR7tY1uK5m9pLs", true),
        ("/store/Zq8xW3vR7tY1uK5m9pLs/bin", false),
        ("0123456789abcdef0123456789abcdef01234567", false),
        ("5f0c1e7d-9a4f-48c2-b36e-0f1a7c9d2e84", false),
    ] {
        assert_eq!(
            find::in_variable("STRIPE_SK", value).contains(&value.into()),
            is_secret,
            "{value}"
        );
    }
}
