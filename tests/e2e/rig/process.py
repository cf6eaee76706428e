import os
import random
import signal
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ.get("WILCO_BIN", ROOT / "build/release/bin")).resolve()
PATIENCE = 30  # Seconds. Only a failing test waits this long.

PORTS = range(10000, 32700)  # Below the kernel's ephemeral range: see free_port.

_ports_given = set()


def wait_until(condition, what=None, timeout=PATIENCE):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what or condition}"
        time.sleep(0.02)
    return value


def _is_free(port):
    for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
        with socket.socket(socket.AF_INET, kind) as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                return False
    return True


def free_port(count=1):
    """The first of `count` free ports in a row. They are below the kernel's ephemeral range, so that no
    outgoing connection takes one while its service restarts."""
    while True:
        first = random.SystemRandom().choice(PORTS[:-count])
        ports = set(range(first, first + count))
        if not ports & _ports_given and all(map(_is_free, ports)):
            _ports_given.update(ports)
            return first


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith(("WILCO_", "GRPC_"))}


class Process:
    """A child whose output goes to files. It can be started again, with the same command."""

    def __init__(self, folder, name, command, env=None):
        self.name = name
        self.command = [str(part) for part in command]
        self.env = clean_environment() | (env or {})
        self.stdout_path = folder / f"{name}.out"
        self.log_path = folder / f"{name}.log"
        self.popen = None

    def start(self):
        with self.stdout_path.open("ab") as out, self.log_path.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command, env=self.env, stdin=subprocess.DEVNULL, stdout=out, stderr=log)
        return self

    @property
    def running(self):
        return self.popen is not None and self.popen.poll() is None

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    @property
    def peak_mib(self):
        """The most memory that it has had resident."""
        status = Path(f"/proc/{self.popen.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def send_signal(self, number):
        self.popen.send_signal(number)

    def wait(self, timeout=PATIENCE):
        """Returns the exit code."""
        return self.popen.wait(timeout)

    def stop(self, number=signal.SIGTERM):
        self.send_signal(number)
        return self.wait()

    def kill(self):
        self.stop(signal.SIGKILL)
