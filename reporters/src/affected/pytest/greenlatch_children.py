"""Ties a Python program that a test starts to that test.

The parent writes down each command line that it starts, and a child that has left a trace writes
down its own. Any other child is then known to be untraced. Each Python that starts in a recorded
run may load this module, so it imports next to nothing.
"""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))

# Tests replace such functions with mocks.
os_open, os_write, os_close, getpid, read = os.open, os.write, os.close, os.getpid, open


def line_of(words: "list[str]") -> str:
    return ascii([os.path.basename(words[0]), *words[1:]])


def add(parent: int, ending: str, line: str) -> None:
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
    file = os_open(os.path.join(HERE, f"{parent}.{ending}"), flags, 0o600)
    try:
        os_write(file, f"{line}\n".encode())
    finally:
        os_close(file)


def lines(parent: int, ending: str) -> "list[str]":
    try:
        with read(os.path.join(HERE, f"{parent}.{ending}")) as file:
            return file.read().splitlines()
    except OSError:
        return []


def announce(words: "list[str]") -> str:
    line = line_of([os.fsdecode(word) for word in words])
    add(getpid(), "starts", line)
    return line


def node(parent: int, starts: "list[str]", line: str) -> str:
    """The line itself may hold a secret."""
    return f"child {parent} {starts.index(line)}"


def traced() -> "dict[str, str]":
    """The nodes of this process's command lines that have left a trace each time."""
    starts, ends = lines(getpid(), "starts"), lines(getpid(), "ends")
    whole = (line for line in set(ends) if starts.count(line) == ends.count(line))
    return {line: node(getpid(), starts, line) for line in whole}


def own_line() -> str:
    """This process's command line, if a traced parent has started it."""
    words: list[str] = getattr(sys, "orig_argv", [])
    starts = lines(os.getppid(), "starts")
    # The interpreter is not among the words that started an installed program.
    own = map(line_of, (words, words[1:]) if len(words) > 1 else ())
    return next((line for line in own if line in starts), "")


def own_program(checkout: str) -> str:
    """The script or top-level module that this process runs, if it looks like the project's.

    A snippet or a scratch file is left alone, as that is how tests see what an import loads. So is
    a tool such as mypy, which has a cache of its own in place of the files.
    """
    first, *rest = sys.orig_argv[1:]
    root, script = os.path.join(os.path.realpath(checkout), ""), os.path.abspath(first)
    if first == "-m":
        module = rest[0]
    elif os.path.dirname(script) == os.path.dirname(sys.executable):
        with read(script) as file:
            module = next(it.split()[1] for it in file if it.startswith("from "))
    else:
        return script if os.path.isfile(script) and script.startswith(root) else ""
    top = module.partition(".")[0]
    folders = (os.getcwd(), root, f"{root}src", *sys.path)
    places = (os.path.join(os.path.realpath(folder), top) for folder in folders)
    own = (it for it in places if it.startswith(root) and "-packages" not in it)
    return (
        top
        if any(os.path.isdir(it) or os.path.isfile(f"{it}.py") for it in own)
        else ""
    )
