"""The Python side of the sandbox: the fork template, the kernel and the scanner."""
