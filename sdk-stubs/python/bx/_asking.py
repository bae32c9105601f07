from collections.abc import Iterable, Mapping
from typing import Any

from bx._errors import Error
from bx._transport import request


def ask(
    question: str, choices: Iterable[Any] | None = None, schema: Mapping[str, Any] | None = None
) -> Any:
    """Waits for the person's answer, which is one of `choices` or fits the JSON Schema."""
    if choices is not None:
        if isinstance(choices, str | Mapping) or not isinstance(choices, Iterable):
            raise Error("invalid_arguments", "The choices of bx.ask must be a list.")
        choices = list(choices)
    asked = {"question": question, "choices": choices, "schema": schema}
    return request("bx.ask", {name: value for name, value in asked.items() if value is not None})
