"""Makes `from bx.erp import get_orders` work, as a reader of `bx.erp.get_orders` expects."""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from bx._operations import Connector


class ConnectorImporter(MetaPathFinder, Loader):
    def find_spec(
        self, name: str, _path: Sequence[str] | None, _target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, member = name.partition(".")
        if package == "bx" and isinstance(getattr(sys.modules["bx"], member, None), Connector):
            return ModuleSpec(name, self) if member.isidentifier() else None
        return None

    def exec_module(self, module: ModuleType) -> None:
        # An import gives whatever its loader leaves here, and so the same object as `bx.erp`.
        connector = getattr(sys.modules["bx"], module.__name__.removeprefix("bx."))
        sys.modules[module.__name__] = connector
