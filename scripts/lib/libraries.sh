#!/bin/bash
# Builds the SDK's libraries for TARGET into DIR (default: build/deps/TARGET), from the sources that
# scripts/sources.txt pins. Every target gets the same audio libraries; one that has no system libraries gets the rest too.
# All are static but libsndfile, whose licence asks that users can replace it.
[[ $# == [12] ]] || { echo "usage: $0 native|windows [DIR]" >&2; exit 2; }
prefix=${2:+$(realpath -m "$2")}
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/lib/sources.sh
. scripts/lib/sources.sh

root=$PWD
prefix=${prefix:-$root/build/deps/$1}
libraries=(opus speexdsp renamenoise)
case $1 in
  native) cross=() compiler="" ;;
  windows)
    host=x86_64-w64-mingw32
    cross=(--toolchain "$root/cmake/mingw-w64.cmake" -DCMAKE_FIND_ROOT_PATH="$prefix"
      -DCMAKE_POLICY_VERSION_MINIMUM=3.10)
    compiler=$("$host-gcc" --version)
    libraries+=(openssl libuv1 fmtlib yaml-cpp libogg libvorbis flac libsndfile)
    ;;
  *) echo "error: the target is native or windows, not $1" >&2; exit 2 ;;
esac
unset CFLAGS CXXFLAGS LDFLAGS

with_cmake() {
  cmake -S . -B out -G Ninja "${cross[@]}" -DBUILD_TESTING=OFF -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG" "$@"
  cmake --build out --parallel "$(nproc)" --target install
}

# The audio libraries' symbols are hidden. A program may also load the system's copy, through libsndfile or its
# engine, and that must not call into ours. DRED is left out: it helps only a listener who waits 100 ms for it.
build_opus() { with_cmake -DOPUS_DEEP_PLC=ON -DCMAKE_C_FLAGS="-fvisibility=hidden -DOPUS_EXPORT="; }

# These two have no build files that give a static library on every target.
build_speexdsp() {
  cp "$root/cmake/libraries/speexdsp.cmake" CMakeLists.txt
  with_cmake
}

build_renamenoise() {
  cd 3rdparty/renamenoise
  cp "$root/cmake/libraries/renamenoise.cmake" CMakeLists.txt
  with_cmake
}

# libcrypto alone, without most of what Wilco does not use.
build_openssl() {
  local without=(shared module dso engine legacy deprecated tests autoload-config ui-console sock dgram async
    ssl tls dtls cmp cms comp ct ocsp srp srtp ts dh dsa ec2m sm2 sm3 sm4 aria bf blake2 camellia cast chacha
    cmac des idea md4 mdc2 ocb poly1305 rc2 rc4 rmd160 scrypt seed siphash siv whirlpool
    apps docs argon2 ml-dsa ml-kem slh-dsa quic thread-pool winstore)
  ./Configure mingw64 --cross-compile-prefix="$host-" --prefix="$prefix" --libdir=lib -O2 \
    "${without[@]/#/no-}"
  make build_generated
  make -j "$(nproc)" libcrypto.a
  install -D -t "$prefix/lib" libcrypto.a
  install -D -t "$prefix/include/openssl" include/openssl/*.h
}

build_libuv1() {
  with_cmake -DLIBUV_BUILD_SHARED=OFF
  # CMake cannot find a library by the -l:FILE form.
  sed 's/-l:libuv\.a/-luv/' "$prefix/lib/pkgconfig/libuv-static.pc" >"$prefix/lib/pkgconfig/libuv.pc"
}

build_fmtlib() { with_cmake -DFMT_DOC=OFF -DFMT_TEST=OFF; }

# 0.8 forgets to include <cstdint>.
build_yaml-cpp() {
  with_cmake -DYAML_CPP_BUILD_TOOLS=OFF -DYAML_CPP_BUILD_CONTRIB=OFF -DYAML_CPP_BUILD_TESTS=OFF \
    -DCMAKE_CXX_FLAGS="-DYAML_CPP_STATIC_DEFINE -include cstdint"
}

build_libogg() {
  ./configure --host="$host" --prefix="$prefix" --disable-shared --disable-dependency-tracking \
    --disable-maintainer-mode CFLAGS=-O2
  make -j "$(nproc)" install
}

build_libvorbis() { with_cmake; }

build_flac() {
  with_cmake -DBUILD_CXXLIBS=OFF -DBUILD_PROGRAMS=OFF -DBUILD_EXAMPLES=OFF -DBUILD_DOCS=OFF -DINSTALL_MANPAGES=OFF \
    -DENABLE_MULTITHREADING=OFF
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

# A library is built again when its pin, its recipe or the cross compiler has changed.
recipe_of() {
  { printf %s "$compiler" && pin_of "$1" && declare -f with_cmake "build_$1" &&
    find cmake/libraries -name "$1.cmake" -exec cat {} +; } | sha256sum
}

build_library() {
  cd "$work/$1"
  "build_$1"
  local licence=debian/copyright
  [ -e $licence ] || licence=COPYING
  [ -e $licence ] || licence=LICENSE
  cp $licence "$prefix/share/licenses/$1.txt"
}

work=$prefix/work
mkdir -p "$prefix"/{include,share/cmake,share/licenses,share/recipes}
exec {lock}>"$prefix/share/recipes/lock"
flock "$lock"
rm -rf "$work"
for library in "${libraries[@]}"; do
  recipe=$(recipe_of "$library")
  stamp=$prefix/share/recipes/$library
  if [ -e "$stamp" ] && [ "$(<"$stamp")" = "$recipe" ]; then continue; fi
  step "Building $library for $1 (its log is $work/$library.log)"
  mkdir -p "$work"
  unpack_source "$library" "$work/$library"
  (build_library "$library") >"$work/$library.log" 2>&1
  echo "$recipe" >"$stamp"
done
if [ "$1" = windows ]; then copy_headers; fi
rm -rf "$work"
