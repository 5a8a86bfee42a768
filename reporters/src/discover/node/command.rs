//! The command that runs one JavaScript package's tests.

use greenlatch_model::config::Suite;
use greenlatch_model::files;

use super::Package;
use crate::discover::Survey;
use crate::discover::folder::Folder;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manager {
    Bun,
    Npm,
    Pnpm,
    Yarn,
}

impl Manager {
    /// The manager that the package declares, or else the one whose lock file is nearest.
    pub fn of(package: &Package) -> Self {
        const SIGNS: [(&str, Manager); 7] = [
            ("pnpm-lock.yaml", Manager::Pnpm),
            ("pnpm-workspace.yaml", Manager::Pnpm),
            ("bun.lock", Manager::Bun),
            ("bun.lockb", Manager::Bun),
            ("yarn.lock", Manager::Yarn),
            ("package-lock.json", Manager::Npm),
            ("bunfig.toml", Manager::Bun),
        ];
        let declared = package.manifest["packageManager"].as_str().unwrap_or_default();
        let managers = [Self::Bun, Self::Npm, Self::Pnpm, Self::Yarn];
        let folder = &package.folder;
        (managers.into_iter().find(|manager| declared.starts_with(manager.program())))
            .or_else(|| SIGNS.iter().find(|(sign, _)| folder.has(sign)).map(|sign| sign.1))
            .or_else(|| SIGNS.iter().find(|(s, _)| folder.root().join(s).exists()).map(|s| s.1))
            .unwrap_or(Self::Npm)
    }

    fn program(self) -> &'static str {
        match self {
            Self::Bun => "bun",
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::Yarn => "yarn",
        }
    }

    /// What starts an installed program.
    fn launcher(self) -> &'static str {
        match self {
            Self::Bun => "bunx",
            Self::Npm => "npx",
            Self::Pnpm => "pnpm exec",
            Self::Yarn => "yarn",
        }
    }
}

/// The suite of the package's test script, if it has a real one.
pub fn scripted(package: &Package, manager: Manager, survey: &mut Survey) -> Option<Suite> {
    let scripts = ["test", "test:run", "test:ci", "test:unit", "tests"]
        .into_iter()
        .filter_map(|name| Some((name, package.script(name)?)))
        .filter(|(_, script)| !is_placeholder(script));
    let (name, script) = scripts.min_by_key(|(_, script)| watches(script))?;
    let program = manager.program();
    // `bun test` is bun's own runner, whatever the script says.
    let command = match (name, script.trim()) {
        ("test", "bun test") => return Some(Suite::new("bun", "bun test")),
        ("test", _) if manager != Manager::Bun => format!("{program} test"),
        _ => format!("{program} run {name}"),
    };
    if watches(script) {
        let manifest = package.folder.join("package.json");
        survey.note(format!(
            "The `{name}` script in {manifest} watches for changes. Give its suite a command that ends."
        ));
    }
    Some(Suite::new(program, command))
}

/// Whether the top package's test script does no more than start its members' scripts.
pub fn delegates(top: &Package) -> bool {
    const TOOLS: [&str; 5] = ["turbo", "lerna", "nx", "wsrun", "lage"];
    const FLAGS: [&str; 9] = [
        "--workspaces",
        "--workspace",
        "-ws",
        "--ws",
        "-w",
        "workspaces",
        "workspace",
        "--recursive",
        "--filter",
    ];
    let step_delegates = |step: &str| {
        let words: Vec<_> = step.split([' ', '=']).filter(|word| !word.is_empty()).collect();
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
        has(&TOOLS)
            || (has(&["npm", "pnpm", "yarn", "bun"]) && has(&FLAGS))
            || (has(&["pnpm", "bun"]) && has(&["-r", "-F"]))
    };
    let tests_something = |step: &&str| {
        ["test", "jest", "mocha", "ava", "tap"].iter().any(|word| step.contains(word))
    };
    let script = top.script("test").unwrap_or_default();
    let steps = || script.split(['&', ';']).filter(tests_something);
    steps().next().is_some() && steps().all(step_delegates)
}

/// The suite of a package that has test files and no script for them.
pub fn inferred(package: &Package, top: &Package, manager: Manager) -> Option<Suite> {
    let mut test = None;
    let enter = |inner: &Folder| !inner.has("package.json");
    package.folder.search(enter, |folder, name| {
        let place = files::name(&folder.dir);
        let is_named_as_test = [".test.", ".spec.", "_test."].iter().any(|s| name.contains(s));
        if is_script(name) && (is_named_as_test || matches!(place, "test" | "__tests__")) {
            test = Some(folder.read(name)).filter(|text| declares_tests(text));
        }
        test.is_some()
    });
    let test = test?;
    let installs = |tool: &str| {
        [package, top].iter().any(|package| {
            package.dependencies().any(|(name, _)| name == tool)
                || package.manifest.get(tool).is_some()
                || package.folder.files().any(|name| name.starts_with(&format!("{tool}.config.")))
        })
    };
    let launched = |tool, rest| Suite::new(tool, format!("{} {tool}{rest}", manager.launcher()));
    if test.contains("bun:test") {
        Some(Suite::new("bun", "bun test"))
    } else if test.contains("node:test") {
        Some(Suite::new("node", "node --test"))
    } else if installs("vitest") {
        Some(launched("vitest", " run"))
    } else if let Some(tool) = ["jest", "mocha"].into_iter().find(|tool| installs(tool)) {
        Some(launched(tool, ""))
    } else {
        (manager == Manager::Bun).then(|| Suite::new("bun", "bun test"))
    }
}

pub fn is_script(name: &str) -> bool {
    [".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"].iter().any(|e| name.ends_with(e))
}

fn declares_tests(text: &str) -> bool {
    ["test(", "it(", "describe(", ".each"].iter().any(|call| text.contains(call))
}

/// Whether a script only prints and exits, as npm's default does.
fn is_placeholder(script: &str) -> bool {
    let Some(words) = shlex::split(script) else { return false };
    let steps = words
        .split_inclusive(|word| matches!(word.as_str(), "&&" | "||" | "|") || word.ends_with(';'));
    let is_chained =
        |word: &String| word.len() > 2 && word.contains("&&") && !word.ends_with("&&exit");
    let mut programs = steps.map(|step| step[0].trim_end_matches(';'));
    programs.all(|program| matches!(program, "echo" | "exit" | "true" | "false" | ":"))
        && !words.iter().any(is_chained)
}

fn watches(script: &str) -> bool {
    script.split_whitespace().any(|word| matches!(word, "--watch" | "--watchAll" | "watch"))
}
