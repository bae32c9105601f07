import random

FIRST_PAUSE_SECONDS = 0.1
MAX_PAUSE_SECONDS = 2.5
# A server that asks for more patience than this is reported, not waited for.
MAX_RETRY_AFTER_SECONDS = 30
PASSING_STATUSES = {429, 502, 503, 504}


class BxError(Exception):
    """A request that failed. A run or a cell that failed is returned, not raised."""

    def __init__(
        self, code: str, message: str, status: int | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.status = status
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


def pause_after(error: BxError, failures: int) -> float | None:
    """How many seconds to wait before trying again, or None if that would not help."""
    is_unreachable = error.status is None and error.code == "server_unavailable"
    if not is_unreachable and error.status not in PASSING_STATUSES:
        return None
    if error.retry_after is None:
        return min(FIRST_PAUSE_SECONDS * 2.0**failures, MAX_PAUSE_SECONDS) * (1 + random.random())
    return None if error.retry_after > MAX_RETRY_AFTER_SECONDS else error.retry_after
