import base64
import hashlib
from typing import NamedTuple

from .notation import Reader

PREFIX = "wilco1."


class Token(NamedTuple):
    room: str
    session: bytes
    secret_id: int
    issued: int
    psk: bytes
    relays: list

    @classmethod
    def parse(cls, text):
        text = "".join(text.split())
        if not text.startswith(PREFIX):
            raise ValueError(f"a token starts with {PREFIX}")
        data = base64.urlsafe_b64decode(text.removeprefix(PREFIX) + "==")
        if hashlib.sha256(data[:-4]).digest()[:4] != data[-4:]:
            raise ValueError("the token's checksum is wrong")
        fields = Reader(data[:-4])
        return cls(fields.string(), *fields.numbers("16sIQ32s"), fields.list(Reader.address))
