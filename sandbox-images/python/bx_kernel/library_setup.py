"""Small changes to libraries, each made when a cell first imports the library."""

import functools
import sys
from types import ModuleType
from typing import Any

from bx_kernel import entropy
from bx_kernel.after_import import after_import
from bx_kernel.display import display

NEVER = 10**18


def install() -> None:
    after_import("tqdm", quieten_tqdm)
    after_import("PIL.Image", show_pictures)
    after_import("pyarrow.compute", seed_arrow)


def quieten_tqdm(tqdm: ModuleType) -> None:
    """Nobody watches a bar, and its redrawing would crowd out what the cell prints."""
    bar = tqdm.tqdm
    initialise = bar.__init__

    def without_clock(self: Any, *positional: Any, **named: Any) -> None:
        initialise(self, *positional, **named | {"delay": NEVER, "miniters": NEVER})

    bar.__init__ = without_clock
    bar.display = lambda *_positional, **_named: False
    bar.clear = bar.display
    bar.monitor_interval = 0
    sys.modules["tqdm.notebook"] = sys.modules["tqdm.autonotebook"] = tqdm
    vars(tqdm).update(notebook=tqdm, tqdm_notebook=bar)


def show_pictures(image: ModuleType) -> None:
    image.Image.show = lambda picture, title=None: display(picture)


def seed_arrow(compute: ModuleType) -> None:
    real_random = compute.random

    @functools.wraps(real_random)
    def random(n: int, *, initializer: Any = "system", **named: Any) -> Any:
        seed = int.from_bytes(entropy.urandom(7)) if initializer == "system" else initializer
        return real_random(n, initializer=seed, **named)

    vars(compute)["random"] = random
