"""The client by itself, against a server that gives scripted answers."""

import asyncio
import json
import socket
import threading
import time
import unittest
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

from bx_client import AsyncBxClient, BxClient, BxError, read_only
from pydantic import BaseModel

HANG_UP = None


def reply(text, status=200, **headers):
    return status, text if isinstance(text, str) else json.dumps(text), headers


def refuse(status, code, retry_after=None):
    headers = {} if retry_after is None else {"Retry-After": retry_after}
    return reply({"code": code, "detail": f"Refused: {code}"}, status, **headers)


def frame(id, type, **rest):
    return f"id: {id}\ndata: {json.dumps({'type': type, **rest}, ensure_ascii=False)}\n\n"


class Transport(unittest.TestCase):
    def answering(self, *replies):
        left, self.requests = list(replies), []
        requests = self.requests

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                self.body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
                requests.append(self)
                if (next_reply := left.pop(0)) is HANG_UP:
                    return
                status, text, headers = next_reply
                self.send_response_only(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(text.encode())

            do_GET = do_POST = answer

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"
        return self.enterContext(BxClient(self.url, "key"))

    def sent(self, header):
        return [request.headers.get(header) for request in self.requests]

    def code_of(self, call, *args):
        with self.assertRaises(BxError) as caught:
            call(*args)
        return caught.exception.code

    def test_is_marked_as_typed(self):
        self.assertTrue(files("bx_client").joinpath("py.typed").is_file())

    def test_repeats_a_lost_or_cut_post_under_one_key(self):
        cut = reply('{"id":', **{"Content-Length": "99"})
        bx = self.answering(HANG_UP, cut, reply({"id": "s"}), reply({}), reply({}))
        self.assertEqual(bx.create_session(agent="a"), {"id": "s"})
        bx.create_session(agent="a")
        bx.create_session(agent="a", idempotency_key="mine")
        first, *later = self.sent("idempotency-key")
        self.assertEqual([key == first for key in later], [True, True, False, False])
        self.assertEqual(later[-1], "mine")

    def test_waits_as_long_as_retry_after_asks(self):
        bx = self.answering(refuse(429, "too_many_requests", "1"), reply({}))
        started = time.monotonic()
        bx.get_me()
        self.assertGreater(time.monotonic() - started, 0.99)

    def test_reports_at_once_what_will_not_pass(self):
        for answer, code in [
            (refuse(403, "forbidden"), "forbidden"),
            (refuse(500, "internal"), "internal"),
            (refuse(429, "too_many_requests", "900"), "too_many_requests"),
            (reply("<html>"), "invalid_response"),
            (reply("<html>", 404), "http_error"),
        ]:
            self.assertEqual(self.code_of(self.answering(answer).get_me), code)
            self.assertEqual(len(self.requests), 1)

    def test_gives_up_after_two_more_tries(self):
        bx = self.answering(*[refuse(503, "database_unavailable", "0")] * 3)
        self.assertEqual(self.code_of(bx.get_me), "database_unavailable")
        self.assertEqual(len(self.requests), 3)

    def test_names_a_server_that_cannot_be_reached(self):
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            with BxClient(f"http://127.0.0.1:{unheard.getsockname()[1]}", retries=0) as bx:
                self.assertEqual(self.code_of(bx.get_me), "server_unavailable")

    def test_resumes_after_the_last_whole_event(self):
        bx = self.answering(
            reply(frame(1, "plan", plan="a\u2028b") + 'id: 2\ndata: {"ty'),
            refuse(503, "database_unavailable", "0"),
            reply(frame(2, "run.finished")),
        )
        self.assertEqual(
            list(bx.stream_run_events("r")),
            [{"type": "plan", "plan": "a\u2028b"}, {"type": "run.finished"}],
        )
        self.assertEqual(self.sent("last-event-id"), [None, "1", "1"])

    def test_outlasts_any_number_of_breaks_while_the_server_lives(self):
        bx = self.answering(*[reply(": alive\n\n")] * 7, reply(frame(1, "run.finished")))
        self.assertEqual(len(list(bx.stream_run_events("r"))), 1)

    def test_returns_at_a_grant_unless_it_can_show_the_link(self):
        run = {"requests": [{"id": "q", "kind": "grant", "arguments": {"url": "link"}}]}
        waiting = [reply(frame(1, "cell.waiting")), reply(run)]
        self.assertEqual(self.answering(*waiting, reply(run)).attend("r"), run)

        shown = []
        bx = self.answering(*waiting, reply(frame(2, "run.finished")), reply({"id": "ended"}))
        self.assertEqual(bx.attend("r", on_grant=shown.append), {"id": "ended"})
        self.assertEqual(shown, ["link"])

    def test_declares_a_method_whose_hints_are_text(self):
        class Rates:
            @read_only
            def rate(self, day: "date", **more) -> "Decimal": ...

        bx = self.answering(refuse(403, "forbidden"))
        self.assertRaises(TypeError, bx.run, agent="a", goal="g", tools=[lambda: 1])
        self.assertRaises(BxError, bx.run, agent="a", goal="g", tools=[Rates().rate])
        [tool] = json.loads(self.requests[0].body)["tools"]
        self.assertEqual((tool["name"], tool["effect"]), ("rate", "read"))
        self.assertEqual(
            tool["parameters"],
            {
                "type": "object",
                "properties": {"day": {"type": "string", "format": "date"}},
                "required": ["day"],
                "additionalProperties": True,
            },
        )

    def test_keeps_the_digits_of_numbers(self):
        class Line(BaseModel):
            price: Decimal

        @dataclass
        class Order:
            due: date
            lines: list[Line]

        bx = self.answering(reply('{"value":[9007199254740993,12.50]}'), reply({}))
        value = bx.get_cell("c")["value"]
        self.assertEqual(repr(value), "[9007199254740993, Decimal('12.50')]")
        order = Order(date(2030, 1, 2), [Line(price=Decimal("0.10"))])
        bx.run_script("s", arguments={"value": value, "order": order})
        self.assertEqual(
            self.requests[1].body,
            '{"arguments":{"value":[9007199254740993,12.50],'
            '"order":{"due":"2030-01-02","lines":[{"price":0.10}]}}}',
        )
        for number in (Decimal("NaN"), float("inf")):
            self.assertRaises(ValueError, bx.run_script, "s", arguments={"n": number})

    def test_keeps_an_id_from_naming_another_route(self):
        bx = self.answering(reply({}))
        bx.get_run("../keys?x")
        self.assertEqual(self.requests[0].path, "/v1/runs/..%2Fkeys%3Fx")
        self.assertEqual(self.code_of(bx.end_session, ".."), "invalid_request")

    def test_lists_every_page_when_async(self):
        self.answering(
            reply({"items": [1], "nextCursor": "7"}), reply({"items": [2], "nextCursor": None})
        )

        async def runs():
            async with AsyncBxClient(self.url) as bx:
                return [run async for run in bx.list_runs(metadata={"po": "1"}, subagents=True)]

        self.assertEqual(asyncio.run(runs()), [1, 2])
        self.assertEqual(
            self.requests[1].path, "/v1/runs?metadata%5Bpo%5D=1&subagents=true&cursor=7"
        )


if __name__ == "__main__":
    unittest.main()
