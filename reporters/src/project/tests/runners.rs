//! Each runner's flags.

use super::{FULL, Fixture, NO_TEST, PARTIAL};

/// A suite's command, and the words after which it is full, partial and no test run.
struct Row {
    suite: &'static str,
    full: &'static [&'static str],
    partial: &'static [&'static str],
    idle: &'static [&'static str],
}

#[rustfmt::skip]
const ROWS: &[Row] = &[
    Row {
        suite: "pytest",
        full: &["-xvs", "--tb short -rA", "-n auto", "-n4", "--cov src --cov-report=term", ".",
            "-p no:cacheprovider", "--maxfail 2", "--ff", "-W error", "--junitxml r.xml"],
        partial: &["-k a", "-ka", "-m slow", "--lf", "--sw", "--deselect a", "--ignore=a", "a.py",
            "-q a.py::b", "-c other.ini", "-o testpaths=a", "-p no:doctest", "$FILES", "--novel"],
        idle: &["--co -q", "--collect-only", "--version", "-h", "--setup-plan", "--fixtures"],
    },
    Row {
        suite: "python -m unittest",
        full: &["-v", "discover", "discover -s .", "-f -b"],
        partial: &["tests.test_a", "-k a", "discover -s tests", "discover -p 'a*.py'"],
        idle: &["--help"],
    },
    Row {
        suite: "python manage.py test",
        full: &["--keepdb --parallel 4", "-v 2 --failfast", "--noinput"],
        partial: &["shop", "--tag fast", "--settings=other", "-k a"],
        idle: &["-h"],
    },
    Row {
        suite: "cargo test",
        full: &["-q", "--workspace --no-fail-fast", "--all-features", "-- --nocapture",
            "-j 2 -- --test-threads 1", "-- --include-ignored"],
        partial: &["adds", "--lib", "--doc", "--test io", "-- --skip a", "-- --ignored", "-- adds",
            "--workspace --exclude a", "--no-default-features", "--release"],
        idle: &["--no-run", "-- --list"],
    },
    Row {
        suite: "cargo nextest run",
        full: &["--no-fail-fast", "-j 1", "-P ci", "--run-ignored all"],
        partial: &["adds", "--retries 2", "-E 'test(a)'", "--partition count:1/2", "--run-ignored only"],
        idle: &["--no-run"],
    },
    Row {
        suite: "npx jest",
        full: &["--ci -i", "--run-in-band", "--bail 1", "--watchAll=false", "--no-coverage",
            "--maxWorkers 50%", "--verbose false"],
        partial: &["cart", "--bail cart", "-t adds", "-o", "--shard=1/2", "--changedSince main",
            "--testPathIgnorePatterns a", "--selectProjects a", "-c other.js", "--watch"],
        idle: &["--listTests", "--showConfig"],
    },
    Row {
        suite: "npx vitest",
        full: &["run", "--run", "run --coverage --reporter verbose", "--no-watch", "run --bail 1"],
        partial: &["run cart", "run -t a", "related a.ts", "--changed", "--project a", "watch"],
        idle: &["list", "bench"],
    },
    Row {
        suite: "bun test",
        full: &["--bail", "--timeout 100", "--only-failures", "--coverage"],
        partial: &["cart", "-t a", "--only", "--bail cart", "--shard=1/2"],
        idle: &["--help"],
    },
    Row {
        suite: "node --test",
        full: &["--test-reporter spec", "--experimental-test-coverage"],
        partial: &["a.test.js", "--test-only", "--test-name-pattern=a", "--test-shard=1/2",
            "--import tsx"],
        idle: &["--help"],
    },
    Row {
        suite: "npx mocha",
        full: &["-R dot", "--bail --timeout 500", "--recursive"],
        partial: &["test/a.js", "-g a", "--fgrep a --invert", "--ignore a"],
        idle: &["--dry-run"],
    },
    Row {
        suite: "npx ava",
        full: &["--serial --fail-fast", "-c 2 --no-worker-threads", "--tap", "-T 5s"],
        partial: &["test/a.js", "-m adds", "--config other.js", "--timeout 2m", "--watch"],
        idle: &["--help", "reset-cache"],
    },
    Row {
        suite: "npx tap",
        full: &["run", "-R terse -j 2", "-b", "--timeout 5", "--fail-skip"],
        partial: &["test/a.js", "-g adds", "--only", "--changed", "--disable-coverage", "-t 60",
            "--allow-incomplete-coverage", "--lines 50", "--save failed.txt"],
        idle: &["replay", "report", "list", "--help"],
    },
    Row {
        suite: "npx tape test/a.js",
        full: &["--strict", "test/b.js"],
        partial: &["-r ./mock.js", "--ignore-pattern a"],
        idle: &["--help"],
    },
    Row {
        suite: "deno test -A",
        full: &["--parallel --fail-fast=2", ".", "--coverage --doc", "--reporter dot", "-R"],
        partial: &["a_test.ts", "--filter adds", "--ignore=a", "--no-check", "--shard 1/2", "--watch"],
        idle: &["--no-run"],
    },
    Row {
        suite: "npx playwright test",
        full: &["--reporter line -j 2", "-x --retries 0", "--timeout 5000", "-u", "-u changed"],
        partial: &["cart", "-g adds", "--project chromium", "--last-failed", "--shard=1/2", "-u cart",
            "--ignore-snapshots", "--timeout 0", "--only-changed", "--ui"],
        idle: &["--list"],
    },
    Row {
        suite: "npx cypress run",
        full: &["--e2e --headless", "-q", "--reporter dot"],
        partial: &["--spec a.cy.js", "--component", "--env grep=adds", "--record --parallel"],
        idle: &["--help"],
    },
    Row {
        suite: "bats test",
        full: &["-r", "--tap -j 2", "--print-output-on-failure"],
        partial: &["-f adds", "--filter-tags fast", "--filter-status failed"],
        idle: &["--count"],
    },
    Row {
        suite: "go test ./...",
        full: &["-v", "-race -count=1", "-json -timeout 5s", "-failfast"],
        partial: &["-run A", "-run=A", "--run A", "-skip A", "-short", "-tags slow"],
        idle: &["-count=0", "-list .", "-c"],
    },
    Row {
        suite: "bundle exec rspec",
        full: &["spec", "-fd", "--format progress --fail-fast"],
        partial: &["spec/a_spec.rb:3", "-e adds", "--tag fast", "--only-failures"],
        idle: &["--dry-run"],
    },
    Row {
        suite: "bin/rails test",
        full: &["-v", "--seed 1 -f"],
        partial: &["test/models", "-n /adds/", "TEST=test/a_test.rb"],
        idle: &["-h"],
    },
    Row {
        suite: "vendor/bin/phpunit",
        full: &["--testdox", "--stop-on-failure --colors=never"],
        partial: &["tests/ATest.php", "--filter a", "--group a", "--testsuite unit"],
        idle: &["--list-tests"],
    },
    Row {
        suite: "mvn test",
        full: &["-q -B", "verify", "-T 4"],
        partial: &["-Dtest=A", "-pl core", "-Pfast", "-Dsurefire.excludes=A"],
        idle: &["-DskipTests", "-Dmaven.test.skip=true"],
    },
    Row {
        suite: "./gradlew test",
        full: &["--info", "cleanTest --rerun-tasks"],
        partial: &["--tests A", "-x :a:test"],
        idle: &["--dry-run"],
    },
    Row {
        suite: "dotnet test",
        full: &["--logger trx"],
        partial: &["--filter A", "a/a.csproj", "--no-build", "-c Release"],
        idle: &["--list-tests"],
    },
    Row {
        suite: "php artisan test",
        full: &["--compact", "--parallel --processes=4", "--bail", "--coverage --min=80"],
        partial: &["--filter a", "--dirty", "tests/Unit", "--testsuite=Unit", "--shard=1/2"],
        idle: &["--list-tests"],
    },
    Row {
        suite: "sbt test",
        full: &["--batch", "clean", "-Dsbt.color=false", "scalafmtCheckAll"],
        partial: &["'testOnly *Cart'", "'set Test/testOptions := Nil'", "-Dfast=1"],
        idle: &["--help"],
    },
    Row {
        suite: "bazel test //...",
        full: &["--test_output=errors -k", "--nocache_test_results", "--runs_per_test 3"],
        partial: &["--test_filter=a", "--test_tag_filters=-slow", "-- -//slow/...", "--config=fast", "--flaky_test_attempts=3"],
        idle: &["--nobuild"],
    },
    Row {
        suite: "ctest --test-dir out",
        full: &["-j8 --output-on-failure", "-VV --timeout 60", "--repeat until-fail:3"],
        partial: &["-R a", "-LE slow", "--rerun-failed", "--repeat until-pass:3", "--test-dir other", "-C Release"],
        idle: &["-N", "--show-only=json-v1"],
    },
    Row {
        suite: "meson test -C out",
        full: &["-v --print-errorlogs", "--num-processes 2"],
        partial: &["adds", "--suite unit", "--no-rebuild", "-t 0", "-t 3"],
        idle: &["--list"],
    },
    Row {
        suite: "./gtest_binary",
        full: &["--gtest_brief=1 --gtest_color=no", "--gtest_shuffle"],
        partial: &["--gtest_filter=A.*", "--gtest_repeat=0"],
        idle: &["--help"],
    },
    Row {
        suite: "./catch2_binary",
        full: &[""],
        partial: &["'[fast]'", "--shard-count 2"],
        idle: &["--help"],
    },
    Row {
        suite: "swift test",
        full: &["--parallel", "--enable-code-coverage -q"],
        partial: &["--filter A", "--skip A", "--skip-build", "--disable-xctest", "-c release"],
        idle: &["list", "--list-tests"],
    },
    Row {
        suite: "mix test",
        full: &["--trace --seed 0", "--cover --include slow", "test", "--max-failures 1"],
        partial: &["test/a_test.exs:3", "--only a", "--stale", "--failed", "--no-compile", "--partitions 2"],
        idle: &["--dry-run"],
    },
    Row {
        suite: "flutter test",
        full: &["-r expanded", "--coverage --no-pub", "test"],
        partial: &["test/a_test.dart", "--plain-name a", "-x slow", "--total-shards 2"],
        idle: &["-h"],
    },
    Row {
        suite: "zig build test",
        full: &["--summary all", "-j2 --color off"],
        partial: &["-Dtest-filter=a", "-Doptimize=ReleaseFast", "--watch"],
        idle: &["--help"],
    },
];

#[test]
fn flags_narrow_a_run_or_leave_it_whole() {
    for Row { suite, full, partial, idle } in ROWS {
        let fixture = Fixture::new(suite);
        fixture.covers(FULL, &[suite]);
        for (expected, endings) in [(FULL, full), (PARTIAL, partial), (NO_TEST, idle)] {
            let lines: Vec<_> = endings.iter().map(|ending| format!("{suite} {ending}")).collect();
            fixture.covers(expected, &lines.iter().map(String::as_str).collect::<Vec<_>>());
        }
    }
    assert_eq!(ROWS.len(), crate::runners::RUNNERS.len());
}

#[test]
fn other_spellings_are_recognised() {
    for (suite, line, expected) in [
        ("cargo test", "cargo --locked t", FULL),
        ("cargo nextest run", "cargo test", FULL),
        ("cargo test", "cargo nextest list", NO_TEST),
        ("python manage.py test", "./manage.py test", FULL),
        ("python manage.py test", "python manage.py migrate", NO_TEST),
        ("python -m unittest discover -s tests", "python -m unittest discover tests -v", FULL),
        ("python -m unittest discover -s tests", "python -m unittest", PARTIAL),
        ("jest", "node --expose-gc node_modules/jest/bin/jest.js", FULL),
        ("jest", "bunx jest@30", FULL),
        ("deno test -A", "deno test --allow-read", FULL),
        ("deno test -R", "deno test -A", PARTIAL),
        ("c8 --100 mocha", "mocha", PARTIAL),
        ("c8 --100 mocha", "c8 --100 -x src mocha", PARTIAL),
        ("c8 --100 mocha", "npx c8 --reporter lcov --100 mocha", FULL),
        ("nyc --check-coverage --lines 90 ava", "nyc --check-coverage --lines 50 ava", PARTIAL),
        ("nyc --reporter text mocha", "mocha", FULL),
        ("mocha", "nyc --include src --check-coverage mocha", FULL),
        ("mocha", "nyc --require ./mock.js mocha", PARTIAL),
        ("nyc mocha && nyc check-coverage", "nyc mocha", PARTIAL),
        ("nyc mocha", "nyc report", NO_TEST),
        ("cargo hack test --each-feature", "cargo hack --each-feature test --keep-going", FULL),
        ("cargo hack test --each-feature", "cargo test", PARTIAL),
        (
            "cargo hack --feature-powerset --depth 2 test",
            "cargo hack test --feature-powerset --depth=2",
            FULL,
        ),
        (
            "cargo hack test --feature-powerset",
            "cargo hack test --feature-powerset --depth 1",
            PARTIAL,
        ),
        ("cargo hack test --each-feature", "cargo hack check --each-feature", NO_TEST),
        ("cargo hack nextest run --each-feature", "cargo nextest run", PARTIAL),
        ("node --test", "node script.js --test", NO_TEST),
        ("node --test test/*.js", "node --test", PARTIAL),
        ("go test ./...", "go test", PARTIAL),
        ("go test ./...", "go test . ./a/...", PARTIAL),
        ("go test ./...", "GOFLAGS=-short go test ./...", PARTIAL),
        ("go test ./...", "GOFLAGS=-mod=mod go test ./...", FULL),
        ("npx mocha", "MOCHA_OPTIONS='--grep a' mocha", PARTIAL),
        ("rspec", "SPEC_OPTS='-e a' rspec", PARTIAL),
        ("bin/rails test", "bin/rails db:test:prepare test", FULL),
        ("bin/rails test", "bin/rails test:all", FULL),
        ("bin/rails test:all", "bin/rails test", PARTIAL),
        ("bin/rails test", "bin/rails test:models", PARTIAL),
        ("bin/rails test", "bin/rails generate test", NO_TEST),
        ("rake test", "rake test TESTOPTS=-v", FULL),
        ("rake test", "rake test TESTOPTS='-n /a/'", PARTIAL),
        ("php artisan test", "vendor/bin/pest", FULL),
        ("vendor/bin/phpunit", "php artisan test", FULL),
        ("sbt test", "sbt 'clean; Test / test'", FULL),
        ("sbt test", "sbt testQuick", PARTIAL),
        ("sbt test", "sbt core/test", PARTIAL),
        ("sbt +test", "sbt test", PARTIAL),
        ("sbt test", "sbt compile", NO_TEST),
        ("bazel test //...", "bazelisk --batch test ...", FULL),
        ("bazel test //...", "bazel test //cart:all", PARTIAL),
        ("bazel test //...", "bazel build //...", NO_TEST),
        ("flutter test", "fvm flutter test", FULL),
        ("zig build test", "zig test src/a.zig", PARTIAL),
        ("zig build test", "zig build", NO_TEST),
        ("zig build test", "zig build test -- adds", PARTIAL),
        ("bazel test //...", "bazel test -- //... -java/...", PARTIAL),
        ("mix test", "MIX_ENV=test mix test", FULL),
        ("mix test --only integration", "mix test", PARTIAL),
        ("meson test --suite slow", "meson test", PARTIAL),
        ("rails test", "rails test test:system", FULL),
        ("rails test:system", "rails test", PARTIAL),
        ("rails test test:system", "rails test", PARTIAL),
        ("rails test test:system", "rails test:system", PARTIAL),
        ("bundle exec rake test", "TEST=a_test.rb rake test", PARTIAL),
        ("bundle exec rake test", "ruby -Itest test/cart_test.rb", PARTIAL),
        ("vendor/bin/phpunit", "php -d a=b vendor/bin/phpunit", FULL),
        ("mvn verify", "./mvnw clean test", PARTIAL),
        ("mvn test", "mvn compile", NO_TEST),
        ("./gradlew test", "gradle build", FULL),
        ("./gradlew test", "./gradlew :app:test", PARTIAL),
    ] {
        Fixture::new(suite).covers(expected, &[line]);
    }
}

#[test]
fn pytests_config_tells_what_a_bare_run_covers() {
    for (file, config) in [
        (
            "pytest.ini",
            "\u{feff}[pytest]\r\ntestpaths =\r\n    tests\r\n    docs # too\r\nx = 1\r\n",
        ),
        ("pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = [\n\"tests\",\n\"docs\",\n]\n"),
    ] {
        Fixture::new("pytest")
            .with(file, config)
            .covers(FULL, &["pytest tests docs", "pytest ."])
            .covers(PARTIAL, &["pytest tests"]);
    }
    Fixture::of(&[("s", ".", "pytest"), ("slow", ".", "pytest -m slow")])
        .with("pytest.ini", "[pytest]\naddopts = -m 'not slow'\n")
        .covers(FULL, &["pytest -q"])
        .covers("slow full", &["pytest -q -m slow"]);
}

fn cargo_workspace(command: &str, library: &str) -> Fixture {
    let package = |name| format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\n");
    Fixture::new(command)
        .with("Cargo.toml", &format!("{}[workspace]\nmembers = [\"a\"]\n", package("top")))
        .with("src/lib.rs", library)
        .with("a/Cargo.toml", &package("a"))
        .with("a/src/lib.rs", "")
        .with("demo/Cargo.toml", &format!("{}[workspace]\n", package("demo")))
}

#[test]
fn cargo_runs_cover_packages() {
    cargo_workspace("cargo test --workspace", "")
        .covers(FULL, &["cargo test --all", "cd a && cargo test --workspace"])
        .covers(FULL, &["cargo nextest run --workspace"])
        .covers("s top", &["cargo test", "cd src && cargo test"])
        .covers("s a", &["cargo test -p a", "cd a && cargo test"])
        .covers("s a", &["cargo test --manifest-path a/Cargo.toml"])
        .covers("s a+top", &["cargo test -pa --package=top"])
        .covers(PARTIAL, &["cargo test -p a --lib"])
        .covers("none full", &["cd demo && cargo test", "cd demo && cargo test --workspace"]);
    cargo_workspace("cargo test", "").covers(FULL, &["cargo test", "cargo test -p top"]);
}

#[test]
fn doctests_are_not_left_out() {
    cargo_workspace("cargo test", "/// ```\n/// assert!(true);\n/// ```\npub fn a() {}\n")
        .covers(PARTIAL, &["cargo nextest run", "cargo test --all-targets"]);
}
