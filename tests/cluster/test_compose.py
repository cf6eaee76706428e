"""docker/compose.yaml on a real engine, all but Grafana, which Debian does not have."""

import json

import pytest

from calls import Calls
from machine import EXTERNAL, run
from rig import ROOT, wait_until

SERVICES = ["control", "relay-a", "relay-b"]


def compose(*arguments, **options):
    return run("docker-compose", "--file", ROOT / "docker/compose.yaml", *arguments, **options)


def up(*flags):
    compose("up", "--detach", "--wait", "--no-build", *flags)


def wilcoctl(*arguments):
    return compose("exec", "-T", "control", "wilcoctl", *arguments)


def ask_prometheus(path):
    answer = run("curl", "-sSf", "--retry", 20, "--retry-all-errors", f"127.0.0.1:9090/api/v1/{path}")
    return json.loads(answer)["data"]


@pytest.fixture(autouse=True)
def project(docker, monkeypatch):
    monkeypatch.setenv("PROMETHEUS_IMAGE", "wilco-prometheus:test")
    yield
    print(compose("logs", "--tail=20"))
    compose("down", "--volumes", "--timeout=1")


def test_with_nothing_set_two_bots_talk_and_prometheus_scrapes_every_service():
    up(*SERVICES, "prometheus")
    said = compose("run", "--rm", "-T", "tools")
    assert all(words in said for words in ("relay-a: ", "relay-b: ", "Loud and clear.")), said

    def scraped():
        targets = ask_prometheus("targets")["activeTargets"]
        return sorted(each["labels"]["instance"].split(":")[0] for each in targets if each["health"] == "up")
    wait_until(lambda: scraped() == SERVICES, "every service to be scraped", 60)
    assert ask_prometheus("rules")["groups"]
    for service in SERVICES:
        assert compose("exec", "-T", service, "id", "-u").strip() == "10001"
    assert compose("exec", "-T", "relay-a", "ls", "/etc/wilco", "/var/lib/wilco").count(".") == 1


def test_players_on_another_host_lose_nothing_as_each_service_is_replaced(processes, monkeypatch):
    monkeypatch.setenv("WILCO_HOST", EXTERNAL)
    up(*SERVICES)
    calls = Calls(processes, wilcoctl)
    for service in SERVICES:
        up("--no-deps", "--force-recreate", service)
    calls.assert_moved_with_no_loss()


def test_the_relays_key_changes_under_a_call_and_a_backup_restores(processes, monkeypatch):
    monkeypatch.setenv("WILCO_HOST", EXTERNAL)
    up(*SERVICES)
    calls = Calls(processes, wilcoctl)
    wilcoctl("key", "create", "relay2", "--role", "relay", "--out", "/var/lib/wilco/relay2.yaml")
    monkeypatch.setenv("WILCO_RELAY_FILE", "relay2.yaml")
    compose("run", "--rm", "--no-deps", "-T", "credentials")
    for relay in SERVICES[1:]:
        compose("restart", relay)
        up("--no-deps", "--no-recreate", relay)
    wilcoctl("key", "revoke", "relay")
    calls.assert_moved_with_no_loss()

    backup = compose("exec", "-T", "control", "wilco-control", "backup", "-")
    wilcoctl("room", "create", "after-the-backup")
    compose("stop", "control")
    compose("run", "--rm", "-T", "control", "restore", "--overwrite", "-", input=backup)
    compose("start", "control")
    rooms = wilcoctl("room", "list")
    assert "one" in rooms and "after-the-backup" not in rooms
    assert "Loud and clear." in compose("run", "--rm", "--no-deps", "-T", "tools")


def test_the_radio_check_fails_when_players_are_given_a_wrong_address(monkeypatch):
    monkeypatch.setenv("WILCO_HOST", "198.51.100.2")
    up(*SERVICES)
    with pytest.raises(AssertionError, match="FAILED: no relay answered"):
        compose("run", "--rm", "-T", "tools")
    assert "radio-check" not in wilcoctl("room", "list")
