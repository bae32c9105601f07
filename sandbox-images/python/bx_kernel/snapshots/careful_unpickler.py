"""Reads values that other versions of the libraries saved, of which any may fail to load.

Python's fast unpickler cannot go on after a failure. This one notes what could not be built, and
whatever holds that, and carries on.
"""

import pickle
from collections.abc import Callable
from typing import Any, ClassVar

from bx_kernel.snapshots import instances

Step = Callable[[Any], None]
TO_MARK = -1

# How many values each takes from the stack. These make a new value of them,
MAKERS = {
    **dict.fromkeys((pickle.REDUCE, pickle.NEWOBJ, pickle.STACK_GLOBAL, pickle.TUPLE2), 2),
    **dict.fromkeys((pickle.NEWOBJ_EX, pickle.TUPLE3), 3),
    **dict.fromkeys((pickle.TUPLE, pickle.FROZENSET), TO_MARK),
    pickle.TUPLE1: 1,
}
# and these put them into the value below.
FILLERS = {
    **dict.fromkeys((pickle.BUILD, pickle.APPEND), 1),
    **dict.fromkeys((pickle.APPENDS, pickle.SETITEMS, pickle.ADDITEMS), TO_MARK),
    pickle.SETITEM: 2,
}
STEPS: dict[int, Step] = vars(pickle._Unpickler)["dispatch"]


def careful(opcode: bytes, count: int) -> Step:
    def step(reader: Any) -> None:
        below = reader.metastack[-1] if count == TO_MARK else reader.stack
        height = len(below) - max(count, 0)
        operands = reader.stack[:] if count == TO_MARK else below[height:]
        target = below[height - 1] if opcode in FILLERS else None
        depth = len(reader.metastack) - (count == TO_MARK)

        reason = reader.broken and reader.reason_among([target, *operands])
        if not reason:
            try:
                return STEPS[opcode[0]](reader)
            except MemoryError:
                raise
            except Exception as error:
                reason = instances.describe_failure(error)

        del reader.metastack[depth:], below[height:]
        reader.stack, reader.append = below, below.append
        if opcode in MAKERS:
            below.append(target := instances.Unrestored(reason))
        reader.broken[id(target)] = (target, reason)

    return step


def pop(reader: Any) -> None:
    """What is dropped is the result of setting the state of the value below, as a function's is."""
    if reader.stack[1:] and (reason := reader.reason_among(reader.stack[-1:])):
        reader.broken[id(reader.stack[-2])] = (reader.stack[-2], reason)
    STEPS[pickle.POP[0]](reader)


class Memo(list[Any]):
    """Entries come in order, and a dict of them would take ten times the memory."""

    def __setitem__(self, _place: Any, value: Any) -> None:
        self.append(value)


class CarefulUnpickler(pickle._Unpickler):
    dispatch: ClassVar[dict[int, Any]] = {
        **STEPS,
        **{opcode[0]: careful(opcode, count) for opcode, count in (MAKERS | FILLERS).items()},
        pickle.POP[0]: pop,
    }

    def __init__(self, stream: Any) -> None:
        super().__init__(stream)
        self.memo = Memo()
        self.broken: dict[int, tuple[Any, str]] = {}

    def load(self) -> Any:
        value = super().load()
        reason = self.reason_among([value])
        return instances.Unrestored(reason) if reason else value

    def reason_among(self, values: list[Any]) -> str | None:
        return next((self.broken[id(v)][1] for v in values if id(v) in self.broken), None)
