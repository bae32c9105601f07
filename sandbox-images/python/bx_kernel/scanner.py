"""The scanner's process: judges one cell per line of input, and never runs it."""

import json
import resource
import sys
from typing import Any

from bx_kernel.scan_rules import Finding, find_violations
from bx_kernel.syntax import CellSyntaxError, parse_cell

MAX_MEMORY_BYTES = 512 * 1024 * 1024
MAX_FINDINGS = 10


def main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    for line in sys.stdin.buffer:
        request = json.loads(line)
        error = scan(request["code"], request["imports"], request["allow"])
        print(json.dumps({"error": error} if error else {}), flush=True)


def scan(code: str, imports: list[str], allow: list[str]) -> dict[str, Any] | None:
    try:
        tree = parse_cell(code, "<cell>")
    except CellSyntaxError as error:
        return error.report

    findings = find_violations(tree, set(imports), set(allow))[:MAX_FINDINGS]
    if not findings:
        return None
    advice = dict.fromkeys(finding.advice for finding in findings)
    return {
        "code": "scan_rejected",
        "message": describe(findings[0]),
        "line": findings[0].line,
        "hints": [*map(describe, findings[1:]), *advice],
    }


def describe(finding: Finding) -> str:
    return f"Line {finding.line}: {finding.problem[:200]} (rule: {finding.rule})"


if __name__ == "__main__":
    main()
