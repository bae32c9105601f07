"""Derives a cell's random bytes from its seed, so that a replay draws the same ones."""

import hashlib
import itertools
import os
import random
import tempfile
import uuid
from typing import Any

import numpy as np
from bx._tape import is_importing

MADE_UP_NODE = 1 << 40

_real_urandom = os.urandom
_real_seed = random.Random.seed
_real_uuid1 = uuid.uuid1

_key: bytes | None = None
_draws = itertools.count()


def install() -> None:
    # uuid, secrets and numpy's unseeded generators all draw through one of these two names.
    vars(os)["urandom"] = vars(random)["_urandom"] = urandom
    random.Random.seed = seed  # type: ignore[method-assign]
    vars(random)["seed"] = vars(random)["_inst"].seed
    vars(uuid)["uuid1"] = uuid1
    # Looking for this folder would draw bytes, in whichever cell happened to be the first.
    tempfile.tempdir = "/tmp"
    os.register_at_fork(after_in_parent=skip_draw, after_in_child=branch)


def start(cell_seed: str) -> None:
    global _key, _draws
    _key = hashlib.sha256(cell_seed.encode(errors="surrogatepass")).digest()
    _draws = itertools.count()
    # tempfile keeps a generator of its own, which no snapshot holds.
    vars(tempfile)["_name_sequence"] = None


def stop() -> None:
    global _key
    _key = None


def seed_generators() -> None:
    random.seed()
    np.random.seed(np.frombuffer(urandom(32), dtype=np.uint32))


def urandom(size: int, /) -> bytes:
    if _key is None or size <= 0 or is_importing():
        return _real_urandom(size)
    return hashlib.shake_256(_key + next(_draws).to_bytes(8)).digest(size)


def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
    _real_seed(self, int.from_bytes(urandom(32)) if a is None else a, version)


def seed_for(purpose: str, size: int) -> bytes:
    """For a generator of a library's own. It is the same all through a cell, and moves no other."""
    if _key is None:
        return _real_urandom(size)
    return hashlib.shake_256(_key + b"seed for " + purpose.encode()).digest(size)


def uuid1(node: int | None = None, clock_seq: int | None = None) -> uuid.UUID:
    """Given both parts, Python's own asks the system for nothing but the time."""
    drawn = int.from_bytes(seed_for("uuid1", 8))
    node = drawn >> 16 | MADE_UP_NODE if node is None else node
    return _real_uuid1(node, drawn & 0x3FFF if clock_seq is None else clock_seq)


def skip_draw() -> None:
    next(_draws)


def branch() -> None:
    """A forked child takes the draw that its parent skips as a key, so they share no bytes."""
    global _key
    if _key is not None:
        _key = urandom(32)
