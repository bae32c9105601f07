"""Turns the figures that a cell drew into PNG artifacts."""

import functools
import os
import sys
import traceback
import weakref
from types import ModuleType
from typing import Any

import bx
from bx import _artifacts
from bx._saving import charts

_shown: weakref.WeakSet[Any] = weakref.WeakSet()


def note_saved_figures(module: ModuleType) -> None:
    """A figure that the code writes to a file reaches the user as that file, and not twice."""
    write = module.Figure.savefig

    @functools.wraps(write)
    def savefig(figure: Any, fname: Any, **options: Any) -> None:
        write(figure, fname, **options)
        if isinstance(fname, str | os.PathLike):
            charts.saved_by_name.add(figure)
            charts.summaries[os.path.realpath(fname)] = charts.summarise(figure)

    module.Figure.savefig = savefig


def show(figure: Any) -> None:
    """It may be from an earlier cell, or be closed before this one ends."""
    if figure not in charts.saved_by_name and has_content(figure):
        keep(charts.render(figure, ".png"))
        _shown.add(figure)
        figure.stale = False


def render_open_figures(has_failed: bool = False) -> None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        return
    try:
        for number in pyplot.get_fignums():
            figure = pyplot.figure(number)
            is_titled = not has_failed and any(axes.get_title() for axes in figure.axes)
            is_sent = figure in charts.saved_by_name or (figure in _shown and not figure.stale)
            if not is_sent and (is_titled or has_content(figure)):
                keep(charts.render(figure, ".png"))
    finally:
        pyplot.close("all")


def has_content(figure: Any) -> bool:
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
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        return
    for frame, _line in traceback.walk_tb(error.__traceback__):
        receiver = frame.f_locals.get("self")
        if isinstance(receiver, pyplot.Axes):
            pyplot.close(receiver.get_figure(root=True))


def finish(has_failed: bool) -> None:
    try:
        render_open_figures(has_failed)
    except Exception as error:
        print(f"A figure could not be drawn: {error}", file=sys.stderr)
