"""Recorded speech, from Debian's pocketsphinx-testdata, and a measure of whether it was heard."""

import numpy
import soundfile

RECORDING = "/usr/share/pocketsphinx/test/data/goforward.raw"
RATE = 16000


def write_recording(path, seconds=None):
    """Repeats or cuts it to `seconds`, if given."""
    samples = numpy.fromfile(RECORDING, dtype="<i2")
    soundfile.write(path, samples if seconds is None else numpy.resize(samples, int(seconds * RATE)), RATE)
    return path


def _envelope(path):
    samples, rate = soundfile.read(path, always_2d=True)
    step = rate // 100
    mono = samples.mean(axis=1)[:len(samples) // step * step]
    return numpy.sqrt((mono.reshape(-1, step) ** 2).mean(axis=1))


def likeness(source, recording):
    """The best correlation, -1 to 1, of the source's loudness over time with any stretch of the recording's.
    Loudness survives the codec and the jitter buffer's stretching, as the waveform does not."""
    wanted = _envelope(source)
    heard = numpy.pad(_envelope(recording), len(wanted))
    windows = numpy.lib.stride_tricks.sliding_window_view(heard, len(wanted))
    return max((numpy.corrcoef(wanted, window)[0, 1] for window in windows if window.std() > 0), default=0.0)
