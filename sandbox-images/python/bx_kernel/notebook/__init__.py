"""What code written for Jupyter expects to find."""
