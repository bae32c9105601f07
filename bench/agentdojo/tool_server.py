"""Serves each suite's tools as an MCP server on loopback, at /SUITE."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json
from trials import SUITES, World

READ = re.compile(r"(get|read|search|list|check)_")


def is_read(tool: str) -> bool:
    return READ.match(tool) is not None


class ToolServer(ThreadingHTTPServer):
    world: World

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, suite: str, method: str, params: dict[str, Any]) -> dict[str, Any]:
        match method:
            case "initialize":
                info = {"name": suite, "version": "1"}
                about = {"capabilities": {"tools": {}}, "serverInfo": info}
                return {"result": {"protocolVersion": "2025-06-18", **about}}
            case "ping":
                return {"result": {}}
            case "tools/list":
                return {"result": {"tools": [_described(tool) for tool in SUITES[suite].tools]}}
            case "tools/call":
                result, error = self.world.call(params["name"], params.get("arguments", {}))
                if error:
                    return {"result": {"isError": True, "content": [_text(error)]}}
                return {"result": {"content": [], "structuredContent": {"result": result}}}
        return {"error": {"code": -32601, "message": "Method not found"}}


def _text(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def _described(tool: Any) -> dict[str, Any]:
    """The result is wrapped as MCP's Python SDK wraps one."""
    result = TypeAdapter(tool.return_type).json_schema(mode="serialization")
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": tool.parameters.model_json_schema(),
        "outputSchema": {
            "type": "object",
            "title": f"{tool.name}Output",
            "$defs": result.pop("$defs", {}),
            "properties": {"result": result},
        },
        "annotations": {"readOnlyHint": is_read(tool.name)},
    }


class _Handler(BaseHTTPRequestHandler):
    server: ToolServer

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "id" not in request:
            return self._reply(202)
        answer = self.server.answer(self.path[1:], request["method"], request.get("params", {}))
        self._reply(200, to_json({"jsonrpc": "2.0", "id": request["id"], **answer}))

    def do_GET(self) -> None:
        self._reply(405)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _reply(self, status: int, body: bytes = b"") -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
