"""The frames that a worker exchanges with the controller, and the memory that they share."""

import mmap
import os
import struct
import sys
from typing import Any

DATA, READY, FAULT = range(3)
_HEADER = struct.Struct("<BI")
# Far from the small numbers that a test may pass for a file.
_DESCRIPTORS = (217, 218)


class Channel:
    def __init__(self) -> None:
        """Keeps the pipes for the protocol, and leaves the subject no input and no output."""
        requests, answers = (os.dup2(old, new) or new for old, new in enumerate(_DESCRIPTORS))
        self._requests, self._answers = os.fdopen(requests, "rb"), os.fdopen(answers, "wb")
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr = os.fdopen(nothing, "w", errors="replace")

    def send(self, kind: int, payload: bytes) -> None:
        self._answers.write(_HEADER.pack(kind, len(payload)) + payload)
        self._answers.flush()

    def receive(self) -> bytes | None:
        """None once the controller has gone."""
        header = self._requests.read(_HEADER.size)
        return self._requests.read(_HEADER.unpack(header)[1]) if header else None


def open_marker(folder: str) -> Any:
    """Four numbers: a heartbeat, the test and the statement that are running, and the thread."""
    with open(os.path.join(folder, "marker"), "r+b") as file:
        marker = memoryview(mmap.mmap(file.fileno(), 16)).cast("i")
    marker[3] = os.getpid()
    return marker
