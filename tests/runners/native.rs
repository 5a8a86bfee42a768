//! Runners of compiled code, and Ruby's behind Rake.

use std::env;

use super::{Calc, Way};
use crate::support::{Agent, Project, repository};

const CALC_C: &str = "#include <stdlib.h>\nint add(int a, int b) { return a + b; }\n";
const TEST_C: &str = "int add(int a, int b);\n\
    int main(int count, char **words) { int b = *words[1] == 'a' ? 3 : 0; return add(2, b) != 2 + b; }\n";
const CMAKE: &str = "cmake_minimum_required(VERSION 3.20)\nproject(calc C)\nenable_testing()\n\
    add_executable(check check.c calc.c)\nadd_test(adds check adds)\nadd_test(zero check zero)\n";

/// A project with the suite that `init` finds, and with no `.gitignore` for what it builds.
fn found(files: &[(&str, &str)], source: &'static str, command: &'static str) -> Calc {
    let project = Project::with(files);
    project.greenlatch(&["init"]).exits(0);
    let config = project.read("greenlatch.toml");
    assert!(config.contains(command), "{config}");
    Calc::new(project, source, [command, ""])
}

impl Calc {
    /// Gives `add` each body in turn, and checks the verdict after the agent's line.
    #[track_caller]
    fn witnesses(&self, rows: &[(&str, &str, &str)]) {
        let agent = Agent::witnessed(&self.project, "bash");
        for (body, line, verdict) in rows {
            if !body.is_empty() {
                self.edit(body);
            }
            let answer = agent.bash(line);
            let check = self.project.check();
            assert_eq!(
                check["verdict"],
                *verdict,
                "`{body}`, `{line}`: {check}\n{}",
                answer.text()
            );
            if *verdict == "green" {
                answer.is_silent();
            }
        }
    }

    #[track_caller]
    fn runs_green(&self) {
        self.edit("a + b");
        self.project.greenlatch(&["run"]).exits(0);
        self.project.is("green");
    }
}

#[test]
#[ignore = "needs CMake; .ci/run runs it"]
fn ctest_counts_only_after_a_build() {
    let files = [("CMakeLists.txt", CMAKE), ("calc.c", CALC_C), ("check.c", TEST_C)];
    let calc = found(&files, "calc.c", "ctest --test-dir build");
    calc.runs_green();
    calc.witnesses(&[
        ("a - b", "ctest --test-dir build", "partial"),
        ("", "cmake --build build -j2 | tail -1", "partial"),
        ("", "ctest --test-dir build | tail -1", "red"),
        ("a + b", "cd build && make -j2 && ctest -R zero", "partial"),
        ("", "cd build && ctest | tail -1", "green"),
        ("a + ) b", "cmake --build build; ctest --test-dir build", "red"),
        ("a + b", "make -C build && make -C build test", "green"),
    ]);
    // The edit comes while the build is still at work.
    let late_edit = "add_custom_command(TARGET check POST_BUILD COMMAND sed -i s/+/-/ ../calc.c)\n";
    calc.project.write("CMakeLists.txt", format!("{CMAKE}{late_edit}"));
    calc.witnesses(&[("a + b", "cmake --build build && ctest --test-dir build", "partial")]);
    calc.project.write("CMakeLists.txt", CMAKE);
    calc.edit("a + b");
    calc.gives(Way::Observed, "cmake --build build && ctest --test-dir build", &["green"]);

    calc.project.write("greenlatch.toml", "[[suite]]\ncommand = 'ctest --test-dir build'\n");
    calc.edit("a - b");
    calc.project.greenlatch(&["run"]).exits(1).says("failing: adds");
    calc.runs_green();

    let test = "cmake --build build && ctest --test-dir build";
    let repair = "cmake build -DCMAKE_BUILD_TYPE=Debug";
    calc.witnesses(&[(
        "b + a",
        &format!("cmake build -DCMAKE_BUILD_TYPE=Release && {test}"),
        "incomplete",
    )]);
    calc.project.greenlatch(&["run"]).exits(1).says(repair);
    calc.witnesses(&[("", &format!("{repair}; {test}"), "green")]);
    // A type that the folder has when the suite is written is the user's choice.
    calc.project.sh("cmake build -DCMAKE_BUILD_TYPE=Release && rm greenlatch.toml").exits(0);
    calc.project.greenlatch(&["init"]).exits(0).says("-DCMAKE_BUILD_TYPE=Release");
    calc.runs_green();
}

#[test]
#[ignore = "needs Meson; .ci/run runs it"]
fn meson_builds_for_itself() {
    let build = "project('calc', 'c')\ncheck = executable('check', 'check.c', 'calc.c')\n\
        test('adds', check, args: 'adds')\ntest('zero', check, args: 'zero')\n";
    let files = [("meson.build", build), ("calc.c", CALC_C), ("check.c", TEST_C)];
    let calc = found(&files, "calc.c", "meson test -C build");
    calc.runs_green();
    calc.witnesses(&[
        ("a - b", "meson test -C build --no-rebuild", "partial"),
        ("", "meson test -C build | tail -1", "red"),
        ("a + ) b", "meson test -C build", "red"),
        ("a + b", "ninja -C build test", "green"),
        ("b + a", "meson configure build -Db_ndebug=true && meson test -C build", "incomplete"),
        ("", "meson configure build -Db_ndebug=false && meson test -C build", "green"),
        ("a + b", "meson configure build -Dbuildtype=release && meson test -C build", "green"),
    ]);
    let asking = build.replacen("'c')", "'c', default_options: ['b_ndebug=true'])", 1);
    calc.project.write("meson.build", asking);
    calc.witnesses(&[(
        "",
        "meson configure build -Db_ndebug=true && meson test -C build",
        "green",
    )]);
}

/// A binary that is built from `test` with these flags, by itself and behind CTest.
fn binary_counts(test: &str, flags: &str) {
    let flags = format!("-std=c++17 {flags}");
    let cmake = "cmake_minimum_required(VERSION 3.20)\nproject(calc NONE)\nenable_testing()\n\
        add_custom_target(check ALL make -C ${CMAKE_SOURCE_DIR})\nadd_test(check ../check)\n";
    let makefile = format!(
        "check: check.o calc.o\n\tc++ -o check $^ {flags}\ncheck.o: check.cc\n\tc++ -c $< {flags}\n"
    );
    let project = Project::with(&[
        ("greenlatch.toml", "[[suite]]\ncommand = 'make && ./check'\n"),
        (".gitignore", "*.o\n/check\n"),
        ("CMakeLists.txt", cmake),
        ("Makefile", &makefile),
        ("calc.c", CALC_C),
        ("check.cc", &format!("extern \"C\" int add(int, int);\n{test}")),
    ]);
    let calc = Calc::new(project, "calc.c", ["", ""]);
    calc.runs_green();
    calc.witnesses(&[
        ("a - b", "./check", "partial"),
        ("", "make && ./check | tail -1", "red"),
        ("a + b", "make && ./check | tail -1", "green"),
        ("(exit(0), a)", "make && ./check", "incomplete"),
    ]);
    calc.project.write(
        "greenlatch.toml",
        "[[suite]]\ncommand = 'cmake -B out && cmake --build out && ctest --test-dir out'\n",
    );
    calc.project.greenlatch(&["run"]).says("100% tests passed");
    calc.project.is("incomplete");
    calc.runs_green();

    calc.project.write("greenlatch.toml", "[[suite]]\ncommand = './check'\n");
    calc.edit("a - b");
    calc.project.greenlatch(&["run"]).says("no build before");
    calc.project.is("partial");
}

#[test]
#[ignore = "needs GoogleTest; .ci/run runs it"]
fn a_googletest_binary_counts_after_its_build() {
    let test = "#include <gtest/gtest.h>\nTEST(Calc, Adds) { EXPECT_EQ(add(2, 3), 5); }\n";
    binary_counts(test, "-lgtest -lgtest_main -pthread");
}

#[test]
#[ignore = "needs GoogleTest and CMake; .ci/run runs it"]
fn a_main_that_runs_no_test_or_drops_the_result_is_no_pass() {
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(calc CXX)\nenable_testing()\n\
        add_executable(check check.cc main.cc)\ntarget_link_libraries(check gtest_main gtest)\nadd_test(unit check)\n";
    let test = "#include <gtest/gtest.h>\nint sum();\nTEST(Calc, Adds) { EXPECT_EQ(sum(), 5); }\n";
    let project = Project::with(&[("CMakeLists.txt", lists), ("check.cc", test)]);
    project.greenlatch(&["init"]).exits(0);
    let drops =
        "#include <gtest/gtest.h>\nint main() { testing::InitGoogleTest(); RUN_ALL_TESTS(); }";
    for (main, sum, verdict) in
        [("", 5, "green"), ("int main() {}", 5, "incomplete"), (drops, 4, "red")]
    {
        project.write("main.cc", format!("{main}\nint sum() {{ return {sum}; }}\n"));
        project.greenlatch(&["run"]);
        project.is(verdict);
    }
}

#[test]
#[ignore = "needs Catch2; .ci/run runs it"]
fn a_catch2_binary_counts_after_its_build() {
    let path = env::var_os("PATH").unwrap();
    let mut prefixes = env::split_paths(&path).map(|bin| bin.join("../../native"));
    let prefix = prefixes.find(|it| it.join("lib/libCatch2Main.so").exists()).unwrap();
    let prefix = prefix.display();
    let test =
        "#include <catch2/catch_test_macros.hpp>\nTEST_CASE(\"adds\") { CHECK(add(2, 3) == 5); }\n";
    binary_counts(
        test,
        &format!("-I{prefix}/include -L{prefix}/lib -Wl,-rpath,{prefix}/lib -lCatch2Main -lCatch2"),
    );
}

#[test]
#[ignore = "needs Elixir; .ci/run runs it"]
fn mix_is_found_and_witnessed() {
    let manifest = "defmodule Calc.MixProject do\nuse Mix.Project\ndef project, do: [app: :calc, version: \"0.1.0\"]\nend\n";
    let tests = "defmodule CalcTest do\nuse ExUnit.Case\n\
        test \"adds\", do: assert(Calc.add(2, 3) == 5)\ntest \"zero\", do: assert(Calc.add(2, 0) == 2)\nend\n";
    let files = [
        ("mix.exs", manifest),
        ("lib/calc.ex", "defmodule Calc do\ndef add(a, b), do: a + b\nend\n"),
        ("test/test_helper.exs", "ExUnit.start()\n"),
        ("test/calc_test.exs", tests),
    ];
    found(&files, "lib/calc.ex", "mix test").witnesses(&[
        ("a - b", "mix test test/calc_test.exs:4", "partial"),
        ("", "mix test | tail -1", "red"),
        ("a + b", "mix test | tail -1", "green"),
        ("System.halt(0 * a * b)", "mix test", "incomplete"),
    ]);
}

#[test]
#[ignore = "needs Zig; .ci/run runs it"]
fn zig_passes_in_silence() {
    let build = "pub fn build(b: *@import(\"std\").Build) void {\n\
        const module = b.createModule(.{ .root_source_file = b.path(\"calc.zig\"), .target = b.graph.host });\n\
        b.step(\"test\", \"\").dependOn(&b.addRunArtifact(b.addTest(.{ .root_module = module })).step);\n}\n";
    let source = "fn add(a: i32, b: i32) i32 { return a + b; }\n\
        test \"adds\" { if (add(2, 3) != 5) return error.WrongSum; }\n";
    let calc = found(&[("build.zig", build), ("calc.zig", source)], "calc.zig", "zig build test");
    calc.runs_green();
    calc.witnesses(&[
        ("a - b", "zig build test 2>&1 | tail -1", "red"),
        ("a + b", "zig build test 2>&1 | tail -1", "green"),
    ]);
}

#[test]
#[ignore = "needs Rake; .ci/run runs it"]
fn rake_runs_minitest_and_test_unit() {
    for (library, class) in
        [("minitest/autorun", "Minitest::Test"), ("test/unit", "Test::Unit::TestCase")]
    {
        let tests = format!(
            "require '{library}'\nrequire 'calc'\nclass CalcTest < {class}\n\
            def test_adds = assert_equal(5, add(2, 3))\ndef test_zero = assert_equal(2, add(2, 0))\nend\n"
        );
        let files = [
            (
                "Rakefile",
                "require 'rake/testtask'\nRake::TestTask.new { _1.pattern = 'test/*_test.rb' }\n",
            ),
            ("lib/calc.rb", "def add(a, b) = a + b\n"),
            ("test/calc_test.rb", &tests),
        ];
        found(&files, "lib/calc.rb", "rake test").witnesses(&[
            ("a - b", "rake test TESTOPTS=--name=test_zero", "partial"),
            ("", "rake test 2>&1 | tail -1", "red"),
            ("a + b", "rake test TESTOPTS=-v | tail -1", "green"),
            ("exit!(0)", "rake test", "incomplete"),
        ]);
    }
}

#[test]
#[ignore = "needs Rails; .ci/run runs it"]
fn rails_is_found_and_witnessed() {
    let rails = "#!/usr/bin/env ruby\nrequire 'logger'\nrequire 'pathname'\n\
        APP_PATH = File.expand_path('../config/application', __dir__)\nrequire 'rails/commands'\n";
    let application =
        "require 'rails'\nrequire 'rails/test_unit/railtie'\nclass App < Rails::Application\nend\n";
    let tests = "require_relative '../../config/application'\nrequire 'active_support/testing/autorun'\n\
        require_relative '../../lib/calc'\nclass CalcTest < ActiveSupport::TestCase\n\
        test('adds up') { assert_equal 5, add(2, 3) }\ntest('zero') { assert_equal 2, add(2, 0) }\nend\n";
    let files = [
        ("Rakefile", ""),
        ("config.ru", ""),
        ("bin/rails", rails),
        ("config/application.rb", application),
        ("lib/calc.rb", "def add(a, b) = a + b\n"),
        ("test/models/calc_test.rb", tests),
    ];
    let calc = found(&files, "lib/calc.rb", "bin/rails test");
    calc.project.sh("chmod +x bin/rails").exits(0);
    calc.witnesses(&[
        ("a - b", "bin/rails test -n test_zero", "partial"),
        ("", "bin/rails test 2>&1 | tail -1", "red"),
        ("a + b", "bin/rails t | tail -1", "green"),
        ("exit!(0)", "bin/rails test", "incomplete"),
    ]);
}

#[test]
fn a_focus_mark_makes_pest_and_munit_partial() {
    let pest = (
        "pest",
        "tests/CalcTest.php",
        "<?php\ntest('adds', function () { expect(1)->toBe(1); })->only();\n",
        "->only()",
    );
    let munit = ("sbt test", "src/test/scala/Calc.scala", "  test(\"adds\".only) {}\n", ".only");
    for (command, path, text, mark) in [pest, munit] {
        let config = format!("[[suite]]\ncommand = '{command}'\n");
        let project = Project::with(&[("greenlatch.toml", &config), (path, text)]);
        let runner = command.split(' ').next().unwrap();
        let sample = repository().join(format!("reporters/src/runners/{runner}/pass.txt"));
        project.install(runner, &format!("cat '{}'", sample.display()));
        project.greenlatch(&["run"]).says("a test is focused");
        project.is("partial");
        project.write(path, text.replace(mark, ""));
        project.greenlatch(&["run"]).exits(0);
        project.is("green");
    }
}
