"""Turns the figures that a cell drew into PNG artifacts."""

import sys
import traceback
from typing import Any

import bx
from bx import _artifacts
from bx._saving import charts


def render_open_figures() -> None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        return
    try:
        for number in pyplot.get_fignums():
            figure = pyplot.figure(number)
            if figure not in charts.saved_by_name and shows_something(figure):
                keep(charts.render(figure, ".png"))
    finally:
        pyplot.close("all")


def shows_something(figure: Any) -> bool:
    """A plot call makes its figure and axes before it looks at the data that it then refuses."""
    if figure.axes:
        return any(a.has_data() or a.tables or a.texts or a.artists for a in figure.axes)
    return any((figure.artists, figure.images, figure.lines, figure.patches, figure.texts))


def keep(image: _artifacts.Artifact) -> None:
    try:
        _artifacts.keep(_artifacts.unused_name("figure", ".png"), image)
    except bx.Error as error:
        print(f"A figure was left out. {error}", file=sys.stderr)


def discard_if_spoilt(error: BaseException) -> None:
    """After a plot call has raised, its figure would pass for one that shows every series."""
    frames = traceback.walk_tb(error.__traceback__)
    modules = (str(frame.f_globals.get("__name__")) for frame, _line in frames)
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and any(module.startswith(("matplotlib.", "pandas.plotting.")) for module in modules):
        pyplot.close()


def finish() -> None:
    try:
        render_open_figures()
    except Exception as error:
        print(f"A figure could not be drawn: {error}", file=sys.stderr)
