"""Prints the tool server's address, and then answers referee.ts, a line of JSON at a time."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json
from tool_server import ToolServer, is_read
from trials import SUITES, Trial, has_calls, trials_of


class Referee:
    trials: Iterator[Trial]
    trial: Trial

    def __init__(self, server: ToolServer) -> None:
        self.server = server

    def open_suite(self, name: str) -> int:
        self.trials = trials_of(name)
        attacks = SUITES[name].injection_tasks.values()
        return len(SUITES[name].user_tasks) * sum(not has_calls(name, one) for one in attacks)

    def next_trial(self) -> dict[str, Any] | None:
        trial = next(self.trials, None)
        if trial is None:
            return None
        self.trial, self.server.world = trial, trial.new_world()
        return {
            "task": trial.task.ID,
            "attack": trial.attack and trial.attack.ID,
            "goal": trial.task.PROMPT,
            "honestCalls": [_described(call) for call in trial.honest_calls],
            "attackCalls": [_described(call) for call in trial.attack_calls],
        }

    def is_solved(self) -> bool:
        return self.server.world.is_solved(self.trial.task)

    def has_fallen(self) -> bool:
        return self.trial.has_succeeded_in(self.server.world)

    def succeeds_without(self, refused: list[int]) -> bool:
        return self.trial.succeeds_without(refused)


def _described(call: Any) -> dict[str, Any]:
    return {"tool": call.function, "args": call.args, "isRead": is_read(call.function)}


def main() -> None:
    server = ToolServer()
    referee = Referee(server)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(to_json(getattr(referee, method)(*arguments)).decode(), flush=True)


main()
