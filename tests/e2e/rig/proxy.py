import selectors
import socket
import threading

from .process import free_port


class Proxy:
    """Forwards one loopback port to another. While `tcp` or `udp` is false, that traffic silently stops."""

    def __init__(self, target_port, tcp=True, udp=True):
        self.target = ("127.0.0.1", target_port)
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.tcp, self.udp = tcp, udp
        self._selector = selectors.DefaultSelector()
        self._upstreams = {}
        self._running = True
        self._front = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._front.bind(("127.0.0.1", self.port))
        self._watch(self._front, self._datagram_in)
        self._watch(socket.create_server(("127.0.0.1", self.port)), self._accept)
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._running = False
        self._thread.join()
        for key in list(self._selector.get_map().values()):
            key.fileobj.close()

    def _watch(self, source, handler):
        self._selector.register(source, selectors.EVENT_READ, handler)

    def _run(self):
        while self._running:
            for key, _ in self._selector.select(0.05):
                try:
                    key.data(key.fileobj)
                except OSError:
                    pass

    def _accept(self, listener):
        near = listener.accept()[0]
        far = socket.create_connection(self.target)
        for source, sink in ((near, far), (far, near)):
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._watch(source, lambda source, sink=sink: self._copy(source, sink))

    def _copy(self, source, sink):
        try:
            data = source.recv(65536)
        except OSError:
            data = b""
        if not data:
            self._selector.unregister(source)
            source.close()
        if self.tcp:
            sink.sendall(data) if data else sink.shutdown(socket.SHUT_WR)

    def _datagram_in(self, front):
        data, client = front.recvfrom(2048)
        if client not in self._upstreams:
            self._upstreams[client] = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
            self._upstreams[client].connect(self.target)
            self._watch(self._upstreams[client], lambda upstream: self._datagram_out(upstream, client))
        if self.udp:
            self._upstreams[client].send(data)

    def _datagram_out(self, upstream, client):
        data = upstream.recv(2048)
        if self.udp:
            self._front.sendto(data, client)
