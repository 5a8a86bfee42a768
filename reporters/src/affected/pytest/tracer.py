"""Writes down what each test file loads, executes and reads in a run of pytest.

A trace function would make a run far slower, so each of the project's functions is compiled with
one more statement, which notes its name. What has been noted is credited to every span that is
open: a test file, an import, a fixture that outlives a file, or a function that keeps its result.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import atexit
import builtins
import importlib
import json
import os
import re
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, FrameType, FunctionType
from typing import Any
from weakref import ref

import greenlatch_children as children
import greenlatch_probes as probes
from greenlatch_graph import OPAQUE, SHARED, Notes, graph, loaded_modules

__tracebackhide__ = True

HERE = os.path.dirname(os.path.abspath(__file__))
SPAWNS = {"os.system", "os.exec", "os.fork", "os.forkpty", "os.spawn", "os.startfile"}
STARTS = {"subprocess.Popen", "os.posix_spawn"}
LISTINGS = {"os.listdir", "os.scandir"}
INSPECTION = "object.__getattr__"
WATCHED = SPAWNS | STARTS | LISTINGS | {"open", INSPECTION}
# These run none of the project's code.
SYSTEM_TOOLS = {"git", "uname", "ldconfig", "file", "lsb_release", "sysctl"}
# What these list, they list to find modules and tests, which are followed by name.
FINDS_MODULES = re.compile(
    r"importlib.(_bootstrap|metadata)|_frozen_importlib|_pytest|coverage\b|sitecustomize"
)
LISTS_FOR_OTHERS = re.compile(r"(os|pathlib|glob)\b")
KEEPS_NO_MODULE = re.compile(r"_pytest|\b(mock|pkgutil|runpy|doctest)\b")
READABLE = (".py", ".md", ".rst")

# Tests replace such functions with mocks that count their calls.
getcwd, getframe = os.getcwd, sys._getframe

seen: dict[object, None] = {}
spans: dict[str, int] = {}
uses: dict[str, set[object]] = {}
modules: dict[str, str] = {}
probed: set[str] = set()
sought: set[tuple[str, str]] = set()
places: dict[str, str] = {}
holders: dict[int, tuple[ref[object], str | None]] = {}
root = ""
is_child = False
test_file: str | None = None


def settle() -> None:
    """Credits what has been noted to the open spans. Other threads may go on noting meanwhile."""
    noted = []
    try:
        while seen:
            noted.append(seen.popitem()[0])
    except KeyError:
        pass
    for name in list(spans):
        uses[name].update(noted)


def enter(name: str, holder: object = None) -> None:
    """Opens a span. What is kept in an object matters only to a later file that meets it again."""
    if holder is None or is_from_another_file(holder):
        seen[name] = None
    resume(name)


def is_from_another_file(holder: object) -> bool:
    known = holders.get(id(holder))
    if known and known[0]() is holder:
        if known[1] != test_file:
            holders[id(holder)] = known[0], SHARED
        return known[1] != test_file
    try:
        holders[id(holder)] = ref(holder), test_file
    except TypeError:
        return True
    return False


def resume(name: str) -> None:
    """Opens a span that those which are open already do not depend on."""
    settle()
    if name not in uses:
        uses[name] = set()
    spans[name] = spans.get(name, 0) + 1


def leave(name: str) -> None:
    if seen:
        settle()
    if spans.get(name, 0) > 1:
        spans[name] -= 1
    else:
        spans.pop(name, None)


def link(user: str, used: str) -> None:
    uses.setdefault(user, set()).add(used)


def place(path: str) -> str:
    """The path from the root, or nothing for a file that is not the project's."""
    if path not in places:
        real = os.path.realpath(path)
        is_ours = real.startswith(root) and not re.search("(site|dist)-packages", real)
        places[path] = real[len(root) :].replace(os.sep, "/") if is_ours else ""
    return places[path]


@contextmanager
def on_behalf_of(path: str, *others: str) -> Iterator[None]:
    """Outside of this, whatever runs is on behalf of all tests."""
    global test_file
    outer, test_file = test_file, path
    was_shared, names = SHARED in spans, [f"test {path}", *others]
    leave(SHARED)
    for name in names:
        enter(name)
    try:
        yield
    finally:
        for name in names:
            leave(name)
        test_file = outer
        if was_shared:
            resume(SHARED)


def share_if_by_a_library(note: object, caller: FrameType | None) -> None:
    """A library that imports a module by its name may keep it for all tests, as Django does URLs."""
    while caller and "importlib" in caller.f_code.co_filename:
        caller = caller.f_back
    file = caller.f_code.co_filename if caller else ""
    if file and not place(file) and not KEEPS_NO_MODULE.search(file):
        uses[SHARED].add(note)


def with_probes(file: str, rewrite: Any = None, config: Any = None) -> CodeType | None:
    """`rewrite` is pytest's module of that name, for a file whose assertions it would rewrite."""
    path, rewriter = place(file), None
    with suppress(SyntaxError, ValueError, RecursionError, OSError, AttributeError):
        source = SourceFileLoader("", file).get_data(file)
        if rewrite:
            rewriter = probes.Rewriter(
                f"{rewrite.PYTEST_TAG} {config.getini('enable_assertion_pass_hook')}",
                lambda tree: rewrite.rewrite_asserts(tree, source, file, config),
            )
        if found := probes.cached(file, path, source, rewriter):
            probed.add(path)
            for name in found[1]:
                link(f"load {path}", name)
            return found[0]
    return None


def probe_rewritten(rewrite: Any) -> None:
    """pytest compiles not only test files by itself, but all of a package that has a plug-in."""
    plain = rewrite.AssertionRewritingHook.exec_module

    def exec_module(hook: Any, module: Any) -> None:
        file, done = module.__spec__.origin, getattr(hook, "_rewritten_names", None)
        is_wanted = isinstance(done, dict) and place(file) not in ("", test_file)
        if code := is_wanted and with_probes(file, rewrite, hook.config):
            hook._rewritten_names[module.__name__] = rewrite.Path(file)
            exec(code, vars(module))
        else:
            plain(hook, module)

    rewrite.AssertionRewritingHook.exec_module = exec_module


def watch_imports() -> None:
    bootstrap: Any = importlib.import_module("importlib._bootstrap")
    plain_import, plain_find = builtins.__import__, bootstrap._gcd_import
    plain_load, plain_code = bootstrap._load_unlocked, SourceFileLoader.get_code

    def noting_import(
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> Any:
        package = globals.get("__package__") if level and globals else None
        seen[name, package, level, tuple(fromlist or ())] = None
        if globals is None:
            share_if_by_a_library((name, None, level, ()), getframe(1))
        return plain_import(name, globals, locals, fromlist, level)

    def noting_find(name: str, package: str | None = None, level: int = 0) -> Any:
        seen[name, package, level, ()] = None
        share_if_by_a_library((name, package, level, ()), getframe(1))
        return plain_find(name, package, level)

    def noting_load(spec: ModuleSpec) -> Any:
        path = place(spec.origin) if spec.origin and spec.has_location else ""
        if not path:
            module = plain_load(spec)
            if spec.name == "_pytest.config" and not is_child:
                join_first_session(module)
            elif spec.name == "_pytest.assertion.rewrite":
                probe_rewritten(module)
            return module
        modules[spec.name] = path
        if test_file:
            link(f"test {test_file}", f"first {path}")
        enter(f"load {path}")
        try:
            return plain_load(spec)
        finally:
            leave(f"load {path}")

    def probed_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        file = loader.get_filename(fullname)
        path = place(file)
        if path:
            seen[f"load {path}"] = None
        is_plain = path and type(loader) is SourceFileLoader
        return (is_plain and with_probes(file)) or plain_code(loader, fullname)

    builtins.__import__, bootstrap._gcd_import = noting_import, noting_find
    bootstrap._load_unlocked = noting_load
    SourceFileLoader.get_code = probed_code  # type: ignore[assignment, method-assign]


def watch_searches() -> None:
    """Notes each place in which a new file would have answered an import."""
    plain = PathFinder.find_spec

    def find_spec(_: type, fullname: str, path: Any = None, target: Any = None) -> Any:
        with suppress(Exception):
            here, name = getcwd(), fullname.rpartition(".")[2]
            for folder in sys.path if path is None else path:
                sought.add(
                    (folder if os.path.isabs(folder) else f"{here}/{folder}", name)
                )
        return plain(fullname, path, target)

    PathFinder.find_spec = classmethod(find_spec)  # type: ignore[assignment, method-assign]


def is_read_by_a_tool() -> bool:
    """Whether a source file is being opened to be imported, measured or quoted in a warning."""
    frame = getframe(2)
    files: list[str] = []
    while frame.f_back and len(files) < 6:
        files.append(frame.f_code.co_filename)
        frame = frame.f_back
    is_measured = bool(files) and f"packages{os.sep}coverage{os.sep}" in files[0]
    is_quoted = any(file.endswith("warnings.py") for file in files)
    # Hypothesis looks through all loaded source for constants to try.
    is_mined = any(file.endswith("constants_ast.py") for file in files)
    return (
        is_measured
        or is_quoted
        or is_mined
        or any("_bootstrap" in file for file in files[:1])
    )


def is_listed_by_a_tool() -> bool:
    frame = getframe(2)
    while frame.f_back and LISTS_FOR_OTHERS.match(frame.f_globals.get("__name__", "")):
        frame = frame.f_back
    return bool(FINDS_MODULES.match(frame.f_globals.get("__name__", "")))


def audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in WATCHED:
        return
    try:
        if event == INSPECTION:
            if type(arguments[0]) is FunctionType:
                seen["inspected", arguments[0].__globals__.get("__file__") or ""] = None
        elif event in LISTINGS:
            if not is_listed_by_a_tool():
                folder = os.fsdecode(arguments[0] or "")
                seen["list", os.path.join(getcwd(), folder, "*")] = None
        elif event == "open":
            file = os.fsdecode(arguments[0])
            if file.endswith(READABLE) and not is_read_by_a_tool():
                seen["read", os.path.join(getcwd(), file)] = None
        elif event in SPAWNS:
            seen[OPAQUE] = None
        elif os.path.basename(arguments[0]) in SYSTEM_TOOLS:
            if "grep" in arguments[1]:
                seen[OPAQUE] = None
            # With that flag, it only asks whether a file is tracked.
            elif "ls-files" in arguments[1] and "--error-unmatch" not in arguments[1]:
                seen["list everything"] = None
        else:
            # `subprocess` has announced what it goes on to start through `os`.
            caller = getframe(1).f_globals.get("__name__", "")
            if event == "subprocess.Popen" or caller != "subprocess":
                seen["start", children.announce(arguments[1])] = None
    except (TypeError, ValueError, LookupError, OSError):
        if event in SPAWNS | STARTS:
            seen[OPAQUE] = None


def join_first_session(config: Any) -> None:
    """A session that a test starts in this process is part of that test."""
    plain = config.get_config

    def get_config(*arguments: Any, **options: Any) -> Any:
        config.get_config = plain
        session = plain(*arguments, **options)
        session.pluginmanager.register(plugin(config.hookimpl), "greenlatch-tracer")
        return session

    config.get_config = get_config


def plugin(hookimpl: Any) -> object:
    output, tests = os.path.join(HERE, f"{os.getpid()}.trace"), set()
    early: set[str] = set()
    # A file's span stays open from one of its tests to the next, as opening it is what costs.
    running = ExitStack()
    # A process that dies leaves this empty, which voids the whole trace.
    open(output, "w").close()
    around = hookimpl(hookwrapper=True, tryfirst=True)

    def is_shared(fixture: Any) -> bool:
        return fixture.scope in ("session", "package")

    class Tracer:
        @around  # type: ignore[untyped-decorator]
        def pytest_make_collect_report(self, collector: Any) -> Generator[None]:
            if not collector.path.is_file():
                yield
                return
            path = place(str(collector.path))
            uses[f"collected {path}"] = set()
            with on_behalf_of(path, f"load {path}"):
                outcome: Any = yield
            if outcome.excinfo is None and outcome.get_result().skipped:
                tests.add(path)

        @around  # type: ignore[untyped-decorator]
        def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> Generator[None]:
            path = place(str(item.path))
            tests.add(path)
            request = getattr(item, "_request", None)
            if path != test_file:
                running.close()
                running.enter_context(on_behalf_of(path))
            yield
            asked = getattr(request, "_fixture_defs", ())
            for name in (*getattr(item, "fixturenames", ()), *asked):
                seen[f"fixture {name}"] = None
            if nextitem is None or nextitem.path != item.path:
                running.close()

        @around  # type: ignore[untyped-decorator]
        def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None]:
            if not is_shared(fixturedef):
                yield
                return
            name = f"fixture {fixturedef.argname}"
            # Finalizers run from last to first, so these two enclose the fixture's own.
            fixturedef.addfinalizer(lambda: leave(name))
            enter(name)
            yield
            leave(name)
            fixturedef.addfinalizer(lambda: resume(name))

        @hookimpl(tryfirst=True)  # type: ignore[untyped-decorator]
        def pytest_sessionfinish(self) -> None:
            running.close()

        def pytest_collection_finish(self) -> None:
            early.update(sys.modules)

        @hookimpl(trylast=True)  # type: ignore[untyped-decorator]
        def pytest_unconfigure(self, config: Any) -> None:
            settle()
            if config.pluginmanager.has_plugin("dsession"):
                # xdist's workers are traced themselves.
                uses[SHARED] -= {OPAQUE, *filter(is_start, uses[SHARED])}
            with suppress(OSError), open(output, "w") as file:
                file.write(json.dumps(graph(notes(), tests, early)))

    return Tracer()


def is_start(note: object) -> bool:
    return isinstance(note, tuple) and len(note) == 2 and note[0] == "start"


def notes() -> Notes:
    return Notes(uses, modules, probed, sought, children.traced(), root, place)


def start_child(checkout: str, line: str, program: str) -> None:
    """Traces a program that a test has started. One that is killed leaves no trace."""
    global is_child
    is_child, parent, own = True, os.getppid(), os.getpid()
    name = children.node(parent, children.lines(parent, "starts"), line)
    output = os.path.join(HERE, f"{own}-{time.time_ns()}")
    is_script = os.path.isabs(program)

    def finish() -> None:
        with suppress(Exception):
            main = getattr(sys.modules["__main__"], "__spec__", None)
            file = program if is_script else main and main.origin
            is_ours = program in modules or (file and place(file))
            if is_ours and os.getpid() == own:
                settle()
                uses[name] = uses.pop(SHARED)
                with open(output, "w") as file:
                    file.write(json.dumps(graph(notes(), set(), set())))
                os.replace(output, f"{output}.trace")
                children.add(parent, "ends", line)

    start(checkout)
    if is_script:
        seen["read", program] = None
    atexit.register(finish)


def start(checkout: str) -> None:
    global root
    root = os.path.join(os.path.realpath(checkout), "")
    vars(builtins).update(
        {probes.SEEN: seen, probes.ENTER: enter, probes.LEAVE: leave},
    )
    enter(SHARED)
    for path in loaded_modules(place).values():
        seen["read", root + path] = None
    watch_imports()
    watch_searches()
    sys.addaudithook(audit)
