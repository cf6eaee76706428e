#!/bin/bash
# Unpacks RNNoise, which Debian has only in sid, into DIR/rnnoise. Nothing is installed on the system: the
# packages come from the system's own mirror, through a private source list. If they cannot be had it says
# so and succeeds, and the SDK is built with speexdsp's weaker denoiser.
set -euo pipefail

[ $# -eq 1 ] || { echo "usage: $0 DIR" >&2; exit 2; }
mkdir -p "$1"
target=$(realpath "$1")/rnnoise
if [ -e "$target/usr/include/rnnoise.h" ] || pkg-config --exists rnnoise; then exit 0; fi

work=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache" "$work/sources"

fetch() {
  local mirror
  # shellcheck disable=SC2016  # apt expands this, not the shell.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [ -n "$mirror" ] || { echo "apt knows no Debian mirror"; return 1; }
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$work/sid.list"
  local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$work/sid.list" -o "Dir::Etc::sourceparts=$work/sources"
    -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work/cache" -o Acquire::Languages=none
    -o Acquire::Retries=3)
  "${apt[@]}" update && (cd "$work" && "${apt[@]}" download librnnoise0 librnnoise-dev)
}

if ! fetch >"$work/log" 2>&1; then
  cat "$work/log" >&2
  echo "warning: RNNoise could not be fetched; the noise filter will be speexdsp's" >&2
  exit 0
fi
for package in "$work"/*.deb; do dpkg-deb -x "$package" "$work/root"; done
rm -rf "$target"
mv "$work/root" "$target"
