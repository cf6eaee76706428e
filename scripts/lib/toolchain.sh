#!/bin/bash
# Makes sure that the compiler and CMake on PATH are new enough. Debian's own are not, so if they are missing it
# fetches conda-forge's into build/toolchain, and puts them in build/tools/bin, which the scripts search first.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/common.sh"

at_least() { [ -n "$2" ] && printf '%s\n' "$1" "$2" | sort --check=quiet --version-sort; }

if at_least 16 "$(c++ -dumpversion 2>/dev/null)" &&
  at_least 4.4 "$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p')"; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "error: Wilco needs GCC 16 and CMake 4.4. Put them on PATH, or install micromamba to fetch them." >&2
  exit 1
fi

step "Fetching GCC and CMake into build/toolchain"
prefix=$PWD/build/toolchain
read -ra packages < <(sed -n 's/^toolchain //p' scripts/packages.txt)
[ "$(uname -m)" = x86_64 ] || packages=("${packages[@]/linux-64/linux-$(uname -m)}")
micromamba create -y -q -p "$prefix" -c conda-forge --override-channels "${packages[@]}"

# Programs are built against the system's libraries. Of conda-forge's they must see only GCC's own runtime.
runtime=$prefix/runtime
mkdir -p "$runtime" build/tools/bin
cp -a "$prefix"/lib/lib{stdc++,gcc_s,atomic,asan,tsan,ubsan}.so* "$runtime"
triple=$(uname -m)-conda-linux-gnu
multiarch=$(uname -m)-linux-gnu
specs=$("$prefix/bin/$triple-gcc" -print-file-name=specs)
sed -i "s|-rpath $prefix/lib||" "$specs"
for name in gcc:gcc cc:gcc g++:g++ c++:g++; do
  cat >"build/tools/bin/${name%:*}" <<WRAPPER
#!/bin/sh
# What is installed must not name this folder: see cmake/Runtime.cmake.
case " \$* " in *" -DNO_RUNTIME_PATH "*) ;; *) set -- -Wl,-rpath,"$runtime" "\$@" ;; esac
exec "$prefix/bin/$triple-${name#*:}" --sysroot=/ -B/usr/lib/$multiarch \\
  -idirafter /usr/include/$multiarch -Wl,-rpath-link,/usr/lib/$multiarch "\$@"
WRAPPER
  chmod +x "build/tools/bin/${name%:*}"
done
ln -sf "$prefix"/bin/{cmake,ctest,cpack} build/tools/bin
