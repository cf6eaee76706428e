from enum import IntEnum

from .notation import Reader, pack, sized


class Record(IntEnum):
    CHUNK = 0x01
    ACK = 0x02
    CLOSE = 0x03
    VOICE = 0x10
    SILENCE = 0x11
    OVER = 0x12
    PING = 0x13
    WHO = 0x14
    SPEAKER = 0x20
    QUIET = 0x21
    END = 0x22
    STANDING = 0x24
    PONG = 0x25
    FRAME = 0x80


def record(kind, body):
    return pack("B", kind) + sized(body)


def split(records):
    """Yields each record's type and a Reader of its body. A frame's is given as handle, sequence, payload."""
    reader = Reader(records)
    while reader.rest:
        if reader.rest[0] & Record.FRAME:
            bits = int.from_bytes(reader.take(3), "big")
            length, handle = bits >> 13 & 0x1FF, bits & 0x1FFF
            yield Record.FRAME, Reader(pack("H", handle) + reader.take(2 + length))
        else:
            yield reader.number("B"), Reader(reader.sized())


def net_number(net_id):
    """32-bit FNV-1a."""
    value = 0x811C9DC5
    for byte in net_id.encode():
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return value
