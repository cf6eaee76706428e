# Prometheus rules. Each has an entry in docs/operators/runbook.md, and cases in tests/deploy/alert_cases.yaml.
# Every selector begins with the job: the chart puts its release's `fleet` label in front of that.
groups:
  - name: wilco-control
    rules:
      - alert: WilcoNoLeader
        expr: |
          group by (fleet) (up{job="wilco-control"})
            unless on (fleet) wilco_control_leader{job="wilco-control"} == 1
          or absent(up{job="wilco-control"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No control replica leads, so nobody new can be admitted.
          runbook: docs/operators/runbook.md#wilconoleader
      - alert: WilcoDatabaseDown
        expr: wilco_control_database_up{job="wilco-control"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Control cannot use its database, so admissions and mutes fail.
          runbook: docs/operators/runbook.md#wilcodatabasedown
      - alert: WilcoDatabaseLost
        expr: wilco_control_database_lost{job="wilco-control"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Control's database is gone, replaced or out of date. Do not restart control.
          runbook: docs/operators/runbook.md#wilcodatabaselost
      - alert: WilcoCertificateExpiring
        expr: wilco_control_certificate_expiry_timestamp_seconds{job="wilco-control"} - time() < 14 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Control's certificate expires within 14 days.
          runbook: docs/operators/runbook.md#wilcocertificateexpiring
      - alert: WilcoStateNearlyFull
        expr: |
          wilco_control_state_bytes{job="wilco-control"} / (wilco_control_state_limit_bytes{job="wilco-control"} > 0) > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Rooms take over 80% of the size that control accepts.
          runbook: docs/operators/runbook.md#wilcostatenearlyfull
      - alert: WilcoSlowCommits
        expr: |
          histogram_quantile(0.9, sum by (fleet, le) (rate(wilco_control_commit_seconds_bucket{job="wilco-control"}[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One commit in ten takes over 100 ms.
          runbook: docs/operators/runbook.md#wilcoslowcommits
      - alert: WilcoCallsFailing
        expr: |
          sum by (fleet) (rate(wilco_control_calls_total{job="wilco-control", code=~"INTERNAL|UNAVAILABLE|RESOURCE_EXHAUSTED"}[5m]))
            / sum by (fleet) (rate(wilco_control_calls_total{job="wilco-control"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of calls to control fail on its side, or at a limit.
          runbook: docs/operators/runbook.md#wilcocallsfailing
      - alert: WilcoWritesPending
        expr: sum by (fleet) (rate(wilco_control_pending_writes_total{job="wilco-control"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Relays keep failing to confirm writes, so mutes and kicks may not hold yet.
          runbook: docs/operators/runbook.md#wilcowritespending

  - name: wilco-fleet
    rules:
      - alert: WilcoServiceDown
        expr: up{job=~"wilco-control|wilco-relay"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A service does not answer Prometheus.
          runbook: docs/operators/runbook.md#wilcoservicedown
      - alert: WilcoRoomsWithoutRelay
        expr: sum by (fleet) (wilco_control_unplaced_rooms{job="wilco-control"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Some rooms have no relay, so their players cannot talk.
          runbook: docs/operators/runbook.md#wilcoroomswithoutrelay
      - alert: WilcoRelayUnreachable
        # A cloud's balancer can take five minutes to lead to a new relay.
        expr: sum by (fleet) (wilco_control_unreachable_workers{job="wilco-control"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Players cannot reach a relay's address.
          runbook: docs/operators/runbook.md#wilcorelayunreachable
      - alert: WilcoNoSpareRelay
        expr: |
          sum by (fleet) (wilco_control_relays{job="wilco-control"} - wilco_control_draining_relays{job="wilco-control"}
            and wilco_control_leader{job="wilco-control"} == 1) < 2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Fewer than two relays take rooms, so those have nowhere to move.
          runbook: docs/operators/runbook.md#wilconosparerelay
      - alert: WilcoFleetNearlyFull
        expr: min by (fleet) (avg_over_time(wilco_relay_worker_load{job="wilco-relay", worker!="entry"}[5m])) > 0.6
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Every worker is over 60% busy, so none can relieve another.
          runbook: docs/operators/runbook.md#wilcofleetnearlyfull
      - alert: WilcoWorkerOverloaded
        expr: avg_over_time(wilco_relay_worker_load{job="wilco-relay"}[2m]) > 0.85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A worker stays over 85% busy.
          runbook: docs/operators/runbook.md#wilcoworkeroverloaded
      - alert: WilcoWorkerStalled
        expr: wilco_relay_worker_stalled{job="wilco-relay"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A worker's loop has stopped.
          runbook: docs/operators/runbook.md#wilcoworkerstalled
      - alert: WilcoRelayWithoutControl
        expr: wilco_relay_control_connected{job="wilco-relay"} == 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: A relay does not hear control.
          runbook: docs/operators/runbook.md#wilcorelaywithoutcontrol

  - name: wilco-voice
    rules:
      - alert: WilcoVoiceDelayed
        expr: |
          histogram_quantile(0.99,
            sum by (fleet, instance, le) (rate(wilco_relay_fan_out_delay_seconds_bucket{job="wilco-relay"}[5m]))) > 0.03
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of a relay's datagrams spend more than 30 ms in it.
          runbook: docs/operators/runbook.md#wilcovoicedelayed
      - alert: WilcoRelayDropsPackets
        expr: |
          sum by (fleet, instance) (rate(wilco_relay_socket_drops_total{job="wilco-relay"}[5m]))
            + sum by (fleet, instance) (rate(wilco_relay_drops_total{job="wilco-relay", reason="send_failed"}[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A relay's host drops more than a datagram a second.
          runbook: docs/operators/runbook.md#wilcorelaydropspackets
      - alert: WilcoPlayersLosePackets
        # 4 samples a second are 20 players.
        expr: |
          (
            histogram_quantile(0.75,
              sum by (fleet, le) (rate(wilco_control_link_downlink_loss_ratio_bucket{job="wilco-control"}[5m]))) > 0.05
            or histogram_quantile(0.75,
              sum by (fleet, le) (rate(wilco_control_link_uplink_loss_ratio_bucket{job="wilco-control"}[5m]))) > 0.05
          ) and sum by (fleet) (rate(wilco_control_link_downlink_loss_ratio_count{job="wilco-control"}[5m])) >= 4
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A quarter of the players lose over 5% of their packets.
          runbook: docs/operators/runbook.md#wilcoplayerslosepackets
      - alert: WilcoPlayersOnTcp
        expr: |
          wilco_relay_tcp_connections{job="wilco-relay"} / (wilco_relay_connections{job="wilco-relay"} >= 10) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Most of a relay's players are on TCP, so its UDP is probably blocked.
          runbook: docs/operators/runbook.md#wilcoplayersontcp
