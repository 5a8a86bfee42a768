//! The command that runs one JavaScript package's tests.

use std::path::Path;

use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files;
use serde_json::Value;

use super::Package;
use crate::discover::Discovery;
use crate::discover::commands::{
    DRIVERS, flag_to_run_once, is_end_to_end, names_end_to_end, never_ends,
};
use crate::discover::manifests::entries;
use crate::folder::Folder;
use crate::runners::calls::{Call, quoted};
use crate::runners::flags::Effect;
use crate::runners::picking::JAVASCRIPT;
use crate::runners::{Clues, RUNNERS, bun, scripts, tools};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Manager {
    program: &'static str,
    /// What starts an installed program.
    pub launcher: &'static str,
}

const BUN: Manager = Manager { program: "bun", launcher: "bunx " };
const NPM: Manager = Manager { program: "npm", launcher: "npx " };
const PNPM: Manager = Manager { program: "pnpm", launcher: "pnpm exec " };
const YARN: Manager = Manager { program: "yarn", launcher: "yarn " };

impl Manager {
    /// The manager that the package declares, or else the one whose lock file is nearest.
    pub fn of(folder: &Folder, manifest: &Value) -> Self {
        const SIGNS: [(&str, Manager); 7] = [
            ("pnpm-lock.yaml", PNPM),
            ("pnpm-workspace.yaml", PNPM),
            ("bun.lock", BUN),
            ("bun.lockb", BUN),
            ("yarn.lock", YARN),
            ("package-lock.json", NPM),
            ("bunfig.toml", BUN),
        ];
        let declared = manifest["packageManager"].as_str().unwrap_or_default();
        let managers = [BUN, NPM, PNPM, YARN];
        (managers.into_iter().find(|manager| declared.starts_with(manager.program)))
            .or_else(|| SIGNS.iter().find(|(sign, _)| folder.has(sign)).map(|sign| sign.1))
            .or_else(|| SIGNS.iter().find(|(s, _)| folder.root().join(s).exists()).map(|s| s.1))
            .unwrap_or(NPM)
    }

    /// The command for a script.
    pub fn run(self, script: &str) -> String {
        // `bun test` is bun's own runner, whatever the script says.
        match script == "test" && self != BUN {
            true => format!("{} test", self.program),
            false => quoted([self.program, "run", script]),
        }
    }
}

/// The suite of the package's test script, if it has a real one that needs no browser to drive.
pub fn scripted(package: &Package, manager: Manager, discovery: &mut Discovery) -> Option<Suite> {
    let scripts = test_scripts(package, manager);
    let as_script = |(name, calls): &(&str, Vec<Call>)| run_once(&manager.run(name), calls);
    let by_runner = |(_, calls): &(&str, Vec<Call>)| runners_alone(package, manager, calls);
    let command = match scripts.first() {
        Some((name, _)) if !NAMES.contains(name) => all_parts(package, &scripts, &as_script),
        _ => scripts.iter().find_map(as_script),
    };
    let command = command.or_else(|| scripts.iter().find_map(by_runner));
    let watching = scripts.iter().find(|(_, calls)| calls.iter().any(never_ends));
    if let (None, Some((name, _))) = (&command, watching) {
        let manifest = package.folder.join("package.json");
        discovery.note(format!("The `{name}` script in {manifest} watches, so it is no suite."));
    }
    match package.script("test") {
        Some(script) if script.trim() == "bun test" => Some(bun::suite()),
        _ => Some(Suite::new(manager.program, command?)),
    }
}

/// A package script's name, and the programs that it starts.
type Script<'p> = (&'p str, Vec<Call>);

/// Scripts such as `test:client` and `test:server` each run a part, so the suite is all of them.
/// Those that only run another's tests in another way, or need a service, are left out.
fn all_parts<'p>(
    package: &Package,
    scripts: &[Script<'p>],
    as_script: &dyn Fn(&Script<'p>) -> Option<String>,
) -> Option<String> {
    #[rustfmt::skip]
    const VARIANTS: &[&str] = &[
        "cov", "debug", "update", "snap", "integration", "perf", "bench", "load", "smoke", "live",
        "changed", "only", "dev", "verbose", "report", "browser",
    ];
    const MAX_PARTS: usize = 6;
    let mut parts: Vec<(String, Vec<&String>)> = Vec::new();
    for script @ (name, calls) in scripts {
        let Some(command) = as_script(script) else { continue };
        let selections = calls.iter().filter_map(|call| call.selection.as_ref());
        let operands: Vec<_> = selections.flat_map(|it| &it.operands).collect();
        let is_apart = |(other, theirs): &(String, Vec<&String>)| {
            !package.place().covers(other, &command) && (operands != *theirs || operands.is_empty())
        };
        let is_variant = VARIANTS.iter().any(|word| name.contains(word)) || names_end_to_end(name);
        if parts.is_empty()
            || (!is_variant && parts.len() < MAX_PARTS && parts.iter().all(is_apart))
        {
            parts.push((command, operands));
        }
    }
    let commands: Vec<_> = parts.into_iter().map(|(command, _)| command).collect();
    (!commands.is_empty()).then(|| commands.join(" && "))
}

/// The usual names of test scripts, the likeliest first.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "test", "test:run", "test:ci", "test-ci", "test:unit", "test-unit", "unit", "tests", "test:once",
];

pub fn has_usual_script(package: &Package) -> bool {
    NAMES.iter().any(|name| package.script(name).is_some())
}

/// The scripts that may run the package's tests, the likeliest first, with what each starts.
fn test_scripts<'p>(package: &'p Package, manager: Manager) -> Vec<(&'p str, Vec<Call>)> {
    let is_real = |name: &&str| package.script(name).is_some_and(|script| !is_placeholder(script));
    let with_calls = |name: &'p str| (name, package.place().calls(&manager.run(name)));
    let mut scripts: Vec<_> = NAMES.iter().copied().filter(is_real).map(with_calls).collect();
    if scripts.is_empty() {
        // A name such as `test:lib` is one only if its script starts a runner.
        let names = entries(&package.manifest["scripts"]).map(|(name, _)| name);
        scripts.extend(names.filter(|name| name.starts_with("test")).map(with_calls));
        scripts.retain(|(_, calls)| calls.iter().any(Call::runs_tests));
        scripts.sort_by_key(|(name, _)| name.len());
    }
    scripts.sort_by_key(|(_, calls)| !calls.iter().any(Call::may_run_tests));
    scripts
}

/// A script's command, with the flag that keeps its runner from waiting; `None` if it can't be a suite.
fn run_once(command: &str, calls: &[Call]) -> Option<String> {
    let mut own = calls.iter().filter(|call| call.member.is_none());
    if own.clone().any(|call| never_ends(call) || is_end_to_end(call) || picks_by_changes(call)) {
        return None;
    }
    let added = own.find_map(|call| Some((call.separators.clone()?, flag_to_run_once(call)?)));
    let added =
        added.into_iter().flat_map(|(separators, flag)| separators.into_iter().chain([flag]));
    Some([command].into_iter().chain(added).collect::<Vec<_>>().join(" "))
}

/// With these, jest and vitest run only what git or an earlier run suggests.
#[rustfmt::skip]
const BY_CHANGES: &[&str] = &[
    "-o", "--onlyChanged", "--changedSince", "--lastCommit", "--onlyFailures", "--changed",
];

fn picks_by_changes(call: &Call) -> bool {
    call.selection.iter().flat_map(|own| own.with(Effect::Filters)).any(|flag| flag.is(BY_CHANGES))
}

/// The command for the runners in a script that watches, picks, or goes on to end-to-end tests.
fn runners_alone(package: &Package, manager: Manager, calls: &[Call]) -> Option<String> {
    let here = package.place().path();
    let own = calls.iter().filter(|it| it.runs_tests() && !is_end_to_end(it) && it.dir == here);
    let lines: Vec<_> = own.filter_map(|call| runner_alone(package, manager, call)).collect();
    (!lines.is_empty()).then(|| lines.join(" && "))
}

fn runner_alone(package: &Package, manager: Manager, call: &Call) -> Option<String> {
    let mut once = call.clone();
    once.words
        .retain(|it| !matches!(&**it, "watch" | "dev" | "--ui") && !it.starts_with("--watch"));
    let picking = call
        .selection
        .iter()
        .flat_map(|own| own.with(Effect::Filters))
        .filter(|it| it.is(BY_CHANGES));
    let picking: Vec<_> =
        picking.flat_map(|flag| [&flag.name].into_iter().chain(&flag.values)).collect();
    once.words.retain(|word| !picking.iter().any(|own| word.split('=').next() == Some(own)));
    let launcher = if matches!(call.program(), "node" | "bun") { "" } else { manager.launcher };
    let assignment = |(name, value): &(String, String)| format!("{name}={} ", quoted([&**value]));
    let env: String = call.env.iter().map(assignment).collect();
    let words = quoted(once.words.iter().map(String::as_str).chain(flag_to_run_once(&once)));
    let command = format!("{env}{launcher}{words}");
    (!call.dynamic && !package.place().calls(&command).iter().any(never_ends)).then_some(command)
}

/// The suite of the package's end-to-end tests. It is slow and needs a browser, so only CI demands it.
pub fn end_to_end(package: &Package, manager: Manager) -> Option<Suite> {
    const FOR_A_PERSON: [&str; 6] =
        ["--headed", "--debug", "--update-snapshots", "-u", "--record", "open"];
    let may_be_one = |(name, script): &(&str, &Value)| {
        let script = script.as_str().unwrap_or_default();
        let names_driver = DRIVERS.iter().any(|driver| script.contains(driver));
        !name.starts_with("pre")
            && (names_end_to_end(name) || names_end_to_end(script) || names_driver)
    };
    let is_one = |name: &&str| {
        let calls = package.place().calls(&manager.run(name));
        let is_attended = |call: &Call| {
            let mut words = call.words.iter().flat_map(|word| word.split([' ', ':']));
            never_ends(call) || words.any(|word| FOR_A_PERSON.contains(&word))
        };
        calls.iter().any(|call| {
            is_end_to_end(call) && call.member.is_none() && call.dir == package.place().path()
        }) && !calls.iter().any(is_attended)
    };
    let names = entries(&package.manifest["scripts"]).filter(may_be_one).map(|(name, _)| name);
    let script = names.filter(is_one).min_by_key(|name| (!names_end_to_end(name), name.len()));
    let (folder, launcher) = (&package.folder, manager.launcher);
    let clues = Clues { folder, manifests: "", tests: &[], launcher };
    let configured = || clues.suites("js").find(|suite| suite.needed_at == NeededAt::Ci);
    let command = script.map(|name| manager.run(name)).or_else(|| Some(configured()?.command))?;
    Some(Suite { needed_at: NeededAt::Ci, ..Suite::new("e2e", command) })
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
    let enter =
        |inner: &Folder| !inner.has("package.json") && !names_end_to_end(files::name(&inner.dir));
    package.folder.search(enter, |folder, name| {
        let place = files::name(&folder.dir);
        let is_named_as_test = [".test.", ".spec.", "_test."].iter().any(|s| name.contains(s));
        if is_script(name) && (is_named_as_test || matches!(place, "test" | "__tests__")) {
            test = Some(folder.read(name))
                .filter(|text| declares_tests(text) && !text.contains("@playwright/test"));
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
    let suite = clues.suites("js").find(|suite| suite.needed_at == NeededAt::Stop);
    suite.or_else(|| (manager == BUN).then(bun::suite))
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
