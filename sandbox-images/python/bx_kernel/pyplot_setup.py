"""Adapts pyplot to the sandbox when a cell first imports it; most sessions never pay for it."""

import dataclasses
import os
import sys
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from bx_kernel import figures

FONT_PATH = "/opt/bx/fonts/cjk.ttf"


def install() -> None:
    sys.meta_path.insert(0, PyplotFinder())


class PyplotFinder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "matplotlib.pyplot" else None
        if spec and spec.origin:
            spec.loader = PyplotLoader(name, spec.origin)
        return spec


class PyplotLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["show"] = show
        if os.path.exists(FONT_PATH):
            add_fallback_font()


def show(*_positional: Any, **_named: Any) -> None:
    figures.render_open_figures()


def add_fallback_font() -> None:
    from matplotlib import font_manager, rcParams

    manager = font_manager.fontManager
    known = len(manager.ttflist)
    manager.addfont(FONT_PATH)
    face = manager.ttflist[known]
    # The file has one weight. Without an entry for bold, every bold title would warn.
    manager.ttflist += [dataclasses.replace(face, weight=weight) for weight in (400, 700)]
    rcParams["font.family"] = [*rcParams["font.family"], face.name]
