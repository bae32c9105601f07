"""Makes `plt.show()` keep its figures, and gives pyplot a font for Chinese and Japanese."""

import dataclasses
import os
from types import ModuleType
from typing import Any

from bx_kernel import figures

FONT_PATH = "/opt/bx/fonts/cjk.ttf"


def adapt(pyplot: ModuleType) -> None:
    vars(pyplot)["show"] = show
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
