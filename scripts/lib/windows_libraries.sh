#!/bin/bash
# Cross-builds the SDK's libraries for Windows into DIR, from the sources of this Debian release. One that is
# already there is not built again. All are static but libsndfile, whose licence asks that users can replace it.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/lib/private_apt.sh
. scripts/lib/private_apt.sh

[ $# -eq 1 ] || { echo "usage: $0 DIR" >&2; exit 2; }
mkdir -p "$1"/{include,share/cmake,share/licenses,work}
prefix=$(realpath "$1")
toolchain=$PWD/cmake/mingw-w64.cmake
host=x86_64-w64-mingw32
unset CFLAGS CXXFLAGS LDFLAGS

with_cmake() {
  cmake -S . -B out -G Ninja --toolchain "$toolchain" -DCMAKE_FIND_ROOT_PATH="$prefix" -DBUILD_TESTING=OFF \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG" "$@"
  cmake --build out --parallel "$(nproc)" --target install
}

with_configure() {
  ./configure --host=$host --prefix="$prefix" --disable-shared --disable-dependency-tracking \
    --disable-maintainer-mode CC=$host-gcc-posix CFLAGS=-O2 "$@"
  make -j "$(nproc)" install
}

# libcrypto alone, without most of what Wilco does not use.
build_openssl() {
  local without=(shared module dso engine legacy deprecated tests autoload-config ui-console sock dgram async
    ssl tls dtls cmp cms comp ct ocsp srp srtp ts dh dsa ec2m sm2 sm3 sm4 aria bf blake2 camellia cast chacha
    cmac des idea md4 mdc2 ocb poly1305 rc2 rc4 rmd160 scrypt seed siphash siv whirlpool)
  CC=gcc-posix ./Configure mingw64 --cross-compile-prefix=$host- --prefix="$prefix" --libdir=lib -O2 \
    "${without[@]/#/no-}"
  make build_generated
  make -j "$(nproc)" libcrypto.a
  install -D -t "$prefix/lib" libcrypto.a
  install -D -t "$prefix/include/openssl" include/openssl/*.h
}

build_libuv1() {
  with_cmake
  rm -f "$prefix"/{bin,lib}/libuv.dll*
  cp "$prefix"/lib/pkgconfig/libuv{-static,}.pc
}

build_opus() { with_configure --disable-doc --disable-extra-programs LIBS=-lssp; }
build_speexdsp() { with_configure --disable-examples; }
build_fmtlib() { with_cmake -DFMT_DOC=OFF -DFMT_TEST=OFF; }
build_yaml-cpp() { with_cmake -DYAML_CPP_BUILD_TOOLS=OFF -DYAML_CPP_BUILD_CONTRIB=OFF -DYAML_CPP_BUILD_TESTS=OFF; }
build_libogg() { with_configure; }
build_libvorbis() { with_cmake; }

build_flac() {
  with_cmake -DBUILD_CXXLIBS=OFF -DBUILD_PROGRAMS=OFF -DBUILD_EXAMPLES=OFF -DBUILD_DOCS=OFF -DINSTALL_MANPAGES=OFF
}

build_libsndfile() {
  with_cmake -DBUILD_SHARED_LIBS=ON -DBUILD_PROGRAMS=OFF -DBUILD_EXAMPLES=OFF -DENABLE_MPEG=OFF -DENABLE_CPACK=OFF \
    -DCMAKE_C_FLAGS="-DFLAC__NO_DLL -fstack-protector-strong" -DCMAKE_SHARED_LINKER_FLAGS="-static -s"
  sed -i '/\.private:/d' "$prefix/lib/pkgconfig/sndfile.pc"
}

# These are headers alone, so the system's serve.
copy_headers() {
  cp -r /usr/include/{CLI,nlohmann,readerwriterqueue,utf8cpp} "$prefix/include"
  cp -r /usr/share/cmake/{CLI11,nlohmann_json} "$prefix/share/cmake"
  local package
  for package in libcli11-dev nlohmann-json3-dev libreaderwriterqueue-dev libutfcpp-dev mingw-w64-common; do
    cp "/usr/share/doc/$package/copyright" "$prefix/share/licenses/$package.txt"
  done
}

# A library's licence is copied last, and so marks it as built.
missing=()
for library in openssl libuv1 opus speexdsp fmtlib yaml-cpp libogg libvorbis flac libsndfile; do
  [ -e "$prefix/share/licenses/$library.txt" ] || missing+=("$library")
done
if [ ${#missing[@]} -gt 0 ]; then
  step "Fetching the sources of ${missing[*]}"
  rm -rf "${prefix:?}"/work/*
  suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  private_apt "$prefix/work" deb-src "$suite" source --only-source "${missing[@]}" >/dev/null
fi
for library in "${missing[@]}"; do
  step "Cross-building $library (its log is $prefix/work/$library.log)"
  (
    cd "$prefix/work/$library"-*/
    "build_$library"
    cp debian/copyright "$prefix/share/licenses/$library.txt"
  ) >"$prefix/work/$library.log" 2>&1
done
copy_headers
rm -rf "${prefix:?}/work"
