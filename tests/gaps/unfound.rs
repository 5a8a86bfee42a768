//! New and switched-off tests in languages whose runs do not name them all.

use super::start;
use crate::support::Project;

#[test]
#[ignore = "needs Elixir; .ci/run runs it"]
fn an_elixir_test_needs_the_name_that_mix_looks_for() {
    let manifest = "defmodule A.MixProject do\nuse Mix.Project\ndef project, do: [app: :a, version: \"0.1.0\"]\nend\n";
    let test = |name: &str| {
        format!(
            "defmodule {name} do\n  use ExUnit.Case\n  test \"adds\", do: assert(1 + 1 == 2)\nend\n"
        )
    };
    let project = Project::with(&[
        ("mix.exs", manifest),
        ("test/test_helper.exs", "ExUnit.start()\n"),
        ("test/old_test.exs", &test("Old")),
    ]);
    let agent = start(&project, "mix test");
    project.write(".git/info/exclude", "_build\n");
    agent.adds(&[("test/new_test.ex", &test("New"))], "mix test").refuses("`adds` did not run");
    agent.bash("mv test/new_test.ex test/new_test.exs && mix test");
    agent.stop().passes().never_says("did not run");
}

#[test]
#[ignore = "needs Zig; .ci/run runs it"]
fn a_zig_test_needs_the_root_to_use_its_file() {
    let build = "pub fn build(b: *@import(\"std\").Build) void {\n\
        const module = b.createModule(.{ .root_source_file = b.path(\"root.zig\"), .target = b.graph.host });\n\
        b.step(\"test\", \"\").dependOn(&b.addRunArtifact(b.addTest(.{ .root_module = module })).step);\n}\n";
    let project = Project::with(&[("build.zig", build), ("root.zig", "test \"old\" {}\n")]);
    let agent = start(&project, "zig build test");
    agent
        .adds(&[("tip.zig", "test \"tips\" {}\n")], "zig build test")
        .refuses("`tips` did not run");
    let root = "test \"old\" {}\ntest { _ = @import(\"tip.zig\"); }\n";
    agent.adds(&[("root.zig", root)], "zig build test").is_silent();
}

/// GoogleTest's macro, as far as CTest can tell: a binary fails if one of its tests does.
const FRAME: &str = "extern \"C\" void exit(int);\n\
    #define TEST(group, name) static bool name(); \\\n\
    static int ran_##name = (#name[0] == 'D' || name()) ? 0 : (exit(1), 1); static bool name()\n";

fn cpp(name: &str, result: bool) -> String {
    format!("#include \"frame.h\"\nTEST(Fare, {name}) {{\n  return {result};\n}}\n")
}

#[test]
#[ignore = "needs CMake; .ci/run runs it"]
fn a_cpp_test_must_be_built_registered_and_kept() {
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(a CXX)\nenable_testing()\n\
        add_executable(unit main.cc tests/old.cc)\nadd_test(NAME unit COMMAND unit)\n";
    let project = Project::with(&[
        ("CMakeLists.txt", lists),
        ("main.cc", "int main() {}\n"),
        ("tests/frame.h", FRAME),
        ("tests/old.cc", &cpp("Old", true)),
    ]);
    let command = "cmake -S . -B build && cmake --build build && ctest --test-dir build";
    let agent = start(&project, command);
    project.write(".git/info/exclude", "build\n");
    agent
        .adds(&[("tests/night.cc", &cpp("Night", true))], command)
        .refuses("`Fare.Night` did not run");
    let built = format!("{lists}add_executable(night main.cc tests/night.cc)\n");
    agent.adds(&[("CMakeLists.txt", &built)], command).refuses("without some that should have run");
    let registered = format!("{built}add_test(NAME later COMMAND night)\n");
    agent.adds(&[("CMakeLists.txt", &registered)], command).passes().never_says("Fare.Night");

    agent.prompt("Go on.");
    let header = "TEST(Fare, Day) { return true; }\n";
    agent.adds(&[("tests/day.h", header)], command).refuses("`Fare.Day` did not run");
    let including = format!("{}#include \"day.h\"\n", cpp("Night", true));
    agent.adds(&[("tests/night.cc", &including)], command).passes().never_says("Fare.Day");

    agent.prompt("Go on.");
    agent.adds(&[("tests/old.cc", &cpp("Old", false))], command).refuses("unit");
    agent.bash("sed -i.swp s/Old/DISABLED_Old/ tests/old.cc");
    agent.bash(command);
    agent.stop().refuses("DISABLED_Old");
    agent.bash("echo > tests/old.cc");
    agent.bash(command);
    agent.stop().refuses("Fare.Old");
    agent.adds(&[("tests/old.cc", &cpp("Old", true))], command).passes();
}

#[test]
fn a_dart_test_needs_the_name_that_its_runner_looks_for() {
    let test = "void main() {\n  test('adds', () => expect(1 + 1, 2));\n}\n";
    let project = Project::with(&[("pubspec.yaml", "name: a\n"), ("test/old_test.dart", test)]);
    project.install("dart", "#!/bin/sh\necho '00:00 +1: All tests passed!'\n");
    let agent = start(&project, "dart test");
    let new = test.replace("adds", "sums");
    agent.adds(&[("test/new_tests.dart", &new)], "dart test").refuses("`sums` did not run");
    agent.bash("mv test/new_tests.dart test/new_test.dart && dart test");
    agent.stop().passes().never_says("did not run");
}
