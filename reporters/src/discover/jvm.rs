//! Maven and Gradle builds, whose results are read from their JUnit files.

use greenlatch_model::config::Suite;
use greenlatch_model::files;

use super::folder::{Folder, Search};
use super::{Ecosystem, Part, Survey};

const GRADLE: [&str; 4] =
    ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

pub(super) fn detect(folder: &Folder, survey: &mut Survey) {
    let is_maven = folder.has("pom.xml");
    if !(is_maven || folder.has_any(&GRADLE)) || survey.is_claimed(Ecosystem::Jvm, &folder.dir) {
        return;
    }
    survey.claim(Ecosystem::Jvm, &folder.dir);
    if !has_tests(folder) {
        return;
    }
    let (name, program, report) = if is_maven {
        let program = if folder.has("mvnw") { "./mvnw" } else { "mvn" };
        ("maven", program, "**/target/surefire-reports/TEST-*.xml")
    } else {
        survey.note(
            "Gradle writes no new report for tests that it finds up to date. If that leaves a \
            run incomplete, put `cleanTest` before `test` in the suite's command.",
        );
        let program = if folder.has("gradlew") { "./gradlew" } else { "gradle" };
        ("gradle", program, "**/build/test-results/**/TEST-*.xml")
    };
    let suite =
        Suite { report: Some(report.to_owned()), ..Suite::new(name, format!("{program} test")) };
    let manifests = folder.read_all(|name| name == "pom.xml" || GRADLE.contains(&name));
    survey.parts.push(Part::new(Ecosystem::Jvm, folder, &manifests).with_suite(suite));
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
