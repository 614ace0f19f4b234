#!/usr/bin/env bash
# Runs a sweep as a job array on a Slurm cluster of this one machine, cancels and resubmits one of
# its tasks, and compares the merged result with that of a plain run. The cluster has its own
# configuration and key in a temporary folder, and listens on loopback.
set -euo pipefail

hotfire=$(realpath "${1:?usage: run.sh HOTFIRE}")
PATH=$PATH:/usr/sbin
folder=$(mktemp -d)
daemons=()
export SLURM_CONF=$folder/slurm.conf

fail() {
  echo "FAIL: $1" >&2
  tail -n 20 "$folder"/*.log "$folder"/slurm-*.out >&2 || true
  exit 1
}

clean_up() {
  if ((${#daemons[@]} > 0)); then
    timeout 10 scancel --me || true
    kill "${daemons[@]}" || true
    wait
  fi
  rm -rf "$folder"
}
trap clean_up EXIT

# await WHAT COMMAND...
await() {
  local deadline=$((SECONDS + 600))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "gave up waiting for $1"
    for daemon in "${daemons[@]}"; do kill -0 "$daemon" || fail "a daemon has ended"; done
    sleep 0.1
  done
}

start_cluster() {
  # Slurm listens either everywhere or on the address of the machine's name.
  local host address user ports
  host=$(hostname -s)
  address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
  [[ $address == 127.* ]] || fail "this machine's name must resolve to a loopback address"
  user=$(id -un)
  read -ra ports < <(python3 -c '
import socket, sys
held = [socket.create_server((sys.argv[1], 0)) for _ in range(2)]
print(*(each.getsockname()[1] for each in held))' "$address")
  cat >"$SLURM_CONF" <<END
ClusterName=hotfire
SlurmctldHost=$host($address)
SlurmctldPort=${ports[0]}
SlurmdPort=${ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$folder/munge.socket
SlurmUser=$user
SlurmdUser=$user
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=$host NodeAddr=$address CPUs=2
PartitionName=all Nodes=$host Default=YES
END
  chmod 755 "$folder" # munged insists that all may reach its socket.
  mkdir "$folder/state" "$folder/spool"
  mungekey --create --keyfile="$folder/munge.key"
  munged --foreground --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
    --pid-file="$folder/munged.pid" --seed-file="$folder/munge.seed" 2>"$folder/munged.log" &
  daemons+=($!)
  await munged test -S "$folder/munge.socket"
  slurmctld -D >"$folder/slurmctld.log" 2>&1 &
  daemons+=($!)
  slurmd -D >"$folder/slurmd.log" 2>&1 &
  daemons+=($!)
  await "the node" is_idle
}

is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }
is_drained() { [[ -z $(squeue --noheader) ]]; }
has_found_one() { compgen -G 'shard-1/*.yaml' >/dev/null; }

# All that may differ between two sweeps is the CPU time and the folder.
result_in() { grep -v '"cpu_seconds"' "$1/summary.json" | sed "s|$1/|OUT/|"; }

cd "$folder"
start_cluster
sweep="power-loss --require no-loss --seeds 120"
cat >sweep.sbatch <<END
#!/bin/sh
#SBATCH --array=0-2
#SBATCH --cpus-per-task=1
exec "$hotfire" run $sweep --jobs "\$SLURM_CPUS_PER_TASK" \\
  --shard "\$SLURM_ARRAY_TASK_ID/3" --out "shard-\$SLURM_ARRAY_TASK_ID"
END

array=$(sbatch --parsable sweep.sbatch)
await "a failure in shard 1" has_found_one
scancel "${array}_1"
await "the array" is_drained
if "$hotfire" merge shard-* --out merged 2>refusal; then fail "merge took a cancelled shard"; fi
grep 'shard 1/3 in shard-1 is unfinished' refusal || fail "merge said: $(<refusal)"

again=$(sbatch --parsable --array=1 sweep.sbatch)
sbatch --quiet --dependency="afterany:$again" --wrap "'$hotfire' merge shard-* --out merged"
await "the merge" is_drained
grep 'resuming after' "slurm-${again}_1.out" || fail "shard 1 did not resume"

# shellcheck disable=SC2086 # The words of $sweep are arguments.
"$hotfire" run $sweep --out single >single.log 2>&1 || (($? == 1)) || fail "the plain run broke"
grep -q '"shrunk"' single/summary.json || fail "the plain run found nothing"
diff <(result_in single) <(result_in merged) || fail "the merged result differs"
echo "PASS: three shards on $(sinfo --version), one of them resumed, merge to the plain run's result"
