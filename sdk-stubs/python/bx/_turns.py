"""Runs threads one at a time, in an order that a replay repeats.

A thread keeps its turn until it has to wait. Threads that are ready go next, first come first
served, which the code alone decides. When none is, the turn goes to one whose reply has come or
whose time is up. That is the only matter of chance, and it goes on the tape.

A thread without a turn, such as one that a library starts for itself, runs as in any Python.
"""

import contextlib
import itertools
import os
from _thread import RLock, allocate_lock, get_ident
from collections import deque
from collections.abc import Callable, Iterator

from bx import _tape


class Player:
    """A thread that takes turns."""

    def __init__(self) -> None:
        self.ident = get_ident()
        self.signal = allocate_lock()
        self.signal.acquire()
        self.awaits_timer = False
        self.arrival: int | None = None
        """Its place among those whose wait for the outside world has ended."""


Line = list[Player]


class Turns:
    def __init__(self) -> None:
        # Reentrant, because a finaliser may release a lock at any moment.
        self._mutex = RLock()
        self._players: list[Player] = []
        self._ready: deque[Player] = deque()
        self._outside: list[Player] = []
        self._arrivals = itertools.count()
        self._holder: Player | None = None
        self._is_kept = False
        self.taken = 0
        """How many turns have begun."""

    @property
    def is_mine(self) -> bool:
        holder = self._holder
        return holder is not None and holder.ident == get_ident()

    @property
    def are_shared(self) -> bool:
        return len(self._players) > 1

    @property
    def are_wanted(self) -> bool:
        """Another thread could run now, and the holder has given no reason to keep it waiting."""
        has_arrival = any(player.arrival is not None for player in self._outside[:])
        return bool(self._holder and not self._is_kept and (self._ready or has_arrival))

    def add(self) -> Player:
        """Puts a new thread in line. The thread itself then calls `begin`."""
        with self._mutex:
            self._players.append(player := Player())
            self._ready.append(player)
            self._pass_on()
        return player

    def begin(self, player: Player) -> None:
        player.ident = get_ident()
        self._await_turn(player)

    def remove(self, player: Player) -> None:
        with self._mutex:
            for group in (self._players, self._ready, self._outside):
                if player in group:
                    group.remove(player)
            if self._holder is player:
                self._holder = None
            self._pass_on()

    def remove_holder(self) -> None:
        with self._mutex:
            if self._holder:
                self.remove(self._holder)

    def wait_in(self, line: Line, timeout: float | None, is_needless: Callable[[], bool]) -> bool:
        """Gives up the turn until the line is woken. False if the time is up first."""
        with self._mutex:
            player = self._holder
            if not (player and self.is_mine):
                return True
            line.append(player)
            if is_needless():
                line.remove(player)
                return True
            self._step_aside(player, goes_outside=timeout is not None, awaits_timer=True)
        try:
            self._await_turn(player, timeout)
            return player not in line
        finally:
            with self._mutex:
                if player in line:
                    line.remove(player)

    def wake(self, line: Line) -> None:
        with self._mutex:
            while line:
                player = line.pop(0)
                if player in self._outside:
                    self._outside.remove(player)
                if player is not self._holder and player in self._players:
                    self._ready.append(player)
            self._pass_on()

    def sleep(self, seconds: float) -> None:
        self.wait_in([], seconds, lambda: False)

    @contextlib.contextmanager
    def outside(self) -> Iterator[None]:
        """Lets others run during a wait for the outside world. It must touch nothing of theirs."""
        with self._mutex:
            player = self._holder if self.is_mine and self.are_shared else None
            if player:
                self._step_aside(player, goes_outside=True, awaits_timer=False)
        try:
            yield
        finally:
            if player:
                self._await_turn(player, 0)

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """For a wait that is sure to end, and that nobody may overtake."""
        self._is_kept = True
        try:
            yield
        finally:
            self._is_kept = False

    def _step_aside(self, player: Player, *, goes_outside: bool, awaits_timer: bool) -> None:
        if goes_outside:
            player.arrival, player.awaits_timer = None, awaits_timer
            self._outside.append(player)
        self._holder = None
        self._pass_on()

    def _await_turn(self, player: Player, arrives_in: float | None = None) -> None:
        try:
            if not player.signal.acquire(timeout=-1 if arrives_in is None else arrives_in):
                with self._mutex:
                    player.arrival = next(self._arrivals)
                    self._pass_on()
                player.signal.acquire()
        except BaseException:
            self.remove(player)  # A signal handler has raised, so it goes on without its turn.
            raise

    def _pass_on(self) -> None:
        if self._holder:
            return
        self._holder = self._ready.popleft() if self._ready else self._admit_from_outside()
        if self._holder:
            self.taken += 1
            self._holder.signal.release()

    def _admit_from_outside(self) -> Player | None:
        outside = self._outside
        switches = _tape.running.switches if _tape.running and len(outside) > 1 else None
        place = switches.upcoming if switches else None
        # Code that has left its recorded path goes on live, and is judged by its calls and output.
        if place is None or place >= len(outside):
            arrived = [(p.arrival, at) for at, p in enumerate(outside) if p.arrival is not None]
            if not arrived:
                return None
            place = min(arrived)[1]
        elif outside[place].arrival is None and not outside[place].awaits_timer:
            return None
        if switches:
            switches.take(place)
        return outside.pop(place)


turns = Turns()
# A fork has one thread, and must not wait for the others.
os.register_at_fork(after_in_child=lambda: Turns.__init__(turns))
