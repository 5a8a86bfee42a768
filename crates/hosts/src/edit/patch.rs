//! The `*** Begin Patch` format of the `apply_patch` tool.

use greenlatch_model::event::{EditOperation, FileEdit};
use greenlatch_model::text::without_bom;

use super::{line_ending, straighten};

/// Ways to compare a hunk's line with the file's, the strictest first.
const COMPARISONS: [fn(&str, &str) -> bool; 3] = [
    |a, b| a == b,
    |a, b| a.trim_end() == b.trim_end(),
    |a, b| a.trim().chars().map(straighten).eq(b.trim().chars().map(straighten)),
];

/// Each file's share of a patch.
pub fn files(patch: &str) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = Vec::new();
    for line in patch.lines().take_while(|line| line.trim_end() != "*** End Patch") {
        let header = line.strip_prefix("*** ").and_then(|rest| rest.split_once(':'));
        let edit =
            |path: &str, operation| FileEdit { path: path.trim().into(), move_to: None, operation };
        match (header, edits.last_mut()) {
            (Some(("Add File", path)), _) => {
                edits.push(edit(path, EditOperation::Write(String::new())));
            }
            (Some(("Update File", path)), _) => {
                edits.push(edit(path, EditOperation::Patch(String::new())));
            }
            (Some(("Delete File", path)), _) => edits.push(edit(path, EditOperation::Delete)),
            (Some(("Move to", path)), Some(last)) => last.move_to = Some(path.trim().into()),
            (_, Some(FileEdit { operation: EditOperation::Write(content), .. })) => {
                content.extend(line.strip_prefix('+').into_iter().flat_map(|added| [added, "\n"]));
            }
            (_, Some(FileEdit { operation: EditOperation::Patch(hunks), .. })) => {
                hunks.extend([line, "\n"]);
            }
            _ => {}
        }
    }
    edits
}

#[derive(Default)]
struct Hunk<'a> {
    /// The text after `@@`: a line that comes somewhere before the hunk.
    anchor: &'a str,
    /// Each line's mark, and its text.
    lines: Vec<(char, &'a str)>,
    at_end: bool,
}

/// `content` after the hunks of an update; `None` if one of them does not fit.
pub fn apply(content: &str, hunks: &str) -> Option<String> {
    let body = without_bom(content);
    let lines: Vec<_> = body.lines().collect();
    let (mut result, mut appended) = (Vec::with_capacity(lines.len()), Vec::new());
    let (mut copied, mut from) = (0, 0);
    for mut hunk in parse(hunks)? {
        if !hunk.anchor.is_empty() {
            from = find(&lines, &[hunk.anchor], from)? + 1;
        }
        if hunk.lines.iter().all(|(mark, _)| *mark == '+') {
            appended.extend(hunk.lines.iter().map(|(_, text)| *text));
            continue;
        }
        let start = hunk.locate(&lines, from).or_else(|| {
            // A blank line at a hunk's end may only set it off from the next.
            hunk.lines.pop_if(|line| *line == (' ', ""))?;
            hunk.locate(&lines, from)
        })?;
        result.extend(&lines[copied..start]);
        copied = start;
        for (mark, text) in hunk.lines {
            match mark {
                '+' => result.push(text),
                ' ' => result.push(lines[copied]),
                _ => {}
            }
            copied += usize::from(mark != '+');
        }
        from = copied;
    }
    result.extend(lines[copied..].iter().chain(&appended));
    let bom = &content[..content.len() - body.len()];
    let ending = line_ending(content);
    Some([bom].into_iter().chain(result.into_iter().flat_map(|line| [line, ending])).collect())
}

impl Hunk<'_> {
    fn locate(&self, lines: &[&str], from: usize) -> Option<usize> {
        let old = self.lines.iter().filter(|(mark, _)| *mark != '+');
        let old: Vec<_> = old.map(|(_, text)| *text).collect();
        let end = self.at_end.then(|| lines.len().saturating_sub(old.len()).max(from));
        end.and_then(|end| find(lines, &old, end)).or_else(|| find(lines, &old, from))
    }
}

fn parse(text: &str) -> Option<Vec<Hunk<'_>>> {
    let mut hunks = vec![Hunk::default()];
    for line in text.lines() {
        if let Some(anchor) = line.strip_prefix("@@") {
            hunks.push(Hunk { anchor: anchor.trim(), ..Hunk::default() });
            continue;
        }
        let hunk = hunks.last_mut()?;
        match line.chars().next() {
            _ if line.trim_end() == "*** End of File" => hunk.at_end = true,
            Some(mark @ (' ' | '+' | '-')) => hunk.lines.push((mark, &line[1..])),
            None => hunk.lines.push((' ', "")),
            Some(_) => return None,
        }
    }
    Some(hunks)
}

fn find(lines: &[&str], wanted: &[&str], from: usize) -> Option<usize> {
    if wanted.is_empty() {
        return Some(lines.len());
    }
    let found = COMPARISONS.iter().find_map(|same| {
        let fits = |window: &[&str]| window.iter().zip(wanted).all(|(a, b)| same(a, b));
        lines.get(from..)?.windows(wanted.len()).position(fits)
    });
    found.map(|index| from + index)
}
