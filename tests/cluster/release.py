import json

from machine import run
from node import create, get, kubectl
from rig import ROOT, wait_until


class Release:
    """The chart, as `wilco`, in a namespace of its own."""

    def __init__(self, namespace, security="privileged"):
        self.namespace = namespace
        create("Namespace", namespace, metadata={"labels": {"pod-security.kubernetes.io/enforce": security}})

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            print(self.kubectl("get", "pods,services,events"))
            print(self.kubectl("logs", "-l", "app.kubernetes.io/name=wilco", "--all-containers", "--prefix",
                               "--tail=30", "--ignore-errors", check=False))
        self.uninstall()

    def kubectl(self, *arguments, **options):
        return kubectl("-n", self.namespace, *arguments, **options)

    def get(self, *what):
        return get("-n", self.namespace, *what)

    def helm(self, *arguments, **options):
        return run("helm", "-n", self.namespace, *arguments, **options)

    def _apply(self, verb, values, *flags):
        # Two cores must hold them all.
        small = [f"--set={part}.resources.requests.cpu=50m" for part in ("control", "relay")]
        return self.helm(verb, "wilco", ROOT / "charts/wilco", "--wait", "--timeout=4m", "--values=-", *small,
                         *flags, input=json.dumps(values))

    def install(self, *flags, **values):
        return self._apply("install", values, *flags)

    def upgrade(self, *flags, **values):
        self._apply("upgrade", values, "--reuse-values", *flags)
        self.settle()

    def settle(self):
        for workload in ("statefulset/wilco-relay", "deployment/wilco-control"):
            self.kubectl("rollout", "status", "--timeout=3m", workload)
        wait_until(lambda: not any("deletionTimestamp" in pod["metadata"] for pod in self.pods()),
                   "the old pods to go", 180)

    def uninstall(self):
        self.helm("uninstall", "wilco", "--wait", "--ignore-not-found")
        self.kubectl("delete", "pods", "--all", "--now")

    def test(self):
        """Returns the relays that carried its speech."""
        lines = self.helm("test", "wilco", "--logs").splitlines()
        assert "Loud and clear." in lines
        return {line.split(":")[0] for line in lines if line.endswith("frames heard")}

    def wilcoctl(self, *arguments):
        return self.kubectl("exec", "deploy/wilco-control", "--", "wilcoctl", *arguments)

    def addresses(self):
        """What players are given for every worker."""
        relays = json.loads(self.wilcoctl("-o", "json", "relay", "list")).get("relays", [])
        return {each for relay in relays for worker in relay["workers"] for each in worker["addresses"]}

    def pods(self):
        return self.get("pods", "-l", "app.kubernetes.io/component in (control, relay)")["items"]

    def pod_ids(self):
        return {pod["metadata"]["uid"] for pod in self.pods()}

    def secrets(self):
        return [self.get("secret", name)["data"] for name in ("wilco-keys", "wilco-tls")]

    def scrape(self):
        """The metrics from each target that the ServiceMonitor's selector leads to, by pod."""
        slices = self.get("endpointslices", "-l", "wilco/job")["items"]
        return {target["targetRef"]["name"]:
                run("curl", "-sSf", f"http://{target['addresses'][0]}:{found['ports'][0]['port']}/metrics")
                for found in slices for target in found["endpoints"] or []}
