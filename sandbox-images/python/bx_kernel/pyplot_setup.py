"""Makes `plt.show()` keep its figures, and gives pyplot a font for Chinese and Japanese."""

import dataclasses
import os
from types import ModuleType
from typing import Any

from bx_kernel import figures

FONT_PATH = "/opt/bx/fonts/cjk.ttf"
# Code that draws Chinese asks for these by habit.
USUAL_NAMES = (
    *("SimHei", "SimSun", "Microsoft YaHei", "KaiTi", "FangSong", "PingFang SC", "Heiti TC"),
    *("Arial Unicode MS", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Source Han Sans SC"),
)


def adapt(pyplot: ModuleType) -> None:
    vars(pyplot)["show"] = show
    if os.path.exists(FONT_PATH):
        add_fallback_font()


def show(*_positional: Any, **_named: Any) -> None:
    figures.render_open_figures()


def add_fallback_font() -> None:
    from matplotlib import font_manager

    manager = font_manager.fontManager
    known = len(manager.ttflist)
    manager.addfont(FONT_PATH)
    face = manager.ttflist[known]
    # The file has one weight. Without an entry for bold, every bold title would warn.
    manager.ttflist += [
        dataclasses.replace(face, name=name, weight=weight)
        for name in (face.name, *USUAL_NAMES)
        for weight in (400, 700)
    ]
    # In rcParams the fallback would last only until code chose a style or a font.
    find_fonts = manager._find_fonts_by_props
    fallback = manager.findfont(font_manager.FontProperties(family=face.name))
    manager._find_fonts_by_props = lambda *args, **named: [*find_fonts(*args, **named), fallback]
