import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from .process import free_port


class Postgres:
    """A throwaway server on loopback, which a test can crash and start again."""

    def __init__(self, host="127.0.0.1"):
        """It trusts whoever reaches it, so give another host only on a private network."""
        self._host = host

    def __enter__(self):
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"),
                           key=lambda path: float(path.parts[-3]))
        if not installed:
            pytest.skip("NOT TESTED: PostgreSQL is not installed")
        self._bin = installed[-1].parent
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._folder = Path(tempfile.mkdtemp(prefix="wilco-postgres-", dir="/tmp"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self.port = free_port()
        self.url = f"postgresql://wilco@{self._host}:{self.port}/postgres"
        self._run("initdb", "--username=wilco", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        (self._folder / "data/pg_hba.conf").write_text("host all all all trust\n")
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log",
                  "--options", f"-h {self._host} -p {self.port} -k ''")

    def crash(self):
        self._run("pg_ctl", "stop", "--mode", "immediate")

    def sql(self, *statements, database="postgres"):
        """Returns what they print."""
        commands = [f"--command={statement}" for statement in statements]
        return subprocess.run([self._bin / "psql", "-XAtq", *commands, self.url_of(database)],
                              check=True, capture_output=True, text=True).stdout.strip()

    def url_of(self, database):
        return f"{self.url.rsplit('/', 1)[0]}/{database}"

    def restart_as_standby(self):
        self.crash()
        (self._folder / "data/standby.signal").touch()
        self.start()

    def _run(self, program, *arguments):
        # Not subprocess's user=, which needs a real fork: gRPC's threads do not survive one.
        as_owner = ["runuser", "-u", self._user, "--"] if self._user else []
        subprocess.run([*as_owner, self._bin / program, *arguments, "--pgdata", self._folder / "data"],
                       cwd="/", check=True, stdout=subprocess.DEVNULL)
