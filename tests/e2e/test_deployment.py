"""What the services do for the sake of Docker, Kubernetes and systemd."""

import socket

import pytest
import yaml

from rig import free_port, wait_until


@pytest.fixture
def mounted(empty_cluster, tmp_path):
    """A folder in which control's admin key and CA are files of their own, as Windows would save them."""
    written = yaml.safe_load(empty_cluster.start_control().credentials().read_text())
    (tmp_path / "key").write_text(f"\ufeff{written['key']}\n", newline="\r\n")
    (tmp_path / "ca.crt").write_text(written["ca"], newline="\r\n")
    (tmp_path / "empty").touch()
    return tmp_path


def test_credentials_can_name_their_key_and_ca(empty_cluster, mounted):
    file = mounted / "mounted.yaml"
    file.write_text(f"address: {empty_cluster.control.address}\nkey_file: key\nca_file: {mounted}/ca.crt\n")
    assert "admin" in empty_cluster.ctl("key", "list", credentials=file).stdout
    assert "valid" in empty_cluster.ctl("config", "check", file).stdout


@pytest.mark.parametrize("lines, cause", [
    ("key_file: missing", "mounted.yaml:2: cannot read"),
    ("key_file: key\nkey: k", "mounted.yaml:2: give key or key_file, not both"),
    ("key_file: key\nca_file: key", "mounted.yaml:3: ca must be a certificate"),
    ("key_file: empty", "key is required"),
])
def test_a_bad_reference_is_named(empty_cluster, mounted, lines, cause):
    file = mounted / "mounted.yaml"
    file.write_text(f"address: {empty_cluster.control.address}\n{lines}\n")
    assert cause in empty_cluster.ctl("status", credentials=file, expect=2).stderr


def test_control_tells_systemd_once_its_credentials_are_written(empty_cluster, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        name = f"wilco-test-{free_port()}"
        systemd.bind(f"\0{name}")
        systemd.settimeout(30)
        control = empty_cluster.start_control(wait=False, env={"NOTIFY_SOCKET": f"@{name}"})
        assert systemd.recv(100) == b"READY=1"
    assert control.credentials("relay").exists()


def test_the_entry_port_only_sends_players_on(empty_cluster):
    cluster, entry = empty_cluster, f"127.0.0.1:{free_port()}"
    cluster.start_control("--entry-address", entry)
    tokens = [cluster.admit(room, "ann") for room in "abc"]  # With no relay yet, they name only the entry.
    relay = cluster.start_relay("--entry-listen", entry)
    for token in tokens:
        cluster.bot(token)
    assert relay.metric("wilco_relay_hellos_total", result="redirected") >= len(tokens)
    assert 'wilco_relay_worker_load{worker="entry"}' in relay.metrics()

    def players_by_worker():
        workers = cluster.ctl_json("relay", "list")["relays"][0]["workers"]
        return [worker.get("connections") for worker in workers]
    wait_until(lambda: players_by_worker() == [len(tokens)], "control to see one worker, with every player")
