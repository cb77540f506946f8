from types import ModuleType

import pytest

from testsmith_agent.sandbox.state import ModuleState

SOURCE = """
count = 0
names = {"a": [1]}
class Registry:
    known = set()
def add(item, seen=[]):
    seen.append(item)
    return len(seen)
"""


@pytest.mark.parametrize(
    "change",
    ["count += 1", "names['a'].append(2)", "Registry.known.add(1)", "add(1)", "del count"],
)
def test_a_change_is_noticed_and_undone(change):
    module = ModuleType("sample")
    exec(SOURCE, vars(module))  # noqa: S102
    state = ModuleState(module, ["sample"])
    exec(change, vars(module))  # noqa: S102

    assert len(state.restore(keeps_caches=False)) == 1
    assert state.restore(keeps_caches=False) == []
    assert (module.count, module.names, module.Registry.known) == (0, {"a": [1]}, set())
    assert module.add(1) == 1


def test_what_an_import_changes_stays():
    module = ModuleType("sample")
    exec("plugins = []\nnamespace = globals()", vars(module))  # noqa: S102
    state = ModuleState(module, ["sample"])

    with state.adopting():
        module.plugins.append("imported")
    module.plugins.append("tested")

    assert [it.place.name for it in state.restore(keeps_caches=False)] == ["plugins"]
    assert module.plugins == ["imported"]
