"""The hooks that instrumented code calls, and what they record during one test.

They run millions of times, so their state is in globals and not in an object.
"""

import builtins
import operator
import re
from collections.abc import Callable
from typing import Any

from testsmith_agent.run import distances

# A round of a loop or a call takes about as long as this many steps do on the JVM.
STEP = 4
UNLIMITED = 1 << 60
# With a larger exponent or shift, one operation would run for seconds and count no step.
MAX_EXPONENT = 10_000
# The probes are the digits of a binary number, which `int` packs quickly.
HIT = ord("1")
MISSED = b"0"

COMPARISONS: tuple[Callable[[Any, Any], object], ...] = (
    operator.eq,
    operator.ne,
    operator.lt,
    operator.ge,
    operator.gt,
    operator.le,
    lambda left, right: left in right,
    lambda left, right: left in right,
)

probes = bytearray()
# How often each edge was taken, in the order of their first taking.
taken: dict[int, int] = {}
watched: set[int] = set()
# For each watched edge: the least distance, its statement, and the operands there.
misses: dict[int, tuple[float, int, distances.Operands]] = {}
# While mutants are tried: the nearest that each ordering came to having equal sides.
gaps: dict[int, tuple[float, int, distances.Operands]] | None = None
steps_left = UNLIMITED
statement = 0
# The test's marks, with a bit above them for each module that ran.
flags = 0
# What the last call of a string's or a pattern's method looked for in vain.
_sought: distances.Operands = None


class Exhausted(BaseException):
    """A test has used up its steps. Few handlers catch this, and the next step raises it again."""


def step() -> bool:
    global steps_left
    steps_left -= STEP
    if steps_left < 0:
        raise Exhausted
    return True


def enter(own_flags: int) -> None:
    global steps_left, flags
    flags |= own_flags
    steps_left -= STEP
    if steps_left < 0:
        raise Exhausted


def mark(marks: int) -> None:
    global flags
    flags |= marks


def exhaust() -> None:
    global steps_left
    steps_left = -1
    raise Exhausted


def exponent(value: object) -> object:
    if type(value) is int and abs(value) > MAX_EXPONENT:
        exhaust()
    return value


def _approach(edge: int, distance: float, operands: distances.Operands) -> None:
    known = misses.get(edge)
    if known is None or distance < known[0]:
        misses[edge] = (distance, statement, operands)


def truth(edge: int, value: object) -> bool:
    """A condition takes `edge` if it holds, and the next one if it does not."""
    global _sought
    holds = bool(value)
    edge += not holds
    probes[edge] = HIT
    taken[edge] = taken.get(edge, 0) + 1
    if edge ^ 1 in watched:
        _approach(edge ^ 1, *distances.to_other_truth(value, _sought))
    _sought = None
    return holds


def compare(edge: int, relation: int, left: object, right: object) -> bool:
    holds = bool(COMPARISONS[relation](left, right))
    if gaps is not None and distances.BELOW <= relation <= distances.AT_MOST:
        gap, operands = distances.between(left, right)
        if edge not in gaps or gap < gaps[edge][0]:
            gaps[edge] = (gap, statement, operands)
    edge += not holds
    probes[edge] = HIT
    taken[edge] = taken.get(edge, 0) + 1
    if edge ^ 1 in watched:
        _approach(edge ^ 1, *distances.to_other_outcome(relation, left, right, holds))
    return holds


def seek(method: Any, /, *arguments: object, **keywords: object) -> object:
    """Calls a method such as `startswith` or `match`, and notes what it did not find."""
    global _sought
    result = method(*arguments, **keywords)
    if watched and (result is None or result is False or (type(result) is int and result < 0)):
        owner = getattr(method, "__self__", None)
        if getattr(method, "__module__", None) == re.__name__ and len(arguments) > 1:
            owner, arguments = re.compile(arguments[0]), arguments[1:]
        _sought = distances.sought_by(owner, getattr(method, "__name__", ""), arguments)
    return result


def begin(steps: int) -> None:
    global steps_left, flags, statement, _sought
    steps_left, flags, statement, _sought = steps, 0, 0, None
    probes[:] = MISSED * len(probes)
    taken.clear()
    misses.clear()


def reserve(count: int) -> None:
    probes.extend(MISSED * (count - len(probes)))


def hits() -> int:
    """A bit for each probe that has been hit."""
    return int(probes[::-1] or MISSED, 2)


def numbers_in(bits: int) -> list[int]:
    return [number for number, digit in enumerate(bin(bits)[:1:-1]) if digit == "1"]


def install() -> None:
    """Puts the hooks among the builtins, so that no module's own names change."""
    for hook in (step, enter, exponent, truth, compare, seek):
        setattr(builtins, f"_testsmith_{hook.__name__}", hook)
    setattr(builtins, "_testsmith_probes", probes)  # noqa: B010
