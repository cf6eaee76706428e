"""Sound files as people have them: all of each is read, or the error lists the formats."""

import io
import json
import os
import struct
import threading

import numpy
import pytest
import soundfile

from libwilco import RATE, SdkError
from rig import BIN, speech
from rig.programs import run

WORDS = numpy.fromfile(speech.RECORDING, dtype="<i2") / 32768
SECONDS = len(WORDS) / speech.RATE
ID3V2 = b"ID3\x03\0\0\0\0\x07\x68" + bytes(1000)
ID3V1 = b"TAG" + b"title".ljust(125, b"\0")


def encoded(kind, subtype=None, rate=speech.RATE, channels=1):
    samples = numpy.interp(numpy.arange(int(SECONDS * rate)) * speech.RATE / rate, range(len(WORDS)), WORDS)
    data = io.BytesIO()
    soundfile.write(data, numpy.tile(samples[:, None], channels), rate, subtype, format=kind)
    return data.getvalue()


def without_length_header(mp3):
    """As an encoder writes to a pipe, where it cannot go back to fill in the first frame."""
    assert b"Xing" in mp3[:60]
    return mp3[mp3.index(mp3[:2], 180):]


def streamed_wav(length):
    wav = encoded("WAV")
    return wav[:4] + struct.pack("<I", length) + wav[8:40] + struct.pack("<I", length) + wav[44:]


# Each with the number of times that it has the words.
FILES = {
    "variable-rate mp3": (lambda: encoded("MP3"), 1),
    "mp3 with no length": (lambda: without_length_header(encoded("MP3", rate=44100)), 1),
    "mp3 cut from a stream": (lambda: encoded("MP3", rate=44100)[500:], 1),
    "joined mp3s": (lambda: 3 * encoded("MP3"), 3),
    "joined mp3s with tags": (lambda: 2 * (ID3V2 + encoded("MP3") + ID3V1), 2),
    "joined mp3s of two formats": (lambda: encoded("MP3") + encoded("MP3", rate=44100, channels=2), 2),
    "chained vorbis": (lambda: encoded("OGG") + encoded("OGG", rate=44100, channels=2), 2),
    "one ogg twice": (lambda: 2 * encoded("OGG", "OPUS"), 2),
    "vorbis then opus": (lambda: encoded("OGG") + encoded("OGG", "OPUS"), 2),
    "flac with an id3 tag": (lambda: ID3V2 + encoded("FLAC"), 1),
    "streamed wav": (lambda: streamed_wav(0xFFFFFFFF), 1),
    "streamed wav from espeak": (lambda: streamed_wav(0x7FFFF000), 1),
}


@pytest.mark.parametrize("piped", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("name", FILES)
def test_all_of_it_is_read(libwilco, tmp_path, speech_file, name, piped):
    make, times = FILES[name]
    path = tmp_path / "sound"
    if piped:
        os.mkfifo(path)
        threading.Thread(target=path.write_bytes, args=[make()], daemon=True).start()
    else:
        path.write_bytes(make())
    samples = libwilco.load_sound(path)
    assert len(samples) / RATE == pytest.approx(times * SECONDS, abs=0.2 * times)
    soundfile.write(tmp_path / "last.wav", samples[-len(samples) // times:], RATE)
    assert speech.likeness(speech_file, tmp_path / "last.wav") > 0.9


@pytest.mark.parametrize("data", [
    b"", b"<html>404</html>", b"\0\0\0\x20ftypM4A " + numpy.random.default_rng(1).bytes(300_000),
    b"\xff\xf1" + numpy.random.default_rng(2).bytes(300_000), b"OggS" + bytes(500),
], ids=["empty", "html", "m4a", "aac", "ogg"])
def test_anything_else_is_refused_with_the_list_of_formats(libwilco, tmp_path, data):
    (tmp_path / "sound").write_bytes(data)
    with pytest.raises(SdkError, match="sound: .*WAV, AIFF, FLAC, Ogg Vorbis, Ogg Opus or MP3"):
        libwilco.load_sound(tmp_path / "sound")


def test_the_bot_says_all_of_a_variable_rate_mp3_from_a_pipe(cluster, tmp_path):
    (tmp_path / "token").write_text(cluster.admit("match", "ann", team="red"))
    (tmp_path / "words.mp3").write_bytes(without_length_header(encoded("MP3", rate=44100)))
    said = run("sh", "-c", 'cat words.mp3 | "$0" --token-file token --say -', BIN / "wilco-bot", cwd=tmp_path)
    assert json.loads(said.splitlines()[-1])["frames_sent"] == pytest.approx(50 * SECONDS, abs=8)


def test_input_channel_picks_one_channel_of_the_bots_microphone(cluster, tmp_path):
    channels = numpy.zeros((speech.RATE, 4))
    channels[:, 2] = WORDS[speech.RATE // 2:][:speech.RATE]
    soundfile.write(tmp_path / "interface.wav", channels, speech.RATE)
    token = cluster.admit("match", "ann", team="red")

    def bot(channel):
        return cluster.bot(token, "--mic", tmp_path / "interface.wav", "--set", f"input_channel={channel}",
                           connected=False)

    assert bot(3).stats()["frames_sent"] > 30
    assert bot(1).stats()["frames_sent"] == 0
    missing = bot(5)
    assert missing.wait() == 2 and "has only 4" in missing.log
