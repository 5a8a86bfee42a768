//! Whether the changes in a commit may need one that it leaves out, told from which file names which.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use greenlatch_evidence::git;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::{RelPath, tooling};
use greenlatch_rules::{LeftOut, Tie, Version};
use greenlatch_syntax::references::{loads, names_in, names_of};

use crate::workspace::Workspace;

/// In a project with more code files, any two changes are taken to meet somewhere.
const MAX_READ: usize = 5000;
/// No more files than this are looked into one by one.
const MAX_SINGLY: usize = 30;

pub fn of(workspace: &Workspace, held: &BTreeSet<RelPath>, left_out: &[LeftOut]) -> Vec<Tie> {
    let (code, naming, above_held) = Default::default();
    let texts =
        held.iter().filter(|path| workspace.checkout.kinds.is_compared(path)).take(MAX_READ);
    let held_texts = texts.filter_map(|it| Some((it, workspace.checkout.text(it)?))).collect();
    let graph = Graph { workspace, held, held_texts, left_out, code, naming, above_held };
    left_out.iter().enumerate().map(|(rank, file)| graph.tie(file, rank < MAX_SINGLY)).collect()
}

struct Graph<'a> {
    workspace: &'a Workspace,
    held: &'a BTreeSet<RelPath>,
    held_texts: Vec<(&'a RelPath, String)>,
    left_out: &'a [LeftOut],
    /// The code that the commit has, changed or not; `None` if there is too much.
    code: OnceCell<Option<Vec<(RelPath, String)>>>,
    /// For each name, the places in `code` of the files that use it.
    naming: OnceCell<HashMap<String, Vec<usize>>>,
    above_held: OnceCell<HashSet<RelPath>>,
}

impl Graph<'_> {
    fn tie(&self, file: &LeftOut, asks_git: bool) -> Tie {
        let (path, checkout) = (&file.path, &self.workspace.checkout);
        let (is_new, is_code) = (file.instead == Version::Absent, files::is_code(path));
        if checkout.kinds.is_product(path, true) && !files::is_snapshot(path) {
            return Tie::None;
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
            || (is_code && tooling::is_setup(path));
        if is_named || (!is_new && (self.held.contains(path) || uses_held || used_held())) {
            Tie::Direct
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

    /// Whether some file of the commit loads, in any number of steps, both this and a held one.
    fn meets_held(&self, file: &LeftOut) -> bool {
        let is_new = file.instead == Version::Absent;
        let Some(code) = self.code() else { return !is_new && files::is_code(&file.path) };
        // Most new files are scratch, and for a few a search is faster than the index.
        if is_new
            && self.left_out.len() <= MAX_SINGLY
            && !code.iter().any(|(path, text)| loads(path, text, &file.path))
        {
            return false;
        }
        let above_held = self.above_held.get_or_init(|| self.above(code, self.held.iter()));
        !self.above(code, [&file.path].into_iter()).is_disjoint(above_held)
    }

    fn code(&self) -> Option<&[(RelPath, String)]> {
        let read = || {
            let absent = self.left_out.iter().filter(|file| file.instead == Version::Absent);
            let absent: HashSet<_> = absent.map(|file| &file.path).collect();
            let is_there = |path: &RelPath| files::is_code(path) && !absent.contains(path);
            let paths: Vec<_> = self.workspace.tree().paths().filter(is_there).collect();
            let with_text =
                |path: RelPath| self.workspace.checkout.text(&path).map(|it| (path, it));
            (paths.len() <= MAX_READ).then(|| paths.into_iter().filter_map(with_text).collect())
        };
        self.code.get_or_init(read).as_deref()
    }

    /// These files, and all that load one of them.
    fn above<'p>(
        &self,
        code: &'p [(RelPath, String)],
        paths: impl Iterator<Item = &'p RelPath>,
    ) -> HashSet<RelPath> {
        let naming = self.naming.get_or_init(|| {
            let mut naming = HashMap::<_, Vec<_>>::new();
            for (place, (path, text)) in code.iter().enumerate() {
                names_in(path, text)
                    .into_iter()
                    .for_each(|it| naming.entry(it).or_default().push(place));
            }
            naming
        });
        let (mut found, mut pending) = (HashSet::new(), paths.collect::<Vec<_>>());
        while let Some(path) = pending.pop() {
            if found.insert(path.clone()) {
                let users = names_of(path).into_iter().filter_map(|name| naming.get(&name));
                pending.extend(users.flatten().map(|place| &code[*place].0));
            }
        }
        found
    }
}
