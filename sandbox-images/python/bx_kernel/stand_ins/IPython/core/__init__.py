"""Older code imports `IPython.core.display`."""
