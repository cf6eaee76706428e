"""As much of libwilco.so.0 as the tests call. It is apart from `rig`, so that a bare process can use it."""

import ctypes
import time
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_size_t, c_void_p

import numpy

RATE = 48000
BLOCK = RATE // 100
STATION_PLAYING, STATION_RETRYING = 2, 3


class SdkError(Exception):
    pass


class SoundInfo(ctypes.Structure):
    _fields_ = [("samples", POINTER(ctypes.c_float)), ("count", c_size_t), ("duration_us", c_int64),
                ("channels", c_int32)]


class StationStatus(ctypes.Structure):
    _fields_ = [("error", c_char_p), ("state", c_int32)]


class Hud(ctypes.Structure):
    _fields_ = [*((name, c_char_p) for name in ("message", "selected_net", "name", "second", "keyed_net")),
                ("on_air", c_void_p), ("on_air_count", c_size_t), ("state", c_int32), ("refusal", c_int32)]


class Library:
    def __init__(self, path):
        self.c = ctypes.CDLL(str(path))
        self.c.wilco_last_error.restype = c_char_p
        self.c.wilco_client_hud.restype = POINTER(Hud)
        self.c.wilco_station_get_status.restype = POINTER(StationStatus)

    def call(self, name, *arguments):
        encoded = (each.encode() if isinstance(each, str) else each for each in arguments)
        if getattr(self.c, f"wilco_{name}")(*encoded) != 0:
            raise SdkError(self.c.wilco_last_error().decode())

    def make(self, name, *arguments):
        handle = c_void_p()
        self.call(name, *arguments, byref(handle))
        return handle

    def fields(self, name, handle, *wanted):
        """Of the struct that a call gives a copy of."""
        copy = getattr(self.c, f"wilco_{name}")(handle)
        values = [getattr(copy.contents, field) for field in wanted]
        self.c.wilco_free(copy)
        return [value.decode() if isinstance(value, bytes) else value for value in values]

    def load_sound(self, path):
        """Its first channel."""
        sound, info = self.make("sound_load", str(path)), SoundInfo()
        self.call("sound_describe", sound, byref(info))
        samples = numpy.ctypeslib.as_array(info.samples, [info.count])[::info.channels].copy()
        self.c.wilco_sound_destroy(sound)
        return samples


class Client:
    def __init__(self, library, **settings):
        self.library = library
        self.handle = library.make("client_create", None)
        for key, value in settings.items():
            self.call("set", key, value)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.library.c.wilco_client_destroy(self.handle)

    def call(self, name, *arguments):
        self.library.call(f"client_{name}", self.handle, *arguments)

    def hud(self, field):
        return self.library.fields("client_hud", self.handle, field)[0]

    def is_connected(self):
        return self.hud("state") == 0

    def set_key(self, down):
        self.call("set_key", 0, int(down))

    def run_until(self, done, hz=0, timeout=30):
        """Plays the sound card, with a tone at the microphone. done() gets the last half second of output."""
        heard, start = numpy.zeros(50 * BLOCK, numpy.float32), time.monotonic()
        for step in range(100 * timeout):
            if done(heard):
                return
            time.sleep(max(0, start + step / 100 - time.monotonic()))
            times = (step * BLOCK + numpy.arange(BLOCK)) / RATE
            pushed = (0.3 * numpy.sin(2 * numpy.pi * hz * times)).astype(numpy.float32)
            pulled = numpy.zeros(2 * BLOCK, numpy.float32)
            self.call("push", c_void_p(pushed.ctypes.data), c_size_t(len(pushed)))
            self.call("pull", c_void_p(pulled.ctypes.data), c_size_t(len(pulled)))
            heard = numpy.concatenate([heard[BLOCK:], pulled[::2]])
        raise TimeoutError(f"waited {timeout} s in vain")

    def hum(self, hz, seconds):
        blocks = iter(range(round(100 * seconds), -1, -1))
        self.run_until(lambda _: next(blocks) == 0, hz)
