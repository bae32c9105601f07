"""Turns the figures that a cell drew into PNG artifacts."""

import sys

import bx
from bx import _artifacts
from bx._saving import charts


def render_open_figures() -> None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        return
    try:
        for number in pyplot.get_fignums():
            if (figure := pyplot.figure(number)) not in charts.saved_by_name:
                keep(charts.render(figure, ".png"))
    finally:
        pyplot.close("all")


def keep(image: _artifacts.Artifact) -> None:
    try:
        _artifacts.keep(_artifacts.unused_name("figure", ".png"), image)
    except bx.Error as error:
        print(f"A figure was left out. {error}", file=sys.stderr)


def finish() -> None:
    try:
        render_open_figures()
    except Exception as error:
        print(f"A figure could not be drawn: {error}", file=sys.stderr)
