"""The Windows package under Wine, against Linux servers and bots: scripts/windows --check."""

import re
import shutil

import numpy
import pytest
import soundfile

from rig import ROOT, Bot, speech
from rig.programs import PLAIN_LISTENING, expect_heard, run
from rig.proxy import Proxy
from test_http_proxy import proxy  # noqa: F401

# Without those overrides a new prefix offers to download Mono and Gecko.
WINE_ENVIRONMENT = ["env", f"WINEPREFIX={ROOT}/build/wine", "WINEDEBUG=-all", "LC_ALL=C.UTF-8",
                    "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=", "DISPLAY="]
WINE = [*WINE_ENVIRONMENT, "wine"]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    archive, = (ROOT / "build/windows/packages").glob("*.zip")
    shutil.unpack_archive(archive, folder)
    (ROOT / "build/wine").mkdir(exist_ok=True)
    # Into a file: Wine's services would hold a pipe open.
    run("sh", "-c", 'wineserver --persistent >"$0" 2>&1 && wine wineboot --init >"$0" 2>&1', folder / "log",
        env=dict(setting.split("=", 1) for setting in WINE_ENVIRONMENT[1:]))
    yield folder / archive.stem
    run(*WINE_ENVIRONMENT, "wineserver", "--kill")


def windows_bot(cluster, package, name, token, *flags):
    bot = Bot(cluster.folder, name, token, flags, launcher=WINE)
    bot.command[len(WINE)] = str(package / "bin/wilco-bot.exe")
    cluster.own(bot).wait_for("connected")
    return bot


def converse(cluster, package, speech_file):
    """Each bot speaks while it records the other. The Windows one's files have names in no one code page."""
    said, heard = cluster.folder / "привет 音.flac", cluster.folder / "écouté 聞.wav"
    soundfile.write(said, *soundfile.read(speech_file))
    linux_heard = cluster.folder / "linux.wav"
    linux = cluster.bot(cluster.admit("match", "linux", team="red"), "--record", linux_heard,
                        *PLAIN_LISTENING)
    windows = windows_bot(cluster, package, "жетон", cluster.admit("match", "windows", team="red"),
                          "--say", said, "--text", "Привет 音", "--record", heard, "--seconds", 8,
                          *PLAIN_LISTENING)
    assert linux.wait_for("transmission_start")["subtitle"].endswith("Привет 音")
    linux.wait_for("transmission_end")
    linux_stats = linux.finish()
    reply = cluster.bot(cluster.admit("match", "linux", team="red"), "--say", speech_file).stats()

    windows_stats = windows.stats()
    assert windows.wait() == 0
    assert linux_stats["frames_received"] == windows_stats["frames_sent"] > 100
    assert windows_stats["frames_received"] == reply["frames_sent"] > 100
    for recording in (heard, linux_heard):
        assert speech.likeness(speech_file, recording) > 0.8


def test_a_windows_bot_and_a_linux_bot_hear_each_other(cluster, package, speech_file):
    converse(cluster, package, speech_file)


def test_they_do_over_tcp_too(empty_cluster, package, speech_file):
    with Proxy(0, udp=False) as firewall:
        empty_cluster.start_control()
        relay = empty_cluster.start_relay("--advertise", firewall.address)
        firewall.target = ("127.0.0.1", relay.port)
        converse(empty_cluster, package, speech_file)


def test_it_joins_through_an_http_proxy(empty_cluster, proxy, package, monkeypatch):  # noqa: F811
    monkeypatch.setenv("https_proxy", proxy.address)
    windows_bot(empty_cluster, package, "windows", empty_cluster.admit("match", "ann"))
    assert proxy.requests


def test_it_follows_its_room_off_a_crashed_relay(cluster, package, speech_file):
    cluster.start_relay()
    bot = windows_bot(cluster, package, "windows", cluster.admit("match", "bob", team="red"))
    cluster.relay_of("match").kill()
    bot.wait_for("connected", count=2)
    cluster.bot(cluster.admit("match", "ann", team="red"), "--say", speech_file)
    bot.wait_for("transmission_end")
    cluster.ctl("kick", "match", "bob")
    assert bot.wait() == 1


def test_its_microphone_chain_passes_noisy_speech(cluster, package, speech_file, tmp_path):
    samples, rate = soundfile.read(speech_file)
    noisy = tmp_path / "noisy.wav"
    soundfile.write(noisy, samples + numpy.random.default_rng(1).normal(0, 0.003, len(samples)), rate)
    expect_heard(cluster, speech_file,
                 lambda token: windows_bot(cluster, package, "windows", token, "--mic", noisy).wait())


def test_its_open_mic_sends_no_steady_noise(cluster, package, tmp_path):
    noise = tmp_path / "noise.wav"
    soundfile.write(noise, numpy.random.default_rng(1).normal(0, 0.03, 2 * 48000), 48000)
    bot = windows_bot(cluster, package, "windows", cluster.admit("match", "ann", team="red"),
                      "--mic", noise, "--set", "key_mode=open")
    assert bot.stats()["frames_sent"] == 0


def test_a_c_program_talks_through_the_dll(cluster, package, speech_file, tmp_path):
    run("cmake", "-S", package / "share/wilco/examples", "-B", tmp_path / "build", "-G", "Ninja",
        "--toolchain", ROOT / "cmake/mingw-w64.cmake", f"-DCMAKE_FIND_ROOT_PATH={package}")
    run("cmake", "--build", tmp_path / "build")
    program = shutil.copy(tmp_path / "build/hello-c.exe", package / "bin")
    assert "said" in expect_heard(cluster, speech_file, lambda token: run(*WINE, program, token, speech_file))


def test_the_dll_stays_loaded_and_leaves_its_host_as_it_was(package):
    program = package / "bin/unload.exe"
    run("x86_64-w64-mingw32-gcc", ROOT / "tests/e2e/consumers/unload.c", "-o", program)
    assert run(*WINE, program).split() == ["same-error-mode=1", "same-handler=1", "still-loaded=1"]


def test_the_dll_exports_only_its_own_symbols(package):
    table = run("x86_64-w64-mingw32-objdump", "-p", package / "bin/wilco.dll").split("Pointer] Table")[-1]
    names = re.findall(r"^\s*\[ *\d+\].* (\S+)$", table.split("\n\n")[0], re.MULTILINE)
    assert "wilco_client_create" in names
    assert [name for name in names if not name.startswith("wilco_")] == []
    assert re.findall(r"wilco_\w+", (package / "lib/wilco.def").read_text()) == names
