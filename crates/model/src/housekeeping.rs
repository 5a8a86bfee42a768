//! Housekeeping files: what a repository holds for its CI service, its bots, editors and git itself.
//! They are scanned like any other, since an edit of one can switch tests off. But they are inputs
//! only of the suites that read them.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::Arc;

use crate::config::Suite;
use crate::files::{self, FileKind, FileKinds};
use crate::globs::Globs;

/// Where release notes wait to be gathered.
const NOTES: &[&str] =
    &["releasenotes", "changelog.d", "newsfragments", ".changes", ".changelog", "reno.yaml"];

/// Each group's files and folders, and the tools that read them. A last `*` stands for any ending.
#[rustfmt::skip]
const GROUPS: &[(&[&str], &[&str])] = &[
    (
        &[
            ".github", ".gitlab", ".gitea", ".forgejo", ".circleci", ".buildkite", ".woodpecker*",
            ".gitlab-ci.yml", ".travis.yml", ".cirrus.yml", ".drone.yml", ".appveyor.yml",
            "appveyor.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml", "Jenkinsfile",
        ],
        &["actionlint", "zizmor", "action-validator", "act"],
    ),
    (
        &[
            "CODEOWNERS", "OWNERS", "MAINTAINERS", "CITATION.cff", "FUNDING.*", "funding.json",
            ".mailmap", ".git-blame-ignore-revs", ".gitattributes", ".gitmodules",
            ".all-contributorsrc", "renovate.json*", ".renovaterc*", ".mergify.yml",
            ".coderabbit.y*", ".deepsource.toml", ".codeclimate.yml", "codecov.y*", ".codecov.y*",
            ".coveralls.yml", "sonar-project.properties", ".releaserc*", ".release-it.json",
            "release-please-config.json", ".release-please-manifest.json", ".changeset",
            ".readthedocs.y*", "readthedocs.y*", ".devcontainer*", ".gitpod.*", ".zed", ".helix",
            ".dir-locals.el", ".cursorrules", ".cursorignore", ".mcp.json", ".husky",
            ".lintstagedrc*", ".commitlintrc*", "commitlint.config.*", ".pre-commit-config.y*",
            "lefthook.y*", ".lefthook.y*", ".prettierrc*", "prettier.config.*", ".prettierignore",
            ".yamllint*", "cspell.json*", "cspell.y*", "cspell.config.*",
            ".cspell.*", ".codespellrc", "typos.toml", "_typos.toml",
            ".typos.toml", ".yamlfmt*", ".codacy.y*", ".bumpversion.*",
        ],
        &[],
    ),
    (
        &[".editorconfig"],
        &["dotnet", "gradle", "gradlew", "mvn", "mvnw", "ktlint", "shfmt", "stylua", "xo", "eslint"],
    ),
    (
        &[".gitignore"],
        &[
            "git", "ruff", "black", "isort", "mypy", "eslint", "oxlint", "xo", "standard", "knip",
            "deno", "rg",
        ],
    ),
    (&[".markdownlint*"], &["markdownlint", "markdownlint-cli", "markdownlint-cli2"]),
    (
        NOTES,
        &["reno", "towncrier", "scriv", "changie", "sphinx-build"],
    ),
    (&[".dockerignore"], &["docker", "docker-compose", "podman"]),
    (&[".npmignore"], &["pack", "publint", "attw"]),
    (&[".golangci.*"], &["golangci-lint"]),
    (&["mkdocs.y*"], &["mkdocs"]),
    (&[".goreleaser.y*"], &["goreleaser"]),
];

/// Tools that look at files of every kind.
#[rustfmt::skip]
const READ_ALL: &[&str] = &[
    "prettier", "biome", "dprint", "oxfmt", "pre-commit", "prek", "lefthook", "lint-staged", "trunk",
    "treefmt", "yamllint", "yamlfmt", "check-jsonschema", "editorconfig-checker", "ec", "eclint",
    "codespell", "typos", "cspell", "reuse", "gitleaks", ANY_LINTER,
];

/// Stands among a command's words for a linter that is not known.
pub const ANY_LINTER: &str = "(a linter)";

/// What the paths of files can't tell.
pub trait Surroundings: Debug + Send + Sync {
    /// The words of all that the suite's command starts, with paths cut into their parts.
    fn words_of(&self, suite: &Suite) -> Arc<BTreeSet<String>>;
    /// Whether the file is an empty stand-in, which a sandbox has left to keep its name from use.
    fn is_stub(&self, path: &str) -> bool;
}

/// The first characters of the housekeeping files' names, for a quick search of a text.
pub fn signs() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().flat_map(|(names, _)| *names).map(|name| name.trim_end_matches('*'))
}

/// The tools that read the housekeeping file or folder of this name; `None` if it is none.
fn readers(name: &str) -> Option<&'static [&'static str]> {
    let fits = |own: &&str| own.strip_suffix('*').map_or(*own == name, |it| name.starts_with(it));
    GROUPS.iter().find(|(names, _)| names.iter().any(fits)).map(|(_, readers)| *readers)
}

/// The key for the housekeeping files that a path with these parts names: `.github/workflows`.
pub fn key_in(parts: &[&str]) -> Option<String> {
    let at = parts.iter().position(|part| readers(part).is_some())?;
    let is_spelt_out = |part: &&&str| !part.contains(['*', '{', '}', '$', '%']);
    let known = parts[at..].iter().take(2).take_while(is_spelt_out);
    Some(known.copied().collect::<Vec<_>>().join("/"))
}

/// The inputs of one suite, among the files that are not inert.
pub struct Inputs<'a> {
    suite: &'a Suite,
    kinds: &'a FileKinds,
    globs: Globs,
}

impl FileKinds {
    /// Tells the inputs of a suite.
    pub fn inputs_of<'a>(&'a self, suite: &'a Suite) -> Inputs<'a> {
        Inputs { suite, kinds: self, globs: Globs::new(&suite.paths) }
    }
}

impl Inputs<'_> {
    /// Whether the file is one.
    pub fn admits(&self, path: &str) -> bool {
        self.globs.admits(path) && !self.is_unread(path)
    }

    /// Whether all files in this folder are, given with a closing `/` unless it is the root.
    pub fn hold_all_in(&self, folder: &str) -> bool {
        let may_keep_house = |(_, rest): (_, &str)| {
            let top = rest.split('/').next().unwrap_or_default();
            top.is_empty() || top.starts_with('.') || NOTES.contains(&top)
        };
        self.globs.is_everything() && !self.seen_from_tops(folder).any(may_keep_house)
    }

    /// Housekeeping is done at the root and in the suite's folder. Further down, such files are
    /// often a fixture's or a template's.
    fn seen_from_tops<'p>(&self, path: &'p str) -> impl Iterator<Item = (&'p str, &'p str)> {
        let inside = path.strip_prefix(&self.suite.dir).filter(|rest| rest.starts_with('/'));
        let starts = [Some(0), inside.map(|rest| path.len() - rest.len() + 1)];
        starts.into_iter().flatten().map(|start| path.split_at(start))
    }

    fn is_unread(&self, path: &str) -> bool {
        let Some(surroundings) = self.kinds.surroundings() else { return false };
        let is_unread = |(top, rest): (&str, &str)| {
            let (name, is_in_folder) =
                rest.split_once('/').map_or((rest, false), |it| (it.0, true));
            let Some(readers) = readers(name) else {
                return !is_in_folder && name.starts_with('.') && surroundings.is_stub(path);
            };
            let is_started = || {
                let words = surroundings.words_of(self.suite);
                readers.iter().chain(READ_ALL).chain([&name]).any(|word| words.contains(*word))
            };
            !(self.is_singled_out(top, path) || self.serves_the_tests(rest) || is_started())
        };
        // With no command, the content stands for whatever may be run on it.
        !self.suite.command.is_empty() && self.seen_from_tops(path).any(is_unread)
    }

    /// Whether the user's globs take the file in by its name or kind, and not with all around it.
    fn is_singled_out(&self, top: &str, path: &str) -> bool {
        self.kinds.takes_back(path) || !self.globs.admits(&format!("{top}any"))
    }

    fn serves_the_tests(&self, path: &str) -> bool {
        let parts: Vec<_> = path.split('/').collect();
        // A workflow's scripts and actions may have tests beside them.
        let is_program = parts.len() > 1
            && !matches!(parts[0], ".devcontainer" | ".husky")
            && (files::is_code(path)
                || matches!(parts[1], "scripts" | "actions")
                || self.kinds.is_runner_config(path));
        let is_named = |parts: &[&str]| self.kinds.is_named_by_code(&parts.join("/"));
        // An app may have this name too, and then lacks reno's layout.
        let is_app = matches!(parts[..], ["releasenotes", below, ..] if !["notes", "source", "config.yaml"].contains(&below));
        is_program
            || is_app
            || self.kinds.of(path) == FileKind::Test
            || (1..=parts.len().min(2)).any(|length| is_named(&parts[..length]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug)]
    struct AsTyped;

    impl Surroundings for AsTyped {
        fn words_of(&self, suite: &Suite) -> Arc<BTreeSet<String>> {
            Arc::new(suite.command.split([' ', '/']).map(String::from).collect())
        }

        fn is_stub(&self, path: &str) -> bool {
            path == ".bashrc"
        }
    }

    #[test]
    fn a_suite_has_the_housekeeping_files_that_it_reads() {
        const WORKFLOW: &str = ".github/workflows/ci.yml";
        let kinds = FileKinds::default().with_surroundings(Arc::new(AsTyped));
        for (command, dir, paths, path, is_input) in [
            ("pytest", ".", "**", WORKFLOW, false),
            ("pytest", ".", "**", ".prettierrc.json", false),
            ("pytest", ".", "**", ".bashrc", false),
            ("pytest", ".", "**", ".env", true),
            ("pytest", ".", "**", "cspell.py", true),
            ("pytest", ".", "**", "template/.gitignore", true),
            ("pytest", ".", "**", ".github/scripts/labels.json", true),
            ("pytest", ".", "**", ".github/release.py", true),
            ("pytest", ".", "**", "releasenotes/notes/a.yaml", false),
            ("pytest", ".", "**", "releasenotes/templates/a.html", true),
            ("jest", "web", "web/**", "web/.gitignore", false),
            ("pytest", ".", ".github/**", WORKFLOW, true),
            ("lint-all", ".", "*.yml", WORKFLOW, true),
            ("actionlint", ".", "**", WORKFLOW, true),
            ("actionlint", ".", "**", ".editorconfig", false),
            ("validate .github/workflows", ".", "**", WORKFLOW, true),
            ("prettier --check .", ".", "**", ".editorconfig", true),
            ("ruff check .", ".", "**", ".gitignore", true),
            ("ruff check .", ".", "**", WORKFLOW, false),
        ] {
            let (dir, paths) = (dir.to_owned(), vec![paths.to_owned()]);
            let suite = Suite { dir, paths, ..Suite::new("", command) };
            assert_eq!(kinds.inputs_of(&suite).admits(path), is_input, "{path} for `{command}`");
        }
    }
}
