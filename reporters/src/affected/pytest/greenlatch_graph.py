"""Turns what the tracer has noted into a graph of what used what."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import resolve_name
from typing import Any, NamedTuple

import greenlatch_probes as probes

SHARED, OPAQUE, INSPECTS, UNPROBED_MEMO = "shared", "opaque", "inspects", "memo"
# Goes up when more is noted, since an older trace's silence on that would mislead.
EDITION = "edition 2"
# Each begins with plain text, which is found many times faster than a choice of patterns.
LISTS_NAMES = [
    re.compile(rb"getmembers\("),
    re.compile(rb"import \*"),
    *(
        re.compile(rb"%s\((?<!\w%s\()" % (it, it))
        for it in (b"dir", b"vars", b"globals")
    ),
]
MAY_KEEP = re.compile(rb"cache|memo|global |^\w+(:.*)? = (\{|\[|dict\()", re.MULTILINE)


class Notes(NamedTuple):
    # What each span has noted.
    uses: dict[str, set[object]]
    # The paths of the project's modules, by their names.
    modules: dict[str, str]
    probed: set[str]
    # The folders in which an import has looked, each with the name that it looked for.
    sought: set[tuple[str, str]]
    # The nodes of the programs that were traced, by their command lines.
    children: dict[str, str]
    root: str
    place: Callable[[str], str]


def names_of(note: Any, notes: Notes) -> list[str]:
    """The nodes that a note stands for."""
    if isinstance(note, str):
        return [note]
    if len(note) == 2 and note[0] == "start":
        return [notes.children.get(note[1], OPAQUE)]
    if len(note) == 2:
        path = note[1] and notes.place(note[1])
        return [f"{note[0]} {path}"] if path else []
    modules = notes.modules
    name, package, level, members = note
    with suppress(ImportError, ValueError, TypeError):
        name = resolve_name("." * level + name, package)
    if str(name).startswith("multiprocessing.popen_"):
        return [OPAQUE]
    parts = str(name).split(".")
    loaded = [".".join(parts[: end + 1]) for end in range(len(parts))]
    loaded += [f"{name}.{member}" for member in members]
    if "*" in members:
        loaded += [one for one in modules if one.startswith(f"{name}.")]
    return [f"load {modules[one]}" for one in loaded if one in modules]


def loaded_modules(place: Callable[[str], str]) -> dict[str, str]:
    everything = list(sys.modules.items())
    files = {
        name: vars(one).get("__file__")
        for name, one in everything
        if type(one) is type(sys)
    }
    return {
        name: place(file)
        for name, file in files.items()
        if isinstance(file, str) and place(file)
    }


def importable(notes: Notes, early: set[str]) -> dict[str, set[str]]:
    """`module NAME` was loaded before the first test ran, so one more import of it runs nothing.

    `late NAME` is a part of such a package of the project that was not.
    """
    nodes: dict[str, set[str]] = {}
    for name in early:
        path = notes.modules.get(name, "")
        nodes[f"module {name}"] = {f"load {path}"} if path else set()
        if path.endswith("__init__.py"):
            with suppress(OSError):
                for file in os.listdir(os.path.dirname(notes.root + path)):
                    part = f"{name}.{file.partition('.')[0]}"
                    if part not in early:
                        nodes[f"late {part}"] = set()
    return nodes


def graph(notes: Notes, tests: set[str], early: set[str]) -> dict[str, Any]:
    uses, modules, probed, sought, _, root, place = notes
    modules.update(loaded_modules(place))
    names = {note: names_of(note, notes) for note in set().union(*uses.values())}
    edges = {
        user: {name for note in used for name in names[note]}
        for user, used in list(uses.items())
    }
    for name in set().union(*edges.values()):
        if name.startswith("call "):
            edges.setdefault(name, set()).add(f"load {name.split(' ', 2)[2]}")
    for path in {*modules.values(), *tests}:
        own = edges.setdefault(f"load {path}", set())
        with (
            suppress(OSError, SyntaxError, ValueError),
            open(root + path, "rb") as file,
        ):
            source = file.read() if path.endswith(".py") else b""
            if any(it.search(source) for it in LISTS_NAMES):
                own.add(INSPECTS)
            is_unprobed = path not in probed and path not in tests
            if (
                is_unprobed
                and MAY_KEEP.search(source)
                and probes.keeps_any(ast.parse(source))
            ):
                own.add(UNPROBED_MEMO)
    for path in tests:
        edges[f"ran {path}"] = {f"test {path}", f"load {path}", SHARED}
    edges.update(importable(notes, early))
    for folder, name in list(sought):
        if inside := place(f"{folder}/*"):
            edges[f"sought {inside[:-1]}{name}"] = set()
    edges[EDITION] = set()
    nodes = sorted(set(edges).union(*edges.values()))
    at = {name: position for position, name in enumerate(nodes)}
    return {
        "nodes": nodes,
        "uses": [[at[used] for used in edges.get(name, ())] for name in nodes],
    }
