"""Changes built-in types. They refuse `setattr`, and a subclass would fail checks of a type."""

import ctypes
import gc
from collections.abc import Callable
from typing import Any

HASH_SLOT = 59
HASH_OFFSET = 15 * ctypes.sizeof(ctypes.c_void_p)


def replace_attribute(cls: type, name: str, value: Any) -> None:
    """A special method that is set this way applies only to classes that are defined later."""
    (attributes,) = gc.get_referents(vars(cls))
    attributes[name] = value
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(cls))


def replace_hash(cls: type, method: Callable[[Any], int]) -> None:
    """Also points the type's C slot at the function by which any class calls its `__hash__`."""
    slot = ctypes.c_void_p.from_address(id(cls) + HASH_OFFSET)
    if slot.value != hash_slot_of(cls):
        raise RuntimeError("This Python lays out its types in an unknown way")
    replace_attribute(cls, "__hash__", method)
    slot.value = hash_slot_of(type("Model", (), {"__hash__": method}))


def hash_slot_of(cls: type) -> int:
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_int)
    return int(signature(("PyType_GetSlot", ctypes.pythonapi))(cls, HASH_SLOT))
