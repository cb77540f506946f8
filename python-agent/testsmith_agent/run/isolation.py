"""What a written test must do so that it neither feels its surroundings nor disturbs them."""

from types import ModuleType

from testsmith_agent import marks, names
from testsmith_agent.run import wire
from testsmith_agent.run.values import UNKNOWN, Observer, class_of
from testsmith_agent.sandbox.box import Effects
from testsmith_agent.sandbox.process import COMMAND_LINE
from testsmith_agent.sandbox.state import Change, Place

_ATTRIBUTE, _VARIABLE, _WORKING_FOLDER, _WARNING = (bytes((it,)) for it in range(1, 5))
MAX_RESETS = 4
MAX_VALUE_BYTES = 200


def _owner(place: Place) -> names.Name | None:
    owner = place.owner
    return (owner.__name__, "") if isinstance(owner, ModuleType) else names.name_of(owner)


def marks_of(changes: list[Change]) -> int:
    lasting = [it for it in changes if not it.is_cache]
    is_undone = all(it.is_resettable and _owner(it.place) for it in lasting)
    leaks = not is_undone or len({it.place.name for it in lasting}) > MAX_RESETS
    return marks.WROTE_STATIC * bool(lasting) | (marks.LEAKS | marks.LEFT_CHANGED) * leaks


def describe(changes: list[Change], effects: Effects) -> bytes:
    """The state must have been restored, since a reset assigns the value that importing left."""
    parts = [_VARIABLE + wire.text(it) for it in effects.variables]
    parts += [_WARNING + wire.name(_standard_class(it)) for it in effects.warnings]
    parts += [_WORKING_FOLDER] * effects.used_working_folder
    if effects.read_command_line:
        value = Observer([]).describe(COMMAND_LINE, 0)
        parts.append(_ATTRIBUTE + wire.name(("sys", "")) + wire.text("argv") + value)
    for change in changes:
        place, owner = change.place, _owner(change.place)
        if (
            owner
            and change.is_resettable
            and not change.is_cache
            and place.name in vars(place.owner)
        ):
            is_deep = any(it.is_deep for it in changes if it.place == place)
            value = _first_value(vars(place.owner)[place.name], is_deep)
            parts.append(_ATTRIBUTE + wire.name(owner) + wire.text(place.name) + value)
    return b"".join(dict.fromkeys(parts))


def _first_value(value: object, is_deep: bool) -> bytes:
    """A test writes it as a literal, makes a shallow copy of an object, or a deep one otherwise."""
    described = Observer([]).describe(value, 0)
    is_exact = type(value) in (dict, list, set) or described[0] not in (wire.COMPOSITE, wire.LIST)
    if is_exact and len(described) <= MAX_VALUE_BYTES and described[0] != wire.OBJECT:
        return described
    return UNKNOWN if is_deep else bytes((wire.OBJECT,)) + wire.name(class_of(value))


def _standard_class(warning: type) -> names.Name:
    return next(it for it in names.nameable_classes(warning) if it[0] == "builtins")
