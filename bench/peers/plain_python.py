"""Runs code in this process, with no sandbox."""

from typing import Any

from evaluate import evaluate
from timing import serve

namespace: dict[str, Any] = {}

serve(lambda code: evaluate(code, namespace))
