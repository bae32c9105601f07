"""Subagents: runs of another agent, started from code."""

from collections.abc import Iterable, Mapping
from typing import Any

from bx._concurrency import map_concurrently
from bx._errors import Error
from bx._transport import request

# Each waiting task holds one of the sandbox's 64 threads. The server decides how many run.
MAP_CONCURRENCY = 32
FIELDS = {"description", "agent", "schema"}

Schema = Mapping[str, Any]


class Tasks:
    def __call__(
        self, description: str, agent: str | None = None, schema: Schema | None = None
    ) -> Any:
        """Returns the subagent's answer: text, or a value that fits the JSON Schema given."""
        task = {"description": description, "agent": agent, "schema": schema}
        return request("bx.task.run", {k: v for k, v in task.items() if v is not None})

    def map(
        self,
        tasks: Iterable[str | Mapping[str, Any]],
        agent: str | None = None,
        schema: Schema | None = None,
        *,
        return_errors: bool = False,
    ) -> list[Any]:
        """Runs many at once; answers keep their order.

        Each task is a description, or a dict of `description`, `agent` and `schema`. With
        `return_errors`, a task that fails gives its `bx.Error` in place of an answer.
        """
        if isinstance(tasks, str | Mapping):
            raise Error("invalid_arguments", "bx.task.map takes a list; for one task, use bx.task.")

        def run(fields: dict[str, Any]) -> Any:
            try:
                return self(**fields)
            except Error as error:
                if return_errors:
                    return error
                raise

        checked = [{"agent": agent, "schema": schema, **fields_of(task)} for task in tasks]
        return map_concurrently(run, checked, MAP_CONCURRENCY)

    def __repr__(self) -> str:
        return "<bx.task(description, agent=None, schema=None); bx.task.map takes a list>"


def fields_of(task: Any) -> Mapping[str, Any]:
    if isinstance(task, str):
        return {"description": task}
    if isinstance(task, Mapping) and "description" in task and task.keys() <= FIELDS:
        return task
    rule = "A task is text, or a dict with a description and perhaps an agent and a schema."
    raise Error("invalid_arguments", rule)


task = Tasks()
