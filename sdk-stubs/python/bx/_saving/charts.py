"""Matplotlib figures as files."""

import io
import sys
import weakref
from typing import Any

from bx._artifacts import Artifact
from bx._saving.text_formats import html_document

SUFFIXES = (".png", ".svg", ".jpg", ".jpeg", ".pdf", ".html")
# A replay must draw the same bytes, so a file carries no date, and no random ids.
WITHOUT_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
FIXED_IDS = {"svg.hashsalt": "bx"}

saved_by_name: weakref.WeakSet[Any] = weakref.WeakSet()
"""The user has these already, and needs no second copy when the cell ends."""
summaries: dict[str, str] = {}
"""Of the figures that the running cell has written to files itself, by path."""


def figure_of(value: Any) -> Any:
    """The figure that a figure, its axes or pyplot itself stands for; otherwise None."""
    pyplot, figures = sys.modules.get("matplotlib.pyplot"), sys.modules.get("matplotlib.figure")
    if pyplot and value is pyplot:
        return pyplot.gcf()
    if figures and isinstance(value, figures.Artist):
        return value.get_figure(root=True)
    return None


def render(figure: Any, suffix: str) -> Artifact:
    import matplotlib

    kind = "svg" if suffix == ".html" else suffix[1:]
    options = {"metadata": WITHOUT_DATE[kind]} if kind in WITHOUT_DATE else {}
    image = io.BytesIO()
    with matplotlib.rc_context(FIXED_IDS):
        figure.savefig(image, format=kind, bbox_inches="tight", **options)
    content = image.getvalue()
    if suffix == ".html":
        content = html_document(content[content.index(b"<svg") :].decode())
    return Artifact(content, summarise(figure))


def summarise(figure: Any) -> str:
    titles = [figure.get_suptitle()]
    titles += (axes.get_title(side) for axes in figure.axes for side in ("left", "center", "right"))
    named = "; ".join(title for title in titles if title)
    if not any(axes.has_data() for axes in figure.axes):
        return f"a figure with no data plotted: {named or 'untitled'}"
    return f"a chart: {named or 'untitled'}"
