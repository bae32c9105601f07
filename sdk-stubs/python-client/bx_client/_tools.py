"""Plain functions as a run's tools."""

import asyncio
import functools
import inspect
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import Any, ParamSpec, TypeVar, cast, get_type_hints

from pydantic import TypeAdapter

from .types import CreateRunTool, InputRequest

P = ParamSpec("P")
T = TypeVar("T")

Function = Callable[..., Any]

MAX_ERROR_CHARS = 10_000

_request: ContextVar[InputRequest] = ContextVar("request")


def current_request() -> InputRequest:
    """Inside a tool, the request that it answers. Its id serves as an idempotency key."""
    return _request.get()


def read_only(function: Callable[P, T]) -> Callable[P, T]:
    """Marks a tool that changes nothing. Calls of any other are approved first."""

    # A wrapper, since a bound method or a built-in function takes no attribute.
    @functools.wraps(function)
    def marked(*args: P.args, **kwargs: P.kwargs) -> T:
        return function(*args, **kwargs)

    marked.__dict__["bx_effect"] = "read"
    return marked


def declare(function: Function) -> CreateRunTool:
    if not getattr(function, "__name__", "").isidentifier():
        raise TypeError(f"A tool needs a name, so define {function!r} with def.")
    description = inspect.getdoc(function) or ""
    parameters = _adapter(function).json_schema()
    if parameters.get("type") != "object":
        raise TypeError(f"Each parameter of the tool {function.__name__} must take a keyword.")
    # Only a function with **kwargs leaves this out, and bx would refuse other arguments.
    parameters.setdefault("additionalProperties", True)
    for name, schema in parameters["properties"].items():
        schema.pop("title", None)
        # As Google's and Sphinx's styles describe a parameter.
        line = re.search(rf"^\s*(?::param )?{name}(?: \(.*?\))?: +(.+)", description, re.MULTILINE)
        if line:
            schema.setdefault("description", line[1])
    return {
        "name": function.__name__,
        "description": description,
        "effect": "read" if getattr(function, "bx_effect", None) == "read" else "write",
        "parameters": parameters,
    }


def with_typed_arguments(function: Function) -> Callable[[dict[str, Any]], Any]:
    """Calls the function with each argument made into what its type hint says, such as a date."""
    return _adapter(function).validate_python


async def answer_by(function: Callable[[Any], Any], request: InputRequest) -> dict[str, Any]:
    _request.set(request)
    try:
        return {"result": await call(function, request["arguments"])}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"[:MAX_ERROR_CHARS]}


async def call(function: Callable[[Any], Any], argument: Any) -> Any:
    """Calls a function of either kind. One that blocks holds up no other."""
    # The loop's own pool has few threads, and it needs them to look up the server's address.
    thread = ThreadPoolExecutor(1)
    work = thread.submit(copy_context().run, function, argument)
    thread.shutdown(wait=False)
    result = await asyncio.wrap_future(work)
    return await result if inspect.isawaitable(result) else result


def _adapter(function: Function) -> TypeAdapter[Any]:
    @functools.wraps(function)
    def resolved(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    # pydantic would look for the names in hints that are text in the wrong module.
    resolved.__annotations__ = get_type_hints(function, include_extras=True)
    resolved.__annotations__.pop("return", None)
    return TypeAdapter(cast(Any, resolved))
