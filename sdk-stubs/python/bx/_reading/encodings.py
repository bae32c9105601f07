"""Tells which encoding a text file is in, and refuses to guess where the result is nonsense."""

import codecs
import re

from bx._reading.reading import Reading

# UTF-32 comes first, since its mark starts with that of UTF-16.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
    "\ufeff".encode("gb18030"): "gb18030",
}
SAMPLE_BYTES = 200_000
NOT_ASCII = re.compile(r"[^\x00-\x7f]")
ACCENTED_RUN = re.compile(rb"[\x80-\xff]+")
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
HAN_INSIDE_A_WORD = re.compile(r"(?<=[A-Za-z]{2})[\u4e00-\u9fff](?=[A-Za-z])")


def decode(content: bytes, reading: Reading) -> str:
    encoding = reading.encoding or declared(content) or detect(content, reading)
    try:
        text = content.decode(encoding)
    except LookupError:
        problem = f"there is no encoding {encoding!r}."
        raise reading.refuse(problem, code="invalid_arguments") from None
    except UnicodeDecodeError as error:
        problem = f"the bytes here are not {encoding}. The file is damaged, or needs encoding=."
        raise reading.refuse(problem, content.count(b"\n", 0, error.start) + 1) from None
    if len(CONTROL.findall(text[:1000])) > len(text[:1000]) / 50:
        raise reading.refuse("it is not text, a workbook or a Parquet file.")
    # Old systems end a file with Ctrl-Z.
    return text.lstrip("\ufeff").rstrip("\x1a\0")


def declared(content: bytes) -> str | None:
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if content.startswith(mark):
            return encoding
    # Without its mark, UTF-16 shows in the zero halves of digits and separators.
    even, odd = content[:2000:2].count(0), content[1:2000:2].count(0)
    if abs(even - odd) > len(content[:2000]) / 20:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def detect(content: bytes, reading: Reading) -> str:
    if decodes(content, "utf-8"):
        return "utf-8"
    sample = b"\n".join(line for line in content.splitlines() if not line.isascii())[:SAMPLE_BYTES]
    if is_damaged_utf8(sample):
        return "utf-8"

    chinese = share_of_everyday_chinese(sample) if decodes(content, "gb18030") else 0
    is_western = decodes(content, "cp1252") and has_short_accented_runs(sample)
    if chinese > (0.5 if is_western else 0.25):
        return "gb18030"
    if is_western:
        return "cp1252"
    raise reading.refuse(
        "it is not in UTF-8, UTF-16, GB18030 or Windows-1252. If it is text, name its encoding, "
        'such as encoding="shift_jis" or encoding="cp1251".'
    )


def decodes(content: bytes, encoding: str) -> bool:
    try:
        content.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def is_damaged_utf8(sample: bytes) -> bool:
    characters = NOT_ASCII.findall(sample.decode(errors="replace"))
    return characters.count("\ufffd") < len(characters) / 4


def share_of_everyday_chinese(sample: bytes) -> float:
    """Western text often decodes as GB18030 too, but to rare characters, in the midst of words."""
    text = sample.decode("gb18030", errors="ignore")
    encoded = [character.encode("gb18030") for character in NOT_ASCII.findall(text)]
    everyday = sum(
        len(code) == 4 or (0xA1 <= code[0] <= 0xD7 and code[1] >= 0xA1) for code in encoded
    )
    return (everyday - len(HAN_INSIDE_A_WORD.findall(text))) / len(encoded)


def has_short_accented_runs(sample: bytes) -> bool:
    """Western languages seldom put four accents in a row. Other scripts do in every word."""
    runs = [len(run) for run in ACCENTED_RUN.findall(sample)]
    return sum(length for length in runs if length > 3) <= sum(runs) / 5
