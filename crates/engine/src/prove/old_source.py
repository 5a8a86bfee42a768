"""Python's `sitecustomize` in a run of `greenlatch prove`.

An install of the project, editable or not, would give the tests the present source. This makes
every import from the project come from its copy.
"""

import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

ROOT = os.path.join(os.environ["GREENLATCH_PROVE_ROOT"], "")
COPY = os.environ["GREENLATCH_PROVE_COPY"]
# The interpreter and its environment may lie inside the project.
OWN = [os.path.join(os.path.realpath(top), "") for top in (sys.prefix, sys.base_prefix)]
OWN = [top for top in OWN if top.startswith(ROOT) and top != ROOT]


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def in_copy(path: str) -> str:
    real = os.path.join(os.path.realpath(path), "")
    if not real.startswith(ROOT) or is_installed(real) or real.startswith(tuple(OWN)):
        return path
    return os.path.normpath(os.path.join(COPY, real[len(ROOT) :]))


class Redirector:
    """Follows the import hooks and links that editable installs use in place of a path."""

    def find_spec(
        self,
        name: str,
        path: "Sequence[str] | None",
        target: "ModuleType | None" = None,
    ) -> "ModuleSpec | None":
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (
            one.find_spec(name, path, target)
            for one in later
            if hasattr(one, "find_spec")
        )
        spec = next(filter(None, specs), None)
        if spec is None:
            return None
        if spec.origin and spec.has_location and in_copy(spec.origin) != spec.origin:
            if not os.path.exists(in_copy(spec.origin)):
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            return importlib.util.spec_from_file_location(name, in_copy(spec.origin))
        folders = list(spec.submodule_search_locations or [])
        if any(in_copy(folder) != folder for folder in folders):
            spec.submodule_search_locations = [in_copy(folder) for folder in folders]
        return spec


def redirect() -> None:
    sys.path[:] = [in_copy(entry) for entry in sys.path]
    suite = os.environ["GREENLATCH_PROVE_SUITE"]
    installed = next(
        (at for at, entry in enumerate(sys.path) if is_installed(entry)), len(sys.path)
    )
    is_package = os.path.exists(os.path.join(suite, "src", "__init__.py"))
    sys.path[installed:installed] = (
        [suite] if is_package else [os.path.join(suite, "src"), suite]
    )
    sys.meta_path.insert(0, Redirector())


def run_hidden_sitecustomize() -> None:
    others = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


redirect()
run_hidden_sitecustomize()
