# shellcheck shell=bash
# Prints the Debian mirror that the system's apt uses.
debian_mirror() {
  # shellcheck disable=SC2016  # apt expands this, not the shell.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p | grep . ||
    { echo "apt knows no Debian mirror: run apt-get update" >&2; return 1; }
}

# private_apt DIR TYPE SUITE ARGUMENT...: runs apt-get in DIR, on one suite of the system's own Debian mirror.
# TYPE is deb or deb-src. Its lists stay in DIR, so the system's apt is not changed.
private_apt() {
  local work=$1 type=$2 suite=$3 mirror
  shift 3
  mkdir -p "$work/lists/partial" "$work/cache" "$work/sources"
  mirror=$(debian_mirror) || return
  echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$work/private.list"
  local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$work/private.list" -o "Dir::Etc::sourceparts=$work/sources"
    -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work/cache" -o Acquire::Languages=none
    -o Acquire::Retries=3)
  "${apt[@]}" update && (cd "$work" && "${apt[@]}" "$@")
}
