"""Turns the files that a cell wrote in the working folder into artifacts."""

import ast
import collections
import contextlib
import gc
import io
import os
import stat
import sys

import bx
from bx import _artifacts
from bx._files import INPUTS, WORKING_FOLDER
from bx._saving import charts, row_numbers, verbatim

from bx_kernel import excel_setup, figures, formula_marks, workspace
from bx_kernel.after_import import after_import

MAX_NAMED = 10

_workspace = workspace.Workspace()


def install() -> None:
    formula_marks.install()
    excel_setup.install()
    row_numbers.install()
    after_import("matplotlib.figure", figures.note_saved_figures)


def prepare(tree: ast.Module, code: str) -> None:
    formula_marks.mark(tree, code)
    # /mnt/data is a link to the uploads' folder, which a session lacks until it needs it.
    if "mnt" in code:
        with contextlib.suppress(OSError):
            INPUTS.mkdir(exist_ok=True)


def skip_present_files() -> None:
    """What an upload or a restore has put there is no cell's work."""
    _workspace.take_changes()


def deliver_written_files() -> None:
    changes = _workspace.take_changes()
    if changes and flush_open_files():
        changes |= _workspace.take_changes()
    uses = collections.Counter(map(os.path.basename, changes))
    left_out: dict[str, str] = {}
    for path in sorted(changes, key=lambda path: (path.count("/"), path)):
        place = os.path.relpath(path, WORKING_FOLDER)
        try:
            deliver(path, changes[path], shares_name=uses[os.path.basename(path)] > 1)
        except bx.Error as error:
            left_out[place] = str(error)
        except Exception as error:
            left_out[place] = f"It cannot be read ({type(error).__name__})."
    charts.summaries.clear()
    report(left_out)


def flush_open_files() -> bool:
    """`csv.writer(open(…))` leaves its last rows in a buffer. Tells whether any file is open."""
    kinds = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    has_flushed = False
    for file in [value for value in gc.get_objects() if type(value) in kinds]:
        with contextlib.suppress(Exception):
            if isinstance(file.name, str):
                file.flush()
                has_flushed = True
    return has_flushed


def deliver(path: str, status: os.stat_result, shares_name: bool) -> None:
    if stat.S_ISLNK(status.st_mode):
        raise bx.Error("invalid_arguments", "It is a link.")
    folder, base = os.path.split(path)
    saved = _artifacts.saved_by_name.get(base)
    if saved is None:
        _artifacts.check_room(base, status.st_size, replaces=False)
    elif status.st_size > _artifacts.MAX_TOTAL_BYTES:
        _artifacts.check_room(base, status.st_size)
    content = workspace.read(path)
    if content == saved:
        return

    if saved is not None and (not shares_name or folder == str(WORKING_FOLDER)):
        name = base  # The cell went on to change what it had saved.
    else:
        place = os.path.relpath(path, WORKING_FOLDER)
        name = _artifacts.free_name(place.replace("/", "-") if shares_name else base)
    artifact = verbatim(content)
    _artifacts.keep(name, artifact._replace(summary=charts.summaries.get(path, artifact.summary)))


def report(left_out: dict[str, str]) -> None:
    lines = [f"{place} was not given to the user. {why}" for place, why in left_out.items()]
    if len(lines) > MAX_NAMED:
        lines[MAX_NAMED:] = [f"Nor were {len(lines) - MAX_NAMED:,} more files."]
    if lines:
        advice = (
            "They stay in the working folder, where a later cell can zip, split or bx.save them."
        )
        with contextlib.suppress(Exception):
            print(*lines, advice, sep="\n", file=sys.stderr)
