//! LCOV's tracefile, as jest, vitest, bun, coverage.py and cargo-llvm-cov write it.

use std::io::BufRead;

use anyhow::{Context, ensure};

use super::lines::{Coverage, LineRange};

pub fn starts(head: &str) -> bool {
    head.lines().any(|line| line.trim_start().starts_with("SF:"))
}

pub fn read(input: &mut dyn BufRead) -> anyhow::Result<Coverage> {
    let mut coverage = Coverage::default();
    let mut record: Option<(String, Vec<LineRange>)> = None;
    for (index, line) in input.lines().enumerate() {
        let line = line?;
        let line = line.trim();
        if let Some(name) = line.strip_prefix("SF:") {
            ensure!(record.is_none(), "the record before line {} has no end", index + 1);
            record = Some((name.to_owned(), Vec::new()));
        } else if let (Some(data), Some((_, lines))) = (line.strip_prefix("DA:"), &mut record) {
            let mut fields = data.split(',');
            let range =
                fields.next().zip(fields.next()).and_then(|(at, count)| LineRange::line(at, count));
            lines
                .push(range.with_context(|| format!("line {} is not `DA:line,count`", index + 1))?);
        } else if let Some((name, lines)) = record.take_if(|_| line == "end_of_record") {
            coverage.file(&name).extend(lines);
        }
    }
    ensure!(record.is_none(), "it is cut off");
    Ok(coverage)
}
