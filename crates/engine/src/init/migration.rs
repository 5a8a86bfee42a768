//! Moving from tdd-guard. Each function returns what the user should be told.

use std::fs;
use std::path::Path;

use anyhow::Result;
use greenlatch_hosts::HOSTS;
use greenlatch_hosts::setup::{self, Program, Settings, SettingsScope};
use greenlatch_model::files::DATA_DIR;
use greenlatch_model::globs::Globs;
use serde_json::Value;

use super::config_file::ConfigFile;
use super::plan::{self, Plan};

/// Starts of the names of files in which a project would name a reporter.
const MANIFESTS: [&str; 16] = [
    ".rspec",
    "composer.json",
    "gemfile",
    "go.mod",
    "jest.config",
    "justfile",
    "makefile",
    "package.json",
    "phpunit.xml",
    "pipfile",
    "pyproject.toml",
    "pytest.ini",
    "requirements",
    "setup.",
    "vite.config",
    "vitest.config",
];

const REPORTERS: [&str; 9] =
    ["go", "jest", "minitest", "phpunit", "pytest", "rspec", "rust", "storybook", "vitest"];

/// Each value of tdd-guard's `LINTER_TYPE`, with our command and its files.
const LINTERS: [(&str, &str, &[&str]); 3] = [
    ("eslint", "npx --no-install eslint --format json {file}", &["**/*.{js,jsx,mjs,cjs,ts,tsx}"]),
    ("golangci-lint", "golangci-lint run --output.json.path=stdout ./...", &["**/*.go"]),
    ("rubocop", "rubocop --format json {file}", &["**/*.rb"]),
];

/// Takes tdd-guard's hooks out if `migrate`, and offers to otherwise. The user's own settings serve
/// other projects too, so only `--user` changes them.
pub fn hooks(
    root: &Path,
    scope: SettingsScope,
    migrate: bool,
    plan: &mut Plan,
) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for place in SettingsScope::ALL {
        let Some(path) = HOSTS[0].layout().hook_file(place, root) else { continue };
        let runs_it = |settings: &Settings| settings.runs(Program::TddGuard);
        if !read_settings(&path).is_some_and(|settings| runs_it(&settings)) {
            continue;
        }
        let name = plan::shown(&path, root);
        if !migrate || (place == SettingsScope::User && scope != SettingsScope::User) {
            let option = if place == SettingsScope::User { place.option() } else { "" };
            notes.push(format!(
                "{name} also runs tdd-guard. `greenlatch init --migrate{option}` takes out its \
                 hooks and takes over its settings; add --dry-run to see how."
            ));
            continue;
        }
        plan.edit(&path, |text| {
            setup::unregister(HOSTS[0], Program::TddGuard, text.unwrap_or_default())
        })?;
        let left = Settings::parse(&plan.read(&path)?.unwrap_or_default())?;
        if runs_it(&left) {
            notes.push(format!("{name} runs tdd-guard within a longer command; take that out."));
        }
    }
    Ok(notes)
}

/// Counts the passes of tdd-guard's reporters if the project has one and we `may_change` the file.
pub fn reporters(root: &Path, may_change: bool, file: &mut ConfigFile) -> Option<String> {
    let folders = file.config.suites.iter().map(|suite| root.join(&suite.dir));
    let has_one = folders.chain([root.to_owned()]).any(|dir| names_a_reporter(&dir));
    if file.config.compat.tdd_guard_reporters || !has_one {
        return None;
    }
    if !may_change {
        let advice = "set `tdd_guard_reporters = true` under [compat] to count its passes";
        return Some(format!("The project has a tdd-guard reporter; {advice}."));
    }
    file.set("compat", "tdd_guard_reporters", true);
    Some("The project has a tdd-guard reporter, so [compat] counts its passes.".to_owned())
}

fn names_a_reporter(dir: &Path) -> bool {
    let is_manifest = |file: &fs::DirEntry| {
        let name = file.file_name().to_string_lossy().to_lowercase();
        MANIFESTS.iter().any(|start| name.starts_with(start))
    };
    let manifests = dir.read_dir().into_iter().flatten().flatten().filter(is_manifest);
    manifests.filter_map(|file| fs::read_to_string(file.path()).ok()).any(|text| {
        let text = text.replace(['_', '/'], "-");
        text.contains("tdd-guard-project-root")
            || REPORTERS.iter().any(|runner| text.contains(&format!("tdd-guard-{runner}")))
    })
}

/// Copies tdd-guard's settings into the config, where they are committed with the project.
pub fn settings(root: &Path, file: &mut ConfigFile) -> Vec<String> {
    let mut notes = Vec::new();
    let data = root.join(DATA_DIR);
    let theirs = read_settings(&data.join("config.json")).map(|s| s.value()).unwrap_or_default();
    let mut exempt = file.config.files.exempt.clone();
    let patterns = theirs["ignorePatterns"].as_array().into_iter().flatten();
    for pattern in patterns.filter_map(Value::as_str) {
        if Globs::check(pattern).is_err() {
            notes.push(format!("tdd-guard's pattern {pattern:?} is no glob, and was left out."));
        } else if !exempt.iter().any(|known| known == pattern) {
            exempt.push(pattern.to_owned());
        }
    }
    if exempt != file.config.files.exempt {
        file.set("files", "exempt", toml_edit::Value::from_iter(&exempt));
    }
    let chosen = linter_type(root).filter(|_| file.config.linters.is_empty());
    let linter = LINTERS.iter().find(|(name, ..)| Some(*name) == chosen.as_deref());
    if let Some((_, command, paths)) = linter {
        file.set_linter(command, paths);
    }
    if theirs["guardEnabled"] == false {
        notes.push("tdd-guard was off, so the gate is too; `greenlatch on` starts it.".to_owned());
    }
    if data.join("instructions.md").exists() && file.config.judge.is_none() {
        notes.push("tdd-guard's instructions.md is read only by a [judge], if you add one.".into());
    }
    notes
}

/// tdd-guard gets `LINTER_TYPE` from Claude Code's settings or from `.env`.
fn linter_type(root: &Path) -> Option<String> {
    let from_settings =
        [SettingsScope::Local, SettingsScope::Project].into_iter().find_map(|scope| {
            let settings = read_settings(&HOSTS[0].layout().hook_file(scope, root)?)?;
            settings.value()["env"]["LINTER_TYPE"].as_str().map(str::to_owned)
        });
    let from_file = || {
        let text = fs::read_to_string(root.join(".env")).ok()?;
        let mut lines = greenlatch_model::text::without_bom(&text).lines();
        let value = lines.find_map(|line| {
            let (key, value) = line.trim().trim_start_matches("export ").split_once('=')?;
            (key.trim() == "LINTER_TYPE").then_some(value)
        });
        shlex::split(value?)?.into_iter().next()
    };
    from_settings.or_else(from_file).map(|name| name.to_lowercase())
}

fn read_settings(path: &Path) -> Option<Settings> {
    Settings::parse(&fs::read_to_string(path).ok()?).ok()
}
