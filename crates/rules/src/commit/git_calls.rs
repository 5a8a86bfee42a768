//! What a program's source has git do, by starting it or through a library.

/// What a program has that starts a process.
#[rustfmt::skip]
const STARTS: &[&str] = &[
    "subprocess", "system", "exec", "spawn", "run(", "call(", "sh(", "sh ", "$`", "Command", "cmd!(",
    "sh.Run", "sh.git",
];
#[rustfmt::skip]
const LIBRARIES: &[&str] = &[
    "import git", "from git ", "pygit2", "dulwich", "simple-git", "isomorphic-git", "Git.open", "go-git",
    "git2::",
];
/// How a statement begins that only speaks of git.
const TALK: [&str; 10] =
    ["#", "/", "*", "raise ", "throw ", "puts ", "def ", "fn ", "func ", "function "];
/// What the name of a function has that only shows its text.
const SHOWS: [&str; 7] = ["print", "echo", "log", "console", "warn", "error", "exit"];
/// A longer one is a block, such as a callback's.
const MAX_LINES: usize = 12;

/// The commands that store work, as a shell's line. `None` also if it makes a repository of its own.
pub(super) fn line_of(source: &str) -> Option<String> {
    let has = |signs: &[&str]| signs.iter().any(|sign| source.contains(sign));
    let uses_library = has(LIBRARIES);
    (uses_library || has(STARTS)).then_some(())?;
    let mut commands = Vec::new();
    for statement in statements(source) {
        let by_library = library_verbs(&statement).filter(|_| uses_library);
        for verb in verbs(&statement).into_iter().chain(by_library) {
            match verb {
                "init" | "clone" => return None,
                "add" => commands.push("git add -A"),
                "commit" => commands.push("git commit -am x"),
                "push" => commands.push("git push"),
                _ => {}
            }
        }
    }
    commands.dedup();
    (!commands.is_empty()).then(|| commands.join(" && "))
}

/// The lines that may do something, with a call or a list that a formatter has split joined again.
fn statements(source: &str) -> Vec<String> {
    let (mut all, mut open_lines): (Vec<String>, _) = (Vec::new(), 0);
    // Every other piece is a docstring or a text of several lines.
    let code = source.split("\"\"\"").step_by(2).flat_map(str::lines).map(str::trim);
    for line in code.filter(|it| !it.is_empty()) {
        let goes_on = |last: &&mut String| {
            open_lines < MAX_LINES && (last.ends_with(['(', '[', ',']) || line.starts_with('.'))
        };
        match all.last_mut().filter(goes_on) {
            Some(last) => {
                *last += line;
                open_lines += 1;
            }
            None => {
                all.push(line.to_owned());
                open_lines = 0;
            }
        }
    }
    all.retain(|it| !is_talk(it));
    all
}

fn is_talk(statement: &str) -> bool {
    let callee =
        statement.split_once('(').map(|(it, _)| it.to_lowercase()).filter(|it| !it.contains(' '));
    TALK.iter().any(|start| statement.starts_with(start))
        || callee.is_some_and(|name| SHOWS.iter().any(|it| name.contains(it)))
}

/// The subcommands in `"git commit"`, `[GIT, "-C", root, "push"]` and `run_git("add")`.
fn verbs(statement: &str) -> Vec<&str> {
    const VALUED: [&str; 2] = ["-C", "-c"];
    const JOINERS: [&str; 2] = ["arg", "args"];
    let is_in_word = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let mut found = Vec::new();
    for (at, _) in statement.to_ascii_lowercase().match_indices("git") {
        let (before, rest) = (&statement[..at], &statement[at + "git".len()..]);
        let is_part = before.ends_with(char::is_alphabetic) && statement[at..].starts_with('g');
        // Within a string, a command has nothing before it but other commands.
        let lead = before.strip_suffix('`').unwrap_or(before).strip_suffix(' ');
        let is_in_sentence = rest.starts_with(' ')
            && lead.is_some_and(|it| !it.is_empty() && !it.ends_with(['&', ';', '|', ',', '=']));
        if is_part || is_in_sentence || rest.starts_with(char::is_alphabetic) {
            continue;
        }
        // `git_info["commit"]` and `git_args.push(…)` start nothing.
        let (after_name, is_longer) =
            (rest.trim_start_matches(is_in_word), rest.starts_with(is_in_word));
        if is_longer && !after_name.starts_with(['(', ',']) {
            continue;
        }
        let mut words = after_name.split([' ', ',']).flat_map(|argument| {
            argument.split(|c| !is_in_word(c)).find(|it| !it.is_empty() && !JOINERS.contains(it))
        });
        while let Some(word) = words.next() {
            if VALUED.contains(&word) {
                words.next();
            } else if !word.starts_with('-') {
                found.push(word);
                break;
            }
        }
    }
    found
}

/// The same for `repo.index.commit(…)` and `origin.push()`.
fn library_verbs(statement: &str) -> impl Iterator<Item = &str> {
    let text = statement.to_lowercase();
    let has = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    // Lists have `add` and `push` too, and `repo.commit(id)` only looks one up.
    let is_of_git = has(&["git", "index", "remote", "origin", "porcelain", "worktree"]);
    let verbs = [
        ("clone", has(&["clone", ".init("])),
        ("add", is_of_git && has(&[".add("])),
        ("commit", has(&["create_commit("]) || (is_of_git && has(&[".commit("]))),
        ("push", is_of_git && has(&[".push("])),
    ];
    verbs.into_iter().filter(|(_, is_there)| *is_there).map(|(verb, _)| verb)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_is_found_however_it_is_called() {
        let (commit, push) = (Some("git commit -am x"), Some("git push"));
        for (source, expected) in [
            ("subprocess.run(\n  [\n    'git',\n    'commit',\n  ])", commit),
            ("cmd = [GIT, '-C', str(root), 'push']\nsubprocess.run(cmd)", push),
            ("def run_git(*a):\n  subprocess.run(['git', *a])\nrun_git('commit', '-m', m)", commit),
            ("const runGit = (a) => exec(a)\nawait runGit(['push'])", push),
            ("execa('git', ['--no-pager', 'push'])", push),
            ("os.system('cd app && git push')", push),
            ("await $`git push`", push),
            ("sh \"git push origin\"", push),
            ("Command::new(\"git\")\n  .args([\"commit\", \"-m\"])", commit),
            ("exec.Command(\"git\", \"push\").Run()", push),
            ("from git import Repo\nrepo.index.commit('x')", commit),
            ("import git\nrepo.remote().push()", push),
            ("import s from 'simple-git'\nawait simpleGit()\n  .push()", push),
            ("import s from 'simple-git'\nnames.push(log.latest)", None),
            ("import git\nlast = repo.commit('HEAD')", None),
            ("subprocess.run(['git', 'log'])\nprint(\n  'git commit')", None),
            ("subprocess.run(x)\nhint = 'now run git push'", None),
            ("\"\"\"\ngit push\n\"\"\"\nsubprocess.run(x)", None),
            ("subprocess.run(x)\ndigits.push(1); github.commit(2)", None),
            ("subprocess.run(x)\nsha = git_info['commit']\ngit_args.push(a)", None),
            ("subprocess.run('git init')\nsubprocess.run('git commit')", None),
            ("session.run(x)\nsession.log('git commit')", None),
            ("exec(x)\nconst hints = ['Next: git push', 'then `git commit`']", None),
            ("exec(x)\nawait runIfNotDry('git', ['push'])", push),
            ("usage = 'git commit'", None),
        ] {
            assert_eq!(line_of(source).as_deref(), expected, "{source}");
        }
    }
}
