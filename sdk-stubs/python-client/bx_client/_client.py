import asyncio
import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from ._blocking import blocking
from ._errors import BxError
from ._routes import AsyncRoutes, Routes
from ._tools import Function, answer_by, call, declare, with_typed_arguments
from ._transport import DEFAULT_RETRIES, Event, segment
from .types import InputRequest, Run

# About two minutes of tries, so that a run's functions outlast a restart of the server.
PATIENT_RETRIES = 30
NO_LONGER_OPEN = {"already_answered", "request_closed"}

Answer = dict[str, Any]
Handler = Callable[[dict[str, Any]], Any]


class AsyncBxClient(AsyncRoutes):
    """The HTTP API of bx, for asyncio."""

    def __init__(
        self, url: str | None = None, key: str | None = None, *, retries: int = DEFAULT_RETRIES
    ) -> None:
        super().__init__(url, key, retries=retries)
        # By run and request, kept until the run ends, so that no tool is called twice.
        self._tool_calls: dict[str, dict[str, asyncio.Task[Answer]]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.close()

    async def run(
        self,
        *,
        agent: str,
        goal: str,
        tools: Sequence[Function] = (),
        on_question: Handler | None = None,
        on_grant: Callable[[str], object] | None = None,
        on_event: Callable[[Event], object] | None = None,
        on_behalf_of: str | None = None,
        session_id: str | None = None,
        dry_run: bool | None = None,
        answer_schema: dict[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
        idempotency_key: str | None = None,
    ) -> Run:
        """Starts a run. With any function, attends it; otherwise it is `create_run`."""
        is_attended = bool(tools or on_question or on_grant or on_event)
        run = await self.create_run(
            agent=agent,
            goal=goal,
            tools=[declare(tool) for tool in tools] or None,
            on_behalf_of=on_behalf_of,
            session_id=session_id,
            dry_run=dry_run,
            answer_schema=answer_schema,
            metadata=metadata,
            wait=not is_attended,
            idempotency_key=idempotency_key,
        )
        if not is_attended:
            return run
        return await self.attend(
            run["id"], tools=tools, on_question=on_question, on_grant=on_grant, on_event=on_event
        )

    async def attend(
        self,
        id: str,
        *,
        tools: Sequence[Function] = (),
        on_question: Handler | None = None,
        on_grant: Callable[[str], object] | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> Run:
        """Answers a run's requests until it ends, or asks for what no function here can answer."""
        path = f"/v1/runs/{segment(id)}"
        functions = {tool.__name__: with_typed_arguments(tool) for tool in tools}
        tool_calls = self._tool_calls.setdefault(id, {})
        one_question_at_a_time = asyncio.Lock()
        with_person: list[asyncio.Task[Any]] = []
        begun: set[str] = set()

        async def ask(handler: Handler, request: InputRequest) -> None:
            async with one_question_at_a_time:
                await self._deliver(request, await answer_by(handler, request))

        async def use_tool(request: InputRequest) -> None:
            if request["id"] not in tool_calls:
                answer = answer_by(functions[request["name"]], request)
                tool_calls[request["id"]] = asyncio.create_task(answer)
            await self._deliver(request, await asyncio.shield(tool_calls[request["id"]]))

        async def can_answer_all(group: asyncio.TaskGroup) -> bool:
            # An event may be old, and show requests that have since been answered.
            run: Run = await self.request("GET", path, retries=PATIENT_RETRIES)
            is_able = True
            for request in run["requests"]:
                if request["id"] in begun:
                    continue
                begun.add(request["id"])
                if request["kind"] == "tool" and request["name"] in functions:
                    group.create_task(use_tool(request))
                elif request["kind"] == "question" and on_question:
                    with_person.append(group.create_task(ask(on_question, request)))
                elif request["kind"] == "grant" and on_grant:
                    with_person.append(
                        group.create_task(call(on_grant, request["arguments"]["url"]))
                    )
                else:
                    is_able = False
            return is_able

        events = self._follow(f"{path}/events", "run.finished", PATIENT_RETRIES)
        try:
            async with contextlib.aclosing(events), asyncio.TaskGroup() as group:
                async for event in events:
                    if on_event:
                        await call(on_event, event)
                    if event["type"] == "cell.waiting" and not await can_answer_all(group):
                        break
                else:
                    self._tool_calls.pop(id, None)
                    for task in with_person:
                        task.cancel()
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from failures.exceptions[0].__cause__
        ended: Run = await self.request("GET", path, retries=PATIENT_RETRIES)
        return ended

    async def _deliver(self, request: InputRequest, answer: Mapping[str, Any]) -> None:
        path = f"/v1/requests/{segment(request['id'])}/answer"
        try:
            await self.request("POST", path, body=answer, retries=PATIENT_RETRIES)
        except BxError as error:
            if error.code not in NO_LONGER_OPEN:
                raise


class BxClient(Routes):
    """The HTTP API of bx. Threads may share one."""

    def __init__(
        self, url: str | None = None, key: str | None = None, *, retries: int = DEFAULT_RETRIES
    ) -> None:
        self._async = AsyncBxClient(url, key, retries=retries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    close = blocking(AsyncBxClient.close)
    request = blocking(AsyncBxClient.request)
    run = blocking(AsyncBxClient.run)
    attend = blocking(AsyncBxClient.attend)
