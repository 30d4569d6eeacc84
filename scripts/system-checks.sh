# The slow checks of the Windows program and the downloads, for scripts/slow-checks. They need Debian 12, and `bare`
# needs root. All but `wine` take the archives in dist/, and run scripts/package if there are none.
# shellcheck shell=bash disable=SC2154
# shellcheck source=scripts/windows.sh
source "$root/scripts/windows.sh"

trials=$build/trials

# A Wine of our own, which needs no display and passes OpenCL on to this machine's drivers.
prepare_wine() {
  install_dependencies wine wine64
  export WINEPREFIX=$build_cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=' LC_ALL=C.UTF-8
  [[ ! -d $WINEPREFIX ]] || return 0
  mkdir -p "$WINEPREFIX"
  wine reg add 'HKCU\Software\Wine\Drivers' /v Graphics /d null /f >&2
  wine winecfg -v win10
  wineserver --wait
}

# Unpacks each archive into $trials/linux or $trials/windows.
unpack_downloads() {
  [[ -f $root/dist/SHA256SUMS ]] || NIGHTJAR_BUILD_DIR='' "$root/scripts/package"
  (cd "$root/dist" && sha256sum --check --quiet SHA256SUMS)
  rm -rf "$trials"
  mkdir -p "$trials"
  (cd "$trials" && tar -xf "$root"/dist/*.tar.gz && cmake -E tar xf "$root"/dist/*.zip)
  mv "$trials"/*-linux-* "$trials/linux"
  mv "$trials"/*-windows-* "$trials/windows"
}

# Becomes the program of system $1. Further arguments are its flags.
become() {
  [[ $1 == linux ]] || exec wine "$trials/windows/nightjar.exe" "${@:2}"
  exec "$trials/linux/nightjar" "${@:2}"
}

require_text() { grep -qE -- "$2" "$1" || { say "$1 lacks $2" && exit 1; }; }

# The whole test suite, built for Windows.
check_wine() {
  prepare_windows
  build_libraries googletest
  prepare_wine
  local build=$build/wine
  configure --toolchain "$toolchain" -DNIGHTJAR_TESTS=ON -DNIGHTJAR_STATIC=ON -DCMAKE_CXX_FLAGS=-Werror
  compile all
  wineserver --persistent=60 || true # it may be running already
  ctest --test-dir "$build" --parallel "$jobs" --output-on-failure --no-tests=error --timeout 600
}

# The zip works through the example, in a folder whose name fits no single code page.
check_zip() (
  prepare_wine
  unpack_downloads
  mv "$trials/windows" "$trials/Größe Работа 作業"
  cd "$trials/Größe Работа 作業" || exit
  cp worktodo.txt.example worktodo.txt
  wine nightjar.exe </dev/null
  for result in '"P","exponent":86243' '"C","exponent":10007' '"P","exponent":44497' 10368448917257 6078777143; do
    require_text results.txt "$result"
  done
  wine nightjar.exe -verify "Z:$PWD/proof/86243-5.proof"
)

# Runs the work line $2 on Linux alone, where its result must match $3. Then, in both directions, Ctrl-C stops it on one
# system, $5 seconds after the log matches $4, and the other finishes it. Further arguments are flags.
cross_over() {
  local name=$1 line=$2 expected=$3 moment=$4 delay=$5 flags=("${@:6}") route folder
  for route in linux linux-windows windows-linux; do
    say "$name: $route"
    folder=$trials/$name/$route
    mkdir -p "$folder"
    cd "$folder" || exit
    echo "$line" >worktodo.txt
    { head -c 2901 "$root/LICENSE" && printf '\1'; } >M23209.cert # any 23209 bits will do
    if [[ $route == *-* ]]; then
      become "${route%-*}" "${flags[@]}" >first.log </dev/null &
      while kill -0 $! && ! grep -qE "$moment" first.log; do sleep 0.02; done
      sleep "$delay"
      kill -INT $! || true
      wait $!
      [[ ! -s results.txt ]] || { say "it ended before it could be stopped" && exit 1; }
    fi
    (become "${route#*-}" "${flags[@]}" >last.log </dev/null)
    # A proof that was stopped at its very start has nothing to resume, but then the squarings are not repeated.
    if [[ $route == *-* ]] && { [[ $name != proof ]] || grep -qE "$moment" last.log; }; then
      require_text last.log ' resumes at [1-9]'
    fi
    require_text results.txt "$expected"
    sed -E 's/"os":[^}]*//; s/"(timestamp|shift-count)":[^,}]*//g' results.txt >comparable
    cmp comparable ../linux/comparable
    [[ ! -d ../linux/proof ]] || diff -r proof ../linux/proof
  done
}

# The factors of the last three lie beyond 2^32: by the prime 4817428477 that divides k, and by k itself.
check_crossing() (
  prepare_wine
  unpack_downloads
  cross_over prp PRP=1,2,23209,-1 '"P"' ' OK 2000 ' 0 -log 1000
  cross_over proof PRP=1,2,23209,-1 '"P"' ' OK 23209 ' 0.3 -proof 8
  cross_over cofactor 'PRP=1,2,10007,-1,60,0,"240169,60282169"' '"C"' ' OK 1000 ' 0 -engine ntt
  cross_over ll Test=23209 '"P"' ' LL 1000 ' 0
  cross_over cert Cert=1,2,23209,-1,30000 sha3-hash ' 2000 ' 0 -log 1000
  cross_over stage1 Pminus1=1,2,10007,-1,60000,60000 60282169 ' P1 [0-9]' 0 -log 1000
  cross_over stage2 'Pminus1=1,2,10007,-1,200,5000000,"240169,60282169,136255313"' B2 'P1 .*%' 1 -stage2 paired
  local far='Pminus1=1,2,3137,-1,100,4820000000,0,%s,"2001407"'
  cross_over paired "${far/\%s/4750000000}" 24300535196817193 ' P2 [1-9]' 0 -stage2 paired -log 100000
  cross_over poly "${far/\%s/4800000000}" 24300535196817193 'P1 .*%' 1.5 -stage2 poly
  cross_over tf Factor=1009,44,45 '"20649907789079","21624641697047"' 'starting trial' 5 -device 0
)

# The Linux program starts in a root with nothing but Debian's base, and gets as far as to find no device.
check_bare() (
  install_packages debootstrap
  unpack_downloads
  debootstrap --variant=minbase bookworm "$trials/root" "$(debian_mirror)" >/dev/null
  mv "$trials/linux" "$trials/root/nightjar"
  chroot "$trials/root" /nightjar/nightjar --version
  status=0
  chroot "$trials/root" /nightjar/nightjar -prp 86243 || status=$?
  ((status == 3))
)
