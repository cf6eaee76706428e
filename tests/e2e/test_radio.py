"""wilco-radio and the SDK's devices, worked by keyboard and mouse on a virtual desktop."""

import subprocess
import time
from pathlib import Path

import numpy
import pytest
import soundfile
import yaml

from rig import BIN, Process, speech, wait_until
from rig.desktop import RATE, Display, Radio, SoundServer

# Tones stand for voices, so that it shows which device one came through. Nothing may take them for noise.
FOR_TONES = "noise_filter: false\necho_cancel: false\nvad: false\nradio_effect: false\n"
RED, AMBER, GREEN = 0xFF5C57, 0xFFB648, 0x4ADE9B
TX_LIGHT, NET_NAME = (308, 364), (12, 370, 200, 406)
HUD_STATUS, ON_AIR, NOTICES = (12, 428, 348, 452), (12, 490, 348, 570), (360, 56, 1108, 120)


class Desk:
    """Ann's computer, and Bob, a bot on her team, who records what he hears."""

    def __init__(self, cluster):
        self.cluster, self.folder = cluster, cluster.folder
        self.display = cluster.own(Display(self.folder))
        self.sound = cluster.own(SoundServer(self.folder))
        self.settings = self.folder / "wilco/radio.yaml"
        self.token = self.admit("ann")
        self.heard = self.folder / "bob.wav"
        self.bob = cluster.bot(self.admit("bob"), "--record", self.heard, "--set", "radio_effect=false")
        self.xdotool = self.display.xdotool

    def admit(self, player, **fields):
        return self.cluster.admit("match", player, team="red", formation="viper", **fields)

    def start(self, settings=None, join=True, **options):
        if settings is not None:
            self.settings.parent.mkdir(exist_ok=True)
            self.settings.write_text(settings)
        (self.folder / "ann.token").write_text(self.token)
        name, flags = f"radio-{len(self.cluster.processes)}", ["--token-file", self.folder / "ann.token"]
        radio = self.cluster.own(Radio(self.folder, name, self.display, self.sound, flags * join, **options))
        radio.wait_for("microphone")
        if join:
            self.wait_until_shown(AMBER, NET_NAME)
        return radio.focus()

    def paste(self, text):
        (self.folder / "clipboard").write_text(text)
        self.cluster.own(Process(self.folder, "xclip", [
            "xclip", "-quiet", "-selection", "clipboard", self.folder / "clipboard"], self.display.env))
        wait_until(lambda: self.display.attempt("xclip", "-o", "-selection", "clipboard").stdout == text)
        self.xdotool("key", "ctrl+v")

    def hum_to_ann(self, hz, **fields):
        hum = self.folder / "hum.wav"
        soundfile.write(hum, 0.3 * numpy.sin(2 * numpy.pi * hz * numpy.arange(0, 120, 1 / 8000)), 8000)
        return self.cluster.bot(self.admit("cat", **fields), "--say", hum, "--text", "%n%s##")

    def tap(self, output):
        path = self.folder / f"tap-{len(self.cluster.processes)}.raw"
        self.cluster.own(self.sound.tap(output, path))
        return path

    def wait_until_ann_is_off_the_air(self):
        self.wait_until_shown(RED, HUD_STATUS, False)
        wait_until(lambda: len(self.bob.events("transmission_start", player="ann"))
                   == len(self.bob.events("transmission_end", player="ann")), "Ann's transmission to end")

    def wait_until_bob_hears(self, hz):
        wait_for_tone(self.heard, "<i2", hz)

    def wait_until_playing(self, output, hz):
        wait_for_tone(self.tap(output), "<f4", hz)

    def wait_until_shown(self, colour, area, shown=True):
        wait_until(lambda: bool(self.display.count(colour, area)) == shown, f"{colour:x} in {area}: {shown}")

    def saved(self):
        return yaml.safe_load(self.settings.read_text()) if self.settings.exists() else {}


def stereo_from(path, sample_type, offset=0):
    """What a growing file holds past `offset`, with full scale at 1."""
    data = path.read_bytes()[offset // 8 * 8:]
    samples = numpy.frombuffer(data[:len(data) // 8 * 8], sample_type).reshape(-1, 2)
    return samples / (32768 if sample_type == "<i2" else 1)


def wait_for_tone(path, sample_type, hz):
    """Until a tenth of a second, written from now on, is that tone."""
    offset = max(path.stat().st_size, 128)

    def is_heard():
        block = stereo_from(path, sample_type, offset)[-RATE // 10:, 0]
        return (len(block) == RATE // 10 and block.std() > 0.02
                and abs(10 * numpy.abs(numpy.fft.rfft(block)).argmax() - hz) <= 10)
    wait_until(is_heard, f"{hz} Hz in {path.name}")


@pytest.fixture
def desk(cluster):
    return Desk(cluster)


@pytest.fixture
def humming_desk(desk):
    desk.sound.plug_output("speakers")
    desk.sound.plug_humming_mic("webcam", 500)
    return desk


def test_paste_a_token_hold_v_and_a_bot_hears_the_microphone(desk, speech_file):
    desk.sound.plug_output("speakers")
    desk.sound.plug_output("air")
    desk.sound.plug_mic("headset", fed_by="air")
    radio = desk.start(join=False)
    desk.paste(desk.token[:-3])
    radio.wait_for("token", "damaged")
    desk.paste(f" {desk.token}\n")
    radio.wait_for("connected", "relay-1")

    def glow():
        return int(desk.display.pixels()[TX_LIGHT[1], TX_LIGHT[0], 0])

    def speak():
        """Once is enough, unless the machine is so busy that the sound broke up."""
        words = desk.cluster.own(
            Process(desk.folder, "paplay", ["paplay", "-d", "air", speech_file], desk.sound.env))
        wait_until(lambda: glows.append(glow()) or not words.running)
        return speech.likeness(speech_file, desk.heard) > 0.8 and max(glows) > in_silence + 50

    assert not desk.bob.events("transmission_start")
    desk.xdotool("keydown", "v")
    desk.wait_until_shown(RED, HUD_STATUS)
    in_silence, glows = glow(), []
    wait_until(speak, "Bob to hear the words, and the light to follow them")
    desk.xdotool("keyup", "v")
    desk.bob.wait_for("transmission_end", net="team", callsign="ann")
    assert radio.stop() == 0
    assert desk.token[10:30] not in radio.log + radio.stdout_path.read_text()
    assert not desk.settings.exists()


def test_losing_focus_ends_the_transmission(humming_desk):
    desk = humming_desk
    radio = desk.start(FOR_TONES)
    desk.xdotool("keydown", "v")
    desk.wait_until_bob_hears(500)
    desk.wait_until_shown(RED, HUD_STATUS)
    desk.xdotool("windowfocus", desk.xdotool("search", "--maxdepth", 0, "--name", ""))  # The root window.
    desk.wait_until_ann_is_off_the_air()

    # X still sends these to the window, since the pointer is over it.
    desk.xdotool("keyup", "v", "key", "m", "m")
    radio.focus()
    desk.xdotool("keydown", "b")
    desk.bob.wait_for("transmission_start", net="flight")
    before = len(desk.bob.events("transmission_start", net="team"))
    desk.xdotool("keyup", "b", "keydown", "v")
    desk.bob.wait_for("transmission_start", count=before + 1, net="team")


def test_keys_choose_nets_and_layers_and_the_hud_tells_what_happens(humming_desk):
    desk = humming_desk
    radio = desk.start(FOR_TONES)
    desk.xdotool("key", "m", "m", "keydown", "v")
    desk.bob.wait_for("transmission_start", net="atc")
    desk.cluster.ctl("mute", "match", "ann")
    radio.wait_for("refused", "muted")
    desk.wait_until_shown(AMBER, (280, 352, 340, 406))
    desk.xdotool("keyup", "v")

    desk.hum_to_ann(800, callsign="%s%n##Ж\x1b[2J")
    desk.wait_until_shown(GREEN, ON_AIR)
    desk.xdotool("key", "1", "2", "3", "4", "3")
    desk.wait_until_shown(GREEN, ON_AIR, False)
    wait_until(lambda: desk.saved().get("layers") == {"voice": False, "item": False, "world": False})

    desk.cluster.ctl("kick", "match", "ann")
    radio.wait_for("disconnected", "kicked")
    desk.wait_until_shown(RED, (480, 340, 990, 470))


def test_unplugging_and_replugging_either_device_needs_no_rejoin(humming_desk):
    desk, sound = humming_desk, humming_desk.sound
    sound.plug_output("headphones")
    sound.plug_humming_mic("headset", 1100)
    sound.run("pactl", "set-default-source", "webcam")
    radio = desk.start(FOR_TONES + "input_device: headset\noutput_device: headphones\n")
    desk.hum_to_ann(800)
    desk.xdotool("keydown", "v")
    desk.wait_until_bob_hears(1100)
    desk.wait_until_playing("headphones", 800)

    sound.unplug("headset")
    radio.wait_for("microphone", '"headset" is not plugged in; using the default')
    desk.wait_until_bob_hears(500)
    sound.plug_humming_mic("headset", 1100)
    desk.wait_until_bob_hears(1100)

    sound.unplug("headphones")
    radio.wait_for("output", '"headphones" is not plugged in; using the default')
    desk.wait_until_playing("speakers", 800)
    sound.plug_output("headphones")
    desk.wait_until_playing("headphones", 800)
    assert len(radio.said("connected")) == 1 and not radio.said("disconnected")


def test_with_no_microphone_it_listens_and_never_sends_the_speakers(desk):
    desk.sound.plug_output("speakers")
    radio = desk.start(FOR_TONES)
    radio.wait_for("microphone", "no microphone was found; listening only")
    desk.hum_to_ann(800)
    desk.xdotool("keydown", "v")
    desk.wait_until_playing("speakers", 800)
    desk.wait_until_shown(AMBER, NOTICES)
    assert desk.sound.recordings() == 1, "the tap alone"
    assert not desk.bob.events("transmission_start", callsign="ann")

    desk.sound.plug_humming_mic("webcam", 500)
    desk.bob.wait_for("transmission_start", callsign="ann")
    desk.sound.unplug("webcam")
    assert desk.sound.recordings() == 1, "PulseAudio has moved the stream to the speakers' monitor"
    desk.wait_until_ann_is_off_the_air()


def test_with_no_output_it_sends(desk):
    desk.sound.plug_humming_mic("webcam", 500)
    radio = desk.start(FOR_TONES)
    radio.wait_for("output", "no output device was found; sending only")
    desk.xdotool("keydown", "v")
    desk.wait_until_bob_hears(500)

    desk.hum_to_ann(800)
    desk.sound.plug_output("speakers")
    desk.wait_until_playing("speakers", 800)


def test_a_sound_server_that_comes_late_or_restarts_is_found(desk):
    desk.sound.stop()
    radio = desk.start(FOR_TONES + "input_device: webcam\n")
    desk.xdotool("keydown", "v")
    for hz in (500, 1100):
        radio.wait_for("output", "sending only")
        radio.wait_for("microphone", "listening only")
        desk.sound.start().plug_output("speakers")
        desk.sound.plug_humming_mic("webcam", hz)
        desk.wait_until_bob_hears(hz)
        desk.sound.stop()
    assert len(radio.said("connected")) == 1


def test_a_lesser_driver_does_not_take_the_place_of_a_restarting_server(humming_desk):
    radio = humming_desk.start(drivers="pulseaudio,dummy")
    humming_desk.sound.stop()
    radio.wait_for("output", "the sound server is away")
    humming_desk.sound.start().plug_output("speakers")
    radio.wait_for("output", "default")


def test_the_settings_screen_takes_effect_and_saves_only_what_changed(humming_desk):
    desk = humming_desk
    radio = desk.start("# Mine\n" + FOR_TONES)
    edited = "# Mine\nbitrate: 32000  # Typed while it runs\n" + FOR_TONES
    desk.settings.write_text(edited)
    desk.xdotool("key", "F2")
    desk.display.click(655, 149)  # Open mic.
    desk.wait_until_bob_hears(500)
    desk.display.click(875, 145)  # The left end of Volume.
    desk.display.click(600, 349)  # The microphone's list, and its second row.
    desk.display.click(600, 418)
    radio.wait_for("microphone", "webcam")
    desk.display.click(694, 317)  # Use the microphone.
    radio.wait_for("microphone", "off")
    wait_until(lambda: desk.sound.recordings() == 0, "the microphone to be let go")

    assert radio.stop() == 0
    assert desk.settings.read_text().startswith(edited)
    assert desk.saved() == yaml.safe_load(FOR_TONES) | {
        "bitrate": 32000, "key_mode": "open", "volume": 0, "input_device": "webcam", "transmit": False}


def test_a_damaged_settings_file_is_named_and_left_alone(humming_desk):
    desk, damaged = humming_desk, "# Mine\nlayers:\n\tvoice: off\n"
    radio = desk.start(damaged)
    radio.wait_for("settings", f"{desk.settings}: line 3: it is indented with a tab")
    desk.wait_until_shown(RED, NOTICES)
    desk.xdotool("key", "2", "keydown", "v")
    desk.bob.wait_for("transmission_start")
    desk.xdotool("keyup", "v")
    assert radio.stop() == 0
    assert desk.settings.read_text() == damaged

    radio = desk.start()
    desk.wait_until_shown(RED, NOTICES)
    mended = desk.settings.with_suffix(".new")
    mended.write_text("transmit: off\n")
    mended.replace(desk.settings)
    radio.wait_for("microphone", "off")
    desk.wait_until_shown(RED, NOTICES, False)


def test_the_map_places_its_sounds(humming_desk):
    desk = humming_desk
    desk.start()
    tap = desk.tap("speakers")

    def wait_until_louder(side):
        offset = tap.stat().st_size

        def is_louder():
            peaks = numpy.abs(stereo_from(tap, "<f4", offset)[-RATE // 4:]).max(axis=0, initial=0)
            return peaks[side] > 0.005 + 3 * peaks[1 - side]
        wait_until(is_louder, f"sound in channel {side}")

    # Facing north: just west of the station, east of the clock, and west of the dice.
    for x, y, side in ((704, 243, 1), (585, 340, 0), (880, 340, 1)):
        desk.display.click(x, y)
        wait_until_louder(side)


def test_an_idle_window_is_not_repainted(humming_desk):
    radio = humming_desk.start()

    def rests():
        """Mesa's software renderer paints on threads of its own."""
        painters = [task for task in Path(f"/proc/{radio.popen.pid}/task").iterdir()
                    if (task / "comm").read_text().startswith("llvmpipe")]
        if not painters:
            pytest.skip("this Mesa has no rendering threads to watch")
        before = [(task / "schedstat").read_text() for task in painters]
        time.sleep(1)
        return before == [(task / "schedstat").read_text() for task in painters]
    wait_until(rests, "a second with no painting")


@pytest.mark.parametrize("flags, code, words", [
    ([], 1, "there is no display"),
    (["wilco1.SECRET"], 2, "a token goes in the window"),
    (["--token-file", "wilco1.SECRET"], 2, "--token-file cannot be read: No such file"),
    (["--station", "file:///SECRET"], 2, "http"),
])
def test_a_bad_start_is_explained(flags, code, words, tmp_path):
    done = subprocess.run([BIN / "wilco-radio", *flags], capture_output=True, text=True, cwd=tmp_path,
                          timeout=30, env={"SDL_VIDEODRIVER": "x11", "DBUS_SESSION_BUS_ADDRESS": "disabled:"})
    assert done.returncode == code and words in done.stderr
    assert "wilco1.SECRET" not in done.stderr
