//! Whether the changes in a commit may need one that it leaves out, told from which file names which.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use greenlatch_evidence::git;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::globs::is_within;
use greenlatch_model::{RelPath, tooling};
use greenlatch_rules::{LeftOut, Tie, Touches, Version};
use greenlatch_syntax::references::{computed_loads, loads};

use crate::load_graph::{LoadGraph, MAX_READ};
use crate::workspace::Workspace;

/// No more files than this are looked into one by one.
const MAX_SINGLY: usize = 30;

pub fn of(
    workspace: &Workspace,
    touches: [&Touches; 2],
    held: &BTreeSet<RelPath>,
    left_out: &[LeftOut],
) -> Vec<Tie> {
    let (code, above_held) = Default::default();
    let texts =
        held.iter().filter(|path| workspace.checkout.kinds.is_compared(path)).take(MAX_READ);
    let held_texts = texts.filter_map(|it| Some((it, workspace.checkout.text(it)?))).collect();
    let graph = Graph { workspace, touches, held, held_texts, left_out, code, above_held };
    left_out.iter().enumerate().map(|(rank, file)| graph.tie(file, rank < MAX_SINGLY)).collect()
}

struct Graph<'a> {
    workspace: &'a Workspace,
    /// Of this turn, and of the earlier ones.
    touches: [&'a Touches; 2],
    held: &'a BTreeSet<RelPath>,
    held_texts: Vec<(&'a RelPath, String)>,
    left_out: &'a [LeftOut],
    /// The code that the commit has, changed or not; `None` if there is too much, and any two
    /// changes are then taken to meet somewhere.
    code: OnceCell<Option<LoadGraph>>,
    above_held: OnceCell<HashSet<RelPath>>,
}

impl Graph<'_> {
    fn tie(&self, file: &LeftOut, asks_git: bool) -> Tie {
        let (path, checkout) = (&file.path, &self.workspace.checkout);
        let (is_new, is_code) = (file.instead == Version::Absent, files::is_code(path));
        if checkout.kinds.is_product(path, true) && !files::is_snapshot(path) {
            return if self.holds_manifest_of(file) { Tie::Indirect } else { Tie::None };
        }
        if file.is_ignored && tooling::is_installed(path) {
            let has_patch = self.held.iter().any(|it| files::extension(it) == "patch");
            return if has_patch { Tie::None } else { Tie::Indirect };
        }
        let earlier = || git::content(&checkout.root, "HEAD", path).filter(|_| asks_git);
        let names_held = |text: &str| self.held.iter().any(|held| loads(path, text, held));
        let uses_held = is_code && checkout.text(path).is_some_and(|text| names_held(&text));
        let used_held =
            || is_code && earlier().is_some_and(|it| names_held(&String::from_utf8_lossy(&it)));
        let is_named =
            self.held_texts.iter().any(|(own, text)| *own != path && loads(own, text, path));
        let is_steering = checkout.kinds.is_runner_config(path)
            || files::is_snapshot(path)
            || matches!(
                files::name(path),
                "__init__.py" | "go.mod" | "requirements.txt" | "tsconfig.json"
            )
            || (is_code && tooling::is_setup(path))
            || (is_code && is_migration(path))
            || (path.ends_with(".d.ts")
                && (!is_new || self.was_written_by_hand(path))
                && self.held.iter().any(|it| files::extension(it).starts_with("ts")));
        if is_named || (!is_new && (self.held.contains(path) || uses_held || used_held())) {
            Tie::Direct
        } else if is_new && !is_steering && self.is_output(path) {
            Tie::None
        } else if is_steering || self.meets_held(file) {
            Tie::Indirect
        } else if is_code {
            let folder = Some(files::parent(path)).filter(|folder| !folder.is_empty());
            let is_beside = self.held.iter().any(|held| Some(files::parent(held)) == folder);
            let is_its_test = uses_held && checkout.kinds.of(path) == FileKind::Test;
            if !is_new || is_beside || is_its_test { Tie::Faint } else { Tie::None }
        } else {
            // Data is often found by listing its folder.
            let folder = files::name(files::parent(path));
            let lists = |(_, text): &(_, String)| !folder.is_empty() && text.contains(folder);
            let is_fixture = checkout.kinds.of(path) == FileKind::Test;
            if is_fixture || self.held_texts.iter().any(lists) { Tie::Faint } else { Tie::None }
        }
    }

    /// Whether the commit changes the manifest that a lock file follows. Checked installs, and Go's
    /// builds, fail where the two disagree. A project that has no lock file yet may want none.
    fn holds_manifest_of(&self, lock: &LeftOut) -> bool {
        let manifest = match files::name(&lock.path) {
            "go.sum" => "go.mod",
            _ if lock.instead == Version::Absent => return false,
            "Cargo.lock" => "Cargo.toml",
            "uv.lock" | "poetry.lock" | "pdm.lock" => "pyproject.toml",
            "Gemfile.lock" => "Gemfile",
            "composer.lock" => "composer.json",
            "package-lock.json" | "pnpm-lock.yaml" | "yarn.lock" | "bun.lock" => "package.json",
            _ => return false,
        };
        let is_it = |path: &RelPath| {
            files::name(path) == manifest && is_within(path, files::parent(&lock.path))
        };
        let checkout = &self.workspace.checkout;
        let may_need_it = |path: &RelPath| {
            let old = git::content(&checkout.root, "HEAD", path).unwrap_or_default();
            let (old, new) =
                (String::from_utf8_lossy(&old), checkout.text(path).unwrap_or_default());
            // For a push, the change is in a commit already.
            old == new || greenlatch_reporters::differ_in_what_is_locked(path, [&old, &new])
        };
        self.held.iter().any(|path| is_it(path) && may_need_it(path))
    }

    fn was_written_by_hand(&self, path: &str) -> bool {
        self.touches.iter().any(|it| it.last_wrote(path).is_some())
    }

    /// Whether a test run has left the file, other than as something to compare with later.
    fn is_output(&self, path: &str) -> bool {
        let in_a_run = |time| self.touches.iter().any(|it| it.test_runs.may_hold(time));
        !(files::is_code(path) || files::is_among_samples(path) || self.was_written_by_hand(path))
            && self.workspace.tree().modified(path).is_some_and(in_a_run)
    }

    /// Whether the file is data that somebody keeps, and no program's output.
    fn is_kept_data(&self, file: &LeftOut) -> bool {
        let path = &file.path;
        let is_committed_beside = |other: RelPath| {
            files::parent(&other) == files::parent(path)
                && files::extension(&other) == files::extension(path)
                && !self.left_out.iter().any(|it| it.path == other && it.instead == Version::Absent)
        };
        (!files::is_code(path) || path.ends_with(".sql"))
            && !files::is_named_as_scratch(path)
            && (self.workspace.checkout.kinds.of(path) == FileKind::Test
                || self.was_written_by_hand(path)
                || self.workspace.tree().paths().any(is_committed_beside))
    }

    /// Whether some file of the commit loads, in any number of steps, both this and a held one.
    fn meets_held(&self, file: &LeftOut) -> bool {
        let is_new = file.instead == Version::Absent;
        let Some(graph) = self.code() else { return !is_new && files::is_code(&file.path) };
        let is_looked_into = self.left_out.len() <= MAX_SINGLY;
        let ending = format!(".{}", files::extension(&file.path));
        let is_data = is_looked_into && self.is_kept_data(file);
        let computing = graph.code.iter().filter(|(path, text)| {
            (is_data
                && (names_folder_of(text, &file.path)
                    || (self.held.contains(path)
                        && quotes_stem_of(text, &file.path)
                        && text.contains(&ending))))
                || (is_looked_into && self.may_compute(path, text, &file.path))
        });
        let loaders: Vec<_> = computing.map(|(path, _)| path).chain([&file.path]).collect();
        // Most new files are scratch, and for a few a search is faster than the index.
        if is_new
            && loaders.len() == 1
            && is_looked_into
            && !graph.code.iter().any(|(path, text)| loads(path, text, &file.path))
        {
            return false;
        }
        let above_held = self.above_held.get_or_init(|| graph.above(self.held));
        !graph.above(loaders).is_disjoint(above_held)
    }

    /// Whether the text may load `target` under a name that it works out. That takes the name of
    /// its folder there, or its own name in a string of a held file.
    fn may_compute(&self, path: &str, text: &str, target: &str) -> bool {
        let folder = files::parent(target);
        let is_quoted = |(_, text): &(_, String)| quotes_stem_of(text, target);
        let is_in_its_folder = || {
            let is_entry = files::name(path).starts_with("__init__.")
                || files::name(path).starts_with("index.");
            is_entry && !folder.is_empty() && files::parent(path) == folder
        };
        files::is_code(target)
            && files::share_a_toolchain(&files::extension(path), &files::extension(target))
            && self.workspace.checkout.kinds.of(target) != FileKind::Test
            && computed_loads(text).any(|line| {
                line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
                    .any(|word| !word.is_empty() && word == files::name(folder))
                    || is_in_its_folder()
                    || self.held_texts.iter().any(is_quoted)
            })
    }

    fn code(&self) -> Option<&LoadGraph> {
        let read = || {
            let absent = self.left_out.iter().filter(|file| file.instead == Version::Absent);
            let absent: HashSet<_> = absent.map(|file| &file.path).collect();
            LoadGraph::of(self.workspace, |path| !absent.contains(path))
        };
        self.code.get_or_init(read).as_ref()
    }
}

/// Frameworks apply all that is numbered in such a folder, and no code names it.
fn is_migration(path: &str) -> bool {
    let is_outside = |part: &&str| !matches!(*part, "migrations" | "migrate" | "alembic");
    let mut inside = path.split('/').skip_while(is_outside).skip(1);
    inside.any(|part| part == "versions" || part.contains(|c: char| c.is_ascii_digit()))
}

/// Data is often found by listing its folder, or under a name that is worked out. That takes the
/// folder's name in a string, or that of the folder above where each case has its own.
fn names_folder_of(text: &str, target: &str) -> bool {
    let is_named = |folder: &str| {
        let is_whole = |(at, _): (usize, &str)| {
            let (before, rest) =
                (&text[..at], text[at + folder.len()..].lines().next().unwrap_or_default());
            let marks = ['"', '\'', '`', '/'];
            // A path that is spelled out to its end leads to no other file.
            let is_file = |part: &str| {
                part.rsplit_once('.').is_some_and(|(stem, _)| !stem.is_empty())
                    && part.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
            };
            // Words such as "data" and "config" are keys more often than folders.
            let (opening, closing) =
                (before.trim_end_matches(marks), rest.trim_start_matches(marks));
            let is_lookup = opening
                .strip_suffix('[')
                .is_some_and(|it| it.ends_with(|c: char| c.is_alphanumeric() || ")]_".contains(c)));
            let is_key = !rest.starts_with('/')
                && (is_lookup
                    || [".get(", "== ", "!= ", "case "].iter().any(|it| opening.ends_with(it))
                    || [":", " in "].iter().any(|it| closing.starts_with(it)));
            (before.ends_with("go:embed ")
                || (before.ends_with(marks) && rest.starts_with(marks) && !is_key))
                && !rest.split(marks).take(4).any(is_file)
        };
        !["", "src", "test", "tests"].contains(&folder) && text.match_indices(folder).any(is_whole)
    };
    files::parent(target).rsplit('/').take(2).any(is_named)
}

fn quotes_stem_of(text: &str, target: &str) -> bool {
    let stem = files::name(target).split('.').next().unwrap_or_default();
    !stem.is_empty()
        && ['"', '\''].iter().any(|quote| text.contains(&format!("{quote}{stem}{quote}")))
}
