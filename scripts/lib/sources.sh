# shellcheck shell=bash
# Fetches and checks the source packages that scripts/sources.txt pins.
# shellcheck source=scripts/lib/private_apt.sh
. scripts/lib/private_apt.sh

downloads=$PWD/build/deps/sources

fail() { printf 'error: %s\n' "$*" >&2; return 1; }
has_hash() { [ -e "$1" ] && [ "$(sha256sum <"$1")" = "$2  -" ]; }

# pin_of LIBRARY: prints "PATCHES SHA256 FILE".
pin_of() { sed -nE "s/^$1 +//p" scripts/sources.txt | grep . || fail "scripts/sources.txt does not list $1"; }

# unpack_upstream SHA256 FILE DIR. A tarball that is already in build/deps/sources needs no mirror.
unpack_upstream() {
  local hash=$1 file=$2 tarball=$downloads/${2##*/} mirror log
  mkdir -p "$downloads" "$3"
  if [ ! -e "$tarball" ]; then
    local remedy="Put a copy in $downloads, or pin a newer version in scripts/sources.txt."
    mirror=$(debian_mirror) || fail "${file##*/} cannot be fetched. $remedy" || return
    # apt's own downloader, for its proxies and certificates.
    if ! log=$(/usr/lib/apt/apt-helper -qq -o Acquire::Retries=3 download-file \
      "${mirror}pool/main/$file" "$tarball.$$" "SHA256:$hash" 2>&1); then
      rm -f "$tarball.$$"*
      fail "the Debian mirror did not give $file with the pinned SHA-256. $remedy"$'\n'"$log" || return
    fi
    mv "$tarball.$$" "$tarball"
  fi
  has_hash "$tarball" "$hash" || fail "$tarball does not have the pinned SHA-256, $hash. Delete it." || return
  tar -xf "$tarball" -C "$3" --strip-components=1 --no-same-owner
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
    unpack_upstream "$hash" "$file" "$2"
  else
    unpack_patched "$patches" "$hash" "$file" "$2"
  fi
}
