"""Adapts a library when a cell first imports it; most sessions never pay for either."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

Adapter = Callable[[ModuleType], None]


def after_import(name: str, adapt: Adapter, hiding: str | None = None) -> None:
    """While the library loads, the module named by `hiding` seems not to be installed."""
    FINDER.adapters.setdefault(name, []).append(adapt)
    if hiding:
        FINDER.hidden[name] = hiding


class AdaptingFinder:
    def __init__(self) -> None:
        self.adapters: dict[str, list[Adapter]] = {}
        self.hidden: dict[str, str] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self.adapters else None
        if spec and spec.origin:
            spec.loader = AdaptingLoader(name, spec.origin)
        return spec


class AdaptingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if hidden := FINDER.hidden.get(self.name):
            sys.modules[hidden] = None  # type: ignore[assignment]
        try:
            super().exec_module(module)
        finally:
            if hidden:
                del sys.modules[hidden]
        for adapt in FINDER.adapters[self.name]:
            adapt(module)


FINDER = AdaptingFinder()
sys.meta_path.insert(0, FINDER)
