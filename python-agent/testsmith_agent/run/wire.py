"""The binary form of tests and traces, which the controller's `runner/wire` describes."""

import struct
from dataclasses import dataclass
from typing import Any

from testsmith_agent.names import Name
from testsmith_agent.run import distances

NULL, BOOLEAN, LONG, DOUBLE, TEXT, BYTES, CALL, LONG_TEXT, ENUM = 0, 1, 6, 8, 9, 10, 12, 13, 14
LIST, SAME, OBJECT, CALLS, PARSED, UNKNOWN, CLASS, COMPOSITE = 16, 17, 18, 19, 20, 21, 23, 31
# The inputs that stand for no statement.
DEFAULT, THROW = 250, 252
CURRENT, MUTANTS, OTHER = range(3)
MAX_TEXT = 30_000
# The value of a literal with half of a surrogate pair, which no program is meant to get.
NO_TEXT = object()

SHORT, INT = struct.Struct("<H"), struct.Struct("<I")
WHOLE, REAL = struct.Struct("<q"), struct.Struct("<d")
_BATCH, _TEST = struct.Struct("<xBBii"), struct.Struct("<4xIHI")
_MISS = struct.Struct("<HdB")

# A call's member and inputs, or -1 and a literal's value.
Statement = tuple[int, Any]


@dataclass
class Test:
    steps: int
    world: int
    varied: int
    mutants: tuple[int, ...]
    statements: list[Statement]


class Batch:
    def __init__(self, data: bytes) -> None:
        self.build, options, time_left, slow = _BATCH.unpack_from(data)
        self.observes, self.keeps_state, self.diagnoses = (bool(options & it) for it in (1, 2, 4))
        self.seconds_left, self.slow_seconds = time_left / 1000, slow / 1000
        self._data, self._at = data, _BATCH.size
        self.watched = self._shorts()
        (self.count,) = INT.unpack_from(data, self._at)
        self._at += INT.size

    def _shorts(self) -> tuple[int, ...]:
        (count,) = SHORT.unpack_from(self._data, self._at)
        self._at += 2 + 2 * count
        return struct.unpack_from(f"<{count}H", self._data, self._at - 2 * count)

    def next_test(self) -> Test:
        data = self._data
        steps, world, varied = _TEST.unpack_from(data, self._at)
        self._at += _TEST.size
        mutants = self._shorts()
        statements: list[Statement] = []
        at = self._at + 1
        for _ in range(data[self._at]):
            tag = data[at]
            if tag == CALL:
                end = at + 4 + data[at + 3]
                statements.append((data[at + 1] | data[at + 2] << 8, data[at + 4 : end]))
            elif tag == TEXT:
                end = at + 3 + 2 * (data[at + 1] | data[at + 2] << 8)
                try:
                    statements.append((-1, data[at + 3 : end].decode("utf-16-le")))
                except UnicodeDecodeError:
                    statements.append((-1, NO_TEXT))
            elif tag == BYTES:
                end = at + 3 + (data[at + 1] | data[at + 2] << 8)
                statements.append((-1, data[at + 3 : end]))
            elif tag == NULL:
                end = at + 1
                statements.append((-1, None))
            else:
                end = at + 9
                (number,) = (REAL if tag == DOUBLE else WHOLE).unpack_from(data, at + 1)
                statements.append((-1, bool(number) if tag == BOOLEAN else number))
            at = end
        self._at = at
        return Test(steps, world, varied, mutants, statements)


def text(value: str) -> bytes:
    encoded = value[:MAX_TEXT].encode("utf-16-le", "surrogatepass")
    return SHORT.pack(len(encoded) // 2) + encoded


def name(value: Name) -> bytes:
    return text(value[0]) + text(value[1])


def miss(edge: int, distance: float, statement: int, operands: distances.Operands) -> bytes:
    start = _MISS.pack(edge, distance, statement)
    if operands is None:
        return start + b"\0"
    kind, left, right = operands
    if kind == distances.INTEGERS:
        return start + struct.pack("<Bqq", kind, left, right)
    if kind == distances.FLOATS:
        return start + struct.pack("<Bdd", kind, left, right)
    return start + bytes((kind,)) + text(left) + text(right)
