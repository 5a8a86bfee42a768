//! Maven and Gradle builds, whose results are read from their JUnit files.

use greenlatch_model::config::Suite;
use greenlatch_model::files;

use super::{Discovery, Ecosystem, Part};
use crate::folder::{Folder, Search};
use crate::runners::Clues;

const GRADLE: [&str; 4] =
    ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

pub(super) fn detect(folder: &Folder, discovery: &mut Discovery) {
    let is_maven = folder.has("pom.xml");
    if !(is_maven || folder.has_any(&GRADLE)) || discovery.is_claimed(Ecosystem::Jvm, &folder.dir) {
        return;
    }
    discovery.claim(Ecosystem::Jvm, &folder.dir);
    if !has_tests(folder) {
        return;
    }
    let manifests = folder.read_all(|name| name == "pom.xml" || GRADLE.contains(&name));
    let mut part = Part::new(Ecosystem::Jvm, folder, &manifests);
    part.suites.extend(
        Clues { folder, manifests: &manifests, tests: &[], launcher: "" }.suites("java").next(),
    );
    if !is_maven && let Some(task) = special_task(folder) {
        let own =
            |suite: &mut Suite| suite.command = suite.command.replace(" test", &format!(" {task}"));
        part.suites.iter_mut().for_each(own);
    }
    if is_maven && runs_integration_tests(folder) {
        for suite in &mut part.suites {
            suite.command = suite.command.replace(" test", " verify");
            suite.report = Some("**/target/*-reports/TEST-*.xml".to_owned());
        }
    }
    discovery.parts.push(part);
}

/// Whether any module has a source set of tests, such as `src/test` or `src/jvmTest`.
fn has_tests(build: &Folder) -> bool {
    let is_test_set = |name: &str| name == "test" || name.ends_with("Test");
    let is_module_with_tests = |folder: &Folder, name: &str| {
        (name == "pom.xml" || GRADLE.contains(&name))
            && folder.folders().chain(folder.child("src").folders()).any(is_test_set)
    };
    build.search(|folder| files::name(&folder.dir) != "src", is_module_with_tests) != Search::Absent
}

/// A Kotlin Multiplatform module has no task `test`, but one for each target. Only the JVM's runs on
/// every machine.
fn special_task(build: &Folder) -> Option<&'static str> {
    let (mut shared, mut plain, mut on_jvm) = (false, false, false);
    build.search(
        |folder| files::name(&folder.dir) != "src",
        |folder, name| {
            if name.starts_with("build.gradle") {
                let sets = folder.child("src");
                shared |= sets.has_any(&["commonTest", "jvmTest"]);
                plain |= sets.has("test");
                on_jvm |=
                    sets.has_any(&["jvmMain", "jvmTest"]) || folder.read(name).contains("jvm(");
            }
            false
        },
    );
    shared.then_some(match (on_jvm, plain) {
        (true, false) => "jvmTest",
        (true, true) => "test jvmTest",
        (false, _) => "check",
    })
}

/// Whether a module gives tests to Failsafe, which `mvn test` does not reach. In a profile, it is
/// there for those who ask.
fn runs_integration_tests(build: &Folder) -> bool {
    let binds_it = |folder: &Folder, name: &str| {
        let pom = if name == "pom.xml" { folder.read(name) } else { String::new() };
        let always = pom.split("<profiles>").next().unwrap_or_default();
        always.contains("maven-failsafe-plugin") && always.contains("<goal>integration-test<")
    };
    build.search(|folder| folder.has("pom.xml"), binds_it) == Search::Found
}
