"""Refuses what could harm the machine or read its secrets, by audit hooks (PEP 578).

A refusal is noted before it is raised, so a subject that catches it is still known to have tried.
"""

import errno
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, NoReturn

from testsmith_agent import marks
from testsmith_agent.run import tracing

_PROCESS, _NETWORK = "starts a process", "uses the network"
_REFUSED = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.fork"), _PROCESS),
    **dict.fromkeys(("os.forkpty", "os.posix_spawn", "os.spawn", "os.startfile"), _PROCESS),
    **dict.fromkeys(("pty.spawn", "webbrowser.open", "_winapi.CreateProcess"), _PROCESS),
    **dict.fromkeys(("socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg"), _NETWORK),
    **dict.fromkeys(("socket.getaddrinfo", "socket.gethostbyname", "urllib.Request"), _NETWORK),
    **dict.fromkeys(("socket.gethostbyaddr", "socket.getnameinfo", "syslog.syslog"), _NETWORK),
    **dict.fromkeys(("os.kill", "os.killpg", "signal.pthread_kill"), "signals a process"),
    **dict.fromkeys(("os.chmod", "os.chown", "os.chflags"), "changes a file's permissions"),
    **dict.fromkeys(("os.setxattr", "os.removexattr"), "changes a file's attributes"),
    **dict.fromkeys(("os.symlink", "os.link"), "makes a link"),
    **dict.fromkeys(("builtins.input", "builtins.breakpoint", "pdb.Pdb"), "waits for a person"),
    **dict.fromkeys(
        ("sys.settrace", "sys.setprofile", "resource.setrlimit"), "changes the process"
    ),
    **dict.fromkeys(("ctypes.dlopen", "ctypes.dlsym", "ctypes.call_function"), "calls native code"),
    **dict.fromkeys(
        ("_thread.start_new_thread", "_thread.start_joinable_thread"), "starts a thread"
    ),
    **dict.fromkeys(("winreg.OpenKey", "winreg.CreateKey"), "uses the registry"),
    "socket.gethostname": "reads the machine's name",
}
# For each event that changes files: how many of its first arguments are paths.
_WRITES = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.truncate", "os.utime"), 1),
    **dict.fromkeys(("shutil.rmtree", "sqlite3.connect"), 1),
    "os.rename": 2,
}
_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_SHARED = ("/dev/null", "/dev/urandom", "/usr/share/zoneinfo", "/usr/share/locale", os.devnull)
_CODE = (".py", ".pyc", ".pyi", ".so", ".pyd", ".typed")
_SECRET = re.compile(
    r"(^|[\\/])\.|secret|credential|passw|token|\.(env|pem|key|p12)$", re.IGNORECASE
)
_stat, _lstat, _access = os.stat, os.lstat, os.access


class Refused(PermissionError):
    """What the subject gets in place of what it asked for."""


class Guards:
    def __init__(self, scratch: str) -> None:
        self.folder = os.path.realpath(os.path.join(scratch, "cwd"))
        self.scratch = os.path.realpath(scratch)
        # No path that a test makes up leads from the working folder into one of these.
        self.temporary = os.path.join(self.scratch, "tmp-8d31c7f2")
        self.tmp_path = os.path.join(self.scratch, "tmp_path-5e90ab46")
        self.writable: tuple[str, ...] = (self.folder, self.temporary, self.tmp_path)
        # The folders and files of the project's own code.
        self.packages: tuple[str, ...] = ()
        installed = (it for it in sys.path if re.search("-packages|python3|[\\\\/](Lib|DLLs)", it))
        self.libraries = tuple(map(os.path.realpath, (*installed, *_SHARED)))
        # They apply only while the subject's code may run.
        self.is_on = False
        self.is_importing = False
        # In the last run of the final check, importing may read the machine's files.
        self.sees_machine = False
        # The first thing that was refused.
        self.refused: str | None = None
        self.used_files = False
        self.used_working_folder = False
        # Importing looked for one of the machine's files.
        self.was_asked = False

    def add_packages(self, roots: list[str], packages: list[str]) -> None:
        places = (os.path.join(root, it) for root in roots for it in packages)
        self.packages += tuple(os.path.realpath(it + end) for it in places for end in ("", ".py"))

    def install(self) -> None:
        sys.addaudithook(self._audit)
        for name, real in (("stat", _stat), ("lstat", _lstat), ("access", _access)):
            guarded = self._looking(real)
            setattr(os, name, guarded)
            for known in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
                known.update([guarded] if real in known else [])
        for module, name, action in (
            (os, "_exit", "exits the process"),
            (os, "abort", "exits the process"),
            (os, "umask", "changes the process"),
            (sys, "setrecursionlimit", "changes the process"),
            (signal, "signal", "handles a signal"),
            (signal, "alarm", "handles a signal"),
            (signal, "setitimer", "handles a signal"),
            (signal, "raise_signal", "signals a process"),
        ):
            if hasattr(module, name):
                setattr(module, name, self._refusing(getattr(module, name), action))
        if sys.platform != "win32":
            import _posixsubprocess

            # `multiprocessing` starts processes by this alone, and it raises no event.
            starter = self._refusing(_posixsubprocess.fork_exec, _PROCESS)
            setattr(_posixsubprocess, "fork_exec", starter)  # noqa: B010

    def refuse(self, action: str) -> NoReturn:
        """What another package does when it is imported is not held against the subject."""
        if not self._is_in_foreign_import():
            self.refused = self.refused or action
        raise Refused(errno.EACCES, f"testsmith's sandbox refuses code that {action}")

    def _is_in_foreign_import(self) -> bool:
        frame = next((it for it in _frames() if it.f_code.co_name == "<module>"), None)
        path = frame.f_code.co_filename if frame else ""
        is_import = frame is not None and frame.f_globals.get("__name__") != "__main__"
        return is_import and os.path.isabs(path) and not self.is_own(path)

    def is_own(self, path: str) -> bool:
        return _is_within(self._real(path), self.packages)

    def _real(self, path: Any) -> str:
        if "\0" in os.fsdecode(path):
            self.refuse("uses a path that no file could have")
        was_on, self.is_on = self.is_on, False
        try:
            return os.path.realpath(os.fsdecode(path))
        finally:
            self.is_on = was_on

    def _refusing(self, real: Callable[..., Any], action: str) -> Callable[..., Any]:
        def guarded(*arguments: Any, **keywords: Any) -> Any:
            # An event loop takes Ctrl-C while it runs.
            is_loop = sys._getframe(1).f_globals.get("__name__", "").startswith("asyncio.")
            if self.is_on and not is_loop:
                self.refuse(action)
            return real(*arguments, **keywords)

        return guarded

    def _looking(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def guarded(path: Any, *arguments: Any, **keywords: Any) -> Any:
            if self.is_on and isinstance(path, int):
                self._use_number(sys._getframe(1))
            elif self.is_on and isinstance(path, str | bytes | os.PathLike):
                try:
                    self._read(path, reads_content=False)
                except FileNotFoundError:
                    if real is _access:
                        return False
                    raise
            return real(path, *arguments, **keywords)

        return guarded

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.is_on:
            return
        if event in _REFUSED:
            is_native = event.startswith("ctypes.") and self._is_in_foreign_import()
            if not (is_native or self._is_loop_waking(event)):
                self.refuse(_REFUSED[event])
        elif event == "open" and not isinstance(arguments[0], int):
            if arguments[2] & _WRITING_FLAGS:
                self._write(arguments[0])
            else:
                self._read(arguments[0], reads_content=True)
        elif event in ("open", "os.listdir", "os.scandir") and isinstance(arguments[0], int):
            self._use_number(sys._getframe(1))
        elif event == "os.chdir":
            self._move(arguments[0])
        elif event in _WRITES and arguments[0] not in (":memory:", ""):
            for path in arguments[: _WRITES[event]]:
                self._write(path)
        elif event in ("os.listdir", "os.scandir"):
            self._read(arguments[0] or ".", reads_content=False)
        elif event == "socket.__new__" and not self._is_loop_waking(event):
            self.refuse(_NETWORK)

    @staticmethod
    def _is_loop_waking(event: str) -> bool:
        """An event loop wakes itself through a pair of sockets."""
        names = (it.f_code.co_name for it in _frames())
        return event.startswith("socket.") and "_make_self_pipe" in names

    def _use_number(self, caller: FrameType) -> None:
        if caller.f_globals.get("__name__") not in _OPENERS:
            self.refuse("uses a file by its number")

    def _move(self, path: Any) -> None:
        real = "" if isinstance(path, int) else self._real(path)
        if self.is_importing or (real != self.folder and not self._in_scratch(path, real)):
            self.refuse("changes the working folder")

    def _in_scratch(self, path: Any, real: str) -> bool:
        if not _is_within(real, self.writable):
            return False
        self.used_files = True
        self.used_working_folder |= _is_within(real, (self.folder,))
        tracing.mark(marks.FILES)
        return True

    def _write(self, path: Any) -> None:
        if isinstance(path, int):
            return
        real = self._real(path)
        # In a real run, importing has the project as its working folder.
        is_in_project = self.is_importing and _is_within(real, (self.folder,))
        if real != os.devnull and (is_in_project or not self._in_scratch(path, real)):
            self.refuse("changes a file outside its temporary folder")

    def _read(self, path: Any, reads_content: bool) -> None:
        real = self._real(path)
        if not self.is_importing and self._in_scratch(path, real):
            return
        home = next((it for it in self.packages if _is_within(real, (it,))), None)
        if home is None and _is_within(real, self.libraries):
            return
        if home is not None and not (reads_content and _SECRET.search(real[len(home) :])):
            return
        if real.endswith(_CODE) or any(map(_is_import_machinery, _frames())):
            return
        # Resolving a path looks at each folder above it.
        known = (*self.writable, *self.packages, *self.libraries)
        if not reads_content and any(_is_within(it, (real,)) for it in known) and _is_resolving():
            return
        if not self.is_importing and not self._is_in_foreign_import():
            self.refuse("reads a file outside its temporary folder")
        self.was_asked |= not self._is_in_foreign_import()
        if not self.sees_machine:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)


# These wrap a file that they have just opened.
_OPENERS = {"os", "shutil", "tempfile", "importlib._bootstrap_external"}


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def _is_import_machinery(frame: FrameType) -> bool:
    """Whether it looks for modules or for their metadata."""
    module = frame.f_globals.get("__name__", "")
    return frame.f_code.co_name == "find_spec" or module.startswith("importlib.metadata")


def _is_resolving() -> bool:
    return any(it.f_code.co_name in ("realpath", "makedirs") for it in _frames())


def _is_within(path: str, folders: tuple[str, ...]) -> bool:
    return any(path == it or path.startswith(it.rstrip(os.sep) + os.sep) for it in folders)


def is_in_import() -> bool:
    return any(it.f_code.co_name == "_find_and_load" for it in _frames())
