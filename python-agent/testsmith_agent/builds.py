"""Imports one version of the project's packages, with the hooks that count and measure."""

import ast
import contextlib
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from types import CodeType, ModuleType
from typing import Any

from testsmith_agent import marks
from testsmith_agent.code import facts
from testsmith_agent.code.probes import Layout, add_probes
from testsmith_agent.code.source import Source, read
from testsmith_agent.code.steps import count_steps
from testsmith_agent.names import is_class
from testsmith_agent.run import tracing
from testsmith_agent.sandbox.box import MADE_UP, Sandbox
from testsmith_agent.sandbox.state import Change, ModuleState

MAX_PROBES = 60_000
STEPS_FOR_IMPORT = 80_000_000


class Unusable(Exception):
    """Why a module cannot be tested, in words for the user."""


class _Loader(importlib.machinery.SourceFileLoader):
    build: "Build"

    def get_code(self, fullname: str) -> CodeType:
        return self.build.compile(fullname, self.path)

    def exec_module(self, module: ModuleType) -> None:
        with self.build.importing():
            super().exec_module(module)


class Build(importlib.abc.MetaPathFinder):
    def __init__(self, roots: list[str], packages: list[str], subjects: list[str]) -> None:
        """Only `subjects` get probes. Without any, the code stays as it is."""
        self.roots, self.packages, self.subjects = roots, packages, subjects
        self.layouts: dict[str, Layout] = {}
        self.probes = 0
        # What importing hit and depended on. Every test of a real run inherits both.
        self.import_hits = self.import_marks = 0
        # Importing looked for a variable, or for a file of the machine.
        self.was_asked = False
        self._is_importing = False
        self._trees: dict[str, ast.Module] = {}
        self._sources: dict[str, Source] = {}
        self._numbers: dict[str, int] = {}
        self._modules: dict[str, ModuleType] = {}
        self._states: dict[int, ModuleState] = {}
        self._states_by_flags: dict[int, list[ModuleState]] = {}
        for name in subjects:
            # Among several, one that does not parse has been reported already.
            with contextlib.suppress(*[Unusable] * (len(subjects) > 1)):
                self._add_probes(name)

    def _add_probes(self, name: str) -> None:
        path = self.path_of(name)
        if path is None:
            raise Unusable("it has no Python source")
        try:
            source = Source(name, path)
            self.layouts[name] = add_probes(source, self.probes)
        except (SyntaxError, ValueError, RecursionError, OSError) as error:
            raise Unusable(_describe(error)) from None
        self._trees[name], self.probes = source.tree, self.layouts[name].end
        if len(self.subjects) == 1 and self.probes > MAX_PROBES:
            raise Unusable(f"it has over {MAX_PROBES} statements and conditions")
        tracing.reserve(self.probes)

    def is_own(self, module: object) -> bool:
        return isinstance(module, str) and module.partition(".")[0] in self.packages

    def path_of(self, name: str) -> str | None:
        places = (os.path.join(root, *name.split(".")) for root in self.roots)
        files = (
            it for place in places for it in (os.path.join(place, "__init__.py"), place + ".py")
        )
        return next(filter(os.path.isfile, files), None)

    def source(self, name: str) -> Source | None:
        """The tree of one of the project's modules, without hooks."""
        if name not in self._sources and self.is_own(name) and (path := self.path_of(name)):
            self._sources[name] = Source(name, path)
        return self._sources.get(name)

    def flag(self, name: str) -> int:
        return 1 << marks.BITS + self._numbers.setdefault(name, len(self._numbers))

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        file = self.path_of(fullname) if self.is_own(fullname) else None
        if file is None:
            return None
        loader = _Loader(fullname, file)
        loader.build = self
        spec = importlib.util.spec_from_file_location(fullname, file, loader=loader)
        if spec and spec.submodule_search_locations is not None:
            folders = (os.path.join(root, *fullname.split(".")) for root in self.roots)
            spec.submodule_search_locations = list(filter(os.path.isdir, folders))
        return spec

    def compile(self, name: str, path: str) -> CodeType:
        flag = self.flag(name)
        tree = self._trees.pop(name, None) or ast.parse(read(path), path)
        if self.subjects:
            self.import_marks |= count_steps(tree, flag) & marks.INHERITED
        return compile(tree, path, "exec", dont_inherit=True)

    @contextlib.contextmanager
    def importing(self) -> Iterator[None]:
        """Around the import of one of the project's modules, which a test may cause."""
        is_outermost, self._is_importing = not self._is_importing, True
        try:
            with contextlib.ExitStack() as stack:
                for state in self._states.values() if is_outermost else ():
                    stack.enter_context(state.adopting())
                yield
        finally:
            self._is_importing = not is_outermost

    def activate(self) -> None:
        """Makes this the version that `import` finds."""
        if sys.meta_path[0] is self:
            return
        others = {name: sys.modules.pop(name) for name in list(sys.modules) if self.is_own(name)}
        if isinstance(sys.meta_path[0], Build):
            sys.meta_path[0]._modules = others
            del sys.meta_path[0]
        sys.meta_path.insert(0, self)
        sys.modules.update(self._modules)

    def load(self, names: list[str], sandbox: Sandbox, world: int) -> None:
        """Imports modules in the sandbox. One that insists on a variable gets a made-up value."""
        self.activate()
        environment, answer = sandbox.environment, sandbox.environment.answer
        failure = self._import(names, sandbox, world)
        is_lacking = failure and failure.startswith("it needs")
        if failure and not is_lacking and environment.asked and environment.answer is None:
            environment.answer, missing = MADE_UP, list(environment.asked)[-1]
            if self._import(names, sandbox, world):
                failure += f"\n  it may need the variable {missing}, and the sandbox has none"
            else:
                failure = None
        if failure:
            raise Unusable(failure)
        if environment.asked or sandbox.guards.was_asked:
            self.import_marks |= marks.INHERITED
            self.was_asked = True
        environment.answer = answer
        environment.asked.clear()
        sandbox.settle()
        self.watch()

    def _import(self, names: list[str], sandbox: Sandbox, world: int) -> str | None:
        failure, sandbox.guards.is_importing = None, True
        tracing.begin(STEPS_FOR_IMPORT)
        sandbox.enter(world, varies_zone=True)
        try:
            for name in names:
                importlib.import_module(name)
        except BaseException as error:  # noqa: BLE001
            failure = error
        refused = sandbox.leave().refused
        sandbox.guards.is_importing = False
        has_run_out, tracing.steps_left = tracing.steps_left < 0, tracing.UNLIMITED
        self.import_hits |= tracing.hits()
        self.import_marks |= marks.INHERITED * bool(tracing.flags & marks.ALL)
        if refused:
            raise Unusable(f"importing it {refused}, and so would any test of it")
        if has_run_out:
            raise Unusable("importing it does not end")
        return _describe(failure) if failure else None

    def watch(self) -> None:
        """Notes the state of each module that has been imported since the last time."""
        for name, number in self._numbers.items():
            if number not in self._states and name in sys.modules:
                self._states[number] = ModuleState(sys.modules[name], self.packages)
                self._states_by_flags.clear()

    def restore(self, flags: int, keeps_caches: bool) -> list[Change]:
        """Puts back the state of the subjects, and of the modules whose functions have run."""
        if len(self._states) < len(self._numbers):
            self.watch()
        modules = flags >> marks.BITS
        if modules not in self._states_by_flags:
            own = (self._numbers.get(it, -1) for it in self.subjects[:1])
            numbers = {*tracing.numbers_in(modules), *own}
            self._states_by_flags[modules] = [
                self._states[it] for it in numbers & set(self._states)
            ]
        return [it for own in self._states_by_flags[modules] for it in own.restore(keeps_caches)]

    def restore_all(self, keeps_caches: bool = False) -> list[Change]:
        return self.restore((1 << len(self._numbers)) - 1 << marks.BITS, keeps_caches)

    def describe(self) -> dict[str, Any]:
        """The controller's `Code` for the first subject."""
        name = self.subjects[0]
        source, layout = self.source(name), self.layouts[name]
        assert source
        names = dict(_constants(sys.modules[name])) if name in sys.modules else {}
        return {
            "probes": self.probes,
            "methods": [facts.describe(it, source, names) for it in source.functions.values()],
            "goals": layout.goals,
            "edges": layout.edges,
            "decisions": sorted(layout.decisions, key=lambda it: int(it["edge"])),
            "returns": layout.returns,
            "mutants": [],
        }


def _constants(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """The attributes of a module's classes and of the modules that it imports, then its own."""
    home = module.__name__.partition(".")[0]
    for value in list(vars(module).values()):
        if is_class(value) or (type(value) is ModuleType and value.__name__.startswith(home)):
            yield from vars(value).items()
    yield from vars(module).items()


def _describe(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        place = f"{error.filename}, line {error.lineno}" if error.lineno else "it"
        return f"{place} has a syntax error: {error.msg}"
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"it needs {error.name}, which {sys.executable} cannot import\n  install that there"
    if isinstance(error, RecursionError) and not error.__traceback__:
        return "its code is nested too deeply"
    frames = traceback.extract_tb(error.__traceback__)
    outside = [
        it for it in frames if "testsmith_agent" not in it.filename and it.filename[0] != "<"
    ]
    place = f" at {outside[-1].filename}, line {outside[-1].lineno}" if outside else ""
    if isinstance(error, SystemExit):
        return f"importing it exits the process{place}"
    return f"importing it fails{place}: {type(error).__name__}: {str(error)[:300]}"
