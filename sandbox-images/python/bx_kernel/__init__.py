"""The Python side of the sandbox: the fork template, the kernel and the scanner."""

from bx_kernel import late_arrow

# Here it comes before every module that imports pandas.
late_arrow.install()
