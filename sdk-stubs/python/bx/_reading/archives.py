"""Unpacks zip and gzip files, up to a limit. Workbooks and Word files are zip files too."""

import gzip
import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from bx._reading.reading import Reading

ZIP = b"PK\x03\x04"
GZIP = b"\x1f\x8b"
MAX_UNPACKED_BYTES = 200_000_000
MAX_MEMBERS = 10_000
TOO_LARGE = f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. Export it in smaller parts."
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet")
# zipfile raises RuntimeError for a password, and for a kind of compression that it lacks.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, KeyError, ValueError)


@contextmanager
def refusing_damage(reading: Reading) -> Iterator[None]:
    try:
        yield
    except DAMAGE:
        raise reading.refuse("it is damaged, or has a password.") from None


def open_zip(content: bytes, reading: Reading) -> zipfile.ZipFile:
    """The sizes that it declares can be trusted, since zipfile reads no further."""
    with refusing_damage(reading):
        archive = zipfile.ZipFile(io.BytesIO(content))
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise reading.refuse(TOO_LARGE)
    if len(members) > MAX_MEMBERS:
        raise reading.refuse(f"it holds over {MAX_MEMBERS:,} files.")
    return archive


def unpack(archive: zipfile.ZipFile, name: str, reading: Reading) -> bytes:
    with refusing_damage(reading), archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)


def repack(archive: zipfile.ZipFile, reading: Reading) -> bytes:
    """For calamine, which rejects headers that Excel forgives, and heeds no declared size."""
    packed = io.BytesIO()
    with (
        refusing_damage(reading),
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy,
    ):
        for name in dict.fromkeys(archive.namelist()):
            with archive.open(name) as source, copy.open(name, "w") as target:
                shutil.copyfileobj(source, target)
    return packed.getvalue()


def gunzip(content: bytes, reading: Reading) -> bytes:
    with refusing_damage(reading), gzip.open(io.BytesIO(content)) as stream:
        # Seeking measures it without keeping it.
        if stream.seek(MAX_UNPACKED_BYTES + 1) > MAX_UNPACKED_BYTES:
            raise reading.refuse(TOO_LARGE)
        return gzip.decompress(content)


def files_in(archive: zipfile.ZipFile) -> list[str]:
    """Without folders, and what a Mac adds."""
    names = (member.filename for member in archive.infolist() if not member.is_dir())
    return [name for name in names if not name.rpartition("/")[2].startswith(".")]


def choose_file(names: list[str], reading: Reading) -> str:
    """Takes the file's name off `reading.sheet`, which may go on, as in `march.xlsx/Sales`."""
    for name in names:
        for spelling in (name, name.rpartition("/")[2]):
            if f"{reading.sheet}/".startswith(f"{spelling}/"):
                reading.sheet = str(reading.sheet)[len(spelling) + 1 :] or None
                return name
    if not names:
        raise reading.refuse("it is empty.")
    tables = [name for name in names if name.lower().endswith(TABLE_SUFFIXES)] or names
    if isinstance(reading.sheet, int) and len(tables) > max(reading.sheet, 1):
        name, reading.sheet = tables[reading.sheet], None
        return name
    if len(tables) > 1 or str(reading.sheet).lower().endswith(TABLE_SUFFIXES):
        problem = f"its files are {names[:50]}. Choose one with sheet=."
        raise reading.refuse(problem, code="ambiguous_file")
    if others := [name for name in names if name != tables[0]]:
        reading.notes.append(f"Read {tables[0]!r}. Pass sheet= for one of {others[:50]}.")
    return tables[0]
