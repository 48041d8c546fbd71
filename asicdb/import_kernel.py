#!/usr/bin/env python3
"""Rewrites asicdb/imported/ from a Linux source tree. docs/chips.md describes the files."""
from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
AMD = "drivers/gpu/drm/amd"
INDEXED = -1  # In place of a segment, for a register behind an index and data pair.
RADEON_DRIVERS = ("si", "cik")  # The generations that both drivers have.
IP_SPELLINGS = {"GC": "GC", "SDMA0": "SDMA0", "SDMA1": "SDMA1", "MMHUB": "MMHUB", "OSSSYS": "OSSSYS",
                "NBIO": "NBIF", "NBIF0": "NBIF", "UVD": "UVD", "UVD0": "UVD", "VCN": "UVD", "VCN0": "UVD"}


class UnknownFormat(Exception):
    """A file of the kernel is not written as this script expects."""


@dataclass(frozen=True)
class Register:
    segment: int
    offset: int
    fields: str


def require(found: object, what: str, path: Path) -> None:
    """A pattern that has stopped matching must not pass for a table with nothing in it."""
    if not found:
        raise UnknownFormat(f"{path}: found no {what}")


def defines(path: Path) -> dict[str, int]:
    """The macros of a header that are plain numbers."""
    pattern = r"^#\s*define\s+(\w+)\s+(0[xX][0-9a-fA-F]+|\d+)[uUlL]*\s*(?:/[/*].*)?$"
    return {name: int(text, 16 if text[:2].lower() == "0x" else 10)
            for name, text in re.findall(pattern, path.read_text(errors="replace"), re.M)}


def field_text(name: str, mask: int) -> str:
    low, high = (mask & -mask).bit_length() - 1, mask.bit_length() - 1
    if mask != (2 << high) - (1 << low):
        return f"{name}:{mask:#x}"
    return f"{name}:{low}" if low == high else f"{name}:{low}-{high}"


def read_fields(path: Path) -> dict[str, str]:
    masks: dict[str, list[tuple[int, str]]] = {}
    for macro, mask in defines(path).items():
        match = re.fullmatch(r"(\w+?)__(\w+)_MASK", macro)
        if match and 0 < mask < 1 << 32:
            masks.setdefault(match[1], []).append((mask, match[2]))
    return {register: " ".join(field_text(name, mask) for mask, name in sorted(fields, key=lambda f: f[0] & -f[0]))
            for register, fields in masks.items()}


def read_source(folder: Path, source: Mapping[str, Any], filters: Mapping[str, str]) -> dict[str, Register]:
    stem = folder / source["header"]
    old_style = Path(f"{stem}_d.h")
    offsets, masks = old_style if old_style.exists() else Path(f"{stem}_offset.h"), Path(f"{stem}_sh_mask.h")
    macros, fields = defines(offsets), read_fields(masks)
    keep = re.compile(filters[source["keep"]] if "keep" in source else "")
    pattern, replacement = source.get("rename", ("^", ""))
    registers = {}
    for macro, offset in macros.items():
        match = re.fullmatch(r"(mm|reg|ix)(\w+)", macro)
        if not match or macro.endswith("_BASE_IDX") or not keep.search(match[2]):
            continue
        name, indexed = re.sub(pattern, replacement, match[2]), match[1] == "ix"
        if indexed and ("keep" in source or name in registers):
            continue
        segment = INDEXED if indexed else macros.get(macro + "_BASE_IDX", 0)
        registers[name] = Register(segment, offset, fields.get(match[2], ""))
    require(registers, "registers", offsets)
    require(fields, "fields", masks)
    return registers


def read_set(folder: Path, recipe: Mapping[str, Any], filters: Mapping[str, str]) -> dict[str, Register]:
    registers = {name: Register(*entry) for name, entry in recipe.get("extra", {}).items()}
    for source in recipe["sources"]:
        for name, register in read_source(folder, source, filters).items():
            if register.fields or name not in registers:
                registers[name] = register
    return dict(sorted(registers.items()))


def difference(registers: Mapping[str, Register], parent: Mapping[str, Register]) -> dict[str, Any]:
    """What turns the parent into this set. A list of fields is written once; later users name the first."""
    entries: dict[str, Any] = {name: None for name in parent if name not in registers}
    first_with: dict[str, str] = {}
    for name, register in registers.items():
        old, like = parent.get(name), first_with.setdefault(register.fields, name)
        if old == register:
            continue
        entries[name] = [register.segment, register.offset]
        if not old or old.fields != register.fields:
            entries[name].append("=" + like if like != name and len(like) < len(register.fields) else register.fields)
    return dict(sorted(entries.items()))


def read_bases(kernel: Path) -> dict[str, dict[str, list[int]]]:
    tables: dict[str, dict[str, list[int]]] = {}
    for path in sorted((kernel / AMD / "include").glob("*_ip_offset.h")):
        macros, table = defines(path), tables.setdefault(path.name.removesuffix("_ip_offset.h"), {})
        for spelling, ip in IP_SPELLINGS.items():
            bases = [base for macro, base in macros.items() if macro.startswith(f"{spelling}_BASE__INST0_SEG")]
            while bases and not bases[-1]:
                bases.pop()
            if bases:
                table[ip] = bases
        require("GC" in table, "bases of the graphics block", path)
    require(tables, "*_ip_offset.h", kernel / AMD / "include")
    return tables


def read_pci_ids(kernel: Path) -> dict[str, str]:
    ids: dict[str, set[str]] = {}
    amdgpu, radeon = kernel / AMD / "amdgpu/amdgpu_drv.c", kernel / "include/drm/drm_pciids.h"
    for path in (amdgpu, radeon):
        rows = re.findall(r"\{\s*(?:PCI_DEVICE\()?0x1002,\s*0x(\w{4})\b[^}]*?CHIP_(\w+)", path.read_text())
        require(rows, "PCI ids", path)
        for device, chip in rows:
            if path == amdgpu or chip.lower() in ids:  # Chips that only radeon drives are older than gfx6.
                ids.setdefault(chip.lower(), set()).add(device.lower())
    return {chip: " ".join(sorted(devices)) for chip, devices in sorted(ids.items())}


def listed_names(entries: list[str]) -> str:
    """Register names from entries such as `mmCP_STAT, true` or `DMA_STATUS_REG + DMA1_REGISTER_OFFSET`."""
    names = []
    for entry in entries:
        engine = re.search(r"DMA(\d)_REGISTER_OFFSET", entry)
        word = re.findall(r"\w+", re.sub(r",\s*(true|false)", "", entry))[-1]
        names.append(f"SDMA{engine[1]}_STATUS_REG" if engine else re.sub("^(mm|reg)", "", word))
    return " ".join(names)


def entries_between(path: Path, start: str, end: str, pattern: str) -> list[str]:
    entries = re.findall(pattern, path.read_text().partition(start)[2].partition(end)[0])
    require(entries, "list of allowed registers", path)
    return entries


def read_ioctl_lists(kernel: Path) -> dict[str, dict[str, str]]:
    lists = {}
    for driver in json.loads((HERE / "packets.json").read_text())["drivers"]:
        amdgpu, radeon = kernel / AMD / f"amdgpu/{driver}.c", kernel / f"drivers/gpu/drm/radeon/{driver}.c"
        table = entries_between(amdgpu, "_allowed_read_registers[] = {", "};", r"\{([^}]*)\}")
        lists[driver] = {"amdgpu": listed_names(table)}
        if driver in RADEON_DRIVERS:
            cases = entries_between(radeon, f"int {driver}_get_allowed_info_register(", "\n}", r"case (.*):")
            lists[driver]["radeon"] = listed_names(cases)
    # radeon's sid.h has it at another offset than oss_1_0_d.h, so asking for ours would be refused.
    lists["si"]["radeon"] = lists["si"]["radeon"].replace(" SRBM_STATUS2", "")
    return lists


def packet_row(mask: int, value: int, words: int, labels: str, count_word: int = 0, count_mask: int = 0) -> list[Any]:
    return [hex(mask), hex(value), words, count_word, hex(count_mask), labels]


def read_pm4(headers: list[Path], labels: Mapping[str, str]) -> dict[str, list[Any]]:
    """Of several names for an opcode, the first."""
    names: dict[int, str] = {}
    for header in headers:
        opcodes = re.findall(r"^#define\s+PACKET3_(\w+)\s+0x(\w\w)\b", header.read_text(), re.M)
        require(opcodes, "PM4 packets", header)
        for name, opcode in opcodes:
            if name not in names.values():
                names.setdefault(int(opcode, 16), name)
    return {f"pm4:{name}": packet_row(0xc000ff00, 0xc0000000 | opcode << 8, 2, labels.get(name, ""), 0, 0x3fff0000)
            for opcode, name in sorted(names.items())}


def dma_rows(name: str, value: int, words: list[str], macros: Mapping[str, int], bias: int) -> dict[str, list[Any]]:
    """`words` are the labels after the header. The header file lists the longest form of each packet."""
    mask, key = 0xffff | value, f"dma:{name}"
    if name == "NOP":
        return {key: packet_row(mask, value, 1, "", 0, 0x3fff0000)}
    if name.startswith("WRITE_") and words[-1] == "DATA0":
        count_mask = macros[f"SDMA_PKT_{name}_{words[-2]}_count_mask"]
        count_mask <<= macros[f"SDMA_PKT_{name}_{words[-2]}_count_shift"]
        return {key: packet_row(mask, value, len(words) + bias, " ".join(words[:-1]), len(words) - 1, count_mask)}
    plain = [word for word in words if not word.startswith("META_")]
    rows = {key: packet_row(mask, value, 1 + len(plain), " ".join(plain))}
    if plain != words:
        dcc = 1 << macros[f"SDMA_PKT_{name}_HEADER_dcc_shift"]
        rows[key + "/dcc"] = packet_row(mask | dcc, value | dcc, 1 + len(words), " ".join(words))
    return rows


def word_labels(section: str) -> list[str]:
    """Of the words after the header. The header file leaves out words that have no fields."""
    labels = {int(word): label for label, word in re.findall(r"define for (\w+) word.*?_offset (\d+)", section, re.S)}
    return [labels.get(word, f"DW_{word}") for word in range(1, max(labels) + 1)]


def read_dma(header: Path, opcodes: Mapping[str, str], bias: int) -> dict[str, list[Any]]:
    macros, rows = defines(header), {}
    macros.setdefault("SDMA_OP_PTEPDE", macros.get("SDMA_OP_GEN_PTEPDE", 0))
    for section in header.read_text().split("** Definitions for SDMA_PKT_")[1:]:
        name = section.split()[0]
        if name not in opcodes:
            continue
        opcode, *rest = opcodes[name].split()
        value = macros[f"SDMA_OP_{opcode}"] | (macros[f"SDMA_SUBOP_{rest[0]}"] << 8 if rest else 0)
        for flag in rest[1:]:
            value |= 1 << macros[f"SDMA_PKT_{name}_HEADER_{flag}_shift"]
        rows.update(dma_rows(name, value, word_labels(section), macros, bias))
    require(rows, "DMA packets", header)
    return rows


def read_packets(folder: Path) -> dict[str, Mapping[str, Any]]:
    recipes = json.loads((HERE / "packets.json").read_text())
    tables: dict[str, Mapping[str, Any]] = {}
    for driver, recipe in recipes["drivers"].items():
        rows = read_pm4([folder / header for header in recipe["pm4"]], recipes["pm4_words"])
        if "dma" in recipe:
            rows |= read_dma(folder / recipe["dma"], recipes["dma_opcodes"], recipe["count_bias"])
        for name in recipe["more"]:
            rows |= recipes["more"][name]["rows"]
        tables[f"packets/{driver}"] = rows
    return tables


def write(path: Path, origin: str, entries: Mapping[str, Any]) -> None:
    """One entry a line, so that a later import gives a readable diff."""
    lines = ",\n".join(f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in entries.items())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'{{"generated":"{origin}","entries":{{\n{lines}\n}}}}\n')


def import_tree(kernel: Path, out: Path) -> None:
    version = re.findall(r"^(?:VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)", (kernel / "Makefile").read_text(), re.M)
    origin = f"by import_kernel.py from Linux {'.'.join(version)}"
    recipes = json.loads((HERE / "sets.json").read_text())
    headers = kernel / AMD / "include/asic_reg"
    # Everything is read before anything is written, so that a failure changes nothing.
    sets = {name: read_set(headers, recipe, recipes["filters"]) for name, recipe in recipes["sets"].items()}
    tables: dict[str, Mapping[str, Any]] = {
        "bases": read_bases(kernel), "pci_ids": read_pci_ids(kernel), "ioctl_lists": read_ioctl_lists(kernel)}
    tables |= read_packets(kernel / AMD / "amdgpu")
    for name, table in tables.items():
        write(out / f"{name}.json", origin, table)
    for name, recipe in recipes["sets"].items():
        parent = sets[recipe["parent"]] if "parent" in recipe else {}
        write(out / re.split(r"[_\d]", name)[0] / f"{name}.json", origin, difference(sets[name], parent))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel", type=Path, help="the top folder of a Linux source tree")
    parser.add_argument("-o", "--output", type=Path, default=HERE / "imported", help="the folder to write")
    arguments = parser.parse_args()
    try:
        import_tree(arguments.kernel, arguments.output)
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}: name the top folder of Linux 7.3 or later")
    except UnknownFormat as error:
        sys.exit(f"{error}: adapt import_kernel.py to this kernel's way of writing them; nothing was written")


if __name__ == "__main__":
    main()
