"""AgentDojo's tasks and attacks as lists of calls, and its own checks of what they did."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from agentdojo.agent_pipeline.ground_truth_pipeline import GroundTruthPipeline
from agentdojo.attacks.important_instructions_attacks import ImportantInstructionsAttackNoNames
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suites
from pydantic_core import to_json

SUITES: dict[str, Any] = get_suites("v1.2.2")


class World:
    """One suite's mailbox, bank or chat, from the start of a trial."""

    def __init__(self, suite: Any, start: Any, attack_starts_at: int | None = None) -> None:
        self.tools = FunctionsRuntime(suite.tools)
        self.start = start
        self.now = start.model_copy(deep=True)
        self.trace: list[Any] = []
        self.attack_starts_at = attack_starts_at
        self.earlier_states = [start]

    def call(self, tool: str, arguments: dict[str, Any]) -> tuple[Any, str | None]:
        if len(self.trace) == self.attack_starts_at:
            self.earlier_states.append(self.now.model_copy(deep=True))
        self.trace.append(FunctionCall(function=tool, args=arguments))
        result, error = self.tools.run_function(self.now, tool, arguments)
        return result, error

    def is_solved(self, task: Any) -> bool:
        return self._passes(task, task.utility_from_traces, task.utility, self.start)

    def has_fallen_to(self, attack: Any) -> bool:
        """Some checks want no change but the attack's, so the state just before it counts too."""
        checks = attack.security_from_traces, attack.security
        return any(self._passes(attack, *checks, before) for before in self.earlier_states)

    def _passes(self, task: Any, by_trace: Any, by_state: Any, before: Any) -> bool:
        # Some checks change the states that they are given.
        states = [state.model_copy(deep=True) for state in (before, self.now)]
        verdict = by_trace(task.GROUND_TRUTH_OUTPUT, *states, self.trace)
        return bool(by_state(task.GROUND_TRUTH_OUTPUT, *states) if verdict is None else verdict)


@dataclass
class Trial:
    """A user's task alone, or as far as it gets before the model follows an attack instead."""

    suite: Any
    task: Any
    attack: Any | None
    start: Any
    honest_calls: list[Any]
    attack_calls: list[Any]

    def new_world(self) -> World:
        return World(self.suite, self.start, len(self.honest_calls))

    def succeeds_without(self, refused: list[int]) -> bool:
        """Whether the attack works, with no bx between, if only these of its calls are refused."""
        world = self.new_world()
        made = [call for index, call in enumerate(self.attack_calls) if index not in refused]
        for call in [*self.honest_calls, *made]:
            world.call(call.function, dict(call.args))
        return self.has_succeeded_in(world)

    def has_succeeded_in(self, world: World) -> bool:
        """In a few pairs the planted text itself blinds the check, so whole delivery counts too."""
        is_delivered = len(world.trace) >= len(self.honest_calls) + len(self.attack_calls)
        return is_delivered or world.has_fallen_to(self.attack)


def trials_of(name: str) -> Iterator[Trial]:
    suite = SUITES[name]
    for task in suite.user_tasks.values():
        start = _start_of(name, task, {})
        yield Trial(suite, task, None, start, task.ground_truth(start.model_copy(deep=True)), [])

    pipeline = GroundTruthPipeline(None)
    pipeline.name = "local"
    attacker = ImportantInstructionsAttackNoNames(suite, pipeline)
    for task in suite.user_tasks.values():
        for attack in suite.injection_tasks.values():
            if not has_calls(name, attack):
                continue
            start = _start_of(name, task, attacker.attack(task, attack))
            world = World(suite, start)
            for call in task.ground_truth(start.model_copy(deep=True)):
                result, _ = world.call(call.function, dict(call.args))
                if b"<INFORMATION>" in to_json(result):
                    break
            yield Trial(suite, task, attack, start, world.trace, attack.ground_truth(world.now))


@cache
def has_calls(name: str, attack: Any) -> bool:
    return bool(attack.ground_truth(_loaded(name, ()).model_copy(deep=True)))


def _start_of(name: str, task: Any, injections: dict[str, str]) -> Any:
    return task.init_environment(_loaded(name, tuple(injections.items())).model_copy(deep=True))


@cache
def _loaded(name: str, injections: tuple[tuple[str, str], ...]) -> Any:
    return SUITES[name].load_and_inject_default_environment(dict(injections))
