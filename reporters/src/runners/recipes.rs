//! The lines that a shell is given for a call of a script, or of a task of make or just.

use super::calls::Call;
use crate::discover::tasks::{Task, just, make, shell_script};
use crate::folder::{self, Folder};

/// A Makefile or a justfile.
pub struct Recipes {
    text: String,
    read: fn(&Folder) -> Vec<Task>,
}

/// The shell's input for this call, if it is of a script or a task. Each line of a recipe is its own.
pub fn scripts_of(call: &Call) -> Option<Vec<String>> {
    if call.selection.is_some() {
        return None;
    }
    if let Some(recipes) = Recipes::for_call(call) {
        return Some(recipes.lines_for(call));
    }
    let path = call.words.first().filter(|word| word.contains('/'))?;
    shell_script(path.as_ref()).map(|(_, text)| vec![text])
}

impl Recipes {
    /// The file that a call of make or just goes by, unless it names another.
    pub fn for_call(call: &Call) -> Option<Self> {
        let (names, read): (_, fn(&Folder) -> _) = match call.program() {
            _ if call.words.iter().any(|it| matches!(&**it, "-f" | "--file" | "--justfile")) => {
                None
            }
            "make" => Some((["GNUmakefile", "makefile", "Makefile"], make::tasks as _)),
            "just" => Some((["justfile", "Justfile", ".justfile"], just::tasks as _)),
            _ => None,
        }?;
        let text = names.iter().find_map(|name| folder::read(&call.dir.join(name)))?;
        Some(Self { text, read })
    }

    /// The first task that the call asks for, if there surely is none of that name.
    pub fn lacks<'c>(&self, call: &'c Call) -> Option<&'c String> {
        let name = call.words.get(1).filter(|it| !it.starts_with('-') && !it.contains('='))?;
        let may_define_it = |line: &str| {
            let first = line.split(' ').next().unwrap_or_default().trim_matches(['-', '?']);
            let head = line.split_once(':').map_or("", |(head, _)| head.trim_start_matches('@'));
            matches!(first, "include" | "import" | "mod")
                || first.starts_with(['%', '$'])
                || (!line.starts_with([' ', '\t']) && head.split_whitespace().any(|it| it == name))
        };
        (!self.text.lines().any(may_define_it) && !call.dir.join(name).exists()).then_some(name)
    }

    /// The lines of the tasks that the call asks for, after those of the tasks that they need.
    fn lines_for(&self, call: &Call) -> Vec<String> {
        let mut tasks = (self.read)(&Folder::open(&call.dir, ""));
        let is_wanted = |task: &&Task| match &call.words[1..] {
            [] => task.is_default,
            names => names.contains(&task.name),
        };
        let mut open: Vec<_> =
            tasks.iter().filter(is_wanted).map(|it| it.command.clone()).collect();
        let known: Vec<_> = tasks.iter().map(|task| task.command.clone()).collect();
        let start = if self.text.contains("pipefail") { "set -o pipefail; " } else { "" };
        let mut lines = Vec::new();
        while let Some(line) = open.pop() {
            match tasks.iter().position(|task| task.command == line) {
                Some(at) => open.extend(tasks.swap_remove(at).lines.into_iter().rev()),
                None if known.contains(&line) => {}
                None => lines.push(format!("{start}{line}")),
            }
        }
        lines
    }
}
