"""Keeps pandas from loading pyarrow before code asks for it.

Left alone, pandas imports it at once, and stores all text in it, where regular expressions have
another dialect. So pandas starts without it, and is told of it when something first needs it.
"""

import ast
import importlib
import sys
from types import ModuleType

from bx_kernel.after_import import after_import

FLAG = "HAS_PYARROW"
# These look at the flag only when code has asked for an Arrow type by name.
ASKING_MODULES = ("pandas.core.dtypes.dtypes", "pandas.core.arrays.string_")
# Elsewhere pandas takes the flag as leave to use Arrow unasked, so there it stays off.
ARROW_MODULES = (
    *ASKING_MODULES,
    "pandas.core.arrays._arrow_string_mixins",
    "pandas.core.arrays.arrow.accessors",
    "pandas.core.arrays.arrow.array",
    "pandas.core.arrays.string_arrow",
)


class LoadsArrow:
    def __bool__(self) -> bool:
        return bool(importlib.import_module("pyarrow"))


def install() -> None:
    after_import("pandas", await_arrow, hiding="pyarrow")


def await_arrow(pandas: ModuleType) -> None:
    config = pandas._config.config
    storage = "mode.string_storage"
    options = config._registered_options
    options[storage] = options[storage]._replace(defval="python")
    config.reset_option(storage)
    for name in ASKING_MODULES:
        vars(sys.modules[name])[FLAG] = LoadsArrow()
    after_import("pyarrow", introduce_to_pandas)


def introduce_to_pandas(pyarrow: ModuleType) -> None:
    facts = vars(importlib.reload(sys.modules["pandas.compat.pyarrow"]))
    versions = {name: value for name, value in facts.items() if name.startswith("pa_version_")}
    for name, module in list(sys.modules.items()):
        if name.startswith("pandas."):
            vars(module).update({key: versions[key] for key in versions.keys() & vars(module)})
    for name in ARROW_MODULES:
        run_skipped_parts(sys.modules[name])
    arrays = (pyarrow.Array, pyarrow.ChunkedArray)
    vars(sys.modules["pandas._libs.lib"])["is_pyarrow_array"] = lambda v: isinstance(v, arrays)


def run_skipped_parts(module: ModuleType) -> None:
    """Importing the module again would make second copies of its classes."""
    vars(module)[FLAG] = True
    with open(str(module.__file__), "rb") as source:
        statements = ast.parse(source.read()).body
    skipped = [s for s in statements if isinstance(s, ast.If) and ast.unparse(s.test) == FLAG]
    exec(compile(ast.Module([*skipped], []), source.name, "exec"), vars(module))
