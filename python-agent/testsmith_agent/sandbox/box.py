"""The guards, the world and the environment of one worker, switched on around the subject's code."""

import decimal
import locale
import os
import shutil
import sys
import tempfile
import warnings
from dataclasses import dataclass, field
from typing import Any

from testsmith_agent import marks
from testsmith_agent.run import tracing
from testsmith_agent.sandbox.environment import Environment
from testsmith_agent.sandbox.guards import Guards
from testsmith_agent.sandbox.world import World

# How much more memory than it has after importing a worker may take.
HEADROOM = 320 << 20
# A value that passes for a number, a flag, a name and a path.
MADE_UP = "1"


@dataclass
class Effects:
    """What a test did beyond its own objects."""

    refused: str | None = None
    variables: list[str] = field(default_factory=list)
    warnings: list[type] = field(default_factory=list)
    used_working_folder: bool = False


_NONE = Effects()


class Sandbox:
    def __init__(self, scratch: str, variables: dict[str, str]) -> None:
        self.guards = guards = Guards(scratch)
        self.world = World(guards.refuse, lambda: guards.is_on)
        self.environment = Environment(
            guards.refuse, lambda: guards.is_on and not guards.is_importing
        )
        self._warnings: dict[type, None] = {}
        self._temporary = os.path.join(guards.scratch, "tmp")
        self._context = decimal.getcontext().copy()
        self._path = list(sys.path)
        os.chdir(guards.folder)
        tempfile.tempdir = self._temporary
        self.world.install()
        self.environment.install(variables)
        guards.install()
        self._guard_locale()

    def _guard_locale(self) -> None:
        real = locale.setlocale

        def setlocale(category: int, locale: Any = None) -> str:
            if locale is not None and self.guards.is_on:
                self.guards.refuse("changes the locale")
            return real(category, locale)

        locale.setlocale = setlocale

    def record_warnings(self) -> None:
        def note(_: object, category: type, *rest: object, **more: object) -> None:
            self._warnings[category] = None

        warnings.simplefilter("always")
        warnings.simplefilter("ignore", ResourceWarning)
        warnings.showwarning = note  # type: ignore[assignment]

    def settle(self) -> None:
        """Takes what importing has changed as the state that every test starts from."""
        self.environment.settle()
        self._context, self._path = decimal.getcontext().copy(), list(sys.path)
        if sys.platform == "linux":
            import resource

            with open("/proc/self/statm", encoding="ascii") as sizes:
                used = int(sizes.read().split()[0]) * resource.getpagesize()
            most = resource.getrlimit(resource.RLIMIT_AS)[1]
            limit = used + HEADROOM if most < 0 else min(most, used + HEADROOM)
            resource.setrlimit(resource.RLIMIT_AS, (limit, most))

    def enter(self, world: int, varies_zone: bool) -> None:
        self.world.enter(world, varies_zone)
        self._warnings.clear()
        self.guards.is_on = True

    def leave(self) -> Effects:
        guards, environment = self.guards, self.environment
        guards.is_on = False
        effects = _NONE
        if guards.refused or guards.used_files or self._warnings or environment.asked:
            variables, warned = list(environment.asked), list(self._warnings)
            effects = Effects(guards.refused, variables, warned, guards.used_working_folder)
            guards.refused = None
        if guards.used_files:
            guards.used_files = guards.used_working_folder = False
            self._empty_folders()
        context, old = decimal.getcontext(), self._context
        is_changed = (context.prec, context.rounding, sys.path) != (
            old.prec,
            old.rounding,
            self._path,
        )
        if is_changed and not guards.is_importing:
            decimal.setcontext(old.copy())
            sys.path[:] = self._path
        if not guards.is_importing and (environment.restore() or is_changed):
            tracing.mark(marks.LEAKS | marks.LEFT_CHANGED)
        return effects

    def _empty_folders(self) -> None:
        for folder in (self.guards.folder, self._temporary):
            os.makedirs(folder, exist_ok=True)
            for entry in os.scandir(folder):
                if entry.is_dir(follow_symlinks=False):
                    shutil.rmtree(entry.path, ignore_errors=True)
                else:
                    os.remove(entry.path)
        os.chdir(self.guards.folder)
