#!/usr/bin/env bash
# Finds loop conditions that await after && or ||, and awaits in a branch of ?:. GCC 14 can await
# there when it should not, so the same seed would run otherwise than under Clang.
# Usage: check_awaits.sh FOLDER...
set -euo pipefail

status=0
grep -rlPz --include='*.cc' --include='*.h' \
  '\bwhile \((?:[^;{}()]|(\((?:[^()]|(?1))*\)))*(&&|\|\|)(?:[^;{}()]|(?1)|\()*co_await|\s[?:]\s+[!(]*co_await' \
  "$@" ||
  status=$?
# grep's status 1 means that it found nothing.
((status == 1))
