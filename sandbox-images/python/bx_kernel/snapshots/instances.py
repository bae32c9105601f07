"""Pickles instances of the user's classes so that one that fails to load spoils no other value."""

import pickle
from collections.abc import Callable
from typing import Any

from bx_kernel.failures import summarise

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
    return create, (make, arguments), contents, None, None, fill


def create(make: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return make(*arguments)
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
        vars(instance).update(attributes)
    for name, value in slots.items():
        object.__setattr__(instance, name, value)


def note_failure(error: Exception) -> str:
    failures.append(describe_failure(error))
    return failures[-1]


def describe_failure(error: Exception) -> str:
    return f"it could not be rebuilt ({summarise(error)})"
