//! What a shell carries from one command to the next, and a subshell changes only for itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use greenlatch_model::command::{Joint, Step};
use greenlatch_model::slashed;

use crate::words::Word;
use crate::{has_option, locate, operands};

/// Stands among a step's variables for those that a file of the project has set.
pub const ENV_FILE: &str = "ENV_FILE";

#[derive(Clone, Default)]
pub(crate) struct Shell {
    pub dir: Option<PathBuf>,
    pub variables: BTreeMap<String, String>,
    pub exported: Vec<(String, String)>,
    /// It has run nothing yet, so its next command runs if any of it does.
    pub is_fresh: bool,
    /// `set -o pipefail` surely holds.
    pub has_pipefail: bool,
    exports_all: bool,
    certainty: Certainty,
    has_just_moved: bool,
}

/// Whether the shell is really in its folder.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Certainty {
    #[default]
    Sure,
    /// The `cd` came after `&&`, so it holds for the rest of that chain.
    WithinChain,
    Unsure,
}

impl Shell {
    /// The shell that a step starts.
    pub fn starting_as(step: &Step) -> Self {
        let certainty = if step.unsure_dir { Certainty::Unsure } else { Certainty::Sure };
        let (dir, exported) = (step.dir.clone(), step.env.clone());
        Self { dir, exported, certainty, is_fresh: true, ..Self::default() }
    }

    pub fn assign(&mut self, name: String, value: Word, exports: bool, is_conditional: bool) {
        let was_exported =
            self.exported.iter().any(|(own, _)| *own == name) || std::env::var_os(&name).is_some();
        if exports || self.exports_all || was_exported {
            self.exported.push((name.clone(), value.text.clone()));
        }
        // An exit status is unknown, but it is only ever a number.
        let is_status = matches!(value.text.as_str(), "$?" | "${PIPESTATUS[0]}");
        if (value.dynamic && !is_status) || is_conditional {
            self.variables.remove(&name);
        } else {
            self.variables.insert(name, value.text);
        }
    }

    /// About how many bytes a copy takes.
    pub fn size(&self) -> usize {
        const PER_ENTRY: usize = 100;
        let entries = self.variables.iter().chain(self.exported.iter().map(|(a, b)| (a, b)));
        let entries = entries.map(|(name, value)| name.len() + value.len() + PER_ENTRY);
        entries.sum::<usize>() + self.dir.as_ref().map_or(0, |dir| dir.as_os_str().len())
    }

    pub fn export(&mut self, name: &str) {
        let value = self.variables.get(name).cloned().unwrap_or_else(|| format!("${name}"));
        self.exported.push((name.to_owned(), value));
    }

    /// A variable that the session has is then empty.
    pub fn unset(&mut self, name: &str, is_conditional: bool) {
        self.variables.remove(name);
        self.exported.retain(|(own, _)| is_conditional || own != name);
        self.exported.extend(std::env::var_os(name).map(|_| (name.to_owned(), String::new())));
    }

    /// Whether a step that is joined on in this way may run somewhere else.
    pub fn is_unsure_after(&self, joint: Joint) -> bool {
        match (self.certainty, joint) {
            (_, Joint::Pipe) if self.has_just_moved => true,
            (Certainty::WithinChain, Joint::Then | Joint::Or) | (Certainty::Unsure, _) => true,
            _ => false,
        }
    }

    /// Takes in what a step does to the shell.
    pub fn follow(&mut self, step: &Step) {
        let is_first = std::mem::take(&mut self.is_fresh);
        let arguments = step.words.get(1..).unwrap_or_default();
        if step.unsure_dir {
            self.certainty = Certainty::Unsure;
        }
        self.exports_all |= step.program() == "set"
            && (has_option(arguments, &['a'], "") || arguments.iter().any(|it| it == "allexport"));
        let pipefail = arguments.windows(2).rfind(|pair| pair[1] == "pipefail");
        if let Some(pair) = pipefail.filter(|_| step.program() == "set") {
            self.has_pipefail = pair[0].starts_with('-') && !step.nested;
        }
        if matches!(step.program(), "read" | "printf" | "mapfile") {
            arguments.iter().for_each(|name| drop(self.variables.remove(name)));
        }
        // Activating an environment, or a tool from the home folder, sets only what is harmless.
        if let ("source" | ".", [file, ..]) = (step.program(), arguments)
            && !file.contains("activate")
            && !file.starts_with(['~', '$'])
            && let Some((dir, path)) = step.dir.as_deref().zip(locate(step.dir.as_deref(), file))
            && let Ok(inside) = path.strip_prefix(dir)
        {
            self.exported.push((ENV_FILE.to_owned(), slashed(inside)));
        }
        self.has_just_moved = matches!(step.program(), "cd" | "pushd" | "popd");
        if !self.has_just_moved {
            return;
        }
        let target = match operands(arguments, &[])[..] {
            [folder] if !step.dynamic && step.program() != "popd" => Some(folder),
            _ => None,
        };
        self.dir = target.and_then(|folder| locate(step.dir.as_deref(), folder));
        self.certainty = match step.joint {
            _ if step.unsure_dir && !target.is_some_and(|to| Path::new(to).has_root()) => {
                Certainty::Unsure
            }
            _ if is_first && !step.nested => Certainty::Sure,
            Joint::Then if !step.nested => Certainty::Sure,
            Joint::And if !step.nested => Certainty::WithinChain,
            _ => Certainty::Unsure,
        };
    }
}
