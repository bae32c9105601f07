"""A typed client for the HTTP API of bx. The shapes of its answers are in `bx_client.types`."""

from ._client import AsyncBxClient, BxClient
from ._errors import BxError
from ._tools import current_request, read_only
from ._transport import Event

__all__ = ["AsyncBxClient", "BxClient", "BxError", "Event", "current_request", "read_only"]
