"""The relay as a program: what it links, what it exports, and how it takes its flags."""

import json
import signal
import socket
import subprocess
import urllib.parse
import urllib.request

import pytest

from rig.process import BIN, Process, clean_environment, free_port, wait_until


def libraries_of(program):
    return subprocess.run(["ldd", BIN / program], capture_output=True, text=True, check=True).stdout


def test_the_relay_has_no_codec_and_the_sdk_no_grpc():
    relay, bot = libraries_of("wilco-relay"), libraries_of("wilco-bot")
    assert "libgrpc" in relay and "libopus" not in relay
    assert "libopus" in bot and "grpc" not in bot and "protobuf" not in bot


def test_a_real_prometheus_takes_the_metrics_and_none_names_a_room_or_player(cluster, speech_file, tmp_path):
    series_at_start = set(cluster.relay.metrics())
    listener = cluster.bot(cluster.admit("secret-room", "secret-player", team="red"))
    said = cluster.bot(cluster.admit("secret-room", "ann", team="red"), "--say", speech_file).stats()
    listener.wait_for("transmission_end")
    assert set(cluster.relay.metrics()) == series_at_start
    scraped = cluster.relay.get("/metrics")[1]
    subprocess.run(["promtool", "check", "metrics"], input=scraped, text=True, check=True)

    config = tmp_path / "prometheus.yml"
    targets = [{"targets": [f"127.0.0.1:{cluster.relay.metrics_port}"]}]
    config.write_text(json.dumps({"scrape_configs": [
        {"job_name": "relay", "scrape_interval": "500ms", "static_configs": targets}]}))
    address = f"127.0.0.1:{free_port()}"
    cluster.own(Process(tmp_path, "prometheus", [
        "prometheus", f"--config.file={config}", f"--storage.tsdb.path={tmp_path}/tsdb",
        f"--web.listen-address={address}"]))

    def query(expression):
        url = f"http://{address}/api/v1/query?" + urllib.parse.urlencode({"query": expression})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
                return [float(row["value"][1]) for row in json.load(response)["data"]["result"]]
        except OSError:
            return []

    frames = [said["frames_sent"]]
    assert wait_until(lambda: query("wilco_relay_frames_out_total"), "a scrape") == frames
    assert query('wilco_relay_fan_out_listeners_bucket{le=~"1|1.0"}') == frames
    assert query("histogram_quantile(0.5, wilco_relay_fan_out_delay_seconds_bucket)")[0] > 0
    assert query("wilco_relay_sessions") == [2]


def test_the_kernels_buffer_size_and_drops_are_metrics(cluster):
    relay = cluster.relay
    granted = int(relay.metric("wilco_relay_socket_receive_buffer_bytes"))
    with open("/proc/sys/net/core/rmem_max") as limit:
        assert granted == 2 * min(int(limit.read()), 8 << 20)
    relay.send_signal(signal.SIGSTOP)
    sent = granted // 1200 + 1000
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        for _ in range(sent):
            sender.sendto(bytes(1200), ("127.0.0.1", relay.port))
    relay.send_signal(signal.SIGCONT)
    dropped = relay.metric("wilco_relay_socket_drops_total")
    assert dropped > 0
    wait_until(lambda: relay.metric("wilco_relay_datagrams_in_total") == sent - dropped, "the rest")


def test_each_worker_has_its_own_port_and_rooms(empty_cluster):
    cluster = empty_cluster
    cluster.start_control()
    relay = cluster.start_relay(workers=2)
    for number in range(4):
        cluster.bot(cluster.admit(f"room-{number}", "ann"))
    assert {room.worker for room in cluster.api.ListRooms().rooms} == {0, 1}
    assert f"worker 1 listens on 127.0.0.1:{relay.port + 1}" in relay.log


@pytest.mark.parametrize("flags, cause", [
    (["--advertise", "0.0.0.0:7400"], "--advertise 0.0.0.0:7400"),
    (["--frame-rate-limit", "201"], "200"),
    (["--max-hold-ms", "nan"], "--max-hold-ms"),
    (["--listen", "127.0.0.1:65535", "--workers", "2"], "65535"),
    (["--listen", "TAKEN"], "Address already in use"),
    (["--name", "a\nb"], "control character"),
])
def test_a_bad_flag_is_refused_with_its_cause(cluster, flags, cause):
    flags = [cluster.relay.address if flag == "TAKEN" else flag for flag in flags]
    environment = clean_environment() | {"WILCO_LISTEN": "127.0.0.1:0", "WILCO_METRICS_LISTEN": "127.0.0.1:0"}
    command = [BIN / "wilco-relay", "--credentials", cluster.control.credentials("relay"), *flags]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=30)
    assert done.returncode != 0
    assert cause in done.stderr
