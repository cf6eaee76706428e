import http.client
import subprocess

from .process import BIN, PATIENCE, Process, clean_environment, free_port, wait_until


class Service(Process):
    def __init__(self, folder, name, command, env=None):
        self.metrics_port = free_port()
        super().__init__(folder, name, [*command, "--metrics-listen", f"127.0.0.1:{self.metrics_port}"], env)

    def get(self, path):
        """The status and body from the metrics port; the status is 0 if nothing answers."""
        connection = http.client.HTTPConnection("127.0.0.1", self.metrics_port, timeout=10)
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()
        except (OSError, http.client.HTTPException):
            return 0, ""
        finally:
            connection.close()

    def wait_ready(self):
        def ready():
            assert self.running, f"{self.name} exited:\n{self.log}"
            return self.get("/readyz")[0] == 200
        wait_until(ready, f"{self.name} to be ready")
        return self

    def metrics(self):
        """Each series, labels and all, with its value."""
        status, text = self.get("/metrics")
        assert status == 200
        samples = (line.rsplit(" ", 1) for line in text.splitlines() if line and not line.startswith("#"))
        return {series: float(value) for series, value in samples}

    def metric(self, name, **labels):
        """The sum of the series of this name that have these labels."""
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        named = {series: value for series, value in self.metrics().items() if series.split("{")[0] == name}
        assert named or labels, f"{self.name} has no metric {name}"
        return sum(value for series, value in named.items() if all(label in series for label in wanted))


class Control(Service):
    def __init__(self, folder, name, flags=(), env=None, host="127.0.0.1", port=None):
        self.port = port or free_port()
        self.address = f"{host}:{self.port}"
        self.state_dir = folder / name
        command = [BIN / "wilco-control", "--state-dir", self.state_dir, "--listen", self.address, *flags]
        super().__init__(folder, name, command, env)

    def credentials(self, role="admin"):
        return self.state_dir / f"{role}.yaml"

    def maintain(self, *arguments, **options):
        """Runs `backup` or `restore` with this control's settings, and returns the CompletedProcess."""
        return subprocess.run([*self.command, *map(str, arguments)], capture_output=True, text=True,
                              env=clean_environment(), timeout=2 * PATIENCE, **options)


class Relay(Service):
    xdp_interface = None  # For all of them.

    def __init__(self, folder, name, credentials, flags=(), env=None, host="127.0.0.1", workers=1, port=None):
        self.port = port or free_port(workers)
        self.address = f"{host}:{self.port}"
        command = [BIN / "wilco-relay", "--credentials", credentials, "--listen", self.address,
                   "--name", name, "--workers", workers, *flags]
        if self.xdp_interface and "--xdp" not in flags:
            command += ["--xdp", self.xdp_interface]
        super().__init__(folder, name, command, env)

    def has_shunned_xdp(self):
        """Whether it was to use AF_XDP, and has carried a second of speech without."""
        if not self.xdp_interface or not self.running or self.get("/healthz")[0] != 200:
            return False
        return (self.metric("wilco_relay_frames_out_total") > 50
                and self.metric("wilco_relay_xdp_datagrams_out_total") == 0)
