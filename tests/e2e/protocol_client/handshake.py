"""Hello, answer and welcome."""

import hmac
from enum import IntEnum
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from dissononce.extras.meta.protocol.factory import NoiseProtocolFactory

from .notation import Reader, pack, string
from .sealing import Sealing

HELLO, ANSWER, WELCOME = b"\1", b"\2", b"\3"
VERSION = 1
HELLO_SIZE = 512
NOISE = NoiseProtocolFactory().get_noise_protocol("Noise_NNpsk0_25519_AESGCM_SHA256")
REASONS = ["left", "token void", "removed", "replaced", "kicked", "banned", "expired", "room closed",
           "displaced", "wrong version"]

Kind = IntEnum("Kind", "REFUSED TRY_AGAIN REDIRECT COOKIE COOKIE_AND_CONNECTED", start=0)


class Refused(Exception):
    """The relay's last word, from an answer or a close record."""

    def __init__(self, reason, message):
        self.reason = REASONS[reason] if reason < len(REASONS) else f"reason {reason}"
        self.message = message
        super().__init__(f"{self.reason}: {message}")


class Answer(NamedTuple):
    kind: int
    reason: int
    message: str
    epoch: int
    cookie: bytes
    addresses: list


class Welcome(NamedTuple):
    epoch: int
    relay: str
    sealing: Sealing


class Handshake:
    """One attempt to join, at one address."""

    def __init__(self, token, instance):
        self.cookie = bytes(16)
        self._token = token
        self._instance = instance
        self._noise = NOISE.create_handshakestate()
        self._noise.initialize(NOISE.pattern, True, b"wilco 1", psks=[token.psk])
        self._first_message = bytearray()
        self._noise.write_message(b"", self._first_message)

    def hello(self):
        token = self._token
        body = (pack("BI16s", VERSION, token.secret_id, token.session) + string(token.room)
                + pack("QQ?16s", token.issued, self._instance, False, self.cookie) + self._first_message)
        body = body.ljust(HELLO_SIZE - 17, b"\0")
        return HELLO + self._hmac(b"wilco hello" + body)[:16] + body

    def read(self, datagram):
        """An Answer, a Welcome, or None for anything else, such as the answer to an earlier hello."""
        if datagram[:1] == ANSWER:
            return self._read_answer(datagram[1:9], datagram[9:])
        if datagram[:1] == WELCOME:
            return self._read_welcome(datagram[1:])
        return None

    def _hmac(self, data):
        return hmac.digest(self._token.psk, data, "sha256")

    def _read_answer(self, number, sealed):
        key = self._hmac(b"wilco answer" + self.hello()[1:17])
        try:
            body = Reader(AESGCM(key).decrypt(bytes(4) + number, sealed, None))
        except InvalidTag:
            return None
        return Answer(*body.numbers("BB"), body.string(), *body.numbers("Q16s"), body.list(Reader.address))

    def _read_welcome(self, message):
        payload = bytearray()
        uplink, downlink = self._noise.read_message(message, payload)
        fields = Reader(payload)
        connection, epoch = fields.numbers("IQ")
        return Welcome(epoch, fields.string(), Sealing(connection, uplink, downlink))
