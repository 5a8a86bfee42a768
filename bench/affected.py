"""Measures `greenlatch run --affected` on real commits, and on seeded faults.

A repository is a git checkout whose tests run in this environment. It is cloned into a scratch
folder, and stays as it is. `PATH=COMMAND` gives its test command.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import json
import os
import random
import re
import resource
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

OURS = "greenlatch"
USUAL_COMMANDS = {
    "Cargo.toml": "cargo test --workspace",
    "go.mod": "go test ./...",
    "package.json": "npm test",
    "pyproject.toml": "python3 -m pytest",
    "setup.py": "python3 -m pytest",
}
CODE = {".py", ".js", ".jsx", ".mjs", ".ts", ".tsx", ".go", ".rs"}
DATA = {".json", ".csv", ".txt", ".yaml", ".yml", ".toml", ".xml", ".html", ".snap"}
CONFIG = re.compile(
    r"(^|/)(pyproject\.toml|setup\.cfg|pytest\.ini|conftest\.py|Cargo\.toml|go\.mod"
    r"|package\.json|tsconfig\.json|(jest|vitest|vite)\.config\.\w+)$"
)
# The same words in a comment or a docstring would be no fault.
STATEMENT = re.compile(
    r"^[ \t}]*((if|elif|else if|while|return|let|const) |[\w.]+ :?= ).*", re.MULTILINE
)
SWAPS = {
    " == ": " != ",
    " != ": " == ",
    " < ": " >= ",
    " > ": " <= ",
    " + ": " - ",
    " and ": " or ",
    " or ": " and ",
    " && ": " || ",
    " is not ": " is ",
    "if not ": "if ",
    "True": "False",
    "False": "True",
    "true": "false",
    " = 0": " = 1",
    " = 1": " = 2",
}


@dataclass
class Cost:
    wall: float
    cpu: float
    has_passed: bool


@dataclass
class Results:
    """Times are ratios to a plain full run, of wall time and of CPU time."""

    stops: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    recording: list[tuple[float, float]] = field(default_factory=list)
    full_seconds: list[float] = field(default_factory=list)
    commits: Counter[str] = field(default_factory=Counter)
    caught: Counter[str] = field(default_factory=Counter)
    narrowed: int = 0
    tried: int = 0
    missed: dict[str, list[str]] = field(default_factory=dict)


def ratio(part: Cost, whole: Cost) -> tuple[float, float]:
    return part.wall / whole.wall, part.cpu / whole.cpu


class Clone:
    def __init__(self, argument: str, scratch: Path, binary: Path) -> None:
        path, _, command = argument.partition("=")
        source, self.root = Path(path).resolve(), scratch / "clone"
        self.binary, self.saved = shlex.quote(str(binary)), scratch / "saved"
        subprocess.run(["git", "clone", "-q", source, self.root], check=True)
        usual = (it for name, it in USUAL_COMMANDS.items() if (source / name).exists())
        self.command = command or next(usual, "")
        if not self.command:
            sys.exit(f"give the test command of {path}, as in {path}='pytest tests'")
        if (source / "node_modules").exists():
            (self.root / "node_modules").symlink_to(source / "node_modules")
        ours = "greenlatch.toml\n.claude\nnode_modules\n.testmondata*\n"
        (self.root / ".git/info/exclude").write_text(ours)
        (self.root / "greenlatch.toml").write_text(
            f"[[suite]]\ncommand = {json.dumps(self.command)}\nstop_needs = 'affected'\n"
        )
        # Go would otherwise replay what has not changed, and no run would be a full one.
        self.env = {**os.environ, "GOFLAGS": "-count=1"}
        if (self.root / "src").is_dir():
            self.env["PYTHONPATH"] = str(self.root / "src")
        self.time_limit = 3600.0

    def git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True)

    def check_out(self, commit: str) -> None:
        self.git("checkout", "-qf", "--detach", commit)

    def run(self, line: str) -> Cost:
        def cpu() -> float:
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            return usage.ru_utime + usage.ru_stime

        began, used = time.monotonic(), cpu()
        process = subprocess.Popen(
            f"exec env {line}",
            shell=True,
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        # A fault may make a test loop for ever, which catches it too.
        for ending in (None, signal.SIGTERM, signal.SIGKILL):
            if ending:
                os.killpg(process.pid, ending)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(10 if ending else self.time_limit)
                break
        return Cost(time.monotonic() - began, cpu() - used, process.returncode == 0)

    def peers(self, base: str) -> dict[str, str]:
        """The other selectors, each with its line."""
        manifest = self.root / "package.json"
        script = self.command
        if script.startswith("npm") and manifest.exists():
            script = json.loads(manifest.read_text()).get("scripts", {}).get("test", "")
        to_runner = f"{self.command} --" if script != self.command else self.command
        if "pytest" in script and importlib.util.find_spec("testmon"):
            return {"pytest-testmon": f"{self.command} --testmon"}
        if "vitest" in script:
            return {"vitest --changed": f"{to_runner} --changed {base}"}
        if "jest" in script:
            return {"jest --changedSince": f"{to_runner} --changedSince {base}"}
        if script.startswith("go test"):
            return {"Go's test cache": f"GOFLAGS= {self.command}"}
        return {}

    def state(self) -> list[Path]:
        return [*self.root.glob(".claude"), *self.root.glob(".testmondata*")]

    def forget(self) -> None:
        for path in self.state():
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def save(self) -> None:
        self.saved.mkdir()
        subprocess.run(["cp", "-a", *self.state(), self.saved], check=True)

    def restore(self) -> None:
        self.forget()
        subprocess.run(["cp", "-a", f"{self.saved}/.", self.root], check=True)


def replay(clone: Clone, commit: str, results: Results) -> str:
    """Returns what became of the commit."""
    parent = clone.git("rev-parse", f"{commit}^").strip()
    peers, is_compiled = clone.peers(parent), clone.command.startswith(("cargo", "go "))
    clone.check_out(parent)
    clone.forget()
    full = clone.run(clone.command)
    if not full.has_passed:
        return "left out, as the suite fails here"
    recorded = clone.run(f"{clone.binary} run")
    for line in peers.values():
        clone.run(line)
    lines = {OURS: f"{clone.binary} run --affected", **peers}
    costs: dict[str, Cost] = {}
    if is_compiled:
        lines["full"] = clone.command
    for name, line in lines.items():
        if is_compiled and costs:
            # Each must pay for building the change.
            clone.check_out(parent)
            clone.run(clone.command)
        clone.check_out(commit)
        costs[name] = clone.run(line)
    if not costs[OURS].has_passed:
        return "left out, as the suite fails here"
    if not is_compiled:
        results.recording.append(ratio(recorded, full))
    full = costs.pop("full", full)
    results.full_seconds.append(full.wall)
    for name, cost in costs.items():
        results.stops.setdefault(name, []).append(ratio(cost, full))
    is_green = clone.run(f"{clone.binary} check").has_passed
    return "that ended green" if is_green else "that ended on a part"


def faults(clone: Clone, chance: random.Random) -> Iterator[tuple[str, str, str]]:
    """Kinds, files and their faulty texts, without end."""
    paths = clone.git("ls-files", "-z").split("\0")
    beside = re.compile(r"(^|/)(\.|docs?/|examples?/|bench)")
    paths = [
        it for it in paths if (clone.root / it).is_file() and not beside.search(it)
    ]
    configs = [it for it in paths if CONFIG.search(it)]
    code = [it for it in paths if Path(it).suffix in CODE and it not in configs]
    pools = {
        "source": [it for it in code if "test" not in it.lower()],
        "data": [it for it in paths if Path(it).suffix in DATA and it not in configs],
        "config": configs,
    }
    kinds = [kind for kind in ["source"] * 8 + ["data", "config"] if pools[kind]]
    while kinds:
        kind = chance.choice(kinds)
        path = chance.choice(pools[kind])
        text = (clone.root / path).read_text(errors="surrogateescape")
        spots = [
            (line.start() + found.start(), old)
            for line in STATEMENT.finditer(text)
            for old in SWAPS
            for found in re.finditer(re.escape(old), line[0])
        ]
        if kind != "source":
            yield kind, path, text[: len(text) // 2]
        elif spots:
            at, old = chance.choice(spots)
            yield kind, path, text[:at] + SWAPS[old] + text[at + len(old) :]


def seed(clone: Clone, head: str, options: argparse.Namespace, into: Results) -> None:
    clone.check_out(head)
    clone.forget()
    peers, base = clone.peers(head), clone.run(f"{clone.binary} run")
    if not base.has_passed:
        sys.exit(f"`{clone.command}` fails at {head}, so no fault can be seeded")
    for line in peers.values():
        clone.run(line)
    clone.save()
    clone.time_limit = 10 + 4 * base.wall
    # Python trusts bytecode whose source has the same size and second.
    clone.env["PYTHONDONTWRITEBYTECODE"] = "1"
    ends = time.monotonic() + 60 * options.minutes
    for kind, path, text in faults(clone, random.Random(options.seed)):
        is_enough = sum(into.caught.values()) >= options.faults
        if is_enough or into.tried >= 10 * options.faults or time.monotonic() > ends:
            return
        into.tried += 1
        (clone.root / path).write_text(text, errors="surrogateescape")
        listing = subprocess.run(
            f"{clone.binary} run --affected --list",
            shell=True,
            cwd=clone.root,
            env=clone.env,
            capture_output=True,
            check=True,
        )
        is_narrowed = b"all tests are needed" not in listing.stdout
        ours = clone.run(f"{clone.binary} run --affected")
        # What a part of the suite catches, the whole is taken to catch.
        if not ours.has_passed or (
            is_narrowed and not clone.run(clone.command).has_passed
        ):
            into.caught[kind] += 1
            into.narrowed += is_narrowed
            tried = {OURS: ours, **{it: clone.run(line) for it, line in peers.items()}}
            for name, cost in tried.items():
                into.missed.setdefault(name, []).extend([path] * cost.has_passed)
            if ours.has_passed:
                print(f"missed:\n{clone.git('diff')}", flush=True)
        clone.check_out(head)
        clone.restore()


def medians(ratios: list[tuple[float, float]]) -> tuple[float, float]:
    walls, cpus = zip(*ratios)
    return statistics.median(walls), statistics.median(cpus)


def report(results: Results) -> bool:
    """Prints the figures, and returns whether they meet the targets."""
    holds = not results.missed.get(OURS)
    for outcome, number in results.commits.items():
        print(f"- commits {outcome}: {number}")
    if results.full_seconds:
        print(f"- a full run: {statistics.median(results.full_seconds):.1f} s")
    if results.recording:
        wall, cpu = medians(results.recording)
        print(f"- a recorded full run: {wall:.2f}x, CPU {cpu:.2f}x (target 1.15x)")
        holds &= wall <= 1.15
    kinds = ", ".join(f"{number} in {kind}" for kind, number in results.caught.items())
    print(
        f"- faults: {results.tried} tried; caught by the suite: {kinds or 'none'}; "
        f"for {results.narrowed} of those a part was selected\n"
    )
    print(
        "| Selector | Median time | Median CPU time | Faults missed |\n|---|--:|--:|--:|"
    )
    times = {name: medians(ratios) for name, ratios in results.stops.items()}
    for name in {**times, **results.missed}:
        cells = [f"{it:.2f}x" for it in times[name]] if name in times else ["", ""]
        missed = len(results.missed[name]) if name in results.missed else ""
        print(f"| {name} | {' | '.join(cells)} | {missed} |")
    if OURS in times:
        sound = [it[0] for name, it in times.items() if not results.missed.get(name)]
        holds &= times[OURS][0] <= min(0.3, 1.1 * min(sound, default=1))
    print(
        f"\nWhat was measured {'meets' if holds else 'misses'} the targets.\n",
        flush=True,
    )
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(prog="just bench affected", description=__doc__)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--commits", type=int, default=20, help="for each repository")
    parser.add_argument(
        "--faults", type=int, default=50, help="that each repository's suite catches"
    )
    parser.add_argument(
        "--minutes", type=float, default=600, help="to spend on its faults at most"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("repositories", nargs="+", metavar="PATH[=COMMAND]")
    options, holds = parser.parse_args(), True
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start\n")
    for argument in options.repositories:
        with tempfile.TemporaryDirectory(prefix="greenlatch-bench-") as scratch:
            clone = Clone(argument, Path(scratch).resolve(), options.binary.resolve())
            head, results = clone.git("rev-parse", "HEAD").strip(), Results()
            print(f"## {argument} at {head[:10]}\n", flush=True)
            # A commit that changes only prose needs no run, and would flatter every selector.
            code = [f"*{ending}" for ending in sorted(CODE)]
            limits = [
                "--no-merges",
                "--min-parents=1",
                f"--max-count={options.commits}",
            ]
            commits = clone.git("rev-list", *limits, head, "--", *code).split()
            if commits:
                # Fills the caches of builds and bytecode.
                clone.run(clone.command)
            results.commits.update(replay(clone, it, results) for it in commits)
            if options.faults:
                seed(clone, head, options, results)
            holds &= report(results)
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
