"""Runs written tests under the project's own pytest, with the guards on around each test."""

import contextlib
import gc
import importlib
import io
import os
import pathlib
import random
import re
import shutil
import sys
import tempfile
import traceback
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import pytest
from _pytest import capture, config, runner

from testsmith_agent import marks
from testsmith_agent.builds import STEPS_FOR_IMPORT, Build
from testsmith_agent.run import failures, tracing
from testsmith_agent.run.interpreter import Interpreter

SECONDS_PER_TEST = 3.0
STEPS_PER_TEST = 20_000_000
STEPS_ON_A_MUTANT = 1_000_000
LOST = "hangs or ends its process"
# The project's configuration and plugins could do anything. Any warning fails a test, since it
# would in a project that makes warnings errors.
_OPTIONS = ["--noconftest", "--capture=no", "--tb=no", "-c", os.devnull, "--assert=plain"]
_WITHOUT = ("cacheprovider", "faulthandler", "unraisableexception", "threadexception")
_shuffle = random.Random


def prepare() -> None:
    """Imports what pytest would import later, when the subject's packages may hide it."""
    for plugin in config.default_plugins:
        importlib.import_module(f"_pytest.{plugin}")
    importlib.import_module("unittest.mock")


class Check:
    """One run of some suites, and pytest's plugin for it."""

    def __init__(
        self,
        interpreter: Interpreter,
        build: Build,
        suites: list[dict[str, Any]],
        order: int,
        world: int,
        is_strict: bool,
        mutants: list[int],
    ) -> None:
        """`order` is 0 as written, 1 reversed, or a seed. A strict run undoes even caches."""
        self._interpreter, self._sandbox, self._build = interpreter, interpreter.sandbox, build
        self._suites = {it["class"]: it for it in suites}
        self._ids = sorted(f"{it['class']}#{test}" for it in suites for test in it["tests"])
        self._order, self._world, self._is_strict = order, world, is_strict
        self._mutants, self._killed = mutants, list[int]()
        self._failures: list[dict[str, Any]] = []
        self._hits: dict[str, int] = {}
        self._error: BaseException | None = None
        self._was_asked = False

    def run(self) -> dict[str, Any]:
        guards = self._sandbox.guards
        self._folder = pathlib.Path(guards.scratch, "suites")
        self._folder.mkdir()
        for name, suite in self._suites.items():
            (self._folder / f"{name}.py").write_text(suite["text"], encoding="utf-8")
        base = f"{guards.tmp_path}-pytest"
        guards.writable = tuple({*guards.writable, base})
        options = [*_OPTIONS, f"--rootdir={self._folder}", f"--basetemp={base}"]
        options += [word for it in _WITHOUT for word in ("-p", f"no:{it}")]
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        path = list(sys.path)
        with _as_under_capture() if self._order == 1 else contextlib.nullcontext():
            self._sandbox.settle()
            status = pytest.main([*options, *map(str, sorted(self._folder.iterdir()))], [self])
        sys.path[:] = path
        shutil.rmtree(self._folder)
        for name in self._suites:
            sys.modules.pop(name, None)
        if status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
            raise RuntimeError(f"pytest ended with {status!r}") from self._error
        every = self._build.import_hits if self._hits else 0
        for hits in self._hits.values():
            every |= hits
        return {
            "failures": self._failures,
            "probes": tracing.numbers_in(every),
            "tests": {test: tracing.numbers_in(hits) for test, hits in self._hits.items()},
            "was_asked": self._was_asked or self._build.was_asked,
            "killed": self._killed,
        }

    def pytest_internalerror(self, excinfo: Any) -> None:
        self._error = excinfo.value

    def _fail(self, suite: str, test: str | None, refused: str | None) -> None:
        error, line = self._error, 0
        while isinstance(error, pytest.Collector.CollectError) and error.__cause__:
            error = error.__cause__
        if isinstance(error, SyntaxError):
            line = error.lineno or 0
        for frame, number in traceback.walk_tb(error.__traceback__) if error else ():
            if not line and frame.f_code.co_filename.endswith(f"{suite}.py"):
                line = number
        message = f"{type(error).__name__}: {failures.message_of(error) or ''}".rstrip(": ")
        if isinstance(error, AssertionError) and not error.args and line:
            message = f"`{self._suites[suite]['text'].splitlines()[line - 1].strip()}` fails"
        # With the user's own variables, a message could quote a secret.
        if self._sandbox.guards.sees_machine:
            message = "it fails with this machine's variables and files"
        message = message[:2000].encode(errors="replace").decode()
        fault = {"class": suite, "method": test, "line": line, "message": message}
        missing = re.search("(?:cannot import name|No module named) '(.+?)'", message)
        name = missing[1] if missing and test is None else None
        self._failures.append(fault | {"refused": refused, "missing_name": name})

    @contextlib.contextmanager
    def _guarded(self, steps: int) -> Iterator[None]:
        tracing.begin(steps)
        self._sandbox.enter(self._world, varies_zone=True)
        self._interpreter.alarm.start(SECONDS_PER_TEST)
        try:
            yield
        finally:
            self._interpreter.alarm.limit = 0
            self._sandbox.guards.is_on = False

    def _refusal(self, is_ours: bool) -> str | None:
        has_hung = self._interpreter.alarm.has_rung or tracing.steps_left < 0
        tracing.steps_left = tracing.UNLIMITED
        effects = self._sandbox.leave()
        self._was_asked |= bool(effects.variables)
        if is_ours and effects.used_working_folder:
            return "uses files in the folder that pytest is started in"
        if is_ours and effects.read_command_line:
            return "reads pytest's command line"
        return LOST if has_hung else effects.refused

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Iterator[None]:
        if not isinstance(collector, pytest.Module):
            yield
            return
        self._error, self._sandbox.guards.is_importing = None, True
        with self._guarded(STEPS_FOR_IMPORT):
            self._interpreter.alarm.limit *= 4
            try:
                collector.obj  # noqa: B018
            except BaseException as error:  # noqa: BLE001
                self._error = error
        refused = self._refusal(is_ours=False)
        self._sandbox.guards.is_importing = False
        self._sandbox.settle()
        self._build.import_hits |= tracing.hits()
        self._build.watch()
        if self._error or refused:
            self._fail(collector.path.stem, None, refused)
            collector.collect = list  # type: ignore[method-assign]
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[None]:
        with self._guarded(self._steps), _warnings_as_errors(item):
            yield
            gc.collect()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        """A person's fixtures are guarded as tests are. Those of pytest need the real machine."""
        is_own = not fixturedef.func.__module__.startswith("_pytest")
        with self._guarded(self._steps) if is_own else contextlib.nullcontext():
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_teardown(self) -> Iterator[None]:
        self._own_hits, self._flags = tracing.hits(), tracing.flags
        self._sandbox.guards.is_on = True
        yield
        self._sandbox.guards.is_on = False

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo and not self._error:
            self._error = call.excinfo.value

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = [it for it in session.items if _id(it) in self._ids]
        if self._order == 1:
            items.reverse()
        elif self._order:
            _shuffle(self._order).shuffle(items)
        self._steps = STEPS_PER_TEST
        for item in items:
            self._note(item, *self._run(item))
        self._steps = STEPS_ON_A_MUTANT
        self._killed = [it for it in self._mutants if self._kills(items, it)]
        self._build.restore_all()
        return True

    def _run(self, item: pytest.Item) -> tuple[list[pytest.TestReport], str | None]:
        marker = self._interpreter.marker
        marker[0], marker[1] = marker[0] + 1, self._ids.index(_id(item))
        self._error = None
        tracing.begin(tracing.UNLIMITED)
        reports = runner.runtestprotocol(item, log=False)
        tempfile.tempdir = self._sandbox.guards.temporary
        changes = self._build.restore_all(keeps_caches=not self._is_strict)
        is_ours = self._suites[item.path.stem]["must_be_portable"]
        refused = self._refusal(is_ours)
        left = [f"{it.place.owner.__name__}.{it.place.name}" for it in changes if not it.is_cache]
        left += ["shared state"] * bool(tracing.flags & marks.LEAKS)
        return reports, refused or (f"leaves {left[0]} changed" if left and is_ours else None)

    def _note(
        self, item: pytest.Item, reports: list[pytest.TestReport], refused: str | None
    ) -> None:
        suite, _, test = _id(item).partition("#")
        if refused or any(it.failed for it in reports):
            self._fail(suite, test, refused)
        elif all(it.passed for it in reports):
            self._hits[_id(item)] = self._hits.get(_id(item), 0) | self._own_hits

    def _kills(self, items: list[pytest.Item], number: int) -> bool:
        mutants = self._interpreter.mutants
        assert mutants
        reaching = [
            it for it in items if self._hits.get(_id(it), 0) >> mutants.all[number - 1].probe & 1
        ]
        mutants.switch(number, is_on=True)
        is_killed = any(report.failed for it in reaching for report in self._run(it)[0])
        mutants.switch(number, is_on=False)
        return is_killed


def _id(item: pytest.Item) -> str:
    """The rows of a parametrised test count as one test, and so do the methods of a class."""
    return f"{item.path.stem}#{item.nodeid.split('::')[1].partition('[')[0]}"


@contextlib.contextmanager
def _as_under_capture() -> Iterator[None]:
    """The streams and the main module that `python -m pytest` gives a test."""
    main = ModuleType("__main__")
    vars(main).update(__package__="pytest", __file__="pytest/__main__.py")
    with capture.EncodedFile(io.FileIO(os.devnull, "r+"), "utf-8", "replace") as output:
        streams = {"stdin": capture.DontReadFromInput(), "stdout": output, "stderr": output}
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "__main__", main)
            for name, stream in streams.items():
                patch.setattr(sys, name, stream)
            yield


@contextlib.contextmanager
def _warnings_as_errors(item: pytest.Item) -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", ResourceWarning)
        for mark in item.iter_markers("filterwarnings"):
            for text in mark.args:
                warnings.filterwarnings(*config.parse_warning_filter(text, escape=False))
        yield
