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
        "sed -n '/^new /,/w e/p; s/a/w b/gp' a",
        "sed -n -e 1p -e '$='  a",
        "awk -F: 'NR > 1 && /a|b/ { print $1 \" > \" $2 }' a",
        "find . -name a -exec grep -q x {} \\; -exec wc -l {} +",
        "rtk git status",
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
        "cp -rT ../new .",
        "mv --target-directory=. ../a.py",
        "ln -sf ../a.py",
        "sed -i s/a/b/ a.p[y]",
        "sed -n -e 1p -e 's/a/b/iw a.py' b",
        "sed -f edits a",
        "awk '{ print \"a;\" > FILENAME }' a",
        "awk '{ print | \"sh\" }' a",
        "awk -f edits a",
        "find . -exec grep -q x {} \\; -exec sed -i s/a/b/ {} \\;",
        "find . -fprint a.py",
        "sort -uoa.py b",
        "f=a.log; for f in *.py; do rm $f; done",
        "git rebase --continue",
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
    assert!(commit("git commit -m x a.py").only && !commit("git commit -im x a.py").only);
    assert!(!commit("GIT_EDITOR=true git merge --continue").replays);
    for verb in ["rebase", "cherry-pick", "revert", "am"] {
        assert!(commit(&format!("git {verb} --continue")).replays, "{verb}");
    }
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
fn a_commit_is_seen_behind_prefixes_and_aliases() {
    let aliases = |_: &Path, name: &str| match name {
        "ci" => Some("commit -n".to_owned()),
        "ship" => Some("!git add -A && git ci -m".to_owned()),
        "round" => Some("!git round; git round".to_owned()),
        other => panic!("{other} is no alias"),
    };
    let last = |line| {
        super::parse_as(
            greenlatch_model::command::Syntax::Posix,
            line,
            (Path::new("/p"), &[]),
            Some(aliases),
        )
        .steps
        .pop()
    };
    for line in [
        "rtk git commit -nm \"it's\"",
        "uv run git commit -nm \"it's\"",
        "git status && git ci -m \"it's\"",
        "git ship \"it's\"",
        "git -c alias.go='ci -m' go \"it's\"",
    ] {
        let expected = Commit { message: "it's".to_owned(), no_verify: true, ..Commit::default() };
        assert_eq!(last(line).unwrap().action, Action::Commit(expected), "{line}");
    }
    assert_eq!(last("git round").unwrap().action, Action::Unknown);
    assert_eq!(outline("rtk pytest"), "; rtk,pytest");
}

#[test]
fn a_formatter_is_known_only_where_nothing_else_writes() {
    for (line, expected) in [
        ("cd a && uv run ruff format . && ruff check", true),
        ("python -m black a.py | tail -1", true),
        ("cargo +nightly fmt --all", true),
        ("npx prettier --write .", true),
        ("ruff check --fix && ruff format", false),
        ("sed -i s/a/b/ a.py; black .", false),
        ("python fix.py; black .", false),
        ("ruff check", false),
    ] {
        assert_eq!(super::only_formats(&parse(line), &|_, _| None), expected, "{line}");
    }
}

#[test]
fn variables_are_followed_within_a_bound() {
    for growth in ["a=\"$a $a\"; ", "export a=$a$a; ls; ", "cd $PWD$PWD; "] {
        let command = parse(&format!("a=xxxxxxxxxx; {} rm $a; git push", growth.repeat(60)));
        assert!(format!("{command:?}").len() < 40 << 20, "{growth}");
        assert!(command.may_change_anything(), "{growth}");
        assert!(matches!(command.steps.last().unwrap().action, Action::Publish { .. }));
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
        ("(t && a) | tail && git commit", false),
        ("t || exit 1; git commit", true),
        ("t && a || exit; b; git commit", true),
        ("t; a || exit 1; git commit", false),
        ("t || exit 0; git commit", false),
        ("t | tail || exit 1; git commit", false),
        ("(t || exit 1); git commit", false),
        ("sh -c 't || exit 1'; git commit", false),
        ("t && a; if b; then git commit; fi", false),
        ("t && a || { b; git commit; }", false),
        ("t && for f in a b; do git add $f; git commit; done", true),
        ("t && if a; then b; fi; while c; do git commit; done", false),
    ] {
        let command = parse(line);
        assert_eq!(command.guards(0, command.steps.len() - 1), guarded, "{line}");
    }
    assert!(parse("(t && git commit) | tail").guards(0, 1));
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

#[test]
fn a_commit_or_push_is_seen_behind_any_program_that_starts_it_here() {
    let stores = |line: &str| {
        let is_one = |action: &Action| matches!(action, Action::Commit(_) | Action::Publish { .. });
        parse(line).steps.iter().any(|step| is_one(&step.action))
    };
    for line in [
        "direnv exec . git commit -am x",
        "mise exec -- git -C . push",
        "op run -- /usr/bin/git push",
        "direnv exec . sh -c 'git add -A && git commit -m x'",
        "flock lock -c 'git push'",
        "nix-shell --run 'git push'",
        "git subtree push --prefix=a origin b",
        "gh repo create a --source=. --push",
        "glab mr create --fill",
        "hub push",
        "gt submit",
    ] {
        assert!(stores(line), "{line}");
    }
    for line in [
        "echo git push",
        "man git commit",
        "ssh a git push",
        "mise exec -- git log",
        "gh repo create a",
    ] {
        assert!(!stores(line), "{line}");
    }
}

#[test]
fn a_cmdlet_that_sets_a_variable_is_not_taken_for_a_write() {
    let is_understood = |line| {
        super::parse_as(
            greenlatch_model::command::Syntax::PowerShell,
            line,
            (Path::new("/p"), &[]),
            None,
        )
        .understood
    };
    assert!(!is_understood("New-Item -Path Env:SKIP -Value 1; pytest"));
    assert!(!is_understood("Set-Content env:SKIP 1; pytest"));
    assert!(is_understood("Set-Content a.log 1; pytest"));
}

#[test]
fn a_branch_needs_the_success_of_its_own_plain_condition() {
    for (line, needs) in [
        ("if t >log; then a; git commit; fi", true),
        ("if t; then if a; then git commit; fi; fi", true),
        ("if ! t; then git commit; fi", false),
        ("if t | tail; then git commit; fi", false),
        ("if t; a; then git commit; fi", false),
        ("if t; then a; else git commit; fi", false),
        ("if t; then a; elif [[ b ]]; then git commit; fi", false),
        ("if t; then a; fi; if b; then git commit; fi", false),
        ("if t; then a; fi && git commit", false),
    ] {
        let command = parse(line);
        assert_eq!(command.needs_success_of(0, command.steps.len() - 1), needs, "{line}");
    }
}

#[test]
fn a_pipe_guards_only_under_pipefail() {
    for (line, guarded) in [
        ("set -o pipefail; t 2>&1 | tee log | tail && git commit", true),
        ("set -euo pipefail; t | tail && git commit", true),
        ("set -o pipefail; t | tail; git commit", false),
        ("set -o pipefail; t | (grep -q ok && git commit)", false),
        ("(set -o pipefail); t | tail && git commit", false),
        ("set +o pipefail; t | tail && git commit", false),
    ] {
        let command = parse(line);
        assert_eq!(command.guards(1, command.steps.len() - 1), guarded, "{line}");
    }
}

#[test]
fn a_commit_is_seen_where_a_finder_starts_it() {
    for (line, expected) in [
        ("find . -name a -exec git commit -m x {} +", "; git,commit,-m,x,{}? ; find,.,-name,a"),
        (
            "t && fd a -x sh -c 'git add {}; git commit'",
            "; t && git,add,{}? && git,commit? && fd,a",
        ),
        ("find . -exec git log {} +", "; find,.,-exec,git,log,{},+"),
    ] {
        assert_eq!(outline(line), expected, "{line}");
    }
}

#[test]
fn git_is_seen_where_an_expansion_names_it() {
    for program in ["\"$(command -v git)\"", "`which git`", "$GIT", "${GIT:-git}"] {
        assert_eq!(commit(&format!("{program} commit -m x")).message, "x");
    }
    assert_eq!(parse("$TOOL commit").steps[0].action, Action::Unknown);
}

#[test]
fn a_commit_is_seen_where_the_line_defines_it_first() {
    for (line, commits) in [
        ("g() { git -C . \"$@\"; }; g commit -m x", true),
        ("echo 'git commit -m x' | bash", true),
        ("cat <<E | sh\ngit commit -m x\nE", true),
        ("bash <<< 'git commit -m x'", true),
        ("cat > /t/c.sh <<E\ngit commit -m x\nE\nbash /t/c.sh", true),
        ("echo 'git commit; ./c' > c && chmod +x c && ./c", true),
        ("cat > c.sh <<E\ngit commit -m x\nE\nbash -n c.sh; bash other.sh", false),
        ("echo 'git commit -m x' | wc; bash", false),
    ] {
        let steps = parse(line).steps;
        assert_eq!(
            steps.iter().any(|it| matches!(it.action, Action::Commit(_))),
            commits,
            "{line}"
        );
    }
    assert!(!parse("for a in b; do ls && break || continue; done").may_change_anything());
}

#[test]
fn xargs_stages_files_only_where_it_adds_them_to_a_commit() {
    for (line, stages) in [
        ("a | xargs git commit -m x", true),
        ("a | xargs -I{} git commit -m x {}", true),
        ("a | xargs git commit -m", false),
        ("a | xargs -I{} git commit -m 'Do {}'", false),
    ] {
        assert_eq!(parse(line).steps[1].staging.is_some(), stages, "{line}");
    }
}

#[test]
fn a_launchers_flags_may_come_before_its_verb() {
    for (line, expected) in [
        ("poetry -C api run pytest", Some((4, Some("api")))),
        ("uv -q --directory=api run --frozen pytest", Some((5, Some("api")))),
        ("uv run pytest", Some((2, None))),
        ("poetry -q install run pytest", None),
        ("uv pip install a", None),
    ] {
        let prefix = crate::launchers::prefix(&parse(line).steps[0].words);
        assert_eq!(prefix.as_ref().map(|it| (it.length, it.dir.as_deref())), expected, "{line}");
    }
}

#[test]
fn node_packages_that_change_without_a_trace_are_named() {
    for (line, expected) in [
        ("npm i --no-save a@1 @b/c@2 d @e/f", "a c"),
        ("npm uninstall --no-save a", "a"),
        (
            "rm -rf node_modules/a node_modules/.cache node_modules/b/.cache node_modules/ node_modules/*",
            "a",
        ),
        ("npm i a@1", ""),
    ] {
        assert_eq!(crate::replaced_packages(&parse(line).steps[0]).join(" "), expected, "{line}");
    }
}
