# shellcheck shell=bash
# The radio exchange of scripts/run. It needs demo.sh.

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
