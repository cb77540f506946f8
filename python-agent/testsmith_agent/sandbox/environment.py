"""The variables that the subject sees in place of the user's."""

import os
import sys
from collections.abc import Callable, Iterator, MutableMapping

from testsmith_agent import marks
from testsmith_agent.run import tracing

# Without these, the standard library would ask the system instead.
_USER = {
    **dict.fromkeys(("HOME", "USERPROFILE"), "/home/user"),
    **dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "user"),
}
# The packages that only read variables to configure the interpreter or the test run.
_TOOLS = (
    "_pytest",
    "pluggy",
    "asyncio",
    "importlib",
    "sysconfig",
    "tempfile",
    "traceback",
    "_color",
)


class Environment(MutableMapping[str, str]):
    def __init__(self, refuse: Callable[[str], None], is_in_test: Callable[[], bool]) -> None:
        self._refuse, self._is_in_test = refuse, is_in_test
        self._values: dict[str, str] = {}
        self._imported: dict[str, str] = {}
        self._removed: set[str] = set()
        # The value of every variable that nothing has set or removed.
        self.answer: str | None = None
        # The variables that were looked for and not found.
        self.asked: dict[str, None] = {}

    def install(self, values: dict[str, str]) -> None:
        self._values.update(values)
        os.environ = self  # type: ignore[assignment]  # noqa: B003
        if sys.platform != "win32":
            os.environb = {}  # type: ignore[assignment]

    def settle(self) -> None:
        """What importing has set stays for every test."""
        self._imported = dict(self._values)

    def restore(self) -> bool:
        """Tells whether a test left a variable changed."""
        self.asked.clear()
        self._removed.clear()
        is_changed = self._values != self._imported
        if is_changed:
            self._values = dict(self._imported)
        return is_changed

    def __getitem__(self, name: str) -> str:
        if not isinstance(name, str):
            raise TypeError(f"str expected, not {type(name).__name__}")
        if name in self._values:
            return self._values[name]
        if _caller() == "_pytest.monkeypatch":
            # A test is making sure that the variable is unset, so nothing may be made up for it.
            self._removed.add(name)
        if name in self._removed or name.startswith("PYTHON") or _caller().startswith(_TOOLS):
            raise KeyError(name)
        if name in _USER:
            tracing.mark(marks.ENVIRONMENT)
            return _USER[name]
        self.asked[name] = None
        if self.answer is None:
            raise KeyError(name)
        return self.answer

    def __setitem__(self, name: str, value: str) -> None:
        if not isinstance(name, str) or not isinstance(value, str):
            raise TypeError("str expected")
        self._values[name] = value

    def __delitem__(self, name: str) -> None:
        self._removed.add(name)
        self._values.pop(name, None)

    def __iter__(self) -> Iterator[str]:
        if not _caller().startswith(_TOOLS):
            self.asked[""] = None
            if self._is_in_test():
                self._refuse("reads the whole environment")
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def copy(self) -> dict[str, str]:
        return dict(self)


def _caller() -> str:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc", __name__):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__"))
