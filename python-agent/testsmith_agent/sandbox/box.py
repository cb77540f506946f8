"""The guards, the world and the environment of one worker, switched on around the subject's code."""

import contextlib
import os
import shutil
import sys
import tempfile
import warnings
from dataclasses import dataclass, field

from testsmith_agent import marks
from testsmith_agent.run import tracing
from testsmith_agent.sandbox.environment import Environment
from testsmith_agent.sandbox.guards import Guards
from testsmith_agent.sandbox.process import Process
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
    read_command_line: bool = False


_NONE = Effects()
_stat = os.stat


class Sandbox:
    def __init__(self, scratch: str, variables: dict[str, str]) -> None:
        self.guards = guards = Guards(scratch)
        self.world = World(guards.refuse, lambda: guards.is_on)
        self.environment = Environment(
            guards.refuse, lambda: guards.is_on and not guards.is_importing
        )
        self._warnings: dict[type, None] = {}
        self._process = Process(guards)
        self._empty_folders()
        tempfile.tempdir = guards.temporary
        self.world.install()
        self.environment.install(variables)
        guards.install()

    def record_warnings(self) -> None:
        def note(_: object, category: type, *rest: object, **more: object) -> None:
            self._warnings[category] = None

        warnings.simplefilter("always")
        warnings.simplefilter("ignore", ResourceWarning)
        warnings.showwarning = note  # type: ignore[assignment]

    def settle(self) -> None:
        """Takes what importing has changed as the state that every test starts from."""
        self.environment.settle()
        self._process.settle()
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
        # C code, such as SQLite, makes files without an audit event.
        if _is_touched(guards.folder):
            guards.used_files = guards.used_working_folder = True
        effects, has_read, is_changed = _NONE, self._process.has_read_command_line(), False
        if guards.refused or guards.used_files or self._warnings or environment.asked or has_read:
            variables, warned = list(environment.asked), list(self._warnings)
            effects = Effects(
                guards.refused, variables, warned, guards.used_working_folder, has_read
            )
            guards.refused = None
        if guards.used_files:
            guards.used_files = guards.used_working_folder = False
            is_changed = True
            with contextlib.suppress(OSError):
                is_changed = os.getcwd() != guards.folder
            self._empty_folders()
        if not guards.is_importing and environment.restore() | self._process.restore() | is_changed:
            tracing.mark(marks.LEAKS | marks.LEFT_CHANGED)
        return effects

    def _empty_folders(self) -> None:
        for folder in (self.guards.folder, self.guards.temporary, self.guards.tmp_path):
            os.makedirs(folder, exist_ok=True)
            for entry in os.scandir(folder):
                if entry.is_dir(follow_symlinks=False):
                    shutil.rmtree(entry.path, ignore_errors=True)
                else:
                    os.remove(entry.path)
        os.chdir(self.guards.folder)
        os.utime(self.guards.folder, (0, 0))


def _is_touched(folder: str) -> bool:
    try:
        return _stat(folder).st_mtime_ns != 0
    except OSError:
        return True
