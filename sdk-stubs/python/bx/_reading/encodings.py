"""Turns a file's bytes into text."""

from bx._reading.reading import Reading

# A pound sign is also a Polish letter. On a near tie, the commonest encoding wins.
HEAD_START = {"cp1252": 1.5}


def decode(content: bytes, reading: Reading, declared: str | None = None) -> str:
    # Old systems end a file with Ctrl-Z.
    content = content.removesuffix(b"\x1a")
    encoding = reading.encoding or declared or detect(content, reading)
    try:
        return content.decode(encoding).lstrip("\ufeff").rstrip("\0")
    except LookupError:
        problem = f"there is no encoding {encoding!r}."
        raise reading.refuse(problem, code="invalid_arguments") from None
    except UnicodeDecodeError as error:
        problem = f"the bytes here are not {encoding}. The file is damaged, or needs encoding=."
        raise reading.refuse(problem, content.count(b"\n", 0, error.start) + 1) from None


def detect(content: bytes, reading: Reading) -> str:
    import chardet

    guesses = chardet.detect_all(
        content,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(content) + 1,
        prefer_superset=True,
        compat_names=False,
    )
    best = max(guesses, key=lambda one: one["confidence"] * HEAD_START.get(str(one["encoding"]), 1))
    encoding: str | None = best["encoding"]
    if encoding is None:
        raise reading.refuse("it is not a table in a known format. If it is text, pass encoding=.")
    if not (content.isascii() or encoding.startswith("utf")):
        reading.notes.append(
            f"Guessed the encoding {encoding}. Pass encoding= if text looks wrong."
        )
    return encoding
