# shellcheck shell=bash
# Sourced by each script: moves to the project's root, and puts its own tools on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
export PATH="$PWD/build/tools/bin:$PATH"

step() { printf '\n== %s\n' "$*" >&2; }

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  step "Building ($preset)"
  cmake --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build --preset "$preset" --parallel "$(nproc)" ${1:+--target} "$@"
}

# package PRESET: runs CPack on what has been built.
package() {
  step "Packaging ($1)"
  rm -rf "build/$1/packages"
  (umask 022 && cpack --config "build/$1/CPackConfig.cmake" >/dev/null)
  ls -1 "build/$1/packages"/*.*
}
