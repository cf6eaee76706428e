import os
from dataclasses import dataclass
from pathlib import Path

from rig import BIN, ROOT, Bot, Control, Relay
from rig.programs import run


@dataclass(frozen=True)
class Release:
    """One version's source and build. Its methods start that version's programs in a rig.Cluster."""

    name: str
    source: Path
    build: Path

    @property
    def c_headers(self):
        return self.source / "clients/sdk/c/include"

    @property
    def library(self):
        return self.build / "lib/libwilco.so.0"

    def adopt(self, process):
        """Makes a process run this version's program from its next start."""
        process.command[0] = str(self.build / "bin" / Path(process.command[0]).name)
        return process

    def run(self, program, *arguments, **options):
        return run(self.build / "bin" / program, *arguments, **options)

    def ctl(self, cluster, *arguments, credentials=None, **options):
        return self.run("wilcoctl", "--credentials", credentials or cluster.control.credentials(), *arguments,
                        **options)

    def start_control(self, cluster, *flags, **options):
        control = Control(cluster.folder, f"control-{len(cluster.controls) + 1}", flags, **options)
        cluster.controls.append(cluster.own(self.adopt(control)).wait_ready())
        cluster.control = cluster.controls[0]
        cluster.api = cluster.api or cluster.connect(address=control.address)
        return control

    def start_relay(self, cluster):
        name = f"relay-{len(cluster.relays) + 1}"
        relay = Relay(cluster.folder, name, cluster.control.credentials("relay"))
        cluster.relays.append(cluster.own(self.adopt(relay)).wait_ready())
        cluster.relay = cluster.relays[0]
        return relay

    def replace(self, service):
        """As an operator does: SIGTERM, and then this version with the same flags."""
        assert service.stop() == 0
        return self.adopt(service).start().wait_ready()

    def bot(self, cluster, token, *flags):
        bot = cluster.own(self.adopt(Bot(cluster.folder, f"bot-{len(cluster.processes)}", token, flags)))
        bot.wait_for("connected")
        return bot


def _given(variable):
    assert variable in os.environ, f"{variable} is not set: use scripts/test upgrade"
    return Path(os.environ[variable]).resolve()


PREVIOUS = Release("0.2.0", _given("WILCO_PREVIOUS_SOURCE"), _given("WILCO_PREVIOUS_BUILD"))
CURRENT = Release("today", ROOT, BIN.parent)
