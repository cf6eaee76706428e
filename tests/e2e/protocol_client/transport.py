"""Datagrams to and from one relay. receive() gives None if none has come within the timeout."""

import select
import socket

from .notation import sized


class Udp:
    def __init__(self, address):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.connect(address)

    def send(self, datagram):
        self.socket.send(datagram)

    def receive(self, timeout):
        return self.socket.recv(65536) if select.select([self.socket], [], [], timeout)[0] else None


class Tcp:
    def __init__(self, address):
        self.socket = socket.create_connection(address)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._unread = b""

    def send(self, datagram):
        self.socket.sendall(sized(datagram))

    def receive(self, timeout):
        while len(self._unread) < (end := 2 + int.from_bytes(self._unread[:2], "big")):
            if not select.select([self.socket], [], [], timeout)[0]:
                return None
            if not (more := self.socket.recv(65536)):
                raise ConnectionError("the relay closed the TCP connection")
            self._unread += more
        datagram, self._unread = self._unread[2:end], self._unread[end:]
        return datagram
