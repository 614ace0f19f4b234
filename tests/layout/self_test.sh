#!/usr/bin/env bash
# Shows that each check of this folder fails on what it is there to find, and only on that.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "$1" >&2
  exit 1
}

# check FILE HEADER judges a tree in which FILE, alone, includes HEADER on its second line.
check() {
  rm -rf "$scratch/tree"
  mkdir -p "$scratch/tree/${1%/*}"
  printf '#include <vector>\n#include %s\n' "$2" >"$scratch/tree/$1"
  "$here/check_includes.sh" "$scratch/tree" >"$scratch/said"
}

# twins FILE ALLOWED-HEADER FORBIDDEN-HEADER
twins() {
  check "$1" "\"hotfire/$2\"" || fail "$1 may include $2, yet: $(<"$scratch/said")"
  local spelling
  for spelling in "\"hotfire/$3\"" "<hotfire/$3>" "\"../$3\"" "<hotfire/${2%/*}/../../$3>" MACRO; do
    ! check "$1" "$spelling" || fail "$1 got away with including $spelling"
    grep -qF "$1:2: " "$scratch/said" || fail "no file and line in: $(<"$scratch/said")"
  done
}

includes() {
  twins sim/runtime/a.h sim/runtime/task.h sim/world/world.h
  twins sim/world/a.cc sim/runtime/task.h sim/search/sweep.h
  twins sim/live/a.cc sim/runtime/task.h sim/world/world.h
  twins sim/live/bridge.cc sim/world/world.h sim/search/sweep.h
  twins sim/search/a.cc sim/world/world.h model/verdict.h
  twins sim/testing/a.cc sim/search/sweep.h broker/config/settings.h
  twins broker/store/a.cc sim/runtime/disk.h sim/world/world.h
  twins broker/store/a.cc broker/config/settings.h model/verdict.h
  twins model/a.cc sim/runtime/time.h broker/protocol/record.h
  twins model/a.cc model/verdict.h sim/runtime/host.h
  twins reports/a.cc model/verdict.h scenarios/plan/plan.h
  twins scenarios/plan/a.cc broker/config/settings.h tests/plan/samples.h
  ! check sim/new/a.cc '<string>' || fail "a folder with no rule passed"
  ! "$here/check_includes.sh" "$scratch" >/dev/null || fail "a tree with no sources passed"
}

symbols() {
  local symbol
  ! "$here/check_symbols.sh" "$1" >"$scratch/said" || fail "$1 passed"
  for symbol in system_clock::now steady_clock::now ' time$' random_device ' rand$' ' getenv$' \
    thread::_M_start_thread ' socket$' ' fopen' 'basic_(ifstream|filebuf)' ' stderr$' vprint; do
    grep -qE "^impure\.cc\.o.*$symbol" "$scratch/said" || fail "missed $symbol: $(<"$scratch/said")"
  done
  ! grep -E 'vformat|operator new' "$scratch/said" || fail "these only compute"
  ! "$here/check_symbols.sh" "$scratch/none.a" >/dev/null 2>&1 || fail "a missing library passed"
}

awaits() {
  echo 'while (empty()) { if (ready && !co_await Wait()) break; }' >"$scratch/a.cc"
  "$here/check_awaits.sh" "$scratch" || fail "an await in a loop's body was refused"
  echo 'while (empty() && (co_await Read()).ok()) {}' >"$scratch/a.cc"
  ! "$here/check_awaits.sh" "$scratch" >/dev/null || fail "an await in a loop's condition passed"
}

"$@"
