import json

from .process import BIN, Process, wait_until


class Bot(Process):
    """wilco-bot. With neither --say nor --seconds it listens until finish()."""

    def __init__(self, folder, name, token, flags=(), launcher=()):
        token_file = folder / f"{name}.token"
        token_file.write_bytes(token.encode())
        if not {"--say", "--mic", "--seconds"} & set(flags):
            flags = [*flags, "--seconds", 600]
        super().__init__(folder, name, [*launcher, BIN / "wilco-bot", "--token-file", token_file, *flags])

    def events(self, kind=None, **fields):
        """Those printed so far that are of this kind and have these fields."""
        whole_lines = self.stdout_path.read_text().split("\n")[:-1]
        wanted = fields | ({"event": kind} if kind else {})
        return [event for event in map(json.loads, whole_lines) if wanted.items() <= event.items()]

    def wait_for(self, kind, count=1, **fields):
        """Returns the count-th such event."""
        def seen():
            running = self.running
            found = self.events(kind, **fields)[count - 1:]
            assert found or running, f"{self.name} exited without {kind}: {self.events()}\n{self.log}"
            return found
        return wait_until(seen, f"{kind} from {self.name}")[0]

    def stats(self):
        """Waits for the bot to end by itself."""
        self.wait()
        return self.events("stats")[0]

    def finish(self):
        """Ends the bot, and returns its stats."""
        if self.running:
            self.stop()
        return self.stats()
