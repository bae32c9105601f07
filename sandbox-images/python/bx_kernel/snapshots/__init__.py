"""Saves a session to a stream of bytes, and brings it back in another sandbox."""
