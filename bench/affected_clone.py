"""A scratch clone for `affected.py`, and what the benchmark needs to know of each runner."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

OURS, FULL = "greenlatch", "full"
CODE = {".py", ".js", ".jsx", ".mjs", ".ts", ".tsx", ".go", ".rs"}
USUAL_COMMANDS = {
    "Cargo.toml": "cargo test --workspace",
    "go.mod": "go test ./...",
    "package.json": "npm test",
    "pyproject.toml": "python3 -m pytest",
    "setup.py": "python3 -m pytest",
}
# A fault may make a test take memory without end.
MAX_DATA_KIB = 6 << 20


@dataclass(frozen=True)
class Runner:
    """Flags to add to the suite's command, where the runner has them."""

    fail_fast: str = ""
    # The other selector's name and flags; `{base}` is the commit to compare with.
    peer: tuple[str, str] | None = None
    uncached: str = ""
    build_only: str = ""
    # The variable that gives each contender a cache of its own, so that each pays for its build.
    cache: str = ""
    is_recorded: bool = False


TESTMON = ("pytest-testmon", "-p pytest-testmon --testmon --testmon-forceselect")
RUNNERS = {
    "pytest": Runner(
        "-x", TESTMON if importlib.util.find_spec("testmon") else None, is_recorded=True
    ),
    "vitest": Runner("--bail=1", ("vitest --changed", "--changed {base}")),
    "jest": Runner("--bail=1", ("jest --changedSince", "--changedSince {base}")),
    "go test": Runner(
        "-failfast", ("Go's test cache", ""), "-count=1", cache="GOCACHE"
    ),
    "cargo ": Runner(build_only="--no-run", cache="CARGO_TARGET_DIR"),
}


class Cost(NamedTuple):
    wall: float
    cpu: float
    has_passed: bool


def extended(line: str, flags: str) -> str:
    head, separator, tail = line.partition(" -- ")
    if line.startswith("cargo "):
        return f"{head} {flags}{separator}{tail}"
    needs_separator = flags and line.startswith("npm ") and not separator
    return f"{line} -- {flags}" if needs_separator else f"{line} {flags}"


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Clone:
    """It lies in a folder with its caches and results, from which a stopped run goes on."""

    def __init__(self, argument: str, out: Path, binary: Path) -> None:
        path, _, command = argument.partition("=")
        source = Path(path).resolve()
        self.folder, self.binary = out / source.name, shlex.quote(str(binary))
        self.root, self.log = self.folder / "clone", self.folder / "last-run.log"
        usual = (it for name, it in USUAL_COMMANDS.items() if (source / name).exists())
        self.command = script = command or next(usual, "")
        if script.startswith("npm "):
            manifest = json.loads((source / "package.json").read_text())
            script = manifest.get("scripts", {}).get("test", "")
        known = [
            runner
            for word, runner in RUNNERS.items()
            if re.search(rf"\b{word}", script)
        ]
        if not known:
            sys.exit(f"give the test runner's command, as in {path}='pytest tests'")
        self.runner = known[0]
        if not self.root.exists():
            subprocess.run(["git", "clone", "-q", source, self.root], check=True)
            self.git("branch", "-f", "bench-head", "HEAD")
            if (source / "node_modules").exists():
                (self.root / "node_modules").symlink_to(source / "node_modules")
        self.head = self.git("rev-parse", "bench-head").strip()
        ours = "greenlatch.toml\n.claude\nnode_modules\n.testmondata*\n"
        (self.root / ".git/info/exclude").write_text(ours)
        (self.root / "greenlatch.toml").write_text(
            f"[[suite]]\nname = 'suite'\ncommand = {json.dumps(self.command)}\n"
            "stop_needs = 'affected'\n"
        )
        self.env = dict(os.environ)
        # Images for containers set this, and a developer's machine does not.
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        if self.runner.is_recorded and (self.root / "src").is_dir():
            self.env["PYTHONPATH"] = str(self.root / "src")
        self.time_limit = 3600.0

    def git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True)

    def check_out(self, commit: str) -> None:
        self.git("checkout", "-qf", "--detach", commit)

    def results(self) -> list[dict[str, Any]]:
        file = self.folder / "results.jsonl"
        lines = file.read_text().splitlines() if file.exists() else []
        return [json.loads(line) for line in lines]

    def note(self, **result: object) -> None:
        with (self.folder / "results.jsonl").open("a") as file:
            print(json.dumps(result), file=file)

    def cache_of(self, contender: str) -> Path:
        return self.folder / ("our-cache" if contender == OURS else "other-cache")

    def run(self, line: str, contender: str = OURS) -> Cost:
        cache = {self.runner.cache: str(self.cache_of(contender))}
        began, used = time.monotonic(), cpu_of_children()
        with self.log.open("w") as log:
            process = subprocess.Popen(
                f"ulimit -d {MAX_DATA_KIB}; exec env {line}",
                shell=True,
                cwd=self.root,
                env={**self.env, **cache} if self.runner.cache else self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # In a session of its own, it would lose our scheduling priority.
                preexec_fn=os.setpgrp,
            )
        try:
            # A fault may make a test loop for ever, which catches it too.
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(self.time_limit)
        finally:
            for ending in (signal.SIGTERM, signal.SIGKILL):
                with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, ending)
                    process.wait(5)
        wall, cpu = time.monotonic() - began, cpu_of_children() - used
        return Cost(round(wall, 3), round(cpu, 3), process.returncode == 0)

    def run_full(self, flags: str = "") -> Cost:
        flags = f"{self.runner.uncached} {flags}".strip()
        return self.run(extended(self.command, flags), FULL)

    def run_peer(self, base: str, flags: str = "") -> Cost:
        assert self.runner.peer
        name, own = self.runner.peer
        flags = f"{own.format(base=base)} {flags}".strip()
        return self.run(extended(self.command, flags), name)

    def keep_log(self, name: str) -> Path:
        return self.log.replace(self.folder / f"{name}.log")

    def selection(self) -> str:
        """What greenlatch has last said that it runs."""
        lines = self.log.read_text(errors="replace").splitlines()
        said = (line for line in reversed(lines) if "suite: " in line[:20])
        return next(said, "").partition("suite: ")[2]

    def start_from(self, commit: str) -> None:
        """Makes this the upstream commit, of which greenlatch has seen the files and no run."""
        self.check_out(commit)
        self.git("update-ref", "--no-deref", "refs/remotes/origin/HEAD", commit)
        shutil.rmtree(self.root / ".claude/tdd-guard/data", ignore_errors=True)
        self.run(f"{self.binary} check")

    def fill_caches(self) -> None:
        """Brings builds and Go's results up to the commit that is checked out."""
        line = extended(self.command, self.runner.build_only)
        self.run(line, FULL)
        if not self.cache_of(FULL).exists():
            sys.exit(f"`{line}` has built nothing; see {self.log}")
        shutil.rmtree(self.cache_of(OURS), ignore_errors=True)
        shutil.copytree(self.cache_of(FULL), self.cache_of(OURS), symlinks=True)
