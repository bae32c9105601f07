"""Keeps a spreadsheet from running the text in a CSV file, whatever wrote the file.

CSV has no types, so such text gets a leading apostrophe. Every other byte stays as it is.
"""

import bz2
import codecs
import copy
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

from bx import _formulas
from bx._errors import Error

# Text that is named .xls opens in Excel too.
SUFFIXES = (".csv", ".tsv", ".tab", ".xls")
WORKBOOK_OR_PAGE = re.compile(rb"\xd0\xcf\x11\xe0|PK\x03\x04|(?:\xef\xbb\xbf)?\s*<")
COMPRESSIONS: dict[str, tuple[Callable[..., Any], Callable[[bytes], bytes]]] = {
    "gz": (gzip.open, partial(gzip.compress, compresslevel=6, mtime=0)),
    "bz2": (bz2.open, bz2.compress),
    "xz": (lzma.open, partial(lzma.compress, preset=1)),
}
MAX_UNPACKED_BYTES = 64_000_000
SAMPLE_CHARS = 65_536
# On a tie the first wins, since a decimal comma is commoner than a semicolon in every line.
SEPARATORS = "\t;,|"

QUOTED = r'"[^"]*(?:""[^"]*)*"'
SIGN = "[=+\\-@＝＋－＠]"
FORMULA = re.compile(rf"\s*{SIGN}")
# A signed amount, or the dash that stands for none. A telephone number would lose its plus.
NUMBER = re.compile(
    r"\s*(?:-+|-inf(?:inity)?|(?!\+\d{7,}\Z)[+-][$€£¥]?[\d.,]+(?:(?<=\d)e[+-]?\d+)?\s?[%$€£¥]?"
    r"|-\d{1,3}(?:[ '\xa0\u202f]\d{3})+(?:[.,]\d+)?)\s*",
    re.IGNORECASE,
)


def disarm(name: str, content: bytes) -> bytes:
    """Also looks into a zip or a compressed file. Any other file is returned as it is."""
    name = name.lower()
    if name.endswith(SUFFIXES):
        is_text = not (name.endswith(".xls") and WORKBOOK_OR_PAGE.match(content))
        return disarm_table(content) if is_text else content
    stem, _, suffix = name.rpartition(".")
    try:
        if suffix in COMPRESSIONS and stem.endswith(SUFFIXES):
            return disarm_compressed(name, content)
        if name.endswith(".zip") and zipfile.is_zipfile(io.BytesIO(content)):
            return disarm_archive(name, content)
    except (
        OSError,
        EOFError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
    ) as error:
        problem = f"{name} cannot be unpacked to check its tables for formulas: {error}"
        raise Error("invalid_arguments", problem) from None
    return content


def disarm_archive(name: str, content: bytes) -> bytes:
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = archive.infolist()
    tables = [member for member in members if member.filename.lower().endswith(SUFFIXES)]
    if tables and sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise too_large(name)
    if all(disarm(member.filename, table := archive.read(member)) == table for member in tables):
        return content
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as inert:
        for member in members:
            data = archive.read(member)
            inert.writestr(
                copy.copy(member), disarm(member.filename, data) if member in tables else data
            )
    return packed.getvalue()


def disarm_compressed(name: str, content: bytes) -> bytes:
    stem, _, suffix = name.rpartition(".")
    open_file, compress = COMPRESSIONS[suffix]
    with open_file(io.BytesIO(content)) as file:
        table = file.read(MAX_UNPACKED_BYTES + 1)
    if len(table) > MAX_UNPACKED_BYTES:
        raise too_large(name)
    inert = disarm(stem, table)
    return content if inert == table else compress(inert)


def too_large(name: str) -> Error:
    limit = f"{MAX_UNPACKED_BYTES // 10**6} MB, which is too much to check for formulas"
    return Error("too_large", f"{name} unpacks to over {limit}.")


def disarm_table(content: bytes) -> bytes:
    encoding, errors = codec_of(content)
    text = content.decode(encoding, errors)
    body = text.removeprefix("\ufeff")
    mark = text[: len(text) - len(body)]
    return (mark + disarm_text(body)).encode(encoding, errors)


def codec_of(content: bytes) -> tuple[str, str]:
    """Separators, quotes and signs are ASCII in all other encodings, whose bytes pass through."""
    if len(content) % 2 == 0:
        if content.startswith(codecs.BOM_UTF16_LE) or content[1:2] == b"\0":
            return "utf-16-le", "surrogatepass"
        if content.startswith((codecs.BOM_UTF16_BE, b"\0")):
            return "utf-16-be", "surrogatepass"
    return "utf-8", "surrogateescape"


def disarm_text(text: str) -> str:
    separator = separator_of(text)
    # Most files have signs only inside words and before plain numbers, which is quick to see.
    plain_number = rf"(?<=[{separator}\n]-)[\d.]+(?:e-\d+)?[{separator}\r\n]"
    if not re.search(rf"{SIGN}(?<!\w.)(?!{plain_number})", text):
        return text
    others = ",;\t".replace(separator, "")
    # A spreadsheet splits at its own country's separator, which may not be the file's.
    after_other = re.compile(rf'([{others}]"*)(?==|[+\-@][^{others}(|\r\n]*[^\s{others}][(|])')
    inside = rf"[^{separator}\r\n]"
    blank = rf"[^\S{separator}\r\n]"
    field = re.compile(rf"(?<!{inside})(?:({QUOTED})|(?={blank}*{SIGN}))({inside}*)")

    def disarm_field(match: re.Match[str]) -> str:
        quoted, bare = match.groups("")
        value = quoted[1:-1].replace('""', '"') + bare
        if not FORMULA.match(value) or NUMBER.fullmatch(value) or value in _formulas.awaited:
            return match[0]
        return f"{quoted[:1]}'{quoted[1:]}{bare}"

    return after_other.sub(r"\1'", field.sub(disarm_field, text))


def separator_of(text: str) -> str:
    lines = re.sub(QUOTED, "", text[:SAMPLE_CHARS]).strip("\r\n").split("\n")
    counts = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
    in_heading = [mark for mark in SEPARATORS if mark in lines[0]]
    commonest = max(SEPARATORS, key=lambda mark: (counts[mark], mark in in_heading))
    return commonest if in_heading or counts[commonest] >= len(lines) / 2 else ","
