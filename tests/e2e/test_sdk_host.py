"""The SDK neither ends, hangs nor changes the process that it runs in."""

import base64
import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from protocol_client.notation import pack, string
from rig import BIN
from rig.desktop import SoundServer
from rig.programs import BUILD, run

PRELUDE = f"""
import os, socket, sys, time
from libwilco import Client, Library
wilco = Library({str(BUILD / "lib/libwilco.so.0")!r})
"""


def run_host(script, *arguments, launcher=(), env=None):
    return run(*launcher, sys.executable, "-c", PRELUDE + script, *arguments, cwd=Path(__file__).parent,
               env=env, timeout=60)


def token_for(host, port):
    """Well formed, and of no cluster."""
    fields = string("room") + pack("16sIQ32sH", b"s", 1, 1, b"k", 1) + string(host) + pack("H", port)
    checksum = hashlib.sha256(fields).digest()[:4]
    return "wilco1." + base64.urlsafe_b64encode(fields + checksum).decode().rstrip("=")


@pytest.mark.parametrize("closed", ["0", "1 2", "0 1 2"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_host_with_closed_standard_descriptors_lives(cluster, tmp_path, closed, when):
    run_host("""
token, closed, when, settings_file = sys.argv[1:]
def close_if(moment):
    for descriptor in closed.split() if when == moment else []:
        os.close(int(descriptor))
close_if("before")
with Client(wilco) as client:
    close_if("after")
    client.call("join", token)
    client.run_until(lambda _: client.is_connected())
    wilco.call("settings_save", wilco.make("settings_create", None), settings_file)
os._exit(0)
""", cluster.admit("match", "ann"), closed, when, tmp_path / "voice.yaml")


def test_a_host_with_no_descriptors_left_gets_an_error():
    assert "too many open files" in run_host("""
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
held = []
try:
    while True:
        held.append(os.open("/", os.O_RDONLY))
except OSError:
    pass
for _ in range(12):
    try:
        with Client(wilco):
            break
    except Exception as error:
        print(error)
    os.close(held.pop())
else:
    sys.exit("twelve descriptors were not enough")
""")


def test_the_bot_says_a_pipe_and_names_a_closed_one(cluster, speech_file, tmp_path):
    token = tmp_path / "token"
    token.write_text(cluster.admit("match", "ann", team="red"))
    bot = [BIN / "wilco-bot", "--token-file", token]
    assert "frames_sent" in run("sh", "-c", 'cat "$0" | "$@"', speech_file, *bot, "--say", "-")
    assert "cannot read -" in run("sh", "-c", '"$@" <&-', "sh", *bot, "--say", "-", expect=2)
    assert "frames_sent" in run("sh", "-c", '"$@" <&-', "sh", *bot, "--say", speech_file)


@pytest.mark.parametrize("what", ["client", "station"])
def test_destroying_waits_for_no_name_server(tmp_path, what):
    if os.getuid() != 0:
        pytest.skip("NOT RUN: making namespaces needs root")
    (tmp_path / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    own_network = ["unshare", "--mount", "--net", "sh", "-c",
                   'ip link set lo up && mount --bind "$0" /etc/resolv.conf && exec "$@"',
                   tmp_path / "resolv.conf"]
    seconds = run_host("""
name_server = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
name_server.bind(("127.0.0.1", 53))
with Client(wilco) as client:
    if sys.argv[1] == "client":
        client.call("join", sys.argv[2])
    else:
        station = wilco.make("station_open", "http://radio.test/live")
        client.call("play_source", station, None, None)
        wilco.c.wilco_source_destroy(station)
    name_server.recv(512)
    start = time.monotonic()
print(time.monotonic() - start)
""", what, token_for("relay.test", 7400), launcher=own_network)
    assert float(seconds) < 2


def test_a_sound_server_with_no_output_does_not_end_the_host(empty_cluster, tmp_path):
    sound = empty_cluster.own(SoundServer(tmp_path))
    run_host("""
with Client(wilco) as client:
    wilco.c.wilco_devices_destroy(wilco.make("devices_open", client.handle, None))
""", env=sound.env | {"SDL_AUDIODRIVER": "pulseaudio"})


@pytest.mark.parametrize("folder", ["session", "link", "capture", "playout", "mix"])
def test_the_session_core_has_no_clock_thread_or_socket(folder):
    outside = re.compile(r"uv_|pthread_|std::thread|std::chrono::.*::now|(clock_gettime|socket|getenv)$")

    def uses(archive):
        symbols = subprocess.check_output(["nm", "--undefined-only", "--demangle", "-j", archive], text=True)
        return [name for name in symbols.splitlines() if outside.match(name)]

    assert uses(BUILD / "clients/sdk/api/libwilco_sdk.a"), "the host has all three"
    assert uses(BUILD / f"clients/sdk/{folder}/libwilco_{folder}.a") == []
