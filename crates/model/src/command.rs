//! A shell command line, parsed into the simple commands that it runs and what each one does.

use std::path::PathBuf;

use crate::run::Target;

/// A whole command line. Subshells, `sh -c` strings and substitutions are flattened into it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// The line as typed.
    pub text: String,
    /// Its simple commands, in the order in which they start.
    pub steps: Vec<Step>,
    /// False if some of the line did not parse, so that it may do more than the steps show.
    pub understood: bool,
}

/// The language of a command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// That of sh, bash and zsh.
    Posix,
    /// PowerShell's.
    PowerShell,
}

/// What joins a step to the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Joint {
    /// The start of the line, `;`, `&` or a new line.
    #[default]
    Then,
    /// `&&`
    And,
    /// `||`
    Or,
    /// `|`
    Pipe,
}

/// A part of `if a; then b; fi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfPart {
    /// `a`
    Condition,
    /// `b`
    Then,
}

/// One simple command.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// The program and its arguments, unquoted, after launchers such as `env` and `timeout`.
    pub words: Vec<String>,
    /// The launchers that were taken off, with their own arguments.
    pub launchers: Vec<String>,
    /// Some word holds an expansion whose value is unknown; it is kept as typed.
    pub dynamic: bool,
    /// The words with a wildcard that no quotes keep from the shell, which takes `**` for `*`.
    pub bare_globs: Vec<String>,
    /// Variables set for it, by a prefix, `env` or an earlier `export`.
    pub env: Vec<(String, String)>,
    /// The absolute folder in which it runs; `None` after a `cd` that can't be followed.
    pub dir: Option<PathBuf>,
    /// The `cd` that leads to that folder may have been skipped.
    pub unsure_dir: bool,
    /// What joins it to the step before.
    pub joint: Joint,
    /// The position of the step that reads its standard output through a pipe.
    pub pipes_into: Option<usize>,
    /// It is sent to the background.
    pub background: bool,
    /// Its status may not reach the line's: it is negated, or in a loop, branch or substitution.
    pub nested: bool,
    /// An earlier step has begun that loop, branch or substitution, so `joint` holds only within it.
    pub is_inner: bool,
    /// Its part in an `if` whose condition is one simple command.
    pub in_if: Option<IfPart>,
    /// No group, branch, subshell or other shell lies around it.
    pub is_outermost: bool,
    /// Its failure is that of the pipe which it feeds, as under `set -o pipefail`.
    pub fails_pipe: bool,
    /// Its standard output is redirected away.
    pub stdout_redirected: bool,
    /// Its standard error is redirected away, other than into standard output.
    pub stderr_redirected: bool,
    /// The file that its standard output replaces, where that is certain.
    pub log: Option<PathBuf>,
    /// Its standard error goes to that file too.
    pub stderr_in_log: bool,
    /// Its standard input is a here-document or a here-string.
    pub inline_input: bool,
    /// Absolute paths that it evidently writes, moves or deletes, by argument or redirection.
    pub writes: Vec<PathBuf>,
    /// What it does to the content of the next commit.
    pub staging: Option<Staging>,
    /// Where git moves HEAD while it keeps uncommitted work, unless that word is a path.
    pub moves_to: Option<String>,
    /// What it does besides those writes.
    pub action: Action,
}

/// What a simple command does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Action {
    /// It changes no file but those in [`Step::writes`].
    Contained,
    /// The same, and it searches the tree: `rg`, `grep -r`, `find`.
    Search,
    /// It evidently rewrites files that it does not list: `git stash`, `git checkout`, `patch`.
    Rewrite,
    /// It runs tests.
    Test(TestCommand),
    /// `git commit`, or the `--continue` of a merge or a rebase.
    Commit(Commit),
    /// `git push` or `gh pr create`.
    Publish {
        /// Git's own hooks are switched off.
        no_verify: bool,
        /// The branches and tags that it names, or git's option for all of them.
        sources: Vec<String>,
    },
    /// Our own binary, with the subcommand and the arguments after it.
    Greenlatch(Vec<String>),
    /// Anything else. It may change any file.
    #[default]
    Unknown,
}

/// A `git commit`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commit {
    /// The message, as far as the command line shows it.
    pub message: String,
    /// The absolute path given to `-F`.
    pub message_file: Option<PathBuf>,
    /// Git's own hooks are switched off.
    pub no_verify: bool,
    /// It takes only the files that its step stages, whatever else is staged.
    pub only: bool,
    /// It goes on to apply further commits, as `git rebase --continue` does.
    pub replays: bool,
}

/// A change to git's index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Staging {
    /// What becomes of the files.
    pub change: IndexChange,
    /// The absolute paths and globs that it names; none means everything.
    pub paths: Vec<PathBuf>,
    /// Those that it leaves out.
    pub excluded: Vec<PathBuf>,
}

/// What a git command does to a file's entry in the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexChange {
    /// It stages the file as it is.
    Add(Reach),
    /// It has git track the file, and stages nothing.
    Track,
    /// It stages some of the file's changes.
    Pick,
    /// It puts HEAD's version back in the index.
    Unstage,
    /// It stages the file's removal, and keeps the file.
    Untrack,
    /// It takes the file's changes out of the checkout.
    Stash {
        /// Which files.
        reach: Reach,
        /// What is staged stays.
        keeps_index: bool,
    },
}

/// The files that git takes. Each reach includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Those in the index.
    #[default]
    Tracked,
    /// New ones.
    Untracked,
    /// Those that it ignores.
    Ignored,
}

/// A command that runs tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestCommand {
    /// The suites that it runs.
    pub targets: Vec<Target>,
    /// It goes through `greenlatch run`, which records it.
    pub records_itself: bool,
    /// It may exit with 0 though tests fail, as a script that ends in `| tee` does.
    pub hides_status: bool,
}

/// A program's name without its folder and without the endings that Windows and Node add.
pub fn program_name(word: &str) -> &str {
    const ENDINGS: [&str; 7] = [".exe", ".cmd", ".bat", ".js", ".mjs", ".cjs", ".phar"];
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(0));
    if ENDINGS.iter().any(|own| own.eq_ignore_ascii_case(ending)) { stem } else { name }
}

/// The name of the system's own program that the word starts. `scripts/test` is not `test`.
pub fn system_program(word: &str) -> Option<&str> {
    let is_installed = ["/bin/", "/usr/", "/opt/homebrew/"].iter().any(|top| word.starts_with(top));
    (is_installed || !word.contains(['/', '\\'])).then(|| program_name(word))
}

impl Step {
    /// The program's name.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| program_name(word))
    }

    fn exits_on_failure(&self) -> bool {
        let fails = |code: &String| code == "$?" || code.parse::<u8>().is_ok_and(|it| it > 0);
        self.program() == "exit"
            && self.joint == Joint::Or
            && self.is_outermost
            && self.words[1..].iter().all(fails)
    }

    /// Whether it evidently rewrites files beyond those that it lists.
    pub fn rewrites(&self) -> bool {
        matches!(self.action, Action::Rewrite | Action::Commit(Commit { replays: true, .. }))
    }
}

impl Command {
    /// The steps that run tests.
    pub fn tests(&self) -> impl Iterator<Item = (&Step, &TestCommand)> {
        self.steps.iter().filter_map(|step| match &step.action {
            Action::Test(test) => Some((step, test)),
            _ => None,
        })
    }

    /// Every path that the line evidently writes.
    pub fn writes(&self) -> impl Iterator<Item = &PathBuf> {
        self.steps.iter().flat_map(|step| &step.writes)
    }

    /// Whether the line may change files that [`Command::writes`] does not list.
    pub fn may_change_anything(&self) -> bool {
        let open_ended = |step: &Step| step.rewrites() || step.action == Action::Unknown;
        !self.understood || self.steps.iter().any(open_ended)
    }

    /// Whether step `later` runs only if step `earlier` exits with 0.
    pub fn needs_success_of(&self, earlier: usize, later: usize) -> bool {
        let is_in_its_branch =
            |steps: &[Step]| steps.iter().all(|it| it.in_if == Some(IfPart::Then));
        let is_condition = self.steps[earlier].in_if == Some(IfPart::Condition) && earlier < later;
        self.guards(earlier, later)
            || (is_condition && is_in_its_branch(&self.steps[earlier + 1..=later]))
    }

    /// The same, and the line fails if `earlier` does, which an `if` does not.
    pub fn guards(&self, earlier: usize, later: usize) -> bool {
        let (guard, mut end) = (&self.steps[earlier], earlier);
        // In `(a && b) | tail && c`, the status that counts is the reader's.
        while let Some(reader) =
            self.steps[end].pipes_into.filter(|it| (end + 1..=later).contains(it))
        {
            if !self.steps[end].fails_pipe {
                return false;
            }
            end = reader;
        }
        let Some(rest @ [next, ..]) = self.steps.get(end + 1..=later) else { return false };
        // After `a || exit 1`, all the rest of the line depends on `a`.
        let exit = rest[..rest.len() - 1].iter().position(Step::exits_on_failure);
        let last = exit.map_or(later, |at| end + at);
        let chained = |step: &Step| matches!(step.joint, Joint::And | Joint::Pipe) || step.is_inner;
        !guard.nested
            && !guard.background
            && guard.joint != Joint::Or
            && (next.joint == Joint::And || exit == Some(0))
            && self.steps[earlier + 1..=last].iter().all(chained)
    }
}

/// What a host saw of a shell command that has returned.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommandOutput {
    /// Standard output and standard error together.
    pub text: String,
    /// A file in which the host kept all of the output; it outranks `text`.
    pub saved_to: Option<PathBuf>,
    /// The host left some of `text` out.
    pub cut: bool,
    /// How the line ended.
    pub ending: Ending,
}

/// How a shell command line ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// With this exit status.
    Exit(i32),
    /// It ended, and the host does not tell how.
    #[default]
    Unknown,
    /// It ended, and the host names no failure, which it does not do for every one.
    NoFailureShown,
    /// It runs on in the background.
    Background,
    /// The host stopped waiting for it.
    TimedOut,
    /// A person or a signal ended it.
    Interrupted,
}
