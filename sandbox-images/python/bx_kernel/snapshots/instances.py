"""Pickles instances of the user's classes so that one that fails to load spoils no other value."""

import pickle
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from bx_kernel.failures import summarise

KEY_TYPES = (str, int, float, bytes, bool, type(None))

failures: list[str] = []
"""Why instances could not be rebuilt, in the order that it happened."""


class Unrestored:
    """Takes the place of an instance that could not be rebuilt, and of its contents."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"This object was lost when the session was restored: {self.reason}")


def reduce_instance(instance: Any) -> Any:
    cls = type(instance)
    reduced = instance.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
    if isinstance(reduced, str):
        raise pickle.PicklingError(f"a {cls.__name__} is pickled only by its name")
    make, arguments, state, items, pairs, setter = (*reduced, None, None, None, None)[:6]
    if cls.__reduce__ is vars(BaseException)["__reduce__"]:
        # The default would pass `args` to an `__init__` that may take something else.
        make, arguments = cls.__new__, (cls, *instance.args)
    contents = (state, setter, list(items or ()), list(pairs or ()))
    return create, (make, arguments, keys_of(instance, state)), contents, None, None, fill


def keys_of(instance: Any, state: Any) -> Any:
    """What its own hash may need. In a cycle, a set can take it in before it has been filled."""
    cls = type(instance)
    is_own_hash = getattr(cls.__hash__, "__module__", None) == "__main__"
    if not (is_own_hash and type(state) is dict) or hasattr(cls, "__setstate__"):
        return None
    keys = {name: value for name, value in state.items() if type(value) in KEY_TYPES}
    return keys if len(keys) < len(state) else None


def is_derived_defaultdict(cls: Any) -> bool:
    inherits = (
        cls.__reduce__ is defaultdict.__reduce__ and cls.__reduce_ex__ is object.__reduce_ex__
    )
    return inherits and cls is not defaultdict


def reduce_defaultdict(table: Any) -> Any:
    """The default drops attributes, and calls an `__init__` that may take something else.

    A worksheet of openpyxl has two of these.
    """
    state = (getattr(table, "__dict__", None), {"default_factory": table.default_factory})
    return (
        create,
        (type(table).__new__, (type(table),)),
        (state, list(table.items())),
        None,
        None,
        fill_table,
    )


def fill_table(table: Any, contents: tuple[Any, list[tuple[Any, Any]]]) -> None:
    set_state(table, contents[0])
    dict.update(table, contents[1])


def create(make: Callable[..., Any], arguments: tuple[Any, ...], keys: Any = None) -> Any:
    try:
        instance = make(*arguments)
        if keys:
            vars(instance).update(keys)
        return instance
    except Exception as error:
        return Unrestored(note_failure(error))


def fill(instance: Any, contents: tuple[Any, Any, list[Any], list[tuple[Any, Any]]]) -> None:
    if type(instance) is Unrestored:
        return
    state, setter, items, pairs = contents
    try:
        if state is not None:
            (setter or getattr(type(instance), "__setstate__", set_state))(instance, state)
        for item in items:
            instance.append(item)
        for key, value in pairs:
            instance[key] = value
    except Exception as error:
        note_failure(error)


def set_state(instance: Any, state: Any) -> None:
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    if attributes:
        # Those that `create` has set would otherwise come first.
        for name in vars(instance).keys() & attributes.keys():
            del vars(instance)[name]
        vars(instance).update(attributes)
    for name, value in slots.items():
        object.__setattr__(instance, name, value)


def note_failure(error: Exception) -> str:
    failures.append(describe_failure(error))
    return failures[-1]


def describe_failure(error: Exception) -> str:
    return f"it could not be rebuilt ({summarise(error)})"
