"""Points the functions that one loaded library imports at others. No other library is affected."""

import ctypes
import mmap
import struct
from typing import Any

SECTION = struct.Struct("<4xI16xQQI20x")
RELOCATION = struct.Struct("<QII8x")
SYMBOL_BYTES = 24
RELOCATIONS = 4
# On x86-64 and on ARM.
JUMP_SLOTS = (7, 1026)


def redirect(path: str, replacements: dict[str, Any]) -> None:
    """The caller must keep the ctypes callbacks alive."""
    # A handle points at the loader's record, which starts with the address of the library.
    base = ctypes.c_size_t.from_address(ctypes.CDLL(path)._handle).value
    for name, offset in import_slots(path):
        if name in replacements:
            page = ctypes.c_void_p((base + offset) & -mmap.PAGESIZE)
            ctypes.CDLL(None).mprotect(page, mmap.PAGESIZE, mmap.PROT_READ | mmap.PROT_WRITE)
            address = ctypes.cast(replacements[name], ctypes.c_void_p).value
            ctypes.c_void_p.from_address(base + offset).value = address


def import_slots(path: str) -> list[tuple[str, int]]:
    """Reads a 64-bit ELF file for where it keeps the address of each function that it calls."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as elf:
        table, count = struct.unpack_from("<Q12xH", elf, 0x28)
        sections = list(SECTION.iter_unpack(elf[table : table + count * SECTION.size]))
        slots = []
        for kind, start, size, link in sections:
            if kind != RELOCATIONS:
                continue
            _, symbols, _, names_link = sections[link]
            names = sections[names_link][1]
            for offset, relocation, symbol in RELOCATION.iter_unpack(elf[start : start + size]):
                if relocation in JUMP_SLOTS:
                    name = names + struct.unpack_from("<I", elf, symbols + symbol * SYMBOL_BYTES)[0]
                    slots.append((elf[name : elf.find(b"\0", name)].decode(), offset))
        return slots
