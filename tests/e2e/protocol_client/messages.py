"""Reliable messages, and the chunks that carry them."""

from collections import deque, namedtuple

from .notation import Reader, pack
from .records import Record, record

BRIEFING, SUBSCRIPTIONS = 1, 2
CHUNK_SIZE = 1000
WRAP = 1 << 16

Briefing = namedtuple("Briefing", "player callsign voice_enabled muted nets")
Net = namedtuple("Net", "id name kind default can_transmit positional range radio_effect gain "
                        "band_low band_high drive hiss signal_fade")


def subscriptions():
    """Voice on, no net off and nobody blocked."""
    return pack("B?HH", SUBSCRIPTIONS, True, 0, 0)


def read_briefing(body):
    return Briefing(body.string(), body.string(), *body.numbers("??"), body.list(_read_net))


def _read_net(body):
    return Net(body.string(), body.string(), *body.numbers("B???f?fffff?"))


class Outbox:
    """Keeps one chunk in flight, though eight are allowed."""

    def __init__(self):
        self._number = 0
        self._waiting = deque()

    def add(self, message):
        for start in range(0, len(message), CHUNK_SIZE):
            end = start + CHUNK_SIZE
            self._waiting.append(pack("?", end >= len(message)) + message[start:end])

    def unacknowledged(self):
        return record(Record.CHUNK, pack("H", self._number) + self._waiting[0]) if self._waiting else None

    def acknowledge(self, wanted):
        if wanted == (self._number + 1) % WRAP:
            self._waiting.popleft()
            self._number = wanted


class Inbox:
    def __init__(self):
        self._wanted = 0
        self._partial = b""

    def add(self, chunk):
        """A Reader of the message that this chunk completes, if any."""
        number, last = chunk.numbers("H?")
        if number != self._wanted:
            return None
        self._wanted = (number + 1) % WRAP
        self._partial += chunk.rest
        if not last:
            return None
        message, self._partial = self._partial, b""
        return Reader(message)

    def ack(self):
        return record(Record.ACK, pack("H", self._wanted))
