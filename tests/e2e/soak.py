"""Twenty minutes of rooms and players coming and going, which must leave memory flat. scripts/test soak."""

import itertools
import os
import time

from rig.load import Load

MINUTES = float(os.environ.get("WILCO_SOAK_MINUTES", 20))
LOADS = [("battle", 1), ("squads", 30), ("mixed", 1), ("crowd", 100)]


def test_memory_is_flat_under_churn(cluster, speech_file):
    relays = [cluster.relay, cluster.start_relay()]
    services = [cluster.control, *relays]
    resident = cluster.bot(cluster.admit("lobby", "resident", team="red"), "--seconds", 86400)
    fill_event_log(cluster)
    samples, players = [], 0
    end = time.monotonic() + 60 * MINUTES
    for turn, (workload, size) in enumerate(itertools.cycle(LOADS)):
        if time.monotonic() > end:
            break
        load = cluster.own(Load(cluster, workload, size)).wait_until_measuring()
        visitor = cluster.bot(cluster.admit("lobby", f"visitor-{turn}", team="red"), "--say", speech_file)
        resident.wait_for("transmission_start", turn + 1)
        drained = relays[turn % 2].name
        cluster.api.DrainRelay(name=drained)
        time.sleep(2)
        cluster.api.DrainRelay(name=drained, cancel=True)
        visitor.kill()
        cluster.api.RemoveSession(room="lobby", player=f"visitor-{turn}")
        report = load.finish()
        assert report["wrong_frames"] == 0
        players += report["players"]
        samples.append([resident_bytes(each) for each in (*services, resident)])

    print(f"\n{len(samples)} turns, {players} players")
    quarter = len(samples) // 4
    growing = []
    for column, name in enumerate(["control", "relay-1", "relay-2", "client"]):
        peaks = [max(row[column] for row in samples[i * quarter:][:quarter]) for i in range(4)]
        print(f"{name}: peak MB in each quarter", *(f"{peak / 1e6:.1f}" for peak in peaks))
        if peaks[3] > peaks[1] * 1.05 + 1e6:
            growing.append(name)
    assert not growing


def fill_event_log(cluster):
    """Control keeps its latest 100,000 events, and grows until it has that many."""
    sessions = [{"player": f"player-{number}"} for number in range(128)]
    while cluster.control.metric("wilco_control_events_total") < 110_000:
        cluster.api.BatchAdmitSessions(room="filling-the-event-log", sessions=sessions)
        cluster.api.DeleteRoom(room="filling-the-event-log")


def resident_bytes(process):
    with open(f"/proc/{process.popen.pid}/statm") as statm:
        return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
