//! The command that runs one JavaScript package's tests.

use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_model::files;

use super::Package;
use crate::discover::Discovery;
use crate::folder::Folder;
use crate::runners::picking::JAVASCRIPT;
use crate::runners::{Clues, RUNNERS, bun, scripts, tools};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Manager {
    program: &'static str,
    /// What starts an installed program.
    launcher: &'static str,
}

const BUN: Manager = Manager { program: "bun", launcher: "bunx " };
const NPM: Manager = Manager { program: "npm", launcher: "npx " };
const PNPM: Manager = Manager { program: "pnpm", launcher: "pnpm exec " };
const YARN: Manager = Manager { program: "yarn", launcher: "yarn " };

impl Manager {
    /// The manager that the package declares, or else the one whose lock file is nearest.
    pub fn of(package: &Package) -> Self {
        const SIGNS: [(&str, Manager); 7] = [
            ("pnpm-lock.yaml", PNPM),
            ("pnpm-workspace.yaml", PNPM),
            ("bun.lock", BUN),
            ("bun.lockb", BUN),
            ("yarn.lock", YARN),
            ("package-lock.json", NPM),
            ("bunfig.toml", BUN),
        ];
        let declared = package.manifest["packageManager"].as_str().unwrap_or_default();
        let managers = [BUN, NPM, PNPM, YARN];
        let folder = &package.folder;
        (managers.into_iter().find(|manager| declared.starts_with(manager.program)))
            .or_else(|| SIGNS.iter().find(|(sign, _)| folder.has(sign)).map(|sign| sign.1))
            .or_else(|| SIGNS.iter().find(|(s, _)| folder.root().join(s).exists()).map(|s| s.1))
            .unwrap_or(NPM)
    }
}

/// The suite of the package's test script, if it has a real one.
pub fn scripted(package: &Package, manager: Manager, discovery: &mut Discovery) -> Option<Suite> {
    let scripts = ["test", "test:run", "test:ci", "test:unit", "tests"]
        .into_iter()
        .filter_map(|name| Some((name, package.script(name)?)))
        .filter(|(_, script)| !is_placeholder(script));
    let (name, script) = scripts.min_by_key(|(_, script)| watches(script))?;
    let program = manager.program;
    // `bun test` is bun's own runner, whatever the script says.
    let command = match (name, script.trim()) {
        ("test", "bun test") => return Some(bun::suite()),
        ("test", _) if manager != BUN => format!("{program} test"),
        _ => format!("{program} run {name}"),
    };
    if watches(script) {
        let manifest = package.folder.join("package.json");
        discovery.note(format!(
            "The `{name}` script in {manifest} watches for changes. Give its suite a command that ends."
        ));
    }
    Some(Suite::new(program, command))
}

/// Whether the top package's test script does no more than start its members' scripts.
pub fn delegates(top: &Package) -> bool {
    let tests_something = |words: &Vec<String>| {
        words.iter().any(|word| word.contains("test") || RUNNERS.iter().any(|own| own.name == word))
    };
    let mut steps =
        steps(top.script("test").unwrap_or_default()).filter(tests_something).peekable();
    steps.peek().is_some() && steps.all(|words| scripts::fans_out(&words))
}

fn steps(script: &str) -> impl Iterator<Item = Vec<String>> + use<> {
    greenlatch_shell::parse(script, Path::new("/")).steps.into_iter().map(|step| step.words)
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
    let tools = [package, top].into_iter().flat_map(|package| {
        let keys =
            package.manifest.as_object().into_iter().flat_map(|it| it.keys().map(String::as_str));
        let configured =
            package.folder.files().filter_map(|name| Some(name.split_once(".config.")?.0));
        package.dependencies().map(|(name, _)| name).chain(keys).chain(configured)
    });
    let (manifests, tests) = (&tools.collect::<Vec<_>>().join(" "), &[(String::new(), test)]);
    let clues = Clues { folder: &package.folder, manifests, tests, launcher: manager.launcher };
    clues.suites("js").next().or_else(|| (manager == BUN).then(bun::suite))
}

pub fn is_script(name: &str) -> bool {
    JAVASCRIPT.contains(&files::extension(name).as_str())
}

fn declares_tests(text: &str) -> bool {
    ["test(", "it(", "describe(", ".each", "tape", "'tap'", "\"tap\""]
        .iter()
        .any(|call| text.contains(call))
}

/// Whether a script only prints and exits, as npm's default does.
fn is_placeholder(script: &str) -> bool {
    steps(script).all(|words| tools::is_echo(&words) || tools::is_silent(&words))
}

fn watches(script: &str) -> bool {
    script.split_whitespace().any(|word| matches!(word, "--watch" | "--watchAll" | "watch"))
}
