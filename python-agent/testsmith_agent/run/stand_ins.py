"""Behaves as the `unittest.mock.Mock` that a written test makes, at a hundredth of its cost."""

from dataclasses import dataclass, field
from typing import Any

from testsmith_agent.run import tracing

Call = tuple[str, tuple[Any, ...], dict[str, Any]]

# How often the subject has been given a mock because a method had no answer.
unanswered = 0


@dataclass
class Script:
    spec: type | None = None
    # The methods whose calls a test may verify, and those that are awaited.
    commands: frozenset[str] = frozenset()
    awaited: frozenset[str] = frozenset()
    # By method. The stand-in's own call has the empty name.
    answers: dict[str, Any] = field(default_factory=dict)
    failures: dict[str, type[BaseException]] = field(default_factory=dict)
    journal: list[Call] = field(default_factory=list)

    def answer(self, method: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        global unanswered
        tracing.step()
        if method in self.commands:
            self.journal.append((method, arguments, keywords))
        if method in self.failures:
            raise self.failures[method]
        if method in self.answers:
            return self.answers[method]
        unanswered += method not in self.commands
        return StandIn(Script())

    async def answer_later(self, *call: Any) -> Any:
        return self.answer(*call)


class StandIn:
    def __init__(self, script: Any = None, method: str = "", *_: Any, **__: Any) -> None:
        # A subject may make another object of its collaborator's class.
        script = script if type(script) is Script else Script()
        vars(self).update(_mock_script=script, _mock_method=method)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        script, method = self._mock_script, self._mock_method
        answer = script.answer_later if method in script.awaited else script.answer
        return answer(method, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        script = vars(self)["_mock_script"]
        is_top = not vars(self)["_mock_method"]
        if name.startswith("__") or (is_top and script.spec and not hasattr(script.spec, name)):
            raise AttributeError(name)
        child = vars(self)[name] = StandIn(script, name) if is_top else StandIn(Script())
        return child

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return (not self._mock_method and self._mock_script.spec) or StandIn

    def __hash__(self) -> int:
        return 0

    def __repr__(self) -> str:
        return "<Mock at 0x>"


def journal_of(stand_in: StandIn) -> list[Call]:
    return [] if stand_in._mock_method else list(stand_in._mock_script.journal)
