"""Control's API, through stubs that protoc generates on import."""

import atexit
import importlib
import shutil
import subprocess
import sys
import tempfile

import grpc
import yaml

from .process import PATIENCE, ROOT

STUBS = tempfile.mkdtemp(prefix="wilco-stubs-")
atexit.register(shutil.rmtree, STUBS)
subprocess.run(
    ["protoc", f"-I{ROOT / 'protos'}", f"--python_out={STUBS}", f"--grpc_out={STUBS}",
     f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}", *ROOT.glob("protos/wilco/v1/*")],
    check=True)
sys.path.insert(0, STUBS)

types_pb2, admin_pb2, game_pb2, relay_pb2 = (
    importlib.import_module(f"wilco.v1.{name}_pb2") for name in ("types", "admin", "game", "relay"))

# By name: each method's descriptor, and the module of its messages.
METHODS = {
    method.name: (method, module)
    for module in (admin_pb2, game_pb2, relay_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


def request_for(name, /, **fields):
    method, module = METHODS[name]
    return getattr(module, method.input_type.name)(**fields)


class Api:
    """api.MutePlayer(room="r", player="p") calls that method, of whichever service, and raises
    grpc.RpcError. A method that takes a stream is given an iterator of requests instead."""

    def __init__(self, credentials, key=None, address=None):
        """`key` and `address` override the file's. An empty key sends none."""
        loaded = yaml.safe_load(credentials.read_text())
        key = loaded["key"] if key is None else key
        self._metadata = [("authorization", f"Bearer {key}")] if key else []
        self.channel = grpc.secure_channel(
            address or loaded["address"], grpc.ssl_channel_credentials(loaded["ca"].encode()),
            [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1),
             ("grpc.initial_reconnect_backoff_ms", 100), ("grpc.max_reconnect_backoff_ms", 100)])
        self._stubs = {}
        for file, service in (("admin", "Admin"), ("game", "Game"), ("relay", "Relay")):
            stubs = importlib.import_module(f"wilco.v1.{file}_pb2_grpc")
            self._stubs |= vars(getattr(stubs, f"{service}ServiceStub")(self.channel))

    def start(self, name, **fields):
        """Makes a unary call, and returns its future."""
        request = request_for(name, **fields)
        return self._stubs[name].future(request, metadata=self._metadata, timeout=PATIENCE)

    def __getattr__(self, name):
        if name not in METHODS:
            raise AttributeError(name)

        def call(requests=None, *, timeout=PATIENCE, wait_for_ready=True, **fields):
            request = request_for(name, **fields) if requests is None else requests
            return self._stubs[name](
                request, metadata=self._metadata, timeout=timeout, wait_for_ready=wait_for_ready)
        return call
