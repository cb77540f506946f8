"""Interrupts a statement that takes long and counts no steps, as a regular expression may.

Where there is no such signal, or C code does not heed it, the controller ends the worker instead.
"""

import os
import signal
import sys
from time import monotonic, process_time

TICK = 0.04


class TooSlow(BaseException):
    pass


class Alarm:
    def __init__(self) -> None:
        # The seconds that one run may take. Zero while nothing is timed.
        self.limit = 0.0
        self.run = 0
        self.has_rung = False
        self._seen = (-1, 0.0, 0.0)
        self._parent = os.getppid()
        if sys.platform != "win32":
            signal.signal(signal.SIGALRM, self._tick)
            signal.setitimer(signal.ITIMER_REAL, TICK, TICK)

    def start(self, limit: float) -> None:
        self.limit, self.has_rung = limit, False
        self.run += 1

    def _tick(self, *_: object) -> None:
        if os.getppid() != self._parent:
            _exit(1)
        if not self.limit:
            return
        if self._seen[0] != self.run:
            self._seen = (self.run, monotonic(), process_time())
        waited, worked = monotonic() - self._seen[1], process_time() - self._seen[2]
        # A process that waits for a core has worked a little, and a blocked one not at all.
        if worked > self.limit or (waited > 2 * self.limit and worked < waited / 50):
            self.has_rung = True
            raise TooSlow


_exit = os._exit
