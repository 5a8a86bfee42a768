//! The lines that a shell is given for a call of a script, or of a task of make or just.

use std::collections::BTreeMap;

use super::calls::Call;
use crate::folder;

/// A Makefile or a justfile.
#[derive(Default)]
pub struct Recipes {
    /// In the order of the file.
    tasks: Vec<Task>,
    variables: BTreeMap<String, String>,
    has_pipefail: bool,
    /// It may have tasks that are not written in it by name.
    is_open_ended: bool,
}

struct Task {
    names: Vec<String>,
    needs: Vec<String>,
    lines: Vec<String>,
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
    let text = folder::read(path.as_ref())?;
    let shebang = text.lines().next().filter(|line| line.starts_with("#!"));
    let is_shell = shebang.map_or(path.ends_with(".sh"), |line| line.contains("sh"));
    let stops = shebang.is_some_and(|line| line.contains(" -e"));
    is_shell.then(|| vec![format!("{}\n{text}", if stops { "set -e" } else { "" })])
}

impl Recipes {
    /// The file that a call of make or just goes by, unless it names another.
    pub fn for_call(call: &Call) -> Option<Self> {
        let names: &[&str] = match call.program() {
            _ if call.words.iter().any(|it| matches!(&**it, "-f" | "--file" | "--justfile")) => &[],
            "make" => &["GNUmakefile", "makefile", "Makefile"],
            "just" => &["justfile", "Justfile", ".justfile"],
            _ => &[],
        };
        names.iter().find_map(|name| folder::read(&call.dir.join(name))).map(|it| Self::parse(&it))
    }

    fn parse(text: &str) -> Self {
        let words = |text: &str| text.split_whitespace().map(String::from).collect::<Vec<_>>();
        let mut all = Self { has_pipefail: text.contains("pipefail"), ..Self::default() };
        all.variables.insert("MAKE".to_owned(), "make".to_owned());
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        for line in text.lines().filter(|it| !it.trim().is_empty() && !it.starts_with('#')) {
            if line.starts_with([' ', '\t']) {
                all.tasks.last_mut().into_iter().for_each(|it| it.lines.push(line.to_owned()));
                continue;
            }
            let first = line.split_whitespace().next().unwrap_or_default();
            let takes_in = matches!(first.trim_matches(['-', '?']), "include" | "import" | "mod");
            all.is_open_ended |= takes_in || first == "alias" || first.starts_with(['%', '$']);
            let assignment = line.split_once('=').map(|(name, value)| {
                (name.trim_start_matches("export ").trim_end_matches([':', '?', ' ', '\t']), value)
            });
            if let Some((name, value)) = assignment.filter(|it| !it.0.contains([' ', ':'])) {
                all.variables.insert(name.to_owned(), value.trim().trim_matches('"').to_owned());
            } else if let Some((names, rest)) = line.trim_start_matches('@').split_once(':') {
                let rest = rest.split('#').next().unwrap_or_default();
                let (needs, inline) = rest.split_once(';').unwrap_or((rest, ""));
                let lines = Vec::from_iter((!inline.is_empty()).then(|| inline.to_owned()));
                all.tasks.push(Task { names: words(names), needs: words(needs), lines });
            }
        }
        all
    }

    /// The first task that the call asks for, if there surely is none of that name.
    pub fn lacks<'c>(&self, call: &'c Call) -> Option<&'c String> {
        let is_there = |name: &String| {
            self.tasks.iter().any(|task| task.names.contains(name)) || call.dir.join(name).exists()
        };
        let first = call.words.get(1).filter(|it| !it.starts_with('-') && !it.contains('='));
        first.filter(|name| !self.is_open_ended && !is_there(name))
    }

    /// The lines of the tasks that the call asks for, and of those that they need.
    fn lines_for(&self, call: &Call) -> Vec<String> {
        let mut wanted: Vec<_> = call.words[1..].iter().collect();
        if wanted.is_empty() {
            wanted
                .extend(self.tasks.iter().flat_map(|it| &it.names).find(|it| !it.starts_with('.')));
        }
        let (mut lines, mut done) = (Vec::new(), 0);
        while let Some(&name) = wanted.get(done) {
            for task in self.tasks.iter().filter(|task| task.names.contains(name)) {
                let new: Vec<_> = task.needs.iter().filter(|it| !wanted.contains(it)).collect();
                wanted.extend(new);
                lines.extend(task.lines.iter().map(|line| self.script(line)));
            }
            done += 1;
        }
        lines
    }

    fn script(&self, line: &str) -> String {
        let mut line = line.trim_start_matches([' ', '\t', '@']).to_owned();
        for (name, value) in &self.variables {
            for spelling in ["$(#)", "${#}", "{{#}}", "{{ # }}"]
                .iter()
                .filter(|_| line.contains(name))
                .collect::<Vec<_>>()
            {
                line = line.replace(&spelling.replace('#', name), value);
            }
        }
        match line.strip_prefix('-') {
            Some(ignored) => format!("{} || true", ignored.trim_start_matches('@')),
            None if self.has_pipefail => format!("set -o pipefail; {line}"),
            None => line,
        }
    }
}
