"""A desktop of a test's own: an X server, a PulseAudio with virtual devices, and wilco-radio on them."""

import json
import struct
import subprocess

import numpy

from .process import BIN, PATIENCE, Process, wait_until

RATE = 48000


class Daemon(Process):
    def start(self):
        super().start()
        try:
            wait_until(self.is_up, self.name)
        except AssertionError:
            self.kill()
            raise
        return self

    def kill(self):
        """Gently, so that it removes its socket."""
        self.stop()

    def attempt(self, *command):
        """Runs one of its clients."""
        return subprocess.run([str(part) for part in command], env=self.env, capture_output=True, text=True,
                              timeout=PATIENCE)

    def run(self, *command):
        done = self.attempt(*command)
        assert done.returncode == 0, f"{command}: {done.stderr}"
        return done.stdout.strip()


class Display(Daemon):
    """With no window manager, a window sits in the middle and has the focus only when it is given it."""

    def __init__(self, folder, size=(1120, 700)):
        self.size = size
        self.pixels_path = folder / "Xvfb_screen0"
        super().__init__(folder, "xvfb", ["Xvfb", "-displayfd", 1, "-nolisten", "tcp", "-noreset", "-fbdir",
                                          folder, "-screen", 0, f"{size[0]}x{size[1]}x24"])

    def start(self):
        super().start()
        self.env["DISPLAY"] = ":" + self.stdout_path.read_text().strip()
        return self

    def is_up(self):
        return self.stdout_path.read_text().endswith("\n")

    def xdotool(self, *arguments):
        return self.run("xdotool", *arguments)

    def click(self, x, y):
        self.xdotool("mousemove", x, y, "click", 1)

    def pixels(self):
        """Rows of (red, green, blue)."""
        dump = self.pixels_path.read_bytes()
        header_size, colours = struct.unpack_from(">I", dump)[0], struct.unpack_from(">I", dump, 76)[0]
        width, height = self.size
        bgra = numpy.frombuffer(dump, numpy.uint8, 4 * width * height, header_size + 12 * colours)
        return bgra.reshape(height, width, 4)[:, :, 2::-1]

    def count(self, colour, area):
        """How many pixels of (left, top, right, bottom) are near 0xRRGGBB, as those of thin letters are."""
        left, top, right, bottom = area
        matches = abs(self.pixels()[top:bottom, left:right] - numpy.array([*colour.to_bytes(3, "big")])) < 45
        return int(matches.all(axis=2).sum())


class SoundServer(Daemon):
    """Its devices go by one word, which is both their name and what a player sees."""

    def __init__(self, folder):
        self.socket = folder / "pa"
        self.modules = {}
        super().__init__(folder, "pulseaudio", [
            "pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--realtime=no", "--disable-shm",
            "-L", f"module-native-protocol-unix socket={self.socket} auth-anonymous=1",
        ], {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "XDG_CONFIG_HOME": str(folder),
            "PULSE_SERVER": f"unix:{self.socket}", "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "DBUS_SYSTEM_BUS_ADDRESS": "disabled:", "LC_ALL": "C.UTF-8"})

    def is_up(self):
        return self.attempt("pactl", "info").returncode == 0

    def _load(self, name, *module):
        self.modules[name] = self.run("pactl", "load-module", *module)

    def plug_output(self, name):
        self._load(name, "module-null-sink", f"sink_name={name}", f"rate={RATE}", "norewinds=1",
                   f"sink_properties=device.description={name}")

    def plug_humming_mic(self, name, hz):
        self._load(name, "module-sine-source", f"source_name={name}", f"frequency={hz}", "rate=44100",
                   f"source_properties=device.description={name}")

    def plug_mic(self, name, fed_by):
        """It hears what is played to the output `fed_by`."""
        self._load(name, "module-remap-source", f"source_name={name}", f"master={fed_by}.monitor",
                   f"source_properties=device.description={name}")

    def unplug(self, name):
        self.run("pactl", "unload-module", self.modules.pop(name))

    def recordings(self):
        """How many streams are open on any microphone."""
        return len(json.loads(self.run("pactl", "--format=json", "list", "short", "source-outputs")))

    def tap(self, output, path):
        """A Process, not yet started, that writes what an output plays to `path`, as stereo floats."""
        path.touch()
        return Process(path.parent, path.stem, [
            "parec", "-d", f"{output}.monitor", "--format=float32le", f"--rate={RATE}", "--latency-msec=50",
            "--raw", path], self.env)


class Radio(Process):
    """wilco-radio."""

    def __init__(self, folder, name, display, sound, flags=(), drivers="pulseaudio"):
        self.display = display
        env = sound.env | {"DISPLAY": display.env["DISPLAY"], "SDL_VIDEODRIVER": "x11",
                           "SDL_AUDIODRIVER": drivers, "XDG_CACHE_HOME": str(folder.parent / "cache")}
        super().__init__(folder, name, [BIN / "wilco-radio", *flags], env)

    def said(self, topic):
        """Its log's lines on one topic."""
        return [line.removeprefix(f"{topic}: ") for line in self.log.split("\n")[:-1]
                if line.startswith(f"{topic}: ")]

    def wait_for(self, topic, words=""):
        """Until its latest line on the topic has these words. Returns that line."""
        def latest():
            assert self.running, f"wilco-radio exited with {self.popen.returncode}:\n{self.log}"
            return [line for line in self.said(topic)[-1:] if words in line]
        return wait_until(latest, f"{topic}: {words}")[0]

    def focus(self):
        window = self.display.xdotool("search", "--sync", "--onlyvisible", "--name", "^Wilco Radio$")
        self.display.xdotool("windowfocus", "--sync", window)
        return self
