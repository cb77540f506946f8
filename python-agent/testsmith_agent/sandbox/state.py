"""Notices when a test changes the state of the project's modules, and puts it back."""

import collections
import contextlib
import copy
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

MAX_DEPTH = 4
MAX_WATCHED = 3000
# Of a larger table, only the size is compared after each test.
LARGE = 200
_CONTAINERS = (dict, list, set, bytearray, collections.deque)
_CACHE = re.compile("cache|memo|intern|instance|singleton|pool", re.IGNORECASE)
_CachedFunction = type(functools.cache(abs))
_ABSENT = object()


@dataclass(frozen=True)
class Place:
    """An attribute of a module or of a class."""

    owner: Any
    name: str


@dataclass
class Change:
    place: Place
    # It only filled a cache, which no other test should notice.
    is_cache: bool
    # Assigning a copy of the old value to the place would undo it.
    is_resettable: bool
    # It is inside one of the value's elements, which a shallow copy would share.
    is_deep: bool = False


@dataclass
class _Watched:
    # A container, or the attributes of a module, a class or an object.
    live: Any
    saved: Any
    # The attribute through which it is reached. None for those of a module or a class.
    place: Place | None
    owner: Any = None


class ModuleState:
    """What can be reached from the globals of one module."""

    def __init__(self, module: ModuleType, packages: list[str]) -> None:
        self._packages = packages
        self._watched: list[_Watched] = []
        self._seen: set[int] = set()
        self._caches: list[Any] = []
        self._copyable: dict[int, bool] = {}
        self._add_namespace(module, MAX_DEPTH)
        self._index()

    def _index(self) -> None:
        small = [it for it in self._watched if len(it.saved) <= LARGE or it.place is None]
        self._live, self._saved = [it.live for it in small], [it.saved for it in small]
        self._large = [it.live for it in self._watched if len(it.saved) > LARGE]
        self._sizes = list(map(len, self._large))

    @contextlib.contextmanager
    def adopting(self) -> Iterator[None]:
        """What an import changes stays, since the import itself is never undone."""
        clean = [it for it in self._watched if _is_same(it.live, it.saved)]
        try:
            yield
        finally:
            for it in clean:
                if not _is_same(it.live, it.saved):
                    it.saved = copy.copy(it.live) if it.place else dict(it.live)
            self._index()

    def _is_own(self, module: object) -> bool:
        return isinstance(module, str) and module.partition(".")[0] in self._packages

    def _add_namespace(self, owner: Any, depth: int) -> None:
        self._seen.add(id(owner))
        if type(vars(owner)) is dict:
            self._seen.add(id(vars(owner)))
        self._watched.append(_Watched(vars(owner), dict(vars(owner)), None, owner))
        for name, value in list(vars(owner).items()):
            if not (name.startswith("__") and name.endswith("__")) or type(value) is FunctionType:
                self._add(value, Place(owner, name), depth)

    def _add(self, value: Any, place: Place, depth: int) -> None:
        kind = type(value)
        if kind in (str, int) or id(value) in self._seen or len(self._watched) > MAX_WATCHED:
            return
        inner: list[Any] = []
        if issubclass(kind, type | ModuleType):
            is_module = issubclass(kind, ModuleType)
            home = vars(value).get("__name__" if is_module else "__module__")
            # Another module has a state of its own, of which this one may assign the top.
            if self._is_own(home) and depth >= (MAX_DEPTH if is_module else 1):
                self._add_namespace(value, 1 if is_module else depth)
            return
        if kind is _CachedFunction:
            self._caches.append(value)
        elif kind in (staticmethod, classmethod):
            inner, depth = [value.__func__], depth + 1
        elif kind is FunctionType and self._is_own(value.__module__):
            inner = [*(value.__defaults__ or ()), *_cell_contents(value)]
        elif issubclass(kind, _CONTAINERS) and (kind in _CONTAINERS or _is_standard(kind)):
            self._watched.append(_Watched(value, copy.copy(value), place))
            inner = list(value.values() if isinstance(value, dict) else value)[:LARGE]
        elif kind is tuple:
            inner = list(value[:LARGE])
        elif self._is_own(kind.__module__) and kind.__dictoffset__:
            inner, depth = [object.__getattribute__(value, "__dict__")], depth + 1
        else:
            return
        self._seen.add(id(value))
        for element in inner if depth > 1 else ():
            self._add(element, place, depth - 1)

    def restore(self, keeps_caches: bool) -> list[Change]:
        if not keeps_caches:
            for function in self._caches:
                function.cache_clear()
        if _is_same(self._live, self._saved) and self._sizes == list(map(len, self._large)):
            return []
        changes = []
        for it in self._watched:
            if _is_same(it.live, it.saved):
                continue
            if it.place is None:
                changes += _restore_attributes(it, keeps_caches)
                continue
            is_cache = bool(_CACHE.search(it.place.name)) and it.place.name.startswith("_")
            value = vars(it.place.owner).get(it.place.name)
            is_data = not callable(value)
            is_memo = not is_data and isinstance(it.live, dict) and not it.saved
            is_deep = it.live is not value and it.live is not getattr(value, "__dict__", None)
            is_resettable = is_data and (not is_deep or self._can_copy(value))
            changes.append(Change(it.place, is_cache or is_memo, is_resettable, is_deep))
            if not (keeps_caches and changes[-1].is_cache):
                it.live.clear()
                (it.live.update if hasattr(it.live, "update") else it.live.extend)(it.saved)
        return changes

    def _can_copy(self, value: object) -> bool:
        if id(value) not in self._copyable:
            self._copyable[id(value)] = False
            with contextlib.suppress(Exception):
                copy.deepcopy(value)
                self._copyable[id(value)] = True
        return self._copyable[id(value)]


def _restore_attributes(watched: _Watched, keeps_caches: bool) -> list[Change]:
    changes, owner = [], watched.owner
    for name in {**watched.live, **watched.saved}:
        old, new = watched.saved.get(name, _ABSENT), watched.live.get(name, _ABSENT)
        if old is new:
            continue
        # Importing, warning, copying an object and reading annotations each leave a note.
        is_lazy = type(new) is ModuleType or (callable(new) and "__getattr__" in watched.live)
        is_note = old is _ABSENT and (is_lazy or name.startswith("__"))
        if is_note or name.startswith("__annotat"):
            watched.saved.pop(name, None)
            watched.saved.update({} if new is _ABSENT else {name: new})
            continue
        is_cache = old is _ABSENT and name.startswith("_")
        changes.append(Change(Place(owner, name), is_cache, old is not _ABSENT))
        if keeps_caches and is_cache:
            continue
        kind = type if isinstance(owner, type) else ModuleType
        if old is _ABSENT:
            kind.__delattr__(owner, name)
        else:
            kind.__setattr__(owner, name, old)
    return changes


def _is_standard(kind: type) -> bool:
    return kind in (collections.defaultdict, collections.OrderedDict)


def _cell_contents(function: FunctionType) -> list[Any]:
    found = []
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        # This one is a class's own namespace, and a cell may be empty.
        with contextlib.suppress(ValueError):
            found += [cell.cell_contents] * (name != "__classdict__")
    return found


def _is_same(live: Any, saved: Any) -> bool:
    """Identical elements are not compared, so the subject's `__eq__` runs only after a change."""
    try:
        return bool(live == saved)
    except Exception:  # noqa: BLE001
        return False
