"""Makes blocking methods of async ones, which run on an event loop in a thread of its own."""

import asyncio
import contextlib
import functools
import os
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from typing import Any, Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_END: Any = object()
_loop_lock = threading.Lock()


@functools.cache
def _loop_of(_process_id: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a fork does not copy the thread."""
    loop = asyncio.new_event_loop()

    def keep_running() -> None:
        while True:
            # A function that calls sys.exit ends its caller's wait, and not this thread.
            with contextlib.suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    threading.Thread(target=keep_running, name="bx-client", daemon=True).start()
    return loop


def _wait_for(work: Coroutine[Any, Any, T]) -> T:
    with _loop_lock:
        loop = _loop_of(os.getpid())
    future = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return future.result()
    finally:
        future.cancel()  # After Ctrl-C.


def blocking(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Any, P], T]:
    @functools.wraps(method)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return _wait_for(method(self._async, *args, **kwargs))

    return call


def iterating(
    method: Callable[Concatenate[Any, P], AsyncGenerator[T]],
) -> Callable[Concatenate[Any, P], Iterator[T]]:
    @functools.wraps(method)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        # The loop closes a generator that is dropped before its end.
        items = method(self._async, *args, **kwargs)

        async def next_item() -> T:
            return await anext(items, _END)

        while (item := _wait_for(next_item())) is not _END:
            yield item

    return call
