"""Talks through the C API with ctypes: holds the key while a 16-bit WAV file plays as the microphone.

    python3 hello.py TOKEN FILE [LIBRARY]
"""

import ctypes
import sys
import time
import wave
from ctypes import POINTER, c_char_p, c_int32, c_size_t, c_uint64, c_void_p
from typing import Any

CONNECTED, DISCONNECTED, TRANSMISSION_STARTED, REFUSED = 0, 2, 4, 7
PRIMARY_KEY = 0


class Talker(ctypes.Structure):
    _fields_ = [("transmission", c_uint64), ("net", c_char_p), ("player", c_char_p), ("callsign", c_char_p),
                ("text", c_char_p), ("subtitle", c_char_p), ("local", c_int32)]


class Event(ctypes.Structure):
    _fields_ = [("type", c_int32), ("reason", c_int32), ("refusal", c_int32), ("outcome", c_int32),
                ("speech", c_uint64), ("relay", c_char_p), ("message", c_char_p), ("net", c_char_p),
                ("talker", Talker), ("unknown_net", c_int32)]


def load(path: str) -> ctypes.CDLL:
    wilco = ctypes.CDLL(path)

    def check(code: int) -> None:
        if code != 0:
            sys.exit(wilco.wilco_last_error().decode())

    def declare(name: str, returns: Any, *arguments: Any) -> None:
        function = getattr(wilco, f"wilco_{name}")
        function.restype, function.argtypes = returns, arguments

    declare("last_error", c_char_p)
    declare("refusal_name", c_char_p, c_int32)
    declare("free", None, c_void_p)
    declare("client_create", check, c_void_p, POINTER(c_void_p))
    declare("client_destroy", None, c_void_p)
    declare("client_join", check, c_void_p, c_char_p)
    declare("client_set_input_format", check, c_void_p, c_int32, c_int32)
    declare("client_set_key", check, c_void_p, c_int32, c_int32)
    declare("client_push_s16", check, c_void_p, c_char_p, c_size_t)
    declare("client_poll_event", POINTER(Event), c_void_p)
    return wilco


def handle_events(wilco: ctypes.CDLL, radio: c_void_p) -> bool:
    """Returns whether the client has just joined."""
    joined = False
    while pointer := wilco.wilco_client_poll_event(radio):
        try:
            event = pointer.contents
            joined |= event.type == CONNECTED
            if event.type == TRANSMISSION_STARTED:
                print(event.talker.player.decode(), "is on", event.talker.net.decode(), flush=True)
            elif event.type == REFUSED:
                sys.exit("refused: " + wilco.wilco_refusal_name(event.refusal).decode())
            elif event.type == DISCONNECTED:
                sys.exit(event.message.decode())
        finally:
            wilco.wilco_free(pointer)
    return joined


def talk(wilco: ctypes.CDLL, radio: c_void_p, speech: wave.Wave_read) -> None:
    rate, channels = speech.getframerate(), speech.getnchannels()
    wilco.wilco_client_set_input_format(radio, rate, channels)
    frames = rate // 100
    due = time.monotonic()
    for _ in range(speech.getnframes() // frames + 30):  # Silence follows, for the last words to get through.
        block = speech.readframes(frames)
        wilco.wilco_client_set_key(radio, PRIMARY_KEY, len(block) > 0)
        wilco.wilco_client_push_s16(radio, block.ljust(2 * frames * channels, b"\0"), frames * channels)
        handle_events(wilco, radio)
        due += frames / rate
        time.sleep(max(0.0, due - time.monotonic()))


def main(token: str, path: str, library: str = "libwilco.so.0") -> None:
    wilco = load(library)
    radio = c_void_p()
    wilco.wilco_client_create(None, ctypes.byref(radio))
    try:
        with wave.open(path, "rb") as speech:
            if speech.getsampwidth() != 2:
                sys.exit(f"{path} is not 16-bit")
            wilco.wilco_client_join(radio, token.encode())
            while not handle_events(wilco, radio):
                time.sleep(0.01)
            talk(wilco, radio, speech)
    finally:
        wilco.wilco_client_destroy(radio)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
