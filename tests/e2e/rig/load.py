import json

from .process import BIN, Process, wait_until


class Load(Process):
    """wilco-bench talking in rooms of its own on the cluster, and checking every frame, until finish()."""

    def __init__(self, cluster, workload, size):
        super().__init__(cluster.folder, f"load-{len(cluster.processes)}", [
            BIN / "wilco-bench", "fanout", "--json", "--workload", workload, "--size", size, "--rounds", 1,
            "--seconds", 3600, "--credentials", cluster.control.credentials("game")])

    def wait_until_measuring(self):
        wait_until(lambda: "measuring" in self.log or not self.running, "the load to begin")
        assert self.running, self.log
        return self

    def finish(self):
        """Returns its report."""
        assert self.stop() == 0, self.log
        return json.loads(self.stdout_path.read_text())
