"""Turns the figures that a cell drew into PNG artifacts."""

import base64
import io
import sys

MAX_FIGURES = 20
MAX_TOTAL_BYTES = 8_000_000

_rendered: list[bytes] = []


def render_open_figures() -> None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        return
    try:
        for number in pyplot.get_fignums():
            image = io.BytesIO()
            pyplot.figure(number).savefig(image, format="png", bbox_inches="tight")
            keep(image.getvalue())
    finally:
        pyplot.close("all")


def keep(image: bytes) -> None:
    if len(_rendered) >= MAX_FIGURES or sum(map(len, _rendered)) + len(image) > MAX_TOTAL_BYTES:
        print(f"A figure was left out: a cell keeps {MAX_FIGURES}, up to 8 MB.", file=sys.stderr)
        return
    _rendered.append(image)


def collect() -> list[dict[str, str]]:
    try:
        render_open_figures()
    except Exception as error:
        print(f"A figure could not be drawn: {error}", file=sys.stderr)
    artifacts = [
        {
            "name": f"figure-{number}.png",
            "mediaType": "image/png",
            "base64": base64.b64encode(image).decode(),
        }
        for number, image in enumerate(_rendered, start=1)
    ]
    _rendered.clear()
    return artifacts
