# shellcheck shell=bash
# The services and the radio exchange of scripts/run.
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

play_exchange() {
  local folder=$1 listener listeners=()
  step "A radio exchange"
  admit "$folder" tower Tower
  admit "$folder" viper1 "Viper 1" --team blue --formation viper --position 0,0,3000
  admit "$folder" cobra1 "Cobra 1" --team blue --formation cobra --position 40000,0,3000
  admit "$folder" bandit1 "Bandit 1" --team red --position -800,200,3000
  admit "$folder" viper2 "Viper 2" --team blue --formation viper --position 100,0,3000
  admit "$folder" cobra2 "Cobra 2" --team blue --formation cobra --position 40100,0,3000
  admit "$folder" bandit2 "Bandit 2" --team red --position -900,200,3000
  admit "$folder" spectator Spectator

  for listener in viper2 cobra2 bandit2 spectator; do
    : >"$folder/$listener.log"
    wilco-bot --token-file "$folder/$listener.token" --seconds 300 --record "$folder/$listener-heard.wav" \
      >>"$folder/$listener.log" 2>&1 &
    listeners+=($!)
    wait_for $! "$folder/$listener.log" grep '"connected"' "$folder/$listener.log"
  done
  speak "$folder" tower atc en-gb "Viper flight, cleared for take off."
  speak "$folder" viper1 flight en-us "Two, go combat spread."
  speak "$folder" cobra1 team en-us+f3 "Bandits west of Viper, closing."
  speak "$folder" bandit1 proximity en-gb+m3 "I see you, Viper."
  sleep 0.5 # For the last squelch to reach the recording.
  kill -TERM "${listeners[@]}"
  wait "${listeners[@]}"

  expect_heard "$folder" viper2 "Tower on atc, Viper 1 on flight, Cobra 1 on team, Bandit 1 on proximity"
  expect_heard "$folder" cobra2 "Tower on atc, Cobra 1 on team"
  expect_heard "$folder" bandit2 "Tower on atc, Bandit 1 on proximity"
  expect_heard "$folder" spectator "Tower on atc"
  echo "What Viper 2 heard is in $folder/viper2-heard.wav"
}

# expect_heard FOLDER PLAYER EXPECTED: prints whom the player heard, and fails if that is not EXPECTED.
expect_heard() {
  local heard
  heard=$(jq -rs 'map(select(.event == "transmission_start") | "\(.callsign) on \(.net)") | join(", ")' "$1/$2.log")
  printf '%-10s heard %s\n' "$2" "${heard:-nobody}"
  [ "$heard" = "$3" ] || { echo "error: $2 should have heard $3" >&2; exit 1; }
}
