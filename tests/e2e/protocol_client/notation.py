"""The document's types. Numbers are named by struct's letters, and are big-endian."""

import struct


def pack(layout, *values):
    return struct.pack(">" + layout, *values)


def sized(data):
    return pack("H", len(data)) + data


def string(text):
    return sized(text.encode())


class Reader:
    def __init__(self, data):
        self.rest = bytes(data)

    def take(self, size):
        if size > len(self.rest):
            raise ValueError(f"wanted {size} bytes, but {len(self.rest)} are left")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def numbers(self, layout):
        return struct.unpack(">" + layout, self.take(struct.calcsize(">" + layout)))

    def number(self, letter):
        return self.numbers(letter)[0]

    def sized(self):
        return self.take(self.number("H"))

    def string(self):
        return self.sized().decode()

    def address(self):
        return self.string(), self.number("H")

    def list(self, read_item):
        return [read_item(self) for _ in range(self.number("H"))]
