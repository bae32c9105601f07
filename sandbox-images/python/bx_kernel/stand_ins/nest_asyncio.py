"""Jupyter needs this before `asyncio.run`. Here a loop runs only while a cell awaits."""


def apply(loop: object = None) -> None:
    pass
