"""The parts of a process that a test would share with pytest and with the project's own tests."""

import atexit
import decimal
import io
import locale
import logging
import sys
from collections.abc import Callable
from typing import Any

from testsmith_agent.sandbox.guards import Guards, is_in_import

# A written test that reads the command line sets it to this, in place of pytest's own.
COMMAND_LINE = ["program"]
_SHARED = ("argv", "stdin", "stdout", "stderr", "excepthook")


def _noting(name: str) -> Callable[..., Any]:
    def method(self: "_CommandLine", *arguments: Any) -> Any:
        self.was_read = True
        return getattr(list, name)(self, *arguments)

    return method


class _CommandLine(list[str]):
    was_read = False
    __getitem__, __iter__, __len__ = map(_noting, ("__getitem__", "__iter__", "__len__"))
    __contains__, copy, pop = map(_noting, ("__contains__", "copy", "pop"))


class _Input(io.RawIOBase):
    def __init__(self, guards: Guards) -> None:
        self._guards = guards

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._guards.is_on:
            self._guards.refuse("waits for a person")
        return 0


class Process:
    def __init__(self, guards: Guards) -> None:
        self._guards = guards
        sys.argv = self._command_line = _CommandLine(COMMAND_LINE)
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_Input(guards)), encoding="utf-8")
        # As under pytest, `logging.basicConfig` then does nothing.
        logging.root.addHandler(logging.NullHandler())
        logs = "changes how the process logs"
        self._guard(logging.Logger, "addHandler", logs, _is_new_handler)
        self._guard(logging.Logger, "setLevel", logs, _is_new_level)
        self._guard(logging, "disable", logs, lambda *_, **__: True)
        self._guard(atexit, "register", "leaves code to run at exit", _is_not_finaliser)
        self._guard(
            locale,
            "setlocale",
            "changes the locale",
            lambda category, locale=None: locale is not None,
        )
        self.settle()

    def _guard(self, owner: Any, name: str, action: str, matters: Callable[..., bool]) -> None:
        real, guards = getattr(owner, name), self._guards

        def guarded(*arguments: Any, **keywords: Any) -> Any:
            # A project's own tests live with whatever importing it sets up, except a locale.
            is_allowed = owner is not locale and (guards.is_importing or is_in_import())
            if guards.is_on and not is_allowed and matters(*arguments, **keywords):
                guards.refuse(action)
            return real(*arguments, **keywords)

        setattr(owner, name, guarded)

    def _state(self) -> tuple[Any, ...]:
        context = decimal.getcontext()
        return context.prec, context.rounding, *[getattr(sys, it) for it in _SHARED[1:]]

    def settle(self) -> None:
        self._context, self._path = decimal.getcontext().copy(), list(sys.path)
        self._settled, self._shared = self._state(), {it: getattr(sys, it) for it in _SHARED}
        self._command_line.was_read = False

    def has_read_command_line(self) -> bool:
        was_read, self._command_line.was_read = self._command_line.was_read, False
        return was_read

    def restore(self) -> bool:
        """Tells whether a test left anything changed."""
        is_same = sys.argv is self._shared["argv"] and self._command_line == COMMAND_LINE
        if is_same and self._state() == self._settled and sys.path == self._path:
            return False
        decimal.setcontext(self._context.copy())
        sys.path[:], self._command_line[:] = self._path, COMMAND_LINE
        vars(sys).update(self._shared)
        return True


def _is_new_handler(logger: logging.Logger, hdlr: logging.Handler) -> bool:
    return hdlr not in logger.handlers and not isinstance(hdlr, logging.NullHandler)


def _is_new_level(logger: logging.Logger, level: int | str) -> bool:
    return level not in (logger.level, logging.getLevelName(logger.level))


def _is_not_finaliser(function: Any, /, *_: Any, **__: Any) -> bool:
    return getattr(function, "__module__", None) != "weakref"
