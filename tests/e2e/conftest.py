"""Fixtures for tests against the real binaries, which are taken from $WILCO_BIN or build/release/bin."""

import pytest

from rig import Cluster, Postgres, speech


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
