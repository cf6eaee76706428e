# For each alert, series under which it fires and series under which it must not, one sample a minute, judged after
# 20 minutes. test_alerts.py gives them to `promtool test rules`. Each series gets fleet="f", instance="i" and the job
# that its name implies, unless it has its own. `labels` are those that the alert has besides the fleet and severity.
WilcoNoLeader:
  fires:
    - {'up{job="wilco-control"}': 1x20, wilco_control_leader: 0+0x20}
    - {'up{job="wilco-control"}': 0+0x20}
  quiet:
    - {'up{job="wilco-control"}': 1x20, wilco_control_leader: 0+0x20, 'wilco_control_leader{instance="j"}': 1x20}
    - {'up{job="wilco-control"}': 1x20, wilco_control_leader: 1x19 0}
WilcoDatabaseDown:
  labels: {job: wilco-control, instance: i}
  fires: [{wilco_control_database_up: 1x17 0x2}]
  quiet: [{wilco_control_database_up: 1x19 0}]
WilcoDatabaseLost:
  labels: {job: wilco-control, instance: i}
  fires: [{wilco_control_database_lost: 0x17 1x2}]
  quiet: [{wilco_control_database_lost: 0+0x20, wilco_control_database_up: 0+0x20}]
WilcoCertificateExpiring:  # Time starts at 0 here, and 14 days are 1209600 s.
  labels: {job: wilco-control, instance: i}
  fires:
    - {wilco_control_certificate_expiry_timestamp_seconds: 1200000x20}
    - {wilco_control_certificate_expiry_timestamp_seconds: 60x20}
  quiet:
    - {wilco_control_certificate_expiry_timestamp_seconds: 1300000x20}
    - {wilco_control_certificate_expiry_timestamp_seconds: 1200000x18 7776000x1}
WilcoStateNearlyFull:
  labels: {job: wilco-control, instance: i}
  fires: [{wilco_control_state_bytes: 85x20, wilco_control_state_limit_bytes: 100x20}]
  quiet:
    - {wilco_control_state_bytes: 75x20, wilco_control_state_limit_bytes: 100x20}
    - {wilco_control_state_bytes: 0+0x20, wilco_control_state_limit_bytes: 0+0x20}
WilcoSlowCommits:
  fires:
    - 'wilco_control_commit_seconds_bucket{le="0.1"}': 0+80x20
      'wilco_control_commit_seconds_bucket{le="0.5"}': 0+100x20
      'wilco_control_commit_seconds_bucket{le="+Inf"}': 0+100x20
  quiet:
    - 'wilco_control_commit_seconds_bucket{le="0.1"}': 0+95x20
      'wilco_control_commit_seconds_bucket{le="0.5"}': 0+100x20
      'wilco_control_commit_seconds_bucket{le="+Inf"}': 0+100x20
WilcoCallsFailing:
  fires:
    - {'wilco_control_calls_total{code="OK"}': 0+90x20, 'wilco_control_calls_total{code="UNAVAILABLE"}': 0+10x20}
  quiet:
    - {'wilco_control_calls_total{code="OK"}': 0+99x20, 'wilco_control_calls_total{code="UNAVAILABLE"}': 0+1x20}
    - {'wilco_control_calls_total{code="OK"}': 0+10x20, 'wilco_control_calls_total{code="NOT_FOUND"}': 0+90x20}
WilcoWritesPending:
  fires: [{wilco_control_pending_writes_total: 0+1x20}]
  quiet: [{wilco_control_pending_writes_total: 0x16 50x3}]
WilcoServiceDown:
  labels: {job: wilco-relay, instance: i}
  fires: [{'up{job="wilco-relay"}': 1x10 0x9}]
  quiet: [{'up{job="wilco-relay"}': 1x18 0x1}, {'up{job="other"}': 0+0x20}]
WilcoRoomsWithoutRelay:
  fires: [{wilco_control_unplaced_rooms: 0x17 3x2}]
  quiet: [{wilco_control_unplaced_rooms: 0x19 3}]
WilcoRelayUnreachable:
  fires: [{wilco_control_unreachable_workers: 0x8 1x11}]
  quiet: [{wilco_control_unreachable_workers: 0x14 1x5}]
WilcoNoSpareRelay:
  fires:
    - {wilco_control_relays: 1x20, wilco_control_draining_relays: 0+0x20, wilco_control_leader: 1x20}
    - {wilco_control_relays: 2x20, wilco_control_draining_relays: 1x20, wilco_control_leader: 1x20}
  quiet:
    - {wilco_control_relays: 2x20, wilco_control_draining_relays: 0+0x20, wilco_control_leader: 1x20}
    - {wilco_control_relays: 3x20, wilco_control_draining_relays: 1x20, wilco_control_leader: 1x20}
    - {wilco_control_relays: 0+0x20, wilco_control_draining_relays: 0+0x20, wilco_control_leader: 0+0x20}
WilcoFleetNearlyFull:
  fires:
    - {'wilco_relay_worker_load{worker="0"}': 0.7x20, 'wilco_relay_worker_load{worker="1"}': 0.65x20}
    - {'wilco_relay_worker_load{worker="0"}': 0.7x20, 'wilco_relay_worker_load{worker="entry"}': 0.01x20}
  quiet: [{'wilco_relay_worker_load{worker="0"}': 0.9x20, 'wilco_relay_worker_load{worker="1"}': 0.2x20}]
WilcoWorkerOverloaded:
  labels: {job: wilco-relay, instance: i}
  fires: [{wilco_relay_worker_load: 0.9x20}]
  quiet: [{wilco_relay_worker_load: 0.8x20}, {wilco_relay_worker_load: 0.1x17 1x2}]
WilcoWorkerStalled:
  labels: {job: wilco-relay, instance: i}
  fires: [{wilco_relay_worker_stalled: 0x17 1x2}]
  quiet: [{wilco_relay_worker_stalled: 0x19 1}]
WilcoRelayWithoutControl:
  labels: {job: wilco-relay, instance: i}
  fires: [{wilco_relay_control_connected: 1x10 0x9}]
  quiet: [{wilco_relay_control_connected: 1x18 0x1}]
WilcoVoiceDelayed:
  labels: {instance: i}
  fires:
    - 'wilco_relay_fan_out_delay_seconds_bucket{le="0.03"}': 0+950x20
      'wilco_relay_fan_out_delay_seconds_bucket{le="0.1"}': 0+1000x20
      'wilco_relay_fan_out_delay_seconds_bucket{le="+Inf"}': 0+1000x20
  quiet:
    - 'wilco_relay_fan_out_delay_seconds_bucket{le="0.03"}': 0+995x20
      'wilco_relay_fan_out_delay_seconds_bucket{le="0.1"}': 0+1000x20
      'wilco_relay_fan_out_delay_seconds_bucket{le="+Inf"}': 0+1000x20
WilcoRelayDropsPackets:
  labels: {instance: i}
  fires:
    - {wilco_relay_socket_drops_total: 0+600x20, 'wilco_relay_drops_total{reason="send_failed"}': 0+0x20}
    - {wilco_relay_socket_drops_total: 0+0x20, 'wilco_relay_drops_total{reason="send_failed"}': 0+600x20}
  quiet:
    - wilco_relay_socket_drops_total: 0+6x20
      'wilco_relay_drops_total{reason="send_failed"}': 0+0x20
      'wilco_relay_drops_total{reason="muted"}': 0+3000x20
WilcoPlayersLosePackets:
  fires:
    - &lossy
      'wilco_control_link_downlink_loss_ratio_bucket{le="0.05"}': 0+300x20
      'wilco_control_link_downlink_loss_ratio_bucket{le="0.1"}': 0+600x20
      'wilco_control_link_downlink_loss_ratio_bucket{le="+Inf"}': 0+600x20
      wilco_control_link_downlink_loss_ratio_count: 0+600x20
    - 'wilco_control_link_uplink_loss_ratio_bucket{le="0.05"}': 0+300x20
      'wilco_control_link_uplink_loss_ratio_bucket{le="0.1"}': 0+600x20
      'wilco_control_link_uplink_loss_ratio_bucket{le="+Inf"}': 0+600x20
      wilco_control_link_downlink_loss_ratio_count: 0+600x20
  quiet:
    - {<<: *lossy, 'wilco_control_link_downlink_loss_ratio_bucket{le="0.05"}': 0+550x20}
    - {<<: *lossy, wilco_control_link_downlink_loss_ratio_count: 0+24x20}
WilcoPlayersOnTcp:
  labels: {job: wilco-relay, instance: i}
  fires: [{wilco_relay_tcp_connections: 90x20, wilco_relay_connections: 100x20}]
  quiet:
    - {wilco_relay_tcp_connections: 5x20, wilco_relay_connections: 100x20}
    - {wilco_relay_tcp_connections: 2x20, wilco_relay_connections: 2x20}
