"""Building and running programs that use Wilco from outside."""

import subprocess

from . import speech
from .process import BIN, ROOT, clean_environment

BUILD = BIN.parent
EXAMPLES = ROOT / "clients/examples"
# A deep buffer, so that a busy machine leaves no gaps.
PLAIN_LISTENING = ["--set", "radio_effect=false", "--set", "jitter_adaptive=false",
                   "--set", "jitter_frames=12"]


def run(*command, expect=0, env=None, timeout=900, **options):
    """Returns standard output, or with another exit code expected, standard error."""
    done = subprocess.run([str(part) for part in command], capture_output=True, encoding="utf-8",
                          errors="replace", env=clean_environment() | (env or {}), timeout=timeout, **options)
    assert done.returncode == expect, f"{command}: {done.returncode}\n{done.stdout[-4000:]}{done.stderr}"
    return done.stdout if expect == 0 else done.stderr


def expect_heard(cluster, speech_file, speak):
    """Calls speak(token), which has to say the file to a listening bot. Returns what that returns."""
    recording = cluster.folder / "heard.wav"
    listener = cluster.bot(cluster.admit("match", "bob", team="red"), "--record", recording, *PLAIN_LISTENING)
    result = speak(cluster.admit("match", "ann", team="red"))
    listener.wait_for("transmission_end", player="ann", net="team")
    assert listener.finish()["frames_received"] > 80
    assert speech.likeness(speech_file, recording) > 0.8
    return result
