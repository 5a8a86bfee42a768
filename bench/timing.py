"""Times commands with hyperfine, in turns, so that a busy moment slows all of them alike."""

from __future__ import annotations

import json
import shlex
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROUNDS = 7


@dataclass
class Command:
    """A command, and what shows that it did the work that is meant."""

    words: list[str]
    folder: Path
    environment: dict[str, str]
    stdin: Path | None = None
    exits: int = 0
    says: str = ""
    before_each: list[str] | None = None
    runs: int = 3

    def run(self) -> str:
        """Runs it once, fails unless it did as expected, and returns what it printed."""
        if self.before_each:
            Command(self.before_each, self.folder, self.environment).run()
        done = subprocess.run(
            self.words,
            cwd=self.folder,
            env=self.environment,
            input=self.stdin.read_text() if self.stdin else "",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if done.returncode != self.exits or self.says not in done.stdout:
            raise SystemExit(
                f"`{shlex.join(self.words)}` should exit {self.exits} and say "
                f"{self.says!r}, but exited {done.returncode}:\n{done.stdout[-2000:]}"
            )
        return done.stdout

    def hyperfine(self) -> Any:
        """One round's result, as hyperfine exports it."""
        with tempfile.NamedTemporaryFile() as export:
            words = ["hyperfine", "--shell=none", "--style=none", f"--runs={self.runs}"]
            words += ["--ignore-failure", f"--export-json={export.name}"]
            if self.stdin:
                words += [f"--input={self.stdin}"]
            if self.before_each:
                words += [f"--prepare={shlex.join(self.before_each)}"]
            words += [shlex.join(self.words)]
            Command(words, self.folder, self.environment).run()
            result = json.load(export)["results"][0]
        if set(result["exit_codes"]) != {self.exits}:
            raise SystemExit(
                f"`{shlex.join(self.words)}` exited {result['exit_codes']}"
            )
        return result


@dataclass
class Cost:
    """The median time and the peak resident memory."""

    ms: float
    mb: float


def cost(results: list[Any]) -> Cost:
    """Sums up rounds of one command."""
    times = [time for result in results for time in result["times"]]
    peak = max(size for result in results for size in result["memory_usage_byte"])
    return Cost(statistics.median(times) * 1000, peak / 1e6)


def measure(*commands: Command) -> list[Cost]:
    """Each command's cost, after a first run that checks it and warms the caches."""
    for command in commands:
        command.run()
    rounds = [[command.hyperfine() for command in commands] for _ in range(ROUNDS)]
    return [cost(list(results)) for results in zip(*rounds)]
