#!/usr/bin/env bash
# Follows one step of docs/tutorial.md, with the programs in the current directory.
set -euo pipefail
unset HOTFIRE_SEED HOTFIRE_SEEDS
export RC_PARAMS='seed=1 max_success=1000'
here=$(dirname "$(realpath "$0")")
programs=$PWD
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "$1" >&2
  exit 1
}

# expect FILE PATTERN
expect() { grep -Eq -- "$2" "$1" || fail "no line matches '$2' in:"$'\n'"$(<"$1")"; }

hello() {
  "$programs/tutorial_hello" >first
  "$programs/tutorial_hello" >second
  expect first '^ +40\.[0-9]+ client retrying$'
  expect first '^ +55\.[0-9]+ client received text=hello$'
  diff first second
}

sweep_finds_the_bug() {
  local test=--gtest_filter=Store.KeepsEveryKey seed
  "$programs/tutorial_buggy" "$test" >sweep && fail 'the sweep missed the bug'
  expect sweep 'power-loss'
  seed=$(sed -En 's/^  HOTFIRE_SEED=([0-9]+) .*/\1/p' sweep)
  HOTFIRE_SEED=$seed "$programs/tutorial_buggy" "$test" >replay 2>log && fail 'the replay passed'
  expect log ' a power-loss$'
  expect log ' b power-loss$'
  diff <(grep -E 'Which is|^  at |^Seed' sweep) <(grep -E 'Which is|^  at |^Seed' replay)
}

schedule_shrinks() {
  "$programs/tutorial_buggy" --gtest_filter='*AnySchedule' >shrunk && fail 'the property held'
  # Each replica loses power once, and nothing else happens.
  diff <(sed -En 's/^  at [^:]+: (.*)/\1/p' shrunk | grep -Eo '[a-z-]{4,}|\b[ab]\b' | sort -u) \
    <(printf '%s\n' a b power-loss)
  (($(grep -c '^  at ' shrunk) <= 2)) || fail "more than two faults in: $(<shrunk)"
}

fix_holds() {
  "$programs/tutorial_fixed" >fixed || fail "$(<fixed)"
  expect fixed 'PASSED +\] 2 tests'
}

# Starts a replica, makes one request, prints the answer and stops the replica.
ask_live_replica() {
  local port='' replica
  : >log
  "$programs/tutorial_replica" 2>log &
  replica=$!
  until [[ $port ]]; do
    kill -0 "$replica" || fail "$(<log)"
    sleep 0.02
    port=$(sed -En 's/.* listening address=127\.0\.0\.1:([0-9]+)$/\1/p' log)
  done
  { echo "$1" >&3 && cat <&3; } 3<>"/dev/tcp/127.0.0.1/$port"
  kill -TERM "$replica"
  wait "$replica"
}

replica_runs_live() {
  ask_live_replica 'colour red' >answers
  ask_live_replica 'colour' >>answers
  diff answers <(printf '%s\n' ok red)
}

# Each C++ or CMake block follows a link to the file that it shows whole, and each file is shown.
listings_match() {
  awk '
    match($0, /\]\(\.\.\/tests\/tutorial\/[^)]+\)/) { file = substr($0, RSTART + 20, RLENGTH - 21) }
    /^```$/ { into = "" }
    into { print >into }
    /^```(cpp|cmake)$/ { into = file ? file : "unnamed"; file = "" }
  ' "$here/../../docs/tutorial.md"
  diff -r "$here/hello" hello
  diff -r "$here/store" store
  [[ ! -e unnamed ]] || fail "this block names no file: $(<unnamed)"
}

mkdir hello store
"$1"
