import asyncio
import contextlib
import os
import time
import uuid
from collections.abc import AsyncGenerator, Iterator, Mapping
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote

import httpx

from ._errors import BxError, pause_after
from ._exact_json import dumps, loads

DEFAULT_URL = "http://127.0.0.1:8080"
DEFAULT_RETRIES = 2
DEFAULT_RECONNECTS = 5

# An answer comes when a run ends, however long that takes.
PATIENT = httpx.Timeout(None, connect=5)
# The server says something every 15 s, so a longer silence is a connection that has died.
UNTIL_SILENT = httpx.Timeout(45, connect=5)
# Requests that wait for their runs must not keep the answers to those runs from being sent.
ANY_NUMBER = httpx.Limits(max_connections=None, max_keepalive_connections=20)

Event = dict[str, Any]

# The default of a field for which None is a value.
ABSENT: Any = object()


class Transport:
    """Requests, their retries and their failures."""

    def __init__(
        self, url: str | None = None, key: str | None = None, *, retries: int = DEFAULT_RETRIES
    ) -> None:
        """`url` and `key` default to $BX_URL and $BX_API_KEY. `key` may be an access token."""
        self.url = (url or os.environ.get("BX_URL") or DEFAULT_URL).rstrip("/")
        key = (os.environ.get("BX_API_KEY", "") if key is None else key).strip()
        headers = {"authorization": f"Bearer {key}"} if key else {}
        self._http = httpx.AsyncClient(headers=headers, timeout=PATIENT, limits=ANY_NUMBER)
        self._retries = retries

    async def close(self) -> None:
        await self._http.aclose()

    async def request(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | bytes | None = None,
        idempotency_key: str | None = None,
        retries: int | None = None,
    ) -> Any:
        """Any route that answers with JSON, or with nothing."""
        content = await self._send(method, path, query, body, idempotency_key, retries)
        return self._parse(content) if content else None

    async def _send(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | bytes | None = None,
        idempotency_key: str | None = None,
        retries: int | None = None,
    ) -> bytes:
        headers = {}
        if body is not None:
            kind = "octet-stream" if isinstance(body, bytes) else "json"
            headers["content-type"] = f"application/{kind}"
        # Every attempt carries the same key, so a POST whose answer was lost is not done twice.
        if method == "POST":
            is_given = idempotency_key is not None
            headers["idempotency-key"] = str(idempotency_key) if is_given else uuid.uuid4().hex
        content = dumps(body) if isinstance(body, Mapping) else body
        request = self._http.build_request(
            method, self.url + path, params=_flatten(query or {}), headers=headers, content=content
        )

        failures = 0
        while True:
            try:
                with self._reaching():
                    response = await self._http.send(request)
                    await self._check(response)
                    return response.content
            except BxError as error:
                await _pause(error, failures, self._retries if retries is None else retries)
                failures += 1

    async def _pages(self, path: str, query: Mapping[str, Any]) -> AsyncGenerator[Any]:
        cursor = None
        while True:
            page = await self.request("GET", path, query={**query, "cursor": cursor})
            for item in page["items"]:
                yield item
            if not (cursor := page["nextCursor"]):
                return

    async def _follow(
        self, path: str, last_type: str, reconnects: int = DEFAULT_RECONNECTS
    ) -> AsyncGenerator[Event]:
        """A stream's events up to its last, each once, reconnecting wherever it breaks."""
        headers: dict[str, str] = {}
        failures = 0
        while True:
            try:
                async with contextlib.aclosing(self._frames(path, headers)) as frames:
                    async for frame in frames:
                        # A sign of life counts too: a run may wait for days.
                        failures = 0
                        if "id" in frame:
                            headers["last-event-id"] = frame["id"]
                        if "data" in frame:
                            event = self._parse(frame["data"])
                            is_last = event["type"] == last_type
                            yield event
                            if is_last:
                                return
            except BxError as error:
                await _pause(error, failures, reconnects)
                failures += 1

    async def _frames(self, path: str, headers: dict[str, str]) -> AsyncGenerator[dict[str, str]]:
        """The fields of each whole frame. It ends only by raising."""
        with self._reaching():
            stream = self._http.stream(
                "GET", self.url + path, headers=headers, timeout=UNTIL_SILENT
            )
            async with stream as response:
                await self._check(response)
                rest = ""
                # Not aiter_lines, which also breaks at characters that JSON leaves unescaped.
                async for text in response.aiter_text():
                    *frames, rest = (rest + text).split("\n\n")
                    for frame in frames:
                        fields = (line.partition(": ") for line in frame.split("\n"))
                        yield {name: value for name, _, value in fields}
            raise httpx.ReadError("the event stream ended early")

    def _parse(self, text: str | bytes) -> Any:
        try:
            return loads(text)
        except ValueError as cause:
            message = f"{self.url} did not answer as bx does: {cause}"
            raise BxError("invalid_response", message) from cause

    @contextlib.contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as cause:
            message = f"bx at {self.url} cannot be reached: {str(cause) or type(cause).__name__}"
            raise BxError("server_unavailable", message) from cause

    async def _check(self, response: httpx.Response) -> None:
        if response.is_success:
            return
        status = response.status_code
        try:
            problem = loads(await response.aread())
            code, message = problem["code"], problem["detail"]
        except (ValueError, LookupError, TypeError):
            code, message = "http_error", f"{self.url} answered HTTP {status}."
        raise BxError(code, message, status, _seconds_in(response.headers.get("retry-after", "")))


def segment(value: str | int) -> str:
    # A URL has no way to spell these: it would name another route.
    if value in ("", ".", ".."):
        raise BxError("invalid_request", f'"{value}" cannot be a name or an id.')
    return quote(str(value), safe="")


def given(fields: Mapping[str, Any], *nullable: str) -> dict[str, Any]:
    """The fields that the caller gave."""
    return {
        name: value
        for name, value in fields.items()
        if value is not (ABSENT if name in nullable else None)
    }


def _flatten(query: Mapping[str, Any]) -> dict[str, Any]:
    """Writes a dict's members as `metadata[key]=value`."""
    flat = {}
    for name, value in given(query).items():
        if isinstance(value, Mapping):
            flat.update({f"{name}[{key}]": item for key, item in value.items()})
        else:
            flat[name] = value
    return flat


async def _pause(error: BxError, failures: int, retries: int) -> None:
    """Waits for the next try, or raises the error if there is none."""
    seconds = pause_after(error, failures) if failures < retries else None
    if seconds is None:
        raise error
    await asyncio.sleep(seconds)


def _seconds_in(retry_after: str) -> float | None:
    if retry_after.isdecimal():
        return int(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except ValueError:
        return None
