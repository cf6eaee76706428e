#!/bin/bash
# Unpacks WebRTC, which the audio benchmarks measure Wilco against, into DIR (default: build/deps/webrtc). Debian's
# releases have older ones that score worse, so it comes from sid, with the C and C++ libraries that it was built for.
# Nothing is installed on the system, and nothing that Wilco ships links it.
[ $# -le 1 ] || { echo "usage: $0 [DIR]" >&2; exit 2; }
target=${1:+$(realpath -m "$1")}
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/lib/private_apt.sh
. scripts/lib/private_apt.sh

# M123. Another version would move the baseline, and may not compile with clients/bench/webrtc.
version=0~git20251117.d067233

target=${target:-$PWD/build/deps/webrtc}
[ ! -e "$target/usr/include/tg_owt" ] || exit 0
mkdir -p "${target%/*}"
work=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$work"' EXIT

step "Fetching WebRTC into $target"
private_apt "$work" deb sid download libtgowt-dev libabsl-dev libc6 libstdc++6 libgcc-s1 >"$work/log" 2>&1 ||
  { cat "$work/log" >&2; exit 1; }
found=$(dpkg-deb --field "$work"/libtgowt-dev_*.deb Version)
[[ $found == "$version"* ]] || { echo "error: sid's libtgowt-dev is $found, but $0 pins $version" >&2; exit 1; }
for package in "$work"/*.deb; do dpkg-deb -x "$package" "$work/root"; done
rm -rf "$target"
mv "$work/root" "$target"
