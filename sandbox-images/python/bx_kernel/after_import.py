"""Adapts a library when a cell first imports it; most sessions never pay for either."""

import sys
from collections.abc import Callable, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

Adapter = Callable[[ModuleType], None]


def after_import(name: str, adapt: Adapter) -> None:
    sys.meta_path.insert(0, AdaptingFinder(name, adapt))


class AdaptingFinder(MetaPathFinder):
    def __init__(self, name: str, adapt: Adapter) -> None:
        self._name = name
        self._adapt = adapt

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == self._name else None
        if spec and spec.origin:
            spec.loader = AdaptingLoader(name, spec.origin, self._adapt)
        return spec


class AdaptingLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, adapt: Adapter) -> None:
        super().__init__(name, path)
        self._adapt = adapt

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self._adapt(module)
