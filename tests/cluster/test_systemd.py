"""The units under Debian 13's systemd, which runs in a container on this machine's network."""

import json
import re

import pytest

from calls import Calls
from machine import EXTERNAL, run
from rig import ROOT, wait_until

BOOT = ("umount -R /sys/fs/cgroup; mount -t cgroup2 cgroup2 /sys/fs/cgroup; mount --make-rshared /; "
        "systemctl mask systemd-sysctl systemd-binfmt systemd-modules-load; "
        "systemctl mask proc-sys-fs-binfmt_misc.automount; "
        "exec /usr/lib/systemd/systemd --unit=basic.target")
INSTALL = """
    install -m 644 systemd/*.service /etc/systemd/system/
    install -D -m 644 systemd/wilco.sysusers /etc/sysusers.d/wilco.conf
    install -D -m 600 -t /etc/wilco systemd/etc/*.yaml
    systemd-sysusers && systemctl daemon-reload"""


def shell(script, input="", **options):
    return run("docker", "exec", "--interactive", "server", "sh", "-ec", script, input=input, **options)


def wilcoctl(*arguments):
    return shell(" ".join(["wilcoctl --credentials /var/lib/wilco/admin.yaml", *arguments]))


def switch_to_af_xdp(relay):
    """At its next start, with the manual's own lines."""
    lines = re.search(r"```ini\n(.*?)```", (ROOT / "docs/operators/one-host.md").read_text(), re.S)[1]
    shell(f"systemctl edit --stdin wilco-relay@{relay}", input=lines)
    shell(f"echo 'xdp: outside' >>/etc/wilco/relay-{relay}.yaml")


@pytest.fixture(autouse=True)
def server(docker):
    run("docker", "run", "--detach", "--name=server", "--network=host", "--cgroupns=private", "--tmpfs=/run",
        "--cap-add=SYS_ADMIN", "--cap-add=IPC_LOCK",
        "--security-opt=seccomp=unconfined", "--security-opt=apparmor=unconfined",
        "--env=container=docker", f"--volume={ROOT}/systemd:/systemd:ro",
        "wilco-systemd:test", "sh", "-c", BOOT)
    wait_until(lambda: shell("systemctl is-active basic.target", check=False), "systemd")
    yield
    print(shell("journalctl --lines=40"))
    run("docker", "rm", "--force", "server")


def test_one_server_carries_calls_through_a_restart_of_each_service(processes):
    shell(INSTALL)
    assert shell("systemd-analyze verify wilco-control.service wilco-relay@a.service 2>&1") == ""
    shell(f"sed -i 's/^#advertise: voice.example.com/advertise: {EXTERNAL}/' /etc/wilco/relay-?.yaml")
    shell("systemctl enable --now wilco-control wilco-relay@a wilco-relay@b")
    wait_until(lambda: len(json.loads(wilcoctl("-o json relay list")).get("relays", [])) == 2, "both relays")

    calls = Calls(processes, wilcoctl)
    switch_to_af_xdp("b")
    for unit in ("wilco-control", "wilco-relay@a", "wilco-relay@b"):
        shell(f"systemctl restart {unit}")
    calls.assert_moved_with_no_loss()
    assert "AF_XDP" in shell("journalctl --unit wilco-relay@b")
    assert shell("systemctl show --value -p NRestarts wilco-control wilco-relay@a").split() == ["0", "0"]
