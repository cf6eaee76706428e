"""Uplink and downlink packets. SEAL is what a Noise cipher state does, given the counter as its nonce."""

from dissononce.exceptions.decrypt import DecryptFailedException

from .notation import pack

UPLINK, DOWNLINK = 4, 5
SPAN = 1 << 24
WINDOW = 256


class Sealing:
    def __init__(self, connection, uplink, downlink):
        self._connection = connection
        self._uplink, self._downlink = uplink, downlink
        self._sent = 0
        self._highest = -1
        self._accepted = set()

    def seal(self, records):
        header = pack("BI", UPLINK, self._connection) + (self._sent % SPAN).to_bytes(3, "big")
        self._sent += 1
        return header + self._uplink.encrypt_with_ad(b"", records)

    def open(self, datagram):
        """The records of a downlink packet; none if it is to be dropped."""
        if len(datagram) < 4 or datagram[0] != DOWNLINK:
            return b""
        least = max(0, self._highest + 1 - SPAN // 2)
        counter = least + (int.from_bytes(datagram[1:4], "big") - least) % SPAN
        if counter in self._accepted or counter < self._highest - WINDOW:
            return b""
        self._downlink.set_nonce(counter)
        try:
            age_and_records = self._downlink.decrypt_with_ad(b"", datagram[4:])
        except DecryptFailedException:
            return b""
        self._highest = max(self._highest, counter)
        self._accepted = {each for each in self._accepted | {counter} if each >= self._highest - WINDOW}
        return age_and_records[1:]
