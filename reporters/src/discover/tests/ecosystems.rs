use super::*;

const UNITTEST: &str = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n";
const XUNIT: &str = r#"<Project><PackageReference Include="xunit" /></Project>"#;

#[test]
fn a_project_without_tests_has_no_suite() {
    let npm_default = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    let cases: [Files; 11] = [
        &[],
        &[("package.json", npm_default)],
        &[("package.json", r#"{"scripts": {"test": ""}}"#)],
        &[("package.json", r#"{"scripts": {"test": "echo none; exit 0"}}"#)],
        &[("pyproject.toml", "[tool.pytest.ini_options]\n"), ("calc.py", "")],
        &[("manage.py", ""), ("shop/tests.py", "from django.test import TestCase\n")],
        &[("Cargo.toml", "[package]\nname = 'a'\n"), ("src/main.rs", "fn main() {}")],
        &[("go.mod", "module a\n"), ("a.go", "")],
        &[("pom.xml", ""), ("src/main/java/A.java", "")],
        &[("Gemfile", ""), ("composer.json", "{}")],
        &[("env/pyvenv.cfg", ""), ("env/lib/test_a.py", PYTEST)],
    ];
    for files in cases {
        assert_eq!(commands(files), [""; 0], "{files:?}");
    }
}

#[test]
fn python_runners_are_told_apart() {
    let cases: [(Files, &str); 11] = [
        (&[("test_a.py", PYTEST)], "pytest"),
        (&[("src/a/tests/unit/a_test.py", PYTEST)], "pytest"),
        (&[("tests/requirements.txt", ""), ("tests/test_a.py", PYTEST)], "pytest"),
        (&[("requirements-dev.txt", "pytest\r\n"), ("test_a.py", UNITTEST)], "pytest"),
        (&[("pyproject.toml", ""), ("uv.lock", ""), ("test_a.py", PYTEST)], "uv run pytest"),
        (&[("pyproject.toml", "[tool.poetry]"), ("test_a.py", PYTEST)], "poetry run pytest"),
        (&[("manage.py", ""), ("shop/tests.py", UNITTEST)], "python3 manage.py test"),
        (&[("tests/__init__.py", ""), ("tests/test_a.py", UNITTEST)], "python3 -m unittest"),
        (&[("my tests/test_a.py", UNITTEST)], "python3 -m unittest discover -s 'my tests'"),
        (&[("test_a.py", UNITTEST), ("test_b.py", PYTEST)], "pytest"),
        (&[("pytest.ini", "[pytest]\naddopts = --doctest-modules")], "pytest"),
    ];
    for (files, command) in cases {
        assert_eq!(commands(files), [command], "{files:?}");
    }
}

#[test]
fn the_lock_file_names_the_package_manager() {
    let watching = r#"{"scripts": {"test": "jest --watch", "test:ci": "jest"}}"#;
    let vitest = r#"{"devDependencies": {"vitest": "4"}}"#;
    let cases: [(Files, &str); 11] = [
        (&[("package.json", &format!("\u{feff}{JEST}\r\n"))], "npm test"),
        (&[("package.json", JEST), ("pnpm-lock.yaml", "")], "pnpm test"),
        (&[("package.json", JEST), ("yarn.lock", "")], "yarn test"),
        (&[("package.json", JEST), ("bun.lock", "")], "bun run test"),
        (&[("package.json", r#"{"scripts": {"test": "bun test"}}"#)], "bun test"),
        (&[("package.json", r#"{"scripts": {"test": "echo go && jest"}}"#)], "npm test"),
        (&[("package.json", r#"{"scripts": {"test": "echo go&&jest"}}"#)], "npm test"),
        (&[("package.json", watching)], "npm run test:ci"),
        (&[("package.json", vitest), ("src/a.test.ts", "it('a')")], "npx vitest run"),
        (&[("a.test.ts", "import {test} from 'bun:test'; test('a')")], "bun test"),
        (&[("test/a.mjs", "import test from 'node:test'; test('a')")], "node --test"),
    ];
    for (files, command) in cases {
        assert_eq!(commands(files), [command], "{files:?}");
    }
}

#[test]
fn other_ecosystems_get_their_usual_command() {
    let phpunit = r#"{"require-dev": {"phpunit/phpunit": "^11"}}"#;
    let rakefile = ("Rakefile", "Rake::TestTask.new");
    let cases: [(Files, &str); 7] = [
        (&[("go.mod", "module a"), ("internal/b/b_test.go", "")], "go test ./..."),
        (&[("Gemfile", ""), ("spec/models/a_spec.rb", "")], "bundle exec rspec"),
        (&[("Gemfile", ""), rakefile, ("test/a_test.rb", "")], "bundle exec rake test"),
        (&[("Gemfile", ""), ("bin/rails", ""), ("test/a_test.rb", "")], "bin/rails test"),
        (&[("composer.json", phpunit), ("tests/ATest.php", "")], "vendor/bin/phpunit tests"),
        (&[("pom.xml", ""), ("a/pom.xml", ""), ("a/src/test/java/ATest.java", "")], "mvn test"),
        (&[("build.gradle.kts", ""), ("gradlew", ""), ("src/test/A.kt", "")], "./gradlew test"),
    ];
    for (files, command) in cases {
        assert_eq!(commands(files), [command], "{files:?}");
    }
}

#[test]
fn a_jvm_suite_names_its_reports() {
    for (manifest, written) in [
        ("pom.xml", "core/target/surefire-reports/TEST-a.xml"),
        ("build.gradle", "build/test-results/test/TEST-a.xml"),
    ] {
        let found = suites(project(&[(manifest, ""), ("src/test/A.java", "")]).path());
        assert!(Globs::new(found[0].report.as_slice()).matches(written), "{found:?}");
        assert_eq!(found[0].paths, ["**"]);
    }
}

#[test]
fn only_init_trusts_the_exit_status_of_dotnet_and_it_says_so() {
    let root = project(&[("Shop.sln", ""), ("tests/Shop.Tests/Shop.Tests.csproj", XUNIT)]);
    assert_eq!(suites(root.path()), []);
    let found = for_init(root.path());
    assert_eq!(found.suites[0].command, "dotnet test");
    assert_eq!(found.suites[0].format.as_deref(), Some("exit-code"));
    assert!(found.notes[0].contains("exit status"));

    let logged = format!("{XUNIT}<PackageReference Include=\"JunitXml.TestLogger\" />");
    let files = [("tests/A/A.csproj", logged.as_str())];
    assert_eq!(commands(&files), ["dotnet test tests/A/A.csproj --logger junit"]);
}

#[test]
fn init_falls_back_on_a_test_target() {
    let found = for_init(project(&[("Makefile", "all:\n\tcc a.c\ntest: all\n\t./a.out\n")]).path());
    assert_eq!(found.suites[0].command, "make test");
}

#[test]
fn a_broken_manifest_is_named() {
    let found = for_init(project(&[("web/package.json", "{\n  \"scripts\": ,")]).path());
    assert!(found.notes[0].contains("web/package.json") && found.notes[0].contains("line 2"));
}

#[test]
fn no_manifest_text_causes_a_panic() {
    const NAMES: [&str; 7] = [
        "package.json",
        "pnpm-workspace.yaml",
        "Cargo.toml",
        "go.mod",
        "pytest.ini",
        "a/setup.cfg",
        "tests/test_a.py",
    ];
    const PIECES: [&str; 16] = [
        "packages:",
        "\n",
        "- ",
        "../",
        "é",
        "\"",
        "[",
        "]",
        "*",
        "**/",
        "!",
        "testpaths",
        "def test",
        "[workspace]\nmembers = [\"",
        "--doctest-glob",
        "open('",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..100 {
        let mut text = || (0..12).map(|_| random.choice(PIECES).unwrap()).collect::<String>();
        let texts = NAMES.map(|_| text());
        let files: Vec<_> = NAMES.into_iter().zip(texts.iter().map(String::as_str)).collect();
        let found = for_init(project(&files).path());
        let globs = found.suites.iter().flat_map(|suite| &suite.paths);
        globs.for_each(|glob| Globs::check(glob).unwrap());
    }
}
