"""wilco-bot as scripts use it: its inputs, its output and its exit codes."""

import json
import subprocess

import numpy
import pytest
import soundfile

from rig import speech
from rig.process import BIN, Process, wait_until


def tone_seconds(path, hz):
    samples, rate = soundfile.read(path)
    step = rate // 50
    frames = samples[:len(samples) // step * step, 0].reshape(-1, step)
    levels = abs(frames @ numpy.exp(2j * numpy.pi * hz * numpy.arange(step) / rate)) * 2 / step
    return (levels > 0.1).sum() / 50


def test_it_says_any_format_at_its_own_pitch_and_length(cluster, tmp_path):
    files = {"a.wav": (8000, 1, 500), "b.flac": (96000, 6, 900), "c.ogg": (44100, 2, 1300),
             "d.mp3": (22050, 2, 1700)}
    listener = cluster.bot(cluster.admit("match", "bob", team="red"), "--record", tmp_path / "heard.wav",
                           "--set", "radio_effect=false", "--set", "jitter_adaptive=false",
                           "--set", "jitter_frames=12")
    token = cluster.admit("match", "ann", team="red")
    for name, (rate, channels, hz) in files.items():
        samples = numpy.zeros((rate, channels))
        samples[:rate // 2, -1] = 0.4 * numpy.sin(2 * numpy.pi * hz * numpy.arange(rate // 2) / rate)
        soundfile.write(tmp_path / name, samples, rate)
        assert cluster.bot(token, "--say", tmp_path / name).wait() == 0
    listener.wait_for("transmission_end", count=len(files))
    listener.finish()
    for name, (_, _, hz) in files.items():
        assert tone_seconds(tmp_path / "heard.wav", hz) == pytest.approx(0.5, abs=0.1), name


@pytest.mark.parametrize("mode", ["ptt", "vox", "open"])
def test_mic_goes_through_the_capture_chain(cluster, speech_file, mode):
    listener = cluster.bot(cluster.admit("match", "bob"))
    talker = cluster.bot(cluster.admit("match", "ann"), "--mic", speech_file, "--net", "atc",
                         "--set", f"key_mode={mode}", "--set", "mic_gain=2")
    assert talker.wait() == 0
    listener.wait_for("transmission_end", net="atc")
    assert 40 < talker.stats()["frames_sent"] < 150
    assert talker.events()[-1]["event"] == "stats"


def test_a_silent_open_mic_sends_nothing(cluster, tmp_path):
    soundfile.write(tmp_path / "room.wav", numpy.random.default_rng(1).normal(0, 0.003, 48000), 48000)
    token = cluster.admit("match", "ann", team="red")
    bot = cluster.bot(token, "--mic", tmp_path / "room.wav", "--set", "key_mode=open")
    assert bot.stats()["frames_sent"] == 0


def test_a_refusal_ends_it_with_the_cause(cluster, speech_file):
    token = cluster.admit("match", "ann", team="red")
    for flag in ("--say", "--mic"):
        bot = cluster.bot(token, flag, speech_file, "--net", "nowhere")
        assert bot.wait() == 3
        assert [event["reason"] for event in bot.events("refused")] == ["not_member"]
        assert '"nowhere"' in bot.log


def test_a_mic_that_never_gets_a_slot_is_a_refusal(cluster, tmp_path):
    nets = tmp_path / "nets.yaml"
    nets.write_text("nets: [{id: all, kind: global, max_talkers: 1}]")
    cluster.ctl("net", "apply", "-f", nets)
    cluster.bot(cluster.admit("match", "bob"), "--say", speech.write_recording(tmp_path / "long.wav", 25))
    cluster.bot(cluster.admit("match", "cat")).wait_for("transmission_start")
    bot = cluster.bot(cluster.admit("match", "ann"), "--mic", speech.write_recording(tmp_path / "a.wav", 1))
    assert bot.wait() == 3 and "every slot" in bot.log


def test_a_token_from_powershell_joins(cluster, tmp_path):
    (tmp_path / "token").write_text(cluster.admit("match", "ann") + "\r\n", encoding="utf-16")
    command = [BIN / "wilco-bot", "--token-file", tmp_path / "token", "--seconds", 600]
    bot = cluster.own(Process(tmp_path, "bot", command))
    wait_until(lambda: '"connected"' in bot.stdout_path.read_text())


def test_names_and_subtitles_stay_text(cluster, tmp_path):
    callsign, text = 'Vïper "1"\\', "\x1b[2J break\nleft"
    listener = cluster.bot(cluster.admit("match", "bob"))
    words = speech.write_recording(tmp_path / "words.wav", 0.2)
    token = cluster.admit("match", "ann", callsign=callsign)
    cluster.bot(token, "--say", words, "--net", "atc", "--text", text)
    assert listener.wait_for("transmission_start")["subtitle"] == f"[atc] {callsign}: {text}"
    assert "\x1b" not in listener.stdout_path.read_text()


def test_with_the_voice_layer_off_the_relay_sends_no_audio(cluster, tmp_path):
    cluster.bot(cluster.admit("match", "bob", team="red"), "--set", "layers.voice=off")
    words = speech.write_recording(tmp_path / "words.wav", 0.5)
    assert cluster.bot(cluster.admit("match", "ann", team="red"), "--say", words).stats()["frames_sent"] > 0
    assert cluster.relay.metric("wilco_relay_frames_out_total") == 0


@pytest.mark.parametrize("flags, cause", [
    ([], "cannot read the token file missing"),
    (["--set", "bitrate=1"], "bitrate must be from 6000 to 128000"),
    (["--set", "bitrate"], "KEY=VALUE"),
    (["--say", "absent.wav"], "absent.wav"),
    (["--say", __file__], "cannot read"),
    (["--seconds", "0"], "--seconds"),
])
def test_bad_input_is_named(tmp_path, flags, cause):
    result = subprocess.run([BIN / "wilco-bot", "--token-file", "missing", *flags], cwd=tmp_path,
                            capture_output=True, text=True)
    assert result.returncode == 2 and cause in result.stderr


def test_it_links_no_grpc_protobuf_yaml_or_curl():
    libraries = subprocess.check_output(["ldd", BIN / "wilco-bot"], text=True)
    assert "libopus" in libraries
    assert not [name for name in ("grpc", "protobuf", "yaml", "curl") if f"lib{name}" in libraries]


def test_the_playout_benchmark_reads_a_trace_and_reports_its_ratios(tmp_path):
    trace = tmp_path / "stall.txt"
    delays = ["0"] * 200 + [str(300 - 20 * i) for i in range(15)] + ["Lost"] + ["1.5"] * 200
    trace.write_text("\ufeff" + "\r\n".join(delays) + "\r\n\r\n")
    report = json.loads(subprocess.check_output([BIN / "wilco-bench", "playout", "--trace", trace, "--json"]))
    assert report["links"][0]["lost_percent"] == pytest.approx(100 / len(delays), rel=0.01)
    assert all(report[f"{name}_ratio"] > 0 for name in ("delay", "lost", "concealed"))


def test_the_playout_benchmark_runs_neteq_and_wilco_is_quicker_after_a_stall(tmp_path):
    if not (BIN / "wilco-bench-neteq").exists():
        pytest.skip("NOT TESTED: scripts/install has not fetched WebRTC")
    trace = tmp_path / "stalls.txt"
    trace.write_text("\n".join((["5"] * 100 + [str(800 - 20 * i) for i in range(40)]) * 2 + ["5"] * 700))
    report = json.loads(subprocess.check_output(
        [BIN / "wilco-bench", "playout", "--vs", "neteq", "--trace", trace, "--json"]))
    assert [row["buffer"] for row in report["links"]] == ["wilco", "speexdsp", "neteq"]
    assert report["lost_percent"] == 0 and report["neteq_lost_percent"] < 1
    assert 0 < report["delay_ms"] < report["neteq_delay_ms"]


def test_pull_keeps_inside_half_its_block_when_32_talkers_stall_at_once():
    report = json.loads(subprocess.check_output([BIN / "wilco-bench", "stall", "--json"]))
    assert 0 < report["slowest_pull_ms"] < report["block_ms"] / 2, report
