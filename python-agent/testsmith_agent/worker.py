"""A worker's life: one subject, in one sandbox, for as long as the controller sends requests."""

import contextlib
import gc
import importlib
import json
import os
import sys
import traceback
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from testsmith_agent import channel, names
from testsmith_agent.builds import STEPS_FOR_IMPORT, Build, Unusable
from testsmith_agent.code.mutants import Mutants
from testsmith_agent.code.source import Source
from testsmith_agent.run import tracing, wire
from testsmith_agent.run.alarm import Alarm
from testsmith_agent.run.interpreter import Interpreter, Linked
from testsmith_agent.run.members import Linker
from testsmith_agent.sandbox.box import MADE_UP, Sandbox

if TYPE_CHECKING:
    from testsmith_agent.catalog.subject import Catalog

SECONDS_FOR_IMPORT = 30.0
_exit = os._exit


def serve(folder: str) -> None:
    pipes, worker = channel.Channel(), Worker(folder)
    pipes.send(channel.READY, b"")
    while request := pipes.receive():
        try:
            pipes.send(channel.DATA, worker.answer(request))
        except Exception:  # noqa: BLE001
            pipes.send(channel.FAULT, traceback.format_exc().encode(errors="replace"))
    # No exit handler of the subject's is to run.
    _exit(0)


def _paths(paths: list[str]) -> list[str]:
    return [os.fsdecode(it.encode()) for it in paths]


class Worker:
    """Each command of the controller's is a method, and its fields are the arguments."""

    def __init__(self, folder: str) -> None:
        self._folder, self._marker = folder, channel.open_marker(folder)
        self._alarm = Alarm()
        self._catalog: Catalog | None = None
        tracing.install()

    def answer(self, request: bytes) -> bytes:
        if request[0] == 0:
            return self._interpreter.answer(request)
        command = json.loads(request[1:])
        try:
            result = {"Ok": getattr(self, command.pop("do"))(**command)}
        except Unusable as error:
            result = {"Err": str(error).encode(errors="replace").decode()}
        return json.dumps(result).encode()

    def open(
        self,
        path: list[str],
        roots: list[str],
        packages: list[str],
        world: int,
        makes_up_variables: bool,
        variables: dict[str, str] | None,
        runs_pytest: bool,
    ) -> None:
        """`variables` are the user's own, and come with a view of the machine's files."""
        self._packages, self._world = packages, world
        sys.path[:] = dict.fromkeys(_paths(roots + path) + sys.path)
        if runs_pytest:
            # The subject may be one of the packages that pytest itself uses.
            importlib.import_module("testsmith_agent.check").prepare()
        self._sandbox = Sandbox(os.path.join(self._folder, "scratch"), variables or {})
        self._sandbox.guards.sees_machine = variables is not None
        self._sandbox.environment.answer = MADE_UP if makes_up_variables else None
        self._sandbox.record_warnings()
        self._interpreter = Interpreter(self._sandbox, self._alarm, self._marker)

    def load(
        self, build: int, roots: list[str], imported: list[str], measured: list[str]
    ) -> dict[str, Any] | None:
        made = Build(_paths(roots), self._packages, measured)
        self._sandbox.guards.add_packages(_paths(roots), self._packages)
        self._import(made, imported)
        self._interpreter.builds[build] = Linked(made)
        return made.describe() if len(measured) == 1 else None

    def _import(self, build: Build, modules: list[str]) -> None:
        self._alarm.start(SECONDS_FOR_IMPORT)
        try:
            build.load(modules, self._sandbox, self._world)
        finally:
            self._alarm.limit = 0
        gc.disable()
        gc.freeze()

    @property
    def _current(self) -> Build:
        build = self._interpreter.builds[wire.CURRENT].build
        build.activate()
        return build

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        """Looking at a module evaluates its annotations, and so may run its code."""
        tracing.begin(STEPS_FOR_IMPORT)
        self._sandbox.guards.is_importing = True
        self._sandbox.enter(self._world, varies_zone=False)
        try:
            yield
        finally:
            self._sandbox.leave()
            self._sandbox.environment.restore()
            self._sandbox.guards.is_importing = False
            self._current.restore_all()

    def describe(self, results: dict[str, Any], avoids_private: bool) -> dict[str, Any]:
        from testsmith_agent.catalog.reflection import true_homes
        from testsmith_agent.catalog.subject import Catalog

        with self._guarded(), true_homes(self._current):
            self._catalog = Catalog(self._current, results, avoids_private)
            return self._catalog.describe()

    def read(self, source: str | None) -> list[dict[str, Any]]:
        """The tests in a source or, without one, the examples in the subject's docstrings."""
        from testsmith_agent.catalog import seeds

        assert self._catalog
        with self._guarded():
            return seeds.read(self._catalog, source)

    def define(self, build: int, plans: list[dict[str, Any]]) -> None:
        linked = self._interpreter.builds[build]
        # A written test unsets the variables that it reads.
        self._sandbox.environment.answer = None
        linked.build.activate()
        texts = (it[part] for it in plans for part in ("template", "callee"))
        modules = {found[0] for text in texts for found in names.PLACEHOLDER.findall(text)}
        for module in sorted(modules - {"", *sys.modules}):
            # The members that need it will say so.
            with contextlib.suppress(Unusable):
                self._import(linked.build, [module])
        linker = Linker(self._sandbox.guards.tmp_path)
        linked.plans, linked.functions = plans, [linker.link(it) for it in plans]

    def mutate(self) -> dict[str, Any]:
        build = self._current
        name = build.subjects[0]
        if self._interpreter.mutants is None:
            gc.unfreeze()
            source = Source(name, build.path_of(name) or "")
            self._interpreter.mutants = Mutants(source, build.layouts[name], build.flag(name))
            gc.freeze()
        mutants = self._interpreter.mutants.describe()
        edges: list[dict[str, Any]] = [
            {"method": it.get("method"), "parents": []} for it in [{}, *mutants]
        ]
        blank = {"probes": 0, "goals": [], "decisions": [], "returns": []}
        return build.describe() | blank | {"mutants": mutants, "edges": edges}

    def check(self, suites: list[dict[str, Any]], **settings: Any) -> dict[str, Any]:
        from testsmith_agent.check import Check

        return Check(self._interpreter, self._current, suites, **settings).run()

    def lay_out(self) -> list[dict[str, Any]]:
        """The goals of each measured module."""
        build = self._current
        sources = ((build.source(name), layout) for name, layout in build.layouts.items())
        return [
            {"methods": [[it.owner, it.name] for it in source.functions.values()]}
            | {"goals": layout.goals, "path": source.path}
            for source, layout in sources
            if source
        ]
