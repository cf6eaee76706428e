#!/usr/bin/python3
"""Plots delay against load for both servers, from wilco-bench fanout --capacity --vs mumble --json.

usage: scripts/plot_delay.py OUT.png < REPORTS
"""

import json
import sys
from typing import Any

from matplotlib import pyplot, ticker

SERVERS = [("Mumble", "peer_trials", "#c2571a"), ("Wilco", "trials", "#1f6fb2")]
CAPACITY_LINE_MS = 30


def draw(axes: Any, reports: list[Any]) -> None:
    workload = reports[0]["workload"]
    for name, key, colour in SERVERS:
        trials = [trial for report in reports for trial in report[key]]
        for figure, label, marker in (("delay_p99_ms", "p99", "o"), ("delay_p50_ms", "p50", "+")):
            axes.plot([trial["size"] for trial in trials], [trial[figure] for trial in trials],
                      marker, color=colour, markersize=5, label=f"{name} {label}")
    axes.axhline(CAPACITY_LINE_MS, color="grey", linestyle="--", linewidth=1)
    unit = "listeners" if workload == "crowd" else "rooms"
    axes.set(title=workload, xlabel=unit, yscale="log", xlim=(0, None))
    axes.yaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    axes.grid(alpha=0.25)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    by_workload: dict[str, list[Any]] = {}
    for report in map(json.loads, sys.stdin):
        by_workload.setdefault(report["workload"], []).append(report)
    figure, panels = pyplot.subplots(1, len(by_workload), figsize=(3.4 * len(by_workload), 3.6),
                                     sharey=True, squeeze=False, layout="constrained")
    for axes, reports in zip(panels[0], by_workload.values()):
        draw(axes, reports)
    panels[0][0].set_ylabel("delay through one core, ms")
    panels[0][0].legend(loc="lower right", fontsize="small")
    figure.savefig(sys.argv[1], dpi=100)


if __name__ == "__main__":
    main()
