"""Stations as they are published. tests/unit/stations has a real Icecast."""

import contextlib
import functools
import io
import re
import socketserver
import threading

import numpy
import pytest
import soundfile

from libwilco import RATE, STATION_PLAYING, STATION_RETRYING, Client
from rig.namespaces import NEAR, private_network

HZ = 700
SECONDS = 20


@functools.cache
def programme():
    times = numpy.arange(SECONDS * 16000) / 16000
    data = io.BytesIO()
    soundfile.write(data, 0.3 * numpy.sin(2 * numpy.pi * HZ * times), 16000, format="MP3")
    return data.getvalue()


def page(body, kind="text/plain", status="200 OK"):
    return f"HTTP/1.0 {status}\r\nContent-Type: {kind}\r\n\r\n{body}".encode()


class Live(str):
    """A header, and then the programme at twice its pace."""


ICECAST = Live("HTTP/1.0 200 OK\r\nContent-Type: audio/mpeg\r\n\r\n")


class Answer(socketserver.StreamRequestHandler):
    def handle(self):
        target = self.rfile.readline().decode().split()[1]
        while self.rfile.readline().strip():
            pass
        site = self.server
        site.requests.append(target)
        answer = site.pages.get(target, site.pages.get(target.split("?")[0] + "?*", site.otherwise))
        with contextlib.suppress(OSError):
            if isinstance(answer, Live):
                self.wfile.write(answer.encode())
                part = len(programme()) // (10 * SECONDS)
                for at in range(0, len(programme()), part):
                    self.wfile.write(programme()[at:at + part])
                    site.closing.wait(0.05)
            elif answer is None:
                site.closing.wait()
            else:
                self.wfile.write(answer)


@contextlib.contextmanager
def serve(host="127.0.0.1"):
    """A key of `pages` is a request's whole target, or PATH?* for any query or none. None never answers."""
    with socketserver.ThreadingTCPServer((host, 0), Answer) as site:
        site.pages, site.requests, site.closing = {}, [], threading.Event()
        site.otherwise = page("no", status="403 Forbidden")
        site.url = "http://{}:{}".format(*site.server_address)
        threading.Thread(target=site.serve_forever, args=[0.02]).start()
        try:
            yield site
        finally:
            site.closing.set()
            site.shutdown()


@pytest.fixture
def site():
    with serve() as made:
        yield made


@contextlib.contextmanager
def tuned_in(libwilco, url):
    with Client(libwilco) as client:
        station = libwilco.make("station_open", url)
        client.call("play_source", station, None, None)
        yield client, lambda: libwilco.fields("station_get_status", station, "state", "error")
        libwilco.c.wilco_source_destroy(station)


def expect_to_play(libwilco, url):
    tone = numpy.exp(2j * numpy.pi * HZ * numpy.arange(RATE // 10) / RATE) * 2 / (RATE // 10)
    with tuned_in(libwilco, url) as (client, status):
        client.run_until(lambda heard: abs((heard[-len(tone):] * tone).sum()) > 0.1, timeout=10)
        assert status() == [STATION_PLAYING, ""]


def why_not(libwilco, url):
    with tuned_in(libwilco, url) as (client, status):
        client.run_until(lambda _: status()[0] == STATION_RETRYING, timeout=8)
        return status()[1]


@pytest.mark.parametrize("header", [
    "ICY 200 OK\r\nicy-name: Tower FM\r\ncontent-type: audio/mpeg\r\n\r\n",
    "ICY 200 OK\r\nicy-notice1:<BR>This stream requires Winamp<BR>\r\n\r\n",
], ids=["typed", "untyped"])
def test_shoutcast_plays(libwilco, site, header):
    site.pages["/;?*"] = Live(header)
    expect_to_play(libwilco, site.url + "/;")


@pytest.mark.parametrize("name, kind, text", [
    ("a.m3u", "audio/x-mpegurl", "{url}/live\n"),
    ("a.m3u", "application/octet-stream", "\ufeff#EXTM3U\r\n#EXTINF:-1,Tower FM\r\n\r\n live \r\n"),
    ("listen", "audio/x-scpls", "[Playlist]\r\nVersion=2\r\nFile1={url}/gone\r\nfile2 = {url}/live\r\n"),
    ("a.pls", "text/plain", "[playlist]\nFile1={url}/inner.m3u\nTitle1=Tower FM\n"),
], ids=["m3u", "extended-relative", "pls-with-a-dead-mirror", "nested"])
def test_a_playlist_plays(libwilco, site, name, kind, text):
    site.pages = {f"/{name}?*": page(text.format(url=site.url), kind), "/live?*": ICECAST,
                  "/inner.m3u?*": page(f"{site.url}/live")}
    expect_to_play(libwilco, f"{site.url}/{name}")


@pytest.mark.parametrize("target", ["/live?expires=1&sig=a%2Fb%3D+c", "/sig=f00d/live.mp3"])
@pytest.mark.parametrize("refusal", [page("no", status="403 Forbidden"), page("<html>no", "text/html")],
                         ids=["403", "page"])
def test_a_signed_url_plays(libwilco, site, target, refusal):
    site.pages, site.otherwise = {target: ICECAST}, refusal
    expect_to_play(libwilco, site.url + target)


@pytest.mark.parametrize("answer, cause", [
    (b"ICY 401 Service Unavailable\r\n\r\n", "401|may be full"),
    (page("#EXTM3U\n#EXT-X-TARGETDURATION:6\n1.ts\n"), "HLS"),
    (page("[playlist]\nFile1=file:///tmp/a.mp3\nFile2=rtsp://127.0.0.1/a\n"), "no http or https URL"),
    (page("#EXTM3U\n/radio\n"), "only to playlists"),
    (page("#EXTM3U\n" + "# padding\n" * 30_000), "over 256 KiB"),
    (page("\0" * 999, "audio/aacp"), "audio/aacp"),
    (None, "no audio .* for 5 s"),
], ids=["full", "hls", "other-schemes", "loop", "huge", "aac", "silent"])
def test_one_that_does_not_play_says_why(libwilco, site, answer, cause):
    site.pages["/radio?*"] = answer
    assert re.search(cause, why_not(libwilco, site.url + "/radio"))


def test_a_playlist_on_the_internet_may_not_lead_to_the_local_network(libwilco):
    with private_network(), serve(NEAR) as outside, serve() as local:
        outside.pages["/a.m3u?*"] = page(local.url + "/live")
        assert "local network" in why_not(libwilco, outside.url + "/a.m3u")
        assert local.requests == []
