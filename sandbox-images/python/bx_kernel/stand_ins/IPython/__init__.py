"""Enough of IPython for a notebook's imports. Libraries that ask find no shell running."""

from . import display

__all__ = ["display", "get_ipython"]
__version__ = "9.0.0"
version_info = (9, 0, 0, "")


def get_ipython() -> None:
    return None
