# shellcheck shell=bash
# Services and bots on loopback, for scripts/run and scripts/spectrogram.
PATH="${WILCO_BIN:-$PWD/build/release/bin}:$PATH"
relay_metrics=

stop_children() {
  jobs -p | xargs -r kill -INT 2>/dev/null || true
  wait
}

# wait_for PID LOG COMMAND...: until the command succeeds. Shows the log if the process ends first.
wait_for() {
  local deadline=$((SECONDS + 60))
  until "${@:3}" >/dev/null 2>&1; do
    if ! kill -0 "$1" 2>/dev/null || [ $SECONDS -ge $deadline ]; then
      cat "$2" >&2
      exit 1
    fi
    sleep 0.05
  done
}

# The first port from $1 on that nothing listens on.
free_port() {
  local port=$1
  while grep -qsi ":$(printf %04X "$port") 0*:0000 0[7A] " /proc/net/{tcp,udp}{,6}; do port=$((port + 1)); done
  echo "$port"
}

start_services() {
  local folder=$1 control_metrics
  step "Starting control and a relay; their state and logs are in $folder"
  mkdir -p "$folder"
  control_metrics=127.0.0.1:$(free_port 9400)
  wilco-control --state-dir "$folder/state" --listen "127.0.0.1:$(free_port 7300)" \
    --metrics-listen "$control_metrics" >"$folder/control.log" 2>&1 &
  wait_for $! "$folder/control.log" curl -fs --noproxy '*' "http://$control_metrics/readyz"
  relay_metrics=127.0.0.1:$(free_port 9401)
  wilco-relay --credentials "$folder/state/relay.yaml" --listen "127.0.0.1:$(free_port 7400)" \
    --metrics-listen "$relay_metrics" >"$folder/relay.log" 2>&1 &
  wait_for $! "$folder/relay.log" curl -fs --noproxy '*' "http://$relay_metrics/readyz"
}

# admit FOLDER PLAYER CALLSIGN [FLAG...]
admit() {
  wilcoctl --credentials "$1/state/admin.yaml" session admit demo "$2" --callsign "$3" "${@:4}" >"$1/$2.token"
}

# speak FOLDER PLAYER NET VOICE TEXT
speak() {
  espeak-ng -v "$4" -s 185 -w "$1/$2.wav" "$5"
  wilco-bot --token-file "$1/$2.token" --net "$3" --say "$1/$2.wav" --text "$5" >/dev/null
}
