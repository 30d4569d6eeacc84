#!/usr/bin/env bash
# Works through pool/worktodo.txt with an array of Slurm tasks. docs/machines.md explains it.
#
# usage, in the folder that holds pool/: sbatch [--array=0-31 --partition=...] nightjar.slurm [nightjar's flags]
#
#SBATCH --job-name=nightjar
#SBATCH --array=0-7
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=2
#SBATCH --mem=8G
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append
set -u
shopt -s nullglob

flags=("$@")
task=${SLURM_ARRAY_TASK_ID:?submit this script with sbatch}
child='' ending='' failure=0

# Slurm sends USR1 before the time limit. It sends TERM for a pre-emption, and then requeues the task itself.
end_soon() {
  ending=${ending:-$1}
  [[ -z $child ]] || kill -TERM "$child" 2>/dev/null
}
trap 'end_soon requeue' USR1
trap 'end_soon exit' TERM INT

# Finishes the lines in a folder, then draws on the pool. Fails if a live instance has the folder.
work_in() {
  local status=0
  if [[ -z $ending ]]; then
    mkdir -p "$1" || exit
    "${NIGHTJAR:-nightjar}" -dir "$1" -pool ../../pool -device all "${flags[@]}" &
    child=$!
    [[ -z $ending ]] || end_soon "$ending"
    while kill -0 "$child" 2>/dev/null; do wait "$child"; done # a trap ends a wait early
    wait "$child" || status=$?
    child=''
  fi
  [[ $ending != requeue ]] || scontrol requeue "${SLURM_ARRAY_JOB_ID}_$task"
  [[ -z $ending ]] || exit "$status"
  case $status in
    0) ;;
    8) return 1 ;;
    3 | 4 | 6) exit "$status" ;; # this node's GPU would fail in any folder
    *) failure=$status ;;
  esac
}

# A folder's lock ends with its instance, however that died. Its lines and checkpoints then go to whoever comes next.
finish_abandoned_work() {
  local folder entries
  for folder in "instances/$task" instances/*; do
    entries=("$folder"/.nightjar/*.ticket)
    if [[ -s $folder/worktodo.txt ]] || ((${#entries[@]})); then work_in "$folder"; fi
  done
}

finish_abandoned_work
for folder in "instances/$task"{,-{1..9}}; do
  work_in "$folder" && break
done
finish_abandoned_work
exit "$failure"
