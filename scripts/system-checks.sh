# The slow checks of the Windows program and the downloads, for scripts/slow-checks. They need Debian 12, and `bare`
# needs root. All but `wine` take the archives in dist/, and run scripts/package if there are none.
# shellcheck shell=bash disable=SC2154
# shellcheck source=scripts/windows.sh
source "$root/scripts/windows.sh"

trials=$build/trials

# A Wine of our own, which needs no display and passes OpenCL on to this machine's drivers.
prepare_wine() {
  # Without the preloader, a program cannot start if Linux happens to put its heap where Windows has a fixed page.
  install_dependencies wine wine64 wine64-preloader
  export WINEPREFIX=$build_cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=' LC_ALL=C.UTF-8
  if [[ ! -d $WINEPREFIX ]]; then
    mkdir -p "$WINEPREFIX"
    wine reg add 'HKCU\Software\Wine\Drivers' /v Graphics /d null /f >&2
    wine winecfg -v win10
    wineserver --wait
  fi
  # The first program starts Wine's services, which keep its streams open: whoever read them would wait for ever.
  wineserver --persistent=60 || true # it may be running already
  wine cmd /c exit &>/dev/null </dev/null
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
  local build=$build/wine
  configure --toolchain "$toolchain" -DNIGHTJAR_TESTS=ON -DNIGHTJAR_STATIC=ON -DCMAKE_CXX_FLAGS=-Werror
  compile all
  prepare_wine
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

# Leaves the working folder with the line $1 alone.
assign() {
  find . -mindepth 1 -delete
  echo "$1" >worktodo.txt
  { head -c 2901 "$root/LICENSE" && printf '\1'; } >M23209.cert # any 23209 bits will do
}

# On system $1, stops the work line $2 by Ctrl-C until that happens within the phase whose progress lines match $3. A run
# that got nowhere doubles the time of the next, and one that ends the line starts it again, so the machine's speed and
# load do not matter. Further arguments are flags.
stop_within() {
  local milliseconds=100
  for _ in {1..100}; do
    : >first.log
    become "$1" "${@:4}" >>first.log </dev/null &
    while kill -0 $! && ! grep -qE ' FFT: |with GMP|ECM curves|starting trial' first.log; do sleep 0.02; done
    sleep "${milliseconds}e-3"
    kill -INT $! || true
    wait $!
    if [[ -s results.txt ]]; then
      assign "$2"
      milliseconds=100
    elif [[ $(grep % first.log | tail -n 1) =~ $3.*ETA ]]; then
      return
    elif ! grep -q ETA first.log; then
      ((milliseconds *= 2))
    fi
  done
  say "it never stopped within $3" && exit 1
}

# Runs the work line $2 on Linux alone, where its result must match $3. Then, in both directions, one system is stopped
# within the phase $4, and the other finishes the line. Further arguments are flags.
cross_over() {
  local name=$1 line=$2 expected=$3 phase=$4 flags=("${@:5}") route
  for route in linux linux-windows windows-linux; do
    say "$name: $route"
    mkdir -p "$trials/$name/$route"
    cd "$trials/$name/$route" || exit
    assign "$line"
    [[ $route != *-* ]] || stop_within "${route%-*}" "$line" "$phase" "${flags[@]}"
    (become "${route#*-}" "${flags[@]}" >last.log </dev/null)
    [[ $route != *-* ]] || require_text last.log ' resumes at [1-9]'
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
  cross_over prp PRP=1,2,23209,-1 '"P"' us/it
  cross_over proof PRP=1,2,23209,-1 '"P"' 'building the proof' -proof 8
  cross_over cofactor 'PRP=1,2,10007,-1,60,0,"240169,60282169"' '"C"' us/it -engine ntt
  cross_over ll Test=23209 '"P"' LL
  cross_over cert Cert=1,2,23209,-1,30000 sha3-hash us/it
  cross_over stage1 Pminus1=1,2,10007,-1,60000,60000 60282169 P1
  cross_over stage2 'Pminus1=1,2,10007,-1,200,5000000,"240169,60282169,136255313"' B2 P2 -stage2 paired
  cross_over ecm1 ECM2=1,2,9803,-1,5021,5107,1,44713834142052 63388001753 'stage 1'
  cross_over ecm2 ECM2=1,2,17483,-1,2063,189377,1,203345674259146 56258790463 'stage 2'
  local far='Pminus1=1,2,3137,-1,100,4820000000,0,%s,"2001407"'
  cross_over paired "${far/\%s/4780000000}" 24300535196817193 P2 -stage2 paired
  cross_over poly "${far/\%s/4800000000}" 24300535196817193 P2 -stage2 poly
  cross_over tf Factor=1009,44,45 '"20649907789079","21624641697047"' TF -device 0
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
