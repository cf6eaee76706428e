# Control, two relays, Prometheus and Grafana on one host. docs/operators/one-host.md has the steps.
#   WILCO_HOST          the address that players are given (default: 127.0.0.1, which suits only this machine)
#   WILCO_CONTROL_HOST  the address of this host on which game servers reach control (default: 127.0.0.1)
#   WILCO_RELAY_FILE    the relays' credentials, in control's state folder (default: relay.yaml)
name: wilco

x-locked-down: &locked-down
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  logging: {driver: local}

x-relay: &relay
  <<: *locked-down
  image: wilco-relay:0.3.0
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 610s  # A drain usually takes seconds, and at most 600.
  depends_on:
    credentials: {condition: service_completed_successfully}
  volumes: ["relay-credentials:/etc/wilco:ro"]

x-control-image: &control-image
  <<: *locked-down
  image: wilco-control:0.3.0
  pull_policy: never

services:
  control:
    <<: *control-image
    build: {context: .., dockerfile: docker/Dockerfile, target: control}
    restart: unless-stopped
    environment:
      WILCO_ADVERTISE: ${WILCO_CONTROL_HOST:-127.0.0.1}:7300,control:7300
      # In every token, so that one made while a relay is away still finds it.
      WILCO_ENTRY_ADDRESS: ${WILCO_HOST:-127.0.0.1}:7400,${WILCO_HOST:-127.0.0.1}:7410
    ports: ["${WILCO_CONTROL_HOST:-127.0.0.1}:7300:7300"]
    volumes: ["state:/var/lib/wilco"]

  # Hands the relays their key, so that they need not see the rest of control's state.
  credentials:
    <<: *control-image
    network_mode: none
    healthcheck: {disable: true}
    depends_on:
      control: {condition: service_healthy}
    environment:
      FILE: ${WILCO_RELAY_FILE:-relay.yaml}
    entrypoint: [sh, -ec]
    command:
      - |
        umask 077
        { echo 'address: control:7300'; sed -n '/^key:/,$$p' "/var/lib/wilco/$$FILE"; } >/etc/wilco/new.yaml
        mv /etc/wilco/new.yaml /etc/wilco/relay.yaml
    volumes: ["state:/var/lib/wilco:ro", "relay-credentials:/etc/wilco"]

  relay-a:
    <<: *relay
    build: {context: .., dockerfile: docker/Dockerfile, target: relay}
    environment:
      WILCO_NAME: relay-a
      WILCO_ADVERTISE: ${WILCO_HOST:-127.0.0.1}:7400
    ports: ["7400:7400/udp", "7400:7400/tcp"]

  relay-b:
    <<: *relay
    environment:
      WILCO_NAME: relay-b
      WILCO_ADVERTISE: ${WILCO_HOST:-127.0.0.1}:7410
    ports: ["7410:7400/udp", "7410:7400/tcp"]

  # `docker compose run --rm tools` has two bots talk. It is on the host's network, as a player would be.
  tools:
    <<: *locked-down
    profiles: [tools]
    image: wilco-tools:0.3.0
    build: {context: .., dockerfile: docker/Dockerfile, target: tools}
    pull_policy: never
    network_mode: host
    command: [wilco-radio-check, "2"]
    environment:
      WILCO_CREDENTIALS: /var/lib/wilco/game.yaml
    volumes: ["state:/var/lib/wilco:ro"]

  prometheus:
    <<: *locked-down
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    restart: unless-stopped
    command: [--config.file=/etc/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus]
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../charts/wilco/alerts.yaml:/etc/prometheus/wilco-alerts.yaml:ro
      - prometheus:/prometheus

  # It has no accounts: whoever reaches it may look, and nobody may change it.
  grafana:
    <<: *locked-down
    image: ${GRAFANA_IMAGE:-grafana/grafana:11.6.3}
    restart: unless-stopped
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/wilco-dashboards/wilco-fleet.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/wilco.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/wilco.yaml:ro
      - ../charts/wilco/dashboards:/etc/wilco-dashboards:ro
      - grafana:/var/lib/grafana

volumes:
  state:
  relay-credentials:
  prometheus:
  grafana:
