//! The profile of `go test -coverprofile`.

use std::fs;
use std::io::BufRead;
use std::path::Path;

use anyhow::Context;

use super::{Coverage, Stretch};

pub fn read(input: &mut dyn BufRead) -> anyhow::Result<Coverage> {
    let mut coverage = Coverage { is_go: true, ..Coverage::default() };
    for (index, line) in input.lines().enumerate() {
        let line = line?;
        let line = line.trim();
        // Profiles that were joined repeat their heading.
        if !line.is_empty() && !line.starts_with("mode:") {
            let (name, stretch) =
                block(line).with_context(|| format!("line {} is not a block", index + 1))?;
            coverage.file(name).push(stretch);
        }
    }
    Ok(coverage)
}

/// `name:line.column,line.column statements count`.
fn block(line: &str) -> Option<(&str, Stretch)> {
    let (name, rest) = line.rsplit_once(':')?;
    let fields: Vec<u64> =
        rest.split(['.', ',', ' ']).map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let [first, _, last, _, statements, count] = fields[..] else { return None };
    let executed = count > 0 || statements == 0;
    Some((name, Stretch { first: first.try_into().ok()?, last: last.try_into().ok()?, executed }))
}

/// A block spans its comments and braces too, so the source tells which of its lines are code.
pub fn unexecuted(coverage: &Coverage, file: &Path) -> Option<Vec<u32>> {
    let mut names =
        import_path(file).into_iter().chain([file.to_string_lossy().replace('\\', "/")]);
    let blocks = names.find_map(|name| coverage.files.get(&name))?;
    let source = fs::read_to_string(file).ok()?;
    let is_in = |line: u32, executed: bool| {
        blocks.iter().any(|it| it.executed == executed && (it.first..=it.last).contains(&line))
    };
    let is_code = |text: &str| {
        let text = text.trim_start_matches(['}', ')', ',', ' ', '\t']).trim_end();
        !matches!(text, "" | "else {") && !text.starts_with("//")
    };
    let code = (1..).zip(source.lines()).filter(|(_, text)| is_code(text)).map(|(line, _)| line);
    Some(code.filter(|&line| is_in(line, false) && !is_in(line, true)).collect())
}

fn import_path(file: &Path) -> Option<String> {
    let manifest = |folder| Some((folder, fs::read_to_string(Path::join(folder, "go.mod")).ok()?));
    let (folder, manifest) = file.ancestors().skip(1).find_map(manifest)?;
    let module = manifest
        .lines()
        .find_map(|line| line.trim_start_matches(['\u{feff}', ' ']).strip_prefix("module"))?;
    let module = module.split_whitespace().next()?.trim_matches('"');
    Some(format!(
        "{module}/{}",
        file.strip_prefix(folder).ok()?.to_string_lossy().replace('\\', "/")
    ))
}
