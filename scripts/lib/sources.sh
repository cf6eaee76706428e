# shellcheck shell=bash
# Fetches and checks the source packages that scripts/sources.txt pins.
# shellcheck source=scripts/lib/private_apt.sh
. scripts/lib/private_apt.sh

downloads=$PWD/build/deps/sources

fail() { printf 'error: %s\n' "$*" >&2; return 1; }
has_hash() { [ -e "$1" ] && [ "$(sha256sum <"$1")" = "$2  -" ]; }

# pin_of LIBRARY: prints "PATCHES SHA256 FILE", a line for each version, best first.
pin_of() { sed -nE "s/^$1 +//p" scripts/sources.txt | grep . || fail "scripts/sources.txt does not list $1"; }

# fetch_upstream SHA256 FILE. A tarball that is already in build/deps/sources needs no mirror.
fetch_upstream() {
  local hash=$1 file=$2 tarball=$downloads/${2##*/} mirror
  [ ! -e "$tarball" ] || return 0
  mkdir -p "$downloads"
  mirror=$(debian_mirror) || return
  # apt's own downloader, for its proxies and certificates.
  if ! /usr/lib/apt/apt-helper -qq -o Acquire::Retries=3 download-file \
    "${mirror}pool/main/$file" "$tarball.$$" "SHA256:$hash" >&2; then
    rm -f "$tarball.$$"*
    return 1
  fi
  mv "$tarball.$$" "$tarball"
}

# unpack_upstream PINS DIR: unpacks the first of the pinned versions that can be had.
unpack_upstream() {
  local pins pin hash file tarball
  mapfile -t pins <<<"$1"
  for pin in "${pins[@]}"; do
    read -r _ hash file <<<"$pin"
    tarball=$downloads/${file##*/}
    if ! fetch_upstream "$hash" "$file"; then
      echo "warning: the Debian mirror did not give $file with the pinned SHA-256" >&2
      continue
    fi
    has_hash "$tarball" "$hash" || fail "$tarball does not have the pinned SHA-256, $hash. Delete it." || return
    mkdir -p "$2"
    tar -xf "$tarball" -C "$2" --strip-components=1 --no-same-owner
    return
  done
  fail "${file##*/} cannot be fetched. Put a copy in $downloads, or pin a newer version in scripts/sources.txt."
}

# unpack_patched SUITE[+] SHA256 FILE DIR
unpack_patched() {
  local suite=${1%+} hash=$2 name=${3##*/} work=${4%/*}/apt-${1%+}
  private_apt "$work" deb-src "$suite" source --only-source "${name%%_*}" >/dev/null ||
    fail "the Debian mirror did not give the source of ${name%%_*} in $suite" || return
  if [[ $1 == *+ && ! -e $work/$name ]]; then
    echo "note: Debian $suite has replaced $name, so its current version is built" >&2
  elif ! has_hash "$work/$name" "$hash"; then
    fail "Debian $suite no longer has $name with the pinned SHA-256. Pin its version in scripts/sources.txt." || return
  fi
  mv "$work/${name%%_*}"-*/ "$4"
}

# unpack_source LIBRARY DIR
unpack_source() {
  local pin patches hash file
  pin=$(pin_of "$1") || return
  read -r patches hash file <<<"$pin"
  if [ "$patches" = none ]; then
    unpack_upstream "$pin" "$2"
  else
    unpack_patched "$patches" "$hash" "$file" "$2"
  fi
}
