global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [wilco-alerts.yaml]

# The dashboards and alerts go by these job names, and tell deployments apart by `fleet`.
scrape_configs:
  - job_name: wilco-control
    static_configs:
      - targets: ["control:9400"]
        labels: {fleet: wilco}
  - job_name: wilco-relay
    static_configs:
      - targets: ["relay-a:9401", "relay-b:9401"]
        labels: {fleet: wilco}
