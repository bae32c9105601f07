"""What a session has changed outside its variables."""

import contextlib
import decimal
import importlib
import linecache
import os
import random
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from bx import _tape
from pandas._config import config as pandas_config

from bx_kernel.failures import CELL_PREFIX
from bx_kernel.snapshots import library_settings


@dataclass
class Surroundings:
    """What must be in place before variables are rebuilt."""

    folder: str
    import_path: list[str]
    submodules: list[str]
    sources: dict[str, Any]
    latest_reading_us: int

    @classmethod
    def capture(cls, namespace: dict[str, Any]) -> "Surroundings":
        sources = {k: v for k, v in linecache.cache.items() if k.startswith(CELL_PREFIX)}
        import_path = [str(entry) for entry in sys.path]
        latest_us = _tape.last.own_clock.latest_us
        return cls(working_folder(), import_path, submodules(namespace), sources, latest_us)

    def apply(self) -> None:
        with contextlib.suppress(OSError):
            os.chdir(self.folder)
        # A later release, or a library added since, may need more folders.
        sys.path[:] = dict.fromkeys([*self.import_path, *sys.path])
        linecache.cache.update(self.sources)
        _tape.last.own_clock.latest_us = self.latest_reading_us
        for name in self.submodules:
            # Libraries also list modules that they make up, which cannot be imported.
            with contextlib.suppress(Exception):
                importlib.import_module(name)


def working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return "/tmp"


def submodules(namespace: dict[str, Any]) -> list[str]:
    """`import scipy.stats` binds only `scipy`, so the variables do not name all that is needed."""
    packages = tuple(f"{v.__name__}." for v in namespace.values() if type(v) is ModuleType)
    return [name for name in list(sys.modules) if name.startswith(packages) and "._" not in name]


def capture_preferences() -> dict[str, Any]:
    """These may hold the user's own objects, so each is saved, or lost, like a variable."""
    preferences = {
        "random state": random.getstate(),
        "numpy.random state": np.random.get_state(legacy=False),
        "numpy print options": np.get_printoptions(),
        "decimal context": decimal.getcontext(),
        "warning filters": list(warnings.filters),
        **library_settings.capture(),
    }
    for key, option in pandas_config._registered_options.items():
        # The public getter warns about every deprecated option.
        group, leaf = pandas_config._get_root(key)
        if group[leaf] is not option.defval:
            preferences[f"pandas option {key}"] = group[leaf]
    return preferences


def apply_preference(name: str, value: Any) -> None:
    match name:
        case "random state":
            random.setstate(value)
        case "numpy.random state":
            np.random.set_state(value)
        case "numpy print options":
            np.set_printoptions(**value)
        case "decimal context":
            decimal.setcontext(value)
        case "warning filters":
            warnings.resetwarnings()
            vars(warnings)["filters"][:] = value
        case _ if name in library_settings.SETTINGS:
            library_settings.apply(name, value)
        case _:
            pd.set_option(name.removeprefix("pandas option "), value)


@contextlib.contextmanager
def undisturbed() -> Iterator[None]:
    """Pickling runs the user's methods, which may draw random numbers or raise warnings."""
    states = random.getstate(), np.random.get_state(legacy=False)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
