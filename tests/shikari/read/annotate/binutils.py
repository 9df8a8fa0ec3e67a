"""binutils.py TOOL_PREFIX BINARY: compares shikari's view of a binary with binutils'."""

import csv
import io
import os
import re
import subprocess
import sys
from collections import Counter

PREFIX, BINARY = sys.argv[1:]


def run(*command: str, given: str = "") -> str:
    return subprocess.run(command, input=given, text=True, check=True, stdout=-1).stdout


def plain(name: str) -> str:
    """A function's name without the suffix of a compiler's copy."""
    return name.split(".")[0]


def read_instructions() -> dict[int, str]:
    """objdump's text for each instruction of the functions that have a size."""
    listing = run(PREFIX + "objdump", "-d", "--no-show-raw-insn", BINARY)
    symbols = re.findall(r"(?m)^(\w+) (\w+) [tT] ", run(PREFIX + "nm", "-S", BINARY))
    ranges = [range(int(start, 16), int(start, 16) + int(size, 16)) for start, size in symbols]
    rows = ((int(at, 16), text) for at, text in re.findall(r"(?m)^ +(\w+):\t(.*)", listing))
    return {at: text for at, text in rows if any(at in each for each in ranges)}


def read_frames(addresses: str) -> dict[int, list[tuple[str, str, int]]]:
    """addr2line's function, file name and line at each level, innermost first."""
    frames = {}
    text = run(PREFIX + "addr2line", "-afie", BINARY, given=addresses)
    for block in re.split(r"(?m)^0x", text)[1:]:
        address, _, rest = block.partition("\n")
        frames[int(address, 16)] = [
            (plain(function), os.path.basename(file), int(line) if line != "?" else 0)
            for function, file, line in re.findall(r"(?m)^(.*)\n(.*):(\d+|\?)", rest)
        ]
    return frames


def table(*command: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(run("shikari", *command, "--format", "csv"))))


def check_listing(instructions: dict[int, str], frames: dict) -> None:
    rows = table("annotate", "--charge-inlined", "--mode", "assembly", "*")
    assert sorted(int(row["address"], 16) for row in rows) == sorted(instructions), "boundaries"
    for row in rows:
        address = int(row["address"], 16)
        assert row["self"] == "1", row
        assert int(row["line"] or 0) == frames[address][-1][2], (row, frames[address])
        branch = re.search(r"\b([0-9a-f]+) <([^>]*)>$", instructions[address].split("//")[0].strip())
        if row["target"]:
            assert branch and row["target"] == "0x" + branch[1], (row, instructions[address])
        elif branch and re.match(r"(call|bl)\s", instructions[address]):
            assert row["text"].split()[-1] == plain(branch[2]), (row, instructions[address])


def check_frames(frames: dict) -> None:
    known = [levels for levels in frames.values() if levels[0][2]]
    ours = Counter()
    for row in table("report", "--view", "flat", "--by", "line"):
        if int(row["line"] or 0):
            ours[row["function"], os.path.basename(row["file"]), int(row["line"])] += int(row["self"])
    theirs = Counter(levels[0] for levels in known)
    assert +ours == theirs, (ours - theirs, theirs - ours)
    stacks = Counter(";".join(level[0] for level in reversed(levels)) for levels in known)
    folded = run("shikari", "export", "--format", "folded").splitlines()
    assert not stacks - Counter({line.split()[0]: int(line.split()[1]) for line in folded})
    assert any(len(levels) > 1 for levels in known), "nothing was inlined"


def main() -> None:
    instructions = read_instructions()
    assert len(instructions) > 300
    addresses = "".join(f"{address:x}\n" for address in instructions)
    run("sample_addresses", BINARY, "shikari.data", given=addresses)
    frames = read_frames(addresses)
    check_listing(instructions, frames)
    check_frames(frames)
    print(f"{PREFIX}: {len(instructions)} instructions agree")


main()
