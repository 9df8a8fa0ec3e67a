"""forge_recording.py KIND COUNT: writes to stdout a recording that has COUNT of something.

It follows doc/formats/recording-format.md and obeys none of its limits, which shikari's own writer does.
"""
import struct
import sys
import zlib

BLOCK = 1 << 17
# The first entries that are not built in.
TEXT, FUNCTION, FRAME, STACK = 5, 3, 3, 1


def plain(*numbers):
    out = bytearray()
    for number in numbers:
        while number > 127:
            out.append(number & 127 | 128)
            number >>= 7
        out.append(number)
    return bytes(out)


def zstd(payload):
    """A frame of raw blocks, and of run-length blocks where all bytes are zero."""
    frame = [struct.pack("<IBB", 0xFD2FB528, 0, 7 << 3)]
    for at in range(0, len(payload) or 1, BLOCK):
        block = payload[at:at + BLOCK]
        is_run = block == bytes(BLOCK)
        header = len(block) << 3 | is_run << 1 | (at + BLOCK >= len(payload))
        frame += [header.to_bytes(3, "little"), block[:1] if is_run else block]
    return b"".join(frame)


def chunk(tag, *records, least_stored=0):
    payload = b"".join(records)
    stored = zstd(payload)
    if padding := max(least_stored - len(stored), 0):
        stored += struct.pack("<II", 0x184D2A50, padding - 8) + bytes(padding - 8)
    header = tag.encode() + struct.pack("<III", len(stored), len(payload), zlib.crc32(stored))
    return header + struct.pack("<I", zlib.crc32(header)) + stored


def texts(count):
    return chunk("TEXT", plain(TEXT), *(b"f%d\0" % i for i in range(count)))


def functions(count, inlines=1):
    """Each has a frame, in which it is named `inlines` times."""
    numbers = range(count)
    return (texts(count)
            + chunk("FRMS", plain(FRAME), *(plain(0, i) for i in numbers))
            + chunk("FUNC", plain(FUNCTION), *(plain(0, TEXT + i, 0, 0, 0) for i in numbers))
            + chunk("NAME", *(plain(2 if i else 2 * FRAME, inlines)
                              + plain(FUNCTION + i, 0, 0) * inlines for i in numbers)))


def sampled(calls):
    """A sample at each stack, given as its frame and the count of stacks since its caller."""
    return (chunk("STKS", plain(STACK), *(plain(back, FRAME + frame) for frame, back in calls))
            + chunk("THRD", plain(0, 0, 1, 1, TEXT, TEXT))
            + chunk("SMPL", plain(1, 0),
                    *(plain(2, STACK + i, 0, 0, 0, 1) for i in range(len(calls)))))


def named(tag, first, count, unit=b""):
    records = (plain(TEXT + i) + unit for i in range(count - first))
    return texts(count) + chunk(tag, plain(first), *records)


def code(size=0, lines=0, references=0):
    return chunk("CODE", plain(0, 0, size), b"\x90" * size, plain(lines), b"\2\0\2\0\0\2" * lines,
                 plain(references), b"\2\0" * references)


def origins(count):
    """Each number is padded to three bytes, so that a million are made in a few steps."""
    records = bytearray(b"...lost\0\1" * count)
    size = len(records) // count
    records[0::size] = (bytes(range(128, 256)) * (count // 128 + 1))[:count]
    records[1::size] = b"".join(bytes([128 | i & 127]) * 128 for i in range(count // 128 + 1))[:count]
    records[2::size] = b"".join(bytes([i]) * (1 << 14) for i in range((count >> 14) + 1))[:count]
    return chunk("FIGR", records)


KINDS = {
    "chain": lambda n: functions(n) + sampled([(i, 0) for i in range(n)]),
    "recursion": lambda n: functions(1) + sampled([(0, 0)] * n),
    "inlines": lambda n: functions(1, n) + sampled([(0, 0)]),
    "inlined-chain": lambda n: functions(1, 255) + sampled([(0, 0)] * n),
    "weights": lambda n: named("WGHT", 1, n, b"\0"),
    "details": lambda n: named("DETL", 0, n),
    "series": lambda n: named("SERS", 0, n, b"\0"),
    "notes": lambda n: texts(n) + chunk("NOTE", *(plain(TEXT + i) for i in range(n))),
    "origins": origins,
    "text": lambda n: chunk("TEXT", plain(TEXT), b"x" * n + b"\0"),
    "code": lambda n: code(size=n),
    "lines": lambda n: code(lines=n),
    "references": lambda n: code(references=n),
    "payload": lambda n: chunk("VOID", bytes(n), least_stored=1 << 20),
    "ratio": lambda n: chunk("VOID", bytes(n * BLOCK), least_stored=BLOCK),
    # As many marks as the ratio lets a chunk of 160 kB hold, in each of n chunks.
    "bomb": lambda n: chunk("MARK", bytes(120 * BLOCK), least_stored=160000) * n,
}

body = KINDS[sys.argv[1]](int(sys.argv[2]))
sys.stdout.buffer.write(b"\x89SHIKARI" + struct.pack("<I", 1) + body + chunk("DONE"))
