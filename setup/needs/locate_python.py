"""Prints this interpreter's real path if it can make the sandbox's venv, and fails otherwise."""

import importlib.util
import os
import sys

# Debian ships ensurepip, which venv needs, in a package of its own.
usable = sys.version_info >= (3, 11) and importlib.util.find_spec("ensurepip") is not None
if not usable:
    sys.exit(1)
print(os.path.realpath(sys.executable))
