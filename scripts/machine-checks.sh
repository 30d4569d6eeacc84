# The slow checks of several cards, the status page and Slurm, for scripts/slow-checks. `slurm` needs root.
# shellcheck shell=bash disable=SC2154

# Builds the program, and enters an empty folder for the check that is named.
begin_trial() {
  "$root/scripts/run" -version >&2
  rm -rf "${build:?}/trials/$1"
  mkdir -p "$build/trials/$1"
  cd "$build/trials/$1" || exit
}

# Waits for up to five minutes until the command succeeds.
await() {
  local deadline=$((SECONDS + 300))
  until "$@"; do
    ((SECONDS < deadline)) || { say "gave up waiting for: $*" && exit 1; }
    sleep 0.2
  done
}

# Two PoCL devices with two workers each, under kills, while one of them dies again and again.
check_machine() { NIGHTJAR_KILLS=1000 "$root/scripts/test" -R MachineSurvival --timeout 7200; }

# The same, with the other tests of the work loop, under ThreadSanitizer. That cannot load Intel's driver, which other
# checks install, so only PoCL is offered.
check_threads() {
  local build=$build/threads
  configure -DNIGHTJAR_TESTS=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-O1 -g1 -fsanitize=thread'
  compile machine_tests
  compile ibdwt_batch_tests
  local -x OCL_ICD_VENDORS=pocl.icd TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1'
  "$build/tests/machine_tests"
  "$build/tests/ibdwt_batch_tests" --gtest_filter='*Pool*'
}

# A browser shows status.html with its plot, and a user's markup as text.
check_page() (
  install_packages chromium
  begin_trial page
  printf 'PRP=216091\nPRP=756839\n' >worktodo.txt
  "$build/nightjar" -user '<img src=x onerror="document.title=1"><b>&amp;' -stopAfter 6m >/dev/null &
  await grep -qs '<path [^>]*L' status.html
  "$build/nightjar" -stopAfter now
  wait
  local unsafe=()
  ((EUID != 0)) || unsafe=(--no-sandbox)
  chromium --headless "${unsafe[@]}" --disable-gpu --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/profile" \
    --window-size=1000,900 --screenshot="$PWD/page.png" --dump-dom "file://$PWD/status.html" >dom.html 2>browser.log
  require_text dom.html 'for &lt;img src=x onerror="document.title=1"&gt;&lt;b&gt;&amp;amp;'
  require_text dom.html '<title>nightjar</title>'
  require_text dom.html '<path stroke="#[0-9a-f]+" d="M[^"]*L'
  require_text dom.html '<td>PRP=756839</td>'
  ! grep -qE '<(img|b|script)[ >]' dom.html
)

# A cluster of one node, with three places for tasks.
start_slurm() {
  mkdir -m 700 munge state spool
  head -c 128 /dev/urandom >munge/key
  chmod 600 munge/key
  export SLURM_CONF=$PWD/slurm.conf
  cat >slurm.conf <<END
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$PWD/munge/socket,cred_expire=5
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=6 RealMemory=30000 State=UNKNOWN
PartitionName=all Nodes=localhost Default=YES State=UP
END
  munged --foreground --force --key-file="$PWD/munge/key" --socket="$PWD/munge/socket" --pid-file="$PWD/munge/pid" \
    --seed-file="$PWD/munge/seed" &>munged.log &
  await test -S munge/socket
  slurmctld -D &>slurmctld.log &
  slurmd -D -N localhost &>slurmd.log &
  await sh -c 'sinfo --noheader --format=%t 2>/dev/null | grep -qx idle'
}

has_results() { [[ -f pool/results.txt ]] && (($(wc -l <pool/results.txt) >= $1)); }
tasks_running() { [[ $(squeue --noheader --states=RUNNING | wc -l) == "$1" ]]; }
restarted() { (($(grep -c ' device: ' "$1") > 1)); }
# scancel would let it save.
kill_task() { scontrol listpids "$(squeue --noheader --job="$1" --format=%A)" | awk '$1 + 0 > 0 { print $1 }' | xargs kill -KILL; }
slurm_is_idle() { [[ -z $(squeue --noheader) ]]; }

# One task is requeued as by a pre-emption, one is warned of its time limit, and one is killed for good. Then the whole
# array is cancelled, and a smaller one has to find the lines that the others left.
slurm_trial() {
  ip link set lo up
  ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo() takes IPv4 for absent
  hostname localhost
  start_slurm
  mkdir pool
  local primes=(11213 19937 21701 23209) lines=24 i array
  for ((i = 1; i <= lines; ++i)); do printf 'Test=%032X,%d\n' "$i" "${primes[i % 4]}"; done >pool/worktodo.txt
  export NIGHTJAR=$build/nightjar
  array=$(sbatch --parsable --gres=none --array=0-2 "$root/packaging/nightjar.slurm")
  await tasks_running 3
  await has_results 2
  scontrol requeue "${array}_0"
  scancel --batch --signal=USR1 "${array}_1"
  kill_task "${array}_2"
  await restarted "slurm-${array}_0.out"
  await restarted "slurm-${array}_1.out"
  await has_results $((lines / 2))
  scancel "$array"
  await slurm_is_idle
  ! has_results "$lines" || { say "it ended before it could be cancelled" && exit 1; }
  sbatch --gres=none --array=7 "$root/packaging/nightjar.slurm"
  await slurm_is_idle
  [[ $(grep '"status":"P"' pool/results.txt | grep -o '"aid":"[^"]*"' | sort -u | wc -l) == "$lines" ]]
  grep -q ' resumes at ' slurm-*_7.out
  [[ $(<"slurm-${array}_2.out") != *'stopped; start again'* ]]
  [[ $(wc -l <pool/results.txt) == "$lines" && -z $(cat pool/worktodo.txt instances/*/worktodo.txt) ]]
}

# The daemons get a network of their own, which has only a loopback, and they end with the trial.
check_slurm() (
  install_packages slurmctld slurmd slurm-client munge iproute2
  begin_trial slurm
  unshare --net --uts --pid --fork --kill-child --mount-proc bash -euo pipefail -c \
    "$(declare -p root build; declare -f say await start_slurm has_results tasks_running restarted \
      kill_task slurm_is_idle slurm_trial); slurm_trial"
)
