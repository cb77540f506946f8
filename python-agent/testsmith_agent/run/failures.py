"""Tells an exception that the code chose from a crash, and both from an argument of a wrong type."""

import ast
import errno
import functools
import linecache
import os
import re
import struct
import traceback
from types import CodeType, FrameType

from testsmith_agent.builds import Build
from testsmith_agent.run import wire

# `INCIDENTAL` comes from a builtin or a library, as `int("a")` does, and is part of many APIs.
DELIBERATE, CRASH, WRONG_TYPE, INCIDENTAL = range(4)

MAX_FRAMES = 400
MAX_CAUSES = 5
_AGENT = os.path.dirname(os.path.dirname(__file__))
_CRASHES = (IndexError, ArithmeticError, NameError, AssertionError, StopIteration)
# These methods are expected to let such exceptions through.
_EXPECTING = re.compile("__(.etitem|delitem|next|r?(true|floor)?div|r?(div)?mod)__|pop.*|peek.*")
_UNSUPPORTED = re.compile("not supported between|unsupported operand")


def _frames(error: BaseException) -> list[tuple[FrameType, int]]:
    """The outermost first, without the agent's own."""
    every = traceback.walk_tb(error.__traceback__)
    return [it for it in every if not it[0].f_code.co_filename.startswith(_AGENT)]


@functools.cache
def _is_raised_at(code: CodeType, line: int, name: str) -> bool:
    """A `raise` may itself fail while it builds its message, and then gives another exception."""
    found = re.search(r"\braise\b\s*([\w.]*)", linecache.getline(code.co_filename, line))
    names_another = found and found[1].endswith("Error") and not found[1].endswith(name)
    return bool(found) and not (names_another and name in ("TypeError", "AttributeError"))


@functools.cache
def _is_documented(build: Build, module: str, line: int, name: str) -> bool:
    source = build.source(module)
    found = source.by_first_line.get(line) if source else None
    return bool(found and name in (ast.get_docstring(found[1]) or ""))


def classify(error: BaseException, build: Build, is_well_typed: bool) -> int:
    """`is_well_typed` says that the test passed only what annotations ask for, and no None."""
    frames, name = _frames(error), type(error).__name__
    is_misuse = isinstance(error, TypeError | AttributeError)
    is_misuse |= type(error) is ValueError and "embedded null" in str(error)
    if not frames:
        # The subject's operator has answered `NotImplemented`.
        is_declined = is_misuse and _UNSUPPORTED.search(str(error))
        return INCIDENTAL if is_declined or not is_misuse else WRONG_TYPE
    frame, line = frames[-1]
    is_raised = _is_raised_at(frame.f_code, line, name)
    if is_raised and build.is_own(frame.f_globals.get("__name__")):
        return DELIBERATE
    if is_misuse:
        return CRASH if is_well_typed and "NoneType" in str(error) else WRONG_TYPE
    is_accident = isinstance(error, _CRASHES) and not is_raised
    if is_accident and not any(_is_expected(it[0], build, name) for it in frames):
        return CRASH
    return INCIDENTAL


def is_refusal(error: BaseException | None) -> bool:
    """Whether the system refused C code something that a real run would let it do."""
    for _ in range(MAX_CAUSES):
        is_denied = isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EPERM)
        is_database = type(error).__module__ == "sqlite3" and "unable to open" in str(error)
        if error is None or is_denied or is_database:
            return error is not None
        error = error.__context__
    return False


def _is_expected(frame: FrameType, build: Build, name: str) -> bool:
    code, module = frame.f_code, str(frame.f_globals.get("__name__"))
    is_documented = _is_documented(build, module, code.co_firstlineno, name)
    return is_documented or bool(_EXPECTING.fullmatch(code.co_name))


def diagnosis(error: BaseException | None, message: str, kind: int, build: Build) -> bytes:
    """Where a test ended. `message` says why the agent stopped it, if it did."""
    frames = _frames(error)[::-1][:MAX_FRAMES] if error else []
    name = "" if message or not error else type(error).__name__
    parts = [b"\1", wire.text(name), wire.text(message or message_of(error) or "")]
    parts += [bytes((kind == DELIBERATE, 0)), wire.text(""), wire.SHORT.pack(len(frames))]
    for frame, line in frames:
        code, module = frame.f_code, str(frame.f_globals.get("__name__"))
        source = build.source(module)
        known = source.by_first_line.get(code.co_firstlineno) if source else None
        parts += [wire.text(known[0].owner if known else module), wire.text(code.co_name)]
        parts += [wire.text(os.path.basename(code.co_filename))]
        parts += [struct.pack("<I??", line or 0, bool(source), bool(source))]
    return b"".join(parts)


def message_of(error: BaseException | None) -> str | None:
    try:
        return str(error) if error else None
    except BaseException:  # noqa: BLE001
        return None
