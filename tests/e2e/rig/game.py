"""wilco::game, through tests/game_driver."""

import subprocess

from .process import BIN, clean_environment, wait_until


class Game:
    def __init__(self, cluster):
        self._control = cluster.control
        self._output = cluster.folder / "game.out"
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                [BIN.parent / "test-bin/wilco_game_driver", cluster.control.credentials("game")],
                stdin=subprocess.PIPE, stdout=output, text=True, env=clean_environment())
        self._tickets = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def send(self, *commands):
        self._tickets += sum(not command.startswith("move") for command in commands)
        print(*commands, sep="\n", file=self.process.stdin, flush=True)

    def events(self, *kinds):
        """Each as (kind, ticket, player, text)."""
        lines = self._output.read_text().split("\n")[:-1]
        return [event for event in (line.split("\t") for line in lines) if event[0] in kinds]

    def endings(self):
        """Waits for every command to end."""
        kinds = "applied", "pending", "failed"
        wait_until(lambda: len(self.events(*kinds)) >= self._tickets, "the commands to end")
        return [event[0] for event in self.events(*kinds)]

    def tokens(self, player):
        return [text for _, _, whose, text in self.events("token") if whose == player]

    def sit_out_a_restart(self):
        """Kills control and starts it again, and waits until the game has restored its rooms."""
        restores = len(self.events("restored"))
        self._control.kill()
        self._control.start()
        wait_until(lambda: len(self.events("restored")) > restores, "the game to restore its rooms")
