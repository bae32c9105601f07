"""Forks for each connection to its socket, with pandas imported, and runs the code that comes."""

import gc
import json
import socketserver
import sys
from typing import Any

WARM_UP = """import pandas as pd
pd.DataFrame([{"key": 1, "amount": 1.5}]).groupby("key")["amount"].sum().iloc[0]"""


def run(code: str, namespace: dict[str, Any]) -> str:
    statements, _, last_line = code.rpartition("\n")
    exec(statements, namespace)
    return repr(eval(last_line, namespace))


class Kernel(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        run(WARM_UP, {})
        namespace: dict[str, Any] = {}
        for line in self.rfile:
            self.wfile.write(f"{run(json.loads(line), namespace)}\n".encode())


run(WARM_UP, {})
gc.freeze()
server = socketserver.ForkingUnixStreamServer(sys.argv[1], Kernel)
print(sys.argv[1], flush=True)
server.serve_forever()
