"""A made-up clock, source of randomness and time zone. World 0 is the search's."""

import datetime
import gc
import os
import random
import selectors
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from testsmith_agent import marks
from testsmith_agent.run import tracing

# A plain noon, the last second of a year, a leap day, and a Sunday long after.
_MOMENTS = (1_718_193_600, 1_798_761_599, 1_835_395_201, 2_217_715_200)
_ZONES = ("UTC0", "AAA-14", "BBB11", "CCC-5:45")
_LOWEST, _HIGHEST = 1, 2
MAX_SLEEP = 0.25


class World:
    def __init__(self, refuse: Callable[[str], None], is_on: Callable[[], bool]) -> None:
        self._refuse, self._is_on = refuse, is_on
        self._number, self._zone = 0, ""
        self._elapsed = self._slept = 0.0
        self._draws, self._is_seeded = random.Random(0), False

    def enter(self, number: int, varies_zone: bool) -> None:
        self._number, self._is_seeded = number, False
        self._elapsed = self._slept = 0.0
        zone = _ZONES[number % len(_ZONES) if varies_zone else 0]
        if zone != self._zone and sys.platform != "win32":
            self._zone = zone
            os.putenv("TZ", zone)
            time.tzset()

    def now(self) -> float:
        """In every other world, time passes between two readings."""
        tracing.mark(marks.CLOCK)
        number = self._number
        self._elapsed += 0.0013 * number * (number % 2)
        return _MOMENTS[number % 4] + number // 4 * 3_456_789.25 + self._elapsed

    def sleep(self, seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        self._elapsed += seconds
        self._slept += seconds
        if self._slept > MAX_SLEEP and self._is_on():
            self._refuse("sleeps for long")

    def draws(self) -> random.Random:
        tracing.mark(marks.RANDOM)
        if not self._is_seeded:
            self._is_seeded = True
            self._draws.seed(self._number)
        return self._draws

    def install(self) -> None:
        self._install_clock()
        self._install_randomness()
        self._install_selector()
        self._install_waiting()

    def _install_clock(self) -> None:
        def at_given_or_now(real: Callable[..., Any], count: int) -> Callable[..., Any]:
            def made_up(*given: Any) -> Any:
                if len(given) >= count and given[-1] is not None:
                    return real(*given)
                tracing.mark(marks.ZONE)
                return real(*given[:1], time.localtime()) if count > 1 else real(self.now())

            return made_up

        for name in ("time", "monotonic", "perf_counter", "process_time"):
            setattr(time, name, lambda: self.now())
            setattr(time, f"{name}_ns", lambda: int(self.now() * 1e6) * 1000)
        for name, count in (("localtime", 1), ("gmtime", 1), ("ctime", 1), ("strftime", 2)):
            setattr(time, name, at_given_or_now(getattr(time, name), count))
        time.sleep = self.sleep  # type: ignore[assignment]

        def now(cls: Any, tz: datetime.tzinfo | None = None) -> Any:
            tracing.mark(marks.ZONE)
            return cls.fromtimestamp(self.now(), tz)

        def utcnow(cls: Any) -> Any:
            return now(cls, datetime.timezone.utc).replace(tzinfo=None)

        def today(cls: Any) -> Any:
            tracing.mark(marks.ZONE)
            return cls.fromtimestamp(self.now())

        # These classes are written in C and refuse assignment. A subclass would change the type of
        # every date, so their own dictionaries are changed.
        for owner, method in ((datetime.datetime, now), (datetime.datetime, utcnow)):
            gc.get_referents(vars(owner))[0][method.__name__] = classmethod(method)
        gc.get_referents(vars(datetime.date))[0]["today"] = classmethod(today)
        getattr(
            sys, "_clear_internal_caches" if sys.version_info >= (3, 13) else "_clear_type_cache"
        )()

    def _install_randomness(self) -> None:
        world = self

        class Drawn(random.Random):
            """The first worlds after the default draw the extremes, once."""

            def random(self) -> float:
                is_first, draws = not world._is_seeded, world.draws()
                extremes = {_LOWEST: 0.0, _HIGHEST: 1 - 2**-53} if is_first else {}
                return extremes.get(world._number, draws.random())

            def getrandbits(self, k: int) -> int:
                is_lowest = not world._is_seeded and world._number == _LOWEST
                return world.draws().getrandbits(k) * (not is_lowest)

            def seed(self, a: Any = None, version: int = 2) -> None:
                if a is not None:
                    world.draws().seed(a, version)

        shared, real_seed = Drawn(), random.Random.seed
        for name in random.__all__:
            if isinstance(getattr(getattr(random, name), "__self__", None), random.Random):
                setattr(random, name, getattr(shared, name))

        def seed(own: random.Random, a: Any = None, version: int = 2) -> None:
            real_seed(own, self.draws().getrandbits(64) if a is None else a, version)

        def urandom(size: int) -> bytes:
            return self.draws().randbytes(size)

        random.Random.seed = seed  # type: ignore[method-assign,assignment]
        os.urandom = urandom
        setattr(random, "_urandom", urandom)  # noqa: B010

    def _install_waiting(self) -> None:
        def wait(_: threading.Condition, timeout: float | None = None) -> bool:
            """Events, queues and futures wait by this, and there is no thread that could wake it."""
            if timeout is None:
                tracing.exhaust()
            self.sleep(max(timeout or 0, 0) + 1e-6)
            return False

        setattr(threading.Condition, "wait", wait)  # noqa: B010

    def _install_selector(self) -> None:
        world = self

        class Selector(selectors.SelectSelector):
            """An event loop that has nothing to do moves the clock on, and does not wait."""

            def select(self, timeout: float | None = None) -> Any:
                tracing.step()
                if timeout is None:
                    tracing.exhaust()
                else:
                    world.sleep(max(timeout, 0) + 1e-6)
                return []

        selectors.DefaultSelector = Selector  # type: ignore[misc,assignment]
