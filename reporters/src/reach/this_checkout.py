"""Python's `sitecustomize` in a recorded test run.

A module that would come from another checkout of the project comes from this one. One that
comes from an installed or built copy is left alone, as only the copy may hold what the build made; if it
differs from its source here, that is written down.
"""

import atexit
import os
import sys

TYPE_CHECKING = False  # `typing` would slow every start
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from unittest import TestCase

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "places"), "rb") as places:
    ROOT, PROJECT = (os.fsdecode(place) for place in places.read().split(b"\0"))
LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
TRACER = "greenlatch_importlib_bootstrap"
TOPS: "dict[str, str]" = {}


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def other_checkout(folder: str) -> str:
    """The top of the checkout that holds `folder`, unless that is ours or a submodule of ours."""
    if folder not in TOPS:
        parent, mark = os.path.dirname(folder), os.path.join(folder, ".git")
        if folder == ROOT or parent == folder:
            TOPS[folder] = ""
        elif os.path.exists(mark) and (
            not folder.startswith(os.path.join(ROOT, "")) or is_worktree(mark)
        ):
            TOPS[folder] = folder
        else:
            TOPS[folder] = other_checkout(parent)
    return TOPS[folder]


def is_worktree(mark: str) -> bool:
    return os.path.isfile(mark) and b"/worktrees/" in read(mark)


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def is_built(path: str) -> bool:
    """Whether git ignores the file, as it does a generated `_version.py`."""
    import subprocess

    asked = ["git", "-C", os.path.dirname(path), "check-ignore", "-q", path]
    return subprocess.call(asked, stderr=subprocess.DEVNULL) == 0


def is_copy(path: str) -> bool:
    """Whether the file is installed, built, or lies outside the checkout and Python's library."""
    if is_installed(path):
        return True
    if os.path.realpath(path).startswith(os.path.join(ROOT, "")):
        return is_built(path)
    return not path.startswith(LIBRARY) and not is_scratch(path)


def is_scratch(path: str) -> bool:
    """Whether the run itself has written the file, as a test of a code generator does."""
    return os.path.getmtime(path) >= os.path.getmtime(os.path.join(HERE, "places"))


def twin(path: str) -> str:
    """Where a file or folder of another checkout would lie in ours."""
    if is_installed(path) or path.startswith(LIBRARY):
        return ""
    real = os.path.realpath(path)
    top = other_checkout(os.path.dirname(real))
    return os.path.join(ROOT, os.path.relpath(real, top)) if top else ""


def start_tracer() -> None:
    """Only a run that is to record what its tests use has a tracer. A test's own pytest is not traced."""
    is_wanted = os.path.exists(os.path.join(HERE, f"{TRACER}.py"))
    if (
        is_wanted
        and TRACER not in sys.modules
        and "PYTEST_CURRENT_TEST" not in os.environ
    ):
        sys.path.append(HERE)
        try:
            __import__(TRACER).start(ROOT)
        except Exception:
            # With no trace all tests are needed, which is better than a run that can't start.
            pass
        finally:
            sys.path.remove(HERE)


def trace_as_a_child() -> None:
    """A program that a traced test starts is traced as a part of that test."""
    if not os.path.exists(os.path.join(HERE, f"{os.getppid()}.starts")):
        return
    sys.path.append(HERE)
    try:
        children = __import__("greenlatch_children")
        line = children.own_line()
        program = line and children.own_program(ROOT)
        if program:
            __import__(TRACER).start_child(ROOT, line, program)
    except Exception:
        # Its test then counts as one that can't be followed.
        pass
    finally:
        sys.path.remove(HERE)


def name_passes() -> None:
    """unittest prints a dot for a pass, which does not tell whether a new test was among them."""
    path = os.path.join(HERE, "passes")
    if not os.path.exists(path) or "unittest.result" not in sys.modules:
        return
    result = sys.modules["unittest.result"].TestResult
    # The tests may put mocks or a fake file system in the place of these.
    open_file, write, close = os.open, os.write, os.close
    flags = os.O_WRONLY | os.O_APPEND

    def name_of(test: "TestCase") -> str:
        """A class may word its ids as it likes, and a doctest or a subtest has no method."""
        kind, method = type(test), getattr(test, "_testMethodName", "")
        is_method = method.startswith("test")
        return (
            f"{kind.__module__}.{kind.__qualname__}.{method}"
            if is_method
            else test.id()
        )

    def note(method: str, mark: str) -> None:
        original = getattr(result, method)

        def noting(
            self: object, test: "TestCase", *more: object, **named: object
        ) -> None:
            original(self, test, *more, **named)
            # Django's workers hand their results on to the one that prints.
            if not hasattr(self, "showAll"):
                return
            try:
                entry = f"{mark}{name_of(test)}\0".encode()
                passes = open_file(path, flags)
                write(passes, entry)
                close(passes)
            except Exception:
                # A list that falls short of the run's total is not used.
                pass

        setattr(result, method, noting)

    note("addSuccess", ".")
    note("addSkip", "s")
    note("addExpectedFailure", "s")


class Redirector:
    """Works on what the other finders find, so it follows every kind of editable install."""

    def __init__(self) -> None:
        self.packages: set[str] = set()

    def find_spec(
        self,
        name: str,
        path: "Sequence[str] | None",
        target: "ModuleType | None" = None,
    ) -> "ModuleSpec | None":
        if name == "_pytest":
            start_tracer()
        if name == "unittest.main":
            name_passes()
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        finders = (one for one in later if hasattr(one, "find_spec"))
        spec = next(
            filter(None, (one.find_spec(name, path, target) for one in finders)), None
        )
        if spec is None or not (spec.origin and spec.has_location):
            return spec
        ours = twin(spec.origin)
        if ours and os.path.isfile(ours):
            from importlib.util import spec_from_file_location

            self.packages.add(name)
            theirs = spec.submodule_search_locations
            folders = theirs and [os.path.dirname(ours), *theirs]
            return spec_from_file_location(
                name, ours, submodule_search_locations=folders
            )
        is_removed = ours and name.rpartition(".")[0] in self.packages
        if is_removed and not is_built(spec.origin):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec


def was_removed(source: str, package: str) -> bool:
    """Whether git has known a module that the package now lacks. A generated one it never has."""
    import subprocess

    is_ours = os.path.isfile(os.path.join(package, "__init__.py"))
    if not is_ours or not source.endswith(".py") or is_built(source):
        return False
    asked = ["git", "-C", package, "log", "-1", "--format=%h", "--", source]
    return bool(subprocess.run(asked, capture_output=True, check=False).stdout)


def first_difference(source: str, copy: str, package: str) -> str:
    """The module's source, or a data file of its package, if the copy is not the same."""
    if not os.path.isfile(source):
        return source if was_removed(source, package) else ""
    if read(source) != read(copy):
        return source
    if source != os.path.join(package, "__init__.py"):
        return ""
    for folder, _, names in os.walk(package):
        for name in names:
            ours = os.path.join(folder, name)
            theirs = os.path.join(os.path.dirname(copy), os.path.relpath(ours, package))
            if name.endswith((".py", ".pyc")) or name.startswith("README"):
                continue
            differs = os.path.isfile(theirs) and read(ours) != read(theirs)
            if differs and not is_built(ours):
                return ours
    return ""


def note_copies() -> None:
    files = {
        name: vars(module).get("__file__")
        for name, module in list(sys.modules.items())
        if type(module) is type(sys)
    }
    loaded = {file for file in files.values() if isinstance(file, str)}
    for top in (os.path.join(PROJECT, "src"), PROJECT):
        is_package = os.path.exists(os.path.join(top, "__init__.py"))
        names = os.listdir(top) if os.path.isdir(top) and not is_package else []
        own = {name.partition(".")[0] for name in names}
        for name, file in files.items():
            package = name.partition(".")[0]
            if package not in own or file not in loaded:
                continue
            depth = name.count(".") + 1 + file.endswith("__init__.py")
            source = os.path.join(top, *file.split(os.sep)[-depth:])
            if source in loaded or not os.path.isfile(file):
                continue
            differing = first_difference(source, file, os.path.join(top, package))
            if differing and is_copy(file):
                with open(os.path.join(HERE, "copies"), "ab") as copies:
                    copies.write(os.fsencode(os.path.relpath(differing, ROOT)) + b"\n")
                return


def at_exit() -> None:
    from contextlib import suppress

    # A process may outlive the run, which takes our folder with it.
    with suppress(OSError):
        note_copies()


def run_hidden_sitecustomize() -> None:
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec("sitecustomize", sys.path)
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


sys.path[:] = [entry for entry in sys.path if entry != HERE]
sys.meta_path.insert(0, Redirector())
atexit.register(at_exit)
trace_as_a_child()
run_hidden_sitecustomize()
