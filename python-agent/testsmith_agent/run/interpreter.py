"""Runs a batch of tests, statement by statement, and writes a trace for each."""

import gc
import struct
import zlib
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from testsmith_agent import marks, names
from testsmith_agent.builds import Build
from testsmith_agent.code.mutants import Mutants
from testsmith_agent.run import distances, failures, isolation, members, stand_ins, tracing, wire
from testsmith_agent.run.alarm import Alarm
from testsmith_agent.run.values import UNKNOWN, Observer
from testsmith_agent.sandbox.box import Sandbox

PASSED, THREW, INVALID, REFUSED, EXHAUSTED, UNLINKED, LOST = range(7)
_ENDINGS = {PASSED: 0, THREW: 1, INVALID: 2, EXHAUSTED: 4}
_HAS_ISOLATION = 0x80
# An edge that was taken is still worth aiming at if no test that took it can be kept.
TAKEN = 1e-11
# Even an untimed run ends before the controller would end its worker.
MAX_SECONDS = 1.6
RUNS_PER_COLLECTION = 200
_START = struct.Struct("<BBIBBBBH")


@dataclass
class Linked:
    """A build, with the members that statements refer to."""

    build: Build
    plans: list[members.Plan] = field(default_factory=list)
    functions: list[members.Member] = field(default_factory=list)


@dataclass
class Run:
    outcome: int = PASSED
    completed: int = 0
    steps: int = 0
    slowest: int = 0
    marks: int = 0
    # What follows the outcome's code in a trace.
    detail: bytes = b""
    observation: bytes = b""
    diagnosis: bytes = b"\0"
    # With mutants: the probes that had been hit after each call.
    hits: list[tuple[int, int]] = field(default_factory=list)


class Interpreter:
    def __init__(self, sandbox: Sandbox, alarm: Alarm, marker: Any) -> None:
        self.sandbox, self.alarm, self.marker = sandbox, alarm, marker
        self.builds: dict[int, Linked] = {}
        self.mutants: Mutants | None = None
        self._runs = 0

    def answer(self, request: bytes) -> bytes:
        batch, out = wire.Batch(request), []
        linked = self.builds[wire.OTHER if batch.build == wire.OTHER else wire.CURRENT]
        linked.build.activate()
        deadline, has_mutants = monotonic() + batch.seconds_left, batch.build == wire.MUTANTS
        tracing.watched = set() if has_mutants else set(batch.watched)
        for number in range(batch.count):
            self.marker[1] = number
            test = batch.next_test()
            trace = (self._trial if has_mutants else self._trace)(batch, linked, test)
            out.append(trace)
            if self.alarm.has_rung or monotonic() > deadline:
                break
        if batch.keeps_state:
            linked.build.restore_all()
        return b"".join(out) + b"\xff"

    def _trace(self, batch: wire.Batch, linked: Linked, test: wire.Test) -> bytes:
        run = self._run(batch, linked, test, test.steps, 0)
        probes = (tracing.hits() & (1 << linked.build.probes) - 1).to_bytes(
            (linked.build.probes + 7) // 8, "little"
        )
        misses = tracing.misses
        for edge in tracing.watched.intersection(tracing.taken):
            statement = misses.get(edge ^ 1, (0, run.slowest))[1]
            misses[edge] = (TAKEN, min(statement, run.completed), None)
        return _encode(batch, run, probes, tracing.taken, misses)

    def _trial(self, batch: wire.Batch, linked: Linked, test: wire.Test) -> bytes:
        """Runs a test on the original, and then on each of its mutants that it infects."""
        mutants = self.mutants
        assert mutants
        tracing.gaps = {}
        run = self._run(batch, linked, test, test.steps, 0)
        gaps, tracing.gaps = tracing.gaps, None
        first: dict[int, int] = {}
        seen = 0
        for statement, hits in run.hits:
            first.update(dict.fromkeys(tracing.numbers_in(hits & ~seen), statement))
            seen = hits
        infected: dict[int, int] = {}
        misses: dict[int, tuple[float, int, distances.Operands]] = {}
        for number in batch.watched:
            mutant = mutants.all[number - 1]
            if mutant.probe not in first or (mutant.edge is not None and mutant.edge not in gaps):
                continue
            gap = (0.0, first[mutant.probe], None) if mutant.edge is None else gaps[mutant.edge]
            # Values that have no distance may well be equal.
            if gap[0] and gap[2]:
                misses[number] = gap
            else:
                misses[number], infected[number] = (TAKEN, gap[1], None), 1
        trials = []
        steps = min(test.steps, 4 * run.steps + 2000)
        for number in (it for it in test.mutants if it in infected and run.outcome <= INVALID):
            mutants.switch(number, is_on=True)
            other = self._run(batch, linked, test, steps, number)
            mutants.switch(number, is_on=False)
            if other.outcome == LOST:
                return _encode(batch, other, b"", {}, {}) + wire.SHORT.pack(0)
            differs = other.observation != run.observation
            trials.append(struct.pack("<HH", number, differs) + other.observation * differs)
        start = _encode(batch, run, b"", infected, misses)
        return start + wire.SHORT.pack(len(trials)) + b"".join(trials)

    def _run(
        self, batch: wire.Batch, linked: Linked, test: wire.Test, steps: int, mutant: int
    ) -> Run:
        sandbox, build, run = self.sandbox, linked.build, Run()
        self._runs += 1
        self.marker[0] = self._runs & 0xFFFFFF
        if self._runs % RUNS_PER_COLLECTION == 0:
            self._collect_garbage()
        tracing.begin(steps)
        stand_ins.unanswered = 0
        sandbox.enter(test.world, bool(test.varied & marks.ZONE))
        self.alarm.start(min(batch.slow_seconds, MAX_SECONDS))
        try:
            self._execute(batch, linked, test, run, mutant)
        except BaseException:
            # A limit may be reached while the test is being described.
            if not self.alarm.has_rung and tracing.steps_left >= 0:
                raise
            run.outcome, run.observation = EXHAUSTED, b"\0\x04\0\0\0"
        finally:
            self.alarm.limit = 0
        run.steps, tracing.steps_left = min(steps - tracing.steps_left, steps), tracing.UNLIMITED
        flags = run.marks | tracing.flags
        changes = build.restore(flags, batch.keeps_state)
        effects = sandbox.leave()
        run.marks = (flags | tracing.flags) & marks.ALL | build.import_marks
        run.marks |= isolation.marks_of(changes) if changes else 0
        if self.alarm.has_rung:
            run.outcome, run.detail = LOST, wire.SHORT.pack(mutant)
        elif effects.refused:
            run.outcome, run.detail = REFUSED, wire.text(effects.refused)
            run.observation = b"\0\x03\0\0\0"
        elif run.outcome == EXHAUSTED:
            run.detail = b""
        if batch.observes and run.outcome <= INVALID:
            run.observation += isolation.describe(changes, effects) + b"\0"
        return run

    def _execute(
        self, batch: wire.Batch, linked: Linked, test: wire.Test, run: Run, mutant: int
    ) -> None:
        values: list[Any] = [None] * 256
        values[wire.DEFAULT], values[wire.THROW] = members.OMITTED, members.THROWS
        observer, results = Observer(values), []
        marker, functions, plans = self.marker, linked.functions, linked.plans
        observes, most, error = batch.observes, 0, None
        try:
            for position, (member, inputs) in enumerate(test.statements):
                if member < 0:
                    if inputs is wire.NO_TEXT:
                        run.outcome = INVALID
                        break
                    values[position] = inputs
                else:
                    if inputs and values[inputs[0]] is None and plans[member]["has_receiver"]:
                        run.outcome = INVALID
                        break
                    marker[2], tracing.statement = position | mutant << 8, position
                    before = tracing.steps_left
                    values[position] = functions[member](*[values[it] for it in inputs])
                    if tracing.steps_left < 0 or self.sandbox.guards.refused:
                        break
                    if before - tracing.steps_left > most:
                        most, run.slowest = before - tracing.steps_left, position
                    if tracing.gaps is not None:
                        run.hits.append((position, tracing.hits()))
                if observes:
                    results.append(_result(run, observer.describe(values[position], position)))
                run.completed += 1
        except BaseException as caught:  # noqa: BLE001
            error, run.slowest = caught, run.completed if tracing.steps_left < 0 else run.slowest
            if tracing.gaps is not None:
                run.hits.append((run.completed, tracing.hits()))
        if error or tracing.steps_left < 0:
            self._note_failure(batch, linked, test, run, error)
        if observes:
            results += [_result(run, UNKNOWN)] * bool(error)
            run.observation = b"".join(results) + _ending(run, observer, error)
        # Finalisers are to run while the guards are on.
        values.clear()
        if error:
            error.__traceback__ = None
            del error

    def _note_failure(
        self,
        batch: wire.Batch,
        linked: Linked,
        test: wire.Test,
        run: Run,
        error: BaseException | None,
    ) -> None:
        kind, message = failures.DELIBERATE, ""
        if (
            error is None
            or tracing.steps_left < 0
            or isinstance(error, RecursionError | MemoryError)
        ):
            run.outcome, message = EXHAUSTED, "" if isinstance(error, MemoryError) else "runs on"
        elif isinstance(error, members.Unlinked):
            run.outcome, run.detail = UNLINKED, wire.text(str(error))
        elif failures.is_refusal(error):
            self.sandbox.guards.refused = (
                self.sandbox.guards.refused or "does what the kernel's sandbox forbids"
            )
        elif isinstance(error, KeyboardInterrupt):
            self.sandbox.guards.refused = "interrupts the test run"
        else:
            ran = test.statements[: run.completed + 1]
            plans = (linked.plans[it[0]] for it in ran if it[0] >= 0)
            is_well_typed = (-1, None) not in ran and all(it["is_typed"] for it in plans)
            kind = failures.classify(error, linked.build, is_well_typed)
            name = zlib.crc32(type(error).__name__.encode(errors="replace"))
            run.outcome, run.detail = THREW, struct.pack("<IB", name, kind)
        if batch.diagnoses:
            run.diagnosis = failures.diagnosis(error, message, kind, linked.build)

    def _collect_garbage(self) -> None:
        """The collector runs only here, so that it is in the sandbox and at a fixed point."""
        tracing.begin(100_000)
        self.sandbox.enter(0, varies_zone=False)
        gc.collect()
        self.sandbox.leave()


def _result(run: Run, value: bytes) -> bytes:
    own, run.marks = tracing.flags & marks.ALL, run.marks | tracing.flags
    tracing.flags = 0
    return b"\1" + wire.INT.pack(own) + value


def _ending(run: Run, observer: Observer, error: BaseException | None) -> bytes:
    count, threw = run.completed, error if run.outcome == THREW else None
    ending = _ENDINGS.get(run.outcome, 3) | _HAS_ISOLATION * (run.outcome <= INVALID)
    finals = (observer.final(it, count) for it in range(count))
    kind: type = type(threw)
    classes = names.nameable_classes(kind)[:-1] if threw else []
    message = observer.describe(failures.message_of(threw), 0)
    thrown = (b"\1" + wire.name(it) for it in classes)
    return b"".join((bytes((0, ending, count)), *finals, *thrown, b"\0", message))


def _encode(
    batch: wire.Batch,
    run: Run,
    probes: bytes,
    taken: dict[int, int],
    misses: dict[int, tuple[float, int, distances.Operands]],
) -> bytes:
    nulls = min(stand_ins.unanswered, 255)
    observation = b"\0\x03\0\0\0" if run.outcome == LOST else run.observation
    return b"".join(
        (
            observation * batch.observes,
            _START.pack(run.outcome, run.completed, run.steps, run.slowest, nulls, 255, 0, 0),
            run.detail,
            b"\0",
            probes,
            wire.SHORT.pack(len(taken)),
            *[bytes((it & 255, it >> 8, min(count, 255))) for it, count in taken.items()],
            wire.SHORT.pack(len(misses)),
            *[wire.miss(edge, *it) for edge, it in misses.items()],
            wire.INT.pack(run.marks),
            run.diagnosis * batch.diagnoses,
        )
    )
