//! .NET solutions and test projects.

use greenlatch_model::config::Suite;
use greenlatch_model::files;

use super::{Discovery, Ecosystem, Effort, Part};
use crate::folder::Folder;
use crate::runners::calls::quoted;

pub(super) fn detect(folder: &Folder, discovery: &mut Discovery) {
    let is_solution = |name: &&str| matches!(files::extension(name).as_str(), "sln" | "slnx");
    let solutions: Vec<_> = folder.files().filter(is_solution).collect();
    let projects = folder.files().filter(|name| is_project(name)).count();
    let is_build = !solutions.is_empty() || projects > 0 || folder.has("Directory.Build.props");
    // Without a solution, the test projects are usually in `tests`, where no search goes.
    let may_be_bare = folder.dir.is_empty() && discovery.parts.is_empty() && has_bare_tests(folder);
    if !(is_build || may_be_bare) || discovery.is_claimed(Ecosystem::Dotnet, &folder.dir) {
        return;
    }
    discovery.claim(Ecosystem::Dotnet, &folder.dir);
    let shared = folder.read_all(|name| name.starts_with("Directory.Build."));
    let mut tests = Vec::new();
    let collect = |inner: &Folder, name: &str| {
        let text = if is_project(name) { inner.read(name) } else { String::new() };
        if is_test_project(name, &text) {
            tests.push((folder.relative(&inner.join(name)).to_owned(), text + &shared));
        }
        false
    };
    folder.search(|inner| files::name(&inner.dir) != "bin", collect);
    let targets = match (solutions.as_slice(), tests.as_slice()) {
        (_, []) => return,
        ([_], _) if projects == 0 => vec![""],
        ([], [(path, _)]) if projects == 1 && !path.contains('/') => vec![""],
        ([], _) => tests.iter().map(|(path, _)| path.as_str()).collect(),
        _ => solutions,
    };
    let writes_junit =
        tests.iter().all(|(_, text)| text.to_ascii_lowercase().contains("junitxml.testlogger"));
    if !writes_junit {
        // Trusting the exit status is the user's choice, so it needs a config that they can see.
        if discovery.effort == Effort::Quick {
            return;
        }
        discovery.note(
            "`dotnet test` writes no report by itself, so its suite trusts the exit status alone. \
            For results by test, add `--logger trx` to the command, and replace `format` with \
            `report = \"**/TestResults/*.trx\"`.",
        );
    }
    let mut part = Part::new(Ecosystem::Dotnet, folder, "");
    // Project references are transitive and go through projects that are no parts.
    part.used_paths.extend(tests.iter().any(|(_, text)| text.contains("..")).then(|| "*".into()));
    part.suites = targets.into_iter().map(|target| suite(target, writes_junit)).collect();
    discovery.parts.push(part);
}

fn suite(target: &str, writes_junit: bool) -> Suite {
    let mut suite = Suite::new("dotnet", "dotnet test");
    if !target.is_empty() {
        suite.command = format!("dotnet test {}", quoted([target]));
    }
    if writes_junit {
        suite.command += " --logger junit";
        suite.report = Some("**/TestResults/*.xml".to_owned());
    } else {
        suite.format = Some("exit-code".to_owned());
    }
    suite
}

fn has_bare_tests(root: &Folder) -> bool {
    let places = root.folders().filter(|name| matches!(*name, "test" | "tests" | "Test" | "Tests"));
    places.map(|name| root.child(name)).any(|tests| {
        tests.files().any(is_project)
            || tests.folders().take(8).any(|name| tests.child(name).files().any(is_project))
    })
}

fn is_project(name: &str) -> bool {
    [".csproj", ".fsproj", ".vbproj"].iter().any(|ending| name.ends_with(ending))
}

fn is_test_project(name: &str, text: &str) -> bool {
    const SIGNS: [&str; 5] = ["microsoft.net.test.sdk", "mstest", "nunit", "xunit", "\"tunit"];
    let text = text.to_ascii_lowercase();
    !text.is_empty() && (name.contains("Tests.") || SIGNS.iter().any(|sign| text.contains(sign)))
}
