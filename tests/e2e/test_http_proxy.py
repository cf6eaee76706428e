"""A network that lets only an HTTP proxy out. The relay is advertised where nothing listens, and the proxy
alone knows the way."""

import base64
import contextlib
import select
import socket
import socketserver
import threading

import pytest

from rig import free_port


class Tunnel(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        proxy = self.server
        request = list(iter(lambda: self.rfile.readline().decode().strip(), ""))
        proxy.requests.append(request)
        if proxy.password_line and proxy.password_line not in request:
            self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
            return
        with contextlib.suppress(OSError), socket.create_connection(proxy.relay) as relay:
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for byte in b"HTTP/1.1 200 Connection established\r\nVia: 1.1 proxy\r\n\r\n":
                self.connection.send(bytes([byte]))
            other = {self.connection: relay, relay: self.connection}
            while True:
                for source in select.select(list(other), [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    other[source].sendall(data)


@pytest.fixture
def proxy(empty_cluster):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.daemon_threads = True
        server.requests, server.password_line = [], None
        server.address = f"127.0.0.1:{server.server_address[1]}"
        server.advertised = f"127.0.0.1:{free_port()}"
        empty_cluster.start_control()
        server.relay = ("127.0.0.1", empty_cluster.start_relay("--advertise", server.advertised).port)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def start_bot(cluster, player, variables, *flags):
    return cluster.bot(cluster.admit("match", player, team="red"), *flags, launcher=["env", *variables],
                       connected=False)


def test_a_call_goes_through_it_whole(empty_cluster, proxy, speech_file):
    proxy.password_line = "Proxy-Authorization: Basic " + base64.b64encode(b"ann:p@ss:w/rd").decode()
    bob = start_bot(empty_cluster, "bob", [f"HTTPS_PROXY=ann:p@ss:w/rd@{proxy.address}"])
    bob.wait_for("connected")
    ann = start_bot(empty_cluster, "ann", [f"https_proxy=http://ann:p%40ss%3Aw%2Frd@{proxy.address}/",
                                           "no_proxy=example.test, .internal"], "--say", speech_file)
    bob.wait_for("transmission_end")
    assert bob.finish()["frames_received"] == ann.stats()["frames_sent"] > 100
    assert {request[0].rsplit(" ", 1)[0] for request in proxy.requests} == {f"CONNECT {proxy.advertised}"}


def test_a_join_that_fails_names_the_cause_and_no_password(empty_cluster, proxy):
    proxy.password_line = "Proxy-Authorization: Basic cmlnaHQ="
    bots = {
        "407 Proxy Authentication Required": [f"https_proxy=http://ann:hunter2@{proxy.address}"],
        "no answer from the proxy": [f"https_proxy=http://ann:hunter2@127.0.0.1:{free_port()}"],
        "https_proxy must be": [f"https_proxy=socks5://ann:hunter2@{proxy.address}"],
        f"from {proxy.advertised}\n": [f"https_proxy={proxy.address}", "no_proxy=localhost,127.0.0.1"],
    }
    started = [(cause, start_bot(empty_cluster, f"p{i}", bots[cause])) for i, cause in enumerate(bots)]
    for cause, bot in started:
        assert bot.wait() == 1
        assert cause in bot.log and "hunter2" not in bot.log
