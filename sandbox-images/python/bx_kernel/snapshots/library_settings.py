"""The settings that a cell has changed in libraries, each read and written in its own way."""

import contextlib
import importlib
import logging
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

STREAMS = ("stdout", "stderr")


class Setting(NamedTuple):
    module: str
    read: Callable[[Any], Any]
    write: Callable[[Any, Any], object]


def read_chart_style(matplotlib: Any) -> dict[str, Any]:
    # Asking for the backend would import pyplot.
    names = (name for name in matplotlib.rcParams if name != "backend")
    current, original = matplotlib.rcParams, matplotlib.rcParamsOrig
    return {name: current[name] for name in names if current[name] != original[name]}


def read_loggers(_logging: Any) -> dict[str, Any]:
    """Of the handlers, those that print or write a file."""
    loggers = {"": logging.root, **logging.root.manager.loggerDict}
    described = {}
    for name, logger in loggers.items():
        if isinstance(logger, logging.Logger):
            handlers = [
                (target, handler.level, handler.formatter)
                for handler in logger.handlers
                if (target := target_of(handler))
            ]
            described[name] = (logger.level, logger.propagate, handlers)
    return described


def target_of(handler: logging.Handler) -> str | None:
    if type(handler) is logging.FileHandler:
        return handler.baseFilename
    stream = handler.stream if type(handler) is logging.StreamHandler else None
    return next((name for name in STREAMS if getattr(sys, name) is stream), None)


def write_loggers(_logging: Any, described: dict[str, Any]) -> None:
    for name, (level, propagate, handlers) in described.items():
        logger = logging.getLogger(name)
        logger.setLevel(level)
        logger.propagate = propagate
        # A library that has been imported again has added its own.
        for target, handler_level, formatter in (
            [] if any(map(target_of, logger.handlers)) else handlers
        ):
            handler = make_handler(target)
            handler.setLevel(handler_level)
            handler.setFormatter(formatter)
            logger.addHandler(handler)


def make_handler(target: str) -> logging.Handler:
    if target in STREAMS:
        return logging.StreamHandler(getattr(sys, target))
    return logging.FileHandler(target, delay=True)


SETTINGS = {
    "matplotlib settings": Setting(
        "matplotlib", read_chart_style, lambda module, style: module.rcParams.update(style)
    ),
    "polars settings": Setting(
        "polars",
        lambda module: module.Config.save(if_set=True),
        lambda module, text: module.Config.load(text),
    ),
    "numpy error settings": Setting(
        "numpy", lambda module: module.geterr(), lambda module, modes: module.seterr(**modes)
    ),
    "logging settings": Setting("logging", read_loggers, write_loggers),
    "formulas in tables": Setting(
        "bx._formulas", lambda module: module.awaited, lambda module, s: module.awaited.update(s)
    ),
    "recursion limit": Setting(
        "sys", lambda _: sys.getrecursionlimit(), lambda _, limit: sys.setrecursionlimit(limit)
    ),
}


def capture() -> dict[str, Any]:
    captured = {}
    for name, setting in SETTINGS.items():
        # Code may have broken the library, which must not cost the session its snapshot.
        with contextlib.suppress(Exception):
            if value := setting.read(sys.modules[setting.module]):
                captured[name] = value
    return captured


def apply(name: str, value: Any) -> None:
    setting = SETTINGS[name]
    setting.write(importlib.import_module(setting.module), value)
