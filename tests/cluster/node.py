"""A Kubernetes cluster of one node, from the real components."""

import json
import os
import secrets

from machine import EXTERNAL, IMAGES, INTERNAL, run
from rig import Process, wait_until

PODS = "10.244.0.0/24"
SOCKET = "/run/node/containerd.sock"
CONTAINERD = f"""
version = 2
root = "/var/lib/node"
state = "/run/node"
disabled_plugins = ["io.containerd.internal.v1.opt"]
grpc.address = "{SOCKET}"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/wilco-pause:test"
restrict_oom_score_adj = true
disable_hugetlb_controller = true
disable_apparmor = true
cni = {{bin_dir = "/usr/lib/cni", conf_dir = "/run/node-network"}}
"""
NETWORK = {"cniVersion": "0.4.0", "name": "pods", "plugins": [
    {"type": "bridge", "bridge": "pods", "isDefaultGateway": True, "hairpinMode": True,
     "ipam": {"type": "host-local", "subnet": PODS}}]}
KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
    "containerRuntimeEndpoint": f"unix://{SOCKET}", "cgroupDriver": "cgroupfs", "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [], "failSwapOn": False, "oomScoreAdj": 0, "failCgroupV1": False,
    "clusterDNS": [INTERNAL], "clusterDomain": "cluster.local", "resolvConf": "",
    "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"}, "volumePluginDir": "/var/lib/kubelet/volume-plugins",
    "evictionHard": {"memory.available": "100Mi"}, "imageGCHighThresholdPercent": 100}


def kubectl(*arguments, **options):
    return run("kubectl", *arguments, **options)


def get(*what):
    return json.loads(kubectl("get", "-o", "json", *what))


def create(kind, name, api="v1", metadata=None, **fields):
    document = {"apiVersion": api, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}
    kubectl("create", "-f", "-", input=json.dumps(document))


def set_status(kind, name, status, *flags, **options):
    kubectl("patch", kind, name, "--subresource=status", "--type=merge", "-p", json.dumps({"status": status}),
            *flags, **options)


class Node:
    def __init__(self, processes):
        self._processes = processes
        self._folder = processes.folder
        self._start_control_plane()
        self._start_node()
        self._run("coredns", "-conf", self._write("Corefile", ". {\n bind %s\n kubernetes cluster.local {\n"
                  "  kubeconfig %s\n }\n}\n" % (INTERNAL, self._kubeconfig)))

    def _run(self, *command):
        self._processes.own(Process(self._folder, command[0], command))

    def _write(self, name, content):
        path = self._folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def _start_control_plane(self):
        token, certificate = secrets.token_hex(), self._folder / "apiserver.crt"
        key = self._write("accounts.key", run("openssl", "genrsa", 2048))
        self._kubeconfig = self._write("kubeconfig", {
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {
                "server": f"https://{INTERNAL}:6443", "certificate-authority": str(certificate)}}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]})
        os.environ.update(KUBECONFIG=str(self._kubeconfig), KUBECACHEDIR=str(self._folder / "cache"))
        self._run("etcd", "--data-dir=/run/etcd")
        self._run("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", f"--cert-dir={self._folder}",
                  f"--advertise-address={INTERNAL}", "--service-cluster-ip-range=10.96.0.0/16",
                  "--token-auth-file", self._write("tokens", f"{token},admin,admin,system:masters"),
                  "--authorization-mode=RBAC", "--service-account-issuer=https://kubernetes.default.svc",
                  f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}",
                  "--kubelet-preferred-address-types=InternalIP")
        wait_until(lambda: kubectl("get", "--raw", "/readyz", check=False), "the API server", 180)
        common = [f"--kubeconfig={self._kubeconfig}", "--leader-elect=false", "--secure-port=0"]
        self._run("kube-controller-manager", *common, f"--root-ca-file={certificate}",
                  f"--service-account-private-key-file={key}", "--flex-volume-plugin-dir=/run/flex")
        self._run("kube-scheduler", *common)

    def _start_node(self):
        self._write("/run/node-network/pods.conflist", NETWORK)
        self._run("containerd", "--config", self._write("containerd.toml", CONTAINERD))
        ctr = ["ctr", "--address", SOCKET, "--namespace", "k8s.io", "images"]
        for image in ("pause", "control", "relay", "tools"):
            run(*ctr, "import", IMAGES / f"wilco-{image}.tar")
        for name in run(*ctr, "list", "--quiet").split():
            if "wilco-" in name and "pause" not in name:
                run(*ctr, "tag", name, name.split(":")[0] + ":next")
        # With an outside provider the kubelet leaves the node's addresses alone, so it can have a public one.
        self._run("kubelet", "--config", self._write("kubelet.json", KUBELET), "--cloud-provider=external",
                  f"--kubeconfig={self._kubeconfig}")
        wait_until(lambda: kubectl("get", "node", "node", check=False), "the node", 120)
        set_status("node", "node", {"addresses": [{"type": "InternalIP", "address": INTERNAL},
                                                  {"type": "ExternalIP", "address": EXTERNAL}]})
        kubectl("taint", "node", "node", "node.cloudprovider.kubernetes.io/uninitialized-")
        self._run("kube-proxy", f"--kubeconfig={self._kubeconfig}", f"--cluster-cidr={PODS}",
                  "--conntrack-max-per-core=0", "--conntrack-tcp-timeout-established=0",
                  "--conntrack-tcp-timeout-close-wait=0", "--oom-score-adj=0")
        kubectl("wait", "--for=condition=Ready", "--timeout=120s", "node/node")

    def add_volume(self, name):
        path = self._folder / f"volume-{name}"
        path.mkdir()
        here = {"key": "kubernetes.io/hostname", "operator": "In", "values": ["node"]}
        create("PersistentVolume", name, spec={
            "capacity": {"storage": "2Gi"}, "accessModes": ["ReadWriteOnce"], "local": {"path": str(path)},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}}})
