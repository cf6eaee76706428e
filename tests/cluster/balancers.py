import threading
import time

from machine import run
from node import PODS, get, set_status


def _firewall(*arguments):
    run("iptables", "--wait", "--table", "mangle", *arguments)


class Balancers:
    """Plays the cloud: gives each LoadBalancer Service an address, which kube-proxy then serves."""

    def __init__(self, registration_s=0):
        """Players' packets reach a pod only when it has had its address for `registration_s`."""
        self._registration_s = registration_s
        self._first_seen = {}
        self.registered = set()

    def __enter__(self):
        if self._registration_s:
            _firewall("--append", "FORWARD", "--in-interface", "outside", "--destination", PODS,
                      "--jump", "DROP")
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._work)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()
        _firewall("--flush", "FORWARD")

    @staticmethod
    def address(port):
        return f"198.18.0.{port % 250}"

    def _work(self):
        while not self._done.wait(2):
            self._give_addresses()
            if self._registration_s:
                self._register_pods()

    def _give_addresses(self):
        for service in get("services", "--all-namespaces")["items"]:
            if service["spec"]["type"] == "LoadBalancer" and not service["status"]["loadBalancer"]:
                ingress = [{"ip": self.address(service["spec"]["ports"][0]["port"])}]
                set_status("service", service["metadata"]["name"], {"loadBalancer": {"ingress": ingress}},
                           "-n", service["metadata"]["namespace"], check=False)

    def _register_pods(self):
        for pod in get("pods", "--all-namespaces", "-l", "app.kubernetes.io/component=relay")["items"]:
            address = pod["status"].get("podIP")
            if address and address not in self.registered:
                now = time.monotonic()
                if now - self._first_seen.setdefault(address, now) >= self._registration_s:
                    _firewall("--insert", "FORWARD", "--destination", address, "--jump", "ACCEPT")
                    self.registered.add(address)
