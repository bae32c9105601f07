"""Runs code in bx with only the standard library: python run_code.py AGENT "CODE"."""

import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request
import uuid
from decimal import Decimal
from typing import Any

URL = os.environ.get("BX_URL", "http://127.0.0.1:8080").rstrip("/")
ATTEMPTS = 4
PASSING_STATUSES = {429, 502, 503, 504}
ENDED = {"succeeded", "failed", "cancelled"}


class BxError(Exception):
    """A refusal, or a server that cannot be reached."""


def request(method: str, path: str, body: object = None) -> Any:
    """Every attempt carries one Idempotency-Key, so a lost answer cannot run code twice."""
    headers = {
        "Authorization": f"Bearer {os.environ['BX_API_KEY']}",
        "Content-Type": "application/json",
        "Idempotency-Key": str(uuid.uuid4()),
    }
    data = None if body is None else json.dumps(body).encode()
    call = urllib.request.Request(URL + path, data, headers, method=method)

    for attempt in range(1, ATTEMPTS + 1):
        pause = 0.1 * 2**attempt
        try:
            with urllib.request.urlopen(call, timeout=30) as response:
                return json.loads(response.read() or "null", parse_float=Decimal)
        except urllib.error.HTTPError as refusal:
            if refusal.code not in PASSING_STATUSES or attempt == ATTEMPTS:
                raise BxError(explain(refusal)) from refusal
            asked = refusal.headers.get("Retry-After", "")
            pause = min(int(asked), 30) if asked.isdigit() else pause
        except (OSError, http.client.HTTPException) as failure:
            if attempt == ATTEMPTS:
                raise BxError(f"bx at {URL} cannot be reached: {failure}") from failure
        time.sleep(pause)


def explain(refusal: urllib.error.HTTPError) -> str:
    if refusal.headers.get_content_type() != "application/problem+json":
        return f"HTTP {refusal.code}"
    problem = json.load(refusal)
    return f"{problem['code']}: {problem['detail']}"


def run(session_id: str, code: str) -> Any:
    """Returns the cell once it has ended, however long a person takes to approve a write."""
    cell = request("POST", f"/v1/sessions/{session_id}/cells?wait=false", {"code": code})
    announced = None
    while cell["status"] not in ENDED:
        if cell.get("approvalId") not in (None, announced):
            announced = cell["approvalId"]
            print(f"Waiting for {announced}", file=sys.stderr)
        time.sleep(0.5)
        cell = request("GET", f"/v1/cells/{cell['id']}")
    return cell


def main(agent: str, code: str) -> None:
    session = request("POST", "/v1/sessions", {"agent": agent})
    try:
        cell = run(session["id"], code)
    finally:
        request("DELETE", f"/v1/sessions/{session['id']}")

    print(cell["stdout"] + cell.get("valueText", ""))
    if error := cell.get("error"):
        sys.exit(f"{error['code']}: {error['message']}")


if __name__ == "__main__":
    if len(sys.argv) != 3 or "BX_API_KEY" not in os.environ:
        sys.exit("Give an agent and some code, and set BX_API_KEY.")
    try:
        main(sys.argv[1], sys.argv[2])
    except BxError as problem:
        sys.exit(str(problem))
