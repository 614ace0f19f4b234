#!/usr/bin/env bash
# check_test.sh PROGRAM MANUAL runs `check` on the manual's example, and on variations of it.
set -euo pipefail
program=$1 manual=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

block() { awk -v fence="\`\`\`$1" '$0 == fence { on = 1; next } on && /^```/ { exit } on' "$manual"; }

# expect STATUS TEXT ARGUMENT...
expect() {
  local status=0
  "$program" check "${@:3}" >output 2>&1 || status=$?
  if ((status != $1)) || ! grep -qF -- "$2" output; then
    echo "check ${*:3}: expected status $1 and '$2', but got $status and:"
    cat output
    exit 1
  fi
}

block jsonl >orders.jsonl
expect 1 'message m2' orders.jsonl
diff <(block text) <(sed "s|$program|hotfire|" output)
[[ ! -e hotfire-out ]]

expect 1 '"invariant": "no-loss"' orders.jsonl --json --out out
grep -qF '"lost": 1' out/summary.json
expect 3 'cannot write' orders.jsonl --out orders.jsonl/out

grep -v m2 orders.jsonl >clean.jsonl
expect 0 'PASS clean' clean.jsonl
expect 0 'PASS history' - <clean.jsonl
expect 3 'progress is required, but could not be judged' clean.jsonl --require progress
expect 3 'UNPROVEN clean' clean.jsonl --require order
expect 3 '"passed": false' clean.jsonl --require progress --json
expect 1 'FAIL orders' orders.jsonl --require progress
expect 2 "did you mean 'no-loss'" clean.jsonl --require noloss

sed '5a {"type":"fault","at":25,"kind":"power-loss","node":"broker-a-0"}' orders.jsonl >power.jsonl
expect 0 'unflushed-tail 1' power.jsonl
expect 1 'which require rules out' power.jsonl --require no-loss

head -c -9 clean.jsonl >cut.jsonl
expect 2 'cut.jsonl:7: the line is cut off' cut.jsonl
expect 2 'cannot read missing.jsonl' missing.jsonl
expect 2 'is a folder' out
