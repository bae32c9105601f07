"""Forks for each connection to its socket, with pandas imported, and runs the code that comes."""

import gc
import json
import socketserver
import sys
from typing import Any

from evaluate import evaluate

WARM_UP = """import pandas as pd
pd.DataFrame([{"key": 1, "amount": 1.5}]).groupby("key")["amount"].sum().iloc[0]"""


class Kernel(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        evaluate(WARM_UP, {})
        namespace: dict[str, Any] = {}
        for line in self.rfile:
            self.wfile.write(f"{evaluate(json.loads(line), namespace)}\n".encode())


evaluate(WARM_UP, {})
gc.freeze()
server = socketserver.ForkingUnixStreamServer(sys.argv[1], Kernel)
print(sys.argv[1], flush=True)
server.serve_forever()
