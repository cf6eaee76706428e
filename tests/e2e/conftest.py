"""Fixtures for tests against the real binaries, which are taken from $WILCO_BIN or build/release/bin."""

import os

import numpy
import pytest
import soundfile

# Before gRPC is imported. Its fork handlers can deadlock a test that starts a process, and an idle channel
# otherwise takes 5 s to notice that control has restarted.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
os.environ["GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS"] = "20"
# Clients would ask the machine's own proxy for the tests' loopback addresses.
for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[variable]

from libwilco import Library  # noqa: E402
from rig import BIN, Cluster, Postgres, Relay, namespaces, speech  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--xdp", action="store_true", help="every relay sends by AF_XDP; it needs root")


def pytest_configure(config):
    if config.getoption("xdp"):
        namespaces.route_loopback_through_a_wire()
        Relay.xdp_interface = namespaces.WIRE


@pytest.fixture
def empty_cluster(tmp_path):
    """Nothing started yet. Whatever a test starts is ended after it, and its log shown on failure."""
    with Cluster(tmp_path) as made:
        yield made


@pytest.fixture
def cluster(empty_cluster):
    """Control, and one relay named relay-1."""
    empty_cluster.start_control()
    empty_cluster.start_relay()
    return empty_cluster


@pytest.fixture
def postgres():
    """A server of the test's own, which it may stop and start."""
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def speech_file(tmp_path_factory):
    """About three seconds of a person speaking, as a WAV."""
    return speech.write_recording(tmp_path_factory.mktemp("speech") / "speech.wav")


@pytest.fixture(scope="session")
def libwilco():
    """The C API, in this process."""
    return Library(BIN.parent / "lib/libwilco.so.0")


@pytest.fixture(scope="session")
def long_speech(speech_file, tmp_path_factory):
    samples, rate = soundfile.read(speech_file)
    path = tmp_path_factory.mktemp("long") / "long.wav"
    soundfile.write(path, numpy.resize(samples, 120 * rate), rate)
    return path
