"""The types that parameters get, from annotations and from what the code does."""

import importlib
import sys

import pytest

from testsmith_agent.builds import Build
from testsmith_agent.catalog.subject import Catalog
from testsmith_agent.run import tracing


@pytest.fixture
def kinds_of_x(tmp_path, monkeypatch):
    def read(source):
        (tmp_path / "sample.py").write_text(source)
        tracing.install()
        tracing.begin(tracing.UNLIMITED)
        build = Build([str(tmp_path)], ["sample"], ["sample"])
        monkeypatch.setattr(sys, "meta_path", [build, *sys.meta_path])
        importlib.import_module("sample")
        calls = [it for it in Catalog(build, {}).table.operations if it.role == "target"]
        shapes = [it.shape for call in calls for it in call.parameters if it.name == "x"]
        return {member.kind for it in shapes for member in it.members}

    yield read
    del sys.modules["sample"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(x: 'int | None'): pass", {"int", "none"}),
        ("def f(x: dict[str, int]): pass", {"dict"}),
        ("def f(x=1.5): pass", {"float"}),
        ("import types\ndef f(x: types.FunctionType): pass", {"class"}),
        ("def f(x): return x.lower()", {"str"}),
        ("def f(x): return x['name']", {"record"}),
        ("def f(x): return x(1)", {"callable"}),
        ("def f(x): x.send_invoice()", {"mock"}),
        ("def g(y): return y.lower()\ndef f(x): return g(x)", {"str"}),
        ("def f(x):\n    '''>>> f(b'a')\n    1'''", {"bytes"}),
        (
            (
                "class A:\n def __init__(self, n, g): self.n = range(n); g()\n"
                "class B(A):\n def __init__(self, x, g): A.__init__(self, x, g)"
            ),
            {"int"},
        ),
    ],
)
def test_type(kinds_of_x, source, expected):
    assert kinds_of_x(source) == expected
