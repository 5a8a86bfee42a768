use std::path::Path;

use greenlatch_model::command::{Action, Command, Syntax};

fn read(line: &str) -> Command {
    crate::parse_as(Syntax::PowerShell, line, (Path::new("/work"), &[]), None)
}

#[test]
fn a_line_gives_the_steps_of_the_posix_line_that_does_the_same() {
    let pairs = [
        (r"pytest tests\test_a.py -k 'it''s'", r#"pytest tests/test_a.py -k "it's""#),
        (r"Set-Location -Path .\web; NPM.CMD test", "cd ./web; npm.cmd test"),
        ("cd web; if ($?) { npm test }", "cd web && { npm test; }"),
        ("pytest; if ($LASTEXITCODE -eq 0) { git push }", "pytest && { git push; }"),
        ("$env:Pytest_AddOpts = '-k add'\r\npytest", "export PYTEST_ADDOPTS='-k add'; pytest"),
        ("$env:CI=1; Remove-Item Env:CI; jest", "export CI=1; export CI=; jest"),
        (r#"& ".\my env\python.exe" -m pytest"#, "'./my env/python.exe' -m pytest"),
        (r".\.venv\Scripts\Activate.ps1; pytest", "source ./.venv/Scripts/activate; pytest"),
        ("cargo test 2>&1 |\n Select-Object -Last 20", "cargo test 2>&1 | tail -n 20"),
        ("pytest `\n -q *> $null # quiet", "pytest -q &> /dev/null"),
        ("pytest | Out-File -Append a.log", "pytest | cat >> a.log"),
        ("pytest | Out-Null", "pytest | cat > /dev/null"),
        ("pytest; '3 passed'", "pytest; echo '3 passed'"),
        ("git commit -m @'\nSay \"$it\"\n\nWhy\n'@", "git commit -m 'Say \"$it\"\n\nWhy'"),
        (r#"Git commit -m "a `"b`" `$c""#, r#"git commit -m 'a "b" $c'"#),
        (r"Remove-Item -Recurse a, 'b c',src\d", "rm -r a 'b c' src/d"),
        ("Set-Content -Value x -Path a.py", "echo x > a.py"),
        ("Move-Item -Destination b.py a.py", "mv a.py b.py"),
        (r"Rename-Item tests\a.py b.txt", "mv tests/a.py tests/b.txt"),
        (r"Copy-Item $PWD\a.py b.py -Force", "cp /work/a.py b.py"),
    ];
    for (powershell, posix) in pairs {
        let (ours, theirs) = (read(powershell), crate::parse(posix, Path::new("/work")));
        assert!(ours.understood && ours.text == powershell, "{powershell}");
        assert_eq!(ours.steps, theirs.steps, "{powershell}");
    }
}

#[test]
fn looking_around_changes_nothing() {
    let lines = [
        "Get-ChildItem -Recurse -Filter *.py | Select-Object Name | Format-Table",
        r"Get-Content src\a.py -TotalCount 40; Test-Path b; git status",
        "Select-String -Path *.py -Pattern 'a{2}' | Measure-Object",
    ];
    for line in lines {
        let command = read(line);
        assert!(!command.may_change_anything() && command.writes().count() == 0, "{line}");
    }
}

#[test]
fn what_is_not_read_may_change_anything() {
    let lines = [
        "echo (Remove-Item a.py)",
        "echo \"$(Remove-Item a.py)\"",
        "cat a.py | % { $_ }",
        "[IO.File]::Delete('a.py')",
        "$file.IsReadOnly=1",
        "$out = pytest",
        "$env:A = pytest",
        "$env:A += ' -k a'; pytest",
        "pytest @more",
        "pytest --% -k a",
        "pytest &",
        "echo 'a’; rm b; echo ‘c'",
        "echo 'open",
        "iex 'rm a'",
        "set -o pipefail",
        "Remove-Item a -Filter b",
        "ls | Remove-Item",
        "cd a; if ($?) { ls } else { ls }",
        "cd a; if ($?) { ls",
    ];
    for line in lines {
        assert!(read(line).may_change_anything(), "{line}");
    }
}

#[test]
fn a_commit_is_found_in_a_block_and_behind_another_shell() {
    let commits = |command: Command| {
        command.may_change_anything()
            && command.steps.iter().any(|step| matches!(step.action, Action::Commit(_)))
    };
    for line in ["if (Test-Path a) { git commit -m x }", "$a = git commit", "cmd /c git commit"] {
        assert!(commits(read(line)), "{line}");
    }
    for line in ["pwsh -NoProfile -Command 'git add .; git commit'", "cmd //c 'git commit'"] {
        assert!(commits(crate::parse(line, Path::new("/work"))), "{line}");
    }
}

#[test]
fn any_text_is_read_to_its_end() {
    let pieces: Vec<_> =
        "a|'|\"|`|$|@|{|}|(|)|;|&|>|2|\n| |é|,|=|rm |ren |if ($?) {|cmd /c |$env:A"
            .split('|')
            .chain(["|"])
            .collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let line: String = (0..12).map(|_| *random.choice(&pieces).unwrap()).collect();
        assert_eq!(read(&line).text, line);
    }
}

#[test]
fn git_bash_names_a_drive_by_a_folder() {
    assert_eq!(crate::from_git_bash("/c/work/a").unwrap(), Path::new("C:/work/a"));
    assert_eq!(crate::from_git_bash("/cygdrive/d").unwrap(), Path::new("D:/"));
    assert_eq!(crate::from_git_bash("/usr/bin"), None);
}
