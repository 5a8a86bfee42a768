//! The test commands that a project tells its contributors and agents to run.

use crate::folder::Folder;

const MAX_COMMANDS: usize = 40;
const MAX_WORDS: usize = 8;

/// The short lines and code spans in the folder's guides that may be test commands.
pub fn commands(folder: &Folder) -> Vec<String> {
    const GUIDES: [&str; 6] =
        ["agents", "claude", "contributing", "development", "readme", "testing"];
    let is_guide = |name: &str| GUIDES.iter().any(|it| name.to_lowercase().starts_with(it));
    let beside = [".github", "docs"].into_iter().filter(|name| folder.has(name));
    let text: String = beside.map(|name| folder.child(name).read_all(is_guide)).collect();
    let text = folder.read_all(is_guide) + &text;
    let spans = text.lines().flat_map(|line| match line.contains('`') {
        true => {
            // "Our tests use `pytest`" names a tool, and no command.
            let tells_to_run = line.to_lowercase().contains("run");
            let spans = line.split('`').skip(1).step_by(2).chain(line.split("``").skip(1));
            spans.filter(|span| tells_to_run || span.contains(' ')).collect()
        }
        false => vec![line],
    });
    let is_command = |text: &&str| {
        text.starts_with(|c: char| c.is_ascii_lowercase() || c == '.')
            && (text.contains("test") || text.contains("spec"))
            && text.split(' ').count() <= MAX_WORDS
    };
    let bare = spans.map(|it| it.split(" #").next().unwrap_or(it).trim().trim_start_matches("$ "));
    bare.filter(is_command).take(MAX_COMMANDS).map(String::from).collect()
}
