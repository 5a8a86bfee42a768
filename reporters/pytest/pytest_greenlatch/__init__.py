"""Records pytest runs with greenlatch."""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence

import pytest

from .recording import Recording
from .run import DESELECTED, Run

_RUN = pytest.StashKey[Run]()
_RUNS_NO_TEST = (
    "cacheshow",
    "collectonly",
    "help",
    "markers",
    "setuponly",
    "setupplan",
    "show_fixtures_per_test",
    "showfixtures",
    "version",
)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config,
) -> Generator[None, None, None]:
    """Begin before any of the project's code is imported: a conftest can fail to load."""
    is_inner = (
        "PYTEST_XDIST_WORKER" in os.environ or "PYTEST_CURRENT_TEST" in os.environ
    )
    options = early_config.known_args_namespace
    if is_inner or any(getattr(options, name, None) for name in _RUNS_NO_TEST):
        return (yield)
    invocation = early_config.invocation_params
    recording = Recording.begin([str(word) for word in invocation.args], invocation.dir)
    if recording is None:
        return (yield)
    run = early_config.stash[_RUN] = Run(early_config, recording)
    early_config.pluginmanager.register(run, "greenlatch-run")
    early_config.add_cleanup(run.finish_if_unstarted)
    try:
        return (yield)
    except Exception as error:
        run.add_error("conftest.py", str(error))
        run.finish(pytest.ExitCode.USAGE_ERROR)
        raise


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    """Finish after every other plug-in has had its say about the exit status."""
    run = config.stash.get(_RUN, None)
    if run is None:
        return (yield)
    run.has_started = True
    status: int = pytest.ExitCode.INTERNAL_ERROR
    try:
        status = yield
    except pytest.UsageError:
        status = pytest.ExitCode.USAGE_ERROR
        raise
    finally:
        run.finish(status)
    return status


def pytest_deselected(items: Sequence[pytest.Item]) -> None:
    """Tell the controller: under xdist, only the workers collect."""
    output = getattr(items[0].config, "workeroutput", None) if items else None
    if output is not None:
        output[DESELECTED] = True
