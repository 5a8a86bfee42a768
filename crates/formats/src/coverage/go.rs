//! The profile of `go test -coverprofile`.

use std::io::BufRead;

use anyhow::Context;

use super::lines::{Coverage, LineRange};

pub fn read(input: &mut dyn BufRead) -> anyhow::Result<Coverage> {
    let mut coverage = Coverage { is_go: true, ..Coverage::default() };
    for (index, line) in input.lines().enumerate() {
        let line = line?;
        let line = line.trim();
        // Profiles that were joined repeat their heading.
        if !line.is_empty() && !line.starts_with("mode:") {
            let (name, range) =
                block(line).with_context(|| format!("line {} is not a block", index + 1))?;
            coverage.file(name).push(range);
        }
    }
    Ok(coverage)
}

/// `name:line.column,line.column statements count`.
fn block(line: &str) -> Option<(&str, LineRange)> {
    let (name, rest) = line.rsplit_once(':')?;
    let fields: Vec<u64> =
        rest.split(['.', ',', ' ']).map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let [first, _, last, _, statements, count] = fields[..] else { return None };
    let executed = count > 0 || statements == 0;
    Some((name, LineRange { first: first.try_into().ok()?, last: last.try_into().ok()?, executed }))
}
