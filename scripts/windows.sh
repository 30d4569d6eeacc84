# Building for Windows on Debian. Source it after common.sh.
# shellcheck shell=bash disable=SC2154

host=x86_64-w64-mingw32
toolchain=$root/cmake/Windows.cmake
build_cache=${XDG_CACHE_HOME:-$HOME/.cache}/nightjar-build
export NIGHTJAR_WINDOWS_LIBRARIES=${NIGHTJAR_WINDOWS_LIBRARIES:-$build_cache/windows}

debian_mirror() {
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI)' 'Created-By: Packages' 'Label: Debian' | sed -n 1p | grep . ||
    { say "apt lists no Debian mirror; this needs Debian, after apt-get update" && return 1; }
}

# Unpacks a source package of Debian 13 into ./source. It comes from the mirror that this machine uses, through package
# lists of its own, so apt's settings stay as they are.
fetch_source() {
  local mirror apt=$build_cache/apt
  local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::Cache=$apt"
    -o "Dir::State::Lists=$apt/lists" -o "APT::Sandbox::User=$(id -un)")
  mirror=$(debian_mirror)
  mkdir -p "$apt/lists/partial"
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$apt/sources.list"
  apt-get "${options[@]}" update
  apt-get "${options[@]}" source --download-only "$1"
  dpkg-source --no-check --extract ./*.dsc source
  install -D -m 644 source/debian/copyright "$NIGHTJAR_WINDOWS_LIBRARIES/licences/$1.txt"
}

cmake_library() {
  cmake -S "$1" -B objects -G Ninja --toolchain "$toolchain" -DCMAKE_INSTALL_PREFIX="$NIGHTJAR_WINDOWS_LIBRARIES" \
    -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=OFF "${@:2}"
  cmake --build objects --parallel "$jobs" --target install
}

# A fat build has the assembly for every x86-64 CPU, and picks at run time.
library_gmp() {
  fetch_source gmp
  install -D /dev/null source/doc/Makefile.in # Debian leaves the manual out, but configure asks for it
  source/configure --host=$host --prefix="$NIGHTJAR_WINDOWS_LIBRARIES" --disable-shared --enable-cxx --enable-fat \
    CC=$host-gcc-posix CXX=$host-g++-posix CC_FOR_BUILD=gcc
  make -j "$jobs" install SUBDIRS='mpn mpz mpq mpf printf scanf rand cxx'
}

library_primesieve() {
  fetch_source primesieve
  cmake_library source -DBUILD_PRIMESIEVE=OFF -DCMAKE_CXX_FLAGS='-O2 -DNDEBUG'
}

library_googletest() { cmake_library /usr/src/googletest; }

# Builds the named libraries, unless an earlier call did. Each gets a scratch folder, and its output is shown only if
# it fails.
build_libraries() {
  local name work
  for name in "$@"; do
    [[ ! -f $NIGHTJAR_WINDOWS_LIBRARIES/$name.done ]] || continue
    say "building $name for Windows"
    work=$(mktemp -d)
    (cd "$work" && "library_$name") >"$work/log" 2>&1 &
    wait $! || { tail -n 40 "$work/log" >&2 && exit 1; } # `set -e` would not hold on the left of ||
    rm -rf "$work"
    touch "$NIGHTJAR_WINDOWS_LIBRARIES/$name.done"
  done
}

# Installs the cross compiler, and builds what Debian does not ship for it.
prepare_windows() {
  install_dependencies g++-mingw-w64-x86-64-posix libz-mingw-w64-dev libgcrypt-mingw-w64-dev googletest dpkg-dev m4 make
  mkdir -p "$NIGHTJAR_WINDOWS_LIBRARIES/include"
  ln -sf /usr/include/{CL,CLI,fmt,nlohmann} "$NIGHTJAR_WINDOWS_LIBRARIES/include" # these are headers only
  build_libraries gmp primesieve
}
