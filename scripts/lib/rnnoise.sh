#!/bin/bash
# Unpacks RNNoise, which Debian has only in sid, into DIR/rnnoise. Nothing is installed on the system: the
# packages come from the system's own mirror, through a private source list. If they cannot be had it says
# so and succeeds, and the SDK is built with speexdsp's weaker denoiser.
set -euo pipefail
# shellcheck source=scripts/lib/private_apt.sh
. "$(dirname "$0")/private_apt.sh"

[ $# -eq 1 ] || { echo "usage: $0 DIR" >&2; exit 2; }
mkdir -p "$1"
target=$(realpath "$1")/rnnoise
if [ -e "$target/usr/include/rnnoise.h" ] || pkg-config --exists rnnoise; then exit 0; fi

work=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$work"' EXIT

if ! private_apt "$work" deb sid download librnnoise0 librnnoise-dev >"$work/log" 2>&1; then
  cat "$work/log" >&2
  echo "warning: RNNoise could not be fetched; the noise filter will be speexdsp's" >&2
  exit 0
fi
for package in "$work"/*.deb; do dpkg-deb -x "$package" "$work/root"; done
rm -rf "$target"
mv "$work/root" "$target"
