"""Docker, Kubernetes and systemd for real. Run these with `scripts/test cluster`."""

import os

import pytest

os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"

import machine  # noqa: E402
from rig import Cluster, Process, wait_until  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def network():
    if "WILCO_SANDBOX" not in os.environ:
        pytest.exit("these tests change the network they run in: use scripts/test cluster", 2)
    machine.make_network()


@pytest.fixture
def processes(tmp_path):
    with Cluster(tmp_path) as owner:
        yield owner


@pytest.fixture(scope="module")
def docker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docker")
    for name in [name for name in os.environ if name.startswith("DOCKER_")]:
        del os.environ[name]
    os.environ["DOCKER_CONFIG"] = str(folder)
    engine = Process(folder, "dockerd", ["dockerd", "--oom-score-adjust=0"]).start()
    wait_until(lambda: machine.run("docker", "info", check=False), "Docker", 120)
    for image in ("control", "relay", "tools", "prometheus", "systemd"):
        machine.run("docker", "load", "--input", machine.IMAGES / f"wilco-{image}.tar")
    yield
    engine.stop()
    machine.run("iptables", "--policy", "FORWARD", "ACCEPT")
