"""Has no thread: it reads, pings and resends only while one of its methods runs."""

import secrets
import time
from collections import defaultdict, namedtuple
from dataclasses import dataclass, field

from . import messages
from .handshake import Handshake, Kind, Refused, Welcome
from .notation import pack, string
from .records import Record, net_number, record, split
from .transport import Udp

PATIENCE = 30
RESEND = 0.2
TICK = 0.02
GRANTED = 1

Speaker = namedtuple("Speaker", "talker transmission net player callsign text")
End = namedtuple("End", "sequence cut")


@dataclass
class Stream:
    """All that came under one handle. `frames` has each (sequence, payload) as it came, repeats too."""
    speaker: Speaker = None
    frames: list = field(default_factory=list)
    quiet: set = field(default_factory=set)
    end: End = None


class Client:
    def __init__(self, token, transport=Udp):
        self.token = token
        self.answers = []
        self.link = self.welcome = self.briefing = self.round_trip = self.last_sent = None
        self.streams = defaultdict(Stream)
        self.floors = {}
        self._transport = transport
        self._instance = secrets.randbits(64)
        self._transmission = secrets.randbits(31)
        self._inbox, self._outbox = messages.Inbox(), messages.Outbox()
        self._epoch = self._ping_due = self._resend_due = 0

    def join(self):
        """Returns once briefed, or raises Refused."""
        self._dial(self.token.relays[0])
        deadline = time.monotonic() + PATIENCE
        while not self.welcome:
            if time.monotonic() > deadline:
                raise TimeoutError(f"no welcome, after {self.answers}")
            self.link.send(self._handshake.hello())
            if reply := self._handshake.read(self.link.receive(RESEND) or b""):
                self._follow(reply)
        self._outbox.add(messages.subscriptions())
        self.run_until(lambda: self.briefing)
        return self

    def send(self, records):
        self.last_sent = self.welcome.sealing.seal(records)
        self.link.send(self.last_sent)

    def key_down(self, net, text=""):
        self._transmission += 1
        return Transmission(self, self._transmission, net, text)

    def run_until(self, condition):
        """Returns the first true value of condition(). Raises Refused if the relay closes the connection."""
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"timed out waiting for {condition}")
            self.poll(TICK)
        return value

    def poll(self, timeout=0):
        """Sends what is due, and acts on one datagram if it comes in time."""
        self._send_due(time.monotonic())
        for kind, body in split(self.welcome.sealing.open(self.link.receive(timeout) or b"")):
            self._on_record(kind, body)

    def _dial(self, address):
        if self.link:
            self.link.socket.close()
        self.link = self._transport(address)
        self._handshake = Handshake(self.token, self._instance)

    def _follow(self, reply):
        if 0 < reply.epoch < self._epoch:
            return
        self._epoch = max(self._epoch, reply.epoch)
        if isinstance(reply, Welcome):
            self.welcome = reply
            return
        self.answers.append(reply)
        if reply.kind == Kind.REFUSED:
            raise Refused(reply.reason, reply.message)
        if reply.kind == Kind.REDIRECT:
            self._dial(reply.addresses[0])
        elif reply.kind in (Kind.COOKIE, Kind.COOKIE_AND_CONNECTED):
            self._handshake.cookie = reply.cookie
        else:
            time.sleep(RESEND)

    def _send_due(self, now):
        if now >= self._resend_due and (chunk := self._outbox.unacknowledged()):
            self._resend_due = now + RESEND
            self.send(chunk)
        if now >= self._ping_due:
            self._ping_due = now + 1
            self.send(record(Record.PING, pack("IHB", _stamp(), self.round_trip or 0, 0)))

    def _on_record(self, kind, body):
        match kind:
            case Record.CHUNK:
                self._on_chunk(body)
            case Record.ACK:
                self._outbox.acknowledge(body.number("H"))
            case Record.CLOSE:
                raise Refused(body.number("B"), body.string())
            case Record.PONG:
                self.round_trip = max(1, (_stamp() - body.number("I")) % (1 << 32))
            case Record.STANDING:
                transmission, floor = body.numbers("IB")
                self.floors[transmission] = floor
            case Record.SPEAKER | Record.FRAME | Record.QUIET | Record.END:
                self._on_stream(kind, body.number("H"), body)

    def _on_chunk(self, chunk):
        message = self._inbox.add(chunk)
        self.send(self._inbox.ack())
        if message and message.number("B") == messages.BRIEFING:
            self.briefing = messages.read_briefing(message)

    def _on_stream(self, kind, handle, body):
        stream = self.streams[handle]
        match kind:
            case Record.SPEAKER:
                stream.speaker = Speaker(*body.numbers("QII"), body.string(), body.string(), body.string())
            case Record.FRAME:
                stream.frames.append((body.number("H"), body.rest))
            case Record.QUIET:
                first, last = body.numbers("HH")
                stream.quiet.update(range(first, last + 1))
            case Record.END:
                stream.end = End(*body.numbers("H?"))
        if not stream.speaker:
            self.send(record(Record.WHO, pack("H", handle)))


class Transmission:
    """One key press. Each call takes a tick, and returns when the next is due."""

    def __init__(self, client, number, net, text):
        self.sequence = 0
        self._client, self._number, self._net, self._text = client, number, net_number(net), text
        self._silent_ticks = 0
        self._due = time.monotonic()

    def voice(self, payload):
        self._tick(record(Record.VOICE, self._talk() + pack("?", self._silent_ticks > 0) + payload))
        self._silent_ticks = 0
        self.sequence += 1

    def silence(self):
        first = pack("H", (self.sequence - self._silent_ticks) & 0xFFFF)
        self._silent_ticks += 1
        due = self._silent_ticks <= 3 or self._silent_ticks % 10 == 0
        self._tick(record(Record.SILENCE, self._talk() + first) if due else None)
        self.sequence += 1

    def over(self):
        for _ in range(3):
            self._tick(record(Record.OVER, self._talk()))

    def _talk(self):
        floor = self._client.floors.get(self._number, 0)
        fields = pack("IIHB?", self._number, self._net, self.sequence & 0xFFFF, floor, floor == GRANTED)
        return fields + string("" if floor else self._text)

    def _tick(self, records):
        if records:
            self._client.send(records)
        # After a stall it catches up by a few ticks only, since the relay drops long bursts.
        self._due = max(self._due + TICK, time.monotonic() - 5 * TICK)
        self._client.poll()
        while (left := self._due - time.monotonic()) > 0:
            self._client.poll(left)


def _stamp():
    return int(time.monotonic() * 1000) % (1 << 32)
