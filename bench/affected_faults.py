"""Seeds faults for `affected.py`, and finds out which selectors miss one that the suite catches."""

from __future__ import annotations

import itertools
import random
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from affected_clone import CODE, OURS, Clone, extended

DATA = {
    ".json",
    ".csv",
    ".txt",
    ".yaml",
    ".yml",
    ".toml",
    ".xml",
    ".html",
    ".snap",
    ".bin",
}
PROSE = {".md", ".rst"}
CONFIG = re.compile(
    r"(^|/)(pyproject\.toml|setup\.cfg|pytest\.ini|conftest\.py|Cargo\.toml|go\.mod"
    r"|(jest|vitest|vite)\.config\.\w+)$|^(package|tsconfig)\.json$"
)
BESIDE = re.compile(r"(^|/)(\.|docs?/|examples?/|fuzz/|bench|perf|runtime-tests/)")
# The same words in a comment or a docstring would be no fault.
STATEMENT = re.compile(
    r"^[ \t}]*((if|elif|else if|while|return|let|const) |[\w.]+ :?= ).*", re.MULTILINE
)
SWAPS = {
    " == ": " != ",
    " != ": " == ",
    " === ": " !== ",
    " !== ": " === ",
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
TEST_DATA = re.compile(r"(^|/)(tests?|testdata|fixtures)/")
SIGNATURE = re.compile(r"^ *def \w+\((self, )?(?=(?!self|cls)\w)", re.MULTILINE)
# The faults that pass our selection are tried on the whole suite this many at a time.
BATCH = 12


class Fault(NamedTuple):
    kind: str
    path: str
    start: int
    end: int
    # With none, the file is removed.
    new: str | None

    @property
    def name(self) -> str:
        return f"{self.path}@{self.start}"


def read(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def swaps(path: str, text: str) -> list[Fault]:
    code = text.partition("#[cfg(test)]\nmod ")[0]
    return [
        Fault("source", path, line.start() + it.start(), line.start() + it.end(), new)
        for line in STATEMENT.finditer(code)
        for old, new in SWAPS.items()
        for it in re.finditer(re.escape(old), line[0])
    ]


def reshapings(path: str, text: str) -> list[Fault]:
    """The file's removal, and a new parameter for each of its Python functions."""
    places = [it.end() for it in SIGNATURE.finditer(text) if path.endswith(".py")]
    return [
        Fault("source", path, -1, -1, None),
        *(Fault("source", path, at, at, "extra, ") for at in places),
    ]


def cuts(kind: str, path: str, text: str) -> list[Fault]:
    starts = {len(text) // 4, len(text) // 2} if text else set()
    return [Fault(kind, path, start, len(text), "") for start in sorted(starts)]


def faults(clone: Clone, chance: random.Random) -> Iterator[Fault]:
    """Of each ten, one each is a reshaping, in data and in config, while those last. Files take turns."""
    paths = clone.git("ls-files", "-z").split("\0")
    paths = [it for it in paths if (clone.root / it).is_file()]
    own = [it for it in paths if not BESIDE.search(it)]
    configs = [it for it in own if CONFIG.search(it)]
    code = [it for it in own if Path(it).suffix in CODE and it not in configs]
    all_code = "\n".join(read(clone.root / it) for it in code)

    def is_data(path: Path) -> bool:
        """A file that no code names would only cost a run that passes."""
        if TEST_DATA.search(path.as_posix()) and path.suffix not in CODE:
            return path.stem in all_code
        names = [path.name, path.parent.name] if path.suffix in DATA else [path.name]
        is_named = any(f'{name}"' in all_code for name in names if name)
        return path.suffix in DATA | PROSE and is_named

    data = [it for it in paths if it not in configs and is_data(Path(it))]
    data = [it for it in data if it in own or Path(it).suffix in PROSE]
    sources = {it: read(clone.root / it) for it in code if "test" not in it.lower()}
    pools = [
        [swaps(*it) for it in sources.items()],
        [reshapings(*it) for it in sources.items()],
        [cuts("data", it, read(clone.root / it)) for it in data],
        [cuts("config", it, read(clone.root / it)) for it in configs],
    ]

    def in_turns(files: list[list[Fault]]) -> Iterator[Fault]:
        chance.shuffle(files)
        for file in files:
            chance.shuffle(file)
        return filter(None, itertools.chain(*itertools.zip_longest(*files)))

    source, *others = map(in_turns, pools)
    for round_ in itertools.zip_longest(*[source] * 7, *others):
        yield from filter(None, round_)


@contextmanager
def seeded(clone: Clone, batch: list[Fault]) -> Iterator[None]:
    """Afterwards the files, and what testmon knows of them, are as before."""
    kept = {it: it.read_bytes() for it in clone.root.glob(".testmondata*")}
    try:
        for fault in sorted(batch, key=lambda it: -it.start):
            if fault.new is None:
                (clone.root / fault.path).unlink()
                continue
            text = read(clone.root / fault.path)
            text = text[: fault.start] + fault.new + text[fault.end :]
            (clone.root / fault.path).write_bytes(text.encode(errors="surrogateescape"))
            drop_bytecode(clone.root / fault.path)
        yield
    finally:
        clone.check_out(clone.head)
        for file in clone.root.glob(".testmondata*"):
            file.unlink()
        for file, content in kept.items():
            file.write_bytes(content)
        for fault in batch:
            drop_bytecode(clone.root / fault.path)


def drop_bytecode(source: Path) -> None:
    """Python trusts bytecode whose source has the same size and second."""
    for file in source.parent.glob(f"__pycache__/{source.stem}.*"):
        file.unlink()


def note_caught(clone: Clone, fault: Fault, is_by_ours: bool, **more: object) -> None:
    """The other selector is tried until its first miss, which is all that the target asks."""
    caught_by = {OURS: is_by_ours}
    if peer := clone.runner.peer:
        earlier = (it.get("caught_by", {}) for it in clone.results())
        if all(it.get(peer[0], True) for it in earlier):
            cost = clone.run_peer(clone.head, clone.runner.fail_fast)
            caught_by[peer[0]] = not cost.has_passed
    if not is_by_ours:
        print(f"missed:\n{clone.git('diff')}", flush=True)
    clone.note(fault=fault.name, kind=fault.kind, caught_by=caught_by, **more)


def survives(clone: Clone, fault: Fault) -> bool:
    """Whether the fault passes a selection that is less than the whole suite."""
    with seeded(clone, [fault]):
        listing = clone.run(f"{clone.binary} run --affected --list")
        line = clone.selection()
        if not listing.has_passed:
            sys.exit(f"greenlatch could not list the tests; see {clone.log}")
        is_all = line.startswith("all tests are needed")
        if not is_all and line.split()[0] != clone.command.split()[0]:
            return True
        flags = f"{clone.runner.uncached} {clone.runner.fail_fast}".strip()
        if not clone.run(extended(clone.command if is_all else line, flags)).has_passed:
            # What a part of the suite catches, the whole is taken to catch.
            note_caught(clone, fault, True, is_all=is_all, listing=listing)
            return False
        if is_all:
            clone.note(fault=fault.name, kind=fault.kind)
        return not is_all


def try_on_all(clone: Clone, batch: list[Fault]) -> None:
    """One run clears a batch that the suite does not catch; any other is halved."""
    if not batch:
        return
    with seeded(clone, batch):
        if clone.run_full(clone.runner.fail_fast).has_passed:
            for fault in batch:
                clone.note(fault=fault.name, kind=fault.kind)
            return
        if len(batch) == 1:
            clone.keep_log("last-miss")
            note_caught(clone, batch[0], False, is_all=False)
            return
    try_on_all(clone, batch[: len(batch) // 2])
    try_on_all(clone, batch[len(batch) // 2 :])


def seed(clone: Clone, wanted: int, chance: random.Random, ends: float) -> None:
    """Goes on until the suite has caught as many as are wanted, or the time is up."""

    def is_done() -> bool:
        caught = sum("caught_by" in it for it in clone.results())
        return caught >= wanted or time.monotonic() > ends

    if is_done():
        return
    clone.start_from(clone.head)
    if clone.runner.cache:
        clone.fill_caches()
    is_recorded = clone.runner.is_recorded
    base = clone.run(f"{clone.binary} run") if is_recorded else clone.run_full()
    if not base.has_passed:
        sys.exit(f"the suite fails with no fault seeded; see {clone.log}")
    if not is_recorded:
        clone.note(sample=clone.head, full=base)
    if is_recorded and clone.runner.peer:
        clone.run_peer(clone.head)
    clone.time_limit = 10 + (4 if clone.runner.build_only else 2) * base.wall
    tried = {it.get("fault") for it in clone.results()}
    batch: list[Fault] = []
    for fault in faults(clone, chance):
        if is_done():
            break
        if fault.name not in tried and survives(clone, fault):
            batch.append(fault)
        if len(batch) == BATCH:
            try_on_all(clone, batch)
            batch = []
    try_on_all(clone, batch)
