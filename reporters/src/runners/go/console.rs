//! Rebuilds what plain `go test` prints from the events of `-json`, which are those of `-v`.
//! People and `grep -A` expect a failure's name first and its messages after it.

use std::collections::{HashMap, VecDeque};

use serde::Deserialize;

use crate::runners::Render;

/// Beyond this, a test's or a package's text is let through, so that memory stays flat.
const MAX_HELD: usize = 4 << 20;
const INDENT: &str = "    ";

pub struct Console {
    /// The command names packages. go then shows only the last line of one that passes.
    lists_packages: bool,
    /// Those not yet shown in full, in go's order.
    packages: VecDeque<Package>,
    has_failed: bool,
}

#[derive(Default)]
struct Package {
    name: String,
    /// What its binary would have printed, with go's closing line.
    text: String,
    /// The messages and failed subtests of each running test, shown only if it fails.
    logs: HashMap<String, String>,
    has_ended: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
}

impl Console {
    pub fn new(lists_packages: bool) -> Self {
        Self { lists_packages, packages: VecDeque::new(), has_failed: false }
    }

    fn package(&mut self, name: String) -> &mut Package {
        let at = self.packages.iter().position(|own| own.name == name).unwrap_or_else(|| {
            self.packages.push_back(Package { name, ..Package::default() });
            self.packages.len() - 1
        });
        &mut self.packages[at]
    }
}

impl Render for Console {
    fn line(&mut self, line: &[u8], [out, err]: &mut [Vec<u8>; 2]) {
        let Ok(Event { action, package, test, output }) = serde_json::from_slice(line) else {
            return out.extend_from_slice(line);
        };
        if package.is_empty() {
            return err.extend_from_slice(output.as_bytes());
        }
        let lists_packages = self.lists_packages;
        self.has_failed |= action == "fail";
        let package = self.package(package);
        match (action.as_str(), test.is_empty()) {
            ("run", _) => drop(package.logs.insert(test, String::new())),
            ("output", _) => package.take(&test, &output),
            ("pass" | "skip" | "fail", true) => {
                package.has_ended = true;
                if lists_packages && action != "fail" {
                    let before_last = package.text.trim_end_matches('\n').rfind('\n');
                    package.text.drain(..before_last.map_or(0, |at| at + 1));
                }
            }
            _ => {}
        }
        if !lists_packages || package.text.len() > MAX_HELD {
            out.extend_from_slice(std::mem::take(&mut package.text).as_bytes());
        }
        while let Some(ended) = self.packages.pop_front_if(|first| first.has_ended) {
            out.extend_from_slice(ended.text.as_bytes());
        }
    }

    fn end(&mut self, [out, _]: &mut [Vec<u8>; 2]) {
        out.extend(self.packages.drain(..).flat_map(|package| package.text.into_bytes()));
        if self.has_failed && self.lists_packages {
            out.extend_from_slice(b"FAIL\n");
        }
    }
}

impl Package {
    fn take(&mut self, test: &str, output: &str) {
        const FRAMES: [&str; 4] = ["=== RUN ", "=== PAUSE ", "=== CONT ", "=== NAME "];
        let result = output.trim_start().strip_prefix("--- ").and_then(|rest| rest.split_once(':'));
        match (result, self.logs.get_mut(test)) {
            _ if FRAMES.iter().any(|frame| output.starts_with(frame)) => {}
            (Some(("FAIL", _)), Some(_)) => self.fail(test, output.trim_start()),
            (Some(("PASS" | "SKIP", _)), Some(_)) => drop(self.logs.remove(test)),
            (_, Some(log)) if output.starts_with(INDENT) && log.len() < MAX_HELD => {
                log.push_str(output);
            }
            _ => self.text.push_str(output),
        }
    }

    fn fail(&mut self, test: &str, heading: &str) {
        let block = heading.to_owned() + &self.logs.remove(test).unwrap_or_default();
        let mut parents = test.rmatch_indices('/').map(|(at, _)| &test[..at]);
        match parents.find(|parent| self.logs.contains_key(*parent)) {
            Some(parent) => {
                let indented = block.split_inclusive('\n').flat_map(|line| [INDENT, line]);
                self.logs.entry(parent.to_owned()).or_default().extend(indented);
            }
            None => self.text.push_str(&block),
        }
    }
}
