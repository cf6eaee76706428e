import json
import signal
import subprocess

from .api import Api
from .bot import Bot
from .process import BIN, PATIENCE, clean_environment
from .services import Control, Relay

CRASHES = {-signal.SIGABRT, -signal.SIGBUS, -signal.SIGFPE, -signal.SIGILL, -signal.SIGSEGV}


class Cluster:
    """Owns the processes of one test. `control`, `relay` and `api` are the first of each."""

    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.controls = []
        self.relays = []
        self.control = self.relay = self.api = None
        self._apis = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        crashed = [each.name for each in self.processes if each.popen.poll() in CRASHES]
        not_by_xdp = [relay.name for relay in self.relays if relay.has_shunned_xdp()]
        for process in reversed(self.processes):
            process.kill()
        for process in self.processes[:5] + self.processes[5:][-15:]:
            print(f"---- {process.name}\n{process.log[-3000:]}{process.stdout_path.read_text()[-1500:]}")
        for api in self._apis:
            api.channel.close()
        assert not crashed, f"crashed: {crashed}"
        assert not not_by_xdp, f"sent voice, but not by AF_XDP: {not_by_xdp}"

    def own(self, process):
        """Starts any Process, and ends it with the test."""
        try:
            process.start()
        finally:
            if process.popen:  # It may have started, and then not come up.
                self.processes.append(process)
        return process

    def start_control(self, *flags, wait=True, **options):
        control = self.own(Control(self.folder, f"control-{len(self.controls) + 1}", flags, **options))
        self.controls.append(control)
        self.control = self.controls[0]
        if wait:
            control.wait_ready()
            self.api = self.api or self.connect(address=control.address)
        return control

    def start_relay(self, *flags, name=None, credentials=None, wait=True, **options):
        name = name or f"relay-{len(self.relays) + 1}"
        credentials = credentials or self.control.credentials("relay")
        relay = self.own(Relay(self.folder, name, credentials, flags, **options))
        self.relays.append(relay)
        self.relay = self.relays[0]
        return relay.wait_ready() if wait else relay

    def relay_of(self, room):
        """The Relay that serves a room, or None."""
        name = self.api.GetRoom(room=room).room.relay
        return next((relay for relay in reversed(self.relays) if relay.name == name), None)

    def connect(self, role="admin", **options):
        self._apis.append(Api(self.control.credentials(role), **options))
        return self._apis[-1]

    def admit(self, room, player, position=None, **session):
        """Returns the token. `position` is (x, y, z); the rest are fields of Session."""
        if position is not None:
            session["position"] = dict(zip("xyz", position))
        return self.api.AdmitSession(room=room, session={"player": player, **session}).token

    def bot(self, token, *flags, name="bot", connected=True, **options):
        """Starts wilco-bot and, unless told not to, waits until it has connected."""
        bot = self.own(Bot(self.folder, f"{name}-{len(self.processes)}", token, flags, **options))
        if connected:
            bot.wait_for("connected")
        return bot

    def ctl(self, *arguments, credentials=None, expect=0):
        """Runs wilcoctl, checks its exit code, and returns the CompletedProcess."""
        command = [BIN / "wilcoctl", "--credentials", credentials or self.control.credentials(), *arguments]
        done = subprocess.run([str(part) for part in command], capture_output=True, encoding="utf-8",
                              env=clean_environment(), timeout=2 * PATIENCE)
        assert done.returncode == expect, f"exit code {done.returncode}: {done.stdout}{done.stderr}"
        return done

    def ctl_json(self, *arguments, **options):
        return json.loads(self.ctl("-o", "json", *arguments, **options).stdout)
