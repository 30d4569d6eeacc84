# What scripts/run, scripts/test and .ci/run share. They never change directory, and their own output goes to stderr.
# shellcheck shell=bash

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=${NIGHTJAR_BUILD_DIR:-$root/build}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

say() { echo "nightjar: $*" >&2; }

# Installs those of the named Debian or Ubuntu packages that are missing. Other systems are left to CMake's messages.
install_packages() {
  command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}"
      exit 1
    fi
    as_root=(sudo)
  fi
  say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update </dev/null >&2 || say "apt-get update failed; trying the package lists at hand"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2
}

# Installs what a build needs and the named packages, and PoCL where there is no OpenCL driver at all.
install_dependencies() {
  local packages=(g++ cmake ninja-build ocl-icd-libopencl1 opencl-clhpp-headers libgmp-dev nlohmann-json3-dev
    libcli11-dev libfmt-dev libgcrypt20-dev zlib1g-dev libprimesieve-dev "$@")
  compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || packages+=(pocl-opencl-icd)
  install_packages "${packages[@]}"
}

# Installs packages of conda-forge into the folder that is named first, unless that was done. Only checks need this.
install_conda() {
  local prefix=$1
  shift
  [[ ! -f $prefix/installed ]] || return 0
  if ! command -v micromamba >/dev/null; then
    say "this check needs micromamba, for: $*"
    exit 1
  fi
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  touch "$prefix/installed"
}

configured() { [[ -f $build/build.ninja || -f $build/Makefile ]]; }

# The arguments are CMake options. A new folder compiles each layer as one file, which is several times quicker.
configure() {
  local first=()
  [[ -f $build/CMakeCache.txt ]] || first=(-G Ninja -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
  cmake -S "$root" -B "$build" --log-level=WARNING "${first[@]}" "$@" >&2
}

compile() { cmake --build "$build" --parallel "$jobs" --target "$1" >&2; }
