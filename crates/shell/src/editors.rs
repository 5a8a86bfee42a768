//! Programs of unknown effect that are evidently run to change code.

use greenlatch_model::command::{Action, Step, program_name};
use greenlatch_model::files;

use crate::launchers;

const FIXING: [&str; 5] = ["--fix", "--fix-only", "--unsafe-fixes", "--autocorrect", "--in-place"];
const INTERPRETERS: [&str; 4] = ["python", "node", "ruby", "php"];
const WRITING: [&str; 4] = [".write(", "write_text(", "writeFile", "file_put_contents("];

/// Whether a step of this line is a linter told to fix, or a script in the line that writes and
/// names a file of code.
pub fn edits_code(step: &Step, line: &str) -> bool {
    let words = launchers::innermost(&step.words);
    let program = words.first().map_or("", |word| program_name(word));
    let is_inline_script = INTERPRETERS.iter().any(|name| program.starts_with(name))
        && launchers::interpreted(words).is_none();
    let mut strings = line.split(['"', '\'', '`']).filter(|it| !it.contains(char::is_whitespace));
    let writes_code = is_inline_script
        && WRITING.iter().any(|call| line.contains(call))
        && strings.any(files::is_code);
    step.action == Action::Unknown
        && (writes_code || words.iter().any(|word| FIXING.contains(&word.as_str())))
}
