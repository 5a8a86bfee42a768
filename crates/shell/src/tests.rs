use std::path::Path;

use greenlatch_model::command::{Action, Command, Commit, Joint};

fn parse(line: &str) -> Command {
    super::parse(line, Path::new("/p"))
}

/// The steps with their joints, as one line.
fn outline(line: &str) -> String {
    let steps = parse(line).steps.into_iter().map(|step| {
        let joint = match step.joint {
            Joint::Then => ";",
            Joint::And => "&&",
            Joint::Or => "||",
            Joint::Pipe => "|",
        };
        let marks = [(step.nested, "?"), (step.background, "&"), (step.stdout_redirected, ">")];
        let marks: String = marks.iter().filter(|(set, _)| *set).map(|(_, mark)| *mark).collect();
        format!("{joint} {}{marks}", step.words.join(","))
    });
    steps.collect::<Vec<_>>().join(" ")
}

#[test]
fn lines_flatten_in_order() {
    for (line, expected) in [
        ("cd a && pytest -q 2>&1 | tail -5", "; cd,a && pytest,-q | tail,-5"),
        ("a && b > f; c || d", "; a && b> ; c || d"),
        ("timeout -k 1 60 env -u X A=1 nice -n 3 pytest", "; pytest"),
        ("a && bash -lc 'b; c' && d", "; a && b ; c && d"),
        ("a && (b && c) | d", "; a && b && c | d"),
        ("if a; then b; fi; ! c", "; a? ; b? ; c?"),
        ("a & b\nc", "; a& ; b ; c"),
        ("a && echo $(b) && c", "; a && b?> && echo,$(b) && c"),
        ("cat <<E | b && c\nx\nE", "; cat | b && c"),
        ("bash <<E\na\nE", "; a"),
        ("echo 'git commit' # git push", "; echo,git commit"),
        (r#"T=a; g\it "$T b" 'c'd"e\"""#, "; git,a b,cde\""),
        ("pytest > log -k x", "; pytest,-k,x>"),
        ("a \\\n  -b", "; a,-b"),
    ] {
        assert_eq!(outline(line), expected, "{line}");
    }
}

#[test]
fn evident_writes_are_listed() {
    for (line, expected) in [
        ("sed -i 's/a/b/' x.py y.py", "/p/x.py /p/y.py"),
        ("sed -i '' -e 's/a/b/' x.py", "/p/x.py"),
        ("sed -n 1p x.py", ""),
        ("perl -pi -e 's/a/b/' x.py", "/p/x.py"),
        ("cd src && cat > ../a.py <<E\nx\nE", "/p/a.py"),
        ("cat <<'E' >> a.py\nx\nE", "/p/a.py"),
        ("(cd src; touch a); echo x | tee -a b 2>/dev/null", "/p/src/a /p/b"),
        ("cp /tmp/a.py src/", "/p/src/a.py"),
        ("mv a.py b.py", "/p/b.py /p/a.py"),
        ("git -C src rm -f a.py", "/p/src/a.py"),
        ("D=out; rm -rf $D \"$PWD/x\"", "/p/out /p/x"),
        ("> a.py", "/p/a.py"),
    ] {
        let command = parse(line);
        let writes: Vec<_> = command.writes().map(|path| path.to_string_lossy()).collect();
        assert_eq!(writes.join(" "), expected, "{line}");
        assert!(!command.may_change_anything(), "{line}");
    }
}

#[test]
fn only_known_commands_are_read_only() {
    for line in [
        "ls -la | wc -l",
        "git log -3 && git diff",
        "rg x",
        "python --version",
        "git checkout -b x",
        "[ -f a ] && cat a",
    ] {
        assert!(!parse(line).may_change_anything(), "{line}");
    }
    for line in [
        "python x.py",
        "rm *.py",
        "ls | xargs rm",
        "git stash",
        "find . -delete",
        "echo > $F",
        "echo 'open",
        "$CMD",
    ] {
        assert!(parse(line).may_change_anything(), "{line}");
    }
}

#[track_caller]
fn commit(line: &str) -> Commit {
    match parse(line).steps.pop().unwrap().action {
        Action::Commit(commit) => commit,
        other => panic!("{other:?}"),
    }
}

#[test]
fn commits_are_understood() {
    assert_eq!(
        commit("git commit -m \"$(cat <<'E'\nFix\n\nUNVERIFIED: x\nE\n)\"").message,
        "Fix\n\nUNVERIFIED: x"
    );
    assert_eq!(commit("git commit -m \"a\nb\" --message=c -mnote").message, "a\nb\n\nc\n\nnote");
    assert_eq!(commit("git commit -F - <<E\nbody\nE").message, "body\n");
    assert!(commit("git commit -am x").all);
    for line in ["git commit -nm x", "git commit --no-verif", "git -c core.hooksPath=/x commit"] {
        assert!(commit(line).no_verify, "{line}");
    }
    for line in
        ["git commit -m -n", "git commit -m '--no-verify'", "git commit -mnew", "git commit -uno"]
    {
        assert!(!commit(line).no_verify, "{line}");
    }
}

#[test]
fn only_a_chain_of_ands_guards() {
    for (line, guarded) in [
        ("t && git add . && git commit -m \"$(cat f)\"", true),
        ("t | tail && git commit", false),
        ("t; git commit", false),
        ("t || true && git commit", false),
        ("t && a || git commit", false),
        ("(t; true) && git commit", false),
        ("! t && git commit", false),
    ] {
        let command = parse(line);
        assert_eq!(command.guards(0, command.steps.len() - 1), guarded, "{line}");
    }
}

#[test]
fn our_own_binary_is_recognised_behind_launchers() {
    let step = parse("npx -y greenlatch -C sub off").steps.remove(0);
    assert_eq!(step.action, Action::Greenlatch(vec!["off".to_owned()]));
    assert_eq!(step.dir.unwrap(), Path::new("/p/sub"));
}

#[test]
fn odd_input_never_panics() {
    assert!(!parse(&"(".repeat(50_000)).understood);
    let pieces = [
        "\"",
        "'",
        "$(",
        ")",
        "<<E\n",
        "E\n",
        "git commit -",
        "é",
        " ",
        "&&",
        "|",
        ">",
        "~",
        "\\",
        "cp ",
        "env ",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let line: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert_eq!(parse(&line).text, line);
    }
}
