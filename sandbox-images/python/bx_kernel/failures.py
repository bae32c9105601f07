"""Describes an exception in terms of the user's code alone."""

import contextlib
import linecache
import traceback
from types import FrameType
from typing import Any

import bx

from bx_kernel.facts import missing_field
from bx_kernel.hints import find_hints
from bx_kernel.involved import involved_values

CELL_PREFIX = "<cell "
MAX_MESSAGE_CHARS = 2000
MAX_FRAMES = 12

Location = tuple[FrameType, int]


def describe_failure(
    error: BaseException, filename: str, namespace: dict[str, Any], lost: dict[str, str]
) -> dict[str, Any]:
    """The `error` and the `facts` of a cell's report."""
    locations = user_locations(error)
    is_explained = explain_loss(error, lost)
    message = summarise(error)
    report: dict[str, Any] = {
        "code": "out_of_memory" if isinstance(error, MemoryError) else "runtime_error",
        "message": message,
        "traceback": format_traceback(locations, message),
    }
    if isinstance(error, bx.Error):
        report["code"] = str(error.code)
    own_lines = [line for frame, line in locations if frame.f_code.co_filename == filename]
    if own_lines:
        report["line"] = own_lines[-1]
    facts: list[dict[str, Any]] = []
    if is_explained:
        return {"error": report}

    # Hints inspect the user's objects, which may raise; the error itself must still be reported.
    with contextlib.suppress(Exception):
        involved = involved_values(*locations[-1]) if locations else {}
        if hints := find_hints(error, involved, namespace):
            report["hints"] = hints
        facts = missing_field(error, involved)
    return {"error": report, "facts": facts}


def explain_loss(error: BaseException, lost: dict[str, str]) -> bool:
    if type(error) is not NameError or not isinstance(error.name, str) or error.name not in lost:
        return False
    error.args = (
        f"name {error.name!r} was lost when the session was restored: {lost[error.name]}. "
        "Assign it again.",
    )
    return True


def user_locations(error: BaseException) -> list[Location]:
    return [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(CELL_PREFIX) and line
    ]


def summarise(error: BaseException) -> str:
    if isinstance(error, bx.Error):
        name = f"bx.Error({error.code})"
    else:
        name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    try:
        text = str(error)
    except Exception:
        text = "(its message could not be read)"
    if len(text) > MAX_MESSAGE_CHARS:
        text = f"{text[:MAX_MESSAGE_CHARS]} [… {len(text) - MAX_MESSAGE_CHARS} characters cut]"
    return f"{name}: {text}" if text else name


def format_traceback(locations: list[Location], message: str) -> str:
    entries = [format_location(*location) for location in locations]
    if len(entries) > MAX_FRAMES:
        half = MAX_FRAMES // 2
        entries[half:-half] = [f"  [… {len(entries) - MAX_FRAMES} frames cut]"]
    return "\n".join(["Traceback (most recent call last):", *entries, message])


def format_location(frame: FrameType, line: int) -> str:
    code = frame.f_code
    source = linecache.getline(code.co_filename, line).strip()[:200]
    return f'  File "{code.co_filename}", line {line}, in {code.co_name}\n    {source}'
