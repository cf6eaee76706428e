# shellcheck shell=bash
# Builds release 0.2.0 from the git history, for `scripts/test upgrade`.

previous_commit=7c099aa

# Exports WILCO_PREVIOUS_BUILD. If that is set already, it names a folder with the release's bin/ and lib/, and
# nothing is built.
prepare_previous_release() {
  unpack_previous_release
  [ -z "${WILCO_PREVIOUS_BUILD:-}" ] || return 0
  export WILCO_PREVIOUS_BUILD=$WILCO_PREVIOUS_SOURCE/build/release
  [ ! -e "$WILCO_PREVIOUS_BUILD/complete" ] || return 0
  step "Building release 0.2.0, once"
  "$WILCO_PREVIOUS_SOURCE/scripts/install" build
  cmake -S "$WILCO_PREVIOUS_SOURCE" --preset release --log-level=WARNING --compile-no-warning-as-error \
    -DWILCO_TESTS=OFF -DWILCO_INSTALL=OFF >/dev/null
  cmake --build "$WILCO_PREVIOUS_BUILD" --parallel "$(nproc)" \
    --target wilco-control wilco-relay wilcoctl wilco-bot wilco_c
  touch "$WILCO_PREVIOUS_BUILD/complete"
}

# Exports WILCO_PREVIOUS_SOURCE.
unpack_previous_release() {
  export WILCO_PREVIOUS_SOURCE=$PWD/build/previous-release
  [ ! -d "$WILCO_PREVIOUS_SOURCE" ] || return 0
  local partial=$WILCO_PREVIOUS_SOURCE.partial
  git cat-file -e "$previous_commit^{commit}" 2>/dev/null ||
    { echo "commit $previous_commit (release 0.2.0) is not in this clone: run git fetch --unshallow" >&2; exit 1; }
  rm -rf "$partial"
  mkdir -p "$partial"
  git archive "$previous_commit" | tar -x -C "$partial"
  mv "$partial" "$WILCO_PREVIOUS_SOURCE"
}
