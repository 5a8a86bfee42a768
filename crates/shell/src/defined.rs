//! What a line spells out in one step and runs in a later one. A commit may lie in either.

use std::collections::BTreeMap;
use std::path::PathBuf;

use greenlatch_model::command::{Joint, Step};

use crate::{launchers, locate};

#[derive(Default)]
pub(crate) struct Defined {
    /// What the last step printed, if that commits or pushes.
    printed: Option<String>,
    /// The files that were given such a text.
    scripts: BTreeMap<PathBuf, String>,
    /// The functions that only hand their arguments to git, with the words before those.
    functions: BTreeMap<String, Vec<String>>,
}

impl Defined {
    /// `input` is the step's here-document.
    pub fn note_output(&mut self, step: &Step, input: Option<String>) {
        let text = match step.program() {
            "cat" | "tee" => input,
            "echo" | "printf" => Some(step.words[1..].join(" ").replace("\\n", "\n")),
            _ => None,
        };
        self.printed = text.filter(|it| launchers::speaks_of_storing(it));
        if let Some(text) = &self.printed {
            self.scripts.extend(step.writes.iter().map(|path| (path.clone(), text.clone())));
        }
    }

    pub fn note_function(&mut self, name: &str, body: &[Step]) {
        if let [step] = body
            && let [words @ .., last] = &step.words[..]
            && step.program() == "git"
            && last == "$@"
        {
            self.functions.insert(name.to_owned(), words.to_vec());
        }
    }

    /// Puts git's words in the place of such a function's name.
    pub fn unwrap(&self, step: &mut Step) {
        if let Some(words) = step.words.first().and_then(|name| self.functions.get(name)) {
            step.words.splice(..1, words.iter().cloned());
        }
    }

    /// The text that the step runs as a shell script. Each is given once, as it may call itself.
    pub fn script_of(&mut self, step: &Step) -> Option<String> {
        let piped = self.printed.take().filter(|_| step.joint == Joint::Pipe);
        let file = match step.program() {
            "source" | "." => step.words.get(1)?.clone(),
            name if launchers::SHELLS.contains(&name) => {
                match launchers::interpreted(&step.words) {
                    Some(words) => words.into_iter().next()?,
                    None => return piped,
                }
            }
            _ => step.words.first().filter(|it| it.contains('/'))?.clone(),
        };
        self.scripts.remove(&locate(step.dir.as_deref(), &file)?)
    }
}
