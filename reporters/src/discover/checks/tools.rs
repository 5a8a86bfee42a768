//! The linters, type checkers and formatters that `init` knows, and how each runs without rewriting.

use crate::discover::Ecosystem::{self, Cargo, Dotnet, Go, Jvm, Node, Other, Php, Python, Ruby};
use crate::discover::checks::CheckKind::{self, Build, Format, Lint, Types};
use crate::runners::calls::Call;

pub struct Tool {
    pub name: &'static str,
    pub ecosystem: Ecosystem,
    pub kind: CheckKind,
    /// The program, with any subcommand.
    pub start: &'static str,
    /// What follows `start` where the project shows no command of its own.
    pub arguments: &'static str,
    /// It rewrites files unless it has one of these flags.
    pub dry_flags: &'static [&'static str],
    /// The starts of its config files' names, without a leading dot.
    pub files: &'static [&'static str],
    /// Text in a manifest or in `.pre-commit-config.yaml` that sets it up.
    pub signs: &'static [&'static str],
}

const fn tool(name: &'static str, ecosystem: Ecosystem, kind: CheckKind) -> Tool {
    Tool {
        name,
        ecosystem,
        kind,
        start: name,
        arguments: "",
        dry_flags: &[],
        files: &[],
        signs: &[],
    }
}

/// Where two fit a call, the first one has it.
#[rustfmt::skip]
pub static TOOLS: &[Tool] = &[
    Tool { start: "ruff format", arguments: "--check .", dry_flags: &["--check", "--diff"], signs: &["[tool.ruff.format", "id: ruff-format"], ..tool("ruff-format", Python, Format) },
    Tool { arguments: "check .", files: &["ruff.toml"], signs: &["[tool.ruff", "id: ruff"], ..tool("ruff", Python, Lint) },
    Tool { files: &["flake8"], signs: &["[flake8]", "id: flake8"], ..tool("flake8", Python, Lint) },
    Tool { arguments: "--recursive=y .", files: &["pylintrc"], signs: &["[tool.pylint"], ..tool("pylint", Python, Lint) },
    Tool { arguments: ".", files: &["mypy.ini"], signs: &["[tool.mypy", "[mypy]"], ..tool("mypy", Python, Types) },
    Tool { files: &["pyrightconfig"], signs: &["[tool.pyright"], ..tool("pyright", Python, Types) },
    Tool { start: "ty check", files: &["ty.toml"], signs: &["[tool.ty]", "[tool.ty."], ..tool("ty", Python, Types) },
    Tool { arguments: "--check .", dry_flags: &["--check", "--diff"], signs: &["[tool.black", "id: black"], ..tool("black", Python, Format) },
    Tool { arguments: "--check-only .", dry_flags: &["--check", "--check-only", "-c", "--diff"], files: &["isort.cfg"], signs: &["[tool.isort", "[isort]"], ..tool("isort", Python, Format) },
    Tool { arguments: ".", files: &["eslint.config", "eslintrc"], signs: &["\"eslintConfig\""], ..tool("eslint", Node, Lint) },
    Tool { arguments: "ci .", files: &["biome.json"], ..tool("biome", Node, Lint) },
    Tool { files: &["oxlintrc"], ..tool("oxlint", Node, Lint) },
    tool("xo", Node, Lint),
    tool("standard", Node, Lint),
    tool("stylelint", Node, Lint),
    Tool { start: "next lint", ..tool("next-lint", Node, Lint) },
    Tool { start: "ng lint", ..tool("ng-lint", Node, Lint) },
    tool("vue-tsc", Node, Types),
    tool("svelte-check", Node, Types),
    tool("tsgo", Node, Types),
    Tool { arguments: "--noEmit", files: &["tsconfig.json"], ..tool("tsc", Node, Types) },
    Tool { arguments: "--check .", dry_flags: &["--check", "-c", "--list-different", "-l"], files: &["prettierrc", "prettier.config"], ..tool("prettier", Node, Format) },
    Tool { dry_flags: &["--check", "--list-different"], ..tool("oxfmt", Node, Format) },
    Tool { start: "cargo clippy", arguments: "--workspace --all-targets -- -D warnings", files: &["clippy.toml"], signs: &["lints.clippy"], ..tool("clippy", Cargo, Lint) },
    Tool { start: "cargo fmt", arguments: "--all --check", dry_flags: &["--check"], files: &["rustfmt.toml"], ..tool("rustfmt", Cargo, Format) },
    Tool { start: "golangci-lint run", files: &["golangci."], ..tool("golangci-lint", Go, Lint) },
    Tool { start: "go vet", ..tool("vet", Go, Lint) },
    Tool { arguments: "./...", files: &["staticcheck.conf"], ..tool("staticcheck", Go, Lint) },
    Tool { start: "go build ./...", ..tool("go-build", Go, Build) },
    Tool { files: &["standard.yml"], ..tool("standardrb", Ruby, Lint) },
    Tool { files: &["rubocop.yml"], ..tool("rubocop", Ruby, Lint) },
    Tool { arguments: "analyse", files: &["phpstan.neon", "phpstan.dist.neon"], ..tool("phpstan", Php, Types) },
    Tool { files: &["psalm.xml"], ..tool("psalm", Php, Types) },
    Tool { files: &["phpcs.xml"], ..tool("phpcs", Php, Lint) },
    Tool { arguments: "--test", dry_flags: &["--test"], files: &["pint.json"], signs: &["laravel/pint"], ..tool("pint", Php, Format) },
    Tool { arguments: "fix --dry-run", dry_flags: &["--dry-run", "check"], files: &["php-cs-fixer"], ..tool("php-cs-fixer", Php, Format) },
    Tool { start: "dotnet format", dry_flags: &["--verify-no-changes"], ..tool("dotnet-format", Dotnet, Format) },
    Tool { start: "mvn spotless:check", signs: &["spotless-maven-plugin"], ..tool("spotless", Jvm, Format) },
    Tool { start: "mvn checkstyle:check", signs: &["maven-checkstyle-plugin"], ..tool("checkstyle", Jvm, Lint) },
    Tool { start: "gradle spotlessCheck", signs: &["diffplug.spotless", "plugins.spotless"], ..tool("spotless", Jvm, Format) },
    Tool { start: "gradle detekt", signs: &["arturbosch.detekt", "plugins.detekt"], ..tool("detekt", Jvm, Lint) },
    Tool { start: "mix format", arguments: "--check-formatted", dry_flags: &["--check-formatted"], files: &["formatter.exs"], ..tool("mix-format", Other, Format) },
    Tool { start: "mix credo", files: &["credo.exs"], ..tool("credo", Other, Lint) },
    Tool { start: "dart analyze", files: &["analysis_options.yaml"], ..tool("dart-analyze", Other, Lint) },
    Tool { files: &["swiftlint.yml"], ..tool("swiftlint", Other, Lint) },
];

impl Tool {
    /// The tool that the call starts.
    pub fn of(call: &Call) -> Option<&'static Self> {
        let words =
            || [call.program()].into_iter().chain(call.words.iter().skip(1).map(|it| &**it));
        let starts = |tool: &&Self| {
            let own: Vec<_> = tool.start.split(' ').collect();
            words().filter(|word| !word.starts_with('+')).take(own.len()).eq(own)
        };
        TOOLS.iter().find(starts)
    }
}

/// Whether the call is seen to change the project's files.
pub fn rewrites(call: &Call) -> bool {
    #[rustfmt::skip]
    const FLAGS: &[&str] = &[
        "--fix", "--write", "--apply", "--autocorrect", "--auto-correct", "--unsafe-fixes", "--alter",
        "--in-place", "--add-noqa", "--generate-baseline", "--set-baseline",
    ];
    const PROGRAMS: [&str; 7] = ["automd", "sed", "phpcbf", "autopep8", "gofmt", "doctoc", "git"];
    let has = |flags: &[&str]| call.words.iter().any(|word| flags.contains(&word.as_str()));
    let tool = Tool::of(call);
    call.words.iter().any(|word| FLAGS.iter().any(|flag| word.starts_with(flag)))
        || PROGRAMS.contains(&call.program())
        || tool.is_some_and(|tool| match tool.name {
            "rubocop" | "standardrb" => has(&["-a", "-A", "-x"]),
            "prettier" if has(&["-w"]) => true,
            _ => !tool.dry_flags.is_empty() && !has(tool.dry_flags),
        })
}
