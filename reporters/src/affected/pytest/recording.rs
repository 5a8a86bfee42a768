//! Has a full run of pytest traced, and gathers what its processes wrote down.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use greenlatch_model::affected::Trace;
use greenlatch_model::config::StopNeeds;
use greenlatch_model::run::Scope;

use crate::Project;
use crate::affected::Selector;
use crate::project::Plan;
use crate::reach::Imports;
use crate::runners::calls::quoted;

const TRACER: [(&str, &str); 4] = [
    ("greenlatch_children.py", include_str!("greenlatch_children.py")),
    ("greenlatch_graph.py", include_str!("greenlatch_graph.py")),
    ("greenlatch_probes.py", include_str!("greenlatch_probes.py")),
    // By this name, Python's warnings pass over its frames as they do over importlib's own.
    ("greenlatch_importlib_bootstrap.py", include_str!("tracer.py")),
];

/// The folder in which a run's processes leave their traces.
pub struct Tracer(PathBuf);

impl Tracer {
    /// Puts the tracer beside our `sitecustomize`, if this is a full run of a suite that wants it.
    pub fn ask(project: Project, plan: &Plan, scratch: &Path) -> Option<Self> {
        let [planned] = &plan.runs[..] else { return None };
        let suite = planned.suite.filter(|suite| suite.stop_needs == StopNeeds::Affected)?;
        (planned.scope == Scope::Full && Selector::of(project, suite).ok()?.needs_trace())
            .then_some(())?;
        let folder = Imports::folder(scratch);
        fs::create_dir_all(&folder).ok()?;
        TRACER.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text)).ok()?;
        Some(Self(folder))
    }

    /// A shell line whose own `PYTHONPATH` keeps our folder.
    pub fn kept_in(&self, line: &str) -> String {
        let ours = format!("PYTHONPATH={}:", quoted([&*self.0.to_string_lossy()]));
        let word = |word: &str| match word.strip_prefix("PYTHONPATH=") {
            Some(theirs) if !theirs.is_empty() && cfg!(unix) => format!("{ours}{theirs}"),
            _ => word.to_owned(),
        };
        line.split(' ').map(word).collect::<Vec<_>>().join(" ")
    }

    /// The traces of all processes as one; `None` if one is missing.
    pub fn read(&self) -> Option<Trace> {
        let files = fs::read_dir(&self.0).ok()?.flatten().map(|entry| entry.path());
        let (mut nodes, mut uses) = (Vec::new(), Vec::<BTreeSet<usize>>::new());
        let mut known = HashMap::new();
        for file in files.filter(|file| file.extension().is_some_and(|it| it == "trace")) {
            let part: Trace = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
            let position = |name: String| {
                *known.entry(name).or_insert_with_key(|name| {
                    nodes.push(name.clone());
                    nodes.len() - 1
                })
            };
            let at: Vec<_> = part.nodes.into_iter().map(position).collect();
            uses.resize_with(nodes.len(), BTreeSet::new);
            for (user, used) in at.iter().zip(part.uses) {
                uses[*user].extend(used.iter().filter_map(|one| at.get(*one)));
            }
        }
        // A test outside the checkout has no name to be run by.
        let is_whole = nodes.iter().any(|it| it.starts_with("ran ")) && !known.contains_key("ran ");
        is_whole.then(|| Trace { nodes, uses: uses.into_iter().map(Vec::from_iter).collect() })
    }
}
