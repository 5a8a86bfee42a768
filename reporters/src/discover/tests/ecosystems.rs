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
fn a_go_module_among_the_tests_is_a_suite_of_its_own() {
    let inner = [("test/go.mod", "module a/test"), ("test/b_test.go", "")];
    let files = [&[("go.mod", "module a"), ("a_test.go", "")][..], &inner].concat();
    assert_eq!(commands(&files), ["go test ./...", "cd test && go test ./..."]);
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
    for (path, text) in [
        ("web/package.json", "{\n  \"scripts\": ,"),
        ("composer.json", "{\n oops"),
        ("pyproject.toml", "[project]\nname = "),
        ("Cargo.toml", "[package]\r\n[oops"),
        ("Taskfile.yml", "tasks:\n\ttest: x"),
        ("pom.xml", "<project>\n</other>"),
    ] {
        let said = for_init(project(&[(path, text)]).path()).broken.concat();
        assert!(said.starts_with(path) && said.contains("line 2"), "{said}");
    }
    let ignored = [(".gitignore", "old/\n"), ("old/package.json", "{"), ("old/stack.yaml", "")];
    let found = for_init(project(&ignored).path());
    assert_eq!((found.broken, found.notes), Default::default());
}

#[test]
fn a_manifest_that_gives_no_suite_is_named_once() {
    let files = [("package.json", JEST), ("ml/dune-project", ""), ("ml/a/dune-project", "")];
    let notes = for_init(project(&files).path()).notes;
    assert!(notes.len() == 1 && notes[0].contains("ml/dune-project"), "{notes:?}");
}

#[test]
fn pytest_is_started_so_that_it_finds_the_code() {
    let test = ("tests/test_a.py", "from shop import cart\ndef test_a(): pass");
    let (flat, nested) = (("shop/cart.py", ""), ("src/shop/cart.py", ""));
    let cases: [(Files, &str); 8] = [
        (&[("test.py", PYTEST)], "pytest test.py"),
        (&[test, flat], "python -m pytest"),
        (&[test, flat, ("pyproject.toml", ""), ("uv.lock", "")], "uv run python -m pytest"),
        (&[test, flat, ("conftest.py", "")], "pytest"),
        (&[test, flat, ("tests/__init__.py", "")], "pytest"),
        (&[test, flat, ("pytest.ini", "[pytest]\npythonpath = .")], "pytest"),
        (&[test, nested, ("pyproject.toml", "[build-system]")], "pytest"),
        (&[test, nested], "PYTHONPATH=src pytest"),
    ];
    for (files, command) in cases {
        assert_eq!(commands(files), [command], "{files:?}");
    }
}

#[test]
fn a_django_library_gets_its_settings_or_no_suite() {
    let text = "from django.test import TestCase\nclass T(TestCase):\n    def test_a(self): pass";
    let library = [("setup.py", ""), ("tests/__init__.py", ""), ("tests/test_a.py", text)];
    let settings = ("tests/settings.py", "INSTALLED_APPS = []");
    let cases: [(Files, &[&str]); 5] = [
        (&[settings], &["python3 -m django test --settings=tests.settings"]),
        (&[("runtests.py", "import django")], &["python3 runtests.py"]),
        (&[settings, ("requirements.txt", "pytest-django")], &["pytest --ds=tests.settings"]),
        (&[("pytest.ini", "[pytest]\nDJANGO_SETTINGS_MODULE = a")], &["pytest"]),
        (&[], &[]),
    ];
    for (more, expected) in cases {
        assert_eq!(commands(&[&library, more].concat()), expected, "{more:?}");
    }
    assert!(for_init(project(&library).path()).notes[0].contains("tests/test_a.py needs Django"));
}

#[test]
fn a_script_that_waits_is_made_to_end() {
    for (script, command) in [
        ("ng test", "npm test -- --watch=false"),
        ("ng test --watch=false", "npm test"),
        ("react-scripts test", "npm test -- --watchAll=false"),
        ("CI=true react-scripts test", "npm test"),
        ("vitest", "npm test -- --run"),
        ("jest --watch --coverage", "npx jest --coverage"),
        ("jest --onlyChanged -i", "npx jest -i"),
        ("vitest run --changed main", "npx vitest run"),
        ("vitest watch", "npx vitest --run"),
        ("vitest run && playwright test", "npx vitest run"),
    ] {
        let manifest = serde_json::json!({"scripts": {"test": script}}).to_string();
        assert_eq!(commands(&[("package.json", &manifest)])[0], command);
    }
    let other_name = r#"{"scripts": {"test:types": "tsc", "test:lib": "jest"}}"#;
    assert_eq!(commands(&[("package.json", other_name)]), ["npm run test:lib"]);
    let nodemon = [("package.json", r#"{"scripts": {"test": "nodemon check.js"}}"#)];
    let found = for_init(project(&nodemon).path());
    assert!(found.suites.is_empty() && found.notes[0].contains("watches"));
}

#[test]
fn kotlin_multiplatform_has_no_task_named_test() {
    let build = ("lib/build.gradle.kts", "kotlin { jvm() }");
    let files = [("settings.gradle.kts", ""), build, ("lib/src/commonTest/A.kt", "")];
    assert_eq!(commands(&files), ["gradle jvmTest"]);
}

#[test]
fn ruby_has_a_suite_for_each_kind_of_test_that_it_really_has() {
    let rails = [("Gemfile", "gem 'rspec-rails'"), ("bin/rails", ""), ("spec/a_spec.rb", "")];
    let with = |test| commands(&[&rails[..], &[("test/a_test.rb", test)]].concat());
    assert_eq!(with("class ATest\n  # test \"the truth\" do\nend"), ["bundle exec rspec"]);
    assert_eq!(with("exec 'bundle exec rspec'"), ["bundle exec rspec"]);
    assert_eq!(with("  test \"adds\" do\n  end"), ["bundle exec rspec", "bin/rails test"]);
    let specs = [("Gemfile", "gem 'minitest'"), ("spec/a_spec.rb", "")];
    assert_eq!(commands(&specs), ["bundle exec rake"]);
    let features = [("Rakefile", "Cucumber::Rake::Task.new"), ("features/a.feature", "")];
    assert_eq!(commands(&[&rails[..], &features].concat()), ["bundle exec rake"]);
}

#[test]
fn no_manifest_text_causes_a_panic() {
    const NAMES: [&str; 12] = [
        "Makefile",
        "justfile",
        "tox.ini",
        "Taskfile.yml",
        "scripts/test.sh",
        "package.json",
        "pnpm-workspace.yaml",
        "Cargo.toml",
        "go.mod",
        "pytest.ini",
        "a/setup.cfg",
        "tests/test_a.py",
    ];
    const PIECES: [&str; 26] = [
        "\ntest:",
        "\n\t",
        "pytest -",
        "$(",
        "{{",
        ")",
        "A = $(A)$(A)",
        "\n[testenv]\ncommands = ",
        " make test",
        "include Makefile",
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

#[test]
fn maven_verifies_where_failsafe_runs_tests() {
    let plugin = "<artifactId>maven-failsafe-plugin</artifactId><goal>integration-test</goal>";
    for (pom, command) in [(plugin, "mvn verify"), (&format!("<profiles>{plugin}"), "mvn test")] {
        let files = [("pom.xml", ""), ("a/pom.xml", pom), ("a/src/test/java/AIT.java", "")];
        assert_eq!(commands(&files), [command]);
    }
}
