"""Runs the command in its arguments on a pseudo-terminal, and types standard input into it."""

import os
import pty
import sys

sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))
